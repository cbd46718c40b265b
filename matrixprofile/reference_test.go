package matrixprofile

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/simdist/simdist/grid"
)

// The definitions, in plain code that shares nothing with the package.

// A plainWindow has nil values if one is missing.
type plainWindow struct {
	item   int
	start  []int
	values []float64
}

// positions lists those of a shape in row-major order.
func positions(shape []int) [][]int {
	if len(shape) == 0 {
		return [][]int{nil}
	}
	var all [][]int
	rest := positions(shape[1:])
	for i := range max(shape[0], 0) {
		for _, r := range rest {
			all = append(all, append([]int{i}, r...))
		}
	}
	return all
}

func plainWindows[T grid.Float](g grid.Grid[T], window []int, znorm bool) (all []plainWindow) {
	starts, offsets := slices.Clone(g.Shape), positions(window)
	for axis := range starts {
		starts[axis] -= window[axis] - 1
	}
	for _, start := range positions(starts) {
		var values []float64
		for c := range g.NumChannels() {
			for _, offset := range offsets {
				at := 0
				for axis, length := range g.Shape {
					at = at*length + start[axis] + offset[axis]
				}
				values = append(values, float64(g.Data[at*g.NumChannels()+c]))
			}
			if znorm {
				zNormalize(values[c*len(offsets):])
			}
		}
		if slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
			values = nil
		}
		all = append(all, plainWindow{start: start, values: values})
	}
	return all
}

func zNormalize(values []float64) {
	first, n, mean, norm := values[0], float64(len(values)), 0.0, 0.0
	for i := range values {
		values[i] = (values[i] - first) / 1024
		mean += values[i] / n
	}
	for i := range values {
		values[i] -= mean
		norm = math.Hypot(norm, values[i])
	}
	for i := range values {
		if norm != 0 {
			values[i] = values[i] / norm * math.Sqrt(n)
		}
	}
}

func (w plainWindow) distance(other plainWindow) (d float64) {
	if w.values == nil || other.values == nil {
		return math.NaN()
	}
	for i, v := range w.values {
		d += (v - other.values[i]) * (v - other.values[i])
	}
	if 1e-200 < d && d < 1e200 {
		return math.Sqrt(d)
	}
	d = 0
	for i, v := range w.values {
		d = math.Hypot(d, v-other.values[i])
	}
	return d
}

func (w plainWindow) triviallyNear(other plainWindow, window []int) bool {
	for axis, length := range window {
		if math.Abs(float64(w.start[axis]-other.start[axis])) > math.Ceil(float64(length)/4) {
			return false
		}
	}
	return w.item == other.item
}

// agree reports whether two distances are the same within the promised accuracy.
func agree(got, want float64, znorm bool) bool {
	tolerance := 1e-9 * want
	if znorm {
		tolerance = 1e-6
	}
	return got == want || math.Abs(got-want) <= tolerance || math.IsNaN(got) && math.IsNaN(want)
}

// A recipe makes items with what troubles running sums: offsets, spikes, constant
// stretches, gaps, exact periods, ramps and extreme scales.
type recipe struct {
	rng           *rand.Rand
	kind          int
	offset, scale float64
}

func newRecipe[T grid.Float](rng *rand.Rand) recipe {
	r := recipe{rng, rng.IntN(5), []float64{0, 0, 1e9}[rng.IntN(3)], []float64{1, 1, 1, 1, 1e-8, 1e200, 1e-200}[rng.IntN(7)]}
	if float64(T(1+1e-10)) == 1 { // float32
		r.offset, r.scale = r.offset/1e5, math.Pow(r.scale, 0.1)
	}
	return r
}

func cook[T grid.Float](r recipe, shape []int, channels int, flaws bool) grid.Grid[T] {
	g, rng, level := grid.New[T](shape, channels), r.rng, 0.0
	for i := range g.Data {
		level += rng.NormFloat64()
		v := []float64{rng.NormFloat64(), level, float64(rng.IntN(3)), float64(i / channels % 23), math.Sin(float64(i)/3) + 1e-5*rng.NormFloat64()}[r.kind]
		g.Data[i] = T((r.offset + v) * r.scale)
	}
	for flaws && rng.IntN(3) > 0 {
		switch at := rng.IntN(len(g.Data)); rng.IntN(4) {
		case 0:
			g.Data[at] = T(r.scale * []float64{1e9, -1e4, 1e15}[rng.IntN(3)])
		case 1:
			g.Data[at] = T([]float64{math.NaN(), math.Inf(-1)}[rng.IntN(2)])
		case 2:
			for i := range g.Data[at:min(at+len(g.Data)/4, len(g.Data))] {
				g.Data[at+i] = g.Data[at]
			}
		case 3:
			copy(g.Data[at/channels*channels:], g.Data[:len(g.Data)/4])
		}
	}
	return g
}

// randomShapes returns a window, and a function that gives shapes of about size positions.
func randomShapes(rng *rand.Rand, size int) (window []int, shape func() []int) {
	axes := []int{1, 1, 1, 2, 2, 3}[rng.IntN(6)]
	for range axes {
		window = append(window, 1+rng.IntN([]int{0, 40, 7, 3}[axes]))
	}
	return window, func() (shape []int) {
		for range axes {
			shape = append(shape, 1+int(math.Pow(float64(size), 1/float64(axes))*(0.2+rng.Float64())))
		}
		return shape
	}
}
