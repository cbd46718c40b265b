package synth

import (
	"math"
	"math/rand/v2"

	"github.com/simdist/simdist/grid"
)

// Pulse returns a noisy recording of 60 beats of 50 values each, and where the one
// starts that has a second peak.
func Pulse(seed uint64) (recording grid.Grid[float64], flaw int) {
	const period, beats = 50, 60
	rng, values := rand.New(rand.NewPCG(seed, 0)), make([]float64, period*beats)
	flaw = period * (beats/3 + rng.IntN(beats/3))
	peak := func(at int) float64 { return math.Exp(-float64(at*at) / 18) }
	for i := range values {
		values[i] = peak(i%period-15) + 0.6*peak(i-flaw-35) + 0.05*rng.NormFloat64()
	}
	return grid.Series(values), flaw
}

// Waves returns noisy series of 100 values, by turns a sine, a square and a sawtooth,
// each with a period, a phase, a level and a gain of its own.
func Waves(n int, seed uint64) (items []grid.Grid[float64], labels []string) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for j := range n {
		period, phase, level, gain := 16+12*rng.Float64(), rng.Float64(), rng.NormFloat64(), 1+rng.Float64()
		values := make([]float64, 100)
		for i := range values {
			_, at := math.Modf(phase + float64(i)/period)
			shape := [...]float64{math.Sin(2 * math.Pi * at), math.Copysign(1, at-0.5), 2*at - 1}[j%3]
			values[i] = level + gain*(shape+0.15*rng.NormFloat64())
		}
		items, labels = append(items, grid.Series(values)), append(labels, [...]string{"sine", "square", "sawtooth"}[j%3])
	}
	return items, labels
}
