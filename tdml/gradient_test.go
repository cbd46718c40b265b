package tdml_test

import (
	"math"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/tdml"
)

type differentiable[T grid.Float] interface {
	metric.Transformer[T]
	Gradient(dst []T, a, b grid.Grid[T]) (grid.Grid[T], float64, error)
}

func TestGradientByFiniteDifferences(t *testing.T) {
	t.Run("float32", testGradient[float32])
	t.Run("float64", testGradient[float64])
}

func testGradient[T grid.Float](t *testing.T) {
	rng, items, labels := testkit.Rand(1), make([]grid.Grid[T], 9), strings.Split("abcabcabc", "")
	for i := range items {
		items[i] = grid.New[T]([]int{5, 6}, 2)
		for at := range items[i].Data {
			items[i].Data[at] = T(rng.IntN(9) + at*(i%3)%5) // so that a step of ½ is exact
		}
	}
	a, b := items[0], items[1]
	for _, m := range []differentiable[T]{
		must(tdml.New[T](must(tdml.Learn(t.Context(), items, labels, tdml.Options{})))),
		must(tdml.NewXNZ[T](must(tdml.LearnXNZ(t.Context(), items, labels, tdml.XNZOptions{})))),
	} {
		gradient, squared, err := m.Gradient(nil, a, b)
		loss := func(at int, step T) float64 {
			moved := grid.Convert[T](a)
			moved.Data[at] += step
			return math.Pow(must(m.Distance(moved, b)), 2)
		}
		if err != nil || !testkit.Near(squared, loss(0, 0), 1e-14, 0) {
			t.Fatalf("%T: d² is %v (%v), want %v", m, squared, err, loss(0, 0))
		}
		for at, got := range gradient.Data {
			if want := loss(at, 0.5) - loss(at, -0.5); !testkit.Near(float64(got), want, testkit.Tolerance[T](), 1e-10) {
				t.Fatalf("%T: value %d is %v, want %v", m, at, got, want)
			}
		}
	}
}

func TestZeroValuesNameTheirConstructor(t *testing.T) {
	x := grid.Series([]float64{1})
	for name, m := range map[string]differentiable[float64]{"tdml.New": new(tdml.TDML[float64]), "tdml.NewXNZ": new(tdml.XNZ[float64])} {
		_, distance := m.Distance(x, x)
		_, transform := m.Transform(nil, x)
		_, _, gradient := m.Gradient(nil, x, x)
		for _, err := range []error{distance, transform, gradient} {
			if err == nil || !strings.Contains(err.Error(), name) {
				t.Errorf("%T: got %v", m, err)
			}
		}
	}
}
