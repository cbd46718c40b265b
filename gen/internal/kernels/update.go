package kernels

import "github.com/simdist/simdist/gen/internal/vec"

func init() { register("update", addScaled) }

var addScaled = vec.Kernel{
	Name:     "AddScaled",
	Doc:      "adds c·x[i] to dst[i], for each i in dst, and returns the sum of the squares of the results.",
	Params:   "dst, x []float64, c float64",
	Result:   "float64",
	LaneSize: 8,
	Requires: []string{"len(x) >= len(dst)"},
	Body: func(b *vec.Builder) {
		dst, x, c, sums := b.Slice("dst"), b.Slice("x"), b.Scalar("c"), b.Zeros(4)
		b.Sweep(b.Len("dst"), len(sums), []vec.Ptr{dst, x}, func(k int, tail vec.Tail) {
			at := k * b.Lanes
			v := b.FMA(c, b.LoadTail(x.At(at), tail), b.LoadTail(dst.At(at), tail))
			b.StoreTail(dst.At(at), v, tail)
			b.Accumulate(sums[k], v, v)
		})
		b.Return(b.Sum(sums...))
	},
}
