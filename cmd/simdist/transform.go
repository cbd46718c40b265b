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
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/base/catalog"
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

func newTransform(a *program) *cobra.Command {
	j := &transformJob{job: newJob(a)}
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
		f.VarP(app.Plain(&j.output, "FILE", parseItemsPath), "output", "o", "an .npy, an .npz, a picture, or a new folder for a picture of each item")
		f.Var(app.Choice(&j.method, "st", "template"), "method", "imed, ged: the exact transform, or a short convolution near it (default st)")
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
	case !catalog.Lookup(m.Metric).Linear:
		return app.Usagef("%s has no transform: only %s have one", m.Metric, app.Enumerate(catalog.Names(func(m catalog.Metric) bool { return m.Linear }), "and"))
	case j.method == "template" && !hasMethods:
		return app.Usagef("%s has no --method template: only imed and ged have one", m.Metric)
	case j.inverse && !hasMethods && m.Metric != "ed":
		return app.Usagef("%s drops what it finds useless, so it has no --inverse: only imed and ged have one", m.Metric)
	case j.inverse && j.method == "template":
		return app.Usagef("--method template has no --inverse: use --method st both ways")
	case j.inverse && (j.Scale || j.Tune):
		return app.Usagef("--inverse cannot recover what --scale or --tune chose: save that with learn, and give --model both ways")
	}
	return nil
}

func runTransform[T grid.Float](ctx context.Context, j *transformJob, args []string) error {
	m, err := j.Model(ctx, j.output)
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
	s, err := readToTransform[T](ctx, j, m, args[0])
	if err == nil {
		s.Tiled = true // The items are transformed in place.
		err = s.Fit(ctx)
	}
	if err != nil {
		return err
	}
	if err := transformAll(ctx, s, j.method, j.inverse); err != nil {
		return err
	}
	set := s.Sets[0]
	if err := writeItems(ctx, j.program, j.output, set, j.set); err != nil {
		return err
	}
	if m = s.Result.Model; j.inverse {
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

func readToTransform[T grid.Float](ctx context.Context, j *transformJob, m model.Model, path string) (*app.Run[T], error) {
	if j.set = j.set || dataset.IsSet(path); !j.set {
		return app.ReadPooled[T](ctx, j.Request, m, dataset.AsItem, path)
	}
	if j.NeedsLabels(m) {
		j.Note("%s is fitted to this set alone: to transform a test set alike, save it with learn and give --model", m.Metric)
	}
	return app.ReadSets[T](ctx, j.Request, m, dataset.AsSet, path)
}

// transformAll replaces the items by their transforms.
func transformAll[T grid.Float](ctx context.Context, s *app.Run[T], method string, inverse bool) error {
	apply := s.Distance.(metric.Transformer[T]).Transform
	if d, ok := s.Distance.(separable[T]); ok && inverse {
		apply = d.Inverse
	} else if ok && method == "template" {
		apply = d.Template
	}
	items, step := s.Sets[0].Items, s.Counter("transforming", len(s.Sets[0].Items))
	return s.Annotate(par.For(ctx, 0, len(items), func(_, i int) error {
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
	fmt.Fprintf(w, "wrote %s of %s to %s\n", app.Count(r.Items, "item"), shape, r.Output)
}
