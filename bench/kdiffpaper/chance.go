package main

import (
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/pairwise"
)

// chanceErrors returns the errors that random distances make, on average, in
// 50 clusterings of n items of two even classes. It is well below half, since
// clusters are matched to labels in the better of the two ways.
func chanceErrors(ctx context.Context, n int) (float64, error) {
	const rounds = 20_000
	rng := rand.New(rand.NewPCG(1, 0))
	labels := slices.Repeat([]string{"0", "1"}, n)[:n]
	m, sum := mat.NewSymDense(len(labels), nil), 0
	for range rounds {
		for i := range labels {
			for j := range i {
				m.SetSym(i, j, rng.Float64())
			}
		}
		found, err := pairwise.KMedoids(ctx, m, 2)
		if err != nil {
			return 0, err
		}
		wrong, err := pairwise.MatchingErrors(found.Assignments, labels)
		if err != nil {
			return 0, err
		}
		sum += wrong
	}
	return float64(sum*paperProtocol.Splits) / rounds, nil
}
