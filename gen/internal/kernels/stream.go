package kernels

import (
	"math"

	"github.com/simdist/simdist/gen/internal/vec"
)

// The family "stream" moves a window one step along every diagonal of a table at once.
func init() { register("stream", stepSquares, stepCovariances) }

// sweepTotals stores in totals what add makes of base, and returns the least of them.
func sweepTotals(b *vec.Builder, others []vec.Ptr, add func(base vec.Vec, load func(vec.Ptr) vec.Vec, store func(vec.Ptr, vec.Vec)) vec.Vec) {
	totals, base, inf := b.Slice("totals"), b.Slice("base"), b.Const(math.Inf(1))
	least := []vec.Vec{b.Copy(inf), b.Copy(inf)}
	b.Sweep(b.Len("totals"), len(least), append(others, totals, base), func(k int, _ vec.Tail) {
		load := func(p vec.Ptr) vec.Vec { return b.Load(p.At(k * b.Lanes)) }
		store := func(p vec.Ptr, x vec.Vec) { b.Store(p.At(k*b.Lanes), x) }
		total := add(load(base), load, store)
		store(totals, total)
		b.Set(least[k], b.Min(least[k], total))
	})
	b.Return(b.Reduce(b.Min, b.Min(least[0], least[1])))
}

var stepSquares = vec.Kernel{
	Name: "StepSquares",
	Doc: `lowers running sums of squares by more than their rounding error. It sets

	sums[j] = max((1 − 2⁻⁴⁹)·min(sums[j] + (x − entering[j])², 2¹⁰⁰⁰) − (old − leaving[j])² − 2⁻¹⁰⁰⁰, 0)
	totals[j] = base[j] + sums[j]

and returns the least of totals, which may be base.`,
	Params:   "totals, base, sums, entering, leaving []float64, x, old float64",
	Result:   "float64",
	LaneSize: 8,
	Requires: []string{"len(totals)%lanes == 0", "min(len(base), len(sums), len(entering), len(leaving)) >= len(totals)"},
	Body: func(b *vec.Builder) {
		sums, entering, leaving := b.Slice("sums"), b.Slice("entering"), b.Slice("leaving")
		x, old, zero := b.Scalar("x"), b.Scalar("old"), b.Zero()
		most, shrink, least := b.Const(0x1p1000), b.Const(1-0x1p-49), b.Const(0x1p-1000)
		sweepTotals(b, []vec.Ptr{sums, entering, leaving}, func(base vec.Vec, load func(vec.Ptr) vec.Vec, store func(vec.Ptr, vec.Vec)) vec.Vec {
			gained, lost := b.Sub(x, load(entering)), b.Sub(old, load(leaving))
			sum := b.FMS(b.Min(b.FMA(gained, gained, load(sums)), most), shrink, least)
			sum = b.Max(b.FNMA(lost, lost, sum), zero)
			store(sums, sum)
			return b.Add(base, sum)
		})
	},
}

var stepCovariances = vec.Kernel{
	Name: "StepCovariances",
	Doc: `adds a product of rank three to running sums. With the four rows of terms, which are
len(totals) apart, it sets

	sums[j] += u·terms[0][j] + v·terms[1][j] + w·terms[2][j]
	totals[j] = base[j] − (scale·terms[3][j])·sums[j]

and returns the least of totals, which may be base.`,
	Params:   "totals, base, sums, terms []float64, u, v, w, scale float64",
	Result:   "float64",
	LaneSize: 8,
	Requires: []string{"len(totals)%lanes == 0", "min(len(base), len(sums), len(terms)/4) >= len(totals)"},
	Body: func(b *vec.Builder) {
		sums, rows := b.Slice("sums"), []vec.Ptr{b.Slice("terms")}
		for k := range 3 {
			rows = append(rows, b.CopyPtr(rows[k].Index(b.Len("totals"))))
		}
		factors, scale := []vec.Vec{b.Scalar("u"), b.Scalar("v"), b.Scalar("w")}, b.Scalar("scale")
		sweepTotals(b, append(rows, sums), func(base vec.Vec, load func(vec.Ptr) vec.Vec, store func(vec.Ptr, vec.Vec)) vec.Vec {
			sum := load(sums)
			for k, factor := range factors {
				sum = b.FMA(factor, load(rows[k]), sum)
			}
			store(sums, sum)
			return b.FNMA(b.Mul(scale, load(rows[3])), sum, base)
		})
	},
}
