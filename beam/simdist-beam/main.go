// Simdist-beam computes a distance matrix, or each item's nearest neighbours, as
// an Apache Beam pipeline. It is called as simdist is, and takes Beam's flags too:
//
//	simdist-beam matrix series.npy --metric kdiff --window 32 -o matrix.npy
//	simdist-beam nearest series.npy queries.npy -k 5 --model model.json -o gs://b/nearest.csv --runner dataflow ...
//
// docs/large.md describes it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"

	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/internal/app"
)

// cleanUpTime is how long an interrupted run has to remove its blocks.
const cleanUpTime = time.Minute

func main() {
	o, err := parse(os.Args[1:])
	beam.Init() // On a worker, which is given only Beam's flags, this does not return.
	if errors.Is(err, flag.ErrHelp) {
		printHelp(os.Stdout)
		return
	}
	app.Main(cleanUpTime, func(ctx context.Context) (status int) {
		if err = app.Usage(err); err == nil {
			err = run(ctx, o)
		}
		switch {
		case app.IsUsage(err):
			fmt.Fprintf(os.Stderr, "simdist-beam: %v\nRun 'simdist-beam --help' for usage.\n", err)
			return 2
		case err != nil:
			fmt.Fprintln(os.Stderr, "simdist-beam:", err)
			return 1
		}
		return 0
	})
}

func run(ctx context.Context, o options) error {
	if o.runner == builtInPrism {
		if err := confine(ctx); err != nil {
			return err
		}
	}
	if o.runner.inProcess() {
		slog.SetLogLoggerLevel(slog.LevelWarn) // There is no job to look up, so Beam's account of it is noise.
	}
	stageIn := map[bool]func(context.Context, options) (job, error){true: stage[float32], false: stage[float64]}
	j, err := stageIn[o.float32](ctx, o)
	if errors.Is(err, gallery.ErrPrecision) {
		return fmt.Errorf("%w: --float32 must be given if and only if the gallery was made with it", err)
	}
	if err != nil {
		return err
	}
	o.Say("%dx%d distances, in blocks of %d items; working in %s", j.Rows, j.Columns, j.Block, j.Work)
	_, err = beam.Run(ctx, runnerName(), j.pipeline())
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	if err == nil && *jobopts.Async {
		fmt.Println(o.output, "will appear when the job ends")
		return nil
	}
	if err == nil {
		err = j.checkFinished(ctx)
	}
	if err == nil {
		fmt.Println("wrote", o.output)
		return nil
	}
	if o.runner.inProcess() {
		return errors.Join(err, removeFolder(context.WithoutCancel(ctx), j.Work))
	}
	// The job may outlive its connection to this program, and still need the blocks.
	return fmt.Errorf("%w\nDelete %s once the job is no longer running", err, j.Work)
}

// checkFinished tells a finished job from a cancelled one, which Beam also reports
// as a success. The last step removes the work folder.
func (j job) checkFinished(ctx context.Context) error {
	working, workErr := exists(ctx, j.modelFile())
	written, outputErr := exists(ctx, j.Output)
	if err := errors.Join(workErr, outputErr); err != nil {
		return fmt.Errorf("the job ended, but whether it wrote %s is unknown: %w", j.Output, err)
	}
	if working || !written {
		return fmt.Errorf("the job ended before %s was written", j.Output)
	}
	return nil
}
