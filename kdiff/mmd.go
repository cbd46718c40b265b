package kdiff

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/window"
)

// MMD is the maximum mean discrepancy between the windows of two items:
// √(mean K(X, X) + mean K(Y, Y) − 2·mean K(X, Y)), where every window is also
// paired with itself. It is safe for concurrent use.
type MMD[T grid.Float] struct{ comparer[T] }

// NewMMD returns MMD.
func NewMMD[T grid.Float](o Options) (*MMD[T], error) {
	m := new(MMD[T])
	if err := m.addTerm(o, window.MMD, 1); err != nil {
		return nil, err
	}
	engine.Declare(m, m.capabilities())
	return m, nil
}

// Distance returns the MMD of a and b.
func (m *MMD[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	return m.DistanceContext(context.Background(), a, b)
}

// DistanceContext is Distance for long items: it stops when ctx is done.
func (m *MMD[T]) DistanceContext(ctx context.Context, a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "kdiff.NewMMD", a, b); err != nil {
		return 0, err
	}
	return m.distance(ctx, a, b, nil)
}

// Witness is [KDiff.Witness], and always the absolute one.
func (m *MMD[T]) Witness(ctx context.Context, a, b grid.Grid[T]) (onA, onB grid.Grid[float64], err error) {
	if err := engine.Admit(m, "kdiff.NewMMD", a, b); err != nil {
		return onA, onB, err
	}
	return m.witness(ctx, a, b)
}

// Explain is [KDiff.Explain], with the absolute witness.
func (m *MMD[T]) Explain(ctx context.Context, a, b grid.Grid[T]) (Explanation, error) {
	if err := engine.Admit(m, "kdiff.NewMMD", a, b); err != nil {
		return Explanation{}, err
	}
	e, err := m.explainTerms(ctx, a, b)
	e.Parts = nil
	return e, err
}

// Matches returns the matches of [MMD.Explain].
func (m *MMD[T]) Matches(ctx context.Context, a, b grid.Grid[T]) ([]Match, error) {
	e, err := m.Explain(ctx, a, b)
	return e.Matches, err
}

// A Term is one kernel of [MKMMD]. Its fields but Weight are those of [Options].
type Term struct {
	Window    []int
	ZNorm     bool
	Bandwidth float64
	Reach     []int
	Weight    float64
}

// MKMMD is multiple-kernel MMD (Gretton et al. 2012): √Σ weight·MMD² over a list
// of terms. That is the MMD under the weighted sum of their kernels, so it obeys
// the triangle inequality too. Package tune chooses terms for a set, with or
// without labels. It is safe for concurrent use.
type MKMMD[T grid.Float] struct{ comparer[T] }

// NewMKMMD returns MK-MMD. The options that a [Term] does not have hold for all terms.
func NewMKMMD[T grid.Float](terms []Term, o Options) (*MKMMD[T], error) {
	if len(terms) == 0 {
		return nil, errors.New("there are no terms: give at least one")
	}
	m := new(MKMMD[T])
	for i, t := range terms {
		o.Window, o.ZNorm, o.Bandwidth, o.Reach = t.Window, t.ZNorm, t.Bandwidth, t.Reach
		err := m.addTerm(o, window.MMD, t.Weight)
		if !(t.Weight > 0 && t.Weight <= math.MaxFloat64) {
			err = fmt.Errorf("the weight is %v: it must be positive and finite", t.Weight)
		}
		if err != nil {
			return nil, fmt.Errorf("term %d of %d: %w", i+1, len(terms), err)
		}
	}
	engine.Declare(m, m.capabilities())
	return m, nil
}

// Distance returns the MK-MMD of a and b.
func (m *MKMMD[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	return m.DistanceContext(context.Background(), a, b)
}

// DistanceContext is Distance for long items: it stops when ctx is done.
func (m *MKMMD[T]) DistanceContext(ctx context.Context, a, b grid.Grid[T]) (float64, error) {
	if err := engine.Admit(m, "kdiff.NewMKMMD", a, b); err != nil {
		return 0, err
	}
	return m.distance(ctx, a, b, nil)
}

// Explain gives each term's part of the distance, and [MMD.Explain] of the greatest.
func (m *MKMMD[T]) Explain(ctx context.Context, a, b grid.Grid[T]) (Explanation, error) {
	if err := engine.Admit(m, "kdiff.NewMKMMD", a, b); err != nil {
		return Explanation{}, err
	}
	return m.explainTerms(ctx, a, b)
}
