package main

import (
	"context"
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/simdist/simdist/internal/base/isa"
)

// An app is what all the commands of one run share.
type app struct {
	*console
	stdout io.Writer

	json, float32          bool
	threads                int
	cpuProfile, memProfile string

	started bool       // the flags and arguments have been accepted
	inputs  []string   // what no output may overwrite
	outputs []string   // those reserved so far
	writing sync.Mutex // held while an output is half written
}

func newRoot(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "simdist",
		Short: "Compare images, series and gridded data",
		Long: `simdist compares images, series and gridded data.

An ITEM is a file that holds one picture, array or table. A SET holds many: a
folder with a subfolder for each class, an .npz or .npy, a table or a .ts file.

The metrics, for items of one shape:
  ed      Euclidean
  imed    Euclidean that forgives small shifts and noise (the default)
  ged     the same, with exponential in place of Gaussian weights
  tdml    a filter learned from labelled items
  xnz     a projection learned from labelled items
and for items of any size:
  kdiff   how nearly the items share a part, wherever it lies
  mmd     how far apart all their windows lie
  mpdist  how near their nearest windows are
  dtw     dynamic time warping`,
		Example: `  simdist demo
  simdist dist a.png b.png
  simdist classify train/ test/ --metric kdiff --tune`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.BoolVar(&a.float32, "float32", false, "compute in single precision: faster, and good to about 4 digits")
	flags.Var(plain(&a.threads, "N", atLeast(0)), "threads", "use at most N cores (default all)")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no notes, warnings or progress")
	flags.Var(plain(&a.cpuProfile, "FILE", parsePath), "cpuprofile", "write a CPU profile, for go tool pprof")
	flags.Var(plain(&a.memProfile, "FILE", parsePath), "memprofile", "write a memory profile, for go tool pprof")
	root.AddCommand(newDemo(a), newDist(a), newMatrix(a), newNearest(a), newClassify(a), newCluster(a),
		newLearn(a), newTransform(a), newCompare(a), newExplain(a), newCPU(a))
	root.SetUsageFunc(printUsage)
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// A task is the work of a command, given its arguments.
type task func(ctx context.Context, args []string) error

// either picks the instance of a generic task that --float32 asks for.
func either[C any](a *app, c C, single, double func(context.Context, C, []string) error) task {
	return func(ctx context.Context, args []string) error {
		if a.float32 {
			return single(ctx, c, args)
		}
		return double(ctx, c, args)
	}
}

// action runs a task under the general flags.
func (a *app) action(do task) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		a.inputs = append(a.inputs, args...)
		if err := isa.Err(); err != nil {
			return usage(err)
		}
		// Every package takes GOMAXPROCS as its default, and so does the collector.
		if a.threads > 0 {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(min(a.threads, runtime.NumCPU())))
		}
		ctx := cmd.Context()
		finish, err := a.startProfiles()
		if err != nil {
			return err
		}
		err = a.untilInterrupted(ctx, func() error { return do(ctx, args) })
		return errors.Join(err, finish(context.WithoutCancel(ctx)))
	}
}

// untilInterrupted waits for do. After Ctrl-C it gives it a moment to return,
// and then leaves behind a step that takes no context, such as decoding a file,
// but never one that is writing.
func (a *app) untilInterrupted(ctx context.Context, do func() error) error {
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
	case <-time.After(time.Second):
		a.writing.Lock()
		defer a.writing.Unlock()
		return ctx.Err()
	}
}
