package pairwise

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	et "github.com/simdist/simdist/internal/engine/enginetest"
	"github.com/simdist/simdist/metric"
)

func TestEntriesDependOnTheirItemsAlone(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		testEntries[float32](t, 70, 5, 3)
		testEntries[float64](t, 70, 5, 3)
		testEntries[float32](t, 9, 11, 101)
		testEntries[float64](t, 9, 11, 101)
	})
}

func testEntries[T grid.Float](t *testing.T, n int, shape ...int) {
	items := et.Noise[T](1, n, shape...)
	items[7] = items[2]
	for k := range items[3].Data {
		items[3].Data[k] += 1e6
		items[4].Data[k] += 1e6
	}
	reversed := slices.Clone(items[1:])
	slices.Reverse(reversed)
	for name, d := range et.Distances[T]() {
		m := et.Must(Matrix(t.Context(), d, items, WithThreads(1)))
		cross := et.Must(CrossMatrix(t.Context(), d, reversed, items, WithThreads(5)))
		for i := 1; i < n; i++ {
			for j := range n {
				if want := et.Must(d.Distance(items[i], items[j])); !testkit.Near(m.At(i, j), want, testkit.Tolerance[T](), 0) {
					t.Fatalf("%s: entry %d, %d is %v, want %v", name, i, j, m.At(i, j), want)
				}
				if got := cross.At(n-1-i, j); got != m.At(i, j) {
					t.Fatalf("%s: entry %d, %d is %v in one matrix and %v in another", name, i, j, m.At(i, j), got)
				}
			}
		}
	}
}

func TestMatrixDoesEachThingOnce(t *testing.T) {
	const n, pairs = 150, 150 * 149 / 2
	var calls atomic.Int64
	counted := metric.Func[float64](func(a, b grid.Grid[float64]) (float64, error) {
		calls.Add(1)
		return et.Gap.Distance(a, b)
	})
	et.Must(Matrix[float64](t.Context(), counted, et.Line(n), WithThreads(3), WithProgress(et.WatchProgress(t, 0, pairs))))
	if calls.Load() != pairs {
		t.Errorf("%d calls, want %d", calls.Load(), pairs)
	}
	s := et.NewSpy(false)
	if m := et.Must(Matrix[float64](t.Context(), s, et.Line(n), WithThreads(3))); s.Prepared.Load() != n || m.At(9, 9) != 0 {
		t.Errorf("%d items prepared and %v on the diagonal, want %d and 0", s.Prepared.Load(), m.At(9, 9), n)
	}
	if m := et.Must(Matrix(t.Context(), et.Gap, et.Line(1))); m.SymmetricDim() != 1 || m.At(0, 0) != 0 {
		t.Errorf("one item gives %v", m)
	}
}

func TestMatrixErrors(t *testing.T) {
	ctx, ed := t.Context(), et.Distances[float64]()["ed"]
	_, err := Matrix(ctx, ed, nil)
	et.WantError(t, err, "no items")
	_, err = CrossMatrix(ctx, ed, et.Line(2), nil)
	et.WantError(t, err, "no items")
	_, err = Matrix(ctx, nil, et.Line(2))
	et.WantError(t, err, "nil")

	bad := et.Line(100)
	bad[77].Data[0] = math.NaN()
	for _, d := range et.Distances[float64]() {
		_, err = Matrix(ctx, d, bad)
		et.WantItemError(t, err, 0, 77)
		_, err = CrossMatrix(ctx, d, et.Line(3), bad)
		et.WantItemError(t, err, 1, 77)
		if !errors.Is(err, grid.ErrMissing) {
			t.Errorf("%v is not ErrMissing", err)
		}
	}
	_, err = CrossMatrix(ctx, et.Gap, et.Line(1), bad)
	et.WantError(t, err, "item 0, and item 77 of the second set", "NaN")
	_, err = Matrix(ctx, et.Gap, bad[76:78])
	et.WantError(t, err, "items 0 and 1", "NaN")
	if _, err = CrossMatrix(ctx, ed, et.Line(3), et.Noise[float64](1, 2, 4)); !errors.Is(err, grid.ErrShape) {
		t.Errorf("%v is not ErrShape", err)
	}
}

func TestMatrixStopsWhenCancelled(t *testing.T) {
	for name, d := range et.Distances[float64]() {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Matrix(ctx, d, et.Line(1100), WithProgress(func(done, total int64) {
			if cancel(); done == total {
				t.Errorf("%s: the work went on", name)
			}
		}))
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if p := recover(); p != "slip" {
			t.Errorf("recovered %v", p)
		}
	}()
	et.Must(Matrix[float64](t.Context(), metric.Func[float64](func(a, b grid.Grid[float64]) (float64, error) {
		if a.Data[0] == 40 {
			panic("slip")
		}
		return et.Gap.Distance(a, b)
	}), et.Line(99), WithThreads(4)))
}
