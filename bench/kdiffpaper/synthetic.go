package main

import (
	"context"
	"fmt"

	"github.com/simdist/simdist/bench/internal/markdown"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/synth"
)

// synthetic is the paper's Tables 1 to 3.
func (l lab) synthetic(ctx context.Context) error {
	chance, err := chanceErrors(ctx, 11)
	if err != nil {
		return err
	}
	markdown.Table(l.out, "Clustering errors in 550: the mean and the range over the seeds.", "set", "kdiff", "MMD", "MPdist", "DTW", "random")
	for _, kind := range []struct {
		name     string
		generate func(seed uint64) ([]grid.Grid[float64], []string)
	}{{"univariate", synth.Univariate}, {"noisy", synth.Noisy}, {"sphere", synth.Sphere}} {
		counts, err := l.cluster(ctx, paperModels, func(seed uint64) (s set) {
			s.Items, s.Labels = kind.generate(seed)
			return s
		})
		if err != nil {
			return err
		}
		markdown.Row(l.out, kind.name, append(summaries(counts), fmt.Sprintf("%.0f", chance))...)
	}
	return nil
}
