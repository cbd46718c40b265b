package main

import (
	"testing"

	"github.com/simdist/simdist/gen/internal/vec"
)

// The probes of the stack frame, and of the accesses that NEON's passes move.
func init() {
	probes = append(probes, vec.Kernel{
		Name: "Flushed", Params: "x, y T", Result: "T",
		Body: func(b *vec.Builder) {
			var product vec.Vec
			b.Flushing(func() {
				b.Store(b.Local(1), b.Mul(b.Scalar("x"), b.Scalar("y")))
				product = b.Load(b.Local(1))
			})
			b.Return(product)
		},
	}, vec.Kernel{
		Name: "Reversed", Params: "x []T, rowBytes int",
		Body: func(b *vec.Builder) {
			const vectors = 64 // too many for an unchecked frame
			x, local := b.Slice("x"), b.Local(vectors)
			for v := range vectors {
				b.Store(local.At((vectors-1-v)*b.Lanes), b.Load(x.At(v*b.Lanes)))
			}
			for v := range vectors {
				b.Store(x.IndexBytes(b.Int("rowBytes"), 4).At((v-4)*b.Lanes), b.Load(local.At(v*b.Lanes)))
			}
		},
	}, vec.Kernel{
		Name: "Aliased", Params: "x, y []T",
		Body: func(b *vec.Builder) {
			x, y := b.Slice("x"), b.Slice("y")
			for v := range 4 {
				sum := b.Const(1)
				for _, k := range []int{3, 2, 1, 0, 4, 5, 7} {
					sum = b.FNMA(b.Broadcast(y.At(k)), b.Load(y.At(v*b.Lanes)), sum)
				}
				b.Store(x.At(v*b.Lanes), b.Mul(b.Broadcast(y.At(6)), sum))
			}
		},
	})
}

func TestReturnInsideFlushingIsRefused(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a kernel may return with the control register changed")
		}
	}()
	_, _ = generate("test", []vec.Kernel{{Name: "Early", Params: "c T", Result: "T", Body: func(b *vec.Builder) {
		b.Flushing(func() { b.If(vec.Positive(vec.N(1)), func() { b.Return(b.Zero()) }) })
		b.Return(b.Zero())
	}}})
}
