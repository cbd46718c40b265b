package bench

import (
	"fmt"
	"math"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine/window"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/pairwise"
)

// A windowCase is a pair of items of noise. The rates count pairs of windows.
type windowCase struct {
	shape, window []int
	channels      int
	taper         []float64
}

func (c windowCase) String() string {
	name := fmt.Sprintf("size=%s/window=%s", grid.Grid[float64]{Shape: c.shape}.Describe(), grid.Grid[float64]{Shape: c.window}.Describe())
	if c.channels > 1 {
		name += fmt.Sprint("/channels=", c.channels)
	}
	if c.taper != nil {
		name += "/taper"
	}
	return name
}

func (c windowCase) windows() float64 {
	n := 1.0
	for axis, length := range c.shape {
		n *= float64(length - c.window[axis] + 1)
	}
	return n
}

// bandwidth is about half the spacing of noise.
func (c windowCase) bandwidth() float64 {
	return math.Sqrt(float64(grid.Grid[float64]{Shape: c.window}.Positions()*max(c.channels, 1))) / 2
}

func windowItem[T grid.Float](c windowCase, seed int) grid.Grid[T] {
	g := grid.New[T](c.shape, c.channels)
	g.Data = testkit.Normal[T](testkit.Rand(uint64(seed)), len(g.Data))
	return g
}

func seriesCase(length, window int) windowCase {
	return windowCase{shape: []int{length}, window: []int{window}}
}

var windowCases = []windowCase{
	seriesCase(24, 5), seriesCase(60, 10), seriesCase(150, 15), seriesCase(500, 50), seriesCase(1000, 100),
	seriesCase(12000, 10), seriesCase(12000, 16), seriesCase(12000, 32), seriesCase(12000, 128), seriesCase(12000, 512),
	seriesCase(16384, 100),
	{shape: []int{1000}, window: []int{20}, channels: 3},
	{shape: []int{1000}, window: []int{20}, taper: []float64{5}},
	{shape: []int{2000}, window: []int{1}, channels: 3},
	{shape: []int{2000}, window: []int{1}, channels: 64},
	{shape: []int{28, 28}, window: []int{8, 8}},
	{shape: []int{64, 64}, window: []int{8, 8}},
	{shape: []int{88, 88}, window: []int{32, 32}},
	{shape: []int{16, 16, 16}, window: []int{4, 4, 4}},
}

// BenchmarkWindowPair times one pair of prepared items, on one thread.
func BenchmarkWindowPair(b *testing.B) {
	b.Run("float32", benchmarkWindowPair[float32])
	b.Run("float64", benchmarkWindowPair[float64])
}

func benchmarkWindowPair[T grid.Float](b *testing.B) {
	for _, distance := range []string{"kdiff", "mmd", "mpdist", "sweep"} {
		for _, form := range []string{"raw", "znorm"} {
			for _, c := range windowCases {
				o := window.Options{Window: c.window, Taper: c.taper, ZNorm: form == "znorm", Alphas: []float64{0.2}}
				switch h := c.bandwidth(); distance {
				case "kdiff":
					o.Statistic, o.Bandwidths = window.KDiff, []float64{h}
				case "mmd":
					o.Statistic, o.Bandwidths = window.MMD, []float64{h}
				case "sweep": // as in tuning
					o.Statistic = window.KDiff
					o.Bandwidths = []float64{h, 2 * h, 4 * h, 8 * h, 16 * h, 32 * h}
					o.Alphas = []float64{0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 0.9}
				}
				b.Run(fmt.Sprintf("%s/%s/%v", distance, form, c), func(b *testing.B) { timeWindowPair[T](b, c, o) })
			}
		}
	}
}

// BenchmarkWindowSubset times the pairs that a reach or a stride leaves.
func BenchmarkWindowSubset(b *testing.B) {
	picture := func(side, window int) windowCase {
		return windowCase{shape: []int{side, side}, window: []int{window, window}}
	}
	volume := windowCase{shape: []int{24, 24, 24}, window: []int{4, 4, 4}}
	for _, c := range []struct {
		windowCase
		stride, reach []int
	}{
		{seriesCase(80, 10), nil, []int{3, 7, 20}}, {seriesCase(4000, 32), []int{2, 4, 8}, []int{3, 10, 100}},
		{seriesCase(4000, 200), []int{2, 4, 8}, []int{3, 10, 100}},
		{picture(16, 3), nil, []int{3}}, {picture(28, 5), nil, []int{3, 21}}, {picture(96, 8), []int{2, 3}, []int{3, 10}}, {volume, []int{2}, []int{3}},
	} {
		for _, statistic := range []window.Statistic{window.KDiff, window.MMD} {
			for _, znorm := range []bool{false, true} {
				run := func(name string, stride, reach []int) {
					o := window.Options{
						Statistic: statistic, Window: c.window, ZNorm: znorm, Stride: stride, Reaches: [][]int{reach},
						Bandwidths: []float64{c.bandwidth()}, Alphas: []float64{0.2},
					}
					name = fmt.Sprintf("%v/mmd=%t/znorm=%t/%s", c.windowCase, statistic == window.MMD, znorm, name)
					b.Run(name, func(b *testing.B) { timeWindowPair[float64](b, c.windowCase, o) })
				}
				run("whole", nil, nil)
				for _, reach := range c.reach {
					run(fmt.Sprint("reach=", reach), nil, []int{reach})
				}
				for _, stride := range c.stride {
					run(fmt.Sprint("stride=", stride), []int{stride}, nil)
				}
			}
		}
	}
}

// BenchmarkWindowTuning times MMD at all the reaches and bandwidths that tuning tries.
func BenchmarkWindowTuning(b *testing.B) {
	for _, c := range []windowCase{seriesCase(24, 5), seriesCase(80, 10), seriesCase(500, 40), {shape: []int{28, 28}, window: []int{5, 5}}} {
		h, n := c.bandwidth(), c.shape[0]
		o := window.Options{
			Statistic: window.MMD, Window: c.window, ZNorm: true, Bandwidths: []float64{h, 2 * h, 4 * h, 8 * h, 16 * h, 32 * h},
			Reaches: [][]int{nil, {n * 3 / 4}, {n / 4}, {n/12 + 1}, {n/33 + 1}},
		}
		b.Run(c.String(), func(b *testing.B) { timeWindowPair[float64](b, c, o) })
	}
}

func timeWindowPair[T grid.Float](b *testing.B, c windowCase, o window.Options) {
	plan, err := window.NewPlan(o)
	if err != nil {
		b.Fatal(err)
	}
	// Small pairs take turns, lest the processor learn the branches of one.
	items := make([]*window.Item, 2+int(min(3e6/plan.Pairs(c.shape, c.shape, false), 30)))
	for i := range items {
		if items[i], err = window.Prepare(b.Context(), plan, windowItem[T](c, i), 1); err != nil {
			b.Fatal(err)
		}
	}
	dst, n := make([]float64, max(len(o.Bandwidths), 1)*max(len(o.Alphas), len(o.Reaches))), len(items)
	for i := 0; b.Loop(); i++ {
		x, y := items[i%n], items[(i%n+1+i/n%(n-1))%n]
		if err := plan.Distances(b.Context(), x, y, 1, dst); err != nil {
			b.Fatal(err)
		}
	}
	reportWindowPairs(b, plan.Pairs(c.shape, c.shape, false))
}

func reportWindowPairs(b *testing.B, pairs float64) {
	b.ReportMetric(pairs*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "Gpairs/s")
}

// BenchmarkKDiffDistance times a whole call, with the items' own sums.
func BenchmarkKDiffDistance(b *testing.B) {
	for _, c := range []windowCase{seriesCase(150, 15), seriesCase(12000, 32)} {
		for _, threads := range []int{1, 2} {
			b.Run(fmt.Sprintf("%v/threads=%d", c, threads), func(b *testing.B) {
				k, err := kdiff.New[float64](kdiff.Options{Window: c.window, Bandwidth: c.bandwidth(), Threads: threads})
				x, y := windowItem[float64](c, 1), windowItem[float64](c, 2)
				for err == nil && b.Loop() {
					_, err = k.Distance(x, y)
				}
				if err != nil {
					b.Fatal(err)
				}
				reportWindowPairs(b, 2*c.windows()*c.windows())
			})
		}
	}
}

func BenchmarkKDiffMatrix(b *testing.B) {
	c, items := seriesCase(1000, 100), make([]grid.Grid[float64], 40)
	for i := range items {
		items[i] = windowItem[float64](c, i)
	}
	for _, threads := range []int{1, 2} {
		b.Run(fmt.Sprint("threads=", threads), func(b *testing.B) {
			k, err := kdiff.New[float64](kdiff.Options{Window: c.window, Bandwidth: c.bandwidth()})
			for err == nil && b.Loop() {
				_, err = pairwise.Matrix(b.Context(), k, items, pairwise.WithThreads(threads))
			}
			if err != nil {
				b.Fatal(err)
			}
			reportWindowPairs(b, math.Pow(float64(len(items))*c.windows(), 2)/2)
		})
	}
}
