package pairwise

import (
	"context"
	"math"
	"unsafe"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

// A precision holds what the error bounds need to know of a type.
type precision struct {
	epsilon   float64 // the gap between 1 and the next value
	tiny      float64 // the least normal value
	tolerance float64 // the relative error that a distance may have
}

func precisionOf[T grid.Float]() precision {
	if unsafe.Sizeof(T(0)) == 4 {
		return precision{0x1p-23, 0x1p-126, 1e-4}
	}
	return precision{0x1p-52, 0x1p-1022, 1e-9}
}

const (
	// maxEmbedded is the longest vector that goes into panels, each of which is
	// padded to many items.
	maxEmbedded = 1 << 18
	// sumDepth is how many terms are added in T before the sum moves to float64.
	// It costs a distance at most 2e-5 in float32.
	sumDepth = 512
)

// matrixSource returns the fastest source for items like first. The choice
// depends on their shape alone, since it changes the last bits of an entry.
func matrixSource[T grid.Float](d metric.Distance[T], first grid.Grid[T]) (source[T], error) {
	linear := engine.Of(d)
	if linear.Embedding == nil || len(first.Data) > maxEmbedded {
		return sourceOf(d), nil
	}
	embedding, err := linear.Embedding(first)
	if err != nil || embedding.Len > 2*maxEmbedded {
		return sourceOf(d), err
	}
	set, size := isa.Selected(), float64(len(first.Data))
	e := &embedder[T]{embedding, d, set, max(2*isa.Lanes[T](set), 4)}
	footprint := func(grid.Grid[T]) float64 { return bytesOf[T](embedding.Len + 2) }
	return source[T]{prepare: e.prepare, footprint: footprint, firstBudget: size * (1 << 28)}, nil
}

// An embedder computes a linear metric from the differences of the items'
// vectors. That is twice the work of a product, but nothing cancels, and no
// centre is needed that would make an entry depend on other items.
type embedder[T grid.Float] struct {
	engine.Embedding[T]
	distance metric.Distance[T]
	set      isa.Set
	width    int // the items in a panel
}

// An embedded batch holds value k of item i at index k*width+i%width of its panel.
type embedded[T grid.Float] struct {
	*embedder[T]
	items  []grid.Grid[T]
	panels []T
	// Two vectors give their distance to tolerance if it is at least the sum of
	// their reaches. Closer items are compared directly.
	reach []float64
}

func (e *embedder[T]) prepare(ctx context.Context, items []grid.Grid[T], threads int, _ func()) (engine.Batch, error) {
	b := &embedded[T]{e, items, scratch.Aligned[T](ceilDiv(len(items), e.width) * e.width * e.Len), make([]float64, len(items))}
	const group = 8 // items that are written to a panel together, to fill its cache lines
	return b, eachSpan(ctx, threads, len(items), e.width, func(span Span) error {
		vectors := scratch.Get[T](group * e.Len)
		defer vectors.Release()
		for first := span.Start; first < span.End; first += group {
			n := min(group, span.End-first)
			for i, item := range items[first:][:n] {
				e.Apply(vectors.Data[i*e.Len:][:e.Len], item.Data)
				b.reach[first+i] = e.reachOf(item.Data)
			}
			transpose(b.panel(span.Start)[first-span.Start:], e.width, vectors.Data, e.Len, n, e.Len)
		}
		return nil
	})
}

// reachOf allows for squares that underflow, and leaves a quarter of the
// tolerance to the sum.
func (e *embedder[T]) reachOf(x []T) float64 {
	p := precisionOf[T]()
	underflow := math.Sqrt(float64(max(e.Len, len(x))) * p.tiny / p.epsilon)
	if e.Error == 0 {
		return underflow
	}
	return underflow + e.Error*(math.Sqrt(float64(asm.Dot(e.set, x, x)))+underflow)/(0.75*p.tolerance)
}

// panel returns the panel that starts with item i.
func (b *embedded[T]) panel(i int) []T { return b.panels[i*b.Len:][:b.width*b.Len] }

// cacheValues bounds the part of the rows that is reused, from L2, for every
// panel of columns.
const cacheValues = 1 << 16

// Fill adds up the squares in the tile itself, a band of rows at a time.
func (b *embedded[T]) Fill(ctx context.Context, tile engine.Tile, columns engine.Batch, _ int) error {
	other, w := columns.(*embedded[T]), b.width
	part := scratch.Get[T](w * w)
	defer part.Release()
	height := min(cacheValues/min(b.Len, sumDepth), 256) / w * w
	for top := tile.Rows.Start / w * w; top < tile.Rows.End; top += height {
		band := Span{max(top, tile.Rows.Start), min(top+height, tile.Rows.End)}
		for k := 0; k < b.Len; k += sumDepth {
			for j := tile.Columns.Start / w * w; j < tile.Columns.End; j += w {
				if err := ctx.Err(); err != nil {
					return err
				}
				piece := other.panel(j)[k*w : min(k+sumDepth, b.Len)*w]
				for i := top; i < band.End && (!tile.Upper || i <= j); i += w {
					// The kernel takes rows in fours.
					rows := Span{max(i, band.Start&^3), min(i+w, (band.End+3)&^3)}
					asm.SquaredDistances(b.set, part.Data[:rows.Len()*w], b.panel(i)[k*w+rows.Start-i:], piece)
					gather(tile, part.Data, Region{rows, Span{j, j + w}}, k == 0)
				}
			}
		}
		if err := b.takeRoots(ctx, tile, band, other); err != nil {
			return err
		}
	}
	return nil
}

// gather adds part, which covers region, to the entries of tile, or starts them.
func gather[T grid.Float](tile engine.Tile, part []T, region Region, start bool) {
	left, right := max(region.Columns.Start, tile.Columns.Start), min(region.Columns.End, tile.Columns.End)
	for i := max(region.Rows.Start, tile.Rows.Start); i < min(region.Rows.End, tile.Rows.End); i++ {
		entries := rowOf(tile, i)[left-tile.Columns.Start : right-tile.Columns.Start]
		sums := part[(i-region.Rows.Start)*region.Columns.Len()+left-region.Columns.Start:][:len(entries)]
		if start {
			for c, sum := range sums {
				entries[c] = float64(sum)
			}
			continue
		}
		for c, sum := range sums {
			entries[c] += float64(sum)
		}
	}
}

// takeRoots turns the squares in some rows of tile into distances.
func (b *embedded[T]) takeRoots(ctx context.Context, tile engine.Tile, rows Span, other *embedded[T]) (err error) {
	for i := rows.Start; i < rows.End; i++ {
		first := firstColumn(tile, i)
		entries, reach := rowOf(tile, i)[first-tile.Columns.Start:], b.reach[i]
		for c, otherReach := range other.reach[first:][:len(entries)] {
			d := math.Sqrt(entries[c])
			if !(d >= reach+otherReach && d <= math.MaxFloat64) {
				if d, err = measure(ctx, b.distance, b.items, other.items, i, first+c); err != nil {
					return err
				}
			}
			entries[c] = d
		}
	}
	return nil
}
