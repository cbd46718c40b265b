package window

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/par"
)

// A goal is what a pass makes of the squared distances.
type goal int

const (
	kernelSums goal = iota // of each row and column, at each bandwidth
	minima                 // of each row and column
	visiting               // shows every row to a visitor, in float64
)

// A visitor is shown pieces of the table's rows. One goroutine sees all of a
// row, from left to right.
type visitor interface {
	wants(row int) bool
	// visit takes the entries from a column on. Those of no window are +Inf.
	visit(row, column int, entries []float64)
}

// A pass is one walk over the table whose rows are the windows of x and whose
// columns are those of y. They are indexed by slot where the pass slides, and
// else by their number among the whole windows.
//
// Its tasks depend on the shapes alone and merge in their order, so that the
// sums have the same bits at any number of threads.
type pass struct {
	ctx      context.Context
	plan     *Plan
	x, y     *Item
	goal     goal
	visitor  visitor
	mirrored bool // x is y, and only the entries above the diagonal are walked
	sliding  bool
	single   bool
	// Sliding sums below repairBelow are too rough for the kernel, and are
	// computed again directly.
	repairBelow float64
	directs     atomic.Int64 // how many pairs were computed directly
	levels      int          // results for each row and column
	screen      screen

	tiling
	rows, columns []float64 // the results, by level and index

	mu      sync.Mutex
	merged  int              // tasks so far
	waiting map[int]*partial // finished tasks whose turn has not come
}

var sparePasses = sync.Pool{New: func() any { return &pass{waiting: map[int]*partial{}} }}

// newPass chooses how to walk the table of x and y, and in which precision.
func newPass(ctx context.Context, x, y *Item, g goal) *pass {
	p := sparePasses.Get().(*pass)
	p.ctx, p.plan, p.x, p.y, p.goal = ctx, x.plan, x, y, g
	p.mirrored, p.repairBelow, p.levels = false, math.Inf(-1), 1
	p.screen = screen{}
	p.sliding, p.single = slides(x, y), x.hasSingle && y.hasSingle && g != visiting
	if g == kernelSums {
		p.levels = len(p.plan.options.Bandwidths)
	}
	if p.plan.options.ZNorm {
		p.guardAccuracy()
	}
	return p
}

func (p *pass) release() {
	p.ctx, p.x, p.y, p.visitor = nil, nil, nil, nil
	sparePasses.Put(p)
}

// guardAccuracy allows for the cancellation in z-normalised distances. An error
// δ in d² changes the kernel by the factor δ/2h². Where that is too much, float32
// gives way to float64, and in float64 the pairs that are near enough to matter
// are repaired. The errors partly average out, but less so where windows repeat.
func (p *pass) guardAccuracy() {
	if p.goal != kernelSums {
		p.single = false
		return
	}
	const singleLimit, doubleLimit = 3e-6 / 0x1p-24, 4e-12 / 0x1p-53
	likely, worst := slidingError(p.x, p.y)
	averaging := math.Sqrt(float64(min(p.x.count, p.y.count)))
	for _, h := range p.plan.options.Bandwidths {
		change := likely / (2 * h * h)
		p.single = p.single && change < singleLimit
		if excess := change / averaging / doubleLimit; excess > 1 && p.sliding {
			p.repairBelow = max(p.repairBelow, 2*h*h*math.Log(min(excess, 1e100))+worst*0x1p-53)
		}
	}
}

// stripVectors is how many vectors a row of a tile has: the kernels' contract.
const stripVectors = 4

// stripWidth returns the entries in a row of a tile.
func stripWidth[C grid.Float](set isa.Set) int { return stripVectors * isa.Lanes[C](set) }

func isSingle[C grid.Float]() bool { return unsafe.Sizeof(C(0)) == 4 }

// indices returns how many rows or columns an item has.
func (p *pass) indices(it *Item) int {
	if p.sliding {
		return it.lastSlot() + 1
	}
	return it.count
}

// slot returns the slot of an item's row or column.
func (p *pass) slot(it *Item, index int) int {
	if p.sliding {
		return index
	}
	return it.slotOf(index)
}

// neutral returns the result of no entries.
func (p *pass) neutral() float64 {
	if p.goal == minima {
		return math.Inf(1)
	}
	return 0
}

// run walks the table. It leaves a result for each whole window in rows and
// columns, level after level.
func (p *pass) run(threads int) error {
	p.width = stripWidth[float64](p.plan.set)
	if p.single {
		p.width = stripWidth[float32](p.plan.set)
	}
	if p.sliding {
		p.tileDiagonals()
	} else {
		p.tilePanels()
	}
	p.rows, p.columns = resize(p.rows, p.levels*p.indices(p.x)), resize(p.columns, p.levels*p.indices(p.y))
	fill(p.rows, p.neutral())
	fill(p.columns, p.neutral())
	p.merged = 0
	p.directs.Store(0)
	par.Run(threads, p.boxes*p.bands, p)
	clear(p.waiting)
	if p.crowded() {
		if p.goal == visiting {
			return errCrowded
		}
		p.sliding, p.repairBelow = false, math.Inf(-1)
		return p.run(threads)
	}
	if p.sliding {
		p.rows, p.columns = compact(&p.x.layout, p.rows, p.levels), compact(&p.y.layout, p.columns, p.levels)
	}
	return p.ctx.Err()
}

// errCrowded asks for the work to be done again on panels.
var errCrowded = errors.New("too many windows are nearly equal for sliding sums")

// direct is directDistance, counted.
func (p *pass) direct(xSlot, ySlot int) float64 {
	p.directs.Add(1)
	return directDistance(p.x, xSlot, p.y, ySlot)
}

// crowded reports whether so many pairs were computed directly that panels, which
// need none, would cost less. That happens on ramps and on clean periodic signals.
// The count only grows, so whether it comes to this does not depend on the threads.
func (p *pass) crowded() bool {
	const panelPairs = 100 // take as long as one direct pair
	x, y := int64(p.x.count), int64(p.y.count)
	return p.directs.Load() > x+y+x*y/panelPairs
}

// compact keeps the values of whole windows, of those for each level and slot.
func compact[V any](l *layout, values []V, levels int) []V {
	slots := l.lastSlot() + 1
	if slots == l.count {
		return values
	}
	for level := range levels {
		for _, r := range l.runs {
			copy(values[level*l.count+r.first:], values[level*slots+r.slot:][:r.count])
		}
	}
	return values[:levels*l.count]
}

// Do runs a task: one band of the table, for one box of its rows.
func (p *pass) Do(_, task int) {
	if p.ctx.Err() != nil || p.crowded() {
		return
	}
	w := spareWorkers.Get().(*workers)
	out := sparePartials.Get().(*partial)
	if p.single {
		w.single.do(p, task, out)
	} else {
		w.double.do(p, task, out)
	}
	spareWorkers.Put(w)
	p.mu.Lock()
	p.deliver(task, out)
	minima := p.minimaIfDue()
	p.mu.Unlock()
	if minima.Data != nil {
		p.tighten(minima)
	}
}

// deliver merges a task's results when its turn has come. Nobody waits for that:
// the task that closes a gap merges those that finished early.
func (p *pass) deliver(task int, out *partial) {
	if task != p.merged {
		p.waiting[task] = out
		return
	}
	for ; out != nil; out = p.waiting[p.merged] {
		delete(p.waiting, p.merged)
		p.merge(out)
		sparePartials.Put(out)
		p.merged++
		if p.x.Progress != nil && p.goal != visiting {
			p.x.Progress(p.pairsIn(p.merged) - p.pairsIn(p.merged-1))
		}
	}
}

// pairsIn returns about how many pairs the first tasks hold.
func (p *pass) pairsIn(tasks int) int64 {
	pairs, share := float64(p.x.count)*float64(p.y.count), float64(tasks)/float64(p.boxes*p.bands)
	if p.mirrored { // the rows of a triangle grow shorter
		share *= 1 - share/2
	}
	return int64(pairs * share)
}
