package kdiff_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/metric"
)

type explainer interface {
	metric.Distance[float64]
	Explain(ctx context.Context, a, b grid.Grid[float64]) (kdiff.Explanation, error)
}

func explainers(o kdiff.Options) map[string]explainer {
	return map[string]explainer{"kdiff": must(kdiff.New[float64](o)), "mmd": must(kdiff.NewMMD[float64](o))}
}

func corners(m kdiff.Match) []int { return slices.Concat(m.A.Start, m.A.End, m.B.Start, m.B.End) }

func TestAnExactCopyComesFirstWithItsSpan(t *testing.T) {
	a, b := noise(1, 1, 30, 30), noise(2, 1, 24, 40)
	for row := range 10 {
		copy(b.Data[(11+row)*40+25:][:12], a.Data[(3+row)*30+7:])
	}
	o := kdiff.Options{Window: []int{4}, Bandwidth: 0.01}
	all := explainers(o)
	all["mpdist"] = must(kdiff.NewMPdist[float64](o))
	for name, d := range all {
		e := must(d.Explain(t.Context(), a, b))
		if m, want := e.Matches[0], []int{3, 7, 13, 19, 11, 25, 21, 37}; !slices.Equal(corners(m), want) || m.Score != 0 {
			t.Errorf("%s: the best match is %+v, want the corners %v", name, m, want)
		}
		if want := must(d.Distance(a, b)); e.Distance != want {
			t.Errorf("%s explains the distance %v, and gives %v", name, e.Distance, want)
		}
	}
}

func TestMatchesAreWhatTheKernelSees(t *testing.T) {
	for name, c := range map[string]struct {
		o    kdiff.Options
		sign float64
		want []int // nil for none
	}{
		"within reach":    {kdiff.Options{Reach: []int{200}}, 1, []int{100, 160, 140, 200}},
		"out of reach":    {kdiff.Options{Reach: []int{30}}, 1, nil},
		"on the stride":   {kdiff.Options{Stride: []int{10}}, 1, []int{100, 158, 140, 198}},
		"off the stride":  {kdiff.Options{Stride: []int{3}}, 1, nil},
		"inverted":        {kdiff.Options{ZNorm: true}, -1, nil},
		"unsigned":        {kdiff.Options{Unsigned: true}, -1, []int{100, 160, 140, 200}},
		"unsigned, reach": {kdiff.Options{Unsigned: true, Reach: []int{200}}, -1, []int{100, 160, 140, 200}},
	} {
		a, b := noise(1, 1, 300), noise(2, 1, 260)
		for i, v := range a.Data[100:160] {
			b.Data[140+i] = c.sign * v
		}
		c.o.Window, c.o.Bandwidth = []int{8}, 0.001
		for metric, d := range explainers(c.o) {
			var got []int
			for _, m := range must(d.Explain(t.Context(), a, b)).Matches {
				got = append(got, corners(m)...)
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("%s, %s: the matches have the corners %v, want %v", metric, name, got, c.want)
			}
		}
	}
}

func TestAnUnsharedBurstIsTheDifferenceAndNoMatch(t *testing.T) {
	a, b := noise(1, 1, 400), noise(2, 1, 400)
	for i := range 10 {
		a.Data[250+i] += 30 * math.Cos(float64(i*i))
	}
	for name, d := range explainers(kdiff.Options{Window: []int{10}, Bandwidth: 2}) {
		e := must(d.Explain(t.Context(), a, b))
		if start := e.A.Oddest.Start[0]; start < 241 || start > 259 {
			t.Errorf("%s: the oddest window starts at %d, want it over 250:260", name, start)
		}
		if len(e.Matches) == 0 || slices.ContainsFunc(e.Matches, func(m kdiff.Match) bool { return m.A.Start[0] < 259 && m.A.End[0] > 251 }) {
			t.Errorf("%s: the matches are %v, want some, and none over the burst", name, e.Matches)
		}
		if e = must(d.Explain(t.Context(), a, affine(b, 1, 100))); e.Matches != nil {
			t.Errorf("%s: items that lie 100 apart match in %v", name, e.Matches)
		}
		if e = must(d.Explain(t.Context(), a, a)); e.A.Oddest.Start != nil || !slices.Equal(corners(e.Matches[0]), []int{0, 400, 0, 400}) {
			t.Errorf("%s: an item differs from itself in %v, and matches in %v", name, e.A.Oddest, e.Matches)
		}
	}
}

func TestMKMMDIsExplainedByItsGreatestTerm(t *testing.T) {
	a, b := noise(1, 1, 80), noise(2, 1, 90)
	terms := []kdiff.Term{{Window: []int{3}, Bandwidth: 1, Weight: 1}, {Window: []int{7}, Bandwidth: 2, Weight: 1000}}
	e := must(must(kdiff.NewMKMMD[float64](terms, kdiff.Options{})).Explain(t.Context(), a, b))
	for i, term := range terms {
		d := must(must(kdiff.NewMMD[float64](kdiff.Options{Window: term.Window, Bandwidth: term.Bandwidth})).Distance(a, b))
		if !testkit.Near(e.Parts[i], term.Weight*d*d, 1e-12, 0) {
			t.Errorf("term %d has the part %v, want %v", i, e.Parts[i], term.Weight*d*d)
		}
	}
	if e.Term != 1 || len(e.A.Scores.Data) != 80-7+1 {
		t.Errorf("it is explained by term %d, with %d scores", e.Term, len(e.A.Scores.Data))
	}
}
