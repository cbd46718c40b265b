package kernels

import (
	"math"

	"github.com/simdist/simdist/gen/internal/vec"
)

// The family "lines" works on one diagonal of the table of all pairs, where entry i
// pairs place i of x with place i of y. A piece of it is so many lines of a width,
// which is whole vectors. Each operand has its own pitch from a line to the next.
func init() {
	register("lines", lineSquares, lineProducts, lineSums, lineCovariances, lineDistances, padLines, lineGaussians)
}

const wholeLines = "lines > 0 && width > 0 && width%lanes == 0"

// An operand is the start of the line in hand, and the parameter with its pitch.
type operand struct {
	vec.Ptr
	pitch string
}

// eachLineVectors runs body for n vectors at a time from index i of a line on, where n is
// unroll or 1.
func eachLineVectors(b *vec.Builder, unroll int, operands []operand, body func(i vec.Int, n int)) {
	b.Repeat(b.Int("lines"), func() {
		i := b.CopyInt(vec.N(0))
		for n := unroll; n > 0; n /= max(unroll, 2) {
			b.While(vec.Less(i, b.SubInt(b.Int("width"), vec.N((n-1)*b.Lanes))), func() {
				body(i, n)
				b.Increase(i, vec.N(n*b.Lanes))
			})
		}
		for _, o := range operands {
			b.Advance(o.Ptr, b.Int(o.pitch))
		}
	})
}

// sumOverPlanes stores sums over the planes of x and y, or over just one. begin returns
// what gives the adder for each plane in turn.
func sumOverPlanes(b *vec.Builder, one bool, begin func() (next func() pairAdder)) {
	dst, x, y := b.Slice("dst"), b.Slice("x"), b.Slice("y")
	xPlane, yPlane := b.Int("xPlane"), b.Int("yPlane")
	eachLineVectors(b, stripVectors, []operand{{dst, "pitch"}, {x, "xPitch"}, {y, "yPitch"}}, func(i vec.Int, n int) {
		sums, next := b.Zeros(n), begin()
		term := func(x, y vec.Ptr) {
			add := next()
			for k, sum := range sums {
				add(sum, b.Load(x.At(k*b.Lanes)), b.Load(y.At(k*b.Lanes)))
			}
		}
		if one {
			term(x.Index(i), y.Index(i))
		} else {
			x, y := b.CopyPtr(x.Index(i)), b.CopyPtr(y.Index(i))
			b.Repeat(b.Int("planes"), func() {
				term(x, y)
				b.Advance(x, xPlane)
				b.Advance(y, yPlane)
			})
		}
		storeStrip(b, dst.Index(i), sums, vec.Tail{})
	})
}

const (
	planeParams = "lines, width, pitch, xPitch, yPitch, planes, xPlane, yPlane int"
	linesFit    = "min(pitch, xPitch, yPitch) >= 0 && len(dst) >= (lines-1)*pitch+width"
)

// planesHold is the contract for so many planes of x and y.
func planesHold(planes string) string {
	return "min(xPlane, yPlane) >= 0 && len(x) >= (" + planes + "-1)*xPlane+(lines-1)*xPitch+width && " +
		"len(y) >= (" + planes + "-1)*yPlane+(lines-1)*yPitch+width"
}

var lineSquares = vec.Kernel{
	Name: "LineSquares",
	Doc: `stores in each entry i of dst the sum of (x[i+k·xPlane] − y[i+k·yPlane])² over k < planes.
Unless factors is empty, each difference is multiplied by factors[k].`,
	Params:   "dst, x, y, factors []T, " + planeParams,
	Requires: []string{wholeLines, linesFit, planesHold("planes"), "len(factors) == 0 || len(factors) >= planes"},
	Body: func(b *vec.Builder) {
		withOrWithout(b, b.Len("factors"), func(weighted bool) {
			begin := func() func() pairAdder { return squareAdder(b, weighted) }
			if weighted {
				sumOverPlanes(b, false, begin)
				return
			}
			b.IfElse(vec.Equal(b.Int("planes"), vec.N(1)), func() { sumOverPlanes(b, true, begin) }, func() { sumOverPlanes(b, false, begin) })
		})
	},
}

var lineProducts = vec.Kernel{
	Name:     "LineProducts",
	Doc:      "is LineSquares for the products of x and y.",
	Params:   "dst, x, y []T, " + planeParams,
	Requires: []string{wholeLines, linesFit, planesHold("planes")},
	Body: func(b *vec.Builder) {
		sumOverPlanes(b, false, func() func() pairAdder { return func() pairAdder { return b.Accumulate } })
	},
}

// eachTermCount runs body in a variant for each number of offsets, from 2 up to most,
// with the terms that lie at them in src.
func eachTermCount(b *vec.Builder, most int, body func(terms []operand)) {
	for n := 2; n <= most; n++ {
		b.If(vec.Equal(b.Len("offsets"), vec.N(n)), func() {
			terms := make([]operand, n)
			for k := range terms {
				terms[k] = operand{b.CopyPtr(b.Slice("src").Index(b.LoadInt(b.Slice("offsets").At(k)))), "srcPitch"}
			}
			body(terms)
		})
	}
}

func sumTerms(b *vec.Builder, terms []operand, i vec.Int, k int) vec.Vec {
	sum := b.Load(terms[0].Index(i).At(k * b.Lanes))
	for _, term := range terms[1:] {
		sum = b.Add(sum, b.Load(term.Index(i).At(k*b.Lanes)))
	}
	return sum
}

const offsetsFit = "srcPitch >= 0 && offsetsWithin(offsets, len(src)-(lines-1)*srcPitch-width)"

var lineSums = vec.Kernel{
	Name: "LineSums",
	Doc: `stores in each entry i of dst the sum of src[i+offset] over 2 to 5 offsets. dst may
lie at the least of them, if the pitches are equal.`,
	Params:   "dst, src []T, offsets []int, lines, width, pitch, srcPitch int",
	Requires: []string{wholeLines, "pitch >= 0 && len(dst) >= (lines-1)*pitch+width", "len(offsets) >= 2 && len(offsets) <= 5", offsetsFit},
	Body: func(b *vec.Builder) {
		eachTermCount(b, 5, func(terms []operand) {
			dst := b.Slice("dst")
			eachLineVectors(b, stripVectors, append(terms, operand{dst, "pitch"}), func(i vec.Int, n int) {
				for k := range n {
					b.Store(dst.Index(i).At(k*b.Lanes), sumTerms(b, terms, i, k))
				}
			})
		})
	},
}

var lineCovariances = vec.Kernel{
	Name:   "LineCovariances",
	Doc:    "is LineSums for 2 or 3 offsets, plus LineProducts over one plane fewer.",
	Params: "dst, src, x, y []T, offsets []int, lines, width, pitch, srcPitch, xPitch, yPitch, xPlane, yPlane int",
	Requires: []string{
		wholeLines, linesFit, "len(offsets) >= 2 && len(offsets) <= 3", offsetsFit, planesHold("len(offsets)-1"),
	},
	Body: func(b *vec.Builder) {
		eachTermCount(b, 3, func(terms []operand) {
			dst, factors := b.Slice("dst"), []operand{{b.Slice("x"), "xPitch"}, {b.Slice("y"), "yPitch"}}
			if len(terms) == 3 {
				factors = append(factors,
					operand{b.CopyPtr(factors[0].Index(b.Int("xPlane"))), "xPitch"}, operand{b.CopyPtr(factors[1].Index(b.Int("yPlane"))), "yPitch"})
			}
			eachLineVectors(b, stripVectors, append(append(factors, terms...), operand{dst, "pitch"}), func(i vec.Int, n int) {
				for k := range n {
					sum := sumTerms(b, terms, i, k)
					for f := 0; f < len(factors); f += 2 {
						sum = b.FMA(b.Load(factors[f].Index(i).At(k*b.Lanes)), b.Load(factors[f+1].Index(i).At(k*b.Lanes)), sum)
					}
					b.Store(dst.Index(i).At(k*b.Lanes), sum)
				}
			})
		})
	},
}

var lineDistances = vec.Kernel{
	Name: "LineDistances",
	Doc: `takes sums to distances. If fresh > 0, each entry i of dst starts as x[i] + y[i]. It then
adds src[i] or, if xScales > 0, subtracts src[i]·x[xScales+i]·y[yScales+i].`,
	Params: "dst, src, x, y []T, lines, width, pitch, srcPitch, xPitch, yPitch, xScales, yScales, fresh int",
	Requires: []string{
		wholeLines, linesFit, "min(srcPitch, xScales, yScales) >= 0 && len(src) >= (lines-1)*srcPitch+width",
		"len(x) >= xScales+(lines-1)*xPitch+width && len(y) >= yScales+(lines-1)*yPitch+width",
	},
	Body: func(b *vec.Builder) {
		walk := func(fresh, scaled bool) {
			dst, src, x, y := b.Slice("dst"), b.Slice("src"), b.Slice("x"), b.Slice("y")
			xScales, yScales := b.CopyPtr(x.Index(b.Int("xScales"))), b.CopyPtr(y.Index(b.Int("yScales")))
			operands := []operand{{dst, "pitch"}, {src, "srcPitch"}, {x, "xPitch"}, {y, "yPitch"}, {xScales, "xPitch"}, {yScales, "yPitch"}}
			eachLineVectors(b, 2, operands, func(i vec.Int, n int) {
				for k := range n {
					load := func(p vec.Ptr) vec.Vec { return b.Load(p.Index(i).At(k * b.Lanes)) }
					var entry vec.Vec
					if fresh {
						entry = b.Add(load(x), load(y))
					} else {
						entry = load(dst)
					}
					if scaled {
						entry = b.FNMA(b.Mul(load(src), load(xScales)), load(yScales), entry)
					} else {
						entry = b.Add(entry, load(src))
					}
					b.Store(dst.Index(i).At(k*b.Lanes), entry)
				}
			})
		}
		withOrWithout(b, b.Int("fresh"), func(fresh bool) {
			withOrWithout(b, b.Int("xScales"), func(scaled bool) { walk(fresh, scaled) })
		})
	},
}

var padLines = vec.Kernel{
	Name:     "PadLines",
	Doc:      "stores +Inf in the last vector of each line of dst, from the lane that is given on.",
	Params:   "dst []T, lines, width int, lane T",
	Requires: []string{wholeLines, "len(dst) >= lines*width"},
	Body: func(b *vec.Builder) {
		dst, width := b.Slice("dst"), b.Int("width")
		kept, infinity := b.Less(b.Table(func(i int) float64 { return float64(i) }), b.Scalar("lane")), b.Const(math.Inf(1))
		b.Repeat(b.Int("lines"), func() {
			b.Advance(dst, width)
			b.Store(dst.At(-b.Lanes), b.Select(kept, b.Load(dst.At(-b.Lanes)), infinity))
		})
	},
}

var lineGaussians = vec.Kernel{
	Name:   "LineGaussians",
	Doc:    "adds 2^(rate·entry + bias), for each entry i of the tile, whose pitch is its width, to rows[i] and columns[i].",
	Params: "rows, columns, tile []T, lines, width, rowPitch, columnPitch int, rate, bias T",
	Requires: []string{
		wholeLines, "min(rowPitch, columnPitch) >= 0 && len(tile) >= lines*width",
		"len(rows) >= (lines-1)*rowPitch+width && len(columns) >= (lines-1)*columnPitch+width",
	},
	Body: func(b *vec.Builder) {
		rows, columns, tile := b.Slice("rows"), b.Slice("columns"), b.Slice("tile")
		b.Flushing(func() {
			eachLineVectors(b, b.Registers/4, []operand{{rows, "rowPitch"}, {columns, "columnPitch"}, {tile, "width"}}, func(i vec.Int, n int) {
				exponents, rate, bias := make([]vec.Vec, n), b.Scalar("rate"), b.Scalar("bias")
				for k := range exponents {
					exponents[k] = b.FMA(rate, b.Load(tile.Index(i).At(k*b.Lanes)), bias)
				}
				scales, powers := b.Exp2(exponents...)
				for k, power := range powers {
					for _, sums := range []vec.Ptr{rows, columns} {
						at := sums.Index(i).At(k * b.Lanes)
						b.Store(at, b.FMA(scales[k], power, b.Load(at)))
					}
				}
			})
		})
	},
}
