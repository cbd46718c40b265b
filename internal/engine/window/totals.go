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
	weights  []float64 // of the lanes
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
	a.running, a.lanes, a.weights = aligned(a.running, n), aligned(a.lanes, n), aligned(a.weights, t.width)
	clear(out.rows)
	clear(a.running)
	clear(a.lanes)
	return true
}

func (a *totals[C]) add(tile []C, _, _, _ int) {
	if a.t.strip != a.diagonal && a.t.reach != nil {
		a.leaveStrip()
		a.diagonal = a.t.strip
	}
	a.accumulate(tile)
}

// doubleTerms is singleTerms for float64: the roundings stay under 1e-13.
const doubleTerms = 1024

func (a *totals[C]) accumulate(tile []C) {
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

func (a *totals[C]) drain() {
	asm.Drain(a.t.plan.set, a.lanes, a.running)
	a.rows = 0
}

// leaveStrip weighs the sums of a strip's diagonals by each reach.
func (a *totals[C]) leaveStrip() {
	t, o := a.t, &a.t.plan.options
	if t.reach != nil && a.diagonal == math.MinInt {
		return
	}
	a.drain()
	for i, reach := range o.Reaches {
		for l := range a.weights {
			a.weights[l] = triangle(reach, 0, a.diagonal+l)
		}
		for j := range o.Bandwidths {
			a.out.rows[i*len(o.Bandwidths)+j] += asm.Dot(t.plan.set, a.weights, a.lanes[j*t.width:][:t.width])
		}
	}
	clear(a.lanes)
}
