// Simdist-beam computes a distance matrix, or each item's nearest neighbours, as
// an Apache Beam pipeline. It is called as simdist is, and takes Beam's flags too:
//
//	simdist-beam matrix series.npy --model model.json -o matrix.npy
//	simdist-beam nearest series.npy queries.npy -k 5 --model model.json -o gs://b/nearest.csv --runner dataflow ...
//
// docs/large.md describes it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
)

// say is standard error. Beam takes the standard logger over.
var say = log.New(os.Stderr, "", 0)

func main() {
	o, err := parse(os.Args[1:])
	beam.Init() // On a worker, which is given only Beam's flags, this does not return.
	if errors.Is(err, flag.ErrHelp) {
		printHelp(os.Stdout)
		return
	}
	if err != nil {
		say.Printf("simdist-beam: %v\nRun 'simdist-beam --help' for usage.", err)
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second interrupt ends the program, but a confined copy gets the first one twice.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	if err := run(ctx, o); err != nil {
		say.Fatal("simdist-beam: ", err)
	}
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
	stageIn := stage[float64]
	if o.float32 {
		stageIn = stage[float32]
	}
	j, err := stageIn(ctx, o)
	if err != nil {
		return err
	}
	say.Printf("%dx%d distances, in blocks of %d items; working in %s", j.Rows, j.Columns, j.Block, j.Work)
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
