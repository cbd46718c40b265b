package tdml

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// XNZOptions are the parameters of [LearnXNZ]. The zero value holds the
// defaults.
type XNZOptions struct {
	// Directions is the number of columns of W. If it is 0, there is one fewer
	// than there are classes, or as many as the items span if that is less.
	Directions int
	// Threads limits the cores used; 0 means GOMAXPROCS.
	Threads int
	// Progress, if not nil, is told how many directions of the items' span have
	// been found, and how many there can be. It is never called concurrently.
	Progress func(done, total int64)
}

// LearnXNZ returns the projection with the greatest trace ratio in the span of
// the centred items. Where that span has enough directions in which no class
// varies, the ratio is infinite, and W holds those of them with the most S_b.
//
// For N items of D values it takes time in proportion to N·D·min(N, D), and
// keeps a float64 copy of the items.
func LearnXNZ[T grid.Float](ctx context.Context, items []grid.Grid[T], labels []string, options XNZOptions) (Projection, error) {
	if options.Directions < 0 {
		return Projection{}, fmt.Errorf("%d directions were asked for: give at least 1, or 0 for the default", options.Directions)
	}
	s, err := newScatter(ctx, items, labels)
	if err != nil {
		return Projection{}, err
	}
	span := newSpan(s.vectors, options)
	if err := span.extend(ctx, s.contrasts); err != nil {
		return Projection{}, err
	}
	varying := len(span.basis)
	if err := span.extend(ctx, len(s.vectors)); err != nil {
		return Projection{}, err
	}
	rank, columns := len(span.basis), options.Directions
	if columns == 0 {
		columns = min(len(s.vectors)-s.contrasts-1, rank)
	}
	if columns > rank {
		return Projection{}, fmt.Errorf("%d directions were asked for, but the items span %d dimensions: ask for at most that many", columns, rank)
	}
	// The contrasts span the first directions, so the rest are the null space of S_w.
	from := 0
	if columns <= rank-varying {
		from = varying
	}
	basis := span.basis[from:]
	if columns == len(basis) {
		for j, direction := range basis {
			basis[j] = slices.Clone(direction) // so as not to hold on to all the vectors
		}
	} else {
		w, err := traceRatio(ctx, span.scatter(from, s.between), span.scatter(from, s.within), columns)
		if err != nil {
			return Projection{}, err
		}
		basis = span.combine(from, w)
	}
	span.report(span.most)
	return Projection{Shape: slices.Clone(items[0].Shape), Channels: items[0].NumChannels(), Basis: basis}, nil
}

// A scatter holds S_w and S_b as weighted sums of v·vᵀ; see [classes].
type scatter struct {
	vectors         [][]float64 // the contrasts, and then the offsets
	contrasts       int
	within, between []float64 // the weight of each vector
}

func newScatter[T grid.Float](ctx context.Context, items []grid.Grid[T], labels []string) (*scatter, error) {
	var c classes[T]
	var s scatter
	var owners []int
	err := each(ctx, items, labels, func(item grid.Grid[T], label string) error {
		if err := c.check(item); err != nil {
			return err
		}
		if s.vectors == nil {
			s.vectors = newVectors(len(items), len(item.Data))
		}
		if class, ok := c.add(s.vectors[len(owners)], item, label); ok {
			owners = append(owners, class)
		}
		return nil
	})
	if err == nil {
		err = c.enough()
	}
	if err != nil {
		return nil, err
	}
	s.contrasts = len(owners)
	var offsets, contrasts float64
	for i, class := range owners {
		s.within = append(s.within, float64(c.counts[class]))
		s.between = append(s.between, float64(c.total-c.counts[class]))
		contrasts += floats.Dot(s.vectors[i], s.vectors[i])
	}
	for offset := range c.offsets {
		copy(s.vectors[len(s.within)], offset)
		s.within, s.between = append(s.within, 0), append(s.between, float64(c.total))
		offsets += floats.Dot(offset, offset)
	}
	if err := differ(offsets, contrasts); err != nil {
		return nil, err
	}
	// W does not depend on the scale, and at this one no square leaves the range.
	for _, v := range s.vectors {
		floats.Scale(1/math.Sqrt(offsets+contrasts), v)
	}
	return &s, nil
}

// traceRatio returns the orthonormal columns W that maximise tr(WᵀBW) / tr(WᵀSW),
// or tr(WᵀBW) where S is 0. The best ratio is the λ at which the top eigenvalues
// of B − λS add up to 0, and Newton's method climbs to it from below.
func traceRatio(ctx context.Context, between, within *mat.SymDense, columns int) (*mat.Dense, error) {
	const maxSteps = 100 // about ten are needed
	var w *mat.Dense
	ratio := 0.0
	for range maxSteps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var shifted mat.SymDense
		shifted.ScaleSym(-ratio, within)
		shifted.AddSym(&shifted, between)
		var eigen mat.EigenSym
		if !eigen.Factorize(&shifted, true) {
			return nil, errors.New("the eigenvalues of the items' scatter did not converge")
		}
		var vectors mat.Dense
		eigen.VectorsTo(&vectors)
		n := between.SymmetricDim()
		w = vectors.Slice(0, n, n-columns, n).(*mat.Dense)
		next := trace(between, w) / trace(within, w)
		if !(next > ratio*(1+negligible)) || math.IsInf(next, 0) {
			break
		}
		ratio = next
	}
	return w, nil
}

// trace returns tr(WᵀSW).
func trace(s *mat.SymDense, w *mat.Dense) float64 {
	var product mat.Dense
	product.Mul(s, w)
	product.MulElem(&product, w)
	return mat.Sum(&product)
}
