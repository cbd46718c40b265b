package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/base/isa"
)

// A program holds the general flags, and what all the commands of one call share.
type program struct {
	session *app.Session
	stdout  io.Writer

	json, float32          bool
	threads                int
	cpuProfile, memProfile string

	started bool // the flags and arguments have been accepted
}

func newRoot(a *program) *cobra.Command {
	root := &cobra.Command{
		Use:   "simdist",
		Short: "Compare images, series and gridded data",
		Long: `simdist compares images, series and gridded data.

An ITEM is a file that holds one picture, array or table. A SET holds many: a
folder with a subfolder for each class, an .npz or .npy, a table or a .ts file.

The metrics, for items of one shape (imed is the default):
` + metricLines(false) + `and for items of any size (for recordings, start with mkmmd):
` + metricLines(true),
		Example: `  simdist demo
  simdist dist a.png b.png
  simdist classify train/ test/ --metric mkmmd
  simdist profile sensor.csv -o anomalies.png`,
		Version:       app.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.BoolVar(&a.json, "json", false, "print the result as JSON")
	flags.BoolVar(&a.float32, "float32", false, "compute in single precision: faster, and good to about 4 digits")
	flags.Var(app.Plain(&a.threads, "N", app.AtLeast(0)), "threads", "use at most N cores (default all)")
	flags.BoolVarP(&a.session.Quiet, "quiet", "q", false, "print no notes, warnings or progress")
	flags.Var(app.Plain(&a.cpuProfile, "FILE", app.ParsePath), "cpuprofile", "write a CPU profile, for go tool pprof")
	flags.Var(app.Plain(&a.memProfile, "FILE", app.ParsePath), "memprofile", "write a memory profile, for go tool pprof")
	root.AddCommand(newDemo(a), newDist(a), newMatrix(a), newNearest(a), newClassify(a), newCluster(a),
		newOutliers(a), newTest(a), newFind(a), newProfile(a), newExplain(a),
		newLearn(a), newGallery(a), newCompare(a), newTransform(a), newCPU(a))
	root.SetUsageFunc(printUsage)
	return root
}

func metricLines(anySize bool) (lines string) {
	width := 0
	for _, m := range catalog.Metrics {
		width = max(width, len(m.Name))
	}
	for _, m := range catalog.Metrics {
		if m.AnySize == anySize {
			lines += fmt.Sprintf("  %-*s  %s\n", width, m.Name, m.Summary)
		}
	}
	return lines
}

// A task is the work of a command, given its arguments.
type task func(ctx context.Context, args []string) error

// either picks the instance of a generic task that --float32 asks for, unless the
// task meets a gallery of the other precision.
func either[C any](a *program, c C, single, double func(context.Context, C, []string) error) task {
	return func(ctx context.Context, args []string) error {
		instances := map[bool]func(context.Context, C, []string) error{true: single, false: double}
		err := instances[a.float32](ctx, c, args)
		if !errors.Is(err, gallery.ErrPrecision) {
			return err
		}
		if a.float32 = !a.float32; !a.float32 {
			a.session.Note("--float32 has no effect, since the gallery holds float64")
		}
		return instances[a.float32](ctx, c, args)
	}
}

// action runs a task under the general flags.
func (a *program) action(do task) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a.started = true
		if err := a.session.Protect(args...); err != nil {
			return err
		}
		if err := isa.Err(); err != nil {
			return app.Usage(err)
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
		err = a.session.UntilInterrupted(ctx, func() error { return do(ctx, args) })
		return errors.Join(err, a.session.UntilInterrupted(ctx, func() error { return finish(context.WithoutCancel(ctx)) }))
	}
}
