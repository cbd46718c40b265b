package tune

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/model"
)

func TestDefaultTerms(t *testing.T) {
	items, _ := waves(7, 20, 1)
	got := must(Fit(t.Context(), model.Model{Metric: "mkmmd"}, items, nil, Options{})).Model.Parameters
	if want := plainDefaultTerms(items); text(got) != text(want) {
		t.Errorf("got %s\nwant %s", text(got), text(want))
	}
}

func TestTunedTerms(t *testing.T) {
	items, labels := waves(9, 20, 2)
	got := must(Fit(t.Context(), model.Model{Metric: "mkmmd"}, items, labels, Options{Search: true}))
	want := plainTunedTerms(items, items, labels)
	if text(got.Model.Parameters) != text(want) || got.Settings != 6*5*6 {
		t.Errorf("got %s of %d settings\nwant %s", text(got.Model.Parameters), got.Settings, text(want))
	}
	if score := plainScore(plainMatrix(got.Model, items), labels); !nearScore(got.Score, score) {
		t.Errorf("the score is %+v, and that of the sum %+v", got.Score, score)
	}
}

// Items that differ by an offset and a gain are alike to every z-normalised term.
func TestTermsThatTellNothingAreDropped(t *testing.T) {
	items, _ := waves(4, 20, 3)
	for i, item := range items[1:] {
		for at, v := range items[0].Data {
			item.Data[at] = v*float64(i+2)/3 + 0.7
		}
	}
	terms := must(Fit(t.Context(), model.Model{Metric: "mkmmd"}, items, nil, Options{})).Model.Parameters.Terms
	if len(terms) != 3 || slices.ContainsFunc(terms, func(term model.Term) bool { return term.ZNorm }) {
		t.Errorf("got %+v, want the three raw terms", terms)
	}
	if mean := plainMeanSquare(plainMatrix(model.Model{Metric: "mkmmd", Parameters: model.Parameters{Terms: terms}}, items)); !testkit.Near(mean, 1, 1e-9, 0) {
		t.Errorf("the mean of d² is %v, want 1", mean)
	}
}

func TestUnsignedTermsAreZNormalized(t *testing.T) {
	items, labels := waves(6, 20, 4)
	negative := grid.Series(make([]float64, 20))
	for at, v := range items[0].Data {
		negative.Data[at] = -v
	}
	for search, windows := range map[bool]int{false: 3, true: 2} {
		m := model.Model{Metric: "mkmmd", Parameters: model.Parameters{Unsigned: new(true), Stride: []int{2}}}
		m = must(Fit(t.Context(), m, items, labels, Options{Search: search})).Model
		if terms := m.Parameters.Terms; len(terms) != windows || slices.ContainsFunc(terms, func(term model.Term) bool { return !term.ZNorm }) {
			t.Errorf("got %+v, want a z-normalised term for each of %d windows", terms, windows)
		}
		if mean := plainMeanSquare(plainMatrix(m, items)); !testkit.Near(mean, 1, 1e-9, 0) {
			t.Errorf("the mean of d² is %v, want 1", mean)
		}
		if d := plainMatrix(m, []grid.Grid[float64]{items[0], negative})[0][1]; math.Abs(d) > 1e-6 {
			t.Errorf("an item is %v from its negative", d)
		}
	}
}

func TestTermsNeedThreeItems(t *testing.T) {
	items, _ := waves(2, 20, 5)
	if _, err := Fit(t.Context(), model.Model{Metric: "mkmmd"}, items, nil, Options{}); err == nil || !strings.Contains(err.Error(), "3 training items") {
		t.Errorf("got %v", err)
	}
}

// The weights of long items cost at most a ninth of their matrix, and less in a large set.
func TestWeighingSample(t *testing.T) {
	for _, c := range []struct{ items, length, want int }{{20, 100, 20}, {500, 100, 32}, {30, 20_000, 10}, {500, 20_000, 16}, {4, 20_000, 3}} {
		f := fitter[float32]{items: slices.Repeat([]grid.Grid[float32]{grid.New[float32]([]int{c.length}, 1)}, c.items)}
		if got := union(f.weighingSample()); len(got) != c.want {
			t.Errorf("of %d items of %d it takes %d, want %d", c.items, c.length, len(got), c.want)
		}
	}
}
