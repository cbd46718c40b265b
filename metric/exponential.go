// GED's filter (Sun, Feng and Wang 2015). Its G is the Kac-Murdock-Szegő matrix,
// whose factor is a first-order recurrence.

package metric

import (
	"fmt"
	"math"
	"math/big"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/internal/engine/axial"
)

// denseRecurrence is the length up to which a matrix is faster than the recurrence.
const denseRecurrence = 24

// An exponential is GED's filter.
type exponential struct{ decay float64 }

func newExponential(decay float64) (axisFilter, error) {
	if !(0 < decay && decay < 1) {
		return nil, fmt.Errorf("decay is %v: it must be above 0 and below 1", decay)
	}
	return exponential{decay}, nil
}

func (e exponential) at(k int) float64 { return math.Exp(float64(k) * math.Log(e.decay)) }

func (e exponential) reach() float64 { return -38 / math.Log(e.decay) }

// factor returns the recurrence or, on a short axis, the matrix that it amounts to.
func (e exponential) factor(n, _ int, eps float64) axial.Map {
	r := e.decay
	if n > denseRecurrence {
		if r < eps/2 {
			return axial.Toeplitz{N: n, Step: 1, Taps: []float64{1}}
		}
		return axial.Recurrence{N: n, Decay: r}
	}
	band := axial.Band{N: n}
	for i := range n {
		row := make([]float64, i+1)
		for k := range row {
			row[k] = e.at(i - k)
		}
		trimmed := axial.Row{Weights: row}.Trimmed(eps*(1-r)/2, i)
		if i < n-1 {
			floats.Scale(math.Sqrt((1-r)*(1+r)), row)
		}
		band.Rows = append(band.Rows, trimmed)
	}
	return band
}

// denominator returns the parts of 1 − r·e^(−iθ), in a form that does not cancel.
func (e exponential) denominator(theta float64) (im, re float64) {
	r, half := e.decay, math.Sin(theta/2)
	return r * math.Sin(theta), 1 - r + 2*r*half*half
}

// gain returns √ĝ at the angular frequency theta.
func (e exponential) gain(theta float64) float64 {
	return math.Sqrt((1-e.decay)*(1+e.decay)) / math.Hypot(e.denominator(theta))
}

// modes has a closed form, as G⁻¹ is tridiagonal. Mode j is sin((i+1)θ + φ),
// where φ is the angle of 1 − r·e^(−iθ) and (n+1)θ + 2φ = jπ. Its eigenvalue is
// (1 − r²)/|1 − r·e^(−iθ)|².
func (e exponential) modes(n int) (*mat.Dense, []float64, error) {
	period := float64(n + 1)
	vectors, roots := mat.NewDense(n, n, nil), make([]float64, n)
	for j := 1; j <= n; j++ {
		theta := bisect(float64(j-1)*math.Pi/period, float64(j)*math.Pi/period, func(theta float64) bool {
			im, re := e.denominator(theta)
			return period*theta < float64(j-1)*math.Pi+2*math.Atan2(re, im)
		})
		roots[j-1] = e.gain(theta)
		phi, vector := math.Atan2(e.denominator(theta)), vectors.RawRowView(j-1)
		for i := range vector {
			// Whole turns are taken out in integers, which keeps the angle's digits.
			turn := float64((i + 1) * j % (2 * (n + 1)))
			vector[i] = math.Sin((math.Pi*turn + phi*float64(n-1-2*i)) / period)
		}
		floats.Scale(1/math.Sqrt(floats.Dot(vector, vector)), vector)
	}
	return vectors, roots, nil
}

// bisect returns the point between lo and hi from which below is false.
func bisect(lo, hi float64, below func(float64) bool) float64 {
	for mid := (lo + hi) / 2; lo < mid && mid < hi; mid = (lo + hi) / 2 {
		if below(mid) {
			lo = mid
		} else {
			hi = mid
		}
	}
	return hi
}

func (e exponential) bigTaps(n int, bits uint) []*big.Float {
	return bigPowers(n, bigFloat(e.decay, bits), big.NewFloat(1))
}

// A periodicExponential is an exponential wound around an axis of n positions,
// where its taps are (rᵏ + rⁿ⁻ᵏ)/(1 − rⁿ).
type periodicExponential struct {
	exponential
	n int
}

func (e exponential) periodic(n int) periodicFilter { return periodicExponential{e, n} }

func (e periodicExponential) factor(n, _ int, eps float64) axial.Map {
	r := e.decay
	if r < eps/2 {
		return e.exponential.factor(n, 0, eps)
	}
	if n > denseRecurrence {
		return axial.PeriodicRecurrence(n, r, eps)
	}
	taps, scale := make([]float64, n), math.Sqrt((1-r)*(1+r))/-math.Expm1(float64(n)*math.Log(r))
	for k := 0; k < n && e.at(k) > eps*(1-r)/2; k++ {
		taps[k] = scale * e.at(k)
	}
	return axial.Circulant(n, taps, 0, n)
}

func (e periodicExponential) bigTaps(count int, bits uint) []*big.Float {
	open := e.exponential.bigTaps(e.n+1, bits)
	at := func(k int) *big.Float {
		if k < len(open) {
			return open[k]
		}
		return bigFloat(0, bits)
	}
	taps, rounds := make([]*big.Float, min(count, e.n/2+1, len(open))), new(big.Float).Sub(at(0), at(e.n))
	for k := range taps {
		taps[k] = new(big.Float).Add(at(k), at(e.n-k))
		taps[k].Quo(taps[k], rounds)
	}
	return taps
}
