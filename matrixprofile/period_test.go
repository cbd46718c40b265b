package matrixprofile

import (
	"math"
	"slices"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
)

func TestDefaultWindowIsTheFundamentalPeriod(t *testing.T) {
	sine := func(phase float64) float64 { return math.Sin(2 * math.Pi * phase) }
	waves := map[string]func(phase float64) float64{
		"sine":            sine,
		"sawtooth":        func(p float64) float64 { return 2 * math.Mod(p, 1) },
		"pulses":          func(p float64) float64 { return 4 * math.Exp(-math.Pow((math.Mod(p, 1)-0.5)/0.05, 2)) },
		"strong overtone": func(p float64) float64 { return 0.6*sine(p) + sine(2*p) },
		"ripple":          func(p float64) float64 { return sine(p) + 0.5*sine(5*p) },
	}
	for name, wave := range waves {
		for seed, period := range []float64{20.4, 41, 150} {
			for _, flaw := range []string{"none", "trend", "walk", "swell", "spike", "gaps", "noise"} {
				rng, values, level := testkit.Rand(uint64(seed)), make([]float64, 1500), 0.0
				for i := range values {
					x := float64(i)
					level += rng.NormFloat64() / math.Sqrt(period)
					values[i] = 1e6 + wave(x/period) + 0.1*rng.NormFloat64()
					switch {
					case flaw == "trend":
						values[i] += x
					case flaw == "walk":
						values[i] += level / 2
					case flaw == "swell":
						values[i] += 10 * sine(x/2000)
					case flaw == "noise":
						values[i] += 0.3 * rng.NormFloat64()
					case flaw == "spike" && i == 700:
						values[i] = 1e15
					case flaw == "gaps" && i%400 < 30:
						values[i] = math.NaN()
					}
				}
				if got, err := DefaultWindow(grid.Series(values)); err != nil || math.Abs(float64(got[0])-period) > 0.6+period/50 {
					t.Errorf("%s with %s: got %v (%v), want %v", name, flaw, got, err, period)
				}
			}
		}
	}
}

func TestDefaultWindowWithoutAPeriod(t *testing.T) {
	wrong := 0
	for seed := range uint64(90) {
		n, memory := []int{300, 800, 3000}[seed%3], []float64{0, 0.9, 1}[seed/3%3]
		values := testkit.Normal[float64](testkit.Rand(seed), n)
		for i := 1; i < n; i++ {
			values[i] += memory * values[i-1]
		}
		if got, err := DefaultWindow(grid.Series(values)); err != nil || got[0] != min(n/10, 100) {
			t.Log(seed, n, memory, got, err)
			wrong++
		}
	}
	if wrong > 1 {
		t.Errorf("%d of 90 random series were given a period", wrong)
	}
	ramp := grid.New[float32]([]int{600}, 1)
	for i := range ramp.Data {
		ramp.Data[i] = float32(i) / 10
	}
	for _, c := range []struct {
		item grid.Grid[float32]
		want []int
	}{{ramp, []int{60}}, {grid.New[float32]([]int{50}, 2), []int{5}}, {grid.New[float32]([]int{2}, 1), []int{2}}, {grid.New[float32]([]int{40, 1200}, 1), []int{4, 100}}} {
		if got, err := DefaultWindow(c.item); err != nil || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v (%v), want %v", c.item.Describe(), got, err, c.want)
		}
	}
}
