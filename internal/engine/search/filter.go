package search

// Exact k-NN by filter and refine (Seidl and Kriegel, 1998). The items' sketches
// are quantised to bfloat16, and a product with those of the queries,
//
//	‖q − g‖² = ‖q‖² + ‖g‖² − 2 q·g
//
// bounds each distance from below. The metric then measures the candidates, the
// least bounds first, until the rest are beyond the k-th distance.

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
)

// minFiltered is the smallest segment that repays sketching a query.
const minFiltered = 16

// A filter is the sketches of a segment, in the panels of [asm.Candidates].
type filter[T grid.Float] struct {
	sketcher[T]
	distance    engine.Distance[T]
	items       []grid.Grid[T]
	width, rows int // the items in a panel, and the queries that meet it at once
	// rounding bounds the error of a squared distance between sketches, relative
	// to ‖q‖² + ‖g‖². That is at least Σ|2 q·g|, of which a run of the kernel rounds
	// 256 times. Joining a run to the others rounds twice as much once, and the
	// rest is for the norms and the threshold.
	rounding float64

	panels      []float32
	starts      []float32 // ‖g‖²(1 − rounding), and +Inf in the padding
	slacks      []float32
	panelSlacks []float32 // the greatest in each panel
}

// roundUp returns a float32 that is above v by a few roundings.
func roundUp(v float64) float32 { return float32(v * (1 + 8*roundoff)) }

func newFilter[T grid.Float](ctx context.Context, d engine.Distance[T], items []grid.Grid[T], threads int, meter *engine.Meter) (*filter[T], error) {
	embedding, err := engine.Of(d).Embedding(items[0])
	if err != nil {
		return nil, err
	}
	f := &filter[T]{sketcher: newSketcher(embedding, items), distance: d, items: items}
	if f.basis, err = f.findBasis(ctx, items, threads); err != nil {
		return nil, err
	}
	f.width, f.rows = asm.PanelWidth[float32](f.set), asm.PanelRows(f.set)
	f.rounding = float64(min(f.depth(), 256)+2*num.CeilDiv(f.depth(), 256)+8)*roundoff + normError(f.set)
	padded := num.RoundUp(len(items), f.width)
	f.panels = scratch.Aligned[float32](padded * f.depth() / 2)
	f.starts = slices.Repeat([]float32{float32(math.Inf(1))}, padded)
	f.slacks, f.panelSlacks = make([]float32, len(items)), make([]float32, padded/f.width)
	return f, engine.EachSpan(ctx, threads, len(items), 2*sketchRows, func(span engine.Span) error {
		f.sketch(items[span.Start:span.End], func(first int, sketches []float32, moments []moment) {
			f.quantize(span.Start+first, sketches, moments)
		})
		meter.Add(int64(span.Len()))
		return nil
	})
}

// panel returns the panel that starts with item i.
func (f *filter[T]) panel(i int) []float32 { return f.panels[i*f.depth()/2:][:f.width*f.depth()/2] }

// quantize stores the sketches of the items from first on. A word holds a value of
// the first half of a sketch, and one of the second.
func (f *filter[T]) quantize(first int, sketches []float32, moments []moment) {
	half := f.depth() / 2
	for i, m := range moments {
		high, low, lost := sketches[2*i*half:][:half], sketches[(2*i+1)*half:][:half], 0.0
		for k := 0; k < half; k += sumLen {
			lost += float64(asm.PackBFloat16(f.set, high[k:min(k+sumLen, half)], low[k:]))
		}
		j := first + i
		f.starts[j] = float32(squaredNorm(f.set, sketches[2*i*half:][:2*half]) * (1 - f.rounding))
		f.slacks[j] = roundUp(m.slack + math.Sqrt(lost*(1+2*normError(f.set))))
		f.panelSlacks[j/f.width] = max(f.panelSlacks[j/f.width], f.slacks[j])
	}
	for j, end := first, first+len(moments); j < end; {
		n := min(f.width-j%f.width, end-j)
		asm.TransposeAny(f.set, f.panel(j - j%f.width)[j%f.width:], sketches[2*(j-first)*half:], n, half, f.width, 2*half)
		j += n
	}
}

// group returns the most queries to search for at once. Short sketches stay in L2,
// and long ones within 32 MB.
func (f *filter[T]) group() int {
	return max(min(max(1<<16/f.depth(), 64), 512, 1<<23/f.depth())/f.rows, 1) * f.rows
}

// grain returns the fewest items that are worth a goroutine: 1 MB of panels.
func (f *filter[T]) grain() int { return num.CeilDiv(1<<19/f.width, f.depth()) * f.width }

// A candidate is an item's index below the bits of a float32: the lower bound on
// its distance from the query's sketch. So candidates sort as integers.
type candidate uint64

func newCandidate(lower float32, i int) candidate {
	return candidate(math.Float32bits(lower))<<32 | candidate(i)
}

func (c candidate) lower() float32 { return math.Float32frombits(uint32(c >> 32)) }
func (c candidate) index() int     { return int(uint32(c)) }

// A query is the state of the search for one item.
type query struct {
	moment
	// bound is a distance that k of the candidates do not exceed.
	bound      float64
	candidates []candidate
	room       int // how many candidates may gather before they are pruned
}

// A pass takes a group of queries through a piece.
type pass[T grid.Float] struct {
	*filter[T]
	engine.Pairs[grid.Grid[T]] // the queries
	piece                      piece[T]
	lists                      []List
	queries                    []query
	// limits holds two values for each query: its reach, which is how far an exact
	// sketch may lie from its own and still count, and ‖q‖²(1 − rounding).
	limits []float32
}

// states keeps the memory of the candidates from one pass to the next.
var states = sync.Pool{New: func() any { return new([]query) }}

// search offers to the list of each query every item of a piece that may belong on it.
func (f *filter[T]) search(ctx context.Context, queries []grid.Grid[T], piece piece[T], lists []List, meter *engine.Meter) error {
	rows := f.rows
	if len(queries) == 1 {
		rows = 1
	}
	n := num.RoundUp(len(queries), rows)
	factors, sums, limits, hits := scratch.Get[float32](n*f.depth()), scratch.Get[float32](n*f.width), scratch.Get[float32](2*n), scratch.Get[int](2*n)
	state := states.Get().(*[]query)
	defer func() {
		factors.Release()
		sums.Release()
		limits.Release()
		hits.Release()
		states.Put(state)
	}()
	*state = slices.Grow((*state)[:0], len(queries))[:len(queries)]
	p := &pass[T]{f, engine.Pairs[grid.Grid[T]]{Items: queries, Compare: f.distance.Distance}, piece, lists, *state, limits.Data}
	p.begin(factors.Data, rows)

	for start, step := piece.span.Start, f.grain(); start < piece.span.End; start += step {
		end := min(start+step, piece.span.End)
		for first := start; first < end; first += f.width {
			found := asm.Candidates(f.set, sums.Data, hits.Data, factors.Data, p.limits, f.starts[first:], f.panel(first), f.panelSlacks[first/f.width])
			for h := range found {
				if q := hits.Data[2*h]; p.gather(q, first, uint(hits.Data[2*h+1]), sums.Data[h*f.width:]) {
					if err := p.prune(ctx, q); err != nil {
						return err
					}
				}
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if end < piece.span.End {
			meter.Add(int64(len(queries)) * int64(step))
			continue
		}
		for q := range queries {
			if err := p.refine(ctx, q); err != nil {
				return err
			}
		}
		meter.Add(int64(len(queries)) * int64(end-start))
	}
	return nil
}

// begin sketches the queries, and stores −2 times their values in factors.
func (p *pass[T]) begin(factors []float32, rows int) {
	depth := p.depth()
	clear(factors[len(p.Items)/rows*rows*depth:])
	for q := len(p.Items); q < len(p.limits)/2; q++ {
		p.limits[2*q], p.limits[2*q+1] = 0, float32(math.Inf(1)) // padding finds nothing
	}
	p.sketch(p.Items, func(first int, sketches []float32, moments []moment) {
		for i, m := range moments {
			q := first + i
			column := factors[q/rows*rows*depth+q%rows:]
			for half, values := range [...][]float32{sketches[i*depth:][:depth/2], sketches[i*depth+depth/2:][:depth/2]} {
				for k, v := range values {
					if math.Float32bits(v)<<1 < math.Float32bits(smallest)<<1 {
						v = 0
					}
					column[(2*k+half)*rows] = -2 * v
				}
			}
			// The values that were cleared move the sketch, and lower its norm.
			m.slack += 2 * smallest * math.Sqrt(float64(depth))
			p.queries[q] = query{m, math.Inf(1), p.queries[q].candidates[:0], p.firstRoom(p.lists[q].k)}
			p.limits[2*q+1] = float32(m.square * (1 - p.rounding))
			p.setReach(q)
		}
	})
}

// maxRoom bounds the candidates of a query, unless k is larger.
const maxRoom = 1 << 13

// firstRoom weighs the cost of pruning against the candidates that a stale limit
// lets in. Pruning takes k measurements if the sketches are reduced.
func (p *pass[T]) firstRoom(k int) int {
	switch {
	case k >= p.piece.span.Len():
		return maxRoom
	case p.basis != nil:
		return 8*k + 64
	}
	return 2*k + 16
}

// margin is 1 plus the relative error of a measured distance, with some to spare.
func margin[T grid.Float]() float64 { return 1 + 2*num.Tolerance[T]() + 1e-6 }

// setReach follows the limit of query q, and returns its reach.
func (p *pass[T]) setReach(q int) float32 {
	p.limits[2*q] = roundUp(min(p.lists[q].limit, p.queries[q].bound)*p.scale*margin[T]() + p.queries[q].slack)
	return p.limits[2*q]
}

// gather takes in the items of a panel that the kernel has marked in set, and
// reports whether the room is full.
func (p *pass[T]) gather(q, first int, set uint, sums []float32) bool {
	s, reach, base := &p.queries[q], p.limits[2*q], p.limits[2*q+1]
	for ; set != 0; set &= set - 1 {
		j := bits.TrailingZeros(set)
		lower := float32(0)
		if square := sums[j] + base; square > 0 {
			if gap := float32(math.Sqrt(float64(square))) - p.slacks[first+j]; gap > 0 {
				lower = gap
			}
		}
		if lower <= reach && p.piece.holds(first+j) {
			s.candidates = append(s.candidates, newCandidate(lower, first+j))
		}
	}
	return len(s.candidates) >= s.room
}

// upper returns a distance that candidate c does not exceed, if the sketches are whole.
func (p *pass[T]) upper(s *query, c candidate) float64 {
	slack := float64(p.slacks[c.index()])
	least := float64(c.lower()) + slack
	most := math.Sqrt(least*least + 3*p.rounding*(s.square+float64(p.starts[c.index()])))
	return (most + slack + s.slack) * margin[T]() / p.scale
}

// prune makes room among the candidates of query q. Most will be overtaken by
// later ones, so it measures as few as it can.
func (p *pass[T]) prune(ctx context.Context, q int) error {
	s, k := &p.queries[q], p.lists[q].k
	if k < len(s.candidates) && p.basis == nil {
		selectLeast(s.candidates, k)
		bound := 0.0
		for _, c := range s.candidates[:k] {
			if upper := p.upper(s, c); upper > bound {
				bound = upper
			}
		}
		s.bound = min(s.bound, bound)
		if p.discard(q, 0); len(s.candidates) <= s.room-s.room/4 {
			return nil
		}
	}
	if err := p.measureLeast(ctx, q, k); err != nil || len(s.candidates) <= s.room/2 {
		return err
	}
	if s.room < maxRoom {
		s.room *= 2
		return nil
	}
	return p.refine(ctx, q)
}

// refine measures the candidates of query q, in batches that double, until none is left.
func (p *pass[T]) refine(ctx context.Context, q int) error {
	for n := p.lists[q].k; len(p.queries[q].candidates) > 0; n = 2 * min(n, len(p.items)) {
		if err := p.measureLeast(ctx, q, n); err != nil {
			return err
		}
	}
	return nil
}

// measureLeast measures the n candidates of query q with the least bounds.
func (p *pass[T]) measureLeast(ctx context.Context, q, n int) error {
	s, list := &p.queries[q], &p.lists[q]
	n = min(n, len(s.candidates))
	selectLeast(s.candidates, n)
	for _, c := range s.candidates[:n] {
		if c.lower() > p.setReach(q) {
			continue
		}
		d, err := p.Measure(ctx, q, p.items, c.index())
		if err != nil {
			return err
		}
		list.Offer(p.piece.offset+c.index(), d)
	}
	p.discard(q, n)
	return nil
}

// discard drops the first n candidates of query q, and those that are out of reach.
func (p *pass[T]) discard(q, n int) {
	s, last := &p.queries[q], newCandidate(p.setReach(q), 0)|math.MaxUint32
	s.candidates = s.candidates[:copy(s.candidates, s.candidates[n:][:partition(s.candidates[n:], last)])]
}

// partition moves the candidates up to last to the front, and counts them. It is
// Lomuto's scheme, with no branch to mispredict.
func partition(c []candidate, last candidate) (n int) {
	for i, v := range c {
		c[i], c[n] = c[n], v
		if v <= last {
			n++
		}
	}
	return n
}

// selectLeast moves the k least candidates to the front, by quickselect. They are
// all different, so the median of three leaves some on each side.
func selectLeast(c []candidate, k int) {
	for k > 0 && k < len(c) {
		if len(c) <= 4 {
			slices.Sort(c)
			return
		}
		x, y, z := c[len(c)/4], c[len(c)/2], c[3*len(c)/4]
		if n := partition(c, max(min(x, y), min(max(x, y), z))); n <= k {
			c, k = c[n:], k-n
		} else {
			c = c[:n]
		}
	}
}
