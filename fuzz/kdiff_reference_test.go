package fuzz

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/kdiff"
)

// The window distances by their definitions, one pair of windows at a time.

// plainWindows holds an item's whole windows, and their row-major places among all.
type plainWindows struct {
	values  [][]float64
	places  []int
	corners [][]int
	weights []float64
	o       kdiff.Options
}

// eachCorner visits the positions of a shape in row-major order.
func eachCorner(shape []int, visit func(index int, at []int)) {
	at := make([]int, len(shape))
	for index := range (grid.Grid[float64]{Shape: shape}).Positions() {
		rest := index
		for axis, length := range slices.Backward(shape) {
			at[axis], rest = rest%length, rest/length
		}
		visit(index, at)
	}
}

// windowsOf takes options with a window, and perhaps a taper, a stride and a
// reach, for every axis.
func windowsOf(g grid.Grid[float64], o kdiff.Options) (w plainWindows) {
	starts, stride := make([]int, len(g.Shape)), o.Stride
	if w.o = o; stride == nil {
		stride = slices.Repeat([]int{1}, len(g.Shape))
	}
	for axis, length := range g.Shape {
		for start := 0; start+o.Window[axis] <= length; start += stride[axis] {
			starts[axis]++
		}
	}
	for range g.NumChannels() {
		eachCorner(o.Window, func(_ int, at []int) {
			weight := 1.0
			for axis, t := range o.Taper {
				weight *= math.Exp(-math.Pow(float64(at[axis])-float64(o.Window[axis]-1)/2, 2) / (2 * t * t))
			}
			w.weights = append(w.weights, weight)
		})
	}
	eachCorner(starts, func(place int, corner []int) {
		corner = slices.Clone(corner)
		for axis := range corner {
			corner[axis] *= stride[axis]
		}
		var window []float64
		for c := range g.NumChannels() {
			var values []float64
			eachCorner(o.Window, func(_ int, at []int) {
				position := 0
				for axis, length := range g.Shape {
					position = position*length + corner[axis] + at[axis]
				}
				values = append(values, g.Data[position*g.NumChannels()+c])
			})
			if slices.ContainsFunc(values, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
				return
			}
			if o.ZNorm || o.Unsigned {
				plainZScores(values)
			}
			window = append(window, values...)
		}
		w.values, w.places, w.corners = append(w.values, window), append(w.places, place), append(w.corners, corner)
	})
	return w
}

func plainZScores(values []float64) {
	for range 2 { // the second round removes what rounding left of the mean
		mean := plainMean(values)
		for i := range values {
			values[i] -= mean
		}
	}
	if slices.Min(values) == slices.Max(values) {
		clear(values)
		return
	}
	var norm float64
	for _, v := range values {
		norm = math.Hypot(norm, v)
	}
	for i := range values {
		values[i] *= math.Sqrt(float64(len(values))) / norm
	}
}

func plainMean(values []float64) (mean float64) {
	for _, v := range values {
		mean += v
	}
	return mean / float64(len(values))
}

func (w plainWindows) squared(u, v []float64) (sum float64) {
	for k, weight := range w.weights {
		sum += weight * (u[k] - v[k]) * (u[k] - v[k])
	}
	return sum
}

// meanKernels returns the mean kernel over w at each window of queries.
func (w plainWindows) meanKernels(queries plainWindows, h float64) []float64 {
	means := make([]float64, len(queries.values))
	for i, q := range queries.values {
		negated := slices.Clone(q)
		floats.Scale(-1, negated)
		for j, v := range w.values {
			kernel := math.Exp(-w.squared(q, v) / (2 * h * h))
			if w.o.Unsigned {
				kernel += math.Exp(-w.squared(negated, v) / (2 * h * h))
			}
			for axis, reach := range w.o.Reach {
				kernel *= max(0, 1-math.Abs(float64(queries.corners[i][axis]-w.corners[j][axis]))/float64(reach))
			}
			means[i] += kernel / float64(len(w.values))
		}
	}
	return means
}

// plainWitnesses returns the absolute and the relative witness.
func plainWitnesses(x, y, at plainWindows, h float64) (absolute, relative []float64) {
	inX := x.meanKernels(at, h)
	for i, inY := range y.meanKernels(at, h) {
		absolute, relative = append(absolute, inX[i]-inY), append(relative, min(max(math.Log(inX[i]/inY), -64), 64))
	}
	return absolute, relative
}

// plainKDiff adds up the masses as fractions, and reads alpha as a decimal.
func plainKDiff(onX, onY []float64, alpha float64) float64 {
	type entry struct {
		size float64
		mass *big.Rat
	}
	var entries []entry
	for _, witness := range [][]float64{onX, onY} {
		for _, v := range witness {
			entries = append(entries, entry{math.Abs(v), big.NewRat(1, 2*int64(len(witness)))})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.size, b.size) })
	limit, _ := new(big.Rat).SetString(strconv.FormatFloat(alpha, 'f', -1, 64))
	mass := new(big.Rat)
	return entries[slices.IndexFunc(entries, func(e entry) bool { return mass.Add(mass, e.mass).Cmp(limit) > 0 })].size
}

// profileIn returns the distance from each window of w to its nearest in other.
func (w plainWindows) profileIn(other plainWindows) []float64 {
	profile := make([]float64, len(w.values))
	for i, u := range w.values {
		least := math.Inf(1)
		for _, v := range other.values {
			least = min(least, w.squared(u, v))
		}
		profile[i] = math.Sqrt(least)
	}
	return profile
}

func plainMPdist(ofX, ofY []float64, alpha float64, positions int) float64 {
	all := slices.Concat(ofX, ofY)
	slices.Sort(all)
	return all[min(int(math.Ceil(alpha*float64(positions))), len(all)-1)]
}
