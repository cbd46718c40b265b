package kernels

import "github.com/simdist/simdist/gen/internal/vec"

func init() { register("medoids", swapCosts) }

var swapCosts = vec.Kernel{
	Name: "SwapCosts",
	Doc: `weighs 32 candidates for medoid. For each i in owner, in order, and with
d = strip[32i+c] and kept = min(d, near[i]), it adds kept to joined[c], and
min(d, far[i]) − kept to losses[32·owner[i]+c]. No value may be NaN.`,
	Params:   "joined, losses, strip, near, far []float64, owner []int",
	LaneSize: 8,
	Requires: []string{
		"len(joined) >= 32", "len(strip) >= 32*len(owner)", "len(near) >= len(owner)", "len(far) >= len(owner)",
		"allBelow(owner, len(losses)/32)",
	},
	Body: func(b *vec.Builder) {
		const width = 32
		joined, losses, strip := b.Slice("joined"), b.Slice("losses"), b.Slice("strip")
		near, far, owner := b.Slice("near"), b.Slice("far"), b.Slice("owner")
		sums := loadVectors(b, joined, width/b.Lanes)
		b.Chunks(b.Len("owner"), 1, func() {
			loss := b.CopyPtr(losses.Index(b.MulInt(b.LoadInt(owner), vec.N(width))))
			first, second := b.Broadcast(near), b.Broadcast(far)
			for v, sum := range sums {
				at := v * b.Lanes
				d := b.Load(strip.At(at))
				kept := b.Min(d, first)
				b.Set(sum, b.Add(sum, kept))
				b.Store(loss.At(at), b.Add(b.Sub(b.Min(d, second), kept), b.Load(loss.At(at))))
			}
			b.Advance(strip, vec.N(width))
			for _, p := range []vec.Ptr{near, far, owner} {
				b.Advance(p, vec.N(1))
			}
		})
		for v, sum := range sums {
			b.Store(joined.At(v*b.Lanes), sum)
		}
	},
}
