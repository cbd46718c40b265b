package fuzz

import (
	"math"
	"math/big"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

// FuzzExponential holds the kernels' 2^x to 2 ULP, from x = 0 down to −reach.
func FuzzExponential(f *testing.F) {
	for seed := range uint64(4) {
		for _, reach := range []float64{1e-9, 1.0 / 16, 1, 30, 130, 1100, 1e30} {
			f.Add(seed, reach)
		}
	}
	f.Fuzz(func(t *testing.T, seed uint64, reach float64) {
		if math.IsNaN(reach) {
			t.Skip("no kernel is given NaN")
		}
		rng, x := testkit.Rand(seed), make([]float64, 64)
		for i := range x {
			x[i] = (1 - rng.Float64()) * math.Abs(reach)
		}
		x[0], x[1] = 0, math.Inf(1)
		checkExponential(t, grid.Convert[float32](grid.Series(x)).Data, 0x1p-126)
		checkExponential(t, x, 0x1p-1022)
	})
}

func checkExponential[T grid.Float](t *testing.T, x []T, leastNormal float64) {
	exact := make([]*big.Float, len(x))
	for i, v := range x {
		exact[i] = exactExp2(-min(float64(v), 2000))
	}
	for _, set := range isa.Available() {
		// The sums of a tile of one row, by column, are its exponentials.
		got, lanes := make([]T, len(x)), isa.Lanes[T](set)
		for i := 0; i < len(x); i += 4 * lanes {
			asm.TileGaussians(set, make([]T, lanes), got[i:], x[i:][:4*lanes], make([]T, 4*lanes), 0, -1)
		}
		for i, v := range got {
			want, _ := exact[i].Float64()
			_, exponent := math.Frexp(want)
			gap := new(big.Float).Sub(exact[i], big.NewFloat(float64(v)))
			ulps, _ := gap.SetMantExp(gap, 1-exponent).Float64()
			ulps = math.Abs(ulps) / testkit.Epsilon[T]()
			if tiny := 2 * leastNormal; ulps > 2 && (want >= tiny || v < 0 || float64(v) >= tiny) || want == 0 && v != 0 {
				t.Fatalf("%v, %T: 2^−%v is %v, want %v: %.2f ULP off", set, v, x[i], v, want, ulps)
			}
		}
	}
}

// exactExp2 sums the series of e^(r·ln 2) in 100 bits, for the fraction r of x.
func exactExp2(x float64) *big.Float {
	number := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(100) }
	whole, fraction := math.Modf(x)
	r, _ := number(0).SetString("0.693147180559945309417232121458176568")
	r.Mul(r, number(fraction))
	sum, term := number(1), number(1)
	for k := 1.0; k < 25; k++ {
		sum.Add(sum, term.Quo(term.Mul(term, r), number(k)))
	}
	return sum.SetMantExp(sum, int(whole))
}
