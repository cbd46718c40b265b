package kernels

import (
	"slices"

	"github.com/simdist/simdist/gen/internal/vec"
)

// The family "totals" takes tiles to Gaussian sums where a diagonal of the table has
// one weight.
func init() { register("totals", stripGaussians) }

// gaussianTerms returns 2^(rate·entry) for n vectors of entries, as many at once as
// the free registers allow.
func gaussianTerms(b *vec.Builder, n int, entry func(i int) vec.Vec) (terms []vec.Vec) {
	for len(terms) < n {
		var exponents []vec.Vec
		rate := b.Scalar("rate")
		for i := range min((b.Registers-len(terms)-2)/3, 8, n-len(terms)) {
			exponents = append(exponents, b.Mul(rate, entry(len(terms)+i)))
		}
		scales, powers := b.Exp2(exponents...)
		for i, power := range powers {
			terms = append(terms, b.Mul(scales[i], power))
		}
	}
	return terms
}

// raiseToFourth takes the variables from the kernel at one bandwidth to that at half.
func raiseToFourth(b *vec.Builder, terms []vec.Vec) {
	for _, term := range slices.Concat(terms, terms) {
		b.Set(term, b.Mul(term, term))
	}
}

var stripGaussians = vec.Kernel{
	Name: "StripGaussians",
	Doc: `adds 2^(rate·entry), for entry l of each row of the tile, to entry l of the last row
of sums. Each row before that gets the fourth powers of the next one's terms, as in TileLadder.`,
	Params:   "sums, tile []T, rate T",
	Requires: []string{"len(tile)%(4*lanes) == 0 && len(sums)%(4*lanes) == 0 && len(sums) > 0"},
	Body: func(b *vec.Builder) {
		sums, tile, left, width := b.Slice("sums"), b.Slice("tile"), b.Len("tile"), stripVectors*b.Lanes
		entry := func(i int) vec.Vec { return b.Load(tile.At(i * b.Lanes)) }
		inGroups := func(rows int, body func(vectors int)) {
			for ; rows > 0; rows /= 2 {
				b.Chunks(left, rows*width, func() {
					body(rows * stripVectors)
					b.Advance(tile, vec.N(rows*width))
				})
			}
		}
		join := func(to vec.Ptr, n int, with func(sum vec.Vec, i int) vec.Vec) {
			eachInStrip(b, func(k, at int) {
				sum := b.Load(to.At(at))
				for i := k; i < n; i += stripVectors {
					sum = with(sum, i)
				}
				b.Store(to.At(at), sum)
			})
		}
		single := func(n int) {
			exponents, rate := make([]vec.Vec, n), b.Scalar("rate")
			for i := range exponents {
				exponents[i] = b.Mul(rate, entry(i))
			}
			scales, powers := b.Exp2(exponents...)
			join(sums, n, func(sum vec.Vec, i int) vec.Vec { return b.FMA(scales[i], powers[i], sum) })
		}
		ladder := func(n int) {
			terms, at := gaussianTerms(b, n, entry), b.SubInt(b.Len("sums"), vec.N(width))
			add := func(sum vec.Vec, i int) vec.Vec { return b.Add(terms[i], sum) }
			join(sums.Index(at), n, add)
			b.DoWhile(vec.Positive(at), func() {
				raiseToFourth(b, terms)
				b.Increase(at, vec.N(-width))
				join(sums.Index(at), n, add)
			})
		}
		b.Flushing(func() {
			b.IfElse(vec.Equal(b.Len("sums"), vec.N(width)),
				func() { inGroups(b.Registers/16, single) },
				func() { inGroups(b.Registers/8, ladder) })
		})
	},
}
