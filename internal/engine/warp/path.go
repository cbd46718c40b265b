// The warping path by recursive checkpointing (Griewank 1992). Walking back needs the
// wavefronts in reverse order, so each is computed again from one kept halfway to
// it. A cell depends on places at most k away k steps earlier, so that the parts to
// keep and to compute halve at each level: the memory is O(n log n) at worst.

package warp

import (
	"context"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
)

// trace returns the last cell, and stores the path that leads to it.
func (t *table[P]) trace(ctx context.Context, start wavefront[P], from int, path *[][2]int) (float64, error) {
	b := backtrack[P]{table: *t, path: append(make([][2]int, 0, t.n+t.m), [2]int{t.n - 1, t.m - 1})}
	err := b.through(ctx, start, from, b.head().step+1)
	slices.Reverse(b.path)
	*path = b.path
	return float64(b.sum), err
}

// A backtrack is a path from the last cell, on its way to the first.
type backtrack[P grid.Float] struct {
	table[P]
	path [][2]int
	sum  P // the last cell
}

func (b *backtrack[P]) head() location {
	cell := b.path[len(b.path)-1]
	return b.locate(cell[0], cell[1])
}

// through extends the path, whose head is at step to − 1, until it leaves step from.
// before is the wavefront ahead of that step.
func (b *backtrack[P]) through(ctx context.Context, before wavefront[P], from, to int) error {
	place, middle := b.head().place, from+max((to-from)/2, 1)
	first, end := max(place-(to-from), before.first)&^(b.lanes-1), min(num.RoundUp(place+to-from+1, b.lanes), before.end())
	buffer := scratch.Get[P](2 * (end - first))
	defer buffer.Release()
	after := wavefront[P]{first, [2][]P{buffer.Data[:end-first], buffer.Data[end-first:]}}
	for parity, cells := range after.cells {
		copy(cells, before.cells[parity][first-before.first:])
	}
	if err := b.advance(ctx, after, from, middle); err != nil {
		return err
	}
	if middle == to {
		b.leave(from, before, after)
		return nil
	}
	if err := b.through(ctx, after, middle, to); err != nil {
		return err
	}
	return b.through(ctx, before, from, middle)
}

// leave extends the path through one step. Of moves that tie it takes the diagonal.
func (b *backtrack[P]) leave(step int, before, after wavefront[P]) {
	sum := func(cell [2]int) P {
		l := b.locate(cell[0], cell[1])
		switch diagonal := cell[1] - cell[0]; {
		case diagonal < b.low || diagonal > b.high:
			return P(math.Inf(1))
		case l.step == step:
			return *after.cell(l)
		}
		return *before.cell(l)
	}
	if len(b.path) == 1 {
		b.sum = sum(b.path[0])
	}
	for b.head().step == step && b.path[len(b.path)-1] != [2]int{} {
		i, j := b.path[len(b.path)-1][0], b.path[len(b.path)-1][1]
		best := [2]int{max(i-1, 0), max(j-1, 0)}
		for _, cell := range [...][2]int{{i - 1, j}, {i, j - 1}} {
			if i > 0 && j > 0 && sum(cell) < sum(best) {
				best = cell
			}
		}
		b.path = append(b.path, best)
	}
}
