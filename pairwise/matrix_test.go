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
	items := noise[T](1, n, shape...)
	items[7] = items[2]
	for k := range items[3].Data {
		items[3].Data[k] += 1e6
		items[4].Data[k] += 1e6
	}
	reversed := slices.Clone(items[1:])
	slices.Reverse(reversed)
	for name, d := range distances[T]() {
		m := must(Matrix(t.Context(), d, items, WithThreads(1)))
		cross := must(CrossMatrix(t.Context(), d, reversed, items, WithThreads(5)))
		for i := 1; i < n; i++ {
			for j := range n {
				if want := must(d.Distance(items[i], items[j])); !testkit.Near(m.At(i, j), want, testkit.Tolerance[T](), 0) {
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
		return gap(a, b)
	})
	must(Matrix[float64](t.Context(), counted, line(n), WithThreads(3), watchProgress(t, 0, pairs)))
	if calls.Load() != pairs {
		t.Errorf("%d calls, want %d", calls.Load(), pairs)
	}
	s := newSpy()
	if m := must(Matrix[float64](t.Context(), s, line(n), WithThreads(3))); s.prepared.Load() != n || m.At(9, 9) != 0 {
		t.Errorf("%d items prepared and %v on the diagonal, want %d and 0", s.prepared.Load(), m.At(9, 9), n)
	}
	if m := must(Matrix(t.Context(), plainGap, line(1))); m.SymmetricDim() != 1 || m.At(0, 0) != 0 {
		t.Errorf("one item gives %v", m)
	}
}

func TestMatrixErrors(t *testing.T) {
	ctx, ed := t.Context(), distances[float64]()["ed"]
	_, err := Matrix(ctx, ed, nil)
	wantError(t, err, "no items")
	_, err = CrossMatrix(ctx, ed, line(2), nil)
	wantError(t, err, "no items")
	_, err = Matrix(ctx, nil, line(2))
	wantError(t, err, "nil")

	bad := line(100)
	bad[77].Data[0] = math.NaN()
	for _, d := range distances[float64]() {
		_, err = Matrix(ctx, d, bad)
		wantItemError(t, err, 0, 77)
		_, err = CrossMatrix(ctx, d, line(3), bad)
		wantItemError(t, err, 1, 77)
		if !errors.Is(err, grid.ErrMissing) {
			t.Errorf("%v is not ErrMissing", err)
		}
	}
	_, err = CrossMatrix(ctx, plainGap, line(1), bad)
	wantError(t, err, "item 0, and item 77 of the second set", "NaN")
	_, err = Matrix(ctx, plainGap, bad[76:78])
	wantError(t, err, "items 0 and 1", "NaN")
	if _, err = CrossMatrix(ctx, ed, line(3), noise[float64](1, 2, 4)); !errors.Is(err, grid.ErrShape) {
		t.Errorf("%v is not ErrShape", err)
	}
}

func TestMatrixStopsWhenCancelled(t *testing.T) {
	for name, d := range distances[float64]() {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Matrix(ctx, d, line(1100), WithProgress(func(done, total int64) {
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
	must(Matrix[float64](t.Context(), metric.Func[float64](func(a, b grid.Grid[float64]) (float64, error) {
		if a.Data[0] == 40 {
			panic("slip")
		}
		return gap(a, b)
	}), line(99), WithThreads(4)))
}
