package gallery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/capacity"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/search"
	"github.com/simdist/simdist/pairwise"
	"github.com/simdist/simdist/ridge"
)

// A Classification is what [Gallery.Classify] says of some queries.
type Classification struct {
	Classes     []string // sorted
	Predictions []string // for each query
	// Scores has, for each query, a score for each class: its share of the votes,
	// or what the ridge classifier gives it.
	Scores [][]float64
	// Gamma and Penalty are those that the ridge classifier chose.
	Gamma, Penalty float64
}

// learned is what follows from a snapshot's labels. It is computed when first needed.
type learned struct {
	once    sync.Once
	classes []string
	err     error

	fitting chan struct{} // a lock on ridge, whose wait can be cancelled
	ridge   *ridge.Classifier
}

func newLearned() *learned { return &learned{fitting: make(chan struct{}, 1)} }

// Classify gives each query a class. Every item of the gallery needs a label.
// After a change, the first call refits the ridge classifier, which takes the
// distances between all the items.
func (g *Gallery[T]) Classify(ctx context.Context, queries ...grid.Grid[T]) (c Classification, err error) {
	s := g.current.Load()
	if s == nil {
		return c, errZero
	}
	classes, err := s.classes()
	if err != nil {
		return c, err
	}
	c.Classes = slices.Clone(classes)
	classify := g.vote
	if g.options.Classifier == catalog.Ridge {
		classify = g.regress
	}
	if err := classify(ctx, s, queries, &c); err != nil {
		return Classification{}, err
	}
	return c, nil
}

func (s *snapshot[T]) classes() ([]string, error) {
	l := s.learned
	l.once.Do(func() {
		if s.count == 0 {
			l.err = errors.New("the gallery is empty: add labelled items to classify by")
		}
		for _, r := range s.records() {
			if r.Label == "" {
				l.err = fmt.Errorf("item %d of the gallery (%q) has no label: classifying needs one for every item", r.index, r.Name)
				return
			}
			l.classes = append(l.classes, r.Label)
		}
		slices.Sort(l.classes)
		l.classes = slices.Clone(slices.Compact(l.classes))
	})
	return l.classes, l.err
}

func (g *Gallery[T]) vote(ctx context.Context, s *snapshot[T], queries []grid.Grid[T], c *Classification) error {
	found, err := g.find(ctx, s, queries, search.Nearest(max(g.options.Neighbors, 1)))
	for _, matches := range found {
		neighbors, labels := make([]pairwise.Neighbor, len(matches)), make([]string, len(matches))
		for i, m := range matches {
			neighbors[i], labels[i] = pairwise.Neighbor{Index: i, Distance: m.Distance}, m.Label
		}
		c.Predictions = append(c.Predictions, pairwise.Vote(neighbors, labels))
		c.Scores = append(c.Scores, pairwise.VoteShares(neighbors, labels, c.Classes))
	}
	return err
}

// heldDistances bounds the memory of regress, to 128 MB.
const heldDistances = 1 << 24

func (g *Gallery[T]) regress(ctx context.Context, s *snapshot[T], queries []grid.Grid[T], c *Classification) error {
	queries, err := g.prepare(queries, 1)
	if err != nil {
		return err
	}
	if err := engine.CheckItems(ctx, g.distance, queries, s.like, 1, g.options.Threads); err != nil {
		return err
	}
	classifier, err := g.fitRidge(ctx, s)
	if err != nil {
		return err
	}
	c.Gamma, c.Penalty = classifier.Gamma, classifier.Penalty
	for batch := range slices.Chunk(queries, max(heldDistances/s.count, 1)) {
		o := g.searching()
		if o.Progress != nil {
			pairs := float64(len(batch) * s.count)
			o.Progress = func(done, total int64) {
				g.options.Progress(int64(len(c.Scores))*int64(s.count)+int64(pairs*float64(done)/float64(total)), int64(len(queries))*int64(s.count))
			}
		}
		distances, err := search.Distances(ctx, s.parts(s.runs), batch, o)
		if err != nil {
			return err
		}
		for _, row := range distances {
			class, scores, err := classifier.Predict(row)
			if err != nil {
				return err
			}
			c.Predictions, c.Scores = append(c.Predictions, class), append(c.Scores, scores)
		}
	}
	return nil
}

// fitRidge returns the ridge classifier of a snapshot whose items all have labels.
func (g *Gallery[T]) fitRidge(ctx context.Context, s *snapshot[T]) (*ridge.Classifier, error) {
	l := s.learned
	select {
	case l.fitting <- struct{}{}:
		defer func() { <-l.fitting }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if l.ridge != nil {
		return l.ridge, nil
	}
	if err := capacity.Memory(12 * float64(s.count) * float64(s.count)); err != nil {
		return nil, fmt.Errorf("the ridge classifier cannot learn from %d items: %w; use the classifier nn", s.count, err)
	}
	items, labels := make([]grid.Grid[T], s.count), make([]string, s.count)
	for i, r := range s.records() {
		items[i], labels[i] = r.Item, r.Label
	}
	distances, err := pairwise.Matrix(ctx, g.distance, items, pairwise.WithThreads(g.options.Threads), pairwise.WithProgress(g.options.Progress))
	if err != nil {
		return nil, err
	}
	l.ridge, err = ridge.Fit(ctx, distances, labels, ridge.Options{Threads: g.options.Threads, Progress: g.options.Progress})
	return l.ridge, err
}
