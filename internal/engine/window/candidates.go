package window

// The reducer of a join. A task works on its own copy of the limits. It lowers them by
// each entry that it finds under one, and offers only those that are still under it later.

import (
	"math"
	"math/bits"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
)

// candidates is the accumulator of one task.
type candidates[C grid.Float] struct {
	*join
	t                       *task
	rowSlots                []int
	rowLimits, columnLimits []C
	// An entry e rules out those of its row and its column from e·growth + slack on.
	growth, slack C
	collected     []C // by a kernel
	pending       []candidate[C]
	seen          int // entries since the last offers
}

// A candidate is an entry, at a row and a column of the task.
type candidate[C grid.Float] struct {
	row, column int32
	entry       C
}

// mostPending is enough for a task's usual candidates, so that it takes the lock once.
const mostPending = 2048

var spareCandidates pool[struct {
	single candidates[float32]
	double candidates[float64]
}]

func (j *join) reduce(t *task) {
	if j.stopped.Load() {
		return
	}
	both := spareCandidates.get()
	if j.single {
		both.single.do(j, t)
	} else {
		both.double.do(j, t)
	}
	spareCandidates.put(both)
}

func (a *candidates[C]) do(j *join, t *task) {
	a.join, a.t, a.seen = j, t, 0
	produce[C](t, a)
	a.offerPending()
	a.join, a.t = nil, nil
}

func (a *candidates[C]) begin(t *task) bool {
	// With q the error of r = √e, and a cell's width, (r + 2q)² ≤ (1 + θ)·e + (4/θ + 4)·q² for
	// any θ. This one favours neither term much, in either precision.
	b, theta := &a.bound, num.Pick[C](0x1p-10, 0x1p-26)
	q := b.displacement
	if a.plan.options.ZNorm {
		q += 2 * standardCell
	}
	growth := (1 + theta) * (1 + 0x1p-30 + 8*b.relative)
	a.growth, a.slack = C(growth), C(growth*(2*b.absolute+(4/theta+4)*q*q))

	a.rowSlots = t.rowIndices(a.rowSlots)
	a.rowLimits, a.columnLimits = aligned(a.rowLimits, t.height), aligned(a.columnLimits, t.span+t.width)
	fill(a.rowLimits, C(math.Inf(-1)))
	fill(a.columnLimits, C(math.Inf(-1)))
	for i, index := range a.rowSlots {
		if index != noRow {
			a.rowSlots[i] = t.slot(t.x, index)
		}
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	a.copyLimits(a.rowLimits, 0, t.rows, t.slot(t.y, t.columns[0].index))
	a.copyLimits(a.columnLimits, 1, t.columns, a.rowSlots[0])
	return true
}

// copyLimits gives a side its limits for the other's windows from a slot on.
func (a *candidates[C]) copyLimits(dst []C, side int, segments []segment, from int) {
	it, all, most := a.items[side], a.best[side], num.Pick[C](math.MaxFloat32, math.MaxFloat64)
	for _, s := range segments {
		for i := range s.count {
			// A kernel subtracts the limits from entries that may be +Inf.
			b := &all[a.slot(it, s.index+i)]
			if dst[s.at+i] = C(most); b.tied < most {
				dst[s.at+i] = C(b.limitFrom(from))
			}
		}
	}
}

// skips reports whether the strip in hand is of no use.
func (a *candidates[C]) skips() bool {
	return a.stopped.Load() || a.triangle && a.producer == slidingSums && len(a.x.shape) == 1 && a.t.strip+a.width-1 <= a.zone
}

// room returns memory for what a kernel collects from so many rows.
func (a *candidates[C]) room(rows int) []C {
	a.collected, a.seen = aligned(a.collected, (rows+1)*(a.width+2*a.width/stripVectors)), a.seen+rows*a.width
	return a.collected
}

func (a *candidates[C]) add(tile []C, row, column, skew int) {
	if rows := len(tile) / a.width; !a.skips() {
		column -= a.t.firstColumn
		asm.CollectEntries(a.plan.set, a.room(rows), a.rowLimits[row:][:rows], a.columnLimits[column:], tile, skew)
		a.sift(row, column, skew)
	}
}

func (a *candidates[C]) fuses() bool { return a.x.channels == 1 }

func (a *candidates[C]) fuse(w *worker[C], at cursor) {
	if a.skips() {
		return
	}
	column, s := at.y-w.firstColumn, w.seriesAt(at)
	room, rows, columns := a.room(s.count), a.rowLimits[at.row:][:s.count], a.columnLimits[column:]
	if a.plan.options.ZNorm {
		asm.CollectCorrelations(w.set, room, rows, columns, w.tile, s.x, s.y, s.window, w.x.plane, w.y.plane, s.norms, C(s.window))
	} else {
		asm.CollectSquares(w.set, room, rows, columns, w.tile, s.x, s.y, s.window)
	}
	a.sift(at.row, column, 1)
}

// sift takes the candidates from the rows that a kernel has collected.
func (a *candidates[C]) sift(firstRow, firstColumn, skew int) {
	width, lanes := a.width, a.width/stripVectors
	for records := a.collected; records[width] >= 0; records = records[width+2*lanes:] {
		i := int(records[width])
		row, column := firstRow+i, firstColumn+i*skew
		rowLimit, columnLimits := a.rowLimits[row], a.columnLimits[column:][:width]
		// No processor can guess which entries are under a limit, so they are marked without a branch.
		var inLanes, marked uint64
		for lane, margin := range records[width+lanes:][:lanes] {
			inLanes |= bit(margin < 0) << (lane & 63)
		}
		for ; inLanes != 0; inLanes &= inLanes - 1 {
			for l := bits.TrailingZeros64(inLanes); l < width; l += lanes {
				marked |= (bit(records[l] < rowLimit) | bit(records[l] < columnLimits[l])) << (l & 63)
			}
		}
		for ; marked != 0; marked &= marked - 1 { // from left to right, so that the first of equals wins
			l := bits.TrailingZeros64(marked)
			if a.triangle && a.trivial(a.rowSlots[row], a.columnSlot(column+l)) {
				continue
			}
			entry := records[l]
			limit := entry*a.growth + a.slack
			a.pending = append(a.pending, candidate[C]{int32(row), int32(column + l), entry})
			rowLimit, columnLimits[l] = min(rowLimit, limit), min(columnLimits[l], limit)
		}
		a.rowLimits[row] = rowLimit
	}
	if len(a.pending) >= mostPending {
		a.offerPending()
	}
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (a *candidates[C]) columnSlot(column int) int { return a.slot(a.y, a.t.firstColumn+column) }

// offerPending also lowers the limits by what the offers show. A task meets the
// entries of a row from left to right, but those of a column in any order.
func (a *candidates[C]) offerPending() {
	if a.seen == 0 {
		return
	}
	a.lock.Lock()
	defer a.lock.Unlock()
	a.credit += float64(a.seen) * a.worth
	for _, c := range a.pending {
		x, y := a.rowSlots[c.row], a.t.firstColumn+int(c.column)
		if a.producer != slidingSums {
			y = a.y.slotOf(y)
		}
		if limit := &a.rowLimits[c.row]; c.entry < *limit {
			*limit = min(*limit, C(a.offer(0, x, y, float64(c.entry)).limitFrom(y+1)))
		}
		if limit := &a.columnLimits[c.column]; c.entry < *limit {
			*limit = min(*limit, C(a.offer(1, y, x, float64(c.entry)).limitFrom(a.rowSlots[0])))
		}
	}
	a.pending, a.seen = a.pending[:0], 0
	if a.credit < 0 || a.enoughZeros() || a.ctx.Err() != nil {
		a.stopped.Store(true)
	}
}
