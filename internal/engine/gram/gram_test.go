package gram

import (
	"math"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/enginetest"
	"github.com/simdist/simdist/metric"
)

// An offset makes the product cancel, so that the differences must serve. Values whose
// squares overflow leave only the metric.
func TestEachPairTakesTheCheapestAccurateWay(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, c := range []struct {
			scale, offset float64
			asksMetric    bool
		}{{1, 0, false}, {1, 1e7, false}, {1e200, 0, true}} {
			const n, length = 31, 2*sliceLen + 5
			items := enginetest.Noise[float64](1, n, length)
			for _, item := range items {
				for k, v := range item.Data {
					item.Data[k] = v*c.scale + c.offset
				}
			}
			d := enginetest.NewTally(metric.NewEuclidean[float64]())
			b := enginetest.Must(enginetest.Must(New(d, items[0])).Prepare(t.Context(), items, 2, nil))
			tile := engine.Tile{Rows: engine.Span{Start: 2, End: n}, Columns: engine.Span{Start: 1, End: n}, Stride: n, Data: make([]float64, n*n), Upper: true}
			if err := b.Fill(t.Context(), tile, b, 1); err != nil || d.Calls.Load() > 0 != c.asksMetric {
				t.Errorf("%+v: the metric was asked %d times (%v)", c, d.Calls.Load(), err)
			}
			for i := 2; i < n; i++ {
				first, entries := tile.Needed(i)
				for j, got := range entries {
					if want := plain(items[i], items[first+j], c.scale); !testkit.Near(got, want, 1e-9, 0) {
						t.Fatalf("%+v: entry %d, %d is %v, want %v", c, i, first+j, got, want)
					}
				}
			}
		}
	})
}

func plain(a, b grid.Grid[float64], scale float64) (sum float64) {
	for k := range a.Data {
		gap := (a.Data[k] - b.Data[k]) / scale
		sum += gap * gap
	}
	return scale * math.Sqrt(sum)
}
