package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
)

// options are what a call asks for.
type options struct {
	sets          []string // as the call names them; just one if both are the same
	model, output string
	k             int // 0 for the matrix
	block         int // 0 to choose one
	float32       bool
	input         dataset.Options
	runner        runner
}

func (o *options) flags() *pflag.FlagSet {
	f, in := pflag.NewFlagSet("", pflag.ContinueOnError), &o.input
	f.SortFlags, f.Usage = false, func() {}
	f.StringVar(&o.model, "model", "", "the `FILE` that simdist learn wrote")
	f.StringVarP(&o.output, "output", "o", "", "the `FILE` to write: an .npy for matrix, a .csv for nearest")
	f.IntVarP(&o.k, "neighbors", "k", 1, "nearest: find `K` neighbours")
	f.IntVar(&o.block, "block", 0, "put `N` items on each side of a tile (default by the metric and the items' size)")
	f.BoolVar(&o.float32, "float32", false, "read, compute and write arrays in single precision")
	f.StringVar(&in.Channels, "channels", "", "arrays: the axis of an item that holds its channels, `first|last`")
	f.StringSliceVar(&in.Columns, "columns", nil, "tables: the columns `A,B` to read, by name or by number from 1")
	f.StringVar(&in.Labels, "labels", "", "tables: the column of labels, by `NAME`, or first, last or none")
	f.StringVar(&in.Items, "items", "", "tables: where the items of a set lie, `rows|columns`")
	f.Func("shape", "tables: fold each item to this `SHAPE`, as in 28x28", func(text string) error {
		in.Shape = nil
		for _, field := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("xX×, ", r) }) {
			length, err := strconv.Atoi(field)
			if err != nil {
				return errors.New("it must be a length for each axis, as in 28x28")
			}
			in.Shape = append(in.Shape, length)
		}
		return nil
	})
	f.StringVar(&in.Decimal, "decimal", "", "tables: the decimal mark, `point|comma`")
	f.StringVar(&in.Header, "header", "", "tables: whether the first row holds headings, `yes|no`")
	return f
}

func printHelp(w io.Writer) {
	fmt.Fprintf(w, `Compute what simdist matrix and simdist nearest do, as an Apache Beam pipeline.

Usage:
  simdist-beam matrix SET [SET] --model FILE -o FILE.npy
  simdist-beam nearest SET QUERIES -k K --model FILE -o FILE.csv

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
	case command == "matrix" && f.Changed("neighbors"):
		return o, errors.New("-k is for nearest")
	case command == "matrix" && (sets == 1 || sets == 2):
		o.k, extension = 0, ".npy"
	case command == "nearest" && o.k < 1:
		return o, fmt.Errorf("-k is %d: it must be 1 or more", o.k)
	case command == "nearest" && sets == 2:
		extension = ".csv"
	default:
		return o, errors.New("the commands are 'matrix SET [SET]' and 'nearest SET QUERIES', where QUERIES may be SET again")
	}
	o.sets = slices.Compact(f.Args()[1:])
	switch {
	case o.model == "":
		return o, errors.New("--model is required: 'simdist learn SET --metric NAME --tune=false -o FILE' writes one")
	case !strings.EqualFold(path.Ext(o.output), extension):
		return o, fmt.Errorf("%s needs -o with a name that ends in %s", f.Arg(0), extension)
	case f.Changed("block") && o.block < 1:
		return o, fmt.Errorf("--block is %d: it must be 1 or more", o.block)
	}
	if o.runner, err = chooseRunner(); err != nil {
		return o, err
	}
	if err := o.checkNames(); err != nil {
		return o, err
	}
	return o, o.input.Validate()
}

func (o options) inputs() []string { return append([]string{o.model}, o.sets...) }

// checkNames refuses files that the runner could not reach, or would destroy.
func (o options) checkNames() error {
	if o.runner == dataflow && isLocal(o.output) {
		return fmt.Errorf("the workers of Dataflow cannot reach %s: give -o a name in a bucket", o.output)
	}
	for i, name := range append(o.inputs(), o.output) {
		switch isInput := i < len(o.inputs()); {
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
