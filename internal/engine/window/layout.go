package window

import (
	"fmt"
	"slices"
	"sort"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A layout numbers an item's positions by slots, in row-major order. Each axis
// but the first is followed by a gap, which counts as missing. So any slot can
// be taken for the start of a window: one that would cross an edge holds a
// missing value, and drops out as the others of that kind do.
//
// The windows that the stride keeps form a grid of their own. A window's
// row-major index there is its place. Its number counts only the whole ones.
type layout struct {
	shape, window, stride []int
	pitch                 []int // slots from a position to the next, along each axis
	kept                  []int // the shape of the grid of windows
	channels              int
	volume                int // positions in a window
	far                   int // from its first slot to its last
	slots                 int
	margin                int // missing values before and after the slots, for tiles to overhang
	plane                 int // from one channel to the next
	complete              bool
	runs                  []run
	count                 int // of whole windows
}

// A run is whole windows that follow each other along the last axis. It has the
// slot, the place and the number of the first.
type run struct{ slot, place, first, count int }

// fit returns an error unless items of this shape have room for a window.
func (p *Plan) fit(shape []int) (err error) {
	o := &p.options
	o.eachList(func(name string, axes int) {
		if axes > 1 && axes != len(shape) && err == nil {
			err = fmt.Errorf("%w: the %s has %d axes and the item %s has %d: give one value, or one for each axis",
				grid.ErrShape, name, axes, describe(shape), len(shape))
		}
	})
	for axis, length := range shape {
		if onAxis(o.Window, axis) > length && err == nil {
			err = fmt.Errorf("%w: the window %s does not fit in an item of %s: choose a smaller one",
				grid.ErrShape, describe(o.Window), describe(shape))
		}
	}
	return err
}

func describe(shape []int) string { return grid.Grid[float64]{Shape: shape}.Describe() }

// measure lays out an item of a shape that fits, as if no value were missing. It
// finds no runs.
func (l *layout) measure(p *Plan, shape []int, channels int) {
	n := len(shape)
	l.shape = append(l.shape[:0], shape...)
	l.window, l.stride, l.pitch, l.kept = resize(l.window, n), resize(l.stride, n), resize(l.pitch, n), resize(l.kept, n)
	l.channels, l.volume, l.far, l.slots, l.count = channels, 1, 0, 1, 1
	for axis, length := range slices.Backward(shape) {
		l.window[axis], l.stride[axis], l.pitch[axis] = onAxis(p.options.Window, axis), min(onAxis(p.options.Stride, axis), unbounded), l.slots
		l.kept[axis] = (length-l.window[axis])/l.stride[axis] + 1
		if axis > 0 && l.window[axis] > 1 {
			length++
		}
		l.volume, l.far, l.slots = l.volume*l.window[axis], l.far+(l.window[axis]-1)*l.slots, l.slots*length
		l.count *= l.kept[axis]
	}
	l.margin = l.pitch[0] + stripWidth[float32](p.set)
	l.plane = l.slots + 2*l.margin
}

// arrange lays out g, and finds its whole windows.
func arrange[T grid.Float](l *layout, p *Plan, g grid.Grid[T]) error {
	if err := g.Validate(); err != nil {
		return err
	}
	if err := p.fit(g.Shape); err != nil {
		return err
	}
	l.measure(p, g.Shape, g.NumChannels())
	if l.complete = asm.Finite(p.set, g.Data); l.complete {
		l.findRuns(nil)
		return nil
	}
	whole := scratch.Get[int](l.slots)
	defer whole.Release()
	markPresent(l, whole.Data, g)
	l.erode(whole.Data)
	if l.findRuns(whole.Data); l.count > 0 {
		return nil
	}
	cure := "window"
	if p.strided {
		cure = "window or stride"
	}
	return fmt.Errorf("every window of %s holds a %w: choose a smaller %s, or fill the gaps", describe(l.window), grid.ErrMissing, cure)
}

// markPresent stores 1 for each slot that has all its values, and else 0.
func markPresent[T grid.Float](l *layout, present []int, g grid.Grid[T]) {
	clear(present)
	n, values := l.lineLength(), g.Data
	for line := range g.Positions() / n {
		marks := present[l.lineSlot(line):][:n]
		for i := range marks {
			var poison T
			for _, v := range values[:l.channels] {
				poison += 0 * v
			}
			if values = values[l.channels:]; poison == 0 {
				marks[i] = 1
			}
		}
	}
}

// erode leaves a 1 only where a window of them starts. It goes axis by axis.
func (l *layout) erode(marks []int) {
	for axis, pitch := range l.pitch {
		for slot := len(marks) - pitch - 1; slot >= 0; slot-- {
			marks[slot] *= marks[slot+pitch] + 1
		}
		for slot, ahead := range marks {
			marks[slot] = 0
			if ahead >= l.window[axis] {
				marks[slot] = 1
			}
		}
	}
}

// findRuns takes a 1 for each slot at which a whole window starts, or nil for all.
func (l *layout) findRuns(whole []int) {
	n, step, places := l.kept[len(l.kept)-1], l.step(), product(l.kept)
	l.runs, l.count = l.runs[:0], 0
	for place := 0; place < places; place += n {
		slot := l.slotAt(place)
		for i := 0; i < n; i++ {
			start := i
			if whole == nil {
				i = n
			}
			for i < n && whole[slot+i*step] == 1 {
				i++
			}
			if i > start {
				l.runs = append(l.runs, run{slot + start*step, place + start, l.count, i - start})
				l.count += i - start
			}
		}
	}
}

// lineLength returns the length of the last axis.
func (l *layout) lineLength() int { return l.shape[len(l.shape)-1] }

// step returns the slots from one window of a run to the next.
func (l *layout) step() int { return l.stride[len(l.stride)-1] }

// lineSlot returns the slot at which a line along the last axis starts.
func (l *layout) lineSlot(line int) (slot int) {
	for axis := len(l.shape) - 2; axis >= 0; axis-- {
		slot, line = slot+line%l.shape[axis]*l.pitch[axis], line/l.shape[axis]
	}
	return slot
}

// lastSlot returns the slot of the last whole window.
func (l *layout) lastSlot() int {
	r := l.runs[len(l.runs)-1]
	return r.slot + (r.count-1)*l.step()
}

// runOf returns the index of the run that holds the window with a number.
func (l *layout) runOf(number int) int {
	return sort.Search(len(l.runs), func(i int) bool { return l.runs[i].first > number }) - 1
}

// slotOf returns the slot of the window with a number.
func (l *layout) slotOf(number int) int {
	r := l.runs[l.runOf(number)]
	return r.slot + (number-r.first)*l.step()
}

// slotAt returns the slot of the window at a place.
func (l *layout) slotAt(place int) (slot int) {
	for axis, n := range slices.Backward(l.kept) {
		slot, place = slot+place%n*l.stride[axis]*l.pitch[axis], place/n
	}
	return slot
}

// place returns the place of the window at a slot.
func (l *layout) place(slot int) (place int) {
	for axis, pitch := range l.pitch {
		place, slot = place*l.kept[axis]+slot/pitch/l.stride[axis], slot%pitch
	}
	return place
}

// corner returns the position at which the window at a place starts.
func (l *layout) corner(place int) []int {
	at := make([]int, len(l.shape))
	for axis, n := range slices.Backward(l.kept) {
		at[axis], place = place%n*l.stride[axis], place/n
	}
	return at
}

// positions returns the size of the item.
func (l *layout) positions() int { return product(l.shape) }

// dimensions returns how many values a window has.
func (l *layout) dimensions() int { return l.volume * l.channels }

// spread returns the grid of all windows, with one of values for each whole
// window and fill for the rest.
func spread[V any](l *layout, values []V, fill V) (shape []int, data []V) {
	data = slices.Repeat([]V{fill}, product(l.kept))
	for _, r := range l.runs {
		copy(data[r.place:], values[r.first:][:r.count])
	}
	return slices.Clone(l.kept), data
}

func product(lengths []int) int {
	n := 1
	for _, length := range lengths {
		n *= length
	}
	return n
}
