package tune

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/synth"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/model"
)

func named(names ...string) (models []model.Model) {
	for _, name := range names {
		models = append(models, model.Model{Metric: name})
	}
	return models
}

func TestSplitsAreStratified(t *testing.T) {
	labels := strings.Split("aaaaaaaaaaaabbbbbbcc", "")
	for _, c := range []struct {
		protocol Protocol
		want     string
	}{
		{Protocol{}, "aaaaaabbbc"},
		{Protocol{TrainPerClass: 2}, "aabbcc"},
		{Protocol{TrainSize: 4}, "aabc"},
		{Protocol{TrainSize: 17}, "aaaaaaaaaabbbbbcc"},
	} {
		splits := must(c.protocol.split(labels, 1))
		for _, s := range splits {
			got := strings.Join(pick(labels, s.train), "")
			if got != c.want || len(s.train)+len(s.test) != 20 || len(union(s.train, s.test)) != 20 {
				t.Fatalf("%+v: %v trains on %s, want %s", c.protocol, s, got, c.want)
			}
		}
		if len(splits) != 20 || reflect.DeepEqual(splits[0], splits[1]) ||
			!reflect.DeepEqual(splits, must(c.protocol.split(labels, 1))) || reflect.DeepEqual(splits, must(c.protocol.split(labels, 2))) {
			t.Errorf("%+v: want 20 different splits that follow the seed", c.protocol)
		}
	}
}

func TestProtocolRefuses(t *testing.T) {
	items, labels := waves(9, 20, 1)
	for want, p := range map[string]Protocol{
		"-1 splits":             {Splits: -1},
		"give one":              {TrainPerClass: 1, TrainSize: 3},
		"has 3 items":           {TrainPerClass: 4},
		"none to test":          {TrainPerClass: 3},
		"the 3 classes":         {TrainSize: 2},
		"make 3 clusters":       {TrainSize: 7, Task: Cluster},
		`"svm"`:                 {Classifier: "svm"},
		"clustering has no use": {Task: Cluster, Classifier: "ridge"},
		"5 neighbours":          {TrainSize: 4, Neighbors: 5},
	} {
		if _, err := Compare(t.Context(), named("ed"), items, labels, p, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", p, err, want)
		}
	}
}

// Each split is done again on its own, with nothing of its test part in sight.
func TestCompareAgreesWithThePlainProtocol(t *testing.T) {
	items, labels := waves(15, 20, 2)
	p := Protocol{Splits: 3, TrainPerClass: 2}
	splits := must(p.split(labels, 5))
	for _, o := range must(Compare(t.Context(), named(model.Metrics()...), items, labels, p, Options{Search: true, Seed: 5})) {
		var accuracies []float64
		for i, s := range splits {
			m, train, classes := model.Model{Metric: o.Model.Metric}, pick(items, s.train), pick(labels, s.train)
			if slices.Contains(searched, m.Metric) {
				m.Parameters, _ = plainSearch(m.Metric, plainGrid(m.Metric, items), train, classes)
			}
			if m.Metric == "mkmmd" {
				m.Parameters = plainTunedTerms(items, train, classes)
			}
			m = must(Fit(t.Context(), m, train, classes, Options{})).Model
			wrong := plainErrors(plainMatrix(m, items), labels, s)
			if m.Metric == "mkmmd" {
				wrong = plainRidgeErrors(t, plainMatrix(m, items), labels, s)
			}
			if got := o.Trials[i]; text(got.Parameters) != text(m.Parameters) || got.Errors != wrong || got.Total != 9 {
				t.Errorf("%s, split %d: %d errors at %s, want %d at %s", m.Metric, i, got.Errors, text(got.Parameters), wrong, text(m.Parameters))
			}
			accuracies = append(accuracies, 1-float64(wrong)/9)
		}
		a, b, c := accuracies[0], accuracies[1], accuracies[2]
		spread := math.Sqrt(((a-b)*(a-b) + (b-c)*(b-c) + (c-a)*(c-a)) / 6)
		if o.Total != 27 || !testkit.Near(o.Accuracy, (a+b+c)/3, 0, 1e-12) || !testkit.Near(o.Spread, spread, 0, 1e-12) {
			t.Errorf("%s: %v ± %v of %d, from %v", o.Model.Metric, o.Accuracy, o.Spread, o.Total, accuracies)
		}
	}
}

func TestRidgeServesTheMetricsThatGiveAKernel(t *testing.T) {
	items, labels := waves(30, 20, 6)
	p := Protocol{Splits: 2, Classifier: "ridge"}
	for _, o := range must(Compare(t.Context(), named("ed", "tdml", "mmd"), items, labels, p, Options{})) {
		for i, s := range must(p.split(labels, 0)) {
			m := must(Fit(t.Context(), o.Model, pick(items, s.train), pick(labels, s.train), Options{})).Model
			if want := plainRidgeErrors(t, plainMatrix(m, items), labels, s); o.Trials[i].Errors != want || o.Classifier != "ridge" {
				t.Errorf("%s, split %d: %s makes %d errors, want %d", m.Metric, i, o.Classifier, o.Trials[i].Errors, want)
			}
		}
	}
	for _, name := range []string{"kdiff", "mpdist", "dtw"} {
		if _, err := Compare(t.Context(), named(name), items, labels, p, Options{}); err == nil || !strings.Contains(err.Error(), name+" gives none") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// Sets too large for a table go split by split, to the same result.
func TestSharedAndSeparateSplitsAgree(t *testing.T) {
	items, labels := waves(40, 20, 3)
	for _, name := range []string{"imed", "dtw", "kdiff"} {
		for _, p := range []Protocol{{Splits: 4, TrainSize: 6, Neighbors: 3}, {Splits: 4, Task: Cluster}, {Splits: 4, Classifier: "ridge"}} {
			if p.Classifier == "ridge" && name != "imed" {
				continue
			}
			shared := must(Compare(t.Context(), named(name), items, labels, p, Options{}))[0]
			c := comparison[float64]{must(newFitter(shared.Model, items, labels, Options{})), p, must(p.split(labels, 0)), make([]Trial, 4), nil}
			for i := range c.splits {
				if err := c.testAlone(t.Context(), shared.Model, i, newProgress(nil)); err != nil {
					t.Fatal(err)
				}
			}
			if !reflect.DeepEqual(c.trials, shared.Trials) {
				t.Errorf("%s, %+v: %v apart, %v together", name, p, c.trials, shared.Trials)
			}
		}
	}
}

func TestNoPairIsComputedAgain(t *testing.T) {
	items, labels := waves(6, 20, 4)
	m := model.Model{Metric: "dtw"}
	c := comparison[float64]{fitter: must(newFitter(m, items, labels, Options{})), cache: newPairCache(6)}
	c.cache.want([]int{1, 2}, []int{3, 5})
	c.cache.want([]int{3, 5}, []int{1, 4})
	if got, want := c.cache.missing(), []pair{{1, 3}, {1, 5}, {2, 3}, {2, 5}, {3, 4}, {4, 5}}; !slices.Equal(got, want) {
		t.Errorf("the pairs are %v, want %v", got, want)
	}
	// No computation would give the −1 that stands for the search's result.
	searched := choice{Result: Result{Model: m}, known: known{[]pair{{1, 3}}, []float64{-1}}}
	if err := c.fillCache(t.Context(), searched, newProgress(nil)); err != nil || c.cache.missing() != nil {
		t.Fatalf("%v are left (%v)", c.cache.missing(), err)
	}
	kept, computed := c.cache.row(3)[1], c.cache.row(5)[2]
	if want := plainMatrix(m, items)[2][5]; kept != -1 || !testkit.Near(computed, want, 1e-12, 0) {
		t.Errorf("the distances are %v and %v, want -1 and %v", kept, computed, want)
	}
}

func TestClassesWithNoTestItemGetNoCluster(t *testing.T) {
	var items []grid.Grid[float64]
	for _, v := range []float64{0, 1, 2, 3, 50, 51, 52, 53, 99} {
		items = append(items, grid.Series([]float64{v}))
	}
	p := Protocol{Task: Cluster, TrainPerClass: 1}
	if o := must(Compare(t.Context(), named("ed"), items, strings.Split("aaaabbbbc", ""), p, Options{}))[0]; o.Errors != 0 || o.Total != 120 {
		t.Errorf("%d errors in %d, want none in 120", o.Errors, o.Total)
	}
}

func TestBatch(t *testing.T) {
	got := batch([][]int{{0, 1, 2, 3}, {0, 1}, {1, 2}, {2, 3}}, 3)
	if want := [][][]int{{{0, 1, 2, 3}}, {{0, 1}, {1, 2}}, {{2, 3}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestKdiffFindsTheClassesThatDTWMisses(t *testing.T) {
	items, labels := synth.Univariate(1)
	short := make([]grid.Grid[float32], len(items))
	for i, item := range items {
		short[i] = grid.Convert[float32](grid.Series(item.Data[:120]))
	}
	p := Protocol{Task: Cluster, TrainSize: 10, Splits: 10}
	o := must(Compare(t.Context(), named("kdiff", "dtw"), short, labels, p, Options{Search: true}))
	if o[0].Total != 110 || o[0].Errors > 2 || o[1].Errors < 25 {
		t.Errorf("kdiff makes %d errors in %d, and DTW %d", o[0].Errors, o[0].Total, o[1].Errors)
	}
}

func TestIMEDAndTDMLBeatEuclideanOnShapes(t *testing.T) {
	for seed := range uint64(5) {
		items, labels := synth.Shapes(25, seed)
		o := must(Compare(t.Context(), named("ed", "imed", "tdml"), items, labels, Protocol{TrainPerClass: 5, Splits: 10}, Options{}))
		if max(o[1].Errors, o[2].Errors) >= o[0].Errors {
			t.Errorf("seed %d: they make %d, %d and %d errors", seed, o[0].Errors, o[1].Errors, o[2].Errors)
		}
	}
}
