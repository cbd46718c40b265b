// Package gram computes the distance matrices of linear metrics from the Gram
// matrix of the items' vectors,
//
//	‖x − y‖² = ‖x‖² + ‖y‖² − 2 x·y
//
// under a running error bound (Higham, Accuracy and Stability of Numerical
// Algorithms, section 3.3). A pair for which that cancels too far is summed by
// differences, and one that is too close even for its vectors goes to the metric.
//
// The items are not centred, since an entry must depend on its two items alone.
package gram

import (
	"context"
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
)

const (
	// maxLen is the longest item that goes into panels, each of which is padded to
	// many items.
	maxLen = 1 << 18
	// A block is so many panels by so many, and goes through the vectors in slices
	// of sliceLen values. Those of one side take 200 kB on AVX2, and stay in L2.
	blockPanels, sliceLen = 4, 512
)

// A Packer prepares items of one shape.
type Packer[T grid.Float] struct {
	engine.Embedding[T]
	distance engine.Distance[T]
	set      isa.Set
	width    int // the items in a panel
}

// New returns the packer for items like first, or nil if d is not linear or they
// are too long. That depends on their shape alone, since it changes the last
// bits of an entry.
func New[T grid.Float](d engine.Distance[T], first grid.Grid[T]) (*Packer[T], error) {
	embed := engine.Of(d).Embedding
	if embed == nil || len(first.Data) > maxLen {
		return nil, nil
	}
	embedding, err := embed(first)
	if err != nil || embedding.Len == 0 || embedding.Len > 2*maxLen {
		return nil, err
	}
	set := isa.Selected()
	return &Packer[T]{embedding, d, set, asm.PanelWidth[T](set)}, nil
}

// Footprint returns the bytes that a prepared item takes.
func (p *Packer[T]) Footprint(grid.Grid[T]) float64 { return float64(p.Len*num.SizeOf[T]() + 3*8) }

// A batch holds value k of item i at k·width + i%width of its panel.
type batch[T grid.Float] struct {
	*Packer[T]
	engine.Pairs[grid.Grid[T]]
	panels []T
	norms  []float64 // squared
	// A squared distance from the product is accurate if it exceeds the sum of
	// its items' limits, and a distance from the differences if it reaches the sum
	// of their floors.
	limits, floors []float64
}

// Prepare is that of [engine.Capabilities].
func (p *Packer[T]) Prepare(ctx context.Context, items []grid.Grid[T], threads int, _ func()) (engine.Batch, error) {
	padded := num.RoundUp(len(items), p.width)
	b := &batch[T]{
		Packer: p, Pairs: engine.Pairs[grid.Grid[T]]{Items: items, Compare: p.distance.Distance},
		panels: scratch.Aligned[T](padded * p.Len),
		norms:  make([]float64, padded), limits: make([]float64, padded), floors: make([]float64, padded),
	}
	return b, engine.EachSpan(ctx, threads, len(items), p.width, func(span engine.Span) error {
		b.pack(span)
		b.bound(span)
		return nil
	})
}

// slice returns the values from k on, up to sliceLen of them, of the panel that
// starts with item i.
func (b *batch[T]) slice(i, k int) []T {
	return b.panels[i*b.Len:][k*b.width : min(k+sliceLen, b.Len)*b.width]
}

// pack fills the panel of the items in span.
func (b *batch[T]) pack(span engine.Span) {
	group := isa.Lanes[T](b.set)
	vectors := scratch.Get[T](group * b.Len)
	defer vectors.Release()
	for first := span.Start; first < span.End; first += group {
		n := min(group, span.End-first)
		for i, item := range b.Items[first:][:n] {
			b.Apply(vectors.Data[i*b.Len:][:b.Len], item.Data)
		}
		asm.TransposeAny(b.set, b.panels[span.Start*b.Len+first-span.Start:], vectors.Data, n, b.Len, b.width, b.Len)
	}
}

// bound finds the norms, limits and floors of the panel of the items in span.
//
// Each addition in x·y errs by at most u times its partial sum, and a partial sum
// is at most the mean of those of x·x and y·y. With S the total of an item's own
// partial sums, 2 x·y is thus within u(Sx + Sy). The norms err likewise, but with
// the u of float64. So d² errs by at most Px + Py, where P = (u + u₆₄)(S + 4‖x‖²)
// also covers unfused products and the last two additions.
//
// The vectors themselves move d by at most Ex + Ey = E. The relative error of d
// is then P/2d² + E/d ≤ P/2d² + E²/2td² + t/2, which is within the tolerance t
// where d² ≥ P/t + 2(Ex² + Ey²)/t². With E = 0, d² ≥ P/2t is enough.
//
// The differences err by (sliceLen/2 + 4)u/2 in d, which is under t/4. That leaves
// 3t/4 for E/d.
func (b *batch[T]) bound(span engine.Span) {
	w := b.width
	part := scratch.Get[float64](2 * w)
	defer part.Release()
	norms, partials := b.norms[span.Start:][:w], b.limits[span.Start:][:w]
	for k := 0; k < b.Len; k += sliceLen {
		asm.PanelNorms(b.set, part.Data[:w], part.Data[w:], b.slice(span.Start, k))
		for j := range w {
			norms[j] += part.Data[j]
			partials[j] += part.Data[w+j] + norms[j]
		}
	}
	t := 0.99 * num.Tolerance[T]() // the rest is for terms of second order
	underflow := float64(b.Len) * float64(num.SmallestNormal[T]()) / num.Epsilon[T]()
	for i := span.Start; i < span.End; i++ {
		p := (num.Epsilon[T]() + num.Epsilon[float64]()) / 2 * (b.limits[i] + 4*b.norms[i])
		b.limits[i], b.floors[i] = p/(2*t)+underflow, math.Sqrt(underflow)
		if b.Error != 0 {
			e := b.Error * math.Sqrt(b.SquaredNorm(b.set, b.Items[i].Data))
			b.limits[i] += p/(2*t) + 2*(e/t)*(e/t)
			b.floors[i] += e / (0.75 * t)
		}
		if !(b.norms[i] <= num.Pick[T](math.MaxFloat32, math.MaxFloat64)/8) {
			b.limits[i] = math.Inf(1) // a product could overflow
		}
	}
	for i := span.End; i < span.Start+w; i++ {
		b.limits[i] = math.Inf(-1) // padding is never refused
	}
}

// A filler computes one tile.
type filler[T grid.Float] struct {
	*batch[T]
	columns *batch[T]
	tile    engine.Tile
	part    []T       // for one pair of panels
	roots   []float64 // likewise
}

// Fill implements [engine.Batch].
func (b *batch[T]) Fill(ctx context.Context, tile engine.Tile, columns engine.Batch, _ int) error {
	w, side := b.width, blockPanels*b.width
	sums, roots := scratch.Get[T](side*side+w*w), scratch.Get[float64](w*w)
	defer sums.Release()
	defer roots.Release()
	f := filler[T]{b, columns.(*batch[T]), tile, sums.Data[side*side:], roots.Data}
	for top := tile.Rows.Start / w * w; top < tile.Rows.End; top += side {
		for left := tile.Columns.Start / w * w; left < tile.Columns.End; left += side {
			if err := f.block(ctx, sums.Data, top, left); err != nil {
				return err
			}
		}
	}
	return nil
}

// block computes the entries of the block whose corner is at top and left.
func (f *filler[T]) block(ctx context.Context, all []T, top, left int) error {
	w, side, step := f.width, blockPanels*f.width, asm.PanelRows(f.set)
	for k := 0; k < f.Len; k += sliceLen {
		if err := ctx.Err(); err != nil {
			return err
		}
		for i := top; i < min(top+side, f.tile.Rows.End); i += w {
			rows := engine.Span{Start: max(i, f.tile.Rows.Start/step*step), End: min(i+w, num.RoundUp(f.tile.Rows.End, step))}
			for j := left; j < min(left+side, f.tile.Columns.End); j += w {
				if f.tile.Upper && j < i {
					continue
				}
				sums := all
				if f.Len > sliceLen {
					sums = all[(i-top)*side+(j-left)*w:]
				}
				sums = sums[:rows.Len()*w]
				f.multiply(sums, i, rows.Start-i, j, k)
				if k+sliceLen < f.Len {
					continue
				}
				if err := f.finish(ctx, sums, rows, j); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// multiply takes one slice of −2 x·y into sums, for the panels at i and j, less
// the first rows. Each slice is summed apart, which keeps the partial sums few.
func (f *filler[T]) multiply(sums []T, i, skip, j, k int) {
	x, y := f.slice(i, k)[skip:], f.columns.slice(j, k)
	if k == 0 {
		clear(sums)
		asm.PanelProduct(f.set, sums, x, y, -2)
		return
	}
	part := f.part[:len(sums)]
	clear(part)
	asm.PanelProduct(f.set, part, x, y, 2)
	asm.Sub(f.set, sums, sums, part)
}

// finish stores the distances between rows and the panel of columns at j.
func (f *filler[T]) finish(ctx context.Context, sums []T, rows engine.Span, j int) error {
	w, tile := f.width, f.tile
	tile.Rows = engine.Span{Start: max(rows.Start, tile.Rows.Start), End: min(rows.End, tile.Rows.End)}
	tile.Columns = engine.Span{Start: max(j, tile.Columns.Start), End: min(j+w, tile.Columns.End)}
	tile.Data = tile.Data[(tile.Rows.Start-f.tile.Rows.Start)*tile.Stride+tile.Columns.Start-f.tile.Columns.Start:]
	dst, stride := tile.Data, tile.Stride
	ragged := tile.Columns.Len() < w || tile.Upper && j < rows.End
	if ragged {
		dst, stride = f.roots, w
	}
	refused := asm.PanelRoots(f.set, dst, stride, sums[(tile.Rows.Start-rows.Start)*w:],
		f.norms[tile.Rows.Start:tile.Rows.End], f.limits[tile.Rows.Start:], f.columns.norms[j:j+w], f.columns.limits[j:]) < 0
	for i := tile.Rows.Start; i < tile.Rows.End && (ragged || refused); i++ {
		first, entries := tile.Needed(i)
		if ragged {
			copy(entries, f.roots[(i-tile.Rows.Start)*w+first-j:])
		}
		if refused {
			if err := f.redo(ctx, entries, i, first); err != nil {
				return err
			}
		}
	}
	return nil
}

// redo replaces the refused entries of row i, which start at a column and lie in
// one panel.
func (f *filler[T]) redo(ctx context.Context, entries []float64, i, first int) (err error) {
	var memory [48]float64 // the widest panel
	var squares []float64
	for c, d := range entries {
		if d >= 0 {
			continue
		}
		j := first + c
		if squares == nil {
			squares = memory[:f.width]
			f.differences(squares, i, j-j%f.width)
		}
		if d = math.Sqrt(squares[j%f.width]); !(d >= f.floors[i]+f.columns.floors[j] && d <= math.MaxFloat64) {
			if d, err = f.Measure(ctx, i, f.columns.Items, j); err != nil {
				return err
			}
		}
		entries[c] = d
	}
	return nil
}

// differences adds to squares the Σ(x − y)² between row i and the panel at j.
func (f *filler[T]) differences(squares []float64, i, j int) {
	for k := 0; k < f.Len; k += sliceLen {
		asm.RowDistances(f.set, f.part, f.slice(i-i%f.width, k)[i%f.width:], f.columns.slice(j, k))
		for c := range squares {
			squares[c] += float64(f.part[c])
		}
	}
}
