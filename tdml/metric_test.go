package tdml_test

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/tdml"
	"gonum.org/v1/gonum/floats"
)

func TestMetricsAgainstBruteForce(t *testing.T) {
	for i, shape := range shapes {
		t.Run(fmt.Sprint(shape), func(t *testing.T) {
			metricsAgainstBruteForce[float64](t, shape, 1+(i+1)%2*2)
			metricsAgainstBruteForce[float32](t, shape, 1+i%2)
		})
	}
}

func metricsAgainstBruteForce[T grid.Float](t *testing.T, shape []int, channels int) {
	items, labels := labelled[T](shape, channels, 3, 3, 3)
	s := must(tdml.Learn(t.Context(), items, labels, tdml.Options{Rule: tdml.Ratio}))
	if median := slices.Sorted(slices.Values(s.Weights))[len(s.Weights)/2]; len(s.Weights) > 2 {
		for k, weight := range s.Weights {
			if weight < median {
				s.Weights[k] = 0
			}
		}
	}
	p := must(tdml.LearnXNZ(t.Context(), items, labels, tdml.XNZOptions{}))
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		linearMetric(t, must(tdml.New[T](s)), items[0], items[1], func(x grid.Grid[float64]) []float64 {
			return bruteTransform(s.Weights, x)
		})
		linearMetric(t, must(tdml.NewXNZ[T](p)), items[0], items[1], func(x grid.Grid[float64]) (y []float64) {
			for _, column := range p.Basis {
				y = append(y, floats.Dot(column, x.Data))
			}
			return y
		})
	})
}

// linearMetric holds the distance, transform and embedding of m to a reference
// transform.
func linearMetric[T grid.Float](t *testing.T, m metric.Transformer[T], a, b grid.Grid[T], reference func(grid.Grid[float64]) []float64) {
	t.Helper()
	want := floats.Norm(reference(difference(a, b)), 2)
	got := must(m.Distance(a, b))
	if !testkit.Near(got, want, 1e-12, 0) || got != must(m.Distance(b, a)) || must(m.Distance(a, a)) != 0 {
		t.Errorf("%T: distance %v, want %v in either order and 0 for equal items", m, got, want)
	}

	x := grid.Convert[T](a)
	y := must(m.Transform(x.Data, x))
	closeTo(t, "transform", grid.Convert[float64](y).Data, reference(grid.Convert[float64](a)), 1e3*testkit.Epsilon[T]())
	if &y.Data[0] != &x.Data[0] || y.Validate() != nil {
		t.Errorf("%T: the transform is not a valid grid in dst", m)
	}

	e := must(engine.Of[T](m).Embedding(a))
	u, v := grid.Series(make([]T, e.Len)), grid.Series(make([]T, e.Len))
	e.Apply(u.Data, a.Data)
	e.Apply(v.Data, b.Data)
	bound := e.Error * (floats.Norm(grid.Convert[float64](a).Data, 2) + floats.Norm(grid.Convert[float64](b).Data, 2))
	if embedded := floats.Norm(difference(u, v).Data, 2); !(math.Abs(embedded-want) <= bound) {
		t.Errorf("%T: embedded distance %v, want %v within %v", m, embedded, want, bound)
	}
}

// flat is the spectrum of the Euclidean distance.
func flat(n int) tdml.Spectrum {
	return tdml.Spectrum{Shape: []int{n}, Weights: slices.Repeat([]float64{1}, n)}
}

func TestDistanceAtExtremeScales(t *testing.T) {
	m := must(tdml.New[float64](flat(2)))
	for _, c := range [][2]float64{{1, 1e9}, {1e-200, 0}, {1e200, 0}} {
		scale, offset := c[0], c[1]
		got := must(m.Distance(grid.Series([]float64{offset + 3*scale, offset}), grid.Series([]float64{offset, offset + 4*scale})))
		if !testkit.Near(got, 5*scale, 1e-14, 0) {
			t.Errorf("distance %v, want %v", got, 5*scale)
		}
	}
	if d, err := m.Distance(grid.Series([]float64{1.7e308, 0}), grid.Series([]float64{-1.7e308, 0})); err == nil {
		t.Errorf("an overflow gave %v", d)
	}
}

func TestFloat32KeepsWhatTheMetricKeeps(t *testing.T) {
	s := flat(5)
	s.Weights[0] = 0
	// Without its mean, the difference is (4, −1, −1, −1, −1).
	a, b := grid.Series([]float32{1e6 + 5, 1e6, 1e6, 1e6, 1e6}), grid.New[float32]([]int{5}, 1)
	if got := must(must(tdml.New[float32](s)).Distance(a, b)); !testkit.Near(got, math.Sqrt(20), 1e-8, 0) {
		t.Errorf("distance %v, want √20", got)
	}
}

func TestFilter(t *testing.T) {
	// The filter (2, 1, 0, 1) has the transform (4, 2, 0, 2).
	h := must(tdml.Spectrum{Shape: []int{4}, Channels: 3, Weights: []float64{16, 4, 0, 4}}.Filter())
	closeTo(t, "filter", h.Data, []float64{2, 1, 0, 1}, 1e-15)
}

func TestMetricRefusesItems(t *testing.T) {
	m := must(tdml.New[float64](flat(3)))
	good := grid.Series([]float64{1, 2, 3})
	for _, c := range []struct {
		item grid.Grid[float64]
		kind error
		want string
	}{
		{grid.New[float64]([]int{13, 21}, 1), grid.ErrShape, "13x21, but the model was learned on items of 3"},
		{grid.New[float64]([]int{3}, 2), grid.ErrShape, "2 channels"},
		{grid.Series([]float64{1, math.NaN(), 3}), grid.ErrMissing, "NaN"},
	} {
		_, err := m.Distance(good, c.item)
		place, ok := errors.AsType[*grid.ItemError](err)
		if !ok || place.Arg != 1 || !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("distance: error %v, want %q of the second item", err, c.want)
		}
		if _, err := m.Transform(nil, c.item); !errors.Is(err, c.kind) {
			t.Errorf("transform: error %v, want %v", err, c.kind)
		}
	}
}

func TestBadStoredData(t *testing.T) {
	three := []int{3}
	for want, stored := range map[string]interface{ Validate() error }{
		"holds no values": tdml.Spectrum{},
		"too large":       tdml.Spectrum{Shape: []int{math.MaxInt, 2}},
		"has 2 weights":   tdml.Spectrum{Shape: three, Weights: []float64{1, 1}},
		"is -1":           tdml.Spectrum{Shape: three, Weights: []float64{-1, 1, 1}},
		"is NaN":          tdml.Spectrum{Shape: three, Weights: []float64{math.NaN(), 1, 1}},
		"every weight":    tdml.Spectrum{Shape: three, Weights: []float64{0, 0, 0}},
		"weigh the same":  tdml.Spectrum{Shape: three, Weights: []float64{1, 1, 2}},
		"empty":           tdml.Projection{Shape: []int{0}},
		"has 0 columns":   tdml.Projection{Shape: three},
		"has 2 values":    tdml.Projection{Shape: three, Basis: [][]float64{{1, 0}}},
		"has length 5":    tdml.Projection{Shape: three, Basis: [][]float64{{3, 0, 4}}},
	} {
		if err := stored.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one with %q", err, want)
		}
	}
}

func TestMetricsDoNotAllocate(t *testing.T) {
	items, labels := labelled[float32]([]int{28, 23}, 3, 2, 2)
	dst := make([]float32, len(items[0].Data))
	for _, m := range []metric.Transformer[float32]{
		must(tdml.New[float32](must(tdml.Learn(t.Context(), items, labels, tdml.Options{})))),
		must(tdml.NewXNZ[float32](must(tdml.LearnXNZ(t.Context(), items, labels, tdml.XNZOptions{})))),
	} {
		testkit.NoAllocs(t, func() {
			must(m.Distance(items[0], items[1]))
			must(m.Transform(dst, items[0]))
		})
	}
}
