package window

import (
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
)

// LeastCoverage is the share of an item's values that whole windows should cover.
const LeastCoverage = 0.99

// Coverage returns the least share, among the items, of the values that are present and
// lie in a whole window of a shape; and the item that has it. That is the morphological
// opening of the mask by the window. Items that the window does not fit count as covered.
func Coverage[T grid.Float](items []grid.Grid[T], shape []int) (least float64, worst int) {
	p, err := NewPlan(Options{Window: shape})
	least = 1
	for i := 0; i < len(items) && err == nil; i++ {
		if g := items[i]; g.Validate() == nil && !asm.Finite(p.set, g.Data) && p.fit(g.Shape) == nil {
			if share := coverage(p, g); share < least {
				least, worst = share, i
			}
		}
	}
	return least, worst
}

func coverage[T grid.Float](p *Plan, g grid.Grid[T]) float64 {
	var l layout
	l.measure(p, g.Shape, g.NumChannels())
	marks := make([]int, l.slots)
	markPresent(&l, marks, g)
	l.erode(marks)
	for axis, pitch := range l.pitch { // Dilate: a mark counts down the positions that its window has left.
		for slot, mark := range marks {
			if marks[slot] = mark * l.window[axis]; mark == 0 && slot >= pitch {
				marks[slot] = max(marks[slot-pitch]-1, 0)
			}
		}
		for slot, mark := range marks {
			marks[slot] = min(mark, 1)
		}
	}
	present := 0
	for _, v := range g.Data {
		if 0*v == 0 {
			present++
		}
	}
	covered := len(slices.DeleteFunc(marks, func(mark int) bool { return mark == 0 }))
	return float64(covered*l.channels) / float64(max(present, 1))
}
