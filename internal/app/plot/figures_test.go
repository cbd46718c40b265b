package plot

import (
	"fmt"
	"math"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"gonum.org/v1/gonum/mat"
)

// synthetic returns a grid with f of each position's coordinates and channel.
func synthetic(shape []int, channels int, f func(at []float64, channel int) float64) grid.Grid[float64] {
	g := grid.New[float64](shape, channels)
	at := make([]float64, len(shape))
	for i := range g.Data {
		for axis, rest := len(shape)-1, i/channels; axis >= 0; axis-- {
			at[axis], rest = float64(rest%shape[axis]), rest/shape[axis]
		}
		g.Data[i] = f(at, i%channels)
	}
	return g
}

func waves(channels int, rate float64, shape ...int) grid.Grid[float64] {
	rng := testkit.Rand(1)
	return synthetic(shape, channels, func(at []float64, c int) float64 {
		return math.Sin(rate*at[0]+float64(c))*math.Cos(rate*0.7*at[len(at)-1]) + 0.1*rng.NormFloat64()
	})
}

func constant(v float64, shape ...int) grid.Grid[float64] {
	return synthetic(shape, 1, func([]float64, int) float64 { return v })
}

// bell is a Gaussian about 0 in the order of the Fourier transform.
func bell(width float64, shape ...int) grid.Grid[float64] {
	return synthetic(shape, 1, func(at []float64, _ int) float64 {
		squares := 0.0
		for axis, v := range at {
			squares += math.Pow(min(v, float64(shape[axis])-v), 2)
		}
		return math.Exp(-squares / (2 * width * width))
	})
}

func grouped(n, groups int, named bool) Matrix {
	rng := testkit.Rand(2)
	items := Items{Title: "item, by label"}
	values := mat.NewSymDense(n, nil)
	for i := range n {
		items.Groups = append(items.Groups, fmt.Sprint(i%groups))
		if named {
			items.Names = append(items.Names, fmt.Sprintf("recordings/run %d.csv", i))
		}
		for j := range i {
			values.SetSym(i, j, 1+rng.Float64()+min(math.Abs(float64(i%groups-j%groups)), 2))
		}
	}
	return Matrix{Title: "kdiff, window 20", Measure: "distance", Values: values, Rows: items, Columns: items}
}

func span(bounds ...int) Span { return Span{bounds[:len(bounds)/2], bounds[len(bounds)/2:]} }

// figures returns a figure of each kind, and the awkward cases of each.
func figures() map[string]Figure {
	stretches := []Match{{span(100, 160), span(210, 270)}, {span(20, 45), span(60, 85)}, {span(140, 180), span(0, 40)}}
	regions := []Match{{span(4, 5, 16, 20), span(10, 2, 22, 17)}, {span(20, 20, 28, 28), span(0, 20, 8, 28)}}
	holed, long := waves(1, 0.1, 300), waves(1, 1e-4, 300000)
	for i := range 20 {
		holed.Data[200+i] = math.NaN()
	}
	long.Data[123456] = 5
	var path [][2]int
	for i := range 300 {
		path = append(path, [2]int{i, i + int(25*math.Sin(float64(i)*math.Pi/150))})
	}
	pair := func(a, b, scoresA, scoresB grid.Grid[float64], matches []Match) Explanation {
		return Explanation{
			Title: "kdiff = 0.0123", Measure: "witness", Matches: matches,
			A: Side{"a.npy", a, scoresA}, B: Side{"b.npy", b, scoresB},
		}
	}
	var none grid.Grid[float64]
	filtered := func(channels int, shape ...int) Explanation {
		e := pair(waves(channels, 0.2, shape...), waves(channels, 0.22, shape...), none, none, nil)
		e.Measure, e.Difference = "filtered difference", waves(channels, 0.05, shape...)
		return e
	}
	warped := pair(waves(1, 0.05, 300), waves(1, 0.055, 300), none, none, nil)
	warped.Path = path
	rows := pair(waves(1, 0.05, 300, 200), waves(1, 0.055, 300, 200), none, none, nil)
	rows.Path = path
	spectra := func(shape ...int) Spectra {
		return Spectra{"TDML, J0 = 0.21", []Spectrum{{"", bell(4, shape...), bell(1, shape...)}}}
	}
	return map[string]Figure{
		"matrix named":       grouped(21, 3, true),
		"matrix grouped":     grouped(400, 40, true),
		"matrix large":       grouped(1100, 300, false),
		"matrix oblong":      Matrix{Values: mat.NewDense(3, 50, waves(1, 0.1, 150).Data)},
		"matrix of one":      Matrix{Values: mat.NewDense(1, 1, nil)},
		"series":             pair(holed, waves(1, 0.07, 340), waves(1, 0.02, 281), waves(1, 0.03, 321), stretches),
		"series channels":    pair(waves(11, 0.1, 300), waves(11, 0.07, 340), waves(1, 0.02, 281), waves(1, 0.03, 321), stretches),
		"series long":        pair(long, waves(1, 0.07, 340), waves(1, 2e-5, 299981), waves(1, 0.03, 321), stretches),
		"series filtered":    filtered(1, 40),
		"series warped":      warped,
		"series constant":    pair(constant(1e9, 1), constant(1e9, 5), constant(0, 1), constant(math.NaN(), 5), nil),
		"series extreme":     pair(constant(math.MaxFloat64, 3), constant(-math.MaxFloat64, 3), constant(5e-324, 3), none, nil),
		"images":             pair(waves(1, 0.4, 32, 40), waves(1, 0.3, 28, 30), waves(1, 0.1, 25, 33), waves(1, 0.2, 21, 23), regions),
		"images colour":      filtered(3, 112, 92),
		"images volume":      filtered(2, 4, 20, 30),
		"images warped":      rows,
		"images thin":        filtered(1, 1, 2000),
		"spectrum one axis":  spectra(29),
		"spectrum two axes":  spectra(28, 23),
		"spectrum four axes": spectra(2, 8, 15, 20),
		"spectrum one value": spectra(1, 1),
	}
}
