package kernels

import (
	"math"

	"github.com/simdist/simdist/gen/internal/vec"
)

// The family "panel" writes windows out in full, and compares them. A panel has a
// row, a strip wide, for each value of a window. Two rows follow: one of zeros, and
// one of squared norms. Both are +Inf where there is no window.
func init() {
	register("panel", panelDistances, panelProducts, standardizePanel, weighPanel, joinMoments)
}

var panelsFit = []string{
	"len(dst)%(16*lanes) == 0 && len(dst) <= 16*lanes*lanes",
	"len(y)%(4*lanes) == 0 && len(y) > 8*lanes && len(x) >= len(y)",
}

// eachPanelRow runs body for each row of values, and returns where the next one is.
func eachPanelRow(b *vec.Builder, body func(k vec.Int)) vec.Int {
	width := stripVectors * b.Lanes
	k, size := b.CopyInt(vec.N(0)), b.SubInt(b.Len("y"), vec.N(2*width))
	b.DoWhile(vec.Less(k, size), func() {
		body(k)
		b.Increase(k, vec.N(width))
	})
	return k
}

var panelDistances = vec.Kernel{
	Name: "PanelDistances",
	Doc: `stores in entry l of row i of dst the squared distance between window i of the
panel x and window l of the panel y, by their differences. Unless factors is empty, the
difference in row k is multiplied by factors[k]. dst has a multiple of four rows, and at
most as many as a row has entries.`,
	Params:   "dst, x, y, factors []T",
	Requires: append([]string{"len(factors) == 0 || len(factors) >= len(y)/(4*lanes)-2"}, panelsFit...),
	Body: func(b *vec.Builder) {
		withOrWithout(b, b.Len("factors"), func(weighted bool) {
			dst, x, y := b.Slice("dst"), b.Slice("x"), b.Slice("y")
			width, height := stripVectors*b.Lanes, b.Registers/8
			b.Chunks(b.Len("dst"), height*width, func() {
				var sums []vec.Vec
				for range height {
					sums = append(sums, loadTileRow(b, y.Index(b.Len("y")).At(-2*width))...)
				}
				next := squareAdder(b, weighted)
				eachPanelRow(b, func(k vec.Int) {
					columns, add := loadTileRow(b, y.Index(k)), next()
					for i := range height {
						value := b.Broadcast(x.Index(k).At(i))
						for j, column := range columns {
							add(sums[i*stripVectors+j], value, column)
						}
					}
				})
				storeStrip(b, dst, sums, vec.Tail{})
				b.Advance(dst, vec.N(height*width))
				b.Advance(x, vec.N(height))
			})
		})
	},
}

// withOrWithout runs body in a variant for a positive n, and in one for the rest.
func withOrWithout(b *vec.Builder, n vec.Int, body func(with bool)) {
	b.IfElse(vec.Positive(n), func() { body(true) }, func() { body(false) })
}

// A pairAdder adds a term of x and y to the variable sum.
type pairAdder func(sum, x, y vec.Vec)

// squareAdder returns what gives the adder of squared differences for one dimension after
// another. If weighted, each has its entry of the parameter factors.
func squareAdder(b *vec.Builder, weighted bool) (next func() pairAdder) {
	factors := b.Slice("factors")
	return func() pairAdder {
		var factor vec.Vec
		if weighted {
			factor = b.Broadcast(factors)
			b.Advance(factors, vec.N(1))
		}
		return func(sum, x, y vec.Vec) {
			difference := b.Sub(x, y)
			if weighted {
				difference = b.Mul(difference, factor)
			}
			b.Accumulate(sum, difference, difference)
		}
	}
}

var panelProducts = vec.Kernel{
	Name:     "PanelProducts",
	Doc:      "is PanelDistances by ‖u‖² + ‖v‖² − 2u·v.",
	Params:   "dst, x, y []T",
	Requires: panelsFit,
	Body: func(b *vec.Builder) {
		dst, x, y, left := b.Slice("dst"), b.Slice("x"), b.Slice("y"), b.Len("dst")
		// 2 ports × 4 cycles need 8 sums. 6 rows of 2 vectors are the most that 16
		// registers hold, and 6 of 4 the most for 32.
		width, vectors := stripVectors*b.Lanes, b.Registers/8
		block := func(height int) {
			for at := 0; at < width; at += vectors * b.Lanes {
				sums := b.Zeros(height * vectors)
				end := eachPanelRow(b, func(k vec.Int) {
					columns := loadStrip(b, y.Index(k).At(at), vectors, vec.Tail{})
					for i := range height {
						value := b.Broadcast(x.Index(k).At(i))
						for j, column := range columns {
							b.Accumulate(sums[i*vectors+j], value, column)
						}
					}
				})
				for n, sum := range sums {
					i, l := n/vectors, at+n%vectors*b.Lanes
					norms := b.Add(b.Broadcast(x.Index(end).At(width+i)), b.Load(y.Index(end).At(width+l)))
					b.Store(dst.At(i*width+l), b.Sub(norms, b.Add(sum, sum)))
				}
			}
			b.Advance(dst, vec.N(height*width))
			b.Advance(x, vec.N(height))
		}
		b.Chunks(left, 12*width, func() { b.Repeat(vec.N(2), func() { block(6) }) })
		b.Chunks(left, 4*width, func() { block(4) })
	},
}

// eachColumnStrip runs body for each strip of a matrix with rows of the parameter
// width. down runs its argument for each row of the strip.
func eachColumnStrip(b *vec.Builder, name string, body func(top vec.Ptr, down func(do func(row vec.Ptr)))) {
	top, width, size := b.Slice(name), b.Int("width"), b.Len(name)
	b.Chunks(b.Int("width"), stripVectors*b.Lanes, func() {
		body(top, func(do func(row vec.Ptr)) {
			k := b.CopyInt(vec.N(0))
			b.DoWhile(vec.Less(k, size), func() {
				do(top.Index(k))
				b.Increase(k, width)
			})
		})
		b.Advance(top, vec.N(stripVectors*b.Lanes))
	})
}

var standardizePanel = vec.Kernel{
	Name: "StandardizePanel",
	Doc: `gives each column of a matrix the mean 0 and the sum of squares count, which must
be its rows. A column whose sum of squares about the mean is under least becomes zeros.`,
	Params:   "values []float64, width int, count, least float64",
	LaneSize: 8,
	Requires: []string{"width > 0 && width%(4*lanes) == 0 && len(values) >= width && len(values)%width == 0"},
	Body: func(b *vec.Builder) {
		eachColumnStrip(b, "values", func(top vec.Ptr, down func(func(vec.Ptr))) {
			// update replaces each value, and may add to the variable for its column.
			update := func(with func(k int, v vec.Vec) vec.Vec) {
				down(func(row vec.Ptr) {
					eachInStrip(b, func(k, at int) { b.Store(row.At(at), with(k, b.Load(row.At(at)))) })
				})
			}
			firsts, means := loadTileRow(b, top), b.Zeros(stripVectors)
			update(func(k int, v vec.Vec) vec.Vec { // an offset goes first, exactly
				v = b.Sub(v, firsts[k])
				b.Set(means[k], b.Add(means[k], v))
				return v
			})
			scales := b.Zeros(stripVectors)
			for _, mean := range means {
				b.Set(mean, b.Div(mean, b.Scalar("count")))
			}
			update(func(k int, v vec.Vec) vec.Vec {
				v = b.Sub(v, means[k])
				b.Accumulate(scales[k], v, v)
				return v
			})
			for _, scatter := range scales {
				b.Set(scatter, b.Select(b.Less(scatter, b.Scalar("least")), b.Const(math.Inf(1)), scatter))
				b.Set(scatter, b.Sqrt(b.Div(b.Scalar("count"), scatter)))
			}
			update(func(k int, v vec.Vec) vec.Vec { return b.Mul(v, scales[k]) })
		})
	},
}

var weighPanel = vec.Kernel{
	Name: "WeighPanel",
	Doc: `stores row k of the matrix src, times factors[k], at dst[k·pitch]. After one more
row, which it reads, it stores that row plus the sum of the squares of each column.`,
	Params:   "dst []T, src, factors []float64, width, pitch int",
	LaneSize: 8,
	Requires: []string{
		"width > 0 && width%(4*lanes) == 0 && len(factors) > 0 && len(src) == len(factors)*width",
		"pitch >= width && len(dst) >= (len(factors)+1)*pitch+width",
	},
	Body: func(b *vec.Builder) {
		dst, pitch := b.Slice("dst"), b.Int("pitch")
		eachColumnStrip(b, "src", func(_ vec.Ptr, down func(func(vec.Ptr))) {
			norms, to, factors := b.Zeros(stripVectors), b.CopyPtr(dst), b.Slice("factors")
			down(func(row vec.Ptr) {
				factor := b.Broadcast(factors)
				eachInStrip(b, func(k, at int) {
					v := b.Mul(factor, b.Load(row.At(at)))
					b.Accumulate(norms[k], v, v)
					b.Store(to.At(at), v)
				})
				b.Advance(to, pitch)
				b.Advance(factors, vec.N(1))
			})
			eachInStrip(b, func(k, at int) { b.Store(to.Index(pitch).At(at), b.Add(norms[k], b.Load(to.At(at)))) })
			b.Advance(dst, vec.N(stripVectors*b.Lanes))
		})
	},
}

var joinMoments = vec.Kernel{
	Name: "JoinMoments",
	Doc: `joins the box at each i in contrasts with the other box at i + shift. A mean is less
the box's first value. With g the gap between the two means, it stores root·g in contrasts,
adds share·g to the mean, and adds the contrast's square and the other's scatter to the
scatter. The other boxes may be the same ones.`,
	Params:   "contrasts, values, means, scatters, otherMeans, otherScatters []float64, shift int, share, root float64",
	LaneSize: 8,
	Requires: []string{
		"shift > 0 && min(len(means), len(scatters)) >= len(contrasts)",
		"min(len(values), len(otherMeans), len(otherScatters)) >= len(contrasts)+shift",
	},
	Body: func(b *vec.Builder) {
		ahead := func(name string) vec.Ptr { return b.CopyPtr(b.Slice(name).Index(b.Int("shift"))) }
		contrasts, values, means, scatters := b.Slice("contrasts"), b.Slice("values"), b.Slice("means"), b.Slice("scatters")
		otherValues, otherMeans, otherScatters := ahead("values"), ahead("otherMeans"), ahead("otherScatters")
		share, root := b.Scalar("share"), b.Scalar("root")
		all := []vec.Ptr{contrasts, values, means, scatters, otherValues, otherMeans, otherScatters}
		b.Sweep(b.Len("contrasts"), 1, all, func(_ int, tail vec.Tail) {
			load := func(p vec.Ptr) vec.Vec { return b.LoadTail(p, tail) }
			mean := load(means)
			gap := b.Add(b.Sub(load(otherValues), load(values)), b.Sub(load(otherMeans), mean))
			contrast := b.Mul(gap, root)
			b.StoreTail(scatters, b.FMA(contrast, contrast, b.Add(load(scatters), load(otherScatters))), tail)
			b.StoreTail(means, b.FMA(gap, share, mean), tail)
			b.StoreTail(contrasts, contrast, tail)
		})
	},
}
