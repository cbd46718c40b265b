// Package testkit holds what the tests and benchmarks of several packages
// share.
package testkit

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"unsafe"

	"github.com/simdist/simdist/internal/base/isa"
)

// EachISA runs f as a subtest or sub-benchmark under each instruction set that
// the machine has, with that set selected. It must not run in parallel.
func EachISA[R interface{ Run(string, func(R)) bool }](r R, f func(R, isa.Set)) {
	for _, set := range isa.Available() {
		r.Run(set.String(), func(r R) {
			defer isa.Force(set)()
			f(r, set)
		})
	}
}

// Rand returns a generator that depends on seed alone.
func Rand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// Normal returns n standard normal values.
func Normal[T float32 | float64](rng *rand.Rand, n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(rng.NormFloat64())
	}
	return values
}

// Epsilon returns the gap between 1 and the next value of T.
func Epsilon[T float32 | float64]() float64 {
	if unsafe.Sizeof(T(0)) == 4 {
		return 0x1p-23
	}
	return 0x1p-52
}

// Tolerance returns the relative error that the library promises in T.
func Tolerance[T float32 | float64]() float64 {
	if unsafe.Sizeof(T(0)) == 4 {
		return 1e-4
	}
	return 1e-9
}

// Near reports whether got is within atol + rtol·|want| of want. NaN is near
// nothing.
func Near(got, want, rtol, atol float64) bool {
	return got == want || math.Abs(got-want) <= atol+rtol*math.Abs(want) && !math.IsInf(want, 0)
}

// NoAllocs fails if f allocates in steady use. It skips under the race
// detector, where sync.Pool drops items on purpose.
func NoAllocs(t *testing.T, f func()) {
	t.Helper()
	if Race {
		t.Skip("sync.Pool drops items under the race detector")
	}
	f()
	if n := testing.AllocsPerRun(20, f); n != 0 {
		t.Errorf("%v allocations a call, want 0", n)
	}
}

// Root returns the folder of the main module.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := os.Getwd()
	if err != nil {
		tb.Fatal(err)
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "internal", "base", "testkit")); err == nil {
			return dir
		}
	}
	tb.Fatal("the test does not run inside the module")
	return ""
}

// Data returns the path of a file of the optional public data, and skips the
// test if it is absent.
func Data(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(Root(tb), "..", "shared", "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		tb.Skipf("the optional public data is not at %s", path)
	}
	return path
}
