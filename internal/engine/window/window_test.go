package window

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

// A plainWindow is where a window starts, and its values by channel.
type plainWindow struct {
	start  []int
	values []float64
}

// plainWindows writes out the whole windows of a picture, by the definition.
func plainWindows(g grid.Grid[float64], o Options) (all []plainWindow) {
	w, stride := o.Window[0], o.Stride[0]
	height := min(w, g.Shape[0])
	for y := 0; y+height <= g.Shape[0]; y += stride {
		for x := 0; x+w <= g.Shape[1]; x += stride {
			var values []float64
			for c := range g.Channels {
				var channel []float64
				var mean, scatter float64
				for k := range height * w {
					channel = append(channel, g.Data[((y+k/w)*g.Shape[1]+x+k%w)*g.Channels+c])
					mean += channel[k] / float64(height*w)
				}
				for _, v := range channel {
					scatter += (v - mean) * (v - mean)
				}
				for k := 0; k < len(channel) && o.ZNorm; k++ {
					channel[k] = (channel[k] - mean) / math.Sqrt(scatter/float64(len(channel)))
				}
				values = append(values, channel...)
			}
			if !slices.ContainsFunc(values, math.IsNaN) {
				all = append(all, plainWindow{[]int{y, x}, values})
			}
		}
	}
	return all
}

func plainSquare(u, v plainWindow) (sum float64) {
	for k := range u.values {
		sum += (u.values[k] - v.values[k]) * (u.values[k] - v.values[k])
	}
	return sum
}

func plainKernel(u, v plainWindow, o Options) float64 {
	k := math.Exp(-plainSquare(u, v) / 2 / o.Bandwidths[0] / o.Bandwidths[0])
	for axis := 0; axis < 2 && o.Reaches[0] != nil; axis++ {
		k *= max(0, 1-math.Abs(float64(u.start[axis]-v.start[axis]))/float64(o.Reaches[0][0]))
	}
	return k
}

// A forcedCase is two items with a gap in one. With one row, they are series.
type forcedCase struct {
	rows, channels int
	options        Options
	producers      []producer
}

func forcedCases() (cases []forcedCase) {
	for _, znorm := range []bool{false, true} {
		for _, c := range []struct {
			rows, channels, stride int
			reach                  []int
			producers              []producer
		}{
			{1, 1, 1, nil, []producer{slidingSums, panelProducts, panelDifferences}},
			{1, 3, 1, nil, []producer{slidingSums, panelProducts, panelDifferences}},
			{9, 2, 1, nil, []producer{slidingSums, panelProducts, panelDifferences}},
			{1, 1, 1, []int{40}, []producer{slidingSums, diagonalWindows}},
			{1, 2, 2, []int{9}, []producer{diagonalCells, diagonalWindows}},
			{9, 1, 1, []int{3}, []producer{diagonalCells, diagonalWindows}},
			{9, 1, 3, nil, []producer{panelProducts, panelDifferences}},
		} {
			o := Options{Window: []int{5}, Stride: []int{c.stride}, ZNorm: znorm, Reaches: [][]int{c.reach}, Bandwidths: []float64{3}, Alphas: []float64{0.5}}
			cases = append(cases, forcedCase{c.rows, c.channels, o, c.producers})
		}
	}
	return cases
}

// items returns the two items under a plan, and their windows by the definition.
func (c forcedCase) items(t *testing.T, p *Plan) (items [2]*Item, windows [2][]plainWindow) {
	for side, length := range [2]int{70 / min(c.rows, 4), 101 / min(c.rows, 4)} {
		g := grid.Grid[float64]{Shape: []int{c.rows, length}, Channels: c.channels}
		if g.Data = testkit.Normal[float64](testkit.Rand(uint64(side)), c.rows*length*c.channels); side == 1 {
			g.Data[len(g.Data)/3] = math.NaN()
		}
		if windows[side] = plainWindows(g, c.options); c.rows == 1 {
			g.Shape = g.Shape[1:]
		}
		var err error
		if items[side], err = Prepare(t.Context(), p, g, 1); err != nil {
			t.Fatal(err)
		}
	}
	return items, windows
}

func newPlan(t *testing.T, o Options) *Plan {
	p, err := NewPlan(o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wantNear(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g, w float64) bool { return testkit.Near(g, w, 1e-10, 1e-12) }) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestEveryProducerGivesTheKernelSums(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, c := range forcedCases() {
			for _, c.options.Statistic = range []Statistic{KDiff, MMD} {
				items, windows := c.items(t, newPlan(t, c.options))
				rows, columns, total := make([]float64, len(windows[0])), make([]float64, len(windows[1])), 0.0
				for i, u := range windows[0] {
					for j, v := range windows[1] {
						k := plainKernel(u, v, c.options)
						rows[i], columns[j], total = rows[i]+k, columns[j]+k, total+k
					}
				}
				if c.options.Statistic == MMD {
					rows, columns = []float64{total}, nil
				}
				for _, producer := range c.producers {
					s := &sums{pass: newPass(t.Context(), items[0], items[1], region{reach: items[0].plan.reach})}
					if s.producer = producer; s.walk(2) != nil {
						t.Fatal("the pass was cancelled")
					}
					wantNear(t, fmt.Sprintf("%+v by producer %d", c, producer), slices.Concat(s.rows, s.columns), slices.Concat(rows, columns))
				}
			}
		}
	})
}

func TestEveryProducerOfStripsGivesTheMinima(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, c := range slices.DeleteFunc(forcedCases(), func(c forcedCase) bool { return c.options.Reaches[0] != nil }) {
			c.options.Bandwidths = nil
			items, windows := c.items(t, newPlan(t, c.options))
			rows, columns := slices.Repeat([]float64{math.Inf(1)}, len(windows[0])), slices.Repeat([]float64{math.Inf(1)}, len(windows[1]))
			for i, u := range windows[0] {
				for j, v := range windows[1] {
					rows[i], columns[j] = min(rows[i], plainSquare(u, v)), min(columns[j], plainSquare(u, v))
				}
			}
			for _, producer := range c.producers {
				p, m := newPass(t.Context(), items[0], items[1], region{}), new(minima)
				if p.producer = producer; m.find(p, 1, -1, 2) != nil {
					t.Fatal("the pass was cancelled")
				}
				wantNear(t, fmt.Sprintf("%+v by producer %d", c, producer), slices.Concat(m.rows, m.columns), slices.Concat(rows, columns))
			}
		}
	})
}

// The sizes take the comparing kernel, the sort and several rounds of dealing.
func TestQuantilesAreThoseOfSorting(t *testing.T) {
	rng := testkit.Rand(1)
	for _, n := range []int{1, 5, 40, 300, 20_000} {
		x, y := testkit.Normal[float64](rng, n), testkit.Normal[float64](rng, 2*n)
		for i := range n / 2 {
			x[i], y[i] = math.Round(x[i]), y[i]*1e-200
		}
		sorted := slices.Concat(x, x, y) // Each item has half the mass.
		for i, v := range sorted {
			sorted[i] = math.Abs(v)
		}
		slices.Sort(sorted)
		for _, alphas := range [][]float64{{0.25}, {0.75}, {0.125, 0.25, 0.5, 0.9375}} {
			got := make([]float64, len(alphas))
			witnessQuantiles(isa.Selected(), got, x, y, alphas)
			for i, alpha := range alphas {
				if want := sorted[int(alpha*float64(4*n))]; got[i] != want {
					t.Errorf("the quantile %v of %d and %d values is %v, want %v", alpha, n, 2*n, got[i], want)
				}
			}
		}
	}
}

func TestCoverage(t *testing.T) {
	gap := math.NaN()
	series := grid.Series([]float64{1, 2, gap, 3, 4, 5, 6, gap, 7})
	picture := grid.Grid[float64]{Shape: []int{3, 4}, Data: []float64{1, 2, gap, 3, 4, 5, 6, 7, gap, 8, gap, 9}}
	for _, c := range []struct {
		item   grid.Grid[float64]
		window int
		want   float64
	}{{series, 1, 1}, {series, 2, 6.0 / 7}, {series, 3, 4.0 / 7}, {series, 5, 0}, {picture, 2, 4.0 / 9}} {
		if got, _ := Coverage([]grid.Grid[float64]{c.item}, []int{c.window}); got != c.want {
			t.Errorf("windows of %d cover %v of %v, want %v", c.window, got, c.item.Data, c.want)
		}
	}
}
