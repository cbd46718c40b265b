package warp

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine"
)

func walk(seed uint64, n, channels int) grid.Grid[float64] {
	data := testkit.Normal[float64](testkit.Rand(seed), n*channels)
	for i := channels; i < len(data); i++ {
		data[i] += data[i-channels]
	}
	return grid.Grid[float64]{Shape: []int{n}, Channels: channels, Data: data}
}

func cost(x, y series[float64], i, j int) (sum float64) {
	for c := range x.width {
		gap := x.data[i*x.width+c] - y.data[j*x.width+c]
		sum += gap * gap
	}
	return sum
}

// textbook returns the least sum of squares by the definition.
func textbook(x, y series[float64], radius int) float64 {
	above := slices.Repeat([]float64{math.Inf(1)}, y.length+1)
	above[0] = 0
	for i := range x.length {
		row := slices.Repeat([]float64{math.Inf(1)}, y.length+1)
		for j := range y.length {
			if i-j <= radius+max(x.length-y.length, 0) && j-i <= radius+max(y.length-x.length, 0) {
				row[j+1] = cost(x, y, i, j) + min(row[j], above[j], above[j+1])
			}
		}
		above = row
	}
	return above[y.length]
}

// The radii lie on both sides of the widest row in registers and of whole vectors.
func TestEveryRouteGivesTheSameBits(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, set isa.Set) {
		for _, size := range [][3]int{{1, 1, 1}, {1, 90, 1}, {90, 1, 2}, {70, 70, 1}, {70, 73, 1}, {120, 45, 1}, {40, 41, 3}} {
			for _, radius := range []int{0, 1, 6, 7, 8, 15, 16, 33, NoBand} {
				x, y, e := newSeries(walk(1, size[0], size[2])), newSeries(walk(2, size[1], size[2])), New[float64](radius)
				var path [][2]int
				var sums [maxLanes]float64
				alone, err := leastSum[float64](t.Context(), e, x, y, Extras{})
				traced, err2 := leastSum[float64](t.Context(), e, x, y, Extras{Path: &path})
				inLanes[float64](t.Context(), set, sums[:], x, []series[float64]{y}, radius, math.Inf(1))
				along := 0.0
				for _, cell := range path {
					along += cost(x, y, cell[0], cell[1])
				}
				want := textbook(x, y, radius)
				if errors.Join(err, err2) != nil || traced != alone || sums[0] != alone || !testkit.Near(alone, want, 1e-12, 0) || !testkit.Near(along, want, 1e-12, 0) {
					t.Errorf("%v, radius %d: %v alone, %v traced, %v along the path, %v in a lane; want %v", size, radius, alone, traced, along, sums[0], want)
				}
			}
		}
	})
}

func TestSquaresOutsideTheRangeOfFloat64(t *testing.T) {
	for _, c := range []struct {
		a, b []float64
		want float64
	}{
		{[]float64{1e160, 0}, []float64{1e160, 6e-150}, 6e-150},
		{[]float64{math.MaxFloat64, 0, -1, 0}, []float64{math.MaxFloat64, 3e-300, -1, -1, 4e-300}, 5e-300},
		{[]float64{1, 0}, []float64{1, 5e-324}, 5e-324},
		{[]float64{1e300, 1e-200, 2e300}, []float64{1e300, 1e300, 0, 2e300}, 1e-200},
		{[]float64{1e-200, 7}, []float64{1e-200, 7}, 0},
		{[]float64{1e-200, 3e200, 0}, []float64{0, 0, -4e200}, 5e200},
	} {
		e := New[float64](NoBand)
		if got, err := e.Distance(t.Context(), grid.Series(c.a), grid.Series(c.b), Extras{}); err != nil || !testkit.Near(got, c.want, 1e-12, 0) {
			t.Errorf("%v and %v: got %v (%v), want %v", c.a, c.b, got, err, c.want)
		}
	}
}

func TestBoundsLieBelowTheDistance(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, set isa.Set) {
		var keogh, improved, exact float64
		for seed := range uint64(60) {
			radius, channels := int(seed%20), 1+int(seed%2)
			x, y := newSeries(walk(seed, 17, channels)), newSeries(walk(seed+100, 17-int(seed%5/4), channels))
			b := newBounds(set, x, radius)
			first, second, want := b.keogh(y), b.lemire(y), textbook(x, y, radius)
			if first+second > want*(1+1e-12) {
				t.Errorf("radius %d: the bounds %v + %v exceed %v", radius, first, second, want)
			}
			keogh, improved, exact = keogh+first, improved+first+second, exact+want
		}
		if keogh < exact/4 || improved < 1.1*keogh {
			t.Errorf("the bounds sum to %v and %v, of %v: too loose to be of use", keogh, improved, exact)
		}
	})
}

type nearest struct {
	distance      float64
	index, offers int
}

func (n *nearest) Limit() float64 { return n.distance }

func (n *nearest) Offer(index int, distance float64) {
	if n.offers++; distance < n.distance {
		n.index, n.distance = index, distance
	}
}

func TestSearchWarpsFewItems(t *testing.T) {
	items := make([]grid.Grid[float64], 400)
	for i := range items {
		items[i] = walk(uint64(i), 50, 1)
	}
	prepared, err := New[float64](3).Prepare(t.Context(), items, 1, nil)
	if err != nil {
		t.Fatal(err)
	}
	for query := range 10 {
		got, want := nearest{distance: math.Inf(1)}, nearest{distance: math.Inf(1)}
		for j := 10; j < len(items); j++ {
			want.Offer(j, math.Sqrt(textbook(newSeries(items[query]), newSeries(items[j]), 3)))
		}
		err := prepared.(engine.Scanner).Scan(t.Context(), query, prepared, engine.Span{Start: 10, End: len(items)}, &got)
		if err != nil || got.index != want.index || got.offers > want.offers/10 {
			t.Errorf("got %+v (%v), want %+v with far fewer offers", got, err, want)
		}
	}
}

func TestLongPairsReportAndStop(t *testing.T) {
	a, b := walk(1, 2000, 1), walk(2, 1900, 1)
	for _, path := range []*[][2]int{nil, new([][2]int)} {
		var shares []float64
		extras := Extras{path, func(done, total int64) { shares = append(shares, float64(done)/float64(total)) }}
		_, err := New[float64](NoBand).Distance(t.Context(), a, b, extras)
		if err != nil || len(shares) < 5 || !slices.IsSorted(shares) || slices.Max(shares) > 1 {
			t.Errorf("the progress was %v (%v)", shares, err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		calls := 0
		extras.Progress = func(int64, int64) { calls++; cancel() }
		if _, err := New[float64](NoBand).Distance(ctx, a, b, extras); !errors.Is(err, context.Canceled) || calls != 1 {
			t.Errorf("got %v after %d reports, want it cancelled after the first", err, calls)
		}
	}
}
