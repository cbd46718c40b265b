package ridge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

// blobs returns the distances between noisy points around a centre for each class.
func blobs(seed uint64, n, classes int, noise float64) (*mat.SymDense, []string) {
	const axes = 4
	rng := testkit.Rand(seed)
	centres, points := testkit.Normal[float64](rng, classes*axes), make([][]float64, n)
	d, labels := mat.NewSymDense(n, nil), make([]string, n)
	for i := range n {
		class := i % (classes + 1) % classes // Class 0 is twice as large.
		points[i] = floats.AddScaledTo(make([]float64, axes), centres[class*axes:][:axes], noise, testkit.Normal[float64](rng, axes))
		labels[i] = fmt.Sprint(class)
		for j := range i {
			d.SetSym(i, j, floats.Distance(points[i], points[j], 2))
		}
	}
	return d, labels
}

// definition returns K + λI, the centred targets of a class, and their mean.
func definition(d *mat.SymDense, labels []string, class string, s setting) (a *mat.Dense, y []float64, mean float64) {
	n := len(labels)
	a = mat.NewDense(n, n, nil)
	a.MulElem(d, d)
	meanSquare := mat.Sum(a) / float64(n*n)
	a.Apply(func(_, _ int, square float64) float64 { return math.Exp(-s.gamma * square / meanSquare) }, a)
	for i, label := range labels {
		a.Set(i, i, 1+s.penalty)
		y = append(y, map[bool]float64{true: 1, false: -1}[label == class])
	}
	mean = floats.Sum(y) / float64(n)
	floats.AddConst(-mean, y)
	return a, y, mean
}

func solveByLU(t *testing.T, a *mat.Dense, y []float64) []float64 {
	t.Helper()
	var x mat.VecDense
	if err := x.SolveVec(a, mat.NewVecDense(len(y), y)); err != nil {
		t.Fatal(err)
	}
	return x.RawVector().Data
}

func mustFit(t *testing.T, d mat.Symmetric, labels []string, o Options) *Classifier {
	t.Helper()
	c, err := Fit(t.Context(), d, labels, o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestScoresAreThoseOfTheDefinition(t *testing.T) {
	sizes := [][2]int{{2, 2}, {64, 3}, {65, 2}, {140, 66}, {330, 3}} // past one tile, one panel of classes and one depth
	if testing.Short() {
		sizes = sizes[:3]
	}
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, size := range sizes {
			d, labels := blobs(1, size[0], size[1], 1)
			s := setting{0.7, 1e-3}
			c := mustFit(t, d, labels, Options{Gamma: s.gamma, Penalty: s.penalty})
			_, scores, err := c.Predict(mat.Row(nil, 1, d))
			if err != nil {
				t.Fatal(err)
			}
			for _, k := range []int{0, size[1] - 1} {
				a, y, mean := definition(d, labels, c.Classes[k], s)
				weights := solveByLU(t, a, y)
				if !floats.EqualApprox(c.Weights[k], weights, 1e-6) {
					t.Errorf("%v: the weights of class %d differ", size, k)
				}
				if want := floats.Dot(a.RawRowView(1), weights) - s.penalty*weights[1] + mean; !testkit.Near(scores[k], want, 0, 1e-9) {
					t.Errorf("%v: class %d scores %v, want %v", size, k, scores[k], want)
				}
			}
		}
	})
}

func TestTheChoiceIsThatOfLeavingEachItemOut(t *testing.T) {
	const n = 18
	chosen := map[setting]bool{}
	for seed, noise := range []float64{0.1, 0.5, 3} {
		d, labels := blobs(uint64(seed), n, 3, noise)
		c := mustFit(t, d, labels, Options{})
		best, least := setting{}, math.Inf(1)
		for _, gamma := range []float64{0.1, 0.3, 1, 3} {
			for _, penalty := range []float64{1, 0.1, 0.01, 0.001, 0.0001, 0.00001} {
				s, loss := setting{gamma, penalty}, 0.0
				for _, class := range c.Classes {
					for out := range n {
						a, y, _ := definition(d, labels, class, s)
						row, want, unit := mat.Row(nil, out, a), y[out], make([]float64, n)
						unit[out], y[out] = 1, 0
						a.SetRow(out, unit) // so that its weight is 0
						loss += math.Pow(floats.Dot(row, solveByLU(t, a, y))-want, 2)
					}
				}
				if loss < least {
					best, least = s, loss
				}
			}
		}
		if got := (setting{c.Gamma, c.Penalty}); got != best {
			t.Errorf("noise %v: chose %v, want %v", noise, got, best)
		}
		chosen[best] = true
	}
	if len(chosen) < 2 {
		t.Error("the sets do not tell the settings apart")
	}
}

func TestTheSampleKeepsTheClassesShares(t *testing.T) {
	p := problem{items: make([]int, 2000), labels: make([]string, 2000)}
	for i := range 200 {
		p.labels[i] = "rare"
	}
	rare := 0
	for _, i := range p.sample(3).items {
		rare += len(p.labels[i]) / len("rare")
	}
	if rare != 50 || reflect.DeepEqual(p.sample(3).items, p.sample(4).items) {
		t.Errorf("%d of 500 are of a class that is a tenth of the set, or the seed is unused", rare)
	}
}

func TestThreadsAndUnitsChangeNothing(t *testing.T) {
	d, labels := blobs(2, 130, 3, 1)
	want := mustFit(t, d, labels, Options{Gamma: 1, Threads: 1})
	var last [2]int64
	progress := func(done, total int64) { last = [2]int64{done, total} }
	if got := mustFit(t, d, labels, Options{Gamma: 1, Threads: 3, Progress: progress}); !reflect.DeepEqual(got, want) {
		t.Error("three threads give other bits")
	}
	if last[0] == 0 || last[0] != last[1] {
		t.Errorf("progress ended at %v", last)
	}
	for _, unit := range []float64{1e-200, 1e200} {
		var scaled mat.SymDense
		scaled.ScaleSym(unit, d)
		if got := mustFit(t, &scaled, labels, Options{Gamma: 1}); !floats.EqualApprox(got.Weights[0], want.Weights[0], 1e-8) {
			t.Errorf("distances in units of %v give other weights", unit)
		}
	}
}

func TestEqualItemsGetTheCommonestClass(t *testing.T) {
	c := mustFit(t, mat.NewSymDense(3, nil), []string{"a", "b", "b"}, Options{})
	if class, _, err := c.Predict(make([]float64, 3)); class != "b" {
		t.Errorf("got %q, %v", class, err)
	}
}

func TestBadInput(t *testing.T) {
	d, labels := blobs(1, 3, 2, 1)
	c := mustFit(t, d, labels, Options{})
	fit := func(d mat.Symmetric, labels []string, o Options) error {
		_, err := Fit(t.Context(), d, labels, o)
		return err
	}
	predict := func(c *Classifier, distances ...float64) error {
		_, _, err := c.Predict(distances)
		return err
	}
	noTriangle := mat.NewSymDense(3, []float64{0, 0, 0, 0, 0, 1, 0, 1, 0})
	for want, err := range map[string]error{
		"labelled":              fit(d, nil, Options{}),
		"2 labels for 3":        fit(d, labels[:2], Options{}),
		"gamma":                 fit(d, labels, Options{Gamma: -1}),
		"items 0 and 1 is NaN":  fit(mat.NewSymDense(2, []float64{0, math.NaN(), 0, 0}), labels[:2], Options{}),
		"not positive definite": fit(noTriangle, labels, Options{Gamma: 1, Penalty: 1e-3}),
		"ridge.Fit":             predict(new(Classifier)),
		"2 distances for 3":     predict(c, 1, 2),
		"item 1 is NaN":         predict(c, 1, math.NaN(), 2),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Fit(ctx, d, labels, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v when cancelled", err)
	}
}

func BenchmarkFit(b *testing.B) {
	for _, n := range []int{50, 500, 4000} {
		d, labels := blobs(1, n, 10, 1)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, err := Fit(b.Context(), d, labels, Options{Threads: 1}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
