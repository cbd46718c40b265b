package metric_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/metric"
)

func ExampleDTW() {
	early := grid.Series([]float64{0, 3, 0, 0, 0})
	late := grid.Series([]float64{0, 0, 0, 4, 0})
	for _, band := range []*int{nil, new(1)} {
		dtw, err := metric.NewDTW[float64](metric.DTWOptions{Band: band})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(dtw.Distance(early, late))
	}
	// Output:
	// 1 <nil>
	// 5 <nil>
}

func TestDTWRefusals(t *testing.T) {
	if _, err := metric.NewDTW[float64](metric.DTWOptions{Band: new(-1)}); err == nil {
		t.Error("a negative band was accepted")
	}
	dtw, err := metric.NewDTW[float64](metric.DTWOptions{})
	if err != nil {
		t.Fatal(err)
	}
	good := grid.Series([]float64{1, 2})
	for want, bad := range map[error]grid.Grid[float64]{
		grid.ErrMissing: grid.Series([]float64{1, math.Inf(-1)}),
		grid.ErrShape:   grid.New[float64]([]int{2}, 2),
	} {
		_, err := dtw.Distance(good, bad)
		if item, ok := errors.AsType[*grid.ItemError](err); !ok || item.Arg != 1 || !errors.Is(err, want) {
			t.Errorf("got %v, want %v in the second item", err, want)
		}
	}
	if _, err := dtw.Distance(grid.Grid[float64]{}, good); err == nil {
		t.Error("an empty grid was accepted")
	}
	if d, err := dtw.Distance(grid.Series([]float64{1.7e308}), grid.Series([]float64{-1.7e308})); err == nil {
		t.Errorf("a distance beyond float64 gave %v", d)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := dtw.DistanceContext(ctx, good, good); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}

// Adding one small square again and again is the worst case for float32.
func TestDTWOfLongSeriesKeepsItsAccuracy(t *testing.T) {
	const n = 200_000
	zeros, tenths := make([]float32, n), make([]float32, n)
	for i := range tenths {
		tenths[i] = 0.1
	}
	dtw, err := metric.NewDTW[float32](metric.DTWOptions{Band: new(2)})
	if err != nil {
		t.Fatal(err)
	}
	a, b := grid.Series(zeros), grid.Series(tenths)
	if got, err := dtw.Distance(a, b); err != nil || !testkit.Near(got, 0.1*math.Sqrt(n), 1e-6, 0) {
		t.Errorf("got %v (%v), want %v", got, err, 0.1*math.Sqrt(n))
	}
	a, b = grid.Series(zeros[:50]), grid.Series(tenths[:40])
	testkit.NoAllocs(t, func() { _, err = dtw.Distance(a, b) })
}

func ExampleDTW_Align() {
	dtw, err := metric.NewDTW[float64](metric.DTWOptions{})
	if err != nil {
		log.Fatal(err)
	}
	early, late := grid.Series([]float64{0, 3, 0}), grid.Series([]float64{0, 0, 4, 0})
	fmt.Println(dtw.Align(context.Background(), early, late))
	// Output: {1 [[0 0] [0 1] [1 2] [2 3]] [0 0 1 0]} <nil>
}
