// Simdist compares images, series and gridded data: it measures distances,
// finds nearest neighbours, patterns and anomalies, classifies, clusters, learns
// and tunes metrics, and shows where two items match.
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
	"time"

	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/base/capacity"
)

// The exit statuses.
const (
	statusFailed = 1
	statusUsage  = 2 // the call is wrong whatever the data
)

// cleanup bounds what follows a signal, since a pipe can block even the last words.
const cleanup = 3 * time.Second

func main() {
	capacity.LimitHeap()
	app.Main(cleanup, func(ctx context.Context) int { return run(ctx, os.Args[1:], os.Stdout, os.Stderr) })
}

// run carries out one call and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	a := &program{stdout: stdout, session: app.NewSession(stderr)}
	root := newRoot(a)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	a.session.Close()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(stderr, "simdist: interrupted")
		return statusFailed
	case a.started && !app.IsUsage(err):
		fmt.Fprintln(stderr, "simdist:", err)
		return statusFailed
	}
	fmt.Fprintf(stderr, "simdist: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
	return statusUsage
}
