// The terms of multiple-kernel MMD (Gretton and others 2012). Each is weighed by
// the inverse of its mean between training items, so that every scale has an
// equal say and the mean of the squared distance is 1.

package tune

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/model"
)

// tunedTerms is how many terms a search keeps.
const tunedTerms = 4

// defaultTerms returns a term for each znorm and window of the grid, at its
// default bandwidth.
func (f *fitter[T]) defaultTerms(ctx context.Context, work progress) ([]model.Term, error) {
	families, err := f.families(catalog.Term, f.model.Parameters)
	if err != nil {
		return nil, err
	}
	for i := range families {
		families[i].reaches, families[i].bandwidths = [][]int{nil}, []float64{defaultSpacings}
	}
	part := f.weighingSample()
	pairs := newPairSet(part)
	var candidates []candidate
	err = f.each(ctx, families, work, func(g family, work progress) (bool, error) {
		distances, err := f.distances(ctx, g, pairs.list, work)
		if err == nil {
			candidates = append(candidates, candidate{parameters: g.setting(0), meanSquare: pairs.meanSquare(part, distances[0])})
		}
		return false, err
	})
	terms, _ := f.weigh(candidates)
	return terms, err
}

// weighingSample draws the items whose pairs give a default term its mean. Of
// long items it takes a third, whose pairs are a ninth of the set's matrix.
func (f *fitter[T]) weighingSample() []int {
	// 32 items give a mean to some 10%, and the budget is some 50 ms a term.
	const most, mostIfLong, budget = 32, 16, 5e7
	n := len(f.items)
	size := min(max(f.affordable(budget), min(num.CeilDiv(n, 3), mostIfLong), 3), most, n)
	return slices.Sorted(slices.Values(rand.New(rand.NewPCG(f.Seed, sampleStream)).Perm(n)[:size]))
}

// weigh makes terms of those candidates that tell some items apart, and returns
// the candidates too. If none does, all are kept, with equal weights.
func (f *fitter[T]) weigh(candidates []candidate) (terms []model.Term, kept []candidate) {
	// MMD² is a difference of means of at most 1. Below this it is rounding, which
	// a weight would only magnify.
	noise := num.Pick[T](1e-7, 1e-14)
	kept = slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.meanSquare <= noise })
	alike := len(kept) == 0
	if alike {
		kept = candidates
	}
	for _, c := range kept {
		o, weight := c.parameters.KDiffOptions(), 1/float64(len(kept))
		if !alike {
			weight /= c.meanSquare
		}
		terms = append(terms, model.Term{Window: o.Window, ZNorm: o.ZNorm || o.Unsigned, Bandwidth: o.Bandwidth, Reach: o.Reach, Weight: weight})
	}
	return terms, kept
}

// chooseTerms sums the best candidates of a sample, and scores the sum.
func (f *fitter[T]) chooseTerms(best []candidate, sample []int) choice {
	p, pairs := f.model.Parameters, newPairSet(sample)
	p.Terms, best = f.weigh(best)
	distances := make([]float64, len(pairs.list))
	for t, c := range best {
		// Both lists of pairs are in order, and the candidate's holds the sample's.
		at := 0
		for k, wanted := range pairs.list {
			at += slices.Index(c.pairs[at:], wanted)
			distances[k] += p.Terms[t].Weight * c.distances[at] * c.distances[at]
		}
	}
	for k, square := range distances {
		distances[k] = math.Sqrt(square)
	}
	score := newScorer(sample, f.labels, pairs).score(distances)
	return choice{Result: Result{Model: f.with(p), Score: score}, id: fmt.Sprint(p.Terms)}
}
