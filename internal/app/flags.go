package app

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/model"
)

const defaultMetric = "imed"

// A Request holds the flags that say how items are read and measured.
type Request struct {
	*Session

	Metric      string
	Parameters  model.Parameters // but for the weights, which are still a path
	WeightsPath string
	Scale, Tune bool
	ModelPath   string

	Input dataset.Options

	flags []*pflag.Flag
}

// NewFlagSet returns an empty set that lists its flags in the order given.
func NewFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	return flags
}

// MetricFlag defines --metric.
func (r *Request) MetricFlag(f *pflag.FlagSet) {
	f.Var(Plain(&r.Metric, "NAME", ParseMetric), "metric", fmt.Sprintf("%s (default %s)", Enumerate(model.Metrics(), "or"), defaultMetric))
	r.flags = append(r.flags, f.Lookup("metric"))
}

// ParameterFlags defines a flag for each parameter of the catalog, and --scale,
// --tune and --model.
func (r *Request) ParameterFlags(to *pflag.FlagSet) {
	f := NewFlagSet()
	for _, p := range catalog.Parameters {
		if v := r.value(p); v != nil {
			if flag := f.VarPF(v, p.Name, "", p.Usage()); p.Kind == catalog.Switch {
				flag.NoOptDefVal = "true"
			}
		}
	}
	f.BoolVar(&r.Scale, "scale", false, "divide each channel by its deviation over the training items")
	f.BoolVar(&r.Tune, "tune", r.Tune, "pick the parameters that were not given, from the training labels")
	f.Var(Plain(&r.ModelPath, "FILE", ParsePath), "model", "take the metric and all of the above from a file that learn wrote")
	f.VisitAll(func(flag *pflag.Flag) { r.flags = append(r.flags, flag) })
	to.AddFlagSet(f)
}

// value returns the flag that sets a parameter, or nil if only fitting does.
func (r *Request) value(p catalog.Parameter) pflag.Value {
	switch field := p.Field(&r.Parameters).(type) {
	case **float64:
		return Optional(field, p.Placeholder, ParseNumber)
	case *[]float64:
		return Plain(field, p.Placeholder, parseAxes)
	case **int:
		return Optional(field, p.Placeholder, AtLeast(0))
	case *[]int:
		if p.Kind == catalog.Axes {
			return Plain(field, p.Placeholder, ListOf(AtLeast(0)))
		}
		return Plain(field, p.Placeholder, ParseShape)
	case **string:
		return Optional(field, p.Placeholder, ParseName)
	case **bool:
		return Optional(field, "bool", strconv.ParseBool)
	case **model.Weights:
		return Plain(&r.WeightsPath, p.Placeholder, ParsePath)
	}
	return nil
}

// FlagsFor returns the flags that give the parameters of m. What was learned, and
// the mask, have none: the same items give them again.
func (r *Request) FlagsFor(m model.Model, number func(float64) string) (flags []string) {
	for _, p := range catalog.Parameters {
		var text string
		switch field := p.Field(&m.Parameters).(type) {
		case **float64:
			text = textOf(*field, number)
		case *[]float64:
			text = Join(*field, ",", number)
		case **int:
			text = textOf(*field, strconv.Itoa)
		case *[]int:
			if text = Shape(*field); p.Kind == catalog.Axes {
				text = Join(*field, ",", strconv.Itoa)
			}
		case **string:
			text = textOf(*field, strings.Clone)
		case **bool:
			if *field != nil && **field {
				flags = append(flags, "--"+p.Name)
			}
		case **model.Weights:
			if *field != nil {
				text = r.WeightsPath
			}
		}
		if text != "" {
			flags = append(flags, "--"+p.Name+" "+text)
		}
	}
	if m.Preparation.Scale {
		flags = append(flags, "--scale")
	}
	return flags
}

func textOf[V any](v *V, format func(V) string) string {
	if v == nil {
		return ""
	}
	return format(*v)
}

// InputFlags defines a flag for each way of reading files.
func (r *Request) InputFlags(f *pflag.FlagSet) {
	in := &r.Input
	f.Var(Plain(&in.Resize, "SHAPE", ParseShape), "resize", "bring each item to this shape by area means, as in 28x23 (rows x columns)")
	f.BoolVar(&in.Gray, "gray", false, "average the channels")
	f.BoolVar(&in.SkipBad, "skip-bad", false, "folders: leave out the files that cannot be read, and list them")
	f.Var(Choice(&in.Channels, "first", "last"), "channels", "arrays: the axis of an item that holds its channels")
	f.Var(Plain(&in.Columns, "A,B", ListOf(ParseText)), "columns", "tables: the columns to read, by name or by number from 1")
	f.Var(Plain(&in.Labels, "NAME", ParseText), "labels", "tables: the column of labels, by name, or first, last or none")
	f.Var(Plain(&in.Time, "NAME", ParseText), "time", "tables: the column of times, by name or by number, or none")
	f.Var(Plain(&in.ID, "NAME", ParseText), "id", "tables: the column that names each row's item, by name or by number, or none")
	f.Var(Plain(&in.Missing, "MARK", func(mark string) ([]string, error) { return append(in.Missing, mark), nil }),
		"missing", "tables: a word or number that stands for a missing value; may be repeated")
	f.Var(Choice(&in.Items, "rows", "columns"), "items", "tables: where the items of a set lie")
	f.Var(Plain(&in.Shape, "SHAPE", ParseShape), "shape", "tables: fold each item to this shape, as in 28x28")
	f.Var(Plain(&in.Decimal, "point|comma", ParseName), "decimal", "tables: the decimal mark")
	f.Var(Choice(&in.Header, "yes", "no"), "header", "tables: whether the first row holds headings")
}

// ParseMetric takes the name of a metric, in any case.
func ParseMetric(text string) (string, error) {
	name, _ := ParseName(text)
	if !slices.Contains(model.Metrics(), name) {
		return "", fmt.Errorf("the metrics are %s", Enumerate(model.Metrics(), "and"))
	}
	return name, nil
}

// Given returns the names of the metric flags that the call has.
func (r *Request) Given() (names []string) {
	for _, flag := range r.flags {
		if flag.Changed {
			names = append(names, flag.Name)
		}
	}
	return names
}
