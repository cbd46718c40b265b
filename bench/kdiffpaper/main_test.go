package main

import (
	"math"
	"slices"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
)

func TestFillGaps(t *testing.T) {
	nan := math.NaN()
	got := fillGaps([]grid.Grid[float64]{{Shape: []int{4}, Channels: 2, Data: []float64{0, nan, nan, 5, nan, 7, 3, nan}}})
	if want := []float64{0, 5, 1, 5, 2, 7, 3, 7}; !slices.Equal(got[0].Data, want) {
		t.Errorf("got %v, want %v", got[0].Data, want)
	}
}

func TestBlend(t *testing.T) {
	digit := set{Items: []grid.Grid[float64]{grid.Series([]float64{0, 255})}, Labels: []string{"1"}}
	patch := grid.Grid[float64]{Shape: []int{2}, Channels: 3, Data: []float64{10, 20, 30, 5, 55, 255}}
	got := blend(digit, []grid.Grid[float64]{patch}, 1).Items[0]
	if want := []float64{10, 20, 30, 250, 200, 0}; !slices.Equal(got.Data, want) || !slices.Equal(gray(got), []float64{20, 150}) {
		t.Errorf("got %v, want %v", got.Data, want)
	}
}

func TestClassify(t *testing.T) {
	series := func(values ...float64) grid.Grid[float64] { return grid.Series(values) }
	train := set{Items: []grid.Grid[float64]{series(0, 0, 0, 0), series(9, 9)}, Labels: []string{"low", "high"}}
	test := set{Items: []grid.Grid[float64]{series(1, math.NaN(), 1), series(8), series(7, 7)}, Labels: []string{"low", "high", "low"}}
	for _, name := range []string{"ed", "dtw"} {
		if wrong, err := classify(t.Context(), model.Model{Metric: name}, false, train, test); wrong != 1 || err != nil {
			t.Errorf("%s: %d errors (%v), want 1", name, wrong, err)
		}
	}
}
