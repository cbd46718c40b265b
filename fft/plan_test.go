package fft_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

func TestBadShapes(t *testing.T) {
	for want, shape := range map[string][]int{
		"no axes":               nil,
		"axis 1 of the shape":   {4, 0},
		"has length -3":         {-3},
		"is too large":          {math.MaxInt},
		"1048576] is too large": {1 << 20, 1 << 20, 1 << 20, 1 << 20},
	} {
		_, err := fft.NewPlan[complex64](shape...)
		_, errReal := fft.NewRealPlan[float32, complex64](shape...)
		if !strings.Contains(fmt.Sprint(err), want) || !strings.Contains(fmt.Sprint(errReal), want) {
			t.Errorf("the shape %v gave %v and %v, want %q in both", shape, err, errReal, want)
		}
	}
	if _, err := fft.NewRealPlan[float32, complex128](8); !strings.Contains(fmt.Sprint(err), "float32 and complex128 differ") {
		t.Errorf("mixed precisions gave %v", err)
	}
}

func TestBadAxes(t *testing.T) {
	for want, axes := range map[string][]int{
		"name at least one": nil, "no axis -1: its axes are 0 to 1": {-1}, "no axis 2": {0, 2}, "axis 1 twice": {1, 0, 1},
	} {
		_, err := fft.NewPlanAlong[complex64]([]int{4, 6}, axes...)
		_, errReal := fft.NewRealPlanAlong[float32, complex64]([]int{4, 6}, axes...)
		_, errDCT := fft.NewDCTPlanAlong[float32](fft.DCTOptions{}, []int{4, 6}, axes...)
		if got := fmt.Sprint(err, errReal, errDCT); strings.Count(got, want) != 3 {
			t.Errorf("the axes %v gave %s, want %q in all three", axes, got, want)
		}
	}
	if _, err := fft.NewDCTPlan[float64](fft.DCTOptions{Type: 4}, 8); !strings.Contains(fmt.Sprint(err), "type is 4") {
		t.Errorf("a DCT of type 4 gave %v", err)
	}
}

func expectPanic(t *testing.T, want string, slip func()) {
	t.Helper()
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
			t.Errorf("the panic is %q, want %q in it", got, want)
		}
	}()
	slip()
}

func TestZeroPlansNameTheirConstructors(t *testing.T) {
	var (
		plan     fft.Plan[complex128]
		realPlan fft.RealPlan[float64, complex128]
		dct      fft.DCTPlan[float64]
	)
	for _, n := range []int{0, 4} {
		x, z := make([]float64, n), make([]complex128, n)
		expectPanic(t, "fft.NewPlan", func() { plan.Forward(z, z) })
		expectPanic(t, "fft.NewPlan", func() { plan.Inverse(z, z) })
		expectPanic(t, "fft.NewRealPlan", func() { realPlan.Forward(z, x) })
		expectPanic(t, "fft.NewRealPlan", func() { realPlan.Inverse(x, z) })
		expectPanic(t, "fft.NewDCTPlan", func() { dct.Forward(x, x) })
		expectPanic(t, "fft.NewDCTPlan", func() { dct.Inverse(x, x) })
	}
}

func TestSlipsPanic(t *testing.T) {
	plan, realPlan := newPlan[complex128](t, 8), newRealPlan[float64, complex128](t, 8)
	x, y, reals := make([]complex128, 16), make([]complex128, 16), make([]float64, 16)
	for want, slip := range map[string]func(){
		"src has 12 values":               func() { plan.Forward(y, x[:12]) },
		"dst has 8 values, but needs 16":  func() { plan.Inverse(y[:8], x) },
		"overlap":                         func() { plan.Forward(x[7:], x[:8]) },
		"dst and src overlap":             func() { newDCTPlan[float64](t, fft.DCTOptions{}, []int{8}, 0).Forward(reals[1:], reals[:8]) },
		"dst has 9 values, but needs 10":  func() { realPlan.Forward(y[:9], reals) },
		"not a multiple of the plan's 5":  func() { realPlan.Inverse(reals, x[:8]) },
		"dst has 16 values, but needs 24": func() { realPlan.Inverse(reals, x[:15]) },
	} {
		expectPanic(t, want, slip)
	}
}

func TestLongDstKeepsItsRest(t *testing.T) {
	x, want := noise(1, 16), noise(1, 16)
	newPlan[complex128](t, 4).Forward(x[4:], x[:4])
	if !slices.Equal(x[:4], want[:4]) || !slices.Equal(x[8:], want[8:]) {
		t.Errorf("values beside the spectrum changed: %v", x)
	}
}

func TestPlanKeepsItsOwnShape(t *testing.T) {
	shape, x := []int{4, 6}, noise(1, 24)
	plan := newPlan[complex128](t, shape...)
	shape[0], shape[1] = 6, 4
	if !slices.Equal(spectrum(plan, x), spectrum(newPlan[complex128](t, 4, 6), x)) {
		t.Error("the plan followed a later change to its shape")
	}
}

// eachWay has a shape for every way to transform a row or a column.
var eachWay = [][]int{{7}, {64}, {101}, {625}, {1024}, {11 * 13}, {28, 23}, {101, 6}, {20, 30}}

func TestSharedPlan(t *testing.T) {
	for _, shape := range eachWay {
		shared := newPlan[complex128](t, shape...)
		var all sync.WaitGroup
		for seed := range uint64(4) {
			x := noise(seed, shared.Len())
			want := spectrum(newPlan[complex128](t, shape...), x)
			all.Go(func() {
				for range 10 {
					y := slices.Clone(x)
					if shared.Forward(y, y); !slices.Equal(y, want) {
						t.Errorf("%v: a shared plan, in place, gave other bits", shape)
					}
				}
			})
		}
		all.Wait()
	}
}

func TestNoAllocations(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, shape := range eachWay {
			plan, realPlan := newPlan[complex64](t, shape...), newRealPlan[float32, complex64](t, shape...)
			x, y, reals := make([]complex64, plan.Len()), make([]complex64, plan.Len()), make([]float32, plan.Len())
			dct := newDCTPlan[float32](t, fft.DCTOptions{}, shape, []int{0, 1}[:len(shape)]...)
			down, err := fft.NewRealPlanAlong[float32, complex64](shape, 0)
			if err != nil {
				t.Fatal(err)
			}
			testkit.NoAllocs(t, func() {
				dct.Forward(reals, reals)
				dct.Inverse(reals, reals)
				down.Forward(y, reals)
				down.Inverse(reals, y[:down.SpectrumLen()])
				plan.Forward(y, x)
				plan.Inverse(y, y)
				realPlan.Forward(y, reals)
				realPlan.Inverse(reals, y[:realPlan.SpectrumLen()])
			})
		}
	})
}

func TestNextFastLen(t *testing.T) {
	fast := func(n int) bool {
		rest := n
		for _, p := range []int{2, 3, 5} {
			for rest%p == 0 {
				rest /= p
			}
		}
		return n == 1 || n == 2 || n == 4 || rest == 1 && n%8 == 0
	}
	for n, want := -1, 1; n < 5000; n++ {
		for want < n || !fast(want) {
			want++
		}
		if got := fft.NextFastLen(n); got != want {
			t.Fatalf("NextFastLen(%d) = %d, want %d", n, got, want)
		}
	}
	if got := fft.NextFastLen(math.MaxInt); got != math.MaxInt {
		t.Errorf("NextFastLen(MaxInt) = %d", got)
	}
}
