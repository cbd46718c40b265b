package kernels

import "github.com/simdist/simdist/gen/internal/vec"

func init() { register("vector", sub, dot, squaredDistance, poison) }

var sub = vec.Kernel{
	Name:     "Sub",
	Doc:      "stores x[i] − y[i] in dst[i], for each i in dst, which may be x or y.",
	Params:   "dst, x, y []T",
	Requires: []string{"len(x) >= len(dst)", "len(y) >= len(dst)"},
	Body: func(b *vec.Builder) {
		dst, x, y := b.Slice("dst"), b.Slice("x"), b.Slice("y")
		b.Sweep(b.Len("dst"), 4, []vec.Ptr{dst, x, y}, func(k int, tail vec.Tail) {
			at := k * b.Lanes
			b.StoreTail(dst.At(at), b.Sub(b.LoadTail(x.At(at), tail), b.LoadTail(y.At(at), tail)), tail)
		})
	},
}

var dot = vec.Kernel{
	Name:     "Dot",
	Doc:      "returns the sum of x[i]·y[i] over x, added up in T.",
	Params:   "x, y []T",
	Result:   "T",
	Requires: []string{"len(y) >= len(x)"},
	Body:     func(b *vec.Builder) { sumOverPairs(b, b.Accumulate) },
}

var squaredDistance = vec.Kernel{
	Name:     "SquaredDistance",
	Doc:      "returns the sum of (x[i] − y[i])² over x, added up in T.",
	Params:   "x, y []T",
	Result:   "T",
	Requires: []string{"len(y) >= len(x)"},
	Body: func(b *vec.Builder) {
		sumOverPairs(b, func(sum, x, y vec.Vec) {
			difference := b.Sub(x, y)
			b.Accumulate(sum, difference, difference)
		})
	},
}

// sumOverPairs returns what add gathers from x and y. Four sums hide the
// latency of one, at the rate that two loads a step allow.
func sumOverPairs(b *vec.Builder, add func(sum, x, y vec.Vec)) {
	x, y, sums := b.Slice("x"), b.Slice("y"), b.Zeros(4)
	b.Sweep(b.Len("x"), len(sums), []vec.Ptr{x, y}, func(k int, tail vec.Tail) {
		add(sums[k], b.LoadTail(x.At(k*b.Lanes), tail), b.LoadTail(y.At(k*b.Lanes), tail))
	})
	b.Return(b.Sum(sums...))
}

var poison = vec.Kernel{
	Name:   "Poison",
	Doc:    "returns the sum of 0·x[i], which is 0 if every value is finite and else NaN.",
	Params: "x []T",
	Result: "T",
	Body: func(b *vec.Builder) {
		x, zero, sums := b.Slice("x"), b.Zero(), b.Zeros(8)
		b.Sweep(b.Len("x"), len(sums), []vec.Ptr{x}, func(k int, tail vec.Tail) {
			b.Accumulate(sums[k], zero, b.LoadTail(x.At(k*b.Lanes), tail))
		})
		b.Return(b.Sum(sums...))
	},
}
