package search

// Lower bounds from principal components. For any Q with orthonormal rows, the map
//
//	v ↦ (Qv, ‖v − QᵀQv‖)
//
// lengthens no distance, by the triangle inequality between the residuals. The
// better Q holds the items' variance, the less it shortens them. Q comes from a
// sample by subspace iteration (Halko, Martinsson and Tropp, 2011); its quality
// decides the speed of a search, and never the result.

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

// A basis is width − 1 directions. The last value of a sketch is the residual.
type basis struct {
	set           isa.Set
	length, width int
	columns       []float32 // value k of direction p at k·width + p; the last is 0
}

const (
	// minReduced is the smallest segment in which a search repays finding a basis.
	minReduced = 1024
	// A basis grows in steps that fill the widest vector, up to maxWidth, beyond
	// which pictures gain nothing.
	widthStep, maxWidth = 16, 192
	// iterations is the number of multiplications by the covariance.
	iterations = 2
	// probes is how many items are tried as queries, to choose the width.
	probes = 32
	// productRun is how many terms of a projection are added in a row.
	productRun = 128
)

// findBasis returns the basis that makes a search cheapest, or nil if whole vectors do.
func (s *sketcher[T]) findBasis(ctx context.Context, items []grid.Grid[T], threads int) (*basis, error) {
	// So large a sample costs about as much as projecting the items. It takes at most 64 MB.
	n := min(max(len(items)/8, 256), 2048, 1<<23/s.stride) &^ (widthStep - 1)
	width := min(s.Len/3, n/4, maxWidth) &^ (widthStep - 1)
	if len(items) < minReduced || width == 0 {
		return nil, nil
	}
	vectors, moments := scratch.Get[float32](n*s.stride), make([]moment, n)
	defer vectors.Release()
	// The items that judge the basis are not those that it was fitted to.
	sample := func(which int) error {
		picked := make([][]T, n)
		for i := range picked {
			picked[i] = items[int64(2*i+which)*int64(len(items))/int64(2*n)].Data
		}
		return engine.EachSpan(ctx, threads, n, widthStep, func(span engine.Span) error {
			s.embedAll(vectors.Data[span.Start*s.stride:], moments[span.Start:], picked[span.Start:span.End])
			return nil
		})
	}
	if err := sample(0); err != nil {
		return nil, err
	}
	b := &basis{set: s.set, length: s.stride, width: width}
	if err := b.fit(ctx, vectors.Data, moments); err != nil {
		return nil, err
	}
	if err := sample(1); err != nil {
		return nil, err
	}
	// Measuring a pair waits on memory, and under another metric than the Euclidean
	// also filters the difference. It takes about as long as so many multiply-adds
	// of the product.
	refine := 1000 + 16*float64(len(s.origin))
	if !s.Identity {
		refine *= 4
	}
	if width = b.bestWidth(vectors.Data, moments, refine); width == 0 {
		return nil, nil
	}
	return b.cut(width), nil
}

// fit finds the leading directions of the sample. Each vector counts as if it had
// the length 1, so that no outlier rules.
func (b *basis) fit(ctx context.Context, sample []float32, moments []moment) error {
	n := len(moments)
	rows, wide := slices.Clone(sample[:b.width*b.length]), make([]float64, b.width*b.length)
	projections, weights := make([]float32, n*b.width), make([]float32, n*b.width)
	b.columns = scratch.Aligned[float32](b.length * b.width)
	for step := 0; ctx.Err() == nil; step++ {
		num.Convert(wide, rows)
		orthonormalize(b.set, wide, b.length)
		num.Convert(rows, wide)
		asm.TransposeAny(b.set, b.columns, rows, b.width, b.length, b.width, b.length)
		if step == iterations {
			break
		}
		b.project(projections, sample)
		for i, m := range moments {
			weight := float32(1 / (m.square + smallest))
			for p, v := range projections[i*b.width:][:b.width] {
				weights[p*n+i] = v * weight
			}
		}
		multiply(b.set, rows, weights, sample, n, b.length)
	}
	return ctx.Err()
}

// orthonormalize is the modified Gram-Schmidt process. A row that loses most of
// its length is taken through it again, which is enough for orthogonality to
// rounding (Kahan and Parlett), and is cleared if it does so twice.
func orthonormalize(set isa.Set, rows []float64, length int) {
	for at := 0; at < len(rows); at += length {
		row, scale := rows[at:][:length], 0.0
		square := asm.Dot(set, row, row)
		for pass := 0; pass < 2 && scale == 0; pass++ {
			before := square
			for earlier := range slices.Chunk(rows[:at], length) {
				square = asm.AddScaled(set, row, earlier, -asm.Dot(set, row, earlier))
			}
			if square > before/[...]float64{1e4, 4}[pass] && square > 0x1p-400 {
				scale = 1 / math.Sqrt(square)
			}
		}
		for k := range row {
			row[k] *= scale
		}
	}
}

// multiply stores minus the product of x, whose rows hold depth values, and y,
// whose rows hold width. Each value errs by at most productRun + depth/productRun
// + 1 roundings of the product of the two norms.
func multiply(set isa.Set, dst, x, y []float32, depth, width int) {
	const rows = 48 // of dst, which then stay in L2
	part := scratch.Get[float32](rows * width)
	defer part.Release()
	clear(dst)
	for block := range slices.Chunk(dst, rows*width) {
		for k := 0; k < depth; k += productRun {
			asm.GEMM(set, part.Data, x[k:], y[k*width:], len(block)/width, min(productRun, depth-k), width, width, depth, width)
			asm.Sub(set, block, block, part.Data)
		}
		x = x[len(block)/width*depth:]
	}
}

// project fills dst with −Qv for each of the vectors.
func (b *basis) project(dst, vectors []float32) {
	multiply(b.set, dst, vectors, b.columns, b.length, b.width)
}

// bestWidth searches the sample for its first few items, and returns the width at
// which the products and the pairs left to measure cost least. That is 0 where
// whole vectors, which leave next to nothing, cost less.
func (b *basis) bestWidth(sample []float32, moments []moment, refine float64) (best int) {
	n, steps := len(moments), b.width/widthStep
	projections := make([]float32, n*b.width)
	b.project(projections, sample)
	residuals := make([]float64, n*steps) // after each step
	for i, m := range moments {
		for step := range steps {
			m.square -= squaredNorm(b.set, projections[i*b.width+step*widthStep:][:widthStep])
			residuals[i*steps+step] = math.Sqrt(max(m.square, 0))
		}
	}
	queries, products := make([]float32, b.length*probes), make([]float32, n*probes)
	left := make([]float64, steps)
	for q := range probes {
		for k, v := range sample[q*n/probes*b.length:][:b.length] {
			queries[k*probes+q] = v
		}
	}
	multiply(b.set, products, sample, queries, b.length, probes)
	for probe := range probes {
		q, nearest := probe*n/probes, math.Inf(1)
		for i, m := range moments {
			if i != q {
				nearest = min(nearest, moments[q].square+m.square+2*float64(products[i*probes+probe]))
			}
		}
		for i := range n {
			bound := 0.0
			for step := 0; step < steps && i != q; step++ {
				at := step * widthStep
				bound += float64(asm.SquaredDistance(b.set, projections[i*b.width+at:][:widthStep], projections[q*b.width+at:]))
				if gap := residuals[i*steps+step] - residuals[q*steps+step]; bound+gap*gap > nearest {
					break
				}
				left[step]++
			}
		}
	}
	least := float64(b.length) + refine/float64(n)
	for step, pairs := range left {
		if cost := float64((step+1)*widthStep) + refine*pairs/float64(n*probes); cost < least {
			best, least = (step+1)*widthStep, cost
		}
	}
	return best
}

// cut returns the basis of the first width − 1 directions.
func (b *basis) cut(width int) *basis {
	c := &basis{b.set, b.length, width, scratch.Aligned[float32](b.length * width)}
	for k := range b.length {
		copy(c.columns[k*width:][:width-1], b.columns[k*b.width:])
	}
	return c
}

// reduce stores the sketches of whole vectors in dst, and brings their moments
// up to date.
//
// Each of the p values of z = Qv errs by at most c·u‖v‖, where c counts the
// roundings of the product and of Q itself, so z errs by δ‖v‖ with δ = c·u√p. The
// residual's square ‖v‖² − ‖z‖² then errs by e = (2δ + δ² + 2·normError)‖v‖², and
// the residual r by at most min(√e, e/r). The map lengthens no error of v.
func (b *basis) reduce(dst, vectors []float32, moments []moment) {
	b.project(dst, vectors)
	delta := float64(min(productRun, b.length)+b.length/productRun+4) * roundoff * math.Sqrt(float64(b.width))
	for i := range moments {
		m, z := &moments[i], dst[i*b.width:][:b.width]
		kept := squaredNorm(b.set, z)
		r := math.Sqrt(max(m.square-kept, 0))
		e := (delta*(2+delta)+2*normError(b.set))*m.square + smallest*smallest
		z[b.width-1] = float32(r)
		m.slack += (delta+roundoff)*math.Sqrt(m.square) + min(math.Sqrt(e), e/r)
		m.square = kept + float64(z[b.width-1])*float64(z[b.width-1])
	}
}
