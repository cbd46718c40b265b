package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// These kernels turn negligible values to zero before they become denormal, and slow.
func init() { register("conv", recur, recurRow) }

// flushed returns x with zeros where |x| < floor. NaN stays.
func flushed(b *vec.Builder, x, floor vec.Vec) vec.Vec {
	return b.Select(b.Less(b.Abs(x), floor), b.Zero(), x)
}

var recur = vec.Kernel{
	Name: "Recur",
	Doc: `does state[i] = gain·src[r·srcStride + i] + decay·state[i] for each r < rows in
turn and each i < width, and stores each state in dst[r·width + i]. A state
below floor in magnitude becomes 0.`,
	Params: "dst, src, state []T, rows, width, srcStride int, gain, decay, floor T",
	Requires: []string{
		"len(state) >= width",
		"holds(len(dst), rows, width, width)",
		"holds(len(src), rows, width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		dst, src, state := b.Slice("dst"), b.Slice("src"), b.Slice("state")
		gain, decay, floor := b.Scalar("gain"), b.Scalar("decay"), b.Scalar("floor")
		dstStride, srcStride := b.Int("width"), b.Int("srcStride")
		strips(b, 8, []vec.Ptr{dst, src, state}, func(vectors int, tail vec.Tail) {
			states, to, from := loadStrip(b, state, vectors, tail), b.CopyPtr(dst), b.CopyPtr(src)
			b.Chunks(b.Int("rows"), 1, func() {
				for v, y := range states {
					x := b.Mul(gain, b.LoadTail(from.At(v*b.Lanes), tail))
					b.Set(y, flushed(b, b.FMA(decay, y, x), floor))
				}
				storeStrip(b, to, states, tail)
				b.Advance(to, dstStride)
				b.Advance(from, srcStride)
			})
			storeStrip(b, state, states, tail)
		})
	},
}

var recurRow = vec.Kernel{
	Name: "RecurRow",
	Doc: `stores gain·src[i] + decay·dst[i−1] in dst[i], for each i in dst, with state
before the first. Values and powers of decay below floor in magnitude become 0.`,
	Params:   "dst, src []T, state, gain, decay, floor T",
	Requires: []string{"len(src) >= len(dst)"},
	Body: func(b *vec.Builder) {
		dst, src, gain, floor := b.Slice("dst"), b.Slice("src"), b.Scalar("gain"), b.Scalar("floor")
		// With z the shift, 1/(1 − rz) = (1 + rz)(1 + r²z²)…/(1 − r^lanes·z^lanes):
		// only the last factor waits for the vector before.
		powers := []vec.Vec{b.Scalar("decay")}
		for k := 1; k < b.Lanes; k *= 2 {
			r := powers[len(powers)-1]
			powers = append(powers, flushed(b, b.Mul(r, r), floor))
		}
		before := b.Zeros(len(powers))
		start := b.Slide(b.Mul(powers[0], b.Scalar("state")), b.Zero(), b.Lanes-1)
		b.Sweep(b.Len("dst"), 1, []vec.Ptr{dst, src}, func(_ int, tail vec.Tail) {
			x, last := b.FMA(gain, b.LoadTail(src, tail), start), len(powers)-1
			b.Set(start, b.Zero())
			for i, r := range powers[:last] {
				shifted := b.Slide(before[i], x, b.Lanes-1<<i)
				b.Set(before[i], x)
				x = b.FMA(r, shifted, x)
			}
			b.Set(before[last], flushed(b, b.FMA(powers[last], before[last], x), floor))
			b.StoreTail(dst, before[last], tail)
		})
	},
}
