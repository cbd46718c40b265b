package search

// The search of a filter. A group of queries meets one panel after another, and the metric
// measures each item whose lower bound is within a query's reach while it is in cache.
//
// Most of the k nearest so far would be overtaken by later items. So the reach is a guess
// at the final k-th distance, from the sample that has been seen (as in the selection of
// Floyd and Rivest, 1975). The few queries whose guess proves too low are searched again
// without one.

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
)

// A query is the state of the search for one item.
type query struct {
	moment
	number int // in its group
	list   *List
	guess  float64
	// known holds, ascending, the items that an earlier pass has left on the list.
	known []int
}

// A pass takes some queries of a group through a piece.
type pass[T grid.Float] struct {
	*filter[T]
	engine.Pairs[grid.Grid[T]] // the group
	piece                      piece[T]
	queries                    []query
	// limits holds two values for each query: its reach, which is how far an exact
	// sketch may lie from its own and still count, and ‖q‖²(1 − rounding).
	limits []float32
}

// search offers to the list of each query every item of a piece that may belong on it.
func (f *filter[T]) search(ctx context.Context, queries []grid.Grid[T], piece piece[T], lists []List, meter *engine.Meter) error {
	p := &pass[T]{filter: f, Pairs: engine.Pairs[grid.Grid[T]]{Items: queries, Compare: f.distance.Distance}, piece: piece, queries: make([]query, len(queries))}
	for i := range p.queries {
		p.queries[i] = query{number: i, list: &lists[i], guess: math.Inf(1)}
	}
	if err := p.run(ctx, true, meter); err != nil {
		return err
	}
	if p.queries = slices.DeleteFunc(p.queries, func(q query) bool { return q.list.limit <= q.guess }); len(p.queries) == 0 {
		return nil
	}
	for i := range p.queries {
		q := &p.queries[i]
		for _, n := range q.list.kept {
			q.known = append(q.known, n.Index)
		}
		slices.Sort(q.known)
		q.guess = math.Inf(1)
	}
	return p.run(ctx, false, new(engine.Meter))
}

// run multiplies the queries by each panel. It may guess each time that it has seen half
// as many items again.
func (p *pass[T]) run(ctx context.Context, guessing bool, meter *engine.Meter) error {
	rows := p.rows
	if len(p.queries) == 1 {
		rows = 1
	}
	n := num.RoundUp(len(p.queries), rows)
	factors, sums, limits, hits := scratch.Get[float32](n*p.depth()), scratch.Get[float32](n*p.width), scratch.Get[float32](2*n), scratch.Get[int](2*n)
	defer factors.Release()
	defer sums.Release()
	defer limits.Release()
	defer hits.Release()
	p.limits = limits.Data
	p.begin(factors.Data, rows)

	span := p.piece.span
	for first, reported, guessAt := span.Start, span.Start, 0; first < span.End; first += p.width {
		found := asm.Candidates(p.set, sums.Data, hits.Data, factors.Data, p.limits, p.starts[first:], p.panel(first), p.panelSlacks[first/p.width])
		if err := p.refine(ctx, first, hits.Data[:2*found], sums.Data); err != nil {
			return err
		}
		end := min(first+p.width, span.End)
		if seen := end - span.Start; guessing && seen >= guessAt && end < span.End {
			p.guess(float64(seen) / float64(span.Len()))
			guessAt = seen + seen/2
		}
		if end-reported >= p.grain() || end == span.End {
			meter.Add(int64(len(p.queries)) * int64(end-reported))
			reported = end
		}
	}
	return nil
}

// begin sketches the queries, and stores −2 times their values in factors.
func (p *pass[T]) begin(factors []float32, rows int) {
	depth, values := p.depth(), make([][]T, len(p.queries))
	for q := range values {
		values[q] = p.Items[p.queries[q].number].Data
	}
	clear(factors[len(values)/rows*rows*depth:])
	for q := len(values); q < len(p.limits)/2; q++ {
		p.limits[2*q], p.limits[2*q+1] = 0, float32(math.Inf(1)) // padding finds nothing
	}
	p.sketch(values, func(first int, sketches []float32, moments []moment) {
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
			p.queries[q].moment, p.limits[2*q+1] = m, float32(m.square*(1-p.rounding))
			p.setReach(q)
		}
	})
}

// margin is 1 plus the relative error of a measured distance, with some to spare.
func margin[T grid.Float]() float64 { return 1 + 2*num.Tolerance[T]() + 1e-6 }

// setReach follows the limit and the guess of query q, and returns its reach.
func (p *pass[T]) setReach(q int) float32 {
	s := &p.queries[q]
	p.limits[2*q] = roundUp(min(s.list.limit, s.guess)*p.scale*margin[T]() + s.slack)
	return p.limits[2*q]
}

// refine measures the places of a panel that the kernel has marked for each query in hits.
func (p *pass[T]) refine(ctx context.Context, first int, hits []int, sums []float32) error {
	var wanted uint
	for h := 1; h < len(hits); h += 2 {
		wanted |= uint(hits[h])
	}
	for ; wanted != 0; wanted &= wanted - 1 {
		place := first + bits.TrailingZeros(wanted)
		asm.Prefetch(p.set, p.values[place][:min(len(p.origin), fetched)])
	}
	if p.plain {
		p.sift(first, hits)
	}
	for h := 0; h < len(hits); h, sums = h+2, sums[p.width:] {
		q, set := hits[h], uint(hits[h+1])
		if p.queries[q].list.k < p.width && bits.OnesCount(set) > 2 { // The nearest may put the others out of reach.
			least := bits.TrailingZeros(set)
			for rest := set; rest != 0; rest &= rest - 1 {
				if j := bits.TrailingZeros(rest); sums[j] < sums[least] {
					least = j
				}
			}
			if err := p.measure(ctx, q, first+least, sums[least]); err != nil {
				return err
			}
			set &^= 1 << least
		}
		for ; set != 0; set &= set - 1 {
			j := bits.TrailingZeros(set)
			if err := p.measure(ctx, q, first+j, sums[j]); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// sift unmarks the candidates that the bare kernel shows to be too far, which are most.
// No branch waits for its result, so one call overlaps the next.
func (p *pass[T]) sift(first int, hits []int) {
	values := p.values[first:]
	for h := 0; h < len(hits); h += 2 {
		s := &p.queries[hits[h]]
		x, most, kept := p.Items[s.number].Data, min(s.list.limit, s.guess)*margin[T](), uint(0)
		if most = most*most + p.underflow; !(most < largest*largest) {
			continue // A sum that overflows shows nothing.
		}
		for set := uint(hits[h+1]); set != 0; set &= set - 1 {
			var bit uint
			if float64(asm.SquaredDistance(p.set, x, values[bits.TrailingZeros(set)])) <= most {
				bit = set & -set
			}
			kept |= bit
		}
		hits[h+1] = int(kept)
	}
}

// measure offers the item at a place to query q, unless the kernel's sum puts it out of reach.
func (p *pass[T]) measure(ctx context.Context, q, place int, sum float32) (err error) {
	if reach := p.limits[2*q] + p.slacks[place]; sum >= reach*reach-p.limits[2*q+1] {
		return nil
	}
	s := &p.queries[q]
	if p.piece.Removed != nil && p.piece.Removed(p.itemAt(place)) {
		return nil
	}
	d, ok := p.Between(p.Items[s.number].Data, p.values[place])
	if !ok {
		d, err = p.Measure(ctx, s.number, p.items, p.itemAt(place))
	}
	if err != nil || d > s.list.limit || d > s.guess {
		return err
	}
	index := p.piece.offset + p.itemAt(place)
	if _, known := slices.BinarySearch(s.known, index); !known {
		if s.list.insert(Neighbor{index, d}); s.list.limit < s.guess {
			p.setReach(q)
		}
	}
	return nil
}

// guess lowers the reach of each query, once it has seen a share of the piece. How many of
// its k nearest are among those is binomial, so the item whose rank lies three deviations
// above the mean is nearly always beyond them.
func (p *pass[T]) guess(share float64) {
	k := p.queries[0].list.k
	mean := float64(k) * share
	rank := int(min(mean+3*math.Sqrt(mean*(1-share))+2, float64(p.piece.span.Len())))
	if rank >= k || k >= p.piece.span.Len() {
		return
	}
	own := engine.Span{Start: p.piece.offset, End: p.piece.offset + len(p.items)}
	distances := make([]uint64, 0, k) // Their bits sort as they do.
	for q := range p.queries {
		s := &p.queries[q]
		distances = distances[:0]
		for _, n := range s.list.kept {
			if n.Index >= own.Start && n.Index < own.End { // The others are no sample of this piece.
				distances = append(distances, n.key()>>1)
			}
		}
		if len(distances) >= rank {
			s.guess = min(s.guess, math.Float64frombits(quickselect(distances, rank-1)))
			p.setReach(q)
		}
		if kept := s.list.kept; len(kept) < k { // It is no heap yet, and need not become one for these.
			s.list.kept = slices.DeleteFunc(kept, func(n Neighbor) bool { return n.Distance > s.guess && n.Index >= own.Start && n.Index < own.End })
		}
	}
}

// quickselect returns the key that sorting would put at index k (Hoare, 1961).
func quickselect(keys []uint64, k int) uint64 {
	for {
		x, y, z := keys[len(keys)/4], keys[len(keys)/2], keys[3*len(keys)/4]
		pivot := max(min(x, y), min(max(x, y), z))
		less := partition(keys, pivot)
		if k < less {
			keys = keys[:less]
			continue
		}
		upTo := less + partition(keys[less:], pivot+1)
		if k < upTo {
			return pivot
		}
		keys, k = keys[upTo:], k-upTo
	}
}

// partition moves the keys below pivot to the front, and counts them. It is Lomuto's
// scheme, with no branch to mispredict.
func partition(keys []uint64, pivot uint64) (n int) {
	for i, key := range keys {
		keys[i], keys[n] = keys[n], key
		if key < pivot {
			n++
		}
	}
	return n
}
