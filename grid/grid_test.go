package grid_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
)

func TestValidateRefusesGridsThatLie(t *testing.T) {
	for name, g := range map[string]grid.Grid[float64]{
		"no axes":           {Data: []float64{1}},
		"an empty axis":     {Shape: []int{2, 0}},
		"negative lengths":  {Shape: []int{-1, -1}, Data: []float64{1}},
		"negative channels": {Shape: []int{1}, Channels: -1, Data: []float64{1}},
		"short data":        {Shape: []int{2}, Channels: 2, Data: []float64{1, 2}},
		"an overflow to 0":  {Shape: []int{1 << 16, 1 << 16, 1 << 16, 1 << 16}},
	} {
		if g.Validate() == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

// Repeating each old cell "to" times on each axis makes every new cell a plain
// mean of whole cells.
func TestResizeIsTheMeanOfAFinerGrid(t *testing.T) {
	rng := testkit.Rand(1)
	for range 100 {
		h, w, th, tw, channels := 1+rng.IntN(7), 1+rng.IntN(7), 1+rng.IntN(7), 1+rng.IntN(7), 1+rng.IntN(3)
		g := grid.Grid[float64]{Shape: []int{h, w}, Channels: channels, Data: testkit.Normal[float64](rng, h*w*channels)}
		want := make([]float64, th*tw*channels)
		for y := range h * th {
			for x := range w * tw {
				for c := range channels {
					want[(y/h*tw+x/w)*channels+c] += g.Data[(y/th*w+x/tw)*channels+c] / float64(h*w)
				}
			}
		}
		got, err := grid.Resize(g, []int{th, tw})
		if err != nil || !floats.EqualApprox(got.Data, want, 1e-13) {
			t.Fatalf("%s to %dx%d: got %v (%v), want %v", g.Describe(), th, tw, got.Data, err, want)
		}
	}
}

func TestResizeKeepsAGapInItsOwnCell(t *testing.T) {
	got, err := grid.Resize(grid.Series([]float64{1, math.NaN(), 3, 5}), []int{2})
	if err != nil || !math.IsNaN(got.Data[0]) || got.Data[1] != 4 {
		t.Errorf("got %v (%v), want [NaN 4]", got.Data, err)
	}
}

func TestResizeRefusesBadShapes(t *testing.T) {
	g := grid.New[float32]([]int{2, 2}, 1)
	if _, err := grid.Resize(g, []int{3}); !errors.Is(err, grid.ErrShape) {
		t.Errorf("one length for two axes gave %v", err)
	}
	if _, err := grid.Resize(g, []int{3, 0}); err == nil {
		t.Error("a length of 0 was accepted")
	}
}

func TestMatrixViews(t *testing.T) {
	view := mat.NewDense(3, 4, []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}).Slice(1, 3, 1, 4)
	g := grid.FromMatrix[float32](view.T())
	if want := []float32{5, 9, 6, 10, 7, 11}; !slices.Equal(g.Data, want) || !slices.Equal(g.Shape, []int{3, 2}) {
		t.Errorf("got %v, want 3x2 of %v", g, want)
	}
	if back, err := grid.ToMatrix(g); err != nil || !mat.Equal(back, view.T()) {
		t.Errorf("back again: %v (%v)", back, err)
	}
	if _, err := grid.ToMatrix(grid.New[float32]([]int{2, 2}, 3)); !errors.Is(err, grid.ErrShape) {
		t.Errorf("a colour image gave %v", err)
	}
}
