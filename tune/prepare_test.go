package tune

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/model"
)

func TestMask(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	items := []grid.Grid[float64]{grid.Series([]float64{1, nan, 2, inf}), grid.Series([]float64{4, nan, 4, nan})}
	given := &model.Weights{Shape: []int{4}, Values: []float64{3, 5, 0.25, 7}}
	for _, c := range []struct {
		given  *model.Weights
		want   []float64
		square float64
	}{{nil, []float64{1, 0, 1, 0}, 9 + 4}, {given, []float64{3, 0, 0.25, 0}, 27 + 1}} {
		m := must(Fit(t.Context(), model.Model{Metric: "ed", Parameters: model.Parameters{Weights: c.given}}, items, nil, Options{})).Model
		if got := m.Parameters.Weights.Values; !slices.Equal(got, c.want) {
			t.Errorf("the weights are %v, want %v", got, c.want)
		}
		if d := plainMatrix(m, items)[0][1]; !testkit.Near(d*d, c.square, 1e-12, 0) {
			t.Errorf("d² is %v, want %v", d*d, c.square)
		}
	}
	if given.Values[1] != 5 {
		t.Error("the caller's weights have changed")
	}
}

func TestWhatSomeItemHasIsNotMasked(t *testing.T) {
	nan := math.NaN()
	twoChannels := grid.Grid[float64]{Shape: []int{2}, Channels: 2, Data: []float64{1, nan, 2, 3}}
	for name, items := range map[string][]grid.Grid[float64]{
		"in another item":    {grid.Series([]float64{1, nan}), grid.Series([]float64{1, 2})},
		"in another channel": {twoChannels, twoChannels},
		"nothing left":       {grid.Series([]float64{nan, nan}), grid.Series([]float64{nan, nan})},
	} {
		m := must(Fit(t.Context(), model.Model{Metric: "imed"}, items, nil, Options{})).Model
		if _, err := must(model.NewDistance[float64](m, 1)).Distance(items[0], items[1]); m.Parameters.Weights != nil || !errors.Is(err, grid.ErrMissing) {
			t.Errorf("%s: the weights are %v, and the error %v", name, m.Parameters.Weights, err)
		}
	}
}

// A masked position counts for as much as one at which all items agree.
func TestMaskedSetsAreTunedAndCompared(t *testing.T) {
	var errs [2]int
	for k, filler := range []float64{math.NaN(), 0} {
		items, labels := waves(18, 20, 1)
		for _, item := range items {
			item.Data[3], item.Data[4] = filler, filler
		}
		errs[k] = must(Compare(t.Context(), named("imed"), items, labels, Protocol{Splits: 5}, Options{Search: true}))[0].Errors
	}
	if errs[0] != errs[1] || errs[0] == 0 {
		t.Errorf("%d errors with a mask, and %d with zeros", errs[0], errs[1])
	}
}

func TestDeviations(t *testing.T) {
	// The channels: plain with a gap, offset, constant, huge, and all missing.
	nan := math.NaN()
	items := []grid.Grid[float64]{
		{Shape: []int{2}, Channels: 5, Data: []float64{1, 1e15 + 1, 7, 1e300, nan, math.Inf(1), 1e15 + 1, 7, 1e300, nan}},
		{Shape: []int{2}, Channels: 5, Data: []float64{2, 1e15 + 5, 7, -1e300, nan, 6, 1e15 + 5, 7, -1e300, nan}},
	}
	m := model.Model{Metric: "ed", Preparation: model.Preparation{Scale: true}}
	got := must(Fit(t.Context(), m, items, nil, Options{})).Model.Preparation.Deviations
	want := []float64{math.Sqrt(14.0 / 3), 2, 1, 1e300, 1}
	if !slices.EqualFunc(got, want, func(g, w float64) bool { return testkit.Near(g, w, 1e-14, 0) }) {
		t.Errorf("got %v, want %v", got, want)
	}
}
