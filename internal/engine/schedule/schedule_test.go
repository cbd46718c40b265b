package schedule

import (
	"errors"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	et "github.com/simdist/simdist/internal/engine/enginetest"
	"github.com/simdist/simdist/metric"
)

func square(d metric.Distance[float64], items []grid.Grid[float64], threads int) Job[float64] {
	return Job[float64]{Distance: d, Rows: items, Symmetric: true, Options: engine.Options{Threads: threads}}
}

// A ledger checks tiles of the distances along a line, and counts each entry.
type ledger struct {
	t         *testing.T
	symmetric bool
	counts    map[[2]int]int
	have      []Region
}

func newLedger(t *testing.T, symmetric bool) *ledger {
	return &ledger{t: t, symmetric: symmetric, counts: map[[2]int]int{}}
}

func (l *ledger) enter(tile Region, data []float64) error {
	above := tile.Columns.Start >= tile.Rows.End
	if int64(len(data)) != tile.area() || l.symmetric && !above && tile.Rows != tile.Columns {
		l.t.Errorf("a tile of %v has %d entries", tile, len(data))
	}
	for i := tile.Rows.Start; i < tile.Rows.End; i++ {
		for j := tile.Columns.Start; j < tile.Columns.End; j++ {
			if d := data[(i-tile.Rows.Start)*tile.Columns.Len()+j-tile.Columns.Start]; d != math.Abs(float64(i-j)) {
				l.t.Errorf("entry %d, %d is %v", i, j, d)
			}
			if l.counts[[2]int{i, j}]++; l.symmetric && above {
				l.counts[[2]int{j, i}]++
			}
		}
	}
	l.have = append(l.have, tile)
	return nil
}

func (l *ledger) wantEachOnce(entries int) {
	l.t.Helper()
	if len(l.counts) != entries {
		l.t.Errorf("%d entries, want %d", len(l.counts), entries)
	}
	for at, count := range l.counts {
		if count != 1 {
			l.t.Fatalf("entry %v came %d times", at, count)
		}
	}
}

func TestTilesResume(t *testing.T) {
	const n, rows = 101, 37
	errFull := errors.New("the disk is full")
	for _, d := range []metric.Distance[float64]{et.Gap, et.NewSpy(false), et.NewSpy(true), metric.NewEuclidean[float64]()} {
		for _, symmetric := range []bool{true, false} {
			l := newLedger(t, symmetric)
			for run, err := 1, errFull; err != nil; run++ {
				left := run
				deliver := func(tile Region, data []float64) error {
					if left--; left < 0 {
						return errFull
					}
					return l.enter(tile, data)
				}
				if symmetric {
					err = square(d, et.Line(n), 4-run%4).Stream(t.Context(), l.have, deliver)
				} else {
					err = Job[float64]{Distance: d, Rows: et.Line(rows), Columns: et.Line(n), Options: engine.Options{Threads: 4 - run%4}}.Stream(t.Context(), l.have, deliver)
				}
				if left < -1 || err != nil && !errors.Is(err, errFull) {
					t.Fatalf("%d calls after a failure, and the error %v", -1-left, err)
				}
			}
			l.wantEachOnce(map[bool]int{true: n * n, false: rows * n}[symmetric])
		}
	}
}

func TestTilesLeaveOutAnyRegion(t *testing.T) {
	l := newLedger(t, false)
	have := []Region{{Span{Start: 3, End: 50}, Span{Start: 7, End: 45}}, {Span{Start: 60, End: 900}, Span{Start: -4, End: 1}}, {}}
	const had = 47*38 + 10
	job := Job[float64]{Distance: et.Gap, Rows: et.Line(70), Columns: et.Line(80), Options: engine.Options{Progress: et.WatchProgress(t, had, 70*80)}}
	if err := job.Stream(t.Context(), have, l.enter); err != nil {
		t.Fatal(err)
	}
	l.wantEachOnce(70*80 - had)
	if l.counts[[2]int{3, 7}]+l.counts[[2]int{49, 44}]+l.counts[[2]int{69, 0}] != 0 {
		t.Error("entries that were had came again")
	}
}

func TestTilesInBlocks(t *testing.T) {
	inBlocks := func(d metric.Distance[float64], items []grid.Grid[float64], l *ledger) error {
		return square(d, items, 0).stream(t.Context(), nil, l.enter, 2000)
	}
	s := et.NewSpy(true)
	for _, d := range []metric.Distance[float64]{s, metric.NewEuclidean[float64]()} {
		l := newLedger(t, true)
		if err := inBlocks(d, et.Line(130), l); err != nil {
			t.Fatal(err)
		}
		l.wantEachOnce(130 * 130)
	}
	if s.Prepared.Load() <= 130 {
		t.Error("all the items were prepared at once")
	}
	bad := et.Line(130)
	bad[111].Data[0] = -1
	et.WantItemError(t, inBlocks(s, bad, newLedger(t, true)), 0, 111)
	et.WantItemError(t, inBlocks(et.NewSpy(false), bad, newLedger(t, true)), 0, 111)
}

func TestCostlyItemsArePreparedWhenNeeded(t *testing.T) {
	s, l := et.NewSpy(true), newLedger(t, true)
	err := square(s, et.Line(100), 1).Stream(t.Context(), nil, func(tile Region, data []float64) error {
		if len(l.have) == 0 && s.Prepared.Load() != 2 {
			t.Errorf("%d items were prepared for the first pair", s.Prepared.Load())
		}
		return l.enter(tile, data)
	})
	if err != nil || s.Prepared.Load() != 100 {
		t.Errorf("%d items were prepared in all, with the error %v", s.Prepared.Load(), err)
	}
}

// The clock is synctest's, so the test neither waits nor depends on the machine.
func TestSlowPairsAreDeliveredSoon(t *testing.T) {
	for _, threads := range []int{1, 3} {
		synctest.Test(t, func(t *testing.T) {
			slow := metric.Func[float64](func(a, b grid.Grid[float64]) (float64, error) {
				if a.Data[0] >= 50 && int(b.Data[0])%9 == 0 {
					time.Sleep(300 * time.Millisecond)
				}
				return et.Gap.Distance(a, b)
			})
			l, last := newLedger(t, true), time.Now()
			err := square(slow, et.Line(90), threads).Stream(t.Context(), nil, func(tile Region, data []float64) error {
				if wait := time.Since(last); wait > time.Second {
					t.Errorf("nothing was delivered for %v", wait)
				}
				last = time.Now()
				return l.enter(tile, data)
			})
			if err != nil {
				t.Fatal(err)
			}
			l.wantEachOnce(90 * 90)
		})
	}
}

func TestBlocksDependOnTheSizesAlone(t *testing.T) {
	const n, entries = 330, 5000
	var first []Region
	for threads, d := range []metric.Distance[float64]{et.Gap, et.NewSpy(false), et.NewSpy(true), metric.NewEuclidean[float64]()} {
		var regions []Region
		sum := 0.0
		err := square(d, et.Line(n), threads).Blocks(t.Context(), entries, func(r Region, data []float64) error {
			if regions = append(regions, r); len(data) > entries {
				t.Errorf("a block has %d entries", len(data))
			}
			sum += floats.Sum(data)
			return nil
		})
		if first == nil {
			first = regions
		}
		if want := float64(n*n*n-n) / 6; err != nil || sum != want || !slices.Equal(regions, first) {
			t.Errorf("distance %d: the blocks %v add up to %v, want %v (%v)", threads, regions, sum, want, err)
		}
	}
}

func TestAFailedPairOfLazyItemsIsNamed(t *testing.T) {
	d := et.Must(metric.NewPrepared(func(x grid.Grid[float64]) (float64, error) { return x.Data[0], nil }, func(a, b float64) (float64, error) {
		if a == 7 && b == 31 {
			return 0, errors.New("no")
		}
		return math.Abs(a - b), nil
	}))
	et.WantError(t, square(d, et.Line(40), 2).stream(t.Context(), nil, newLedger(t, true).enter, 500), "items 7 and 31: no")
}
