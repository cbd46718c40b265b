// Package explain says where two items match and differ. Each metric computes
// its own evidence, once: the window distances a witness or a profile, DTW its
// path, and the linear metrics their filtered difference. This package brings
// those to one form.
package explain

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/metric"
)

// A Part is a span of each item, or of one alone, and how unlike the items are
// there.
type Part struct {
	A, B  kdiff.Span
	Score float64
}

// An Account holds what a metric sees. Which of its curves are set depends on
// the metric.
type Account struct {
	Distance float64
	// Matches holds only what the items share, best first. Differences come
	// greatest first.
	Matches, Differences []Part

	Windows    kdiff.Explanation  // of a window distance
	Difference grid.Grid[float64] // a − b after a linear metric's filter, missing where either is
	Path       [][2]int           // the pairs of steps that DTW matches
}

type windowMetric[T grid.Float] interface {
	Explain(ctx context.Context, a, b grid.Grid[T]) (kdiff.Explanation, error)
}

// Of explains the distance between two items. A linear metric must keep their
// shape.
func Of[T grid.Float](ctx context.Context, d metric.Distance[T], a, b grid.Grid[T]) (Account, error) {
	switch d := d.(type) {
	case windowMetric[T]:
		return windows(ctx, d, a, b)
	case *metric.DTW[T]:
		return warped(ctx, d, a, b)
	case metric.Transformer[T]:
		return filtered(d, a, b)
	}
	return Account{}, errors.New("the metric has no places to show")
}

func windows[T grid.Float](ctx context.Context, d windowMetric[T], a, b grid.Grid[T]) (Account, error) {
	e, err := d.Explain(ctx, a, b)
	account := Account{Distance: e.Distance, Windows: e}
	for _, m := range e.Matches {
		account.Matches = append(account.Matches, Part{m.A, m.B, m.Score})
	}
	for _, p := range []Part{{A: e.A.Oddest, Score: e.A.Score}, {B: e.B.Oddest, Score: e.B.Score}} {
		if p.A.Start != nil || p.B.Start != nil {
			account.Differences = append(account.Differences, p)
		}
	}
	slices.SortStableFunc(account.Differences, func(p, q Part) int { return cmp.Compare(q.Score, p.Score) })
	return account, err
}

// pieces is about how many parts a path or a difference is cut into: few enough
// to read in a table.
const pieces = 16

// A piece is a part that was scored by the root mean square of the metric's
// differences.
type piece struct {
	Part
	plain float64 // the same, of the values before any filter
}

// warped cuts DTW's path into pieces.
func warped[T grid.Float](ctx context.Context, d *metric.DTW[T], a, b grid.Grid[T]) (Account, error) {
	alignment, err := d.Align(ctx, a, b)
	if err != nil {
		return Account{}, err
	}
	path := alignment.Path
	parts := make([]piece, min(pieces, len(path)))
	for k := range parts {
		first, end := k*len(path)/len(parts), (k+1)*len(path)/len(parts)
		rms := floats.Norm(alignment.Gaps[first:end], 2) / math.Sqrt(float64(end-first))
		parts[k] = piece{Part{steps(a.Shape, path[first][0], path[end-1][0]), steps(b.Shape, path[first][1], path[end-1][1]), rms}, rms}
	}
	account := Account{Distance: alignment.Distance, Path: path}
	account.rank(parts, deviation(len(a.Data)/a.Shape[0], a.Data, b.Data))
	return account, nil
}

// steps returns the span of whole steps from first to last.
func steps(shape []int, first, last int) kdiff.Span {
	span := kdiff.Span{Start: make([]int, len(shape)), End: slices.Clone(shape)}
	span.Start[0], span.End[0] = first, last+1
	return span
}

// filtered cuts the transform of a − b into blocks.
func filtered[T grid.Float](d metric.Transformer[T], a, b grid.Grid[T]) (account Account, err error) {
	if account.Distance, err = d.Distance(a, b); err != nil {
		return account, err
	}
	delta := grid.New[T](a.Shape, a.Channels)
	for i := range delta.Data {
		delta.Data[i] = a.Data[i] - b.Data[i]
	}
	seen, err := d.Transform(nil, delta)
	// An axis can be too long for the exact root, and the template is near enough to look at.
	if approximate, ok := d.(interface {
		Template(dst []T, x grid.Grid[T]) (grid.Grid[T], error)
	}); ok && err != nil {
		seen, err = approximate.Template(nil, delta)
	}
	if err != nil {
		return account, err
	}
	account.Difference = grid.Convert[float64](seen)
	for i, v := range delta.Data {
		if !present(v) {
			account.Difference.Data[i] = math.NaN()
		}
	}
	var parts []piece
	for _, block := range blocks(a.Shape) {
		if norm, values := normOver(account.Difference.Data, a.Shape, block); values > 0 {
			plain, _ := normOver(delta.Data, a.Shape, block)
			root := math.Sqrt(float64(values) / float64(a.NumChannels()))
			parts = append(parts, piece{Part{block, block, norm / root}, plain / root})
		}
	}
	account.rank(parts, deviation(a.NumChannels(), a.Data, b.Data))
	return account, nil
}

func present[T grid.Float](v T) bool { return 0*v == 0 }

// blocks cuts a shape into about as many parts on each axis.
func blocks(shape []int) []kdiff.Span {
	spans, left := []kdiff.Span{{}}, pieces
	for axis, n := range shape {
		cuts := min(n, int(math.Ceil(math.Pow(float64(left), 1/float64(len(shape)-axis)))))
		left = max(left/cuts, 1)
		var finer []kdiff.Span
		for _, s := range spans {
			for k := range cuts {
				finer = append(finer, kdiff.Span{Start: append(slices.Clip(s.Start), k*n/cuts), End: append(slices.Clip(s.End), (k+1)*n/cuts)})
			}
		}
		spans = finer
	}
	return spans
}

// normOver returns the norm of the values that are present in a block, and their
// number.
func normOver[T grid.Float](data []T, shape []int, block kdiff.Span) (norm float64, values int) {
	if len(shape) == 0 {
		for _, v := range data {
			if present(v) {
				norm, values = math.Hypot(norm, float64(v)), values+1
			}
		}
		return norm, values
	}
	stride := len(data) / shape[0]
	for i := block.Start[0]; i < block.End[0]; i++ {
		inner, n := normOver(data[i*stride:(i+1)*stride], shape[1:], kdiff.Span{Start: block.Start[1:], End: block.End[1:]})
		norm, values = math.Hypot(norm, inner), values+n
	}
	return norm, values
}

// deviation returns the root mean square distance of the items' vectors, of so
// many values each, from their common mean (Welford's recurrence).
func deviation[T grid.Float](width int, items ...[]T) float64 {
	var variance float64
	for c := range width {
		var n, mean, squares float64
		for _, data := range items {
			for i := c; i < len(data); i += width {
				if v := float64(data[i]); present(v) {
					n++
					step := v - mean
					mean += step / n
					squares += step * (v - mean)
				}
			}
		}
		variance += squares / max(n, 1)
	}
	return math.Sqrt(variance)
}

// sharedWithin is the most by which a shared piece differs, in deviations of the
// items. Unrelated noise differs by √2, and by about ¾ once DTW has aligned it.
const sharedWithin = 0.5

// rank takes the worst quarter of pieces that cover the items as the differences,
// and those of the best quarter that are shared as the matches.
func (a *Account) rank(parts []piece, deviation float64) {
	n := (len(parts) + 3) / 4
	slices.SortStableFunc(parts, func(p, q piece) int { return cmp.Compare(p.Score, q.Score) })
	for _, p := range parts[:n] {
		if p.plain <= sharedWithin*deviation {
			a.Matches = append(a.Matches, p.Part)
		}
	}
	slices.SortStableFunc(parts, func(p, q piece) int { return cmp.Compare(q.Score, p.Score) })
	for _, p := range parts[:n] {
		if p.Score > 0 {
			a.Differences = append(a.Differences, p.Part)
		}
	}
}
