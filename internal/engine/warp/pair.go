// One pair by wavefront. The cells of an antidiagonal do not depend on each other,
// so they fill the lanes. They are numbered across the band, not down the table:
// at step t, place p of the even antidiagonal is the cell
//
//	(i, j) = (t − p, t + low + p)
//
// and place p of the odd one is (i, j + 1). A kernel thus takes many steps on the
// same places, however narrow the band.

package warp

import (
	"context"
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
)

const (
	// callSteps is the most steps in one call at the table's edges. The places of a call
	// are those that any of its steps needs, so each step wastes up to that many cells.
	callSteps = 16
	// callValues bounds the differences in one call, to about 50 µs.
	callValues = 1 << 17
	// overhang is how far beyond the table a call can reach: its steps, a vector, and
	// the neighbours that it starts from.
	overhang = callSteps + maxLanes + 2
)

// Extras are what one pair can give besides its distance. Each may be nil.
type Extras struct {
	// Path receives the pairs of steps that give the distance, in order.
	Path *[][2]int
	// Progress is told how many steps of the wavefront are done.
	Progress func(done, total int64)
}

// pair returns the distance between two series.
func (e *Engine[T]) pair(ctx context.Context, x, y series[T], extras Extras) (float64, error) {
	if x.single && y.single {
		sum, err := leastSum[float32](ctx, e, x, y, extras)
		return math.Sqrt(sum), err
	}
	sum, err := leastSum[float64](ctx, e, x, y, extras)
	if err != nil {
		return 0, err
	}
	return e.root(ctx, x, y, sum, extras)
}

// leastSum returns the least sum of squares along a path, computed in precision P.
func leastSum[P, T grid.Float](ctx context.Context, e *Engine[T], x, y series[T], extras Extras) (float64, error) {
	t := table[P]{set: e.set, lanes: isa.Lanes[P](e.set), n: x.length, m: y.length, width: x.width, progress: extras.Progress}
	t.band = bandFor(e.radius, t.n, t.m)
	places, xStride, yStride := num.RoundUp(t.diagonals()/2+1, t.lanes), t.n+2*overhang, t.m+2*overhang
	buffer := scratch.Get[P](2*places + 2*t.lanes + t.width*(xStride+yStride))
	defer buffer.Release()
	cells, values := buffer.Data[:2*places], buffer.Data[2*places+2*t.lanes:]
	t.gates, t.x, t.y = buffer.Data[2*places:][:2*t.lanes], values[:t.width*xStride], values[t.width*xStride:]
	inf := P(math.Inf(1))
	fill(buffer.Data[:2*places+2*t.lanes], inf)
	fill(t.gates[:t.lanes], -inf)
	for c := range t.width {
		surround(t.x[c*xStride:][:xStride], overhang, inf)
		surround(t.y[c*yStride:][:yStride], overhang, -inf)
	}
	spread(t.y, overhang, yStride, 1, y)
	if t.width == 1 && t.diagonals() <= asm.NarrowWidth(t.set) && extras.Path == nil {
		spread(t.x, overhang, xStride, 1, x)
		return t.byRows(ctx, cells[:t.diagonals()])
	}
	spread(t.x, overhang+t.n-1, xStride, -1, x)

	front := wavefront[P]{0, [2][]P{cells[:places], cells[places:]}}
	*front.cell(t.locate(-1, -1)) = 0 // where every path starts
	from, end := t.locate(0, 0).step, t.locate(t.n-1, t.m-1)
	if extras.Path != nil {
		return t.trace(ctx, front, from, extras.Path)
	}
	err := t.advance(ctx, front, from, end.step+1)
	return float64(*front.cell(end)), err
}

// A table is the n × m cells of one pair. It is never stored.
type table[P grid.Float] struct {
	set         isa.Set
	lanes       int
	n, m, width int
	band
	// x and y hold a plane for each channel. Infinities of opposite signs overhang
	// both ends, which makes every cell outside the table +Inf.
	x, y []P
	// gates is a vector of −Inf and one of +Inf.
	gates    []P
	progress func(done, total int64)
	reported int // the last step that progress was told of
}

// A location is where a wavefront holds a cell, and after which step.
type location struct{ step, parity, place int }

func (t *table[P]) locate(i, j int) location {
	across := j - i - t.low
	return location{i + across>>1, across & 1, across >> 1}
}

// A wavefront is the even and the odd antidiagonal, from the place first on.
type wavefront[P grid.Float] struct {
	first int
	cells [2][]P
}

func (f wavefront[P]) end() int { return f.first + len(f.cells[0]) }

func (f wavefront[P]) cell(l location) *P { return &f.cells[l.parity][l.place-f.first] }

// advance takes the steps from one up to another.
func (t *table[P]) advance(ctx context.Context, f wavefront[P], from, to int) error {
	most := max(callValues/(2*len(f.cells[0])*t.width), 1)
	for work := 0; from < to; {
		steps := min(most, callSteps, to-from)
		if from >= max(f.end(), -t.low) { // no place is ahead of the table: go on until one is past it
			steps = max(steps, min(most, to-from, t.n-from, t.m-t.low-f.end()-from))
		}
		// These places lie in the table at one of the steps, or at the step before them.
		last := from + steps - 1
		first := max(from-t.n, -1-t.low-last, f.first) &^ (t.lanes - 1)
		end := min(num.RoundUp(min(last, t.m-t.low-from)+1, t.lanes), f.end())
		gate := func(places int) []P { return t.gates[min(max(end-places, 0), t.lanes):] }
		asm.WarpAntidiagonals(t.set, f.cells[0][first-f.first:end-f.first], f.cells[1][first-f.first:],
			gate((t.diagonals()+1)/2), gate(t.diagonals()/2), t.x[overhang+t.n-1-last+first:], t.y[overhang+from+t.low+first:],
			steps, t.width, t.n+2*overhang, t.m+2*overhang)
		from += steps
		if work += steps * (end - first) * t.width; work >= callValues {
			if work = 0; ctx.Err() != nil {
				break
			}
			t.report(from)
		}
	}
	return ctx.Err()
}

func (t *table[P]) report(step int) {
	if t.progress != nil && step > t.reported {
		first := t.locate(0, 0).step
		t.reported = step
		t.progress(int64(step-first), int64(t.locate(t.n-1, t.m-1).step+1-first))
	}
}

// byRows returns the last cell of a band whose rows fit in registers.
func (t *table[P]) byRows(ctx context.Context, row []P) (float64, error) {
	rows := callValues / asm.NarrowWidth(t.set)
	row[-t.low] = 0
	for i := 0; i < t.n && ctx.Err() == nil; i += rows {
		asm.WarpNarrow(t.set, row, t.x[overhang+i:][:min(rows, t.n-i)], t.y[overhang+i+t.low:])
	}
	return float64(row[t.m-t.n-t.low]), ctx.Err()
}

// surround sets the first and the last n values.
func surround[P grid.Float](values []P, n int, v P) {
	fill(values[:n], v)
	copy(values[len(values)-n:], values[:n])
}
