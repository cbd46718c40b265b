// Package tune completes a [model.Model] from training items, and compares
// metrics on random splits of a labelled set.
//
// # Defaults
//
// The spacing of a set is the median distance from a window to the tenth
// nearest in its own item. Without a search, the window is a tenth of the
// median length of each axis and the bandwidth is half the spacing. Neither
// needs labels.
//
// # The search
//
// Each setting of a fixed grid is scored on the matrix of distances between
// the training items. For an item with classmates at w₁ ≤ w₂ ≤ … ≤ wₙ, of
// which the k-th is matched or beaten by oₖ items of other classes,
//
//	LOO = 1 if o₁ = 0, else 0
//	MAP = mean over k of k / (k + oₖ)
//
// and both are averaged over the items that have a classmate. The greatest
// LOO + MAP wins. Ties go to the wider margin,
//
//	min(2, least distance between classes / greatest distance within one)
//
// and then to the setting that comes first, counting from the left:
//
//	imed    sigma 0.5, 0.75, 1, 1.5, 2, 3, 4
//	ged     decay 0.2, 0.4, 0.6, 0.8, 0.9
//	dtw     band 0, 2, 5, 10, 20, 100% of the length
//	kdiff   znorm no, yes × window 3, 5, 10, 20, 40, … × bandwidth × alpha
//	mmd     znorm × window × bandwidth 0.5, 1, 2, 4, 8, 16 spacings
//	mpdist  znorm × window × alpha 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 0.9
//
// A parameter that the model already has is left as it is.
package tune

import (
	"cmp"
	"context"
	"fmt"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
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
// the parameters that are nil. Whatever m already has is kept. The labels, one
// for each item, may be nil unless there is something to learn or to search.
func Fit[T grid.Float](ctx context.Context, m model.Model, items []grid.Grid[T], labels []string, o Options) (Result, error) {
	if err := cmp.Or(m.Validate(), o.validate()); err != nil {
		return Result{}, err
	}
	measures := open(m, "window") || open(m, "bandwidth") || m.Preparation.Scale && m.Preparation.Deviations == nil
	if !measures && !m.Untrained() && !o.searches(m) {
		return Result{Model: m.WithDefaults()}, nil
	}
	s, err := newStudy(m, items, labels, o)
	if err != nil {
		return Result{}, err
	}
	work := newProgress(o.Progress)
	result, err := s.fit(ctx, work)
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

func (s *study[T]) fit(ctx context.Context, work progress) (Result, error) {
	all := upTo(len(s.items))
	if s.model.Untrained() {
		m, err := s.learn(ctx, all)
		return Result{Model: m}, err
	}
	if !s.searches(s.model) {
		m, err := s.defaults(ctx)
		return Result{Model: m}, err
	}
	found, err := s.search(ctx, [][]int{all}, work)
	if err != nil {
		return Result{}, err
	}
	return found[0].Result, nil
}
