package app

import (
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	tick    = 250 * time.Millisecond // before a step's bar is first drawn, and between drawings
	settled = 2 * time.Second        // from when a step's pace is good enough for a forecast
	long    = time.Minute            // a run of more than this says so
)

// A Console is standard error: notes, warnings and the progress bar.
type Console struct {
	Quiet bool

	mu        sync.Mutex // the clock draws, and an interrupted command may outlive Close
	w         io.Writer
	terminal  bool
	begun     time.Time
	step      *step       // in progress, or nil
	clock     *time.Timer // runs while there is a step
	bar       *progressbar.ProgressBar
	shortcuts []string
	warnings  []string
	foretold  bool
}

// A step is a part of a run that has a bar of its own.
type step struct {
	title       string
	begun       time.Time
	done, total int64
	// The pace is that between the first report, since resumed work starts part
	// done, and the last.
	first         int64
	since, latest time.Time
}

// NewConsole returns a console that writes to w, and draws bars if that is a
// terminal.
func NewConsole(w io.Writer) *Console {
	file, ok := w.(*os.File)
	return &Console{w: w, terminal: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb", begun: time.Now()}
}

// Say prints a line about the run itself, such as what was read.
func (c *Console) Say(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.say(format, args...)
}

func (c *Console) say(format string, args ...any) {
	c.erase()
	if !c.Quiet {
		fmt.Fprintf(c.w, format+"\n", args...)
	}
}

// Note tells of a choice that the user may want to make otherwise.
func (c *Console) Note(format string, args ...any) { c.Say("note: "+format, args...) }

// Warn tells that the result may mean little, unless it has told just that before.
func (c *Console) Warn(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if warning := fmt.Sprintf(format, args...); !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
		c.say("warning: %s", warning)
	}
}

// Shortcuts adds to the flags that a long run names as making it shorter.
func (c *Console) Shortcuts(flags ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shortcuts = append(c.shortcuts, flags...)
}

// Progress begins a step, which ends the one before. A clock draws its bar, so
// that one appears even if the work is slow to report, or never does. The result
// takes the reports, and is nil on a quiet console.
func (c *Console) Progress(title string) (report func(done, total int64)) {
	if c.Quiet {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	s := &step{title: title, begun: time.Now()}
	if c.step = s; c.clock == nil {
		c.clock = time.AfterFunc(tick, c.update)
	}
	return func(done, total int64) {
		c.mu.Lock()
		defer c.mu.Unlock()
		s.done, s.total, s.latest = done, total, time.Now()
		if s.since.IsZero() {
			s.first, s.since = done, s.latest
		}
	}
}

// Counter is [Console.Progress] for tasks that finish on any goroutine.
func (c *Console) Counter(title string, total int) (count func()) {
	report := c.Progress(title)
	if report == nil {
		return func() {}
	}
	report(0, int64(total))
	var done atomic.Int64
	return func() { report(done.Add(1), int64(total)) }
}

// left returns the seconds that the step still needs, or NaN if it cannot tell.
func (s *step) left() float64 {
	if s.done <= s.first || s.done >= s.total {
		return math.NaN()
	}
	return s.latest.Sub(s.since).Seconds() * float64(s.total-s.done) / float64(s.done-s.first)
}

func (c *Console) update() {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.step
	if s == nil {
		c.clock = nil
		return
	}
	c.clock.Reset(tick)
	left, age := s.left(), time.Since(s.begun)
	switch spent := time.Since(c.begun); {
	case c.foretold || age < settled:
	case spent.Seconds()+left > long.Seconds():
		c.foretell(fmt.Sprintf("%s will take about %s", s.title, roughly(age.Seconds()+left)))
	case spent > long:
		c.foretell(fmt.Sprintf("this run has taken over a minute, and is still %s", s.title))
	}
	switch {
	case !c.terminal || age < tick:
	case math.IsNaN(left):
		c.draw(s, fmt.Sprintf("%s, %s so far", s.title, roughly(age.Seconds())))
	default:
		c.draw(s, fmt.Sprintf("%s, %s left", s.title, roughly(left)))
	}
}

func (c *Console) foretell(text string) {
	if c.foretold = true; len(c.shortcuts) > 0 {
		text += "; " + Enumerate(c.shortcuts, "or") + " would shorten it"
	}
	c.say("note: %s", text)
}

func (c *Console) draw(s *step, text string) {
	const steps = 1000
	if c.bar == nil {
		c.bar = progressbar.NewOptions(steps,
			progressbar.OptionSetWriter(c.w),
			progressbar.OptionSetWidth(30),
			progressbar.OptionSetPredictTime(false),
			progressbar.OptionSetElapsedTime(false),
			progressbar.OptionShowDescriptionAtLineEnd())
	}
	// A full bar would stop redrawing, and one that cannot be drawn is no reason to stop.
	_ = c.bar.Set(min(int(steps*float64(s.done)/float64(max(s.total, 1))), steps-1))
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

// MakeWay erases the bar, and keeps it away while results that share its terminal
// are printed.
func (c *Console) MakeWay(results func() error) error {
	c.mu.Lock()
	terminal := c.terminal
	c.terminal = false
	c.erase()
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.terminal = terminal
	}()
	return results()
}

// Done ends the last step.
func (c *Console) Done() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	c.step = nil
}

// Close ends the last step, and silences the console for good.
func (c *Console) Close() {
	c.Done()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.w = io.Discard
}

func (c *Console) erase() {
	if c.bar != nil {
		_ = c.bar.Clear()
		c.bar = nil
	}
}
