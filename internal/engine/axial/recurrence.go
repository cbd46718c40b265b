package axial

import (
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
)

// A recurrence is the stage of a Recurrence. It carries the scaled values,
// z[i] = s·x[i] + r·z[i−1], and ends with x[i] + (r/s)·z[i−1].
type recurrence[T grid.Float] struct {
	set         isa.Set
	n, width    int
	r, s, scale float64
	slot        int // which of a workspace's states is its own
}

func newRecurrence[T grid.Float](set isa.Set, m Recurrence, width int, scale float64) *recurrence[T] {
	r := m.Decay
	return &recurrence[T]{set: set, n: m.N, width: width, r: r, s: math.Sqrt((1 - r) * (1 + r)), scale: scale}
}

func (*recurrence[T]) Needs(first, end int) (lo, hi int) { return first, end }

func (c *recurrence[T]) Down(w *workspace[T], dst, src []T, first, end int) {
	state := sized(&w.states[c.slot], c.width)
	if first == 0 {
		clear(state)
	}
	rows := min(end, c.n-1) - first
	gain, floor := T(c.s*c.scale), c.floor(w)
	switch {
	case rows == 0:
	case c.width == 1:
		asm.RecurRow(c.set, dst[:rows], src, state[0], gain, T(c.r), floor)
		state[0] = dst[rows-1]
	default:
		asm.Recur(c.set, dst, src, state, rows, c.width, c.width, gain, T(c.r), floor)
	}
	if end == c.n {
		last := rows * c.width
		asm.Recur(c.set, dst[last:], src[last:], state, 1, c.width, c.width, T(c.scale), T(c.r/c.s), floor)
	}
}

// across is for a last axis with one channel.
func (c *recurrence[T]) across(w *workspace[T], dst, src []T, count int) {
	floor := c.floor(w)
	for i := range count {
		asm.RecurRow(c.set, dst[i*c.n:][:c.n], src[i*c.n:], 0, T(c.s), T(c.r), floor)
	}
	for i := range count {
		dst[(i+1)*c.n-1] *= T(1 / c.s)
	}
}

// floor is the workspace's, for the scaled values.
func (c *recurrence[T]) floor(w *workspace[T]) T { return max(T(c.s)*w.floor, num.SmallestNormal[T]()) }
