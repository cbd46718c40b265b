package fft

import (
	"fmt"
	"slices"
	"testing"

	"github.com/simdist/simdist/internal/base/butterfly"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/base/testkit/dft"
)

// The planner takes one method for a length. This tries all the others too, and so
// every radix of the transposing pass, with whole and with partial vectors.
func TestEveryRowMethod(t *testing.T) {
	lengths := []int{6, 143, 8 * 9 * 2, 8 * 7 * 2, 12 * 15, 200}
	if !testing.Short() {
		lengths = append(lengths, 22, 97, 17*16, 17*20, 17*14, 32*9, 9*35, 1260, 2048)
	}
	for _, n := range lengths {
		count := 1 + 400/n
		x := make([]complex128, count*n)
		for i, parts := 0, testkit.Normal[float32](testkit.Rand(1), 2*len(x)); i < len(x); i++ {
			x[i] = complex128(complex(parts[2*i], parts[2*i+1]))
		}
		want := dft.Direct(x, []int{n}, 0)
		for _, set := range isa.Available() {
			tryRowMethods[float32](t, set, n, x, want)
			tryRowMethods[float64](t, set, n, x, want)
		}
	}
}

func tryRowMethods[T float](t *testing.T, set isa.Set, n int, x, want []complex128) {
	s, count := style{set, -1, 0.5}, len(x)/n
	transforms := []rowTransform[T]{&rowsAsColumns[T]{stripsMethod[T](s, n, rowsInLanes[T](n)).build(), loneRowMethod[T](s, n).build()}}
	for _, m := range smoothRowMethods[T](s, n) {
		transforms = append(transforms, m.build())
	}
	for i, transform := range transforms {
		for _, inPlace := range []bool{false, true} {
			room := func(pitch int) matrix[T] {
				return matrix[T]{pairs[T](testkit.Guarded(t, make([]T, 2*((count-1)*pitch+n)), true)), pitch}
			}
			dst, src := room(n+3), room(n+1)
			if inPlace {
				dst = src
			}
			for j, z := range x {
				src.row(j/n, n)[j%n] = pair[T]{T(real(z)), T(imag(z))}
			}
			transform.Rows(dst, src, count)
			got := make([]complex128, len(x))
			for j := range got {
				z := dst.row(j/n, n)[j%n]
				got[j] = 2 * complex(float64(z.re), float64(z.im))
			}
			if e := dft.RelativeError(got, want); !(e <= dft.Bound[T](n)) {
				t.Errorf("%v: method %d for %d, a %T, is off by %.3g (in place: %v)", set, i, n, transform, e, inPlace)
			}
		}
	}
}

// The model may change, but these choices are beyond doubt on vectors of several
// complex numbers.
func TestPlannerTakesTheObviousMethods(t *testing.T) {
	for _, set := range isa.Available() {
		if lanes[float64](set) == 1 {
			continue
		}
		for n, want := range map[int]string{
			8: "butterflyRows", 64: "shortFourStep", 1000: "fusedFourStep", 4096: "fusedFourStep", 1009: "bluestein", 1 << 20: "blockedFourStep",
		} {
			if got := fmt.Sprintf("%T", newRowTransform[float64](style{set, -1, 1}, n)); got != "*fft."+want+"[float64]" {
				t.Errorf("%v takes a %s for %d, want a %s", set, got, n, want)
			}
		}
	}
}

func TestFactoringsMultiplyToTheLength(t *testing.T) {
	for _, set := range isa.Available() {
		for n := 2; n < 3000; n++ {
			if !isSmooth(n) {
				continue
			}
			primes, _ := largePrimes(n)
			radices := factor[float32](set, n, 16, 100).radices
			if product(radices) != n || slices.ContainsFunc(radices, func(r int) bool { return !butterfly.Exists(r) && !slices.Contains(primes, r) }) {
				t.Fatalf("%v: %d has the radices %v", set, n, radices)
			}
		}
	}
}
