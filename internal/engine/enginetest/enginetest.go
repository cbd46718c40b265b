// Package enginetest holds the items and metrics with which the algorithms over
// any distance are tested.
package enginetest

import (
	"context"
	"errors"
	"math"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

// Must returns v, and panics on an error.
func Must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// Noise returns n items of standard normal values.
func Noise[T grid.Float](seed uint64, n int, shape ...int) []grid.Grid[T] {
	rng, items := testkit.Rand(seed), make([]grid.Grid[T], n)
	for i := range items {
		items[i] = grid.Grid[T]{Shape: shape}
		items[i].Data = testkit.Normal[T](rng, items[i].Positions())
	}
	return items
}

// Line returns items of one value each: 0, 1, 2….
func Line(n int) []grid.Grid[float64] {
	items := make([]grid.Grid[float64], n)
	for i := range items {
		items[i] = grid.Series([]float64{float64(i)})
	}
	return items
}

// Gap is the distance along a [Line], with no capabilities.
var Gap metric.Distance[float64] = metric.Func[float64](func(a, b grid.Grid[float64]) (float64, error) {
	return math.Abs(a.Data[0] - b.Data[0]), nil
})

// Distances returns one distance for each kind of capability.
func Distances[T grid.Float]() map[string]metric.Distance[T] {
	euclidean, imed := metric.NewEuclidean[T](), Must(metric.NewIMED[T](metric.IMEDOptions{}))
	return map[string]metric.Distance[T]{
		"func":        metric.Func[T](euclidean.Distance),
		"ed":          euclidean,
		"imed":        imed,
		"dtw":         Must(metric.NewDTW[T](metric.DTWOptions{})),
		"transformed": Must(metric.NewTransformed(imed.Template, euclidean)),
		"prepared":    Must(metric.NewPrepared(func(x grid.Grid[T]) (grid.Grid[T], error) { return euclidean.Transform(nil, x) }, euclidean.Distance)),
	}
}

// A Tally is a metric with the capabilities of another, that counts the calls of
// its Distance.
type Tally[T grid.Float] struct {
	engine.Declaration[T]
	inner metric.Distance[T]
	Calls atomic.Int64
}

// NewTally returns the tally of d.
func NewTally[T grid.Float](d metric.Distance[T]) *Tally[T] {
	t := &Tally[T]{inner: d}
	engine.Declare(t, engine.Of(d))
	return t
}

// Distance counts the call.
func (t *Tally[T]) Distance(a, b grid.Grid[T]) (float64, error) {
	t.Calls.Add(1)
	return t.inner.Distance(a, b)
}

// A Spy is [Gap] with batches that take every liberty of their contract. It counts
// what it is asked, and cannot prepare a negative item.
type Spy struct {
	engine.Declaration[float64]
	Prepared, Pairs atomic.Int64
}

// NewSpy returns a spy. The items of a costly one take 100 bytes each, and can be saved.
func NewSpy(costly bool) *Spy {
	s := new(Spy)
	c := engine.Capabilities[float64]{Check: func(_, _ grid.Grid[float64]) error { return nil }, Prepare: s.prepare, Costly: costly}
	if costly {
		c.Footprint = func(grid.Grid[float64]) float64 { return 100 }
		c.Save = func(b engine.Batch, i int) []float64 { return b.(spyBatch).values[i : i+1] }
		c.Restore = func(_ context.Context, _ []grid.Grid[float64], saved [][]float64, _ int) (engine.Batch, error) {
			b := spyBatch{spy: s}
			for _, values := range saved {
				b.values = append(b.values, values...)
			}
			return b, nil
		}
	}
	engine.Declare(s, c)
	return s
}

// Distance is that of [Gap].
func (*Spy) Distance(a, b grid.Grid[float64]) (float64, error) { return Gap.Distance(a, b) }

func (s *Spy) prepare(_ context.Context, items []grid.Grid[float64], _ int, _ func()) (engine.Batch, error) {
	b := spyBatch{spy: s}
	for i, item := range items {
		if item.Data[0] < 0 {
			return nil, &grid.ItemError{Index: i, Err: errors.New("negative")}
		}
		b.values = append(b.values, item.Data[0])
	}
	s.Prepared.Add(int64(len(items)))
	return b, nil
}

type spyBatch struct {
	spy    *Spy
	values []float64
}

func (b spyBatch) Fill(_ context.Context, tile engine.Tile, columns engine.Batch, _ int) error {
	upper := tile.Upper
	tile.Upper = false
	return tile.FillByPairs(func(i, j int) (float64, error) {
		if upper && j <= i {
			return -1, nil
		}
		b.spy.Pairs.Add(1)
		return math.Abs(b.values[i] - columns.(spyBatch).values[j]), nil
	})
}

// WantError fails unless err has all the words.
func WantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("the error is %v, want one with %q", err, word)
		}
	}
}

// WantItemError fails unless err is about that item.
func WantItemError(t *testing.T, err error, arg, index int) {
	t.Helper()
	if item, ok := errors.AsType[*grid.ItemError](err); !ok || item.Arg != arg || item.Index != index {
		t.Errorf("the error is %v, want one for item %d of argument %d", err, index, arg)
	}
}

// WatchProgress returns a progress function, and checks when the test ends that
// its reports rose from first to total.
func WatchProgress(t *testing.T, first, total int64) func(done, total int64) {
	t.Helper()
	last := int64(-1)
	t.Cleanup(func() {
		if last != total {
			t.Errorf("progress ends at %d, want %d", last, total)
		}
	})
	return func(done, all int64) {
		if all != total || done < last || last < 0 && done != first {
			t.Errorf("progress is %d of %d after %d, want it to rise from %d to %d", done, all, last, first, total)
		}
		last = done
	}
}
