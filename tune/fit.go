// Package tune completes a [model.Model] from training items, and compares
// metrics on random splits of a labelled set.
//
// Without a search, what was not chosen takes a default that needs no labels:
// the window is [kdiff.DefaultWindow], the bandwidth half the [kdiff.Spacing],
// and kdiff then takes the relative witness. MK-MMD gets a term for each scale.
//
// A search tries each setting of a fixed grid on the matrix of distances between
// the training items, and keeps the one with the best [Score]. Ties go to the
// first. docs/tuning.md in the repository lists the grid.
//
// A parameter that the model already has is left as it is.
package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tdml"
)

// Options says how a model is fitted. The zero value takes the defaults for
// whatever was not chosen.
type Options struct {
	// Search picks the parameters that were not chosen by scoring the grid on
	// the labels.
	Search bool
	// Sample is the most training items that a search scores; from more it
	// draws that many, by class. 0 means 256, or as few as 40 where long items
	// make each pair costly.
	Sample int
	// Seed decides the sample, and the splits of [Compare].
	Seed uint64
	// Threads limits the cores used; 0 means GOMAXPROCS.
	Threads int
	// Progress, unless it is nil, is told what share of the work is done. It is
	// never called concurrently.
	Progress func(done, total int64)
}

// A Result is a complete model, and how it was found.
type Result struct {
	Model model.Model
	// Settings counts the settings that were scored. It is 0 where there was
	// no search, and then so are Items and Score.
	Settings int
	// Items counts the training items that they were scored on.
	Items int
	// Score is that of the setting chosen.
	Score Score
}

// Fit completes m from training items, which it prepares itself: it measures
// the channels if they are to be scaled, lets tdml and xnz learn, and fills in
// the parameters that are nil. A metric that takes weights gives the weight 0 to
// the positions that every item lacks. Whatever else m already has is kept. The
// labels, one for each item, may be nil unless there is something to learn or to
// search.
func Fit[T grid.Float](ctx context.Context, m model.Model, items []grid.Grid[T], labels []string, o Options) (Result, error) {
	if err := cmp.Or(m.Validate(), o.validate()); err != nil {
		return Result{}, err
	}
	masks := m.Uses("weights") && len(items) > 0 && slices.ContainsFunc(items[0].Data, missing)
	if !masks && !measures(m) && !m.Untrained() && !o.searches(m) {
		return Result{Model: m.WithDefaults()}, nil
	}
	work := newProgress(o.Progress)
	f, err := newFitter(m, items, labels, o)
	if err != nil {
		return Result{}, err
	}
	result, err := f.fit(ctx, work)
	if err != nil {
		return Result{}, err
	}
	work.finish()
	return result, nil
}

func (o Options) validate() error {
	if o.Sample != 0 && o.Sample < 4 {
		return fmt.Errorf("a sample of %d items is too small: a search needs 4, two each of two classes", o.Sample)
	}
	return nil
}

// searches reports whether a search is wanted and has something to choose.
func (o Options) searches(m model.Model) bool {
	return o.Search && len(catalog.Lookup(m.Metric).Tunable(&m.Parameters)) > 0
}

// lacks reports whether m uses a parameter that it has not been given.
func lacks(m model.Model, parameter string) bool {
	return m.Uses(parameter) && !catalog.Of(&m.Parameters).Has(parameter)
}

// measures reports whether some default of m must be measured on the items.
func measures(m model.Model) bool {
	return m.Preparation.Scale && m.Preparation.Deviations == nil ||
		slices.ContainsFunc(catalog.Parameters, func(p catalog.Parameter) bool { return p.Measured && lacks(m, p.Name) })
}

// A fitter is one partial model and the prepared items that complete it. Parts
// of the set are given as ascending lists of indices.
type fitter[T grid.Float] struct {
	Options
	model  model.Model
	items  []grid.Grid[T]
	labels []string
}

func newFitter[T grid.Float](m model.Model, items []grid.Grid[T], labels []string, o Options) (f *fitter[T], err error) {
	if len(items) == 0 {
		return nil, errNoItems
	}
	if least := catalog.Lookup(m.Metric).MinItems; len(items) < least && lacks(m, "terms") {
		return nil, fmt.Errorf("%s weighs its terms on %d training items or more, and there are %d: give more, or a model that was fitted to more",
			m.Metric, least, len(items))
	}
	if m.Preparation, items, err = Prepare(m.Preparation, items); err != nil {
		return nil, err
	}
	if m.Uses("weights") {
		m.Parameters.Weights = mask(m.Parameters.Weights, items)
	}
	return &fitter[T]{o, m, items, labels}, nil
}

var errNoItems = errors.New("there are no training items")

func (f *fitter[T]) fit(ctx context.Context, work progress) (Result, error) {
	all := upTo(len(f.items))
	if f.model.Untrained() {
		m, err := f.learn(ctx, all)
		return Result{Model: m}, err
	}
	if !f.searches(f.model) {
		m, err := f.defaults(ctx, work)
		return Result{Model: m}, err
	}
	found, err := f.search(ctx, [][]int{all}, work)
	if err != nil {
		return Result{}, err
	}
	return found[0].Result, nil
}

// with returns the model with other parameters.
func (f *fitter[T]) with(p model.Parameters) model.Model {
	m := f.model
	m.Parameters = p
	return m.WithDefaults()
}

// defaultSpacings is the default bandwidth, in spacings.
const defaultSpacings = 0.5

// defaults completes the model without a search.
func (f *fitter[T]) defaults(ctx context.Context, work progress) (model.Model, error) {
	p := f.model.Parameters
	var err error
	if lacks(f.model, "terms") {
		p.Terms, err = f.defaultTerms(ctx, work)
	}
	if lacks(f.model, "window") {
		p.Window, err = kdiff.DefaultWindow(f.items)
	}
	if err == nil && lacks(f.model, "bandwidth") {
		var spacing float64
		spacing, err = f.spacing(ctx, p)
		p.Bandwidth = new(defaultSpacings * spacing)
		// Nothing has tried this bandwidth on labels, and at the absolute witness
		// an item that resembles nothing would lie near everything.
		if lacks(f.model, "witness") {
			p.Witness = new(string(kdiff.Relative))
		}
	}
	return f.with(p), err
}

func (f *fitter[T]) spacing(ctx context.Context, p model.Parameters) (float64, error) {
	o := p.KDiffOptions()
	o.Threads = f.Threads
	return kdiff.Spacing(ctx, f.items, o)
}

// learn completes a tdml or xnz model from a part of the set.
func (f *fitter[T]) learn(ctx context.Context, part []int) (model.Model, error) {
	if len(f.labels) != len(f.items) {
		return model.Model{}, errLabels(f.model.Metric, len(f.labels), len(f.items))
	}
	m := f.model.WithDefaults()
	items, labels := pick(f.items, part), pick(f.labels, part)
	if m.Metric == "xnz" {
		projection, err := tdml.LearnXNZ(ctx, items, labels, tdml.XNZOptions{Threads: f.Threads})
		m.Projection = &projection
		return m, err
	}
	spectrum, err := tdml.Learn(ctx, items, labels, tdml.Options{Rule: tdml.Rule(*m.Parameters.Rule), Shrink: m.Parameters.Shrink})
	m.Spectrum = &spectrum
	return m, err
}

func errLabels(who string, labels, items int) error {
	if labels == 0 {
		return fmt.Errorf("%s needs labelled items, and these have no labels", who)
	}
	return fmt.Errorf("%s needs a label for each item, and there are %d for %d", who, labels, items)
}

// check tries every item against a complete model, so that an error names the
// item by its place in the set, and not in some part of it.
func (f *fitter[T]) check(m model.Model) error {
	d, err := model.NewDistance[T](m, f.Threads)
	if err != nil {
		return err
	}
	for i, item := range f.items {
		if err := engine.Check[T](d, item, f.items[0]); err != nil {
			return &grid.ItemError{Index: i, Err: err}
		}
	}
	return nil
}

func upTo(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}

func pick[E any](from []E, indices []int) []E {
	picked := make([]E, len(indices))
	for i, index := range indices {
		picked[i] = from[index]
	}
	return picked
}
