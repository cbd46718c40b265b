package window

import (
	"sync"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A pool lends values together with the memory that they hold, so that steady
// use allocates nothing.
type pool[V any] struct{ spare sync.Pool }

func (p *pool[V]) get() *V {
	if v, ok := p.spare.Get().(*V); ok {
		return v
	}
	return new(V)
}

func (p *pool[V]) put(v *V) { p.spare.Put(v) }

// resize returns a slice of n elements, in the memory of s if that has room.
func resize[E any](s []E, n int) []E {
	if cap(s) < n {
		return make([]E, n)
	}
	return s[:n]
}

// aligned is resize for memory that starts on a cache line.
func aligned[C grid.Float](s []C, n int) []C {
	if cap(s) < n {
		return scratch.Aligned[C](n)
	}
	return s[:n]
}

func fill[E any](s []E, v E) {
	const seed = 16
	for i := range min(len(s), seed) {
		s[i] = v
	}
	for n := seed; n < len(s); n *= 2 {
		copy(s[n:], s[:n])
	}
}

func convert[C grid.Float](dst []C, src []float64, factor float64) {
	for i, v := range src[:len(dst)] {
		dst[i] = C(v * factor)
	}
}

func isSingle[C grid.Float]() bool { return num.SizeOf[C]() == 4 }
