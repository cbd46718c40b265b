package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/par"
)

// A choice is the best setting so far for one training part.
type choice struct {
	Result
	id [2]int // the family and the setting in it
	// What the search has computed at this setting.
	pairs     []pair
	distances []float64
}

// maxSearched bounds the items that are searched together, and so the memory:
// 66 settings of a million pairs take half a gigabyte.
const maxSearched = 1500

// search chooses a setting for each training part.
func (s *study[T]) search(ctx context.Context, parts [][]int, work progress) ([]choice, error) {
	if len(s.labels) != len(s.items) {
		return nil, errLabels("tuning", len(s.labels), len(s.items))
	}
	samples := make([][]int, len(parts))
	for i, part := range parts {
		if err := scorable(groupByClass(part, s.labels), s.labels); err != nil {
			return nil, err
		}
		samples[i] = sample(part, s.labels, s.sampleSize(), s.Seed)
	}
	batches := batch(samples, maxSearched)
	var choices []choice
	for i, samples := range batches {
		found, err := s.searchTogether(ctx, samples, work.part(i, len(batches)))
		if err != nil {
			return nil, err
		}
		choices = append(choices, found...)
	}
	return choices, nil
}

func scorable(classes [][]int, labels []string) error {
	if len(classes) < 2 {
		return fmt.Errorf("tuning needs two classes or more, and every training item is of class %q", labels[classes[0][0]])
	}
	if !slices.ContainsFunc(classes, func(class []int) bool { return len(class) > 1 }) {
		return errors.New("tuning needs a class with two training items or more, and each class has one")
	}
	return nil
}

// sampleSize keeps the pairs of windows or of time steps, over all the pairs
// of a sample, near a billion.
func (s *study[T]) sampleSize() int {
	const fewest, most, budget = 40, 256, 1e9
	if s.Sample > 0 {
		return s.Sample
	}
	if !s.model.Uses("window") && !s.model.Uses("band") {
		return most
	}
	positions := 0.0
	for _, item := range s.items {
		positions += float64(item.Positions())
	}
	positions /= float64(len(s.items))
	return min(max(int(math.Sqrt(2*budget)/positions), fewest), most)
}

// batch cuts a list of parts into runs that hold at most limit different items,
// or else a single part.
func batch(parts [][]int, limit int) [][][]int {
	var batches [][][]int
	var members []int
	for _, part := range parts {
		members = union(members, part)
		if batches == nil || len(members) > limit {
			batches, members = append(batches, nil), part
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], part)
	}
	return batches
}

// searchTogether walks the grid once for all the samples, so that a pair that
// is in several is computed once. A sample with a perfect score drops out.
func (s *study[T]) searchTogether(ctx context.Context, samples [][]int, work progress) ([]choice, error) {
	bases, err := s.bases()
	if err != nil {
		return nil, err
	}
	choices, active := make([]choice, len(samples)), upTo(len(samples))
	for id := 0; id < len(bases) && len(active) > 0; id++ {
		f, err := s.expand(ctx, bases[id])
		if id > 0 && errors.Is(err, grid.ErrMissing) {
			continue // the gaps in some item leave no room for this window
		}
		if err == nil {
			err = s.try(ctx, id, f, samples, active, choices, work.part(id, len(bases)))
		}
		if err != nil {
			return nil, err
		}
		active = slices.DeleteFunc(active, func(i int) bool { return choices[i].Score.perfect() })
	}
	return choices, nil
}

// try scores a family on the active samples, and updates their choices.
func (s *study[T]) try(ctx context.Context, id int, f family, samples [][]int, active []int, choices []choice, work progress) error {
	pairs := newPairSet(pick(samples, active)...)
	distances, err := s.distances(ctx, f, pairs.list, work)
	if err != nil {
		return err
	}
	// The cores share the samples or, if there is just one, its settings.
	inner := s.Threads
	if len(active) > 1 {
		inner = 1
	}
	return par.For(ctx, s.Threads, len(active), func(_, task int) error {
		part, c := samples[active[task]], &choices[active[task]]
		rows, scores := newScorer(part, s.labels, pairs), make([]Score, f.size())
		err := par.For(ctx, inner, len(scores), func(_, k int) error {
			scores[k] = rows.score(distances[k])
			return nil
		})
		for k, score := range scores {
			if c.Settings == 0 || score.beats(c.Score) {
				c.Model, c.Score, c.Items = s.with(f.setting(k)), score, len(part)
				c.id, c.pairs, c.distances = [2]int{id, k}, pairs.list, distances[k]
			}
			c.Settings++
		}
		return err
	})
}
