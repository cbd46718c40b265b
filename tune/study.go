package tune

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tdml"
)

// A study is one partial model and the prepared items that complete it. Parts
// of the set are given as ascending lists of indices.
type study[T grid.Float] struct {
	Options
	model  model.Model
	items  []grid.Grid[T]
	labels []string
}

func newStudy[T grid.Float](m model.Model, items []grid.Grid[T], labels []string, o Options) (*study[T], error) {
	if len(items) == 0 {
		return nil, errors.New("there are no training items")
	}
	steps := m.Preparation
	measure := steps.Scale && steps.Deviations == nil
	if measure {
		steps.Scale = false
	}
	items, err := model.Prepare(steps, items)
	if err == nil && measure {
		if m.Preparation.Deviations, err = deviations(items); err == nil {
			items, err = model.Prepare(model.Preparation{Scale: true, Deviations: m.Preparation.Deviations}, items)
		}
	}
	return &study[T]{o, m, items, labels}, err
}

// deviations returns the population deviation of each channel over all the
// values that are not missing, or 1 for a channel that does not vary.
func deviations[T grid.Float](items []grid.Grid[T]) ([]float64, error) {
	result := make([]float64, items[0].NumChannels())
	for i, item := range items {
		if item.NumChannels() != len(result) {
			return nil, &grid.ItemError{Index: i, Err: fmt.Errorf("%w: it has %d channels, and the first item has %d",
				grid.ErrShape, item.NumChannels(), len(result))}
		}
	}
	for c := range result {
		each := func(f func(v float64)) {
			for _, item := range items {
				for i := c; i < len(item.Data); i += len(result) {
					if v := float64(item.Data[i]); math.Abs(v) <= math.MaxFloat64 {
						f(v)
					}
				}
			}
		}
		low, high, n := math.Inf(1), math.Inf(-1), 0.0
		each(func(v float64) { low, high, n = min(low, v), max(high, v), n+1 })
		// Measured from the middle of the range in units of half its width, no
		// square overflows and no offset cancels.
		middle, unit := low/2+high/2, high/2-low/2
		var mean, squares float64
		each(func(v float64) { mean += (v - middle) / unit })
		mean /= n
		each(func(v float64) { d := (v-middle)/unit - mean; squares += d * d })
		if result[c] = unit * math.Sqrt(squares/n); !(result[c] > 0) {
			result[c] = 1
		}
	}
	return result, nil
}

// with returns the model with other parameters.
func (s *study[T]) with(p model.Parameters) model.Model {
	m := s.model
	m.Parameters = p
	return m.WithDefaults()
}

// defaults completes the model without a search.
func (s *study[T]) defaults(ctx context.Context) (model.Model, error) {
	p := s.model.Parameters
	var err error
	if s.model.Uses("window") && p.Window == nil {
		if p.Window, err = kdiff.DefaultWindow(s.items); err != nil {
			return model.Model{}, err
		}
	}
	if s.model.Uses("bandwidth") && p.Bandwidth == nil {
		spacing, err := kdiff.Spacing(ctx, s.items, s.windowOptions(p))
		if err != nil {
			return model.Model{}, err
		}
		p.Bandwidth = new(spacing / 2)
	}
	return s.with(p), nil
}

// windowOptions returns the parameters that say what a window is.
func (s *study[T]) windowOptions(p model.Parameters) kdiff.Options {
	return kdiff.Options{Window: p.Window, ZNorm: p.ZNorm != nil && *p.ZNorm, Taper: p.Taper, Threads: s.Threads}
}

// learn completes a tdml or xnz model from a part of the set.
func (s *study[T]) learn(ctx context.Context, part []int) (model.Model, error) {
	if len(s.labels) != len(s.items) {
		return model.Model{}, errLabels(s.model.Metric, len(s.labels), len(s.items))
	}
	m := s.model.WithDefaults()
	items, labels := pick(s.items, part), pick(s.labels, part)
	if m.Metric == "xnz" {
		projection, err := tdml.LearnXNZ(ctx, items, labels, tdml.XNZOptions{Threads: s.Threads})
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
func (s *study[T]) check(m model.Model) error {
	d, err := model.NewDistance[T](m, s.Threads)
	if err != nil {
		return err
	}
	for i, item := range s.items {
		if err := engine.Check[T](d, item, s.items[0]); err != nil {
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
