package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/model"
)

type transformJob struct {
	job
	output, method string
	inverse, set   bool
}

type transformResult struct {
	setting
	Method   string `json:"method"`
	Inverse  bool   `json:"inverse"`
	Output   string `json:"output"`
	Items    int    `json:"items"`
	Shape    []int  `json:"shape"`
	Channels int    `json:"channels"`
}

// A separable is imed or ged.
type separable[T grid.Float] interface {
	Inverse(dst []T, x grid.Grid[T]) (grid.Grid[T], error)
	Template(dst []T, x grid.Grid[T]) (grid.Grid[T], error)
}

func newTransform(a *app) *cobra.Command {
	j := &transformJob{job: job{app: a}}
	cmd := &cobra.Command{
		Use:   "transform ITEM|SET -o FILE",
		Short: "Transform items so that any Euclidean algorithm uses the metric",
		Long: `Transform items so that the Euclidean distance between the results is the metric's:
ed, imed, ged, tdml or xnz. A folder, an .npz or a .ts file is a SET, and any
other file is an ITEM unless --set is given. An .npz keeps the labels.`,
		Example: `  simdist transform usps_train.npz -o train_imed.npz
  simdist transform photo.png --sigma 2 --method template -o smooth.png
  simdist transform faces/ --model faces.json -o filtered/`,
		Args: arguments(1, 1),
		RunE: a.action(either(a, j, runTransform[float32], runTransform[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(plain(&j.output, "FILE", parseItemsPath), "output", "o", "an .npy, an .npz, a picture, or a new folder for a picture of each item")
		f.Var(choice(&j.method, "st", "template"), "method", "imed, ged: the exact transform, or a short convolution near it (default st)")
		f.BoolVar(&j.inverse, "inverse", false, "imed, ged: undo the st transform")
		f.BoolVar(&j.set, "set", false, "read an .npy or a table as a set of items")
	})
	require(cmd, "output")
	j.addFlags(cmd)
	return cmd
}

// check refuses what the metric cannot do.
func (j *transformJob) check(m model.Model) error {
	hasMethods := m.Metric == "imed" || m.Metric == "ged"
	switch {
	case !hasMethods && !slices.Contains([]string{"ed", "tdml", "xnz"}, m.Metric):
		return usagef("%s has no transform: only ed, imed, ged, tdml and xnz have one", m.Metric)
	case j.method == "template" && !hasMethods:
		return usagef("%s has no --method template: only imed and ged have one", m.Metric)
	case j.inverse && !hasMethods && m.Metric != "ed":
		return usagef("%s drops what it finds useless, so it has no --inverse: only imed and ged have one", m.Metric)
	case j.inverse && j.method == "template":
		return usagef("--method template has no --inverse: use --method st both ways")
	case j.inverse && (j.scale || j.tune):
		return usagef("--inverse cannot recover what --scale or --tune chose: save that with learn, and give --model both ways")
	}
	return nil
}

func runTransform[T grid.Float](ctx context.Context, j *transformJob, args []string) error {
	m, err := j.choose(j.output)
	if err != nil {
		return err
	}
	if err := j.check(m); err != nil {
		return err
	}
	asked := m.Preparation
	if j.inverse {
		m.Preparation.Deviations = reciprocals(asked.Deviations)
	}
	s, err := setUpTransform[T](ctx, j, m, args)
	if err != nil {
		return err
	}
	if err := s.transformAll(ctx, j.method, j.inverse); err != nil {
		return err
	}
	set := s.sets[0]
	if err := writeItems(ctx, j.app, j.output, set, j.set); err != nil {
		return err
	}
	if m = s.fit.Model; j.inverse {
		m.Preparation = asked
	}
	first := set.Items[0]
	return j.print(transformResult{
		j.describe(m), cmp.Or(j.method, "st"), j.inverse, j.output, len(set.Items), first.Shape, first.NumChannels(),
	})
}

// reciprocals turns a model's scaling into its undoing, which may come before
// the inverse since that treats each channel alone.
func reciprocals(deviations []float64) []float64 {
	result := slices.Clone(deviations)
	for c, d := range result {
		result[c] = 1 / d
	}
	return result
}

func setUpTransform[T grid.Float](ctx context.Context, j *transformJob, m model.Model, args []string) (*setup[T], error) {
	if j.set = j.set || dataset.IsSet(args[0]); !j.set {
		return setUpItems[T](ctx, &j.job, m, args)
	}
	if j.needsLabels(m) {
		j.note("%s is fitted to this set alone: to transform a test set alike, save it with learn and give --model", m.Metric)
	}
	return setUpSets[T](ctx, &j.job, m, dataset.AsSet, args, nil)
}

// transformAll replaces the items by their transforms.
func (s *setup[T]) transformAll(ctx context.Context, method string, inverse bool) error {
	apply := s.distance.(metric.Transformer[T]).Transform
	if d, ok := s.distance.(separable[T]); ok && inverse {
		apply = d.Inverse
	} else if ok && method == "template" {
		apply = d.Template
	}
	items, step := s.sets[0].Items, s.counter("transforming", len(s.sets[0].Items))
	return s.blame(par.For(ctx, 0, len(items), func(_, i int) error {
		transformed, err := apply(items[i].Data, items[i])
		if err != nil {
			if item, ok := errors.AsType[*grid.ItemError](err); ok {
				err = item.Err
			}
			return &grid.ItemError{Index: i, Err: err}
		}
		items[i] = transformed
		step()
		return nil
	}))
}

func (r transformResult) text(w io.Writer) {
	shape := grid.Grid[float64]{Shape: r.Shape, Channels: r.Channels}.Describe()
	fmt.Fprintf(w, "wrote %s of %s to %s\n", count(r.Items, "item"), shape, r.Output)
}
