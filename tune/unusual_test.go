package tune

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/model"
)

// An oddSet is ten items in classes of 4, 3, 2 and 1, and the metrics that take them.
type oddSet struct {
	metrics  []string
	shape    func(i int) []int
	channels int
	value    func(noise float64, at int) float64
}

func (s oddSet) draw() (items []grid.Grid[float64], labels []string) {
	rng := testkit.Rand(1)
	for i, class := range []int{0, 1, 2, 3, 0, 1, 2, 0, 1, 0} {
		item := grid.New[float64](s.shape(i), s.channels)
		for at := range item.Data {
			item.Data[at] = s.value(rng.NormFloat64()+math.Sin(float64(at*class)), at+i)
		}
		items, labels = append(items, item), append(labels, strconv.Itoa(class))
	}
	return items, labels
}

func oddSets() map[string]oddSet {
	windows, elastic := []string{"kdiff", "mmd", "mkmmd", "mpdist"}, []string{"dtw", "kdiff", "mmd", "mkmmd", "mpdist"}
	all := append([]string{"mkmmd"}, searched...)
	fixed := func(shape ...int) func(int) []int { return func(int) []int { return shape } }
	plain := func(v float64, _ int) float64 { return v }
	gaps := func(v float64, at int) float64 {
		if at%17 == 0 {
			return math.NaN()
		}
		return v
	}
	return map[string]oddSet{
		"unequal lengths": {elastic, func(i int) []int { return []int{11 + 5*i} }, 1, plain},
		"unequal images":  {windows, func(i int) []int { return []int{10 + i%3, 7 + i} }, 1, plain},
		"gaps":            {windows, fixed(40), 2, gaps},
		"colour images":   {all, fixed(10, 6), 3, plain},
		"volumes":         {all, fixed(2, 4, 5), 1, plain},
		"unlike units":    {all, fixed(20), 2, func(v float64, at int) float64 { return v * math.Pow(1e3, float64(at%2)) }},
		"tiny values":     {all, fixed(20), 1, func(v float64, _ int) float64 { return v * 1e-8 }},
		"constant":        {all, fixed(20), 1, func(float64, int) float64 { return 7 }},
		"single values":   {all, fixed(1), 1, plain},
	}
}

// What the search and the comparison report must be what the chosen model
// gives, pair by pair.
func TestUnusualSets(t *testing.T) {
	p := Protocol{Splits: 2, TrainSize: 7, Neighbors: 1}
	for name, set := range oddSets() {
		items, labels := set.draw()
		splits := must(p.split(labels, 0))
		for _, m := range named(set.metrics...) {
			m.Preparation.Scale = set.channels > 1
			fitted := must(Fit(t.Context(), m, items, labels, Options{Search: true}))
			prepared := must(model.Prepare(fitted.Model.Preparation, items))
			if want := plainScore(plainMatrix(fitted.Model, prepared), labels); !nearScore(fitted.Score, want) {
				t.Errorf("%s, %s %s: the score is %+v, want %+v", name, m.Metric, text(fitted.Model.Parameters), fitted.Score, want)
			}
			for i, trial := range must(Compare(t.Context(), []model.Model{m}, items, labels, p, Options{Search: true}))[0].Trials {
				matrix := plainMatrix(model.Model{Metric: m.Metric, Parameters: trial.Parameters}, prepared)
				if want := plainErrors(matrix, labels, splits[i]); trial.Errors != want {
					t.Errorf("%s, %s %s: %d errors, want %d", name, m.Metric, text(trial.Parameters), trial.Errors, want)
				}
			}
		}
	}
}

func TestFloat32ChoosesAsFloat64Does(t *testing.T) {
	for name, set := range oddSets() {
		items, labels := set.draw()
		singles := make([]grid.Grid[float32], len(items))
		for i, item := range items {
			singles[i] = grid.Convert[float32](item)
		}
		for _, m := range named(set.metrics...) {
			got := must(Fit(t.Context(), m, singles, labels, Options{Search: true}))
			want := must(Fit(t.Context(), m, items, labels, Options{Search: true}))
			if !testkit.Near(got.Score.LOO+got.Score.MAP, want.Score.LOO+want.Score.MAP, 0, 1e-12) ||
				!slices.Equal(got.Model.Parameters.Window, want.Model.Parameters.Window) {
				t.Errorf("%s, %s: %s with %+v, want %s with %+v",
					name, m.Metric, text(got.Model.Parameters), got.Score, text(want.Model.Parameters), want.Score)
			}
		}
	}
}
