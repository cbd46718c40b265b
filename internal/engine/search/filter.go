package search

// Exact k-NN by filter and refine (Seidl and Kriegel, 1998). The items' sketches
// are quantised to bfloat16, and a product with those of the queries,
//
//	‖q − g‖² = ‖q‖² + ‖g‖² − 2 q·g
//
// bounds each distance from below. This file stores the sketches; refine.go searches them.

import (
	"context"
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
)

// minFiltered is the smallest segment that repays sketching a query.
const minFiltered = 16

// A filter is the sketches of a segment, in the panels of [asm.Candidates].
type filter[T grid.Float] struct {
	sketcher[T]
	distance engine.Distance[T]
	items    []grid.Grid[T]
	// Place p of the panels holds item p·step mod n, so that the first places are an even
	// sample, however the items are sorted. values has each place's own.
	step        int
	values      [][]T
	width, rows int // the items in a panel, and the queries that meet it at once
	// rounding bounds the error of a squared distance between sketches, relative
	// to ‖q‖² + ‖g‖². That is at least Σ|2 q·g|, of which a run of the kernel rounds
	// 256 times. Joining a run to the others rounds twice as much once, and the
	// rest is for the norms and the threshold.
	rounding float64

	// plain says that a distance is the root of one short sum of squared differences.
	// Rounding moves that by less than the tolerance, and underflow by at most underflow.
	plain     bool
	underflow float64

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
	f.plain, f.underflow = f.Identity && f.Len <= 256*isa.Lanes[T](f.set) && 0x1p-20 < f.scale && f.scale < 0x1p20, float64(f.Len)*float64(num.SmallestNormal[T]())
	padded := num.RoundUp(len(items), f.width)
	f.panels = scratch.Aligned[float32](padded * f.depth() / 2)
	f.starts = slices.Repeat([]float32{float32(math.Inf(1))}, padded)
	f.slacks, f.panelSlacks = make([]float32, len(items)), make([]float32, padded/f.width)
	f.step, f.values = goldenStep(len(items)), make([][]T, len(items))
	for place := range f.values {
		f.values[place] = items[f.itemAt(place)].Data
	}
	return f, engine.EachSpan(ctx, threads, len(items), 2*sketchRows, func(span engine.Span) error {
		f.sketch(f.values[span.Start:span.End], func(first int, sketches []float32, moments []moment) {
			f.quantize(span.Start+first, sketches, moments)
		})
		meter.Add(int64(span.Len()))
		return nil
	})
}

// goldenStep returns a number near n/φ that has no divisor in common with n. Its first
// multiples modulo n are evenly spread, by the three-distance theorem.
func goldenStep(n int) int {
	for step := int(float64(n) / math.Phi); ; step++ {
		a, b := n, step
		for b != 0 {
			a, b = b, a%b
		}
		if a == 1 {
			return step
		}
	}
}

func (f *filter[T]) itemAt(place int) int {
	return int(int64(place) * int64(f.step) % int64(len(f.items)))
}

// panel returns the panel that starts at place i.
func (f *filter[T]) panel(i int) []float32 { return f.panels[i*f.depth()/2:][:f.width*f.depth()/2] }

// quantize stores the sketches of the places from first on. A word holds a value of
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

// group returns the most queries to search for at once. Short ones stay in 512 kB of L2
// with their sketches, and long ones within 32 MB.
func (f *filter[T]) group() int {
	bytes := 4*f.depth() + len(f.origin)*num.SizeOf[T]()
	return max(min(max(1<<19/bytes, 64), 512, 1<<23/f.depth())/f.rows, 1) * f.rows
}

// grain returns the fewest items that are worth a goroutine: 1 MB of panels.
func (f *filter[T]) grain() int { return num.CeilDiv(1<<19/f.width, f.depth()) * f.width }
