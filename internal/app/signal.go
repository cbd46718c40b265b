package app

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// grace is how long an interrupted step has to return by itself.
const grace = time.Second

// Main runs a program and exits with its status. SIGINT or SIGTERM cancels the
// context. Once run has cleaned up, or has had so much time for it, the process
// dies of that signal, which is what tells a shell to stop its loop.
func Main(cleanup time.Duration, run func(context.Context) (status int)) {
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		if !signal.Ignored(s) { // as SIGINT is in a script's background job
			signal.Notify(signals, s)
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan int, 1)
	go func() { done <- run(ctx) }()
	select {
	case status := <-done:
		os.Exit(status)
	case s := <-signals:
		cancel()
		// A later signal ends the process at once, but a wrapper may pass the first one on twice.
		time.AfterFunc(grace, func() { signal.Stop(signals) })
		select {
		case <-done:
		case <-time.After(cleanup):
		}
		signal.Stop(signals)
		die(s)
	}
}

// die raises a signal, or exits as a shell would report it where that cannot be
// done: on Windows, and as the first process of a container.
func die(s os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(s) == nil {
		time.Sleep(grace) // Another thread may be the one that takes it.
	}
	os.Exit(128 + int(s.(syscall.Signal)))
}

// UntilInterrupted waits for do. Once ctx is done it gives it a moment to return,
// and then leaves behind a step that takes no context, such as decoding a file or
// waiting for a pipe, but never one under [Session.Finish].
func (s *Session) UntilInterrupted(ctx context.Context, do func() error) error {
	result := make(chan error, 1)
	go func() { result <- do() }()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-result:
		return err
	case <-time.After(grace):
		return s.Finish(ctx.Err)
	}
}
