package window

import (
	"fmt"
	"slices"
	"sort"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A layout numbers an item's positions by slots, in row-major order. Each axis
// but the first is followed by a gap, which counts as missing. So any slot can
// be taken for the start of a window: one that would cross an edge holds a
// missing value, and drops out as the others of that kind do.
type layout struct {
	shape, window, strides []int
	channels               int
	volume                 int // positions in a window
	far                    int // from its first slot to its last
	slots                  int
	margin                 int // missing values before and after the slots, for tiles to overhang
	plane                  int // from one channel to the next
	runs                   []run
	count                  int // of whole windows
}

// A run is whole windows in consecutive slots; first counts those before them.
type run struct{ slot, first, count int }

// fit returns an error unless items of this shape have room for a window.
func (p *Plan) fit(shape []int) error {
	o := p.options
	if n := len(o.Window); n > 1 && n != len(shape) {
		return fmt.Errorf("%w: the window %s has %d axes and the item %s has %d: give one length, or one for each axis",
			grid.ErrShape, describe(o.Window), n, describe(shape), len(shape))
	}
	if n := len(o.Taper); n > 1 && n != len(shape) {
		return fmt.Errorf("%w: the taper has %d axes and the item %s has %d: give one value, or one for each axis",
			grid.ErrShape, n, describe(shape), len(shape))
	}
	for axis, length := range shape {
		if onAxis(o.Window, axis) > length {
			return fmt.Errorf("%w: the window %s does not fit in an item of %s: choose a smaller one",
				grid.ErrShape, describe(o.Window), describe(shape))
		}
	}
	return nil
}

func describe(shape []int) string { return grid.Grid[float64]{Shape: shape}.Describe() }

// resize returns a slice of n elements, in the memory of s if that has room.
func resize[E any](s []E, n int) []E {
	if cap(s) < n {
		return make([]E, n)
	}
	return s[:n]
}

// arrange lays out g, and finds its whole windows.
func arrange[T grid.Float](l *layout, p *Plan, g grid.Grid[T]) error {
	if err := g.Validate(); err != nil {
		return err
	}
	if err := p.fit(g.Shape); err != nil {
		return err
	}
	l.shape = append(l.shape[:0], g.Shape...)
	l.window, l.strides = resize(l.window, len(g.Shape)), resize(l.strides, len(g.Shape))
	l.channels, l.volume, l.far, l.slots = g.NumChannels(), 1, 0, 1
	for axis, length := range slices.Backward(g.Shape) {
		l.window[axis], l.strides[axis] = onAxis(p.options.Window, axis), l.slots
		if axis > 0 && l.window[axis] > 1 {
			length++
		}
		l.volume, l.far, l.slots = l.volume*l.window[axis], l.far+(l.window[axis]-1)*l.slots, l.slots*length
	}
	l.margin = l.strides[0] + stripWidth[T](p.set)
	l.plane = l.slots + 2*l.margin

	present := scratch.Get[int](l.slots)
	defer present.Release()
	clear(present.Data)
	for position := range g.Positions() / l.lineLength() {
		markPresent(present.Data[l.lineSlot(position):][:l.lineLength()], g.Data[position*l.lineLength()*l.channels:], l.channels)
	}
	if l.findRuns(present.Data); l.count == 0 {
		return fmt.Errorf("every window of %s holds a %w: choose a smaller window, or fill the gaps",
			describe(l.window), grid.ErrMissing)
	}
	return nil
}

func markPresent[T grid.Float](present []int, values []T, channels int) {
	for i := range present {
		var poison T
		for _, v := range values[i*channels:][:channels] {
			poison += 0 * v
		}
		if poison == 0 {
			present[i] = 1
		}
	}
}

// findRuns takes 1 for each slot that holds a value, and erodes that by the
// window, axis by axis.
func (l *layout) findRuns(whole []int) {
	for axis, stride := range l.strides {
		for slot := len(whole) - stride - 1; slot >= 0; slot-- {
			whole[slot] *= whole[slot+stride] + 1
		}
		for slot, ahead := range whole {
			whole[slot] = 0
			if ahead >= l.window[axis] {
				whole[slot] = 1
			}
		}
	}
	l.runs, l.count = l.runs[:0], 0
	for slot := 0; slot < len(whole); slot++ {
		start := slot
		for slot < len(whole) && whole[slot] == 1 {
			slot++
		}
		if slot > start {
			l.runs = append(l.runs, run{start, l.count, slot - start})
			l.count += slot - start
		}
	}
}

// lineLength returns the length of the last axis.
func (l *layout) lineLength() int { return l.shape[len(l.shape)-1] }

// lineSlot returns the slot at which a line along the last axis starts.
func (l *layout) lineSlot(line int) (slot int) {
	for axis := len(l.shape) - 2; axis >= 0; axis-- {
		slot, line = slot+line%l.shape[axis]*l.strides[axis], line/l.shape[axis]
	}
	return slot
}

// starts returns how many windows, whole or not, start along an axis.
func (l *layout) starts(axis int) int { return l.shape[axis] - l.window[axis] + 1 }

// lastSlot returns the slot of the last whole window.
func (l *layout) lastSlot() int {
	r := l.runs[len(l.runs)-1]
	return r.slot + r.count - 1
}

// slotOf returns the slot of the k-th whole window.
func (l *layout) slotOf(k int) int {
	r := l.runs[sort.Search(len(l.runs), func(i int) bool { return l.runs[i].first > k })-1]
	return r.slot + k - r.first
}

// place returns the row-major index of the window at a slot, in the grid of all
// windows.
func (l *layout) place(slot int) (index int) {
	for axis, stride := range l.strides {
		index, slot = index*l.starts(axis)+slot/stride, slot%stride
	}
	return index
}

// positions returns the size of the item.
func (l *layout) positions() int { return grid.Grid[float64]{Shape: l.shape}.Positions() }

// spread returns the grid of all windows, with one of values for each whole
// window and fill for the rest.
func spread[V any](l *layout, values []V, fill V) (shape []int, data []V) {
	n := 1
	for axis := range l.shape {
		shape, n = append(shape, l.starts(axis)), n*l.starts(axis)
	}
	data = slices.Repeat([]V{fill}, n)
	for _, r := range l.runs {
		copy(data[l.place(r.slot):], values[r.first:][:r.count])
	}
	return shape, data
}
