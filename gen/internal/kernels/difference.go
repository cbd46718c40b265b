package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// The family "difference" is the first and the last step of a linear metric.
func init() {
	register("difference", flushedDifference, flushedDistance, weightedDifference, weightedDistance, weigh, mirror)
}

var flushedDifference = vec.Kernel{
	Name: "FlushedDifference",
	Doc: `stores x[i] − y[i] in dst[i] for each i in x, or 0 where that is below floor in
magnitude, and returns the sum of their squares, added up in T.`,
	Params:   "dst, x, y []T, floor T",
	Result:   "T",
	Requires: []string{"len(dst) >= len(x)", "len(y) >= len(x)"},
	Body:     func(b *vec.Builder) { sumFlushedSquares(b, false, b.Slice("dst")) },
}

var flushedDistance = vec.Kernel{
	Name:     "FlushedDistance",
	Doc:      "is FlushedDifference for the sum alone.",
	Params:   "x, y []T, floor T",
	Result:   "T",
	Requires: []string{"len(y) >= len(x)"},
	Body:     func(b *vec.Builder) { sumFlushedSquares(b, false) },
}

var weightedDifference = vec.Kernel{
	Name:     "WeightedDifference",
	Doc:      "is FlushedDifference for w[i]·(x[i] − y[i]), which is 0 wherever w[i] is, even for a NaN.",
	Params:   "dst, x, y, w []T, floor T",
	Result:   "T",
	Requires: []string{"min(len(dst), len(y), len(w)) >= len(x)"},
	Body:     func(b *vec.Builder) { sumFlushedSquares(b, true, b.Slice("dst")) },
}

var weightedDistance = vec.Kernel{
	Name:     "WeightedDistance",
	Doc:      "is WeightedDifference for the sum alone.",
	Params:   "x, y, w []T, floor T",
	Result:   "T",
	Requires: []string{"min(len(y), len(w)) >= len(x)"},
	Body:     func(b *vec.Builder) { sumFlushedSquares(b, true) },
}

// weighted returns w·x for w ≥ 0, with zeros where w is 0.
func weighted(b *vec.Builder, x, w vec.Vec) vec.Vec {
	return b.Select(b.Less(b.Zero(), w), b.Mul(w, x), w)
}

func sumFlushedSquares(b *vec.Builder, weights bool, dst ...vec.Ptr) {
	x, y, floor, sums := b.Slice("x"), b.Slice("y"), b.Scalar("floor"), b.Zeros(4)
	sources := []vec.Ptr{x, y}
	if weights {
		sources = append(sources, b.Slice("w"))
	}
	b.Sweep(b.Len("x"), len(sums), append(sources, dst...), func(k int, tail vec.Tail) {
		at := k * b.Lanes
		difference := b.Sub(b.LoadTail(x.At(at), tail), b.LoadTail(y.At(at), tail))
		if weights {
			difference = weighted(b, difference, b.LoadTail(sources[2].At(at), tail))
		}
		difference = flushed(b, difference, floor)
		for _, p := range dst {
			b.StoreTail(p.At(at), difference, tail)
		}
		b.Accumulate(sums[k], difference, difference)
	})
	b.Return(b.Sum(sums...))
}

var weigh = vec.Kernel{
	Name:     "Weigh",
	Doc:      "stores w[i]·x[i] in dst[i] for each i in x, or 0 where w[i] is 0, even for a NaN.",
	Params:   "dst, x, w []T",
	Requires: []string{"min(len(dst), len(w)) >= len(x)"},
	Body: func(b *vec.Builder) {
		dst, x, w := b.Slice("dst"), b.Slice("x"), b.Slice("w")
		b.Sweep(b.Len("x"), 4, []vec.Ptr{dst, x, w}, func(k int, tail vec.Tail) {
			at := k * b.Lanes
			b.StoreTail(dst.At(at), weighted(b, b.LoadTail(x.At(at), tail), b.LoadTail(w.At(at), tail)), tail)
		})
	},
}

var mirror = vec.Kernel{
	Name:     "Mirror",
	Doc:      "stores x in dst from last to first. They must not overlap.",
	Params:   "dst, x []T",
	Requires: []string{"len(dst) == len(x)"},
	Body: func(b *vec.Builder) {
		dst, n := b.Slice("dst"), b.Len("x")
		end := b.CopyPtr(b.Slice("x").Index(n))
		for _, vectors := range []int{4, 1} {
			b.Chunks(n, vectors*b.Lanes, func() {
				for v := range vectors {
					b.Store(dst.At(v*b.Lanes), b.Reverse(b.Load(end.At(-(v+1)*b.Lanes))))
				}
				b.Advance(dst, vec.N(vectors*b.Lanes))
				b.Advance(end, vec.N(-vectors*b.Lanes))
			})
		}
		b.Chunks(n, 1, func() {
			b.Advance(end, vec.N(-1))
			b.StoreFirst(dst, b.Broadcast(end))
			b.Advance(dst, vec.N(1))
		})
	},
}
