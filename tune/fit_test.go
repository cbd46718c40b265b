package tune

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/model"
)

var searched = []string{"imed", "ged", "dtw", "kdiff", "mmd", "mpdist"}

var fraction = regexp.MustCompile(`\d+\.\d+`)

// text spells parameters to seven digits.
func text(p model.Parameters) string {
	return fraction.ReplaceAllStringFunc(string(must(json.Marshal(p))), func(number string) string {
		return strconv.FormatFloat(must(strconv.ParseFloat(number, 64)), 'g', 7, 64)
	})
}

func TestScore(t *testing.T) {
	rng := testkit.Rand(1)
	for trial := range 300 {
		labels := []string{"0", "0", "1"}
		for range rng.IntN(9) {
			labels = append(labels, strconv.Itoa(rng.IntN(4)))
		}
		all := upTo(len(labels))
		pairs := newPairSet(all)
		distances := make([]float64, len(pairs.list))
		matrix := slices.Collect(slices.Chunk(make([]float64, len(all)*len(all)), len(all)))
		for k, p := range pairs.list {
			distances[k] = float64(rng.IntN(1 + trial%7)) // many ties, and at times nothing but zeros
			if labels[p.i] != labels[p.j] {
				distances[k] += float64(trial % 5)
			}
			matrix[p.i][p.j], matrix[p.j][p.i] = distances[k], distances[k]
		}
		if got, want := newScorer(all, labels, pairs).score(distances), plainScore(matrix, labels); !nearScore(got, want) {
			t.Fatalf("%v with labels %v scores %+v, want %+v", matrix, labels, got, want)
		}
	}
}

func TestSearchAgreesWithThePlainOne(t *testing.T) {
	items, labels := waves(10, 20, 1)
	for _, name := range searched {
		settings := plainGrid(name, items)
		want, score := plainSearch(name, settings, items, labels)
		got := must(Fit(t.Context(), model.Model{Metric: name}, items, labels, Options{Search: true, Threads: 3}))
		if text(got.Model.Parameters) != text(want) || !nearScore(got.Score, score) || got.Settings != len(settings) {
			t.Errorf("%s: %s of %d settings with %+v, want %s of %d with %+v",
				name, text(got.Model.Parameters), got.Settings, got.Score, text(want), len(settings), score)
		}
		if alone := must(Fit(t.Context(), model.Model{Metric: name}, items, labels, Options{Search: true, Threads: 1})); !reflect.DeepEqual(alone, got) {
			t.Errorf("%s: one thread gives %+v, and three %+v", name, alone, got)
		}
	}
}

func TestSearchKeepsWhatWasGiven(t *testing.T) {
	items, labels := waves(9, 20, 2)
	given := model.Parameters{Window: []int{7}, Bandwidth: new(1.25), ZNorm: new(true), Taper: []float64{2}}
	got := must(Fit(t.Context(), model.Model{Metric: "kdiff", Parameters: given}, items, labels, Options{Search: true}))
	given.Alpha, given.Witness = got.Model.Parameters.Alpha, new("absolute")
	if got.Settings != 11 || text(got.Model.Parameters) != text(given) {
		t.Errorf("%d settings gave %s", got.Settings, text(got.Model.Parameters))
	}
}

func TestSearchStopsAtAPerfectScore(t *testing.T) {
	items, labels := waves(6, 20, 3)
	copy(items[3:], items[:3])
	got := must(Fit(t.Context(), model.Model{Metric: "ged"}, items, labels, Options{Search: true}))
	if got.Settings != 1 || got.Score != (Score{1, 1, 2}) || got.Model.Parameters.Decay[0] != 0.2 {
		t.Errorf("got %+v", got)
	}
}

func TestSearchSkipsWindowsThatGapsRuleOut(t *testing.T) {
	items, labels := waves(9, 20, 4)
	items[4].Data[6], items[4].Data[13] = math.NaN(), math.NaN()
	// Windows of 3 and 5 are left, each with and without znorm.
	for name, want := range map[string]int{"mmd": 4 * 6, "mpdist": 4 * 11} {
		if got := must(Fit(t.Context(), model.Model{Metric: name}, items, labels, Options{Search: true})); got.Settings != want {
			t.Errorf("%s: %d settings, want %d", name, got.Settings, want)
		}
	}
}

func TestSizes(t *testing.T) {
	var f fitter[float32]
	for _, shape := range [][]int{{9, 2}, {4, 30}, {5, 7}, {20, 7}} {
		f.items = append(f.items, grid.New[float32](shape, 1))
	}
	want := catalog.Sizes{Least: []int{4, 2}, Median: []float64{7, 7}, Greatest: []int{20, 30}}
	if got := must(f.sizes()); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestDefaults(t *testing.T) {
	items, labels := waves(6, 70, 5)
	half := plainSpacing(items, 7, false) / 2
	for _, c := range []struct {
		given            model.Parameters
		bandwidth, alpha float64
		witness          string
	}{
		{model.Parameters{}, half, 0.5, "relative"},
		{model.Parameters{Alpha: new(0.1)}, half, 0.1, "relative"},
		{model.Parameters{Witness: new("absolute")}, half, 0.2, "absolute"},
		{model.Parameters{Bandwidth: new(3.0)}, 3, 0.2, "absolute"},
		{model.Parameters{Bandwidth: new(3.0), Witness: new("relative")}, 3, 0.5, "relative"},
	} {
		want := model.Parameters{Window: []int{7}, Bandwidth: &c.bandwidth, Alpha: &c.alpha, ZNorm: new(false), Witness: &c.witness}
		got := must(Fit(t.Context(), model.Model{Metric: "kdiff", Parameters: c.given}, items, labels, Options{})).Model.Parameters
		if text(got) != text(want) {
			t.Errorf("from %s: got %s, want %s", text(c.given), text(got), text(want))
		}
	}
}

// An item whose windows resemble nothing is, by default, far from all the others.
func TestAnIntruderIsNobodysNeighbor(t *testing.T) {
	items, _ := waves(7, 120, 11)
	for at := range items[0].Data {
		items[0].Data[at] *= 50
	}
	matrix := plainMatrix(must(Fit(t.Context(), model.Model{Metric: "kdiff"}, items, nil, Options{})).Model, items)
	for i, row := range matrix[1:] {
		if row[0] <= slices.Max(row[1:]) {
			t.Errorf("item %d is at %v from the intruder, and at up to %v from the others", i+1, row[0], slices.Max(row[1:]))
		}
	}
}

// The search must score what the chosen model computes.
func TestSearchHonorsTheOtherParameters(t *testing.T) {
	items, labels := waves(9, 30, 12)
	for _, given := range []model.Parameters{{Stride: []int{3}}, {Reach: []int{4}}, {Unsigned: new(true)}, {Witness: new("relative")}, {Taper: []float64{1}}} {
		for _, name := range []string{"kdiff", "mmd"} {
			got := must(Fit(t.Context(), model.Model{Metric: name, Parameters: given.For(name)}, items, labels, Options{Search: true}))
			if want := plainScore(plainMatrix(got.Model, items), labels); !nearScore(got.Score, want) {
				t.Errorf("%s %s: the score is %+v, want %+v", name, text(got.Model.Parameters), got.Score, want)
			}
		}
	}
}

func TestLearningSeesPreparedItems(t *testing.T) {
	items, labels := waves(12, 20, 6)
	steps := model.Preparation{Resize: []int{10}, Scale: true}
	for _, name := range []string{"tdml", "xnz"} {
		m := must(Fit(t.Context(), model.Model{Metric: name, Preparation: steps}, items, labels, Options{})).Model
		prepared := must(model.Prepare(m.Preparation, items))
		want := must(Fit(t.Context(), model.Model{Metric: name}, prepared, labels, Options{})).Model
		if want.Preparation = m.Preparation; m.Untrained() || !reflect.DeepEqual(m, want) {
			t.Errorf("%s: got %+v, want %+v", name, m, want)
		}
		if again := must(Fit[float64](t.Context(), m, nil, nil, Options{Search: true})).Model; !reflect.DeepEqual(again, m) {
			t.Errorf("%s: a complete model has changed", name)
		}
	}
}

func TestSample(t *testing.T) {
	labels := slices.Concat(slices.Repeat([]string{"a"}, 600), slices.Repeat([]string{"b"}, 397), []string{"c", "c", "c"})
	all := upTo(len(labels))
	drawn := sample(all, labels, 52, 1)
	if got := classSizes(drawn, labels); !slices.Equal(got, []int{30, 20, 2}) {
		t.Errorf("the classes have %v items, want 30, 20 and 2", got)
	}
	if !slices.Equal(drawn, sample(all, labels, 52, 1)) || slices.Equal(drawn, sample(all, labels, 52, 2)) {
		t.Error("the sample does not follow the seed")
	}
	for i := range labels {
		labels[i] = strconv.Itoa(max(i/3, i*(i/300))) // 100 classes of three, and then single items
	}
	if got := classSizes(sample(all, labels, 10, 1), labels); !slices.Equal(got, []int{2, 2, 2, 2, 2}) {
		t.Errorf("of many classes it takes %v, want five pairs", got)
	}
	items, labels := waves(30, 20, 7)
	if got := must(Fit(t.Context(), model.Model{Metric: "dtw"}, items, labels, Options{Search: true, Sample: 8})); got.Items != 8 {
		t.Errorf("%d items were scored, want 8", got.Items)
	}
}

func classSizes(part []int, labels []string) (sizes []int) {
	for _, class := range groupByClass(part, labels) {
		sizes = append(sizes, len(class))
	}
	return sizes
}

func TestFitRefuses(t *testing.T) {
	items, _ := waves(3, 20, 8)
	for want, labels := range map[string][]string{
		"no labels": nil, "2 for 3": {"a", "b"}, `class "a"`: {"a", "a", "a"}, "two training items": {"a", "b", "c"},
	} {
		_, err := Fit(t.Context(), model.Model{Metric: "imed"}, items, labels, Options{Search: true})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("labels %v: got %v, want %q", labels, err, want)
		}
	}
}

func TestErrorsNameTheItem(t *testing.T) {
	items, labels := waves(30, 20, 9)
	items[17].Data = slices.Repeat([]float64{math.NaN()}, 20)
	for _, name := range model.Metrics() {
		for _, search := range []bool{false, true} {
			_, err := Compare(t.Context(), []model.Model{{Metric: name}}, items, labels, Protocol{}, Options{Search: search, Sample: 6})
			if place, ok := errors.AsType[*grid.ItemError](err); !ok || place.Index != 17 || !errors.Is(err, grid.ErrMissing) {
				t.Errorf("%s, search %v: %v", name, search, err)
			}
		}
	}
}

func TestProgressAndCancelling(t *testing.T) {
	items, labels := waves(12, 20, 10)
	for _, name := range append([]string{"mkmmd"}, searched...) {
		var seen []float64
		o := Options{Search: true, Progress: func(done, total int64) { seen = append(seen, float64(done)/float64(total)) }}
		must(Fit(t.Context(), model.Model{Metric: name}, items, labels, o))
		if len(seen) < 5 || !slices.IsSorted(seen) || seen[len(seen)-1] != 1 {
			t.Errorf("%s: the progress was %v", name, seen)
		}
		ctx, cancel := context.WithCancel(t.Context())
		o.Progress = func(done, _ int64) {
			if done > 0 {
				cancel()
			}
		}
		if _, err := Fit(ctx, model.Model{Metric: name}, items, labels, o); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: after cancelling: %v", name, err)
		}
	}
}
