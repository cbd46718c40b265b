// The standardizing transform G^½ and its inverse, axis by axis (Sun, Feng and Wang
// 2015, Algorithm 2).

package metric

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine/axial"
	"github.com/simdist/simdist/internal/engine/linear"
	"github.com/simdist/simdist/internal/signal/circular"
)

const (
	maxRootAxis = 8192 // the longest axis that G^½ is applied to
	maxRootSize = 2048 // the largest matrix that is decomposed for it
	minRootSize = 128  // the smallest that stands in for a longer axis
)

// ErrTooLong marks an item that Transform and Inverse refuse for the length of an
// axis. Template takes it.
var ErrTooLong = errors.New("too long for the exact transform")

// A matrixRoot describes G^½ or its inverse on one axis.
type matrixRoot struct {
	filter axisFilter
	eps    float64 // the precision that it will be used in
	floor  float64 // 0 for G^½; for the inverse, the share of the gain that is given up
}

// root plans G^½, or its inverse.
func (k kronecker[T]) root(shape []int, channels int, inverse bool) (linear.Transform[T], error) {
	root := matrixRoot{eps: num.Epsilon[T]()}
	if inverse {
		// The axes' gains multiply, and together they must not lift rounding to
		// the size of the item.
		axes := len(slices.DeleteFunc(slices.Clone(shape), func(n int) bool { return n == 1 }))
		root.floor = math.Pow(num.Pick[T](1e-5, 1e-12), 1/float64(max(axes, 2)))
	}
	if axis := slices.IndexFunc(shape, func(n int) bool { return n > maxRootAxis }); axis >= 0 {
		return linear.Transform[T]{}, root.tooLong(axis, shape[axis], maxRootAxis)
	}
	maps, settled := make([]axial.Map, len(shape)), map[matrixRoot]axial.Band{}
	for axis, n := range shape {
		if root.filter = k.filter(axis); k.wraps(axis) {
			var err error
			if maps[axis], err = root.circulant(n); err != nil {
				return linear.Transform[T]{}, err
			}
			continue
		}
		band, ok := settled[root]
		if !ok || band.N > n || band.N < n && (band.N < minRootSize || !root.settled(band)) {
			var err error
			if band, err = root.shortest(axis, n); err != nil {
				return linear.Transform[T]{}, err
			}
			settled[root] = band
		}
		maps[axis] = stretched(band, n)
	}
	return linear.Transform[T]{Map: axial.New[T](k.set, maps, channels)}, nil
}

func (r matrixRoot) tooLong(axis, n, limit int) error {
	cure := "use the template method"
	if r.floor > 0 {
		cure = "resize the item, as the template method has no inverse"
	}
	return fmt.Errorf("%w: axis %d has %d positions, and with these parameters the limit is %d; %s", ErrTooLong, axis, n, limit, cure)
}

// shortest returns the matrix for an axis of length n, or for a shorter one that
// already has the same ends. Away from the ends the rows of G^½ are shifts of
// one another, and their entries die out, so 128 positions serve for σ = 1.
func (r matrixRoot) shortest(axis, n int) (axial.Band, error) {
	for size := minRootSize; size <= maxRootSize; size *= 2 {
		if n <= min(size*5/4, maxRootSize) {
			return r.matrix(n)
		}
		// A filter that reaches this far has a root that cannot settle.
		if r.filter.reach() > 4*float64(size) {
			continue
		}
		if band, err := r.matrix(size); err != nil || r.settled(band) {
			return band, err
		}
	}
	return axial.Band{}, r.tooLong(axis, n, maxRootSize)
}

// settled reports whether the middle row is a shift of a row near it, and so has
// died out before the ends and no longer feels them.
func (r matrixRoot) settled(b axial.Band) bool {
	shift := b.N / 32
	middle, near := b.Rows[b.N/2], b.Rows[b.N/2-shift]
	noise := max(r.eps/4*floats.Norm(middle.Weights, math.Inf(1)), 32*num.Epsilon[float64]()*floats.Norm(middle.Weights, 1))
	if r.floor > 0 && b.N >= 512 {
		// An inverse is no more exact than rounding times its condition.
		noise = max(noise, num.Epsilon[float64]()*floats.Norm(middle.Weights, 1)/r.floor)
	}
	change := make([]float64, b.N+shift)
	copy(change[middle.Start:], middle.Weights)
	floats.Sub(change[near.Start+shift:][:len(near.Weights)], near.Weights)
	return floats.Norm(change, math.Inf(1)) <= noise
}

// invert replaces the gains of G^½ by those of its inverse, if that is wanted.
func (r matrixRoot) invert(gains []float64) {
	if floor := r.floor * floats.Max(gains); floor > 0 {
		for i, gain := range gains {
			// The cut is smooth, so that the rows still die out.
			gains[i] = -math.Expm1(-math.Pow(gain/floor, 4)) / max(gain, math.SmallestNonzeroFloat64)
		}
	}
}

// negligible returns the size of an entry that is lost beside the greatest, or is
// only the rounding of the sum that made it.
func (r matrixRoot) negligible(greatest float64, gains []float64) float64 {
	return max(r.eps/8*greatest, 8*num.Epsilon[float64]()*floats.Max(gains))
}

// circulant returns the matrix for a periodic axis, whose modes are Fourier's.
func (r matrixRoot) circulant(n int) (axial.Map, error) {
	plan, err := circular.NewPlan[float64]([]int{n})
	if err != nil {
		return nil, err
	}
	filter, gains, spectrum := r.filter.periodic(n), make([]float64, n/2+1), make([]float64, plan.SpectrumLen)
	for j := range gains {
		gains[j] = filter.gain(2 * math.Pi * float64(j) / float64(n))
	}
	r.invert(gains)
	circular.CopyEvery(spectrum, 2, gains, 1, len(gains))
	taps := make([]float64, n)
	plan.Inverse(taps, spectrum)
	row := axial.Row{Weights: slices.Concat(taps[n-n/2:], taps[:n-n/2])}.Trimmed(r.negligible(taps[0], gains), n/2)
	return axial.Circulant(n, row.Weights, n/2-row.Start, compactDistance), nil
}

// matrix returns the sum of gain·vvᵀ over the modes v of an axis of length n.
func (r matrixRoot) matrix(n int) (axial.Band, error) {
	vectors, gains, err := r.filter.modes(n)
	if err != nil {
		return axial.Band{}, err
	}
	r.invert(gains)
	// The lower rows are the upper ones read backwards.
	var weighted, upper mat.Dense
	weighted.Apply(func(_, mode int, v float64) float64 { return v * gains[mode] }, vectors.Slice(0, len(gains), 0, (n+1)/2).T())
	upper.Mul(&weighted, vectors)
	floor := r.negligible(mat.Max(&upper), gains)
	band := axial.Band{N: n, Rows: make([]axial.Row, n)}
	for i := range (n + 1) / 2 {
		row := axial.Row{Weights: upper.RawRowView(i)}.Trimmed(floor, i)
		mirrored := axial.Row{Start: n - row.Start - len(row.Weights), Weights: slices.Clone(row.Weights)}
		slices.Reverse(mirrored.Weights)
		band.Rows[n-1-i], band.Rows[i] = mirrored, row
	}
	return band, nil
}

// stretched lengthens b to n rows by repeating its middle one.
func stretched(b axial.Band, n int) axial.Band {
	rows, middle := make([]axial.Row, n), b.N/2
	for i := range rows {
		shift := min(max(i-middle, 0), n-b.N)
		rows[i] = b.Rows[i-shift]
		rows[i].Start += shift
	}
	return axial.Band{N: n, Rows: rows}
}
