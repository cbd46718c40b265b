package metric_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/metric"
)

type differentiable[T grid.Float] interface {
	metric.Transformer[T]
	Gradient(dst []T, a, b grid.Grid[T]) (grid.Grid[T], float64, error)
}

// separable is what IMED and GED have in common.
type separable[T grid.Float] interface {
	differentiable[T]
	Inverse(dst []T, x grid.Grid[T]) (grid.Grid[T], error)
	Template(dst []T, x grid.Grid[T]) (grid.Grid[T], error)
	TemplateTaps(axis int) ([]float64, error)
}

// A setting is IMED if sigma is given, and else GED.
type setting struct {
	sigma, decay []float64
	weights      grid.Grid[float64]
	wrap         []int
}

func (s setting) String() string {
	return fmt.Sprintf("sigma %v, decay %v, %d weights, wrap %v", s.sigma, s.decay, len(s.weights.Data), s.wrap)
}

func imed(sigma ...float64) setting { return setting{sigma: sigma} }
func ged(decay ...float64) setting  { return setting{decay: decay} }

func build[T grid.Float](s setting) separable[T] {
	if s.sigma != nil {
		return must(metric.NewIMED[T](metric.IMEDOptions{Sigma: s.sigma, Weights: s.weights, Wrap: s.wrap}))
	}
	return must(metric.NewGED[T](metric.GEDOptions{Decay: s.decay, Weights: s.weights, Wrap: s.wrap}))
}

// tap is g[k] on an axis, by its definition.
func (s setting) tap(axis, k int) float64 {
	if s.sigma != nil {
		sigma := s.sigma[min(axis, len(s.sigma)-1)]
		return math.Exp(-float64(k)*float64(k)/(2*sigma*sigma)) / (math.Sqrt(2*math.Pi) * sigma)
	}
	return math.Pow(s.decay[min(axis, len(s.decay)-1)], math.Abs(float64(k)))
}

// times returns Gx, with a dense Toeplitz matrix on each axis.
func (s setting) times(x grid.Grid[float64]) []float64 {
	values, inner := x.Data, len(x.Data)
	for axis, n := range x.Shape {
		inner /= n
		var taps []float64
		for k := 0; k < n && s.tap(axis, k) > 1e-30*s.tap(axis, 0); k++ {
			taps = append(taps, s.tap(axis, k))
		}
		if slices.Contains(s.wrap, axis) {
			taps = make([]float64, n)
			for k := 0; s.tap(axis, k) > 1e-19*s.tap(axis, 0); k++ {
				if taps[k%n] += s.tap(axis, k); k > 0 {
					taps[(n-k%n)%n] += s.tap(axis, k)
				}
			}
		}
		next := make([]float64, len(values))
		for at := range next {
			i := at / inner % n
			for j := max(i-len(taps)+1, 0); j < min(i+len(taps), n); j++ {
				next[at] += taps[max(i-j, j-i)] * values[at+(j-i)*inner]
			}
		}
		values = next
	}
	return values
}

func difference[T grid.Float](a, b grid.Grid[T]) grid.Grid[float64] {
	delta := grid.Convert[float64](a)
	for i, v := range b.Data {
		delta.Data[i] -= float64(v)
	}
	return delta
}

// weigh multiplies x by √w in place.
func (s setting) weigh(x grid.Grid[float64]) grid.Grid[float64] {
	for i := range len(s.weights.Data) * x.NumChannels() {
		w := s.weights.Data[i/x.NumChannels()]
		if x.Data[i] *= math.Sqrt(w); w == 0 {
			x.Data[i] = 0
		}
	}
	return x
}

func definition[T grid.Float](s setting, a, b grid.Grid[T]) float64 {
	delta, sum := s.weigh(difference(a, b)), 0.0
	for i, v := range s.times(delta) {
		sum += v * delta.Data[i]
	}
	return math.Sqrt(sum)
}

// apart returns the Euclidean distance.
func apart[T, U grid.Float](x []T, y []U) (d float64) {
	for i, v := range x {
		d += (float64(v) - float64(y[i])) * (float64(v) - float64(y[i]))
	}
	return math.Sqrt(d)
}

// norm leaves missing values out.
func norm[T grid.Float](x []T) float64 {
	x = slices.DeleteFunc(slices.Clone(x), func(v T) bool { return 0*v != 0 })
	return apart(x, make([]T, len(x)))
}

func noise[T grid.Float](seed uint64, channels int, shape ...int) grid.Grid[T] {
	g := grid.New[T](shape, channels)
	g.Data = testkit.Normal[T](testkit.Rand(seed), len(g.Data))
	return g
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func second[V any](_ V, err error) error { return err }

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v, want one that says %q", err, word)
		}
	}
}

// everywhere runs a test in both precisions on every instruction set.
func everywhere(t *testing.T, single, double func(*testing.T)) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		t.Run("float32", single)
		t.Run("float64", double)
	})
}
