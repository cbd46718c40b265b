package kernels

import "github.com/simdist/simdist/gen/internal/vec"

func init() { register("direct", standardize) }

var standardize = vec.Kernel{
	Name: "Standardize",
	Doc: `returns the population deviation σ of x, by two passes about
its first value. It stores (x[i] − mean)/σ in dst, which may be x. Unless
2⁻⁴⁵⁰ < σ < 2⁴⁵⁰ the squares may be out of range: it then stores nothing, and returns 0.`,
	Params:   "dst, x []float64, size, rest float64",
	Result:   "float64",
	LaneSize: 8,
	Requires: []string{"len(x) > 0 && len(dst) >= len(x) && size == float64(len(x)) && rest == float64(len(x)&(lanes-1))"},
	Body: func(b *vec.Builder) {
		size, first, mean := b.Scalar("size"), b.Broadcast(b.Slice("x")), b.Zero()
		// average returns the mean of term(x[i] − first − mean).
		average := func(add func(sum, gap vec.Vec)) vec.Vec {
			x, sums := b.Slice("x"), b.Zeros(4)
			b.Sweep(b.Len("x"), len(sums), []vec.Ptr{x}, func(k int, tail vec.Tail) {
				gap := b.Sub(b.Sub(b.LoadTail(x.At(k*b.Lanes), tail), first), mean)
				if tail != (vec.Tail{}) {
					gap = b.Select(b.Less(b.Table(func(i int) float64 { return float64(i) }), b.Scalar("rest")), gap, b.Zero())
				}
				add(sums[k], gap)
			})
			return b.Div(b.Sum(sums...), size)
		}
		b.Set(mean, average(func(sum, gap vec.Vec) { b.Set(sum, b.Add(sum, gap)) }))
		deviation := b.Sqrt(average(func(sum, gap vec.Vec) { b.Accumulate(sum, gap, gap) }))
		deviation = b.Select(b.Less(deviation, b.Const(0x1p450)), deviation, b.Zero())
		inRange := b.Less(b.Const(0x1p-450), deviation)
		b.If(vec.Positive(b.Bits(inRange)), func() {
			dst, x, scale := b.Slice("dst"), b.Slice("x"), b.Div(b.Const(1), deviation)
			b.Sweep(b.Len("x"), 4, []vec.Ptr{dst, x}, func(k int, tail vec.Tail) {
				gap := b.Sub(b.Sub(b.LoadTail(x.At(k*b.Lanes), tail), first), mean)
				b.StoreTail(dst.At(k*b.Lanes), b.Mul(gap, scale), tail)
			})
		})
		b.Return(b.Select(inRange, deviation, b.Zero()))
	},
}
