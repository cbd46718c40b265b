package metric_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/metric"
)

// slanted is the autocorrelation of {{1, 2}, {3, −1}}: it is not separable, and
// not symmetric on either axis alone.
func slanted[T grid.Float]() grid.Grid[T] {
	return grid.Grid[T]{Shape: []int{3, 3}, Data: []T{-1, 1, 6, -1, 15, -1, 6, 1, -1}}
}

func TestFilter(t *testing.T) { everywhere(t, testFilter[float32], testFilter[float64]) }

func testFilter[T grid.Float](t *testing.T) {
	g := slanted[T]()
	m := must(metric.NewFilter(g))
	for _, shape := range [][]int{{1, 1}, {1, 9}, {7, 15}, {16, 5}} {
		a, b := noise[T](1, 2, shape...), noise[T](2, 2, shape...)
		delta, sum := difference(a, b).Data, 0.0
		for i := range delta {
			for j := i % 2; j < len(delta); j += 2 {
				if dy, dx := i/2/shape[1]-j/2/shape[1], i/2%shape[1]-j/2%shape[1]; dy*dy <= 1 && dx*dx <= 1 {
					sum += float64(g.Data[4+3*dy+dx]) * delta[i] * delta[j]
				}
			}
		}
		want := math.Sqrt(sum)
		checkEmbedding(t, m, a, b, want)
		x, y := must(m.Transform(nil, a)), must(m.Transform(nil, b))
		for _, got := range []float64{must(m.Distance(a, b)), apart(x.Data, y.Data)} {
			if !testkit.Near(got, want, testkit.Tolerance[T]()/10, 0) {
				t.Errorf("%v: got %v, want %v", shape, got, want)
			}
		}
		if !slices.Equal(x.Shape, []int{shape[0] + 2, shape[1] + 2}) {
			t.Errorf("the transform of %v is %v", shape, x.Shape)
		}
	}
	a, b := noise[T](1, 1, 9, 9), noise[T](2, 1, 9, 9)
	testkit.NoAllocs(t, func() { must(m.Distance(a, b)) })
}

func cutGaussian(sigma float64, radius int) grid.Grid[float64] {
	taps := make([]float64, 2*radius+1)
	for i := range taps {
		taps[i] = imed(sigma).tap(0, i-radius)
	}
	return grid.Series(taps)
}

// This spectrum is zero but for rounding at most frequencies, and the filter is
// longer than the item.
func TestFilterClampsRounding(t *testing.T) {
	a, b := noise[float64](1, 1, 30), noise[float64](2, 1, 30)
	got := must(must(metric.NewFilter(cutGaussian(5, 50))).Distance(a, b))
	if want := definition(imed(5), a, b); !testkit.Near(got, want, 1e-12, 0) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBadFilters(t *testing.T) {
	for word, filters := range map[string][]grid.Grid[float64]{
		"indefinite": {grid.Series([]float64{1, 1, 1}), grid.Series([]float64{1, 1.999999, 1}), cutGaussian(2, 8)},
		"symmetric":  {grid.Series([]float64{1, 4, 0})},
		"odd length": {grid.Series([]float64{1, 1}), noise[float64](1, 3, 3)},
		"missing":    {grid.Series([]float64{math.NaN()})},
		"add up to":  {grid.Series([]float64{0})},
		"no axes":    {{}},
	} {
		for _, g := range filters {
			wantError(t, second(metric.NewFilter(g)), word)
		}
	}
	m, x := must(metric.NewFilter(slanted[float64]())), noise[float64](1, 1, 5)
	for _, err := range []error{second(m.Distance(x, x)), second(m.Transform(nil, x)), second(metric.CircularRoot(slanted[float64](), []int{4, 0}))} {
		if !errors.Is(err, grid.ErrShape) {
			t.Errorf("got %v, want unlike shapes", err)
		}
	}
}

func TestCircularRoot(t *testing.T) {
	g := slanted[float64]()
	h := must(metric.CircularRoot(g, []int{5, 9}))
	const rows, columns = 7, 11
	if !slices.Equal(h.Shape, []int{rows, columns}) {
		t.Fatalf("the period is %v", h.Shape)
	}
	for at := range h.Data {
		y, x := at/columns, at%columns
		var got, want float64
		for i, v := range h.Data {
			got += v * h.Data[(y-i/columns+rows)%rows*columns+(x-i%columns+columns)%columns]
		}
		if y, x := (y+1)%rows, (x+1)%columns; y < 3 && x < 3 {
			want = g.Data[3*y+x]
		}
		if math.Abs(got-want) > 1e-13 {
			t.Errorf("h⊛h at (%d, %d) is %v, want %v", y, x, got, want)
		}
	}
}
