package axial

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
)

// A pass applies a Map to an axis other than the first.
type pass[T grid.Float] struct {
	outer    int // how often the axis occurs in a row of the first
	together int // how many of these it takes to fill the vectors
	// across maps count whole axes that follow each other in src.
	across func(w *workspace[T], dst, src []T, count int)
}

func (p *pass[T]) apply(w *workspace[T], dst, src []T, rows int) { p.across(w, dst, src, rows*p.outer) }

// newPass picks the way that keeps the vectors full for an axis whose positions
// hold inner values each. The first axis has the given number of rows.
func newPass[T grid.Float](set isa.Set, m Map, outer, inner, rows int) pass[T] {
	lanes := isa.Lanes[T](set)
	if p, ok := m.(Periodic); ok {
		return periodicPass(p, inner, newPass[T](set, p.Map, outer, inner, rows))
	}
	if isFIR(m) {
		return pass[T]{outer, 1, newFIR[T](set, m.(Toeplitz), inner, 1).across}
	}
	if b, ok := m.(Band); ok && inner == 1 {
		return pass[T]{outer, 32, newRightProduct[T](set, b).across}
	}
	if r, ok := m.(Recurrence); ok && inner == 1 {
		return pass[T]{outer, 1, newRecurrence[T](set, r, 1, 1).across}
	}
	if lanes > 1 && inner < 2*lanes && outer*rows*inner >= lanes {
		group := lanes
		for group*inner < 4*lanes && group < outer*rows {
			group *= 2
		}
		s := &sideways[T]{set, newColumns[T](set, m, group*inner), group}
		return pass[T]{outer, group, s.across}
	}
	return pass[T]{outer, 1, newColumns[T](set, m, inner).across}
}

// periodicPass gives next a copy of each axis that goes on round its ends.
func periodicPass[T grid.Float](m Periodic, inner int, next pass[T]) pass[T] {
	_, in := m.Map.dims()
	return pass[T]{next.outer, next.together, func(w *workspace[T], dst, src []T, count int) {
		extended, first := sized(&w.spare[3], count*in*inner), num.Mod(-m.Lead, m.N)*inner
		for i := range count {
			to, from := extended[i*in*inner:][:in*inner], src[i*m.N*inner:][:m.N*inner]
			for done := copy(to, from[first:]); done < len(to); {
				done += copy(to[done:], from)
			}
		}
		next.across(w, dst, extended, count)
	}}
}

// columns runs a stage down whole axes.
type columns[T grid.Float] struct {
	stage[T]
	in, out, width int
}

func newColumns[T grid.Float](set isa.Set, m Map, width int) columns[T] {
	out, in := m.dims()
	s := newStage[T](set, m, width, 1)
	if r, ok := s.(*recurrence[T]); ok {
		r.slot = 1
	}
	return columns[T]{s, in, out, width}
}

func (c columns[T]) across(w *workspace[T], dst, src []T, count int) {
	for i := range count {
		c.Down(w, dst[i*c.out*c.width:], src[i*c.in*c.width:], 0, c.out)
	}
}

// sideways serves an axis with too few values at each position to fill a
// vector: it transposes a group of such axes, so that each has its own lanes.
type sideways[T grid.Float] struct {
	set isa.Set
	columns[T]
	group int
}

func (s *sideways[T]) across(w *workspace[T], dst, src []T, count int) {
	inner := s.width / s.group
	in, out := s.in*inner, s.out*inner
	before, after := sized(&w.spare[1], in*s.group), sized(&w.spare[2], out*s.group)
	for i := 0; i < count; i += s.group {
		n := min(s.group, count-i)
		if n < s.group {
			clear(before)
		}
		asm.TransposeAny(s.set, before, src[i*in:], n, in, s.group, in)
		s.Down(w, after, before, 0, s.out)
		asm.TransposeAny(s.set, dst[i*out:], after, out, n, out, s.group)
	}
}
