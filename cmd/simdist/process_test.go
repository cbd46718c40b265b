package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

const asCommand = "SIMDIST_TEST_AS_COMMAND"

// TestMain lets the test binary stand in for the command, and keeps the tests
// out of the user's cache.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		app.JournalAfter = 0
		main()
	}
	app.JournalAfter = time.Hour
	os.Exit(m.Run())
}

// inProcesses moves a test that starts processes to a new folder, which is
// also their cache.
func inProcesses(t *testing.T) {
	t.Helper()
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("it sends signals to real processes")
	}
	if err := command(t, "cpu").Run(); err != nil {
		t.Skip("this binary cannot start itself, as under an emulator:", err)
	}
	folder := t.TempDir()
	t.Chdir(folder)
	t.Setenv("HOME", folder)
	t.Setenv("XDG_CACHE_HOME", folder)
}

func command(t *testing.T, line string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), self, strings.Fields(line)...)
	cmd.Env = append(os.Environ(), asCommand+"=1")
	return cmd
}

func saveSeries(t *testing.T, path string, seed uint64, items, length int) {
	t.Helper()
	data, err := binary.Append(dataset.NPYHeader[float64](items, length), binary.LittleEndian,
		testkit.Normal[float64](testkit.Rand(seed), items*length))
	if err != nil {
		t.Fatal(err)
	}
	save(t, path, string(data))
}

// unfinished lists what an unfinished matrix or search keeps.
func unfinished(suffix string) []string {
	cache, _ := os.UserCacheDir()
	beside, _ := filepath.Glob("d.npy.*" + suffix)
	cached, _ := filepath.Glob(filepath.Join(cache, "simdist", "*"+suffix))
	return append(beside, cached...)
}

func journalSize() (size int64) {
	for _, path := range unfinished(".journal") {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}

// stop runs the line, and sends it the signal a while after its journal has grown.
func stop(t *testing.T, line string, signal os.Signal, while time.Duration) call {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd, before, ended := command(t, line), journalSize(), make(chan bool, 1)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() { ended <- cmd.Wait() == nil }()
	for len(ended) == 0 && journalSize() <= before {
		time.Sleep(200 * time.Microsecond)
	}
	time.Sleep(while)
	_ = cmd.Process.Signal(signal) // It may have finished.
	<-ended
	return call{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func TestAStoppedProcessGoesOnToTheSameBytes(t *testing.T) {
	inProcesses(t)
	length := 200
	if isa.Selected() == (isa.Set{}) {
		length = 64
	}
	saveSeries(t, "few.npy", 1, 30, length)
	saveSeries(t, "more.npy", 2, 40, length)
	saveSeries(t, "many.npy", 3, 800, length/8)
	for _, line := range []string{
		"matrix more.npy --metric kdiff -o d.npy",
		"matrix few.npy more.npy --metric mpdist --float32 -o d.npy",
		"matrix many.npy -o d.npy",
		"nearest few.npy more.npy -k 3 --metric mmd",
		"nearest many.npy many.npy -k 3 --json",
		"nearest more.npy more.npy -k 5 --metric dtw",
	} {
		t.Run(line, func(t *testing.T) { stopAgainAndAgain(t, line) })
	}
}

func stopAgainAndAgain(t *testing.T, line string) {
	written := func() string {
		data, _ := os.ReadFile("d.npy") // A search writes none.
		_ = os.Remove("d.npy")
		return string(data)
	}
	printed, file := succeed(t, line).stdout, written()
	check := func(c call) {
		t.Helper()
		got := written()
		if c.status == 0 && (c.stdout != printed || got != file) || !strings.HasPrefix(printed, c.stdout) || got != "" && got != file {
			t.Fatalf("the result differs (status %d):\n%s", c.status, c.stderr)
		}
	}
	for run := range 8 {
		signal, while := []os.Signal{os.Kill, os.Interrupt}[run%2], time.Duration(run*run)*100*time.Microsecond
		c := stop(t, fmt.Sprint(line, " --threads ", 1+run%3), signal, while)
		if check(c); c.status > 0 {
			t.Fatalf("status %d:\n%s", c.status, c.stderr)
		}
	}
	kept, last := journalSize() > 0, succeed(t, line)
	if check(last); kept {
		mention(t, last.stderr, "going on from")
	}
	if left := append(unfinished(".journal"), unfinished(".partial")...); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestAClosedPipeEndsTheProcessQuietly(t *testing.T) {
	inProcesses(t)
	saveSeries(t, "s.npy", 1, 10, 4)
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = w.Close() }()
	_ = r.Close()
	var stderr bytes.Buffer
	cmd := command(t, "nearest s.npy s.npy -q")
	cmd.Stdout, cmd.Stderr = w, &stderr
	if err := cmd.Run(); err == nil || stderr.Len() > 0 {
		t.Errorf("it gave %v, and said %q", err, &stderr)
	}
}
