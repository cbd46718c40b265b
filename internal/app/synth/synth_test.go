package synth

import (
	"math"
	"reflect"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/simdist/simdist/internal/base/testkit"
)

func TestAutoregress(t *testing.T) {
	// AR(1) with coefficient c has the variance σ²/(1 − c²), and c at lag 1.
	w := autoregress(testkit.Rand(1), 50_000, 7, 2, 0.6)
	mean, deviation := stat.MeanStdDev(w, nil)
	if lag := stat.Correlation(w[1:], w[:len(w)-1], nil); !floats.EqualApprox([]float64{mean, deviation, lag}, []float64{7, 2.5, 0.6}, 0.02) {
		t.Errorf("mean %v, deviation %v, correlation %v", mean, deviation, lag)
	}
}

func TestSeries(t *testing.T) {
	items, labels := Noisy(1)
	for j, want := range map[int]struct {
		label                             string
		length                            int
		foreground, deviation, background float64
	}{1: {"A", 50, 10, 10, 100}, 10: {"B", 25, -10, 1, 1000}, 20: {"B", 25, -10, 1, -1000}, 21: {"A", 50, 10, 10, 0}} {
		values := items[j-1].Data
		mean, deviation := stat.MeanStdDev(values[:want.length], nil)
		if labels[j-1] != want.label || len(values) != 1000 || math.Abs(mean-want.foreground) > want.deviation ||
			!testkit.Near(deviation, want.deviation, 0.5, 0) || math.Abs(stat.Mean(values[want.length:], nil)-want.background) > 2 {
			t.Errorf("series %d, of class %s, starts with %v ± %v", j, labels[j-1], mean, deviation)
		}
	}
}

func TestSphere(t *testing.T) {
	items, _ := Sphere(1)
	for i := range 1000 {
		point, low, high := items[3].Data[3*i:][:3], 3.0/42, 4.0/42
		if i < 25 {
			low, high = 3.0/4, 7.0/8
		}
		polar, azimuth := math.Acos(point[2])/math.Pi, math.Atan2(point[1], point[0])/math.Pi
		if math.Abs(floats.Norm(point, 2)-1) > 1e-12 || min(polar, azimuth) < low-1e-9 || max(polar, azimuth) > high+1e-9 {
			t.Fatalf("point %d of series 4 is at %vπ, %vπ", i, polar, azimuth)
		}
	}
}

func TestShapesFollowTheSeed(t *testing.T) {
	items, labels := Shapes(3, 1)
	same, _ := Shapes(3, 1)
	other, _ := Shapes(3, 2)
	if len(labels) != 12 || !reflect.DeepEqual(items, same) || reflect.DeepEqual(items, other) {
		t.Errorf("%d pictures, or they do not follow the seed", len(labels))
	}
}
