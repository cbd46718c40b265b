package pairwise

import (
	"context"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine/energy"
	"github.com/simdist/simdist/metric"
)

// A TestResult says whether two sets of items differ.
type TestResult struct {
	// Statistic is the energy distance. It is near 0 for sets that are alike, and
	// may be negative.
	Statistic float64
	// P is the chance of a statistic as great if both sets had one source:
	// (1 + the permutations whose statistic is as great) / (1 + the permutations).
	P float64
	// Permuted holds the statistic of each permutation.
	Permuted []float64
}

// EnergyTest tests whether the items of a and b come from one distribution
// (Székely and Rizzo, 2004). Its statistic is twice the mean distance between the
// sets, less the mean over the distinct pairs within each. It holds that against
// the given number of random divisions of all the items; 999 is usual. The result
// depends on the seed, and not on the threads.
//
// Each set needs at least two items, and all must be independent of each other.
// Each distance is computed once, and memory does not grow with the pairs.
func EnergyTest[T grid.Float](ctx context.Context, d metric.Distance[T], a, b []grid.Grid[T], permutations int, seed uint64, options ...Option) (TestResult, error) {
	result, err := energy.Test(ctx, d, a, b, permutations, seed, settings{}.with(options).Options)
	return TestResult(result), err
}
