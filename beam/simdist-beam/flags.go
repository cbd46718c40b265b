package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/simdist/simdist/internal/app"
)

// options are what a call asks for.
type options struct {
	*app.Request
	sets    []string // as the call names them; just one if both are the same
	output  string
	search  bool // for nearest
	others  bool // each item is sought among the others of its set
	k       int  // 0 for all within the radius
	within  *float64
	block   int // 0 to choose one
	float32 bool
	runner  runner
}

func (o *options) flags() *pflag.FlagSet {
	o.Request = &app.Request{Session: app.NewSession(os.Stderr)}
	f := app.NewFlagSet()
	f.Usage = func() {}
	f.StringVarP(&o.output, "output", "o", "", "the `FILE` to write: an .npy for matrix, a .csv for nearest")
	f.VarP(app.Plain(&o.k, "K", app.AtLeast(1)), "neighbors", "k", "nearest: how many neighbours to find (default 1, or all under --within)")
	f.Var(app.Optional(&o.within, "D", app.ParseDistance), "within", "nearest: find the neighbours at this distance or less")
	f.Var(app.Plain(&o.block, "N", app.AtLeast(1)), "block", "the items on each side of a tile (default by the metric and the items' size)")
	f.BoolVar(&o.float32, "float32", false, "read, compute and write arrays in single precision")
	f.BoolVar(&o.Quiet, "quiet", false, "print no notes and no progress")
	o.MetricFlag(f)
	o.ParameterFlags(f)
	o.InputFlags(f)
	return f
}

func printHelp(w io.Writer) {
	fmt.Fprintf(w, `Compute what simdist matrix and simdist nearest do, as an Apache Beam pipeline.

Usage:
  simdist-beam matrix SET [SET] -o FILE.npy [flags]
  simdist-beam nearest SET [QUERIES] -k K -o FILE.csv [flags]

A file is local, gs:// or s3://. The name of a folder in a bucket ends in /.

Flags:
%s
Beam's flags go anywhere, except that Dataflow's --labels goes before the command:
`, new(options).flags().FlagUsages())
	flag.CommandLine.SetOutput(w)
	flag.PrintDefaults()
}

// parse reads a call, and sets those of Beam's flags that it holds.
func parse(args []string) (o options, err error) {
	flag.CommandLine.Init("simdist-beam", flag.ContinueOnError)
	flag.CommandLine.SetOutput(io.Discard)
	if err := flag.CommandLine.Parse(args); err != nil {
		return o, fmt.Errorf("before the command: %w", err)
	}
	f := o.flags()
	flag.VisitAll(func(beams *flag.Flag) {
		if f.Lookup(beams.Name) != nil {
			return
		}
		// Beam hands the runner only the flags that went through flag.Set.
		f.Func(beams.Name, "", func(text string) error { return flag.Set(beams.Name, text) })
		f.Lookup(beams.Name).NoOptDefVal = pflag.PFlagFromGoFlag(beams).NoOptDefVal
	})
	if err := f.Parse(flag.Args()); errors.Is(err, pflag.ErrHelp) || f.Arg(0) == "help" {
		return o, flag.ErrHelp
	} else if err != nil {
		return o, err
	}

	var extension string
	switch command, sets := f.Arg(0), f.NArg()-1; {
	case command != "matrix" && command != "nearest" || sets < 1 || sets > 2:
		return o, errors.New("the commands are 'matrix SET [SET]' and 'nearest SET [QUERIES]'")
	case command == "nearest":
		o.search, o.others, extension = true, sets == 1, ".csv"
		if o.within == nil {
			o.k = max(o.k, 1)
		}
	case o.k > 0 || o.within != nil:
		return o, errors.New("-k and --within are for nearest")
	default:
		extension = ".npy"
	}
	o.sets = slices.Compact(f.Args()[1:])
	if !strings.EqualFold(path.Ext(o.output), extension) {
		return o, fmt.Errorf("%s needs -o with a name that ends in %s", f.Arg(0), extension)
	}
	if o.runner, err = chooseRunner(); err != nil {
		return o, err
	}
	return o, o.checkNames()
}

// inputs returns the names of all that the call reads, for the caller to change.
func (o options) inputs() []*string {
	names := []*string{&o.ModelPath, &o.WeightsPath}
	for i := range o.sets {
		names = append(names, &o.sets[i])
	}
	return names
}

// checkNames refuses files that the runner could not reach, or would destroy.
func (o options) checkNames() error {
	if o.runner == dataflow && isLocal(o.output) {
		return fmt.Errorf("the workers of Dataflow cannot reach %s: give -o a name in a bucket", o.output)
	}
	for _, which := range append(o.inputs(), &o.output) {
		switch name, isInput := *which, which != &o.output; {
		case isLocal(name):
		case o.runner == builtInPrism:
			return fmt.Errorf("the built-in Prism runner is kept off the network, and cannot reach %s: %s", name, otherRunners)
		case strings.ContainsAny(name, `*?[\`):
			return fmt.Errorf(`%s: Beam would take * ? [ and \ for a pattern: use a name without them`, name)
		case isInput && (name == o.output || strings.HasSuffix(name, "/") && strings.HasPrefix(o.output, name)):
			return fmt.Errorf("the output %s would be written into the input %s: name another file", o.output, name)
		}
	}
	return nil
}
