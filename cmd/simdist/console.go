package main

import (
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A console is standard error: notes, warnings and the progress bar.
type console struct {
	quiet    bool
	terminal bool
	pause    time.Duration // before the bar is first drawn, and between drawings

	mu  sync.Mutex // an interrupted command may still be running when the console closes
	w   io.Writer
	bar *progressbar.ProgressBar
}

func newConsole(w io.Writer) *console {
	file, ok := w.(*os.File)
	terminal := ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
	return &console{w: w, terminal: terminal, pause: 250 * time.Millisecond}
}

// say prints a line about the run itself, such as what was read.
func (c *console) say(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	if !c.quiet {
		fmt.Fprintf(c.w, format+"\n", args...)
	}
}

// note tells of a choice that the user may want to make otherwise.
func (c *console) note(format string, args ...any) { c.say("note: "+format, args...) }

// warn tells that the result may mean little.
func (c *console) warn(format string, args ...any) { c.say("warning: "+format, args...) }

// progress returns a function that draws a bar with the time left, or nil
// where nobody would see one.
func (c *console) progress(title string) func(done, total int64) {
	if c.quiet || !c.terminal {
		return nil
	}
	// The pace counts from the first report, since resumed work starts part done.
	var start time.Time
	var first int64
	drawn := time.Now()
	return func(done, total int64) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if start.IsZero() {
			start, first = time.Now(), done
		}
		switch {
		case done >= total:
			c.erase()
		case done > first && time.Since(drawn) >= c.pause:
			left := time.Since(start).Seconds() * float64(total-done) / float64(done-first)
			c.redraw(fmt.Sprintf("%s, %s left", title, roughly(left)), float64(done)/float64(total))
			drawn = time.Now()
		}
	}
}

// counter is progress for tasks that finish on any goroutine.
func (c *console) counter(title string, total int) (step func()) {
	report := c.progress(title)
	if report == nil {
		return func() {}
	}
	var done atomic.Int64
	return func() { report(done.Add(1), int64(total)) }
}

func (c *console) redraw(text string, share float64) {
	const steps = 1000
	if c.bar == nil {
		c.bar = progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(c.w),
			progressbar.OptionSetWidth(30),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd())
	}
	_ = c.bar.Set(int(share * steps)) // A bar that cannot be drawn is no reason to stop.
	c.bar.Describe(text)
}

// roughly puts a number of seconds in the unit that suits it.
func roughly(seconds float64) string {
	const minute, hour, day = 60, 3600, 86400
	switch {
	case seconds < 2*minute:
		return fmt.Sprintf("%.0f s", math.Ceil(seconds))
	case seconds < 2*hour:
		return fmt.Sprintf("%.0f min", seconds/minute)
	case seconds < 2*day:
		return fmt.Sprintf("%.1f h", seconds/hour)
	}
	return fmt.Sprintf("%.1f days", seconds/day)
}

// makeWay erases the bar until its next drawing, for results that share its terminal.
func (c *console) makeWay() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
}

func (c *console) erase() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}

// close erases the bar and silences the console for good.
func (c *console) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	c.w = io.Discard
}
