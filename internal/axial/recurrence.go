package axial

import (
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/isa"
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

func (*recurrence[T]) needs(first, end int) (lo, hi int) { return first, end }

func (c *recurrence[T]) down(w *workspace[T], dst, src []T, first, end int) {
	state := sized(&w.states[c.slot], c.width)
	if first == 0 {
		clear(state)
	}
	rows := min(end, c.n-1) - first
	gain, floor := T(c.s*c.scale), max(T(c.s)*w.floor, smallestNormal[T]())
	switch {
	case c.width == 1:
		state[0] = recurSeries(dst[:rows], src, state[0], gain, T(c.r), floor)
	case rows > 0:
		asm.Recur(c.set, dst, src, state, rows, c.width, c.width, gain, T(c.r), floor)
	}
	if end == c.n {
		last := rows * c.width
		asm.Recur(c.set, dst[last:], src[last:], state, 1, c.width, c.width, T(c.scale), T(c.r/c.s), floor)
	}
}

// recurSeries is asm.Recur for a width of 1, where only latency counts: it
// takes the state two values on at each step.
func recurSeries[T grid.Float](dst, src []T, state, gain, decay, floor T) T {
	src = src[:len(dst)]
	i, twice := 1, decay*decay
	for ; i < len(dst); i += 2 {
		x := gain * src[i-1]
		dst[i-1] = x + decay*state
		state = gain*src[i] + decay*x + twice*state
		if math.Abs(float64(state)) < float64(floor) {
			state = 0
		}
		dst[i] = state
	}
	if i == len(dst) {
		state = gain*src[i-1] + decay*state
		dst[i-1] = state
	}
	return state
}
