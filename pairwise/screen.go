package pairwise

import (
	"context"
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

// A screen searches under a linear metric. A product of sketches,
//
//	‖q − g‖² = ‖q‖² + ‖g‖² − 2 q·g
//
// bounds every distance from both sides, and the metric itself settles the few
// items that the bounds cannot rule out. The gallery's sketches take 16 bits a
// value, so that one query reads a fraction of the gallery's memory.
type screen[T grid.Float] struct {
	sketcher[T]
	distance metric.Distance[T]
	gallery  []grid.Grid[T]
	width    int // the items in a panel
	// rounding bounds the error of the product, relative to ‖q‖² + ‖g‖².
	rounding float64

	panels   [][]float32
	starts   []float32 // ‖g‖²(1 − rounding), and +Inf in the padding
	sketches []sketch
	slacks   []float64 // the greatest in each panel
}

const (
	// minScreened is the smallest gallery that repays sketching a query.
	minScreened = 16
	// screenRows is how many queries the kernel takes, and screenDepth how many
	// values of each: that much of a panel stays in L1.
	screenRows, screenDepth = 8, 256
)

func newScreen[T grid.Float](ctx context.Context, d metric.Distance[T], e engine.Embedding[T], gallery []grid.Grid[T], threads int, m *meter) (searcher[T], error) {
	s := &screen[T]{sketcher: newSketcher(e, gallery), distance: d, gallery: gallery}
	s.width = 3 * isa.Lanes[float32](s.set)
	s.rounding = float64(screenDepth+2*ceilDiv(s.depth, screenDepth)+8) * 0x1p-24
	panels, words := ceilDiv(len(gallery), s.width), s.width*s.depth/2
	s.panels = slices.Collect(slices.Chunk(scratch.Aligned[float32](panels*words), words))
	s.starts = slices.Repeat([]float32{float32(math.Inf(1))}, panels*s.width)
	s.sketches, s.slacks = make([]sketch, len(gallery)), make([]float64, panels)
	return s, eachSpan(ctx, threads, len(gallery), 4*s.width, func(span Span) error {
		for j := span.Start; j < span.End; j++ {
			p := j / s.width
			s.sketches[j] = s.sketch(gallery[j].Data, func(vector []T) (kept, lost float64) {
				return packItem(s.panels[p][j%s.width:], s.width, vector)
			})
			s.starts[j] = float32(s.sketches[j].square * (1 - s.rounding))
			s.slacks[p] = max(s.slacks[p], s.sketches[j].slack)
		}
		m.add(int64(span.Len()))
		return nil
	})
}

// Grain keeps a group of queries in L2 where they are short, and within 32 MB
// where they are long.
func (s *screen[T]) Grain() (queries, items int) {
	queries = min(max(1<<17/s.depth, 64), 512, max(1<<23/s.depth, screenRows))
	return queries &^ (screenRows - 1), ceilDiv(1<<19/s.width, s.depth) * s.width
}

// A screening is a group of queries, sketched for a screen.
type screening[T grid.Float] struct {
	*screen[T]
	queries []grid.Grid[T]
	rows    int // the queries that are interleaved: 1 or screenRows
	packed  scratch.Buffer[float32]
	own     []sketch
}

func (s *screen[T]) Begin(ctx context.Context, queries []grid.Grid[T], threads int) (scanner, error) {
	g := &screening[T]{screen: s, queries: queries, rows: screenRows, own: make([]sketch, len(queries))}
	if len(queries) == 1 {
		g.rows = 1
	}
	g.packed = scratch.Get[float32](ceilDiv(len(queries), g.rows) * g.rows * s.depth)
	clear(g.packed.Data[len(queries)/g.rows*g.rows*s.depth:])
	return g, eachSpan(ctx, threads, len(queries), g.rows, func(span Span) error {
		for q := span.Start; q < span.End; q++ {
			g.own[q] = s.sketch(queries[q].Data, func(vector []T) (kept, lost float64) {
				return packQuery(g.packed.Data[span.Start*s.depth+q-span.Start:], g.rows, vector)
			})
		}
		return nil
	})
}

func (g *screening[T]) end() { g.packed.Release() }

func (g *screening[T]) scan(ctx context.Context, part Span, lists []shortlist, _ int, m *meter) error {
	padded := len(g.packed.Data) / g.depth
	out, least := scratch.Get[float32](padded*g.width), scratch.Get[float32](padded)
	defer out.Release()
	defer least.Release()
	sieves := make([]sieve, len(lists))
	for q := range sieves {
		sieves[q] = newSieve(&lists[q], g.own[q], g.scale, g.rounding, precisionOf[T]().tolerance)
	}
	for first := part.Start; first < part.End; first += g.width {
		if err := ctx.Err(); err != nil {
			return err
		}
		p, items := first/g.width, g.sketches[first:min(first+g.width, part.End)]
		g.multiply(out.Data, least.Data, p)
		for q := range sieves {
			s := &sieves[q]
			if float64(least.Data[q]) > s.threshold(g.slacks[p]) {
				continue
			}
			s.sift(out.Data[q*g.width:], items, first, g.slacks[p])
			if s.full() {
				if err := g.settle(ctx, s, q); err != nil {
					return err
				}
			}
		}
		m.add(int64(len(lists) * len(items)))
	}
	for q := range sieves {
		if err := g.settle(ctx, &sieves[q], q); err != nil {
			return err
		}
	}
	return nil
}

// multiply stores ‖g‖²(1 − rounding) − 2 q·g for every query and each item of
// panel p, and each query's least.
func (g *screening[T]) multiply(out, least []float32, p int) {
	for k := 0; k < g.depth; k += screenDepth {
		piece := g.panels[p][k/2*g.width : min(k+screenDepth, g.depth)/2*g.width]
		for q := 0; q < len(least); q += g.rows {
			start, stride := out[q*g.width:], g.width
			if k == 0 {
				start, stride = g.starts[p*g.width:], 0
			}
			asm.Screen(g.set, out[q*g.width:], least[q:q+g.rows], start, stride, g.packed.Data[q*g.depth+k*g.rows:], piece)
		}
	}
}

// settle measures the candidates of query q, the most promising first, until
// the rest are ruled out.
func (g *screening[T]) settle(ctx context.Context, s *sieve, q int) error {
	for _, candidate := range s.drain() {
		if candidate.Distance > s.list.limit {
			break
		}
		d, err := measure(ctx, g.distance, g.queries, g.gallery, q, candidate.Index)
		if err != nil {
			return err
		}
		s.list.offer(Neighbor{candidate.Index, d})
	}
	s.tighten()
	return nil
}
