package pairwise

import (
	"context"
	"math"
	"unsafe"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/isa"
	"github.com/simdist/simdist/internal/scratch"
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
	linear, ok := engine.Of[T](d).(engine.Linear[T])
	if !ok || len(first.Data) > maxEmbedded {
		return sourceOf(d), nil
	}
	embedding, err := linear.Embedding(first)
	if err != nil || embedding.Len > 2*maxEmbedded {
		return sourceOf(d), err
	}
	set, size := isa.Selected(), float64(len(first.Data))
	e := &embedder[T]{embedding, d, set, max(2*isa.Lanes[T](set), 4)}
	return source[T]{prepare: e.prepare, growth: float64(embedding.Len+2) / size, firstBudget: size * (1 << 28)}, nil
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

// An embedded batch holds value k of item i at panel(i/width)[k*width+i%width].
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
	p := precisionOf[T]()
	underflow := math.Sqrt(float64(max(e.Len, len(items[0].Data))) * p.tiny / p.epsilon)
	return b, eachSpan(ctx, threads, len(items), lanes, func(_ int, span Span) error {
		vector := scratch.Get[T](e.Len)
		defer vector.Release()
		for i := span.Start; i < span.End; i++ {
			x := items[i].Data
			e.Apply(vector.Data, x)
			column := b.panel(i / e.width)[i%e.width:]
			for k, v := range vector.Data {
				column[k*e.width] = v
			}
			b.reach[i] = underflow
			if e.Error > 0 {
				b.reach[i] += e.Error * (math.Sqrt(float64(asm.Dot(e.set, x, x))) + underflow) / (0.75 * p.tolerance)
			}
		}
		return nil
	})
}

func (b *embedded[T]) panel(p int) []T { return b.panels[p*b.width*b.Len:][:b.width*b.Len] }

// cacheValues bounds the part of the rows that is reused, from L2, for every
// panel of columns.
const cacheValues = 1 << 16

func (b *embedded[T]) Fill(ctx context.Context, tile engine.Tile, columns engine.Batch, _ int) error {
	other, w := columns.(*embedded[T]), b.width
	part, sums := scratch.Get[T](w*w), scratch.Get[float64](w*w)
	defer part.Release()
	defer sums.Release()
	band := max(cacheValues/(w*b.Len), 1) * w
	for top := tile.Rows.Start / w * w; top < tile.Rows.End; top += band {
		for j := tile.Columns.Start / w * w; j < tile.Columns.End; j += w {
			if err := ctx.Err(); err != nil {
				return err
			}
			for i := top; i < min(top+band, tile.Rows.End) && (!tile.Upper || i <= j); i += w {
				// The kernel takes rows in fours.
				rows := Span{max(i, tile.Rows.Start&^3), min(i+w, (tile.Rows.End+3)&^3)}
				b.square(sums.Data[:rows.Len()*w], part.Data, b.panel(i / w)[rows.Start-i:], other.panel(j/w))
				if err := b.store(tile, other, sums.Data, rows, j); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// square stores in sums the squared distances between two panels.
func (b *embedded[T]) square(sums []float64, part, rows, columns []T) {
	clear(sums)
	part = part[:len(sums)]
	for at, step := 0, sumDepth*b.width; at < len(columns); at += step {
		asm.SquaredDistances(b.set, part, rows[at:], columns[at:min(at+step, len(columns))])
		for i, v := range part {
			sums[i] += float64(v)
		}
	}
}

// store turns the sums for rows, and the panel of columns from left, into the
// entries that tile needs.
func (b *embedded[T]) store(tile engine.Tile, other *embedded[T], sums []float64, rows Span, left int) (err error) {
	right := min(left+b.width, tile.Columns.End)
	for i := max(rows.Start, tile.Rows.Start); i < min(rows.End, tile.Rows.End); i++ {
		first := min(max(left, firstColumn(tile, i)), right)
		reaches, reach := other.reach[first:right], b.reach[i]
		squares := sums[(i-rows.Start)*b.width+first-left:][:len(reaches)]
		entries := tile.Data[(i-tile.Rows.Start)*tile.Stride+first-tile.Columns.Start:][:len(reaches)]
		for c, square := range squares {
			entries[c] = math.Sqrt(square)
		}
		for c, d := range entries {
			if !(d >= reach+reaches[c] && d <= math.MaxFloat64) {
				if entries[c], err = measure(b.distance, b.items, other.items, i, first+c); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
