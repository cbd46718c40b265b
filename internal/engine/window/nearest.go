package window

// Each window's nearest, with its index, in one pass by filter and refine. Every row
// and column of the table has a limit: its best distance so far, plus the producer's
// error. The few entries under a limit are candidates (candidates.go). One replaces
// the best if their error bounds tell them apart, and else both are measured directly.
//
// The answer is thus that of the direct distances, whatever the producer, its precision
// or the order of the tasks. So the pass starts in float32, even for items of float64,
// and goes on to a more precise method only if too many pairs need measuring.

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"

	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine/direct"
)

// A join finds the nearest window in each of two items for those of the other, or in
// one item for its own. The items of its pass may be copies at another scale.
type join struct {
	*pass
	items   [2]*Item
	best    [2][]best // by slot; in a self-join both are one
	threads int
	// zone is how many slots apart two trivially near windows can be; −1 between two items.
	zone int
	// rank, unless it is negative, says that only that many of the distances, and one more,
	// are wanted: the least.
	rank int

	bound errorBound
	// settled is the distance under which a window's nearest is known already.
	settled  float64
	narrowed [2]Item
	minima   minima
	memory   []best

	lock  sync.Mutex // guards best and the counts
	zeros int        // windows whose nearest is known to be at 0
	// credit is the cycles that may yet be spent on direct distances. Each entry adds
	// worth: what the next method would spend more on it.
	credit, worth float64
	stopped       atomic.Bool
}

// A best is the nearest so far of one window. Its distance, rounded by [join.cell], lies
// from low to high. Until there is one, those are the most that it may be.
type best struct {
	low, high float64
	other     int // the slot
	// An entry may tie if it is under tied, and may be nearer if it is under nearer.
	tied, nearer float64
}

// nobody is the other of a window with no nearest. It loses every tie.
const nobody = math.MaxInt

var spareJoins pool[join]

// newJoin returns a join to be released. If y is nil it is a self-join.
func newJoin(ctx context.Context, x, y *Item, threads int) *join {
	j := spareJoins.get()
	j.threads, j.zone, j.rank = threads, -1, -1
	if y == nil {
		y, j.zone = x, 0
		for axis, pitch := range x.pitch {
			j.zone += TrivialRadius(x.window[axis]) * pitch
		}
	}
	j.pass, j.items = newPass(ctx, x, y, region{triangle: j.zone >= 0}), [2]*Item{x, y}
	j.producer = j.fastest()
	return j
}

// fastest is that of the pass, among the producers of strips.
func (j *join) fastest() producer {
	if p := j.pass.fastest(); p != diagonalCells {
		return p
	}
	return panelDifferences
}

func (j *join) release() {
	j.pass.release()
	j.pass, j.minima.pass, j.items = nil, nil, [2]*Item{}
	spareJoins.put(j)
}

// TrivialRadius returns how far apart two trivially near windows of a length may start.
func TrivialRadius(length int) int { return num.CeilDiv(length, 4) }

// trivial reports whether a self-join must not pair two windows, the earlier first.
func (j *join) trivial(slot, later int) bool {
	if later-slot > j.zone {
		return false
	}
	for axis, pitch := range j.x.pitch {
		if gap := later/pitch - slot/pitch; max(gap, -gap) > TrivialRadius(j.x.window[axis]) {
			return false
		}
		slot, later = slot%pitch, later%pitch
	}
	return true
}

// long reports whether the pairs outweigh the work for each window: a copy in float32,
// some ten candidates and a direct distance take as long as about a thousand pairs.
func (j *join) long() bool {
	x, y := float64(j.x.count), float64(j.y.count)
	return x*y/(x+y)*j.entryCost() > 500
}

// entryCost returns about how many cycles an entry takes in float32, with AVX2.
func (j *join) entryCost() float64 {
	if j.producer == slidingSums {
		return 0.5 * float64(j.x.channels*len(j.x.shape))
	}
	return 0.25 + float64(j.x.dimensions())/16
}

// Raw squares fit in float64 for values from 2⁻³⁰⁰ to 2⁴⁸⁰, and rangeShift brings any others there.
const leastUnscaled, mostUnscaled, rangeShift = 0x1p-300, 0x1p480, 0x1p600

// errOverflow is for a distance that float64 cannot hold.
var errOverflow = errors.New("the distance is beyond the range of float64: scale the values down")

// find leaves each window's distance in low, or +Inf where it has none.
func (j *join) find() error {
	x, y := j.items[0], j.items[1]
	j.memory, j.zeros, j.settled = resize(j.memory, x.slots+y.slots), 0, 0
	fill(j.memory, best{low: math.Inf(1), high: math.Inf(1), other: nobody})
	if j.best = [2][]best{j.memory[:x.slots], j.memory[x.slots:]}; j.triangle {
		j.memory, j.best[1] = j.best[0], j.best[0]
	}
	largest, unit := max(x.largest, y.largest), 1.0
	raw := !j.plan.options.ZNorm
	if raw && largest < leastUnscaled && largest > 0 {
		unit = rangeShift
	}
	if !j.long() || !j.narrow() || !j.attempt(j.entryCost()) {
		j.inDouble(unit)
	}
	if raw && largest > mostUnscaled { // where all a window's squares overflowed, it has no nearest yet
		j.settled = mostUnscaled
		j.inDouble(1 / rangeShift)
	}
	if err := j.ctx.Err(); err != nil || j.enoughZeros() {
		return err
	}
	par.Run(j.threads, num.CeilDiv(len(j.memory), measuredAtOnce), (*measurement)(j))
	return j.ctx.Err()
}

// inDouble does the pass in float64, on values multiplied by unit.
func (j *join) inDouble(unit float64) {
	if j.x, j.y = j.items[0], j.items[1]; unit != 1 {
		j.x, j.y = j.x.rescaled(unit), j.y.rescaled(unit)
	}
	j.method = method{producer: j.fastest()}
	if j.bound = j.boundFor(unit, 0); 0 < j.bound.cancellation && j.bound.cancellation < mostUnscaled {
		if j.attempt(float64(j.x.dimensions()) / 4) {
			return
		}
	}
	if j.bound.cancellation != 0 {
		j.producer = panelDifferences
		j.bound = j.boundFor(unit, 0)
	}
	j.attempt(math.Inf(1))
}

// attempt runs the pass by its method, unless direct distances come to cost more than
// worth cycles an entry. It reports whether it got through. What it found stays true.
func (j *join) attempt(worth float64) bool {
	if j.producer == slidingSums {
		j.seed()
	}
	for i := range j.memory {
		j.setLimits(&j.memory[i])
	}
	// Candidates are most frequent at the start, so each window has two direct distances free.
	j.worth, j.credit, j.passed = worth, 2*float64(len(j.memory))*j.directCost(), j.reported
	j.stopped.Store(j.enoughZeros())
	return j.run(j, j.threads) != nil || !j.stopped.Load() || j.enoughZeros()
}

// directCost returns about how many cycles a direct distance takes.
func (j *join) directCost() float64 { return 150 + 1.5*float64(j.x.dimensions()) }

func (j *join) enoughZeros() bool { return j.rank >= 0 && j.zeros > j.rank }

// seedStep is how far apart the strips of the sample are. Of n strips in random order
// a window finds a better one ln n times, and after the sample only ln seedStep times.
const seedStep = 16

// seed lowers the limits to the minima of a sample of strips. Those are found without a
// branch, so that a trend, on which each entry is better than the last, costs nothing more.
func (j *join) seed() {
	m, progress := &j.minima, j.progress
	j.progress = nil
	err := m.find(j.pass, seedStep, j.zone, j.threads)
	if j.progress = progress; err != nil {
		return
	}
	most := math.Inf(1)
	if alphas := j.plan.options.Alphas; j.rank >= 0 {
		var quantile [1]float64
		profileQuantiles(j.plan.set, quantile[:], m.rows, m.columns, alphas[len(alphas)-1:], j.x.positions()+j.y.positions())
		most = quantile[0]
	}
	for side, least := range [...][]float64{m.rows, m.columns} {
		for _, r := range j.items[side].runs {
			for i, entry := range least[r.first:][:r.count] {
				b := &j.best[side][r.slot+i]
				if high := j.cell(j.bound.most(min(entry, most))); b.other == nobody && high < b.high {
					b.low, b.high = high, high
				}
			}
		}
	}
}

// Distances are compared in cells, of 6e-8 if z-normalised and else of 33 bits. Those
// are well within the promised accuracy, yet much wider than the error of an entry in
// float64. So where many windows tie, as on a ramp, their entries alone show it.
const (
	standardCell = 0x1p-24
	rawCell      = 1 << (52 - 33) // in units of the last place
)

// cell rounds a distance.
func (j *join) cell(d float64) float64 {
	switch {
	case !j.plan.options.ZNorm:
		return math.Float64frombits((math.Float64bits(d) + rawCell/2) &^ (rawCell - 1))
	case d <= direct.Zero:
		return 0
	}
	return math.RoundToEven(d/standardCell) * standardCell
}

// setLimits takes them from the ends of the cell high.
func (j *join) setLimits(b *best) {
	from, to := b.high-standardCell/2, max(b.high+standardCell/2, direct.Zero)
	switch bits := math.Float64bits(b.high); {
	case b.high < j.settled:
		b.tied, b.nearer = math.Inf(-1), math.Inf(-1)
		return
	case b.high > math.MaxFloat64:
	case !j.plan.options.ZNorm:
		from, to = math.Float64frombits(max(bits, rawCell)-rawCell/2), math.Float64frombits(bits+rawCell/2)
	}
	if b.tied, b.nearer = j.bound.limit(to), j.bound.limit(from); b.high == 0 {
		b.nearer = math.Inf(-1)
	}
}

// limitFrom returns the limit for entries whose other window is at a slot or after it.
func (b *best) limitFrom(slot int) float64 {
	return [2]float64{b.tied, b.nearer}[bit(b.other < slot)]
}

// offer considers the window of the other item that an entry pairs with one. The caller
// holds the lock.
func (j *join) offer(side, slot, other int, entry float64) *best {
	b := &j.best[side][slot]
	if b.high == 0 && b.other < other { // as on a ramp, where all tie
		return b
	}
	c := best{low: j.cell(j.bound.least(entry)), high: j.cell(j.bound.most(entry)), other: other}
	if b.beats(&c) {
		return b
	}
	j.zeros -= b.zero()
	if other == b.other { // from an earlier attempt
		c.low, c.high = max(c.low, b.low), min(c.high, b.high)
		*b = c
	} else {
		if !c.beats(b) {
			j.refine(side, slot, b)
		}
		// A distance of 0 is worth knowing: it ends the search for its window.
		if !b.beats(&c) && (c.low == 0 || !c.beats(b)) {
			j.refine(side, slot, &c)
		}
		if c.beats(b) {
			*b = c
		}
	}
	j.zeros += b.zero()
	j.setLimits(b)
	return b
}

// beats reports whether b is sure to be nearer than c, or as near and earlier.
func (b *best) beats(c *best) bool { return b.high < c.low || b.high == c.low && b.other < c.other }

func (b *best) zero() int {
	if b.high == 0 && b.other != nobody {
		return 1
	}
	return 0
}

func (j *join) refine(side, slot int, b *best) {
	if b.low == b.high {
		return
	}
	b.low = j.cell(between(j.items[side], slot, j.items[1-side], b.other))
	if b.high = b.low; b.high > 0 { // else any method would have had to measure it
		j.credit -= j.directCost()
	}
}

// A measurement is the last step of a join, which measures each window's nearest.
type measurement join

const measuredAtOnce = 256

func (m *measurement) Do(_, task int) {
	for i := task * measuredAtOnce; i < min((task+1)*measuredAtOnce, len(m.memory)) && m.ctx.Err() == nil; i++ {
		side, slot, b := 0, i, &m.memory[i]
		if i >= len(m.best[0]) {
			side, slot = 1, i-len(m.best[0])
		}
		if b.other == nobody {
			b.low = math.Inf(1)
		} else if b.high > 0 {
			b.low = between(m.items[side], slot, m.items[1-side], b.other) / m.plan.unit
		}
	}
}
