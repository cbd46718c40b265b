package app

import (
	"context"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tune"
)

// A Run is where every measuring command starts from. Once it is fitted, it has
// a complete metric, and the inputs as that metric is to see them.
type Run[T grid.Float] struct {
	*Request
	Sets []dataset.Set[T] // an ITEM is a set of one
	// Result holds the model that was asked for, until the run is fitted.
	Result   tune.Result
	Distance metric.Distance[T]
	// Tiled is for a command to set before fitting, if it never has the metric
	// keep something of all the items at once.
	Tiled bool
	// Gallery is the first set, if that is a gallery's file.
	Gallery *gallery.Gallery[T]

	asked    model.Model
	training int // how many of the sets, from the first, the metric is fitted to
	prepared int // how many of them have been prepared
	onePair  bool
	raw      []grid.Grid[T]          // the last set before it was prepared, for the gallery
	report   func(done, total int64) // of the step in hand, or nil
}

// forward takes the reports of a distance or a gallery, which outlive a step.
func (r *Run[T]) forward(done, total int64) {
	if r.report != nil {
		r.report(done, total)
	}
}

// ReadSets is for the calls whose first set trains the metric. That one is read
// with labels if role or the metric needs them.
func ReadSets[T grid.Float](ctx context.Context, r *Request, m model.Model, role dataset.Role, paths ...string) (*Run[T], error) {
	if r.NeedsLabels(m) {
		role = dataset.AsLabeledSet
	}
	sources := sourcesOf(dataset.AsSet, paths)
	sources[0].Role = role
	return Read[T](ctx, r, m, sources...)
}

// ReadPooled is for the calls that use no labels, and take the metric's defaults
// from all their inputs together.
func ReadPooled[T grid.Float](ctx context.Context, r *Request, m model.Model, role dataset.Role, paths ...string) (*Run[T], error) {
	const cure = "run 'simdist learn SET --metric %s%s -o MODEL', then give --model MODEL"
	switch least := catalog.Lookup(m.Metric).MinItems; {
	case m.Untrained():
		return nil, Usagef("%s learns from labelled items, and this call uses no labels: "+cure, m.Metric, m.Metric, "")
	case r.Tune:
		return nil, Usagef("--tune needs labelled items, and this call uses no labels: "+cure, m.Metric, "")
	case role == dataset.AsItem && r.ModelPath == "" && least > len(paths):
		return nil, Usagef("%s takes its scales from %d items or more: "+cure, m.Metric, least, m.Metric, " --tune=false")
	}
	run, err := Read[T](ctx, r, m, sourcesOf(role, paths)...)
	if err == nil {
		run.training, run.onePair = len(paths), role == dataset.AsItem
	}
	return run, err
}

func sourcesOf(role dataset.Role, paths []string) (sources []dataset.Source) {
	for _, path := range paths {
		sources = append(sources, dataset.Source{Path: path, Role: role})
	}
	return sources
}

// NeedsLabels reports whether fitting m takes labels.
func (r *Request) NeedsLabels(m model.Model) bool { return m.Untrained() || r.searches(m) }

func (r *Request) searches(m model.Model) bool {
	return r.Tune && r.ModelPath == "" && len(catalog.Lookup(m.Metric).Tunable(&m.Parameters)) > 0
}

// Read reads the inputs of a call under m, says what it took each for, and makes
// sure that no output would overwrite any of their files.
func Read[T grid.Float](ctx context.Context, r *Request, m model.Model, sources ...dataset.Source) (*Run[T], error) {
	run := &Run[T]{Request: r, Result: tune.Result{Model: m}, asked: m, training: 1}
	sets, err := run.readSets(ctx, m, sources)
	if err != nil {
		return nil, err
	}
	run.Sets = sets
	return run, run.announce(sets)
}

func (r *Run[T]) readSets(ctx context.Context, m model.Model, sources []dataset.Source) ([]dataset.Set[T], error) {
	options := r.Input
	options.Gray, options.Resize = m.Preparation.Gray, m.Preparation.Resize // while reading, so that no item is kept at full size
	if err := options.Validate(); err != nil {
		return nil, Usage(err)
	}
	if sources[0].Role == dataset.AsLabeledSet && options.Labels == "none" {
		return nil, Usagef("this call needs the labels of %s: leave --labels none out", sources[0].Path)
	}
	options.Progress = r.Progress("reading")
	return dataset.Read[T](ctx, options, sources...)
}

func (r *Run[T]) announce(sets []dataset.Set[T]) error {
	var opened, notes, warnings []string
	for _, set := range sets {
		r.Say("%s: %s", set.Path, set.Summary)
		opened = append(opened, set.Opened...)
		notes, warnings = append(notes, set.Notes...), append(warnings, set.Warnings...)
	}
	for i, note := range notes {
		if !slices.Contains(notes[:i], note) {
			r.Note("%s", note)
		}
	}
	for _, warning := range warnings {
		r.Warn("%s", warning)
	}
	return r.Protect(opened...)
}

// Fit completes the model from the training sets, prepares all the sets and makes
// the distance. First it refuses a run that memory cannot hold together with what
// the command needs.
func (r *Run[T]) Fit(ctx context.Context, needs ...Need) (err error) {
	if err := r.Admit([]model.Model{r.asked}, needs...); err != nil {
		return err
	}
	if r.ModelPath == "" {
		if err := r.complete(ctx); err != nil {
			return r.AnnotateIn(r.asked, err, r.Sets[:r.training])
		}
	}
	r.describe()
	m := r.Result.Model
	for ; r.prepared < len(r.Sets); r.prepared++ {
		set := &r.Sets[r.prepared]
		items, err := model.Prepare(m.Preparation, set.Items)
		if err != nil {
			return r.AnnotateIn(m, err, r.Sets[r.prepared:])
		}
		set.Items = items
	}
	var progress func(done, total int64)
	if r.onePair && !r.Quiet {
		progress = r.forward
	}
	if r.Distance, err = model.NewDistanceWithProgress[T](m, 0, progress); err != nil {
		return err
	}
	// Only the complete metric knows what it keeps of an item.
	if err := admit(append(needs, r.needOf(r.measuring(m), m, "apply "+m.Metric+" to"))...); err != nil {
		return err
	}
	r.Advise(ctx, m, itemsOf(r.Sets))
	r.report = r.Progress("measuring")
	return nil
}

// complete prepares the training sets, and fits the model to them.
func (r *Run[T]) complete(ctx context.Context) error {
	m, progress := r.asked, r.Progress("fitting "+r.asked.Metric)
	preparation, items, err := tune.Prepare(m.Preparation, itemsOf(r.Sets[:r.training]))
	if err != nil {
		return err
	}
	for rest := items; r.prepared < r.training; r.prepared++ {
		set := &r.Sets[r.prepared]
		set.Items, rest = rest[:len(set.Items)], rest[len(set.Items):]
	}
	var labels []string
	if r.NeedsLabels(m) {
		labels = r.Sets[0].Labels
	}
	m.Preparation = model.Preparation{}
	r.Result, err = tune.Fit(ctx, m, items, labels, tune.Options{Search: r.searches(m), Progress: progress})
	r.Result.Model.Preparation = preparation
	return err
}

// describe says what was made of the model that was asked for.
func (r *Run[T]) describe() {
	m, line := r.Result.Model, "metric: "
	if r.Result.Settings > 0 {
		line = "tuned on " + Count(r.Result.Items, "item") + ": "
	} else if r.Tune && slices.Contains(r.Given(), "tune") {
		r.Note("--tune has no parameter of %s left to pick", m.Metric)
	}
	line += strings.Join(append([]string{m.Metric}, r.FlagsFor(m, Exact)...), " ")
	if terms := m.Parameters.Terms; terms != nil {
		line += " with " + Count(len(terms), "term")
	}
	r.Say("%s", line)
	if masked := Masked(m) - Masked(r.asked); masked > 0 {
		r.Note("%d of the %d positions are missing in every training item: they get the weight 0, as a mask",
			masked, len(m.Parameters.Weights.Values))
	}
}

// Masked counts the positions to which m gives the weight 0.
func Masked(m model.Model) (n int) {
	if m.Parameters.Weights != nil {
		for _, w := range m.Parameters.Weights.Values {
			if w == 0 {
				n++
			}
		}
	}
	return n
}

// Last returns the last set, which in a call with one set is also the first.
func (r *Run[T]) Last() dataset.Set[T] { return r.Sets[len(r.Sets)-1] }

func itemsOf[T grid.Float](sets []dataset.Set[T]) []grid.Grid[T] {
	if len(sets) == 1 {
		return sets[0].Items
	}
	var items []grid.Grid[T]
	for _, set := range sets {
		items = append(items, set.Items...)
	}
	return items
}
