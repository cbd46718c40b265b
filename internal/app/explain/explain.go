// Package explain says where two items match and differ under a metric.
package explain

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/metric"
)

// A Span is the positions from Start up to, but not including, End on each axis.
type Span struct{ Start, End []int }

// A Part is a span of each item, or of one alone, and how unlike the items are
// there.
type Part struct {
	A, B  Span
	Score float64
}

// An Account holds what a metric sees. Which of its curves are set depends on
// the metric.
type Account struct {
	// Matches come best first, and Differences greatest first.
	Matches, Differences []Part

	OnA, OnB   grid.Grid[float64] // the witness or the profile, by the first position of each window
	Difference grid.Grid[float64] // a − b after the metric's filter
	Path       [][2]int           // the pairs of steps that DTW matches
}

// A WindowMetric is kdiff, MMD or MPdist.
type WindowMetric[T grid.Float] interface {
	Matches(ctx context.Context, a, b grid.Grid[T]) ([]kdiff.Match, error)
}

type witness[T grid.Float] interface {
	Witness(ctx context.Context, a, b grid.Grid[T]) (onA, onB grid.Grid[float64], err error)
}

// Windows gives the metric's own matches. The differences are the window of
// each item at which the witness or the profile is farthest from 0.
func Windows[T grid.Float](ctx context.Context, d WindowMetric[T], a, b grid.Grid[T]) (account Account, err error) {
	switch d := d.(type) {
	case witness[T]:
		account.OnA, account.OnB, err = d.Witness(ctx, a, b)
	case *kdiff.MPdist[T]:
		var ofA, ofB kdiff.Profile
		ofA, ofB, err = d.Profiles(ctx, a, b)
		account.OnA, account.OnB = ofA.Distances, ofB.Distances
	}
	if err != nil {
		return account, err
	}
	matches, err := d.Matches(ctx, a, b)
	for _, m := range matches {
		account.Matches = append(account.Matches, Part{Span(m.A), Span(m.B), m.Score})
	}
	var inA, inB Part
	inA.A, inA.Score = peak(account.OnA, a.Shape)
	inB.B, inB.Score = peak(account.OnB, b.Shape)
	account.Differences = greatest([]Part{inA, inB}, 2)
	return account, err
}

// peak returns the window whose score is greatest in magnitude.
func peak(scores grid.Grid[float64], shape []int) (window Span, score float64) {
	at := 0
	for i, v := range scores.Data {
		if math.Abs(v) > score {
			at, score = i, math.Abs(v)
		}
	}
	window = Span{unravel(at, scores.Shape), make([]int, len(shape))}
	for axis, start := range window.Start {
		window.End[axis] = start + shape[axis] - scores.Shape[axis] + 1
	}
	return window, score
}

func unravel(i int, shape []int) []int {
	position := make([]int, len(shape))
	for axis, n := range slices.Backward(shape) {
		position[axis], i = i%n, i/n
	}
	return position
}

// Filtered is for a metric whose transform keeps the shape. It cuts the
// transform of a − b into about 16 blocks, and scores each by its root mean
// square.
func Filtered[T grid.Float](d metric.Transformer[T], a, b grid.Grid[T]) (Account, error) {
	delta := grid.New[T](a.Shape, a.Channels)
	for i := range delta.Data {
		delta.Data[i] = a.Data[i] - b.Data[i]
	}
	filtered, err := d.Transform(nil, delta)
	// An axis can be too long for the exact root, and the template is near enough to look at.
	if approximate, ok := d.(interface {
		Template(dst []T, x grid.Grid[T]) (grid.Grid[T], error)
	}); ok && err != nil {
		filtered, err = approximate.Template(nil, delta)
	}
	if err != nil {
		return Account{}, err
	}
	account := Account{Difference: grid.Convert[float64](filtered)}
	account.rank(blocks(account.Difference))
	return account, nil
}

const pieces = 16

func blocks(g grid.Grid[float64]) []Part {
	cuts, left, total := make([]int, len(g.Shape)), pieces, 1
	for axis, n := range g.Shape {
		cuts[axis] = min(n, int(math.Ceil(math.Pow(float64(left), 1/float64(len(cuts)-axis)))))
		left, total = max(left/cuts[axis], 1), total*cuts[axis]
	}
	parts := make([]Part, total)
	for i := range parts {
		block := Span{unravel(i, cuts), make([]int, len(cuts))}
		for axis, k := range block.Start {
			block.Start[axis], block.End[axis] = k*g.Shape[axis]/cuts[axis], (k+1)*g.Shape[axis]/cuts[axis]
		}
		norm, positions := normOver(g.Data, g.Shape, block)
		parts[i] = Part{block, block, norm / math.Sqrt(float64(positions))}
	}
	return parts
}

// normOver returns the norm of the values in a block, and its positions.
func normOver(data []float64, shape []int, block Span) (norm float64, positions int) {
	stride, start, end := len(data)/shape[0], block.Start[0], block.End[0]
	if len(shape) == 1 {
		return floats.Norm(data[start*stride:end*stride], 2), end - start
	}
	for i := start; i < end; i++ {
		inner, n := normOver(data[i*stride:(i+1)*stride], shape[1:], Span{block.Start[1:], block.End[1:]})
		norm, positions = math.Hypot(norm, inner), positions+n
	}
	return norm, positions
}

// rank takes the best quarter of parts that cover the items as the matches, and
// the worst quarter as the differences.
func (a *Account) rank(parts []Part) {
	n := (len(parts) + 3) / 4
	a.Differences = greatest(slices.Clone(parts), n)
	slices.SortStableFunc(parts, func(p, q Part) int { return cmp.Compare(p.Score, q.Score) })
	a.Matches = parts[:n]
}

// greatest returns up to n of the parts, none with a score of 0.
func greatest(parts []Part, n int) []Part {
	parts = slices.DeleteFunc(parts, func(p Part) bool { return p.Score == 0 })
	slices.SortStableFunc(parts, func(p, q Part) int { return cmp.Compare(q.Score, p.Score) })
	return parts[:min(n, len(parts))]
}
