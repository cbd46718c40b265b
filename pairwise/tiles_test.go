package pairwise

import (
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/metric"
)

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

func (l *ledger) enter(tile Tile) error {
	above := tile.Columns.Start >= tile.Rows.End
	if int64(len(tile.Data)) != tile.area() || l.symmetric && !above && tile.Rows != tile.Columns {
		l.t.Errorf("a tile of %v has %d entries", tile.Region, len(tile.Data))
	}
	for i := tile.Rows.Start; i < tile.Rows.End; i++ {
		for j := tile.Columns.Start; j < tile.Columns.End; j++ {
			if tile.At(i, j) != math.Abs(float64(i-j)) {
				l.t.Errorf("entry %d, %d is %v", i, j, tile.At(i, j))
			}
			if l.counts[[2]int{i, j}]++; l.symmetric && above {
				l.counts[[2]int{j, i}]++
			}
		}
	}
	l.have = append(l.have, tile.Region)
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
	for _, d := range []metric.Distance[float64]{plainGap, newSpy(), newHeavySpy(), metric.NewEuclidean[float64]()} {
		for _, symmetric := range []bool{true, false} {
			l := newLedger(t, symmetric)
			for run, err := 1, errFull; err != nil; run++ {
				left := run
				deliver := func(tile Tile) error {
					if left--; left < 0 {
						return errFull
					}
					return l.enter(tile)
				}
				if symmetric {
					err = Tiles(t.Context(), d, line(n), l.have, deliver, WithThreads(4-run%4))
				} else {
					err = CrossTiles(t.Context(), d, line(rows), line(n), l.have, deliver, WithThreads(4-run%4))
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
	have := []Region{{Span{3, 50}, Span{7, 45}}, {Span{60, 900}, Span{-4, 1}}, {}}
	const had = 47*38 + 10
	if err := CrossTiles(t.Context(), plainGap, line(70), line(80), have, l.enter, watchProgress(t, had, 70*80)); err != nil {
		t.Fatal(err)
	}
	l.wantEachOnce(70*80 - had)
	if l.counts[[2]int{3, 7}]+l.counts[[2]int{49, 44}]+l.counts[[2]int{69, 0}] != 0 {
		t.Error("entries that were had came again")
	}
}

func TestTilesInBlocks(t *testing.T) {
	inBlocks := func(d metric.Distance[float64], items []grid.Grid[float64], l *ledger) error {
		tiler := newTiler(d, items, items, true, nil)
		tiler.deliver = l.enter
		return errors.Join(tiler.check(t.Context()), tiler.run(t.Context(), nil, 2000))
	}
	s := newHeavySpy()
	for _, d := range []metric.Distance[float64]{s, metric.NewEuclidean[float64]()} {
		l := newLedger(t, true)
		if err := inBlocks(d, line(130), l); err != nil {
			t.Fatal(err)
		}
		l.wantEachOnce(130 * 130)
	}
	if s.prepared.Load() <= 130 {
		t.Error("all the items were prepared at once")
	}
	bad := line(130)
	bad[111].Data[0] = -1
	wantItemError(t, inBlocks(s, bad, newLedger(t, true)), 0, 111)
	wantItemError(t, inBlocks(newSpy(), bad, newLedger(t, true)), 0, 111)
}

func TestHeavyItemsArePreparedWhenNeeded(t *testing.T) {
	s, l := newHeavySpy(), newLedger(t, true)
	err := Tiles[float64](t.Context(), s, line(100), nil, func(tile Tile) error {
		if len(l.have) == 0 && s.prepared.Load() != 2 {
			t.Errorf("%d items were prepared for the first pair", s.prepared.Load())
		}
		return l.enter(tile)
	}, WithThreads(1))
	if err != nil || s.prepared.Load() != 100 {
		t.Errorf("%d items were prepared in all, with the error %v", s.prepared.Load(), err)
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
				return gap(a, b)
			})
			l, last := newLedger(t, true), time.Now()
			err := Tiles[float64](t.Context(), slow, line(90), nil, func(tile Tile) error {
				if wait := time.Since(last); wait > time.Second {
					t.Errorf("nothing was delivered for %v", wait)
				}
				last = time.Now()
				return l.enter(tile)
			}, WithThreads(threads))
			if err != nil {
				t.Fatal(err)
			}
			l.wantEachOnce(90 * 90)
		})
	}
}
