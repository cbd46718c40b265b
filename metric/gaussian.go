// IMED's filter (Wang, Zhang and Feng 2005), and its factors: the causal one of
// Jacobi's triple product, a sampled one for wide filters, and Cholesky's.

package metric

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine/axial"
)

const (
	minSigma, maxSigma = 1e-6, 1e5
	// wideSigma is where sampling a Gaussian becomes cheaper than filtering at
	// every position.
	wideSigma = 8
)

// A gaussian is IMED's filter. Below, q is exp(−1/2σ²) and P(k) is the product
// of 1 − q^2m for m = 1 … k.
type gaussian struct{ sigma float64 }

func newGaussian(sigma float64) (axisFilter, error) {
	if !(minSigma <= sigma && sigma <= maxSigma) {
		return nil, fmt.Errorf("sigma is %v: it must be from %v to %v", sigma, minSigma, maxSigma)
	}
	return gaussian{sigma}, nil
}

// power returns q^e.
func (g gaussian) power(e float64) float64 { return math.Exp(-e / (2 * g.sigma * g.sigma)) }

// gap returns 1 − q^2m.
func (g gaussian) gap(m int) float64 { return -math.Expm1(-float64(m) / (g.sigma * g.sigma)) }

func (g gaussian) at(k int) float64 {
	return g.power(float64(k)*float64(k)) / (math.Sqrt(2*math.Pi) * g.sigma)
}

func (g gaussian) reach() float64 { return 9 * g.sigma }

func (g gaussian) factor(n, compact int, eps float64) axial.Map {
	if g.sigma >= wideSigma {
		if n > 128 && float64(n) > g.sigma {
			step, radius := g.sampling(eps)
			return axial.Toeplitz{N: n, Step: int(step), Taps: g.sample(0, math.Floor(step), radius)}
		}
	} else if taps := g.causal(eps); n > max(compact, 3*len(taps)) {
		return axial.Toeplitz{N: n, Step: 1, Taps: taps}
	}
	return g.cholesky(n, eps)
}

// causal returns the taps h with h ⋆ h = g, which by Jacobi's triple product are
// proportional to q^k²/P(k). They are built outwards from the greatest, which is
// at σ²·ln 2, so nothing overflows.
func (g gaussian) causal(eps float64) []float64 {
	ratio := func(k int) float64 { return g.power(float64(2*k-1)) / g.gap(k) } // h[k]/h[k−1]
	peak := int(g.sigma*g.sigma*math.Ln2 + 0.5)
	var taps []float64
	for k, h := peak, 1.0; k >= 0 && h > eps/2; k-- {
		taps = append(taps, h)
		h /= ratio(k)
	}
	slices.Reverse(taps)
	for k, h := peak+1, ratio(peak+1); h > eps/2; k++ {
		taps = append(taps, h)
		h *= ratio(k + 1)
	}
	floats.Scale(math.Sqrt(g.at(0)/floats.Dot(taps, taps)), taps)
	return taps
}

// sampling uses that g is the autocorrelation of exp(−t²/σ²), whose output is so
// smooth that a sample at every σ/4 keeps its norm: what folds over is below
// exp(−4π²) = 7e-18. So a position costs some 50 products for any σ. It returns
// the greatest distance between samples, and how far each reaches.
func (g gaussian) sampling(eps float64) (step float64, radius int) {
	deviations := math.Sqrt(math.Log(4 / eps))
	return g.sigma * math.Pi / (2*deviations + 0.3), int(g.sigma * deviations)
}

// sample returns the weights of the positions from −radius to radius in a sample
// at t, of those that are step apart.
func (g gaussian) sample(t, step float64, radius int) []float64 {
	scale := math.Sqrt(g.at(0) * step / (g.sigma * math.Sqrt(math.Pi/2)))
	taps := make([]float64, 2*radius+1)
	for i := range taps {
		k := float64(i-radius) - t
		taps[i] = scale * g.power(2*k*k)
	}
	return taps
}

// cholesky returns the upper triangular factor, whose entry in row j and column
// i is √g[0]·q^(i−j)²·P(i)/(P(i−j)·√P(j)). The closed form holds where G is too
// near singular for elimination; the rows that vanish then are left out.
func (g gaussian) cholesky(n int, eps float64) axial.Band {
	first := math.Sqrt(g.at(0))
	ratios, bell, gaps := make([]float64, n), make([]float64, n), make([]float64, n)
	for k := range n {
		ratios[k], bell[k], gaps[k] = first, g.power(float64(k)*float64(k)), g.gap(k+1)
	}
	band, floor := axial.Band{N: n}, first*eps/8
	for j := range n {
		row := floats.MulTo(make([]float64, n-j), ratios[j:], bell[:n-j])
		peak := floats.MaxIdx(row)
		if row[peak] <= floor {
			break
		}
		band.Rows = append(band.Rows, axial.Row{Start: j, Weights: row}.Trimmed(floor, j+peak))
		root := math.Sqrt(gaps[j])
		for i := j + 1; i < n; i++ {
			ratios[i] *= gaps[i-j-1] / root
		}
	}
	return band
}

// modes takes singular values of the factor, which are right to rounding, where
// the roots of G's small eigenvalues would have only half their digits. G is
// the same read backwards, so the even and the odd modes are found apart, in a
// quarter of the time.
func (g gaussian) modes(n int) (*mat.Dense, []float64, error) {
	var band axial.Band
	switch m := g.factor(n, 0, num.Epsilon[float64]()).(type) {
	case axial.Band:
		band = m
	case axial.Toeplitz:
		band = m.Band()
	}
	var vectors, roots []float64
	for _, sign := range []float64{1, -1}[:min(n, 2)] {
		half := fold{n, sign}
		var svd mat.SVD
		if !svd.Factorize(half.columns(band), mat.SVDThinV) {
			return nil, nil, errors.New("the singular values did not converge")
		}
		var v mat.Dense
		svd.VTo(&v)
		for mode, root := range svd.Values(nil) {
			roots = append(roots, root)
			for i := range n {
				column, weight := half.place(i)
				vectors = append(vectors, weight*v.At(column, mode))
			}
		}
	}
	return mat.NewDense(len(roots), n, vectors), roots, nil
}

// A fold is an orthonormal basis of the vectors of length n that are even or,
// with a sign of −1, odd about their middle.
type fold struct {
	n    int
	sign float64
}

// place returns the basis vector that position i is part of, and its entry there.
func (f fold) place(i int) (column int, weight float64) {
	switch mirror := f.n - 1 - i; {
	case i < mirror:
		return i, math.Sqrt2 / 2
	case i > mirror:
		return mirror, f.sign * math.Sqrt2 / 2
	case f.sign > 0:
		return i, 1
	}
	return 0, 0
}

// columns returns b times the basis.
func (f fold) columns(b axial.Band) *mat.Dense {
	size := f.n / 2
	if f.sign > 0 {
		size = f.n - size
	}
	product := mat.NewDense(len(b.Rows), size, nil)
	for j, row := range b.Rows {
		for k, entry := range row.Weights {
			column, weight := f.place(row.Start + k)
			product.RawRowView(j)[column] += weight * entry
		}
	}
	return product
}

func (g gaussian) bigTaps(n int, bits uint) []*big.Float {
	x := bigFloat(g.sigma, bits)
	x.Quo(bigFloat(-0.5, bits), x.Mul(x, x))
	q := bigExp(x)
	return bigPowers(n, q, new(big.Float).Mul(q, q))
}

// A periodicGaussian is a gaussian wound around an axis of n positions.
type periodicGaussian struct {
	gaussian
	n int
}

// periodic caps σ at 9n. By then every mode but the constant has the gain
// exp(−81π²), which is 0 in float64, and a greater σ changes nothing.
func (g gaussian) periodic(n int) periodicFilter {
	return periodicGaussian{gaussian{min(g.sigma, 9*float64(n))}, n}
}

// factor winds up the causal taps, or else spreads samples evenly over the period.
func (g periodicGaussian) factor(n, compact int, eps float64) axial.Map {
	if g.sigma < wideSigma {
		return axial.Circulant(n, g.causal(eps), 0, compact)
	}
	most, radius := g.sampling(eps)
	count := int64(math.Ceil(float64(n) / most))
	band, long := axial.Band{N: n}, n > 4*(radius+1)
	for j := range count {
		// Whole numbers keep the digits of the sample's place between two positions.
		start, rest := j*int64(n)/count, j*int64(n)%count
		row := axial.Row{Start: int(start), Weights: g.sample(float64(rest)/float64(count), float64(n)/float64(count), radius+1)}
		if !long {
			row = axial.Wrapped(n, row)
		}
		band.Rows = append(band.Rows, row)
	}
	if !long {
		return band
	}
	band.N += 2 * (radius + 1)
	return axial.Periodic{N: n, Map: band}
}

// gain sums the spectrum as it stands for a narrow filter, and otherwise by
// Poisson's formula, in which nothing cancels. The terms left out are below 1e-21.
func (g periodicGaussian) gain(omega float64) float64 {
	var sum float64
	for k := -9; k <= 9; k++ {
		if image := g.sigma * (omega + 2*math.Pi*float64(k)); g.sigma >= 1 {
			sum += math.Exp(-image * image / 2)
		} else {
			sum += g.at(k) * math.Cos(omega*float64(k))
		}
	}
	return math.Sqrt(sum)
}

func (g periodicGaussian) bigTaps(count int, bits uint) []*big.Float {
	open := g.gaussian.bigTaps(math.MaxInt, bits)
	taps := make([]*big.Float, min(count, g.n/2+1, len(open)))
	for i := range taps {
		taps[i] = bigFloat(0, bits)
		for _, first := range []int{i, g.n - i} {
			for k := first; k < len(open); k += g.n {
				taps[i].Add(taps[i], open[k])
			}
		}
	}
	return taps
}
