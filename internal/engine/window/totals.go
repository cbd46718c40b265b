package window

// MMD (Gretton et al. 2012) needs only the total of the kernel over a table. A reach
// gives all of a diagonal one weight, so sums by diagonal serve every reach at once.

import (
	"context"
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
)

// mmds stores the MMD of two prepared items at each level in dst.
func mmds(ctx context.Context, x, y *Item, threads int, dst []float64) error {
	s, err := sumKernels(ctx, x, y, threads)
	defer s.release()
	for level, total := range s.rows {
		across := total / float64(x.count) / float64(y.count)
		dst[level] = math.Sqrt(max((x.own[level]-across)+(y.own[level]-across), 0))
	}
	return err
}

// totals is the accumulator of one sum for each reach and bandwidth.
type totals[C grid.Float] struct {
	t   *task
	out *partial
	// The sums over each lane of the strip in hand, by bandwidth: running ones, and
	// those that they are drained into.
	running  []C
	lanes    []float64
	rows     int // in running
	diagonal int
	// Under each reach, a lane counts with its weight times a common factor.
	weights, factors []float64
}

func (a *totals[C]) sum(t *task, out *partial) {
	a.t, a.out = nil, out
	if produce[C](t, a); a.t != nil {
		a.leaveStrip()
	}
	a.t = nil
}

func (a *totals[C]) begin(t *task) bool {
	out, n := a.out, len(t.plan.options.Bandwidths)*t.width
	a.t, a.rows, a.diagonal = t, 0, math.MinInt
	out.rows, out.rowSegments = resize(out.rows, t.plan.levels()), append(out.rowSegments, segment{count: 1})
	a.running, a.lanes = aligned(a.running, n), aligned(a.lanes, n)
	a.factors = resize(a.factors, len(t.plan.options.Reaches))
	a.weights = aligned(a.weights, len(a.factors)*t.width)
	fill(a.factors, 1)
	fill(a.weights, 1)
	clear(out.rows)
	clear(a.running)
	clear(a.lanes)
	return true
}

func (a *totals[C]) addBlock(b *block[C]) { a.add(b.entries, 0, 0, 0) }

// doubleTerms is singleTerms for float64: the roundings stay under 1e-13.
const doubleTerms = 1024

func (a *totals[C]) add(tile []C, _, _, _ int) {
	a.followStrip()
	set, width, most := a.t.plan.set, a.t.width, doubleTerms
	if isSingle[C]() {
		most = singleTerms
	}
	for rows := len(tile) / width; rows > 0; {
		n := min(rows, most-a.rows)
		for _, l := range a.t.plan.ladders {
			asm.StripGaussians(set, a.running[l.first*width:][:l.rungs*width], tile[:n*width], C(l.rate))
		}
		if tile, rows, a.rows = tile[n*width:], rows-n, a.rows+n; a.rows == most {
			a.drain()
		}
	}
}

// fuses holds for one bandwidth, where all of a task's rows may be added up before a drain.
func (a *totals[C]) fuses() bool {
	return !isSingle[C]() && len(a.t.plan.options.Bandwidths) == 1 && a.t.height <= doubleTerms && (a.t.x.channels == 1 || a.t.plan.options.ZNorm)
}

func (a *totals[C]) fuse(w *worker[C], at cursor) {
	s, rate := w.seriesAt(at), C(w.plan.ladders[0].rate)
	if a.followStrip(); a.rows+s.count > doubleTerms {
		a.drain()
	}
	switch a.rows += s.count; {
	case !w.plan.options.ZNorm:
		asm.SumSquareGaussians(w.set, a.running, w.tile, s.x, s.y, s.count, s.window, rate)
	case w.x.channels == 1:
		asm.SumCorrelationGaussians(w.set, a.running, w.tile, nil, s.x, s.y, s.count, s.window, w.x.plane, w.y.plane, s.norms, C(s.window), rate)
	default: // The last channel finishes the tiles of the others.
		last := w.x.channels - 1
		x, y := s.x[planesPerChannel*last*w.x.plane:], s.y[planesPerChannel*last*w.y.plane:]
		w.spare = aligned(w.spare, len(w.tile))
		for i := 0; i < s.count; i += w.strips.chunk {
			n := min(w.strips.chunk, s.count-i)
			w.normalizedTile(w.inPlanes(at.plus(cursor{x: 1, y: 1}, i)), n*w.width, last)
			asm.SumCorrelationGaussians(w.set, a.running, w.spare, w.tile, x[i:], y[i:], n, s.window, w.x.plane, w.y.plane, 0, C(s.window), rate)
		}
	}
}

func (a *totals[C]) followStrip() {
	if a.t.strip != a.diagonal && a.t.reach != nil {
		a.leaveStrip()
		a.enterStrip()
	}
}

func (a *totals[C]) drain() {
	asm.Drain(a.t.plan.set, a.lanes, a.running)
	a.rows = 0
}

// enterStrip finds the weights, which differ by lane only where lanes follow diagonals.
func (a *totals[C]) enterStrip() {
	t := a.t
	a.diagonal = t.strip
	for i, reach := range t.plan.options.Reaches {
		if t.byDiagonal() {
			a.factors[i] = t.weight(reach)
			continue
		}
		for l := range t.width {
			a.weights[i*t.width+l] = triangle(reach, 0, t.strip+l)
		}
	}
}

// leaveStrip adds the sums of a strip to the total of each reach.
func (a *totals[C]) leaveStrip() {
	t, bandwidths := a.t, len(a.t.plan.options.Bandwidths)
	a.drain()
	for j := range bandwidths {
		var sum float64
		for i, factor := range a.factors {
			if i == 0 || !t.byDiagonal() {
				sum = asm.Dot(t.plan.set, a.lanes[j*t.width:][:t.width], a.weights[i*t.width:][:t.width])
			}
			a.out.rows[i*bandwidths+j] += factor * sum
		}
	}
	clear(a.lanes)
}
