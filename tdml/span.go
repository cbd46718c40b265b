package tdml

import (
	"context"
	"math"

	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/par"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A span builds an orthonormal basis for some vectors by Gram-Schmidt, taking
// the longest remainder first so that the rank is told reliably. Unlike a
// singular value decomposition it can exhaust one group of vectors before the
// next, and it does not square their condition as a Gram matrix would.
type span struct {
	kernels
	rest        [][]float64 // what the basis leaves of each vector; nil once that is nothing
	squares     []float64   // the squared lengths of rest
	basis       [][]float64
	coordinates [][]float64 // for each direction of the basis, those of all vectors
	most        int64       // directions that there can be
	options     XNZOptions
}

// dependent is the length below which a remainder is rounding error, where the
// squares of all the vectors add up to 1.
const dependent = 1e-11

// newSpan returns an empty basis for vectors, which it overwrites.
func newSpan(vectors [][]float64, options XNZOptions) *span {
	s := &span{kernels: kernels{isa.Selected()}, rest: vectors, squares: make([]float64, len(vectors)), options: options}
	s.most = int64(min(len(vectors), len(vectors[0])))
	for i, v := range vectors {
		s.squares[i] = s.dot(v, v)
	}
	return s
}

// extend adds directions until the basis spans the first n vectors.
func (s *span) extend(ctx context.Context, n int) error {
	for {
		pivot := floats.MaxIdx(s.squares[:n])
		if s.squares[pivot] <= dependent*dependent {
			clear(s.rest[:n])
			clear(s.squares[:n])
			return nil
		}
		s.report(int64(len(s.basis)))
		if err := s.add(ctx, pivot); err != nil {
			return err
		}
	}
}

func (s *span) report(done int64) {
	if s.options.Progress != nil {
		s.options.Progress(done, s.most)
	}
}

// add makes a direction of what is left of one vector, and removes it from the
// others.
func (s *span) add(ctx context.Context, pivot int) error {
	direction := s.rest[pivot]
	// A short remainder has lost its orthogonality to rounding. Twice is enough.
	for _, earlier := range s.basis {
		s.addScaled(direction, -s.dot(direction, earlier), earlier)
	}
	coordinates := make([]float64, len(s.rest))
	coordinates[pivot] = math.Sqrt(s.dot(direction, direction))
	floats.Scale(1/coordinates[pivot], direction)
	s.rest[pivot], s.squares[pivot] = nil, 0
	s.basis, s.coordinates = append(s.basis, direction), append(s.coordinates, coordinates)

	const taskValues = 1 << 17 // enough work to pay for a goroutine
	step := max(taskValues/len(direction), 1)
	return par.For(ctx, s.options.Threads, (len(s.rest)+step-1)/step, func(_, task int) error {
		for i := task * step; i < min((task+1)*step, len(s.rest)); i++ {
			if v := s.rest[i]; v != nil {
				coordinates[i] = s.dot(v, direction)
				s.squares[i] = s.addScaled(v, -coordinates[i], direction)
			}
		}
		return nil
	})
}

// scatter returns Σ weight·v·vᵀ over the vectors, in the directions of the basis
// that start at from.
func (s *span) scatter(from int, weights []float64) *mat.SymDense {
	coordinates := s.coordinates[from:]
	scatter := mat.NewSymDense(len(coordinates), nil)
	weighted := make([]float64, len(weights))
	for i, row := range coordinates {
		floats.MulTo(weighted, weights, row)
		for j := i; j < len(coordinates); j++ {
			scatter.SetSym(i, j, s.dot(weighted, coordinates[j]))
		}
	}
	return scatter
}

// combine returns the vectors that have the columns of w as coordinates, in the
// directions that start at from. The last column comes first.
func (s *span) combine(from int, w *mat.Dense) [][]float64 {
	_, columns := w.Dims()
	vectors := newVectors(columns, len(s.basis[0]))
	for j, v := range vectors {
		for i, direction := range s.basis[from:] {
			s.addScaled(v, w.At(i, columns-1-j), direction)
		}
	}
	return vectors
}
