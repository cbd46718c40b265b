package axial

import (
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
)

// A recurrence is the stage of a Recurrence. It carries the scaled values,
// z[i] = s·x[i] + r·z[i−1]. Its kinds differ in the state that they start from,
// and in whether the last value is left unscaled.
type recurrence[T grid.Float] struct {
	set         isa.Set
	n, width    int
	r, s, scale float64
	start       []T  // the weights of the first rows of input in z[−1]
	lead        int  // how many of those serve for nothing else
	tail        bool // the last value is z/s
	slot        int  // which of a workspace's states is its own
}

func newRecurrence[T grid.Float](set isa.Set, m Recurrence, width int, scale float64) *recurrence[T] {
	r := m.Decay
	c := &recurrence[T]{set: set, n: m.N, width: width, r: r, s: math.Sqrt((1 - r) * (1 + r)), scale: scale, lead: m.lead}
	switch {
	case m.lead > 0: // z[−1] = s·Σ rᵏ·x[−1−k] over every round, and the rounds sum to 1/(1 − rᴺ)
		rounds := -1 / math.Expm1(float64(m.N)*math.Log(r))
		for k := m.lead - 1; k >= 0; k-- {
			c.start = append(c.start, T(scale*c.s*rounds*math.Exp(float64(k)*math.Log(r))))
		}
	case m.transposed: // z[0] = x[0] takes r·z[−1] = (1 − s)·x[0], and 1 − s = r²/(1 + s)
		c.start = []T{T(scale * r / (1 + c.s))}
	default:
		c.tail = true
	}
	return c
}

func (c *recurrence[T]) Needs(first, end int) (lo, hi int) {
	if first == 0 {
		return 0, end + c.lead
	}
	return first + c.lead, end + c.lead
}

// begin stores z[−1] for rows that start at src.
func (c *recurrence[T]) begin(state, src []T) {
	switch {
	case c.start == nil:
		clear(state)
	case c.width == 1:
		state[0] = asm.Dot(c.set, c.start, src)
	default:
		asm.GEMM(c.set, state, c.start, src, 1, len(c.start), c.width, 0, 0, c.width)
	}
}

func (c *recurrence[T]) Down(w *workspace[T], dst, src []T, first, end int) {
	state := sized(&w.states[c.slot], c.width)
	if first == 0 {
		c.begin(state, src)
		src = src[c.lead*c.width:]
	}
	rows, gain, floor := end-first, T(c.s*c.scale), c.floor(w)
	if c.tail && end == c.n {
		rows--
	}
	switch {
	case rows == 0:
	case c.width == 1:
		asm.RecurRow(c.set, dst[:rows], src, state[0], gain, T(c.r), floor)
		state[0] = dst[rows-1]
	default:
		asm.Recur(c.set, dst, src, state, rows, c.width, c.width, gain, T(c.r), floor)
	}
	if last := rows * c.width; rows < end-first {
		asm.Recur(c.set, dst[last:], src[last:], state, 1, c.width, c.width, T(c.scale), T(c.r/c.s), floor)
	}
}

// across is for a last axis with one channel.
func (c *recurrence[T]) across(w *workspace[T], dst, src []T, count int) {
	floor, state := c.floor(w), sized(&w.states[1], 1)
	for i := range count {
		line := src[i*(c.lead+c.n):]
		c.begin(state, line)
		asm.RecurRow(c.set, dst[i*c.n:][:c.n], line[c.lead:], state[0], T(c.s), T(c.r), floor)
	}
	for i := 0; i < count && c.tail; i++ {
		dst[(i+1)*c.n-1] *= T(1 / c.s)
	}
}

// floor is the workspace's, for the scaled values.
func (c *recurrence[T]) floor(w *workspace[T]) T { return max(T(c.s)*w.floor, num.SmallestNormal[T]()) }
