package metric

import (
	"fmt"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/shapes"
	"github.com/simdist/simdist/internal/engine/axial"
	"github.com/simdist/simdist/internal/engine/linear"
)

// A lineFilter is a metric's g on one axis, where it makes an n×n matrix G.
type lineFilter interface {
	// factor returns a matrix A with AᵀA = G, less the entries that are lost in
	// a precision of eps. Up to a length of compact it has at most n rows.
	factor(n, compact int, eps float64) axial.Map
	// at returns g[k], as it is on an open axis.
	at(k int) float64
	// reach returns the k from which g[k] is lost in float64.
	reach() float64
	// bigTaps returns the first n taps over at(0), as far as they show in the
	// given number of bits. A periodic axis has taps up to half its length.
	bigTaps(n int, bits uint) []*big.Float
}

// An axisFilter is the filter of an open axis, whose G is a Toeplitz matrix.
type axisFilter interface {
	lineFilter
	// modes returns eigenvectors of G as rows, and the roots of their
	// eigenvalues. Those left out have the eigenvalue 0.
	modes(n int) (vectors *mat.Dense, roots []float64, err error)
	// periodic returns the filter wound around n positions.
	periodic(n int) periodicFilter
}

// A periodicFilter is that of a periodic axis, whose G is circulant.
type periodicFilter interface {
	lineFilter
	// gain returns √ĝ at an angular frequency from 0 to π.
	gain(omega float64) float64
}

// The lengths up to which an axis is multiplied by a triangular matrix: for a
// distance because that is fastest, and for an embedding because a search pays
// for every value that a full convolution adds.
const (
	compactDistance  = 32
	compactEmbedding = 64
)

// axes holds the filter of each axis of a metric.
type axes struct {
	set       isa.Set
	parameter string       // its name, for messages
	filters   []axisFilter // one, or one for each axis
	wrap      []int
}

func (a *axes) filter(axis int) axisFilter { return a.filters[min(axis, len(a.filters)-1)] }

func (a *axes) wraps(axis int) bool { return slices.Contains(a.wrap, axis) }

// line returns the filter of an axis of length n, wound around it if it wraps.
func (a *axes) line(axis, n int) lineFilter {
	if a.wraps(axis) {
		return a.filter(axis).periodic(n)
	}
	return a.filter(axis)
}

// A kronecker is the [linear.Form] whose G is the Kronecker product of its axes'.
type kronecker[T grid.Float] struct{ *axes }

func (k kronecker[T]) Fits(like grid.Grid[T]) error {
	if len(k.filters) > 1 && len(k.filters) != len(like.Shape) {
		return fmt.Errorf("%s has %d values, but the item is %s: give one value, or one for each axis",
			k.parameter, len(k.filters), grid.Grid[T]{Shape: like.Shape}.Describe())
	}
	if len(k.wrap) > 0 && slices.Max(k.wrap) >= len(like.Shape) {
		return fmt.Errorf("wrap names axis %d, but the item is %s: its axes count from 0 to %d",
			slices.Max(k.wrap), grid.Grid[T]{Shape: like.Shape}.Describe(), len(like.Shape)-1)
	}
	return nil
}

func (k kronecker[T]) Factor(shape []int, channels int, compact bool) (linear.Operator[T], error) {
	dense := compactDistance
	if compact {
		dense = compactEmbedding
	}
	maps := make([]axial.Map, len(shape))
	for axis, n := range shape {
		maps[axis] = k.line(axis, n).factor(n, dense, num.Epsilon[T]())
	}
	return axial.New[T](k.set, maps, channels), nil
}

// A separable is what IMED and GED have in common.
type separable[T grid.Float] struct {
	*linear.Core[T]
	*axes
	roots, inverses, templates shapes.Cache[linear.Transform[T]]
}

// newSeparable makes a filter of each of the parameter's values, of which there is
// at least one.
func newSeparable[T grid.Float](parameter string, values []float64, newFilter func(float64) (axisFilter, error), weights grid.Grid[float64], wrap []int) (*separable[T], error) {
	a := &axes{set: isa.Selected(), parameter: parameter, wrap: slices.Clone(wrap)}
	for _, v := range values {
		filter, err := newFilter(v)
		if err != nil {
			return nil, err
		}
		a.filters = append(a.filters, filter)
	}
	for i, axis := range wrap {
		if axis < 0 || slices.Contains(wrap[:i], axis) {
			return nil, fmt.Errorf("wrap is %v: it must name each periodic axis once, counting from 0", wrap)
		}
	}
	w, err := linear.NewWeights(weights)
	if err != nil {
		return nil, err
	}
	form := kronecker[T]{a}
	s := &separable[T]{Core: linear.New(form, kronecker[float64]{a}, w), axes: a}
	s.roots.Make = func(shape []int, channels int) (linear.Transform[T], error) { return form.root(shape, channels, false) }
	s.inverses.Make = func(shape []int, channels int) (linear.Transform[T], error) { return form.root(shape, channels, true) }
	s.templates.Make = form.templates()
	return s, nil
}

// orDefault returns values, or fallback alone if there are none.
func orDefault(values []float64, fallback float64) []float64 {
	if len(values) == 0 {
		return []float64{fallback}
	}
	return values
}
