package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/pairwise"
	"github.com/simdist/simdist/ridge"
)

// A Classification labels the items of a run's second set by those of its first.
type Classification = gallery.Classification

// Vote classifies by the k nearest. A class's score is its share of their votes.
func (r *Run[T]) Vote(ctx context.Context, k int) (Classification, error) {
	labels := r.Sets[0].Labels
	c := Classification{Classes: Classes(labels)}
	err := r.Search(ctx, Goal{K: k}, func(_ int, found [][]pairwise.Neighbor) error {
		for _, list := range found {
			c.Predictions = append(c.Predictions, pairwise.Vote(list, labels))
			c.Scores = append(c.Scores, pairwise.VoteShares(list, labels, c.Classes))
		}
		return nil
	})
	return c, err
}

// Classes returns the distinct labels, sorted.
func Classes(labels []string) []string { return slices.Compact(slices.Sorted(slices.Values(labels))) }

// ridgeBatch is how many test items meet the training items at a time. Each batch
// repeats the work that belongs to single training items, which is then a
// thousandth of its own.
const ridgeBatch = 1024

// RidgeNeed is what the ridge classifier takes for n training items: their
// distances, the triangle that it factorises, and the distances of a batch.
func RidgeNeed(n int) Need {
	return Need{
		float64(n) * (12*float64(n) + 8*ridgeBatch), "fit the ridge classifier to " + Count(n, "item"),
		"--classifier nn needs no table of all their pairs",
	}
}

// Ridge classifies by kernel ridge regression.
func (r *Run[T]) Ridge(ctx context.Context) (c Classification, err error) {
	distances, err := r.Matrix(ctx)
	if err != nil {
		return c, err
	}
	train, test := r.Sets[0], r.Sets[1]
	fitted, err := ridge.Fit(ctx, distances, train.Labels, ridge.Options{Progress: r.Progress("fitting the classifier")})
	if err != nil {
		return c, fmt.Errorf("%s: %w", train.Path, err)
	}
	c = Classification{Classes: fitted.Classes, Gamma: fitted.Gamma, Penalty: fitted.Penalty}
	report, n := r.Progress("classifying"), int64(len(train.Items))
	column := make([]float64, n)
	for batch := range slices.Chunk(test.Items, ridgeBatch) {
		first := len(c.Predictions)
		columns, err := pairwise.CrossMatrix(ctx, r.Distance, train.Items, batch, pairwise.WithProgress(func(done, _ int64) {
			if report != nil {
				report(int64(first)*n+done, int64(len(test.Items))*n)
			}
		}))
		if item, ok := errors.AsType[*grid.ItemError](err); ok && item.Arg == 1 {
			item.Index += first
		}
		if err != nil {
			return c, r.Annotate(err)
		}
		for i := range batch {
			class, scores, err := fitted.Predict(mat.Col(column, i, columns))
			if err != nil {
				return c, fmt.Errorf("%s: %w", test.Where(first+i), err)
			}
			c.Predictions, c.Scores = append(c.Predictions, class), append(c.Scores, scores)
		}
	}
	return c, nil
}
