package window

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine/check"
)

// An Item is a grid made ready for one plan. It is immutable.
type Item struct {
	layout
	// Progress, if set on a borrowed item, is told of the pairs that are done in
	// passes over its rows, from one goroutine at a time.
	Progress func(pairs int64)

	plan  *Plan
	cells cellLayout
	// double holds the values. An item of float32 has them in single too, where
	// their squares are safe in it.
	double    sheet[float64]
	single    sheet[float32]
	hasSingle bool
	// negated is the item with the opposite sign, if the plan is unsigned.
	negated *Item

	largest float64 // magnitude of a value
	finest  float64 // the least magnitude above 0, of a raw item
	norm    float64 // bounds the squared norm of a window
	outlier float64 // about the greatest z-score within a window
	// unscaled says that the values of a z-normalised item span too many orders of
	// magnitude to share a scale, so that its windows must be written out.
	unscaled bool
	// stretches lists, ascending, where the stretches of z-normalised windows that are
	// whole and vary in every channel start and end.
	stretches []int

	// own is the mean kernel within the item, by level and, but for MMD, by window.
	own []float64
	// peaks has, for each bandwidth, the greatest of those without the window itself.
	peaks []float64
}

// A sheet is an item's values in the precision of a pass.
type sheet[C grid.Float] struct {
	// planes has a plane for each channel: its slots between margins. Raw values that
	// are missing are +Inf. For z-normalised ones, see normalize.
	planes []C
	// flipped is planes with −Inf for +Inf, so that no difference is NaN. It is
	// empty where no value is missing.
	flipped []C
	// panels holds all the windows in full, or nothing.
	panels []C
	// cells holds the planes of the polyphase form, or nothing.
	cells []C
}

func sheetOf[C grid.Float](it *Item) *sheet[C] {
	if s, ok := any(&it.single).(*sheet[C]); ok {
		return s
	}
	return any(&it.double).(*sheet[C])
}

// Check says why g cannot be compared with items like first under p.
func Check[T grid.Float](p *Plan, g, first grid.Grid[T]) error {
	if err := g.Validate(); err != nil {
		return err
	}
	if len(g.Shape) != len(first.Shape) || g.NumChannels() != first.NumChannels() {
		return fmt.Errorf("%w: %s and %s: the sizes may differ, but not the numbers of axes and channels",
			grid.ErrShape, first.Describe(), g.Describe())
	}
	if err := check.FullScales(g.FullScale, first.FullScale); err != nil {
		return err
	}
	if asm.Finite(p.set, g.Data) {
		return p.fit(g.Shape)
	}
	it := spareItems.get()
	defer it.Release()
	return arrange(&it.layout, p, g)
}

// Prepare does the work that belongs to g alone, its own kernel sums included.
func Prepare[T grid.Float](ctx context.Context, p *Plan, g grid.Grid[T], threads int) (*Item, error) {
	it := new(Item)
	if err := load(it, p, g); err != nil {
		return nil, err
	}
	return it, it.SumOwn(ctx, threads)
}

// Saved returns the costly part of a prepared item, which must not be changed.
func (it *Item) Saved() []float64 { return it.own }

// Restore is Prepare, given a list that starts with what [Item.Saved] returned. It
// also returns the rest of the list.
func Restore[T grid.Float](p *Plan, g grid.Grid[T], saved []float64) (it *Item, rest []float64, err error) {
	it = new(Item)
	if err := load(it, p, g); err != nil {
		return nil, nil, err
	}
	n := p.levels() * it.sumsPerLevel()
	if len(saved) < n {
		return nil, nil, fmt.Errorf("%d kernel sums are saved, and the item has %d", len(saved), n)
	}
	it.own = slices.Clone(saved[:n])
	it.findPeaks()
	return it, saved[n:], nil
}

var spareItems pool[Item]

// Borrow is Prepare for an item that is used once: it reuses the memory of
// released ones, and leaves the own sums to [Item.SumOwn].
func Borrow[T grid.Float](p *Plan, g grid.Grid[T]) (*Item, error) {
	it := spareItems.get()
	return it, load(it, p, g)
}

// Release ends the use of a borrowed item.
func (it *Item) Release() {
	it.Progress = nil
	spareItems.put(it)
}

// Windows returns how many whole windows the item has.
func (it *Item) Windows() int { return it.count }

// Footprint returns about how many bytes Prepare keeps of g.
func Footprint[T grid.Float](p *Plan, g grid.Grid[T]) float64 {
	var l layout
	l.measure(p, g.Shape, g.NumChannels())
	values := float64(p.planes(l.channels)) * float64(l.plane)
	if cells := new(cellLayout); p.wantsCells(&l, cells, isSingle[T]()) {
		values += float64(cells.planes) * float64(cells.plane)
	} else if p.cachesPanels(&l) {
		values += float64(l.dimensions()+extraRows) * float64(l.count+stripWidth[T](p.set))
	}
	if isSingle[T]() {
		values *= 1.5
	}
	if p.options.Unsigned {
		values *= 2
	}
	return 1024 + 8*(values+float64(l.count)*float64(p.levels()))
}

// planes returns how many an item has.
func (p *Plan) planes(channels int) int {
	if p.options.ZNorm {
		return planesPerChannel*channels + 1
	}
	return channels
}

func load[T grid.Float](it *Item, p *Plan, g grid.Grid[T]) error {
	if err := loadSigned(it, p, g, 1); err != nil || !p.options.Unsigned {
		return err
	}
	if it.negated == nil {
		it.negated = new(Item)
	}
	return loadSigned(it.negated, p, g, -1)
}

func loadSigned[T grid.Float](it *Item, p *Plan, g grid.Grid[T], sign float64) error {
	if err := arrange(&it.layout, p, g); err != nil {
		return err
	}
	fillSheets(it, p, g, sign)
	return nil
}

// fillSheets gives an item the values of a grid whose layout it has.
func fillSheets[T grid.Float](it *Item, p *Plan, g grid.Grid[T], sign float64) {
	it.plan, it.hasSingle, it.unscaled, it.peaks = p, p.single && isSingle[T](), false, it.peaks[:0]
	it.double.planes = resize(it.double.planes, p.planes(it.channels)*it.plane)
	it.double.flipped, it.single.flipped = it.double.flipped[:0], it.single.flipped[:0]
	it.double.panels, it.single.panels = it.double.panels[:0], it.single.panels[:0]
	values := channelView[T]{g.Data, 1, it.channels}
	if it.channels >= manyChannels {
		planar := scratch.Get[T](len(g.Data))
		defer planar.Release()
		values = channelView[T]{planar.Data, g.Positions(), 1}
		asm.TransposeAny(p.set, planar.Data, g.Data, values.pitch, it.channels, values.pitch, it.channels)
	}
	if p.options.ZNorm {
		normalize(it, values, sign)
	} else {
		loadRaw(it, values)
		it.norm = float64(it.volume) * greatestNorm(p, g)
	}
	if it.double.cells = it.double.cells[:0]; !it.unscaled && p.wantsCells(&it.layout, &it.cells, it.hasSingle) {
		it.loadCells()
	} else if p.cachesPanels(&it.layout) {
		t := spareTasks.get()
		defer spareTasks.put(t)
		if it.hasSingle {
			cachePanels(&t.singleWorker.packer, it)
		} else {
			cachePanels(&t.doubleWorker.packer, it)
		}
	}
}

// manyChannels is where a position fills a cache line, which reading one channel would waste.
const manyChannels = 16

// A channelView has value i of channel c at c·pitch + i·step.
type channelView[T grid.Float] struct {
	data        []T
	pitch, step int
}

// channelPitch returns how far the values of a channel lie from those of the next.
func (it *Item) channelPitch() int {
	if it.plan.options.ZNorm {
		return planesPerChannel * it.plane
	}
	return it.plane
}

// channel returns the values of a channel, from slot 0 on.
func (it *Item) channel(c int) []float64 { return it.double.planes[it.margin+c*it.channelPitch():] }

// copyChannel copies the values of a channel that are not missing into their
// slots. It returns their greatest magnitude, and the least above 0.
func copyChannel[T grid.Float](it *Item, from channelView[T], c int) (largest, finest float64) {
	finest = math.Inf(1)
	values, n := it.channel(c), it.lineLength()
	for line := range it.positions() / n {
		dst, src := values[it.lineSlot(line):][:n], from.data[line*n*from.step+c*from.pitch:]
		for i := range dst {
			v := float64(src[i*from.step])
			size := math.Abs(v)
			if !(size <= math.MaxFloat64) {
				continue
			}
			dst[i] = v
			if size > largest {
				largest = size
			}
			if size < finest && size > 0 {
				finest = size
			}
		}
	}
	return largest, finest
}

func loadRaw[T grid.Float](it *Item, from channelView[T]) {
	fill(it.double.planes, math.Inf(1))
	it.largest, it.finest = 0, math.Inf(1)
	for c := range it.channels {
		largest, finest := copyChannel(it, from, c)
		it.largest, it.finest = max(it.largest, largest), min(it.finest, finest)
		it.hasSingle = it.hasSingle && largest < 0x1p50 && finest > 0x1p-38
	}
	if it.plan.unit != 1 {
		rescale(it.double.planes, it.plan.unit)
		it.largest = min(it.largest*it.plan.unit, math.MaxFloat64)
	}
	if !it.complete {
		for _, v := range it.double.planes {
			if math.IsInf(v, 1) {
				v = -v
			}
			it.double.flipped = append(it.double.flipped, v)
		}
	}
	if it.hasSingle {
		it.single.planes = resize(it.single.planes, len(it.double.planes))
		it.single.flipped = resize(it.single.flipped, len(it.double.flipped))
		convert(it.single.planes, it.double.planes, 1)
		convert(it.single.flipped, it.double.flipped, 1)
	}
}

// greatestNorm returns the greatest squared norm of a position that has all its
// values, once they are multiplied by the plan's unit. It serves estimates of rounding.
func greatestNorm[T grid.Float](p *Plan, g grid.Grid[T]) (greatest float64) {
	for values, channels := g.Data, g.NumChannels(); len(values) > 0; values = values[channels:] {
		var norm, poison float64
		if channels >= manyChannels && p.unit == 1 {
			if norm := float64(asm.Dot(p.set, values[:channels], values)); 0x1p-60 < norm && norm < 0x1p120 {
				greatest = max(greatest, norm*(1+float64(channels)*num.Epsilon[T]()))
				continue
			}
		}
		for _, v := range values[:channels] {
			scaled := float64(v) * p.unit
			norm, poison = norm+scaled*scaled, poison+float64(0*v)
		}
		if norm > greatest && poison == 0 {
			greatest = norm
		}
	}
	return greatest
}

// rescale multiplies by a power of two, and keeps finite values finite.
func rescale(values []float64, factor float64) {
	for i, v := range values {
		if !math.IsInf(v, 0) {
			values[i] = min(max(v*factor, -math.MaxFloat64), math.MaxFloat64)
		}
	}
}

// rescaled returns a copy of a raw item, multiplied by a power of two.
func (it *Item) rescaled(factor float64) *Item {
	scaled := &Item{layout: it.layout, plan: it.plan, largest: it.largest * factor, norm: math.Inf(1)}
	scaled.double = sheet[float64]{planes: slices.Clone(it.double.planes), flipped: slices.Clone(it.double.flipped)}
	rescale(scaled.double.planes, factor)
	rescale(scaled.double.flipped, factor)
	return scaled
}

// order ranks two items, the smaller first, so that a pair is computed one way
// whichever comes first. It is 0 for equal items.
func order(a, b *Item) int {
	if c := cmp.Or(cmp.Compare(a.slots, b.slots), slices.Compare(a.shape, b.shape)); c != 0 {
		return c
	}
	for c := range a.channels {
		if c := slices.Compare(a.channel(c)[:a.slots], b.channel(c)[:b.slots]); c != 0 {
			return c
		}
	}
	return slices.CompareFunc(a.runs, b.runs, func(r, s run) int {
		return cmp.Or(cmp.Compare(r.slot, s.slot), cmp.Compare(r.count, s.count))
	})
}

// ByPosition returns the grid of all an item's windows, with values for the
// whole ones and NaN for the rest.
func (it *Item) ByPosition(values []float64) grid.Grid[float64] {
	shape, data := spread(&it.layout, values, math.NaN())
	return grid.Grid[float64]{Shape: shape, Channels: 1, Data: data}
}
