// Simdist-beam computes a distance matrix, or each item's nearest neighbours, as
// an Apache Beam pipeline. It is called as simdist is, and takes Beam's flags too:
//
//	simdist-beam matrix series.npy --model model.json -o matrix.npy
//	simdist-beam nearest series.npy queries.npy -k 5 --model model.json -o gs://b/nearest.csv --runner dataflow ...
//
// docs/large.md describes it.
package main

import (
	"cmp"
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
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/dataflow"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/direct" //nolint:staticcheck // the only local runner that opens no port
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/flink"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	_ "github.com/apache/beam/sdks/v2/go/pkg/beam/runners/spark"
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

// A runner says where the pipeline runs.
type runner int

const (
	builtInPrism runner = iota
	direct
	dataflow
	jobServer // of Flink, Spark, or a Prism that stands alone
)

func (r runner) inProcess() bool { return r == builtInPrism || r == direct }

func runnerName() string { return cmp.Or(*runners.Runner, "prism") }

// chooseRunner reads Beam's flags. Beam itself would find fault with them only
// after the inputs were staged.
func chooseRunner() (runner, error) {
	switch name := runnerName(); name {
	case "direct", "DirectRunner":
		return direct, nil
	case "dataflow", "DataflowRunner":
		return dataflow, nil
	case "prism", "PrismRunner":
		if *jobopts.Endpoint != "" {
			return jobServer, nil
		}
		if *jobopts.Async {
			return 0, errors.New("the built-in Prism runner ends with this program: leave --async out")
		}
		return builtInPrism, nil
	case "flink", "FlinkRunner", "spark", "SparkRunner", "universal", "portable", "PortableRunner":
		if *jobopts.Endpoint == "" {
			return 0, fmt.Errorf("--runner %s needs its job server: give --endpoint HOST:PORT", name)
		}
		return jobServer, nil
	default:
		return 0, fmt.Errorf("--runner is %q: the runners are prism, flink, spark, dataflow, universal and direct", name)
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
	switch {
	case err == nil && !exists(ctx, j.modelFile()): // The last step removes it.
		fmt.Println("wrote", o.output)
		return nil
	case err == nil && *jobopts.Async:
		fmt.Println(o.output, "will appear when the job ends")
		return nil
	case err == nil: // as Beam reports a job that was cancelled
		err = fmt.Errorf("the job ended before %s was written", o.output)
	}
	if o.runner.inProcess() {
		return errors.Join(err, removeFolder(context.WithoutCancel(ctx), j.Work))
	}
	// The job may outlive its connection to this program, and still need the blocks.
	return fmt.Errorf("%w\nDelete %s once the job is no longer running", err, j.Work)
}
