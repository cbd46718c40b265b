package plot

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/kdiff"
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

func marked(b Badge, bounds ...int) Mark {
	return Mark{b, kdiff.Span{Start: bounds[:len(bounds)/2], End: bounds[len(bounds)/2:]}}
}

func closeUps(n int, items ...grid.Grid[float64]) (list []CloseUp) {
	for i := range n {
		c := CloseUp{Badge: Like(i + 1), Heading: "distance 0.5", ZNorm: i%2 == 1}
		for _, item := range items {
			c.Excerpts = append(c.Excerpts, Excerpt{"an item", item})
		}
		list = append(list, c)
	}
	return list
}

// figures returns a figure of each kind, and the awkward cases of each.
func figures() map[string]Figure {
	stretches := [2][]Mark{
		{marked(Like(1), 100, 160), marked(Like(2), 20, 45), marked(Like(3), 140, 180), marked(Odd(1), 250, 270)},
		{marked(Like(1), 210, 270), marked(Like(2), 60, 85), marked(Like(3), 0, 40)},
	}
	regions := [2][]Mark{{marked(Like(1), 4, 5, 16, 20), marked(Odd(1), 20, 20, 28, 28)}, {marked(Like(1), 10, 2, 22, 17)}}
	var unmarked [2][]Mark
	holed, long := waves(1, 0.1, 300), waves(1, 1e-4, 300000)
	for i := range 20 {
		holed.Data[200+i] = math.NaN()
	}
	long.Data[123456] = 5
	var path [][2]int
	for i := range 300 {
		path = append(path, [2]int{i, i + int(25*math.Sin(float64(i)*math.Pi/150))})
	}
	pair := func(a, b, scoresA, scoresB grid.Grid[float64], marks [2][]Mark) Explanation {
		return Explanation{Title: "kdiff = 0.0123", Measure: "witness", Sides: []Side{
			{Name: "a.npy", Item: a, Scores: scoresA, Marks: marks[0]}, {Name: "b.npy", Item: b, Scores: scoresB, Marks: marks[1]},
		}}
	}
	var none grid.Grid[float64]
	filtered := func(channels int, shape ...int) Explanation {
		e := pair(waves(channels, 0.2, shape...), waves(channels, 0.22, shape...), none, none, unmarked)
		e.Measure, e.Difference = "filtered difference", waves(channels, 0.05, shape...)
		return e
	}
	warped := pair(waves(1, 0.05, 300), waves(1, 0.055, 300), none, none, unmarked)
	warped.Path = path
	rows := pair(waves(1, 0.05, 300, 200), waves(1, 0.055, 300, 200), none, none, unmarked)
	rows.Path = path
	spectra := func(shape ...int) Spectra {
		return Spectra{"TDML, J0 = 0.21", []Spectrum{{"", bell(4, shape...), bell(1, shape...)}}}
	}
	return map[string]Figure{
		"ranking series":     Ranking{Scores: []float64{9, 4, 3, 3, 2, 1}, CloseUps: closeUps(5, holed, constant(2, 300))},
		"ranking channels":   Ranking{Scores: []float64{9, 4}, CloseUps: closeUps(2, waves(5, 0.2, 40))},
		"ranking images":     Ranking{Scores: []float64{9, 4, 1, 1}, CloseUps: closeUps(4, waves(3, 0.2, 20, 30), constant(math.NaN(), 9, 9))},
		"ranking empty":      Ranking{},
		"histogram":          Histogram{Permuted: waves(1, 0.1, 999).Data, Observed: 40},
		"histogram constant": Histogram{Permuted: make([]float64, 9)},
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
		"series constant":    pair(constant(1e9, 1), constant(1e9, 5), constant(0, 1), constant(math.NaN(), 5), unmarked),
		"series extreme":     pair(constant(math.MaxFloat64, 3), constant(-math.MaxFloat64, 3), constant(5e-324, 3), none, unmarked),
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
