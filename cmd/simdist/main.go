// Simdist compares images, series and gridded data: it measures distances,
// finds nearest neighbours, classifies, clusters, learns and tunes metrics, and
// shows where two items match.
//
// Run "simdist demo" for a tour, and "simdist help" for the commands. The
// reference is docs/command.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

// The exit statuses.
const (
	statusFailed = 1
	statusUsage  = 2 // the call is wrong whatever the data
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run carries out one call and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &app{stdout: stdout, console: newConsole(stderr)}
	root := newRoot(a)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	a.close()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "simdist: interrupted")
		return statusFailed
	case a.started && !errors.As(err, new(usageError)):
		fmt.Fprintln(stderr, "simdist:", err)
		return statusFailed
	}
	fmt.Fprintf(stderr, "simdist: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
	return statusUsage
}

// A usageError marks a call that is wrong whatever the data.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// usage marks err, unless it is nil, as a usageError.
func usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}
