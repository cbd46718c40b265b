package window

import (
	"context"
	"sync"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/par"
)

// A pass is one walk over the table whose rows are the windows of x and whose
// columns are those of y. It is cut into tasks by the shapes alone.
type pass struct {
	ctx  context.Context
	plan *Plan
	x, y *Item
	region
	method
	reducer reducer

	width int // entries in a strip
	tasks int
	// wholeRows asks a producer of strips to give each task all of its rows.
	wholeRows bool
	// skipped asks sliding sums for a sample: to pass over so many strips after each.
	skipped   int
	strips    stripTiling
	diagonals diagonalTiling

	mu sync.Mutex // guards the meter, and is the reducer's to use too
	meter
}

// A region is the part of the table that a pass walks. The zero value is all.
type region struct {
	// triangle keeps the entries above the main diagonal. x and y have one layout.
	triangle bool
	// reach, unless nil, keeps the band of pairs that start fewer positions apart
	// on each axis. A producer may walk a little beyond it.
	reach []int
}

// A method is a producer and the precision that it works in.
type method struct {
	producer producer
	single   bool
}

// A producer is a way to compute squared distances. It also decides what the
// table's rows and columns are indexed by.
type producer int

const (
	slidingSums      producer = iota // by slot
	panelProducts                    // by number
	panelDifferences                 // by number
	diagonalCells                    // by place
	diagonalWindows                  // by place; it writes the windows out
)

func (m method) byDiagonal() bool { return m.producer >= diagonalCells }

// A reducer makes something of a pass. For each task it calls [produce] with an
// accumulator of the pass's precision, and then joins that with the others.
type reducer interface{ reduce(t *task) }

// An accumulator takes in the tiles of one task. Where there is no window, an
// entry is +Inf.
type accumulator[C grid.Float] interface {
	// begin is called once the task's rows and columns are known, unless it has
	// none. It reports whether they are wanted.
	begin(t *task) bool
	// add takes a tile whose rows are strips. It starts at a row of the task and a
	// column of the table, and each row starts skew columns after the one before.
	add(tile []C, row, column, skew int)
}

// A task is a part of a pass, with the memory that a producer needs for it.
type task struct {
	*pass
	number int
	// The task numbers its own rows up to height and its columns up to span. Those
	// in no segment are padding.
	rows, columns []segment
	height, span  int
	firstColumn   int // the table's column at the task's column 0, for strips
	// strip names the one in hand. For a series that slides, it is the diagonal of
	// the first lane: column less row.
	strip  int
	offset []int // of the diagonal producer, in the grid of windows
	walked int   // entries that have not been reported

	singleWorker worker[float32]
	doubleWorker worker[float64]
}

// A segment is consecutive rows or columns: from index on in the table, and from
// at on in a task.
type segment struct{ index, at, count int }

// A worker is a task in one precision.
type worker[C grid.Float] struct {
	*task
	out         accumulator[C]
	set         isa.Set
	tile, spare []C
	slider[C]
	packer[C]
	walker[C]
}

var (
	sparePasses pool[pass]
	spareTasks  pool[task]
)

// newPass returns a pass, to be released, by the fastest method.
func newPass(ctx context.Context, x, y *Item, r region) *pass {
	p := sparePasses.get()
	p.ctx, p.plan, p.x, p.y, p.region, p.wholeRows = ctx, x.plan, x, y, r, false
	p.method = method{p.fastest(), x.hasSingle && y.hasSingle}
	p.meter = meter{progress: x.Progress}
	if p.progress != nil {
		p.pairs = r.size(&x.layout, &y.layout)
	}
	return p
}

func (p *pass) release() {
	p.ctx, p.x, p.y, p.reducer, p.progress = nil, nil, nil, nil, nil
	sparePasses.put(p)
}

// stripVectors is how many vectors a strip has: the kernels' contract.
const stripVectors = 4

// stripWidth returns the entries in a strip.
func stripWidth[C grid.Float](set isa.Set) int { return stripVectors * isa.Lanes[C](set) }

// run walks the region, by the method that the pass has now.
func (p *pass) run(r reducer, threads int) error {
	p.reducer, p.width = r, stripWidth[float64](p.plan.set)
	if p.single {
		p.width = stripWidth[float32](p.plan.set)
	}
	switch {
	case p.producer == slidingSums:
		p.tileSliding()
	case p.byDiagonal():
		p.tileDiagonals()
	default:
		p.tilePanels()
	}
	p.entries, p.walked = max(p.entries, 1), 0
	par.Run(threads, p.tasks, p)
	return p.ctx.Err()
}

// Do runs a task.
func (p *pass) Do(_, number int) {
	if p.ctx.Err() != nil {
		return
	}
	t := spareTasks.get()
	t.pass, t.number, t.walked, t.rows, t.columns = p, number, 0, t.rows[:0], t.columns[:0]
	p.reducer.reduce(t)
	t.report()
	t.pass = nil
	spareTasks.put(t)
}

// produce gives out the tiles of a task.
func produce[C grid.Float](t *task, out accumulator[C]) {
	w, ok := any(&t.singleWorker).(*worker[C])
	if !ok {
		w = any(&t.doubleWorker).(*worker[C])
	}
	w.task, w.out, w.set = t, out, t.plan.set
	switch {
	case t.producer == slidingSums:
		w.slide()
	case t.byDiagonal():
		w.walkDiagonals()
	default:
		w.multiplyPanels()
	}
	w.out = nil
}

// spanColumns gives a task of strips the columns from first up to end, which may
// overhang the table.
func (t *task) spanColumns(first, end int) {
	from, to := max(first, 0), min(end, t.indices(t.y))
	t.firstColumn, t.span, t.columns = first, end-first, append(t.columns, segment{from, from - first, to - from})
}

// noRow is the index of a row that is padding.
const noRow = -1

// rowIndices returns the table's index for each row of the task, in the memory of dst.
func (t *task) rowIndices(dst []int) []int {
	dst = resize(dst, t.height)
	fill(dst, noRow)
	for _, s := range t.rows {
		for i := range s.count {
			dst[s.at+i] = s.index + i
		}
	}
	return dst
}

// indices returns how many rows or columns an item has.
func (p *pass) indices(it *Item) int {
	switch {
	case p.producer == slidingSums:
		return it.slots - it.far
	case p.byDiagonal():
		return product(it.kept)
	}
	return it.count
}

// index returns the row or column of a run's first window.
func (p *pass) index(r run) int {
	switch {
	case p.producer == slidingSums:
		return r.slot
	case p.byDiagonal():
		return r.place
	}
	return r.first
}

// slot returns the slot of an item's row or column, in a pass of strips.
func (p *pass) slot(it *Item, index int) int {
	if p.producer == slidingSums {
		return index
	}
	return it.slotOf(index)
}

// compact takes a value for each row or column of an item, level after level, and
// keeps those of whole windows.
func compact[V any](p *pass, it *Item, values []V) []V {
	n := p.indices(it)
	if n == it.count {
		return values
	}
	levels := len(values) / n
	for level := range levels {
		for _, r := range it.runs {
			copy(values[level*it.count+r.first:], values[level*n+p.index(r):][:r.count])
		}
	}
	return values[:levels*it.count]
}

// A meter turns the entries that a producer has walked into pairs of windows.
type meter struct {
	progress        func(pairs int64)
	entries, walked float64 // about how many this run has, and how many so far
	// Of the pass's pairs, passed belong to runs before this one.
	pairs, passed, reported float64
}

// pollTerms is about a millisecond of work.
const pollTerms = 1 << 22

// poll counts the entries that are done, each a sum of so many terms, and reports
// whether to go on.
func (t *task) poll(entries, terms int) bool {
	const exponential = 8 // takes as long as that many terms
	if t.walked += entries; float64(t.walked)*float64(terms+exponential) < pollTerms {
		return true
	}
	t.report()
	return t.ctx.Err() == nil
}

func (t *task) report() {
	p, entries := t.pass, t.walked
	if t.walked = 0; p.progress == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock() // the callback may panic
	p.walked += float64(entries)
	if due := int64(p.passed + (p.pairs-p.passed)*min(p.walked/p.entries, 1) - p.reported); due > 0 {
		p.reported += float64(due)
		p.progress(due)
	}
}

// within returns how many steps in the grid of windows the band reaches along an axis.
func (r region) within(l *layout, axis int) int {
	if r.reach == nil {
		return unbounded
	}
	return (onAxis(r.reach, axis) - 1) / l.stride[axis]
}

// size returns how many pairs the region holds, if no window is left out.
func (r region) size(x, y *layout) float64 {
	upTo := func(n int) float64 { return float64(max(n, 0)) * float64(n+1) / 2 }
	pairs := 1.0
	for axis, m := range x.kept {
		n, beyond := y.kept[axis], r.within(x, axis)+1
		pairs *= float64(m)*float64(n) - (upTo(m-beyond) - upTo(m-beyond-n)) - (upTo(n-beyond) - upTo(n-beyond-m))
	}
	if r.triangle {
		return pairs / 2
	}
	return pairs
}
