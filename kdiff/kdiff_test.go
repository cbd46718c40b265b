package kdiff_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/kdiff"
)

func TestBadOptionsAreNamed(t *testing.T) {
	five := []int{5}
	for want, o := range map[string]kdiff.Options{
		"DefaultWindow":       {Bandwidth: 1},
		"length 0":            {Window: []int{0}, Bandwidth: 1},
		"Spacing":             {Window: five},
		"bandwidth is -1":     {Window: five, Bandwidth: -1},
		"bandwidth is NaN":    {Window: five, Bandwidth: math.NaN()},
		"alpha is 1":          {Window: five, Bandwidth: 1, Alpha: 1},
		"taper is 0":          {Window: five, Bandwidth: 1, Taper: []float64{0}},
		"axes and the taper ": {Window: []int{2, 2}, Bandwidth: 1, Taper: []float64{1, 1, 1}},
	} {
		if _, err := kdiff.New[float64](o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v, want an error with %q", o, err, want)
		}
	}
}

func TestBadItemsAreNamed(t *testing.T) {
	gaps := noise(1, 1, 8)
	gaps.Data[4] = math.NaN()
	for name, d := range allThree[float64](kdiff.Options{Window: []int{5}, Bandwidth: 1}) {
		for _, c := range []struct {
			item grid.Grid[float64]
			want error
		}{{noise(1, 1, 4), grid.ErrShape}, {noise(1, 2, 9), grid.ErrShape}, {noise(1, 1, 9, 9), grid.ErrShape}, {gaps, grid.ErrMissing}} {
			_, err := d.Distance(noise(2, 1, 9), c.item)
			if blamed, ok := errors.AsType[*grid.ItemError](err); !ok || blamed.Arg != 1 || !errors.Is(err, c.want) {
				t.Errorf("%s of %s gives %v, want %v for the second item", name, c.item.Describe(), err, c.want)
			}
		}
	}
}

func TestProgressAndCancelling(t *testing.T) {
	a, b := noise(1, 1, 1500), noise(2, 1, 1500)
	var reports [][2]int64
	o := kdiff.Options{Window: []int{20}, Bandwidth: 3, Progress: func(done, total int64) { reports = append(reports, [2]int64{done, total}) }}
	must(must(kdiff.New[float64](o)).Distance(a, b))
	const pairs = 2 * 1481 * 1481
	if len(reports) < 5 || reports[len(reports)-1] != [2]int64{pairs, pairs} ||
		!slices.IsSortedFunc(reports, func(a, b [2]int64) int { return int(a[0] - b[0]) }) {
		t.Errorf("the reports are %v, want them to rise to %d", reports, pairs)
	}

	ctx, cancel := context.WithCancel(t.Context())
	var reached int64
	o.Threads, o.Progress = 1, func(done, _ int64) { reached = done; cancel() }
	if _, err := must(kdiff.New[float64](o)).DistanceContext(ctx, a, b); !errors.Is(err, context.Canceled) || reached > pairs/4 {
		t.Errorf("a call that was cancelled at once gives %v after %d pairs", err, reached)
	}
}

func TestSteadyUseAllocatesNothing(t *testing.T) {
	a, b := noise(1, 1, 200), noise(2, 1, 150)
	for _, znorm := range []bool{false, true} {
		for _, d := range allThree[float64](kdiff.Options{Window: []int{10}, Bandwidth: 2, ZNorm: znorm, Threads: 1}) {
			testkit.NoAllocs(t, func() { must(d.Distance(a, b)) })
		}
	}
}

func TestMemoryFollowsTheItemsNotThePairs(t *testing.T) {
	if testing.Short() {
		t.Skip("it compares 10⁸ pairs")
	}
	const length = 10_000
	a, b := noise(1, 1, length), noise(2, 1, length)
	d := must(kdiff.NewMPdist[float64](kdiff.Options{Window: []int{32}, ZNorm: true, Threads: 1}))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	must(d.Distance(a, b))
	runtime.ReadMemStats(&after)
	if bytes := (after.TotalAlloc - before.TotalAlloc) / (2 * length); bytes > 300 {
		t.Errorf("it took %d bytes for each value", bytes)
	}
}

func TestDefaultWindow(t *testing.T) {
	for _, c := range []struct {
		shapes [][]int
		want   []int
	}{
		{[][]int{{100}, {259}, {900}}, []int{25}},
		{[][]int{{12, 200}}, []int{3, 20}},
		{[][]int{{2}, {500}, {500}}, []int{2}},
	} {
		var items []grid.Grid[float32]
		for _, shape := range c.shapes {
			items = append(items, grid.New[float32](shape, 1))
		}
		if got := must(kdiff.DefaultWindow(items)); !slices.Equal(got, c.want) {
			t.Errorf("the window for %v is %v, want %v", c.shapes, got, c.want)
		}
	}
}

func TestDefaultWindowFitsBetweenTheGaps(t *testing.T) {
	// Two walls of land leave a strait of 8 columns, which the window of 6x12 cannot enter.
	sea := noise(1, 1, 60, 120)
	for i := range sea.Data {
		if column := i % 120; column/4 == 10 || column/4 == 13 {
			sea.Data[i] = math.NaN()
		}
	}
	if got := must(kdiff.DefaultWindow([]grid.Grid[float64]{noise(2, 1, 60, 120), sea})); !slices.Equal(got, []int{3, 6}) {
		t.Errorf("the window is %v, want 3x6", got)
	}
}

// On a ramp a window's tenth nearest is five steps away, or up to ten near an end.
func TestSpacingOfItemsTooLargeToSearchWhole(t *testing.T) {
	ramp := grid.New[float64]([]int{400_000}, 1)
	for i := range ramp.Data {
		ramp.Data[i] = float64(i)
	}
	got := must(kdiff.Spacing(t.Context(), []grid.Grid[float64]{ramp}, kdiff.Options{Window: []int{400}, Reach: []int{2}}))
	if want := 5 * math.Sqrt(400); !testkit.Near(got, want, 1e-9, 0) {
		t.Errorf("the spacing is %v, want %v", got, want)
	}
}

func TestSpacingOfFlatItems(t *testing.T) {
	flat := grid.New[float64]([]int{100}, 1)
	o := kdiff.Options{Window: []int{1}}
	if got := must(kdiff.Spacing(t.Context(), []grid.Grid[float64]{flat}, o)); got != 1 {
		t.Errorf("a constant item has the spacing %v, want 1", got)
	}
	flat.Data[50] = 7
	if got := must(kdiff.Spacing(t.Context(), []grid.Grid[float64]{flat}, o)); got != 7 {
		t.Errorf("a constant item with one step of 7 has the spacing %v", got)
	}
}

func TestCheckBandwidth(t *testing.T) {
	items := []grid.Grid[float64]{noise(1, 1, 200), noise(2, 1, 200)}
	for bandwidth, want := range map[float64]error{0.01: kdiff.ErrNarrow, 2: nil, 1000: kdiff.ErrWide} {
		if err := kdiff.CheckBandwidth(t.Context(), items, kdiff.Options{Window: []int{10}, Bandwidth: bandwidth}); !errors.Is(err, want) {
			t.Errorf("the bandwidth %v gives %v, want %v", bandwidth, err, want)
		}
	}
}
