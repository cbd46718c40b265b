package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"testing"
	"testing/synctest"
	"time"
)

func mention(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("/%s/ is not in:\n%q", pattern, text)
		}
	}
}

// watch runs a test on a console whose clock is simulated. The function after
// lets time pass, and returns what was printed meanwhile.
func watch(t *testing.T, terminal bool, test func(t *testing.T, c *Console, after func(time.Duration) string)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		var out bytes.Buffer
		c := NewConsole(&out)
		c.terminal = terminal
		defer c.Close()
		test(t, c, func(d time.Duration) string {
			time.Sleep(d)
			synctest.Wait()
			c.mu.Lock()
			defer c.mu.Unlock()
			defer out.Reset()
			return out.String()
		})
	})
}

func TestABarShowsFromTheFirstSecond(t *testing.T) {
	watch(t, true, func(t *testing.T, c *Console, after func(time.Duration) string) {
		report := c.Progress("working")
		if got := after(100 * time.Millisecond); got != "" {
			t.Errorf("short work drew %q", got)
		}
		mention(t, after(900*time.Millisecond), "0%.*working, 1 s so far") // with no report yet
		report(50, 100)                                                    // resumed half way
		after(5 * time.Second)
		report(60, 100)
		mention(t, after(tick), "60%.*working, 20 s left")
		_ = c.MakeWay(func() error {
			mention(t, after(time.Second), `^\r *\r$`)
			return nil
		})
		mention(t, after(tick), "60%")
		c.Done()
		mention(t, after(time.Second), `^\r *\r$`)
	})
}

func TestALongRunSaysSoOnce(t *testing.T) {
	for name, c := range map[string]struct {
		total   int64 // of which one is done each second
		want    string
		silence time.Duration
	}{
		"an hour":     {3600, "^note: measuring will take about 60 min; --stride or --resize would shorten it\n$", time.Second},
		"50 seconds":  {50, "^$", time.Second},
		"no estimate": {0, "^note: this run has taken over a minute, and is still measuring; --stride or --resize would shorten it\n$", time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			watch(t, false, func(t *testing.T, console *Console, after func(time.Duration) string) {
				console.Shortcuts("--stride", "--resize")
				report, said := console.Progress("measuring"), ""
				for second := range cmp.Or(min(c.total, 200), 200) {
					report(min(second, c.total), c.total)
					if said += after(time.Second); said != "" && time.Duration(second+1)*time.Second <= c.silence {
						t.Fatalf("after %d s it says %q", second+1, said)
					} else if second == 3 && c.total > 60 && said == "" {
						t.Fatal("there is no forecast after 3 s")
					}
				}
				mention(t, said, c.want)
			})
		})
	}
}

func TestAQuietConsoleSaysNothing(t *testing.T) {
	watch(t, true, func(t *testing.T, c *Console, after func(time.Duration) string) {
		c.Quiet = true
		c.Counter("working", 10)()
		c.Warn("beware")
		if got := after(time.Hour); got != "" {
			t.Errorf("it says %q", got)
		}
	})
}

func TestInterruptionLeavesAStuckStepBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		start, release := time.Now(), make(chan struct{})
		defer close(release)
		err := NewSession(io.Discard).UntilInterrupted(ctx, func() error {
			<-release
			return nil
		})
		if !errors.Is(err, context.Canceled) || time.Since(start) > 2*time.Second {
			t.Errorf("got %v after %v", err, time.Since(start))
		}
	})
}
