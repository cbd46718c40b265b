package ridge_test

import (
	"context"
	"fmt"
	"log"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/pairwise"
	"github.com/simdist/simdist/ridge"
)

func Example() {
	ctx, d := context.Background(), metric.NewEuclidean[float64]()
	train := []grid.Grid[float64]{
		grid.Series([]float64{0, 1, 2}), grid.Series([]float64{0, 1, 3}),
		grid.Series([]float64{2, 1, 0}), grid.Series([]float64{3, 1, 0}),
	}
	within, err := pairwise.Matrix(ctx, d, train)
	if err != nil {
		log.Fatal(err)
	}
	classifier, err := ridge.Fit(ctx, within, []string{"rising", "rising", "falling", "falling"}, ridge.Options{})
	if err != nil {
		log.Fatal(err)
	}

	across, err := pairwise.CrossMatrix(ctx, d, []grid.Grid[float64]{grid.Series([]float64{0, 2, 2})}, train)
	if err != nil {
		log.Fatal(err)
	}
	class, _, err := classifier.Predict(across.RawRowView(0))
	fmt.Println(class, err)
	// Output: rising <nil>
}
