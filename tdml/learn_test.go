package tdml_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/tdml"
	"gonum.org/v1/gonum/floats"
)

var shapes = [][]int{{1}, {2}, {16}, {29}, {1, 6}, {6, 1}, {4, 6}, {7, 5}, {3, 2, 4}}

func TestLearnAgainstBruteForce(t *testing.T) {
	for i, shape := range shapes {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			learnAgainstBruteForce[float64](t, shape, 1+(i+1)%2*2)
			learnAgainstBruteForce[float32](t, shape, 2)
		})
	}
}

func learnAgainstBruteForce[T grid.Float](t *testing.T, shape []int, channels int) {
	items, labels := labelled[T](shape, channels, 4, 1, 2)
	within, between := bruteSpectra(items, labels)
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for shrink, options := range map[float64]tdml.Options{
			0.3: {}, 0: {Shrink: new(0.0)}, 2: {Rule: tdml.Fisher, Shrink: new(2.0)}, -1: {Rule: tdml.Ratio},
		} {
			want := bruteWeights(within, between, options.Rule == tdml.Ratio, shrink)
			s, err := tdml.Learn(t.Context(), items, labels, options)
			if math.IsNaN(want[0]) && errors.Is(err, tdml.ErrClasses) {
				continue // no frequency has p_b > p_w
			}
			closeTo(t, "weights", must(s, err).Weights, want, 1e-11)
			closeTo(t, "J0", []float64{s.J0}, []float64{floats.Dot(want, within) / floats.Dot(want, between)}, 1e-11)
		}
	})
}

func TestLearningIgnoresOffsetAndScale(t *testing.T) {
	for _, c := range []struct{ scale, offset, spike float64 }{{1, 1e9, 0}, {1e-8, 0, 0}, {1e-100, 0, 0}, {1e100, 0, 0}, {1, 0, 1e9}} {
		items, labels := labelled[float64]([]int{4, 5}, 1, 3, 3)
		for _, item := range items {
			floats.Scale(c.scale, item.Data)
			floats.AddConst(c.offset, item.Data)
			item.Data[3] += c.spike
		}
		within, between := bruteSpectra(items, labels)
		floats.Scale(1/c.scale/c.scale, within)
		floats.Scale(1/c.scale/c.scale, between)
		s := must(tdml.Learn(t.Context(), items, labels, tdml.Options{}))
		closeTo(t, fmt.Sprint(c), s.Weights, bruteWeights(within, between, false, 0.3), 1e-10)
	}
}

func series(rows ...[]float64) (items []grid.Grid[float64]) {
	for _, row := range rows {
		items = append(items, grid.Series(row))
	}
	return items
}

func TestSilentFrequencies(t *testing.T) {
	x, y := []float64{1, 2, 4, 0}, []float64{0, 3, 1, 1}
	labels := []string{"a", "a", "b", "b"}
	for _, options := range []tdml.Options{{}, {Shrink: new(0.0)}, {Rule: tdml.Ratio}} {
		// With equal classmates ĝ follows p_b = |F(1, −1, 3, −1)|² = 4, 4, 36, 4.
		s := must(tdml.Learn(t.Context(), series(x, x, y, y), labels, options))
		closeTo(t, "equal classmates", append(s.Weights, s.J0), []float64{1. / 3, 1. / 3, 3, 1. / 3, 0}, 1e-12)

		// Items with one sum have p_w = p_b = 0 at frequency 0.
		items, labels := labelled[float64]([]int{7}, 1, 5, 5)
		for _, item := range items {
			floats.AddConst(-floats.Sum(item.Data)/7, item.Data)
		}
		if s = must(tdml.Learn(t.Context(), items, labels, options)); !(s.Weights[0] < 1e-4) || s.Validate() != nil {
			t.Errorf("weights %v, want none at frequency 0", s.Weights)
		}
	}
}

func TestLearnerStreams(t *testing.T) {
	items, labels := labelled[float64]([]int{6, 5}, 2, 3, 4)
	var learner tdml.Learner[float64]
	buffer := grid.New[float64](items[0].Shape, 2)
	for i, item := range items {
		copy(buffer.Data, item.Data)
		if err := learner.Add(buffer, labels[i]); err != nil {
			t.Fatal(err)
		}
		buffer.Data[0] = math.NaN()
		if err := learner.Add(buffer, "refused"); !errors.Is(err, grid.ErrMissing) {
			t.Fatalf("a NaN gave %v", err)
		}
		if _, err := learner.Spectrum(); (err == nil) != (i >= 2) {
			t.Fatalf("after %d items: %v", i+1, err)
		}
	}
	want := must(tdml.Learn(t.Context(), items, labels, tdml.Options{}))
	if got := must(learner.Spectrum()); !slices.Equal(got.Weights, want.Weights) {
		t.Error("streamed items gave other weights")
	}
	testkit.NoAllocs(t, func() { _ = learner.Add(items[0], labels[0]) })
}

func TestLearningRefuses(t *testing.T) {
	x, y, z := []float64{1, 2, 4}, []float64{0.1, 3, 1}, []float64{5, 0.7, 2}
	learners := map[string]func(context.Context, []grid.Grid[float64], []string) error{
		"xnz": func(ctx context.Context, items []grid.Grid[float64], labels []string) error {
			_, err := tdml.LearnXNZ(ctx, items, labels, tdml.XNZOptions{})
			return err
		},
	}
	for _, rule := range []tdml.Rule{tdml.Fisher, tdml.Ratio} {
		learners[string(rule)] = func(ctx context.Context, items []grid.Grid[float64], labels []string) error {
			_, err := tdml.Learn(ctx, items, labels, tdml.Options{Rule: rule})
			return err
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, learn := range learners {
		for _, c := range []struct {
			items        []grid.Grid[float64]
			labels, want string
			kind         error
		}{
			{nil, "", "no items", tdml.ErrClasses},
			{series(x, y), "aa", "two classes", tdml.ErrClasses},
			{series(x, y, z), "abc", "two items", tdml.ErrClasses},
			{series(x, x, x, x), "aabb", "do not differ", tdml.ErrClasses},
			{series(x, y, z, z, x, y), "aaabbb", "do not differ", tdml.ErrClasses},
			{series(x, y, z), "ab", "2 labels for 3 items", nil},
			{series(x, y, z[:2]), "aab", "item 2", grid.ErrShape},
			{series(x, []float64{0, math.Inf(1), 0}, z), "aab", "item 1", grid.ErrMissing},
			{series(nil, y, z), "aab", "item 0", nil},
			{series(x, []float64{0, 1e200, 0}, z), "aab", "too large", nil},
		} {
			err := learn(t.Context(), c.items, strings.Split(c.labels, ""))
			if err == nil || !strings.Contains(err.Error(), c.want) || c.kind != nil && !errors.Is(err, c.kind) {
				t.Errorf("%s: error %v, want %q of the kind %v", name, err, c.want, c.kind)
			}
		}
		if err := learn(cancelled, series(x, y, z), []string{"a", "a", "b"}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: cancelling gave %v", name, err)
		}
	}
	err := learners["fisher"](t.Context(), series([]float64{0}, []float64{10}, []float64{1}, []float64{11}), strings.Split("aabb", ""))
	if !errors.Is(err, tdml.ErrClasses) {
		t.Errorf("p_b < p_w everywhere gave %v", err)
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]tdml.Options{
		`"lda"`: {Rule: "lda"}, "-1": {Shrink: new(-1.0)}, "NaN": {Shrink: new(math.NaN())},
		"Inf": {Shrink: new(math.Inf(1))}, "no shrink": {Rule: tdml.Ratio, Shrink: new(1.0)},
	} {
		if _, err := tdml.NewLearner[float32](options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %s", err, want)
		}
	}
}
