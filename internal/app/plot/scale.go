package plot

import (
	"math"
	"strconv"
	"strings"

	gonum "gonum.org/v1/plot"
)

// An interval is the range of an axis or of a colour bar.
type interval struct{ low, high float64 }

func finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// cover returns the range of the finite values. It is never empty, and its
// length is finite.
func cover(lists ...[]float64) interval {
	const limit = math.MaxFloat64 / 8
	s := interval{limit, -limit}
	for _, values := range lists {
		for _, v := range values {
			if finite(v) {
				v = min(max(v, -limit), limit)
				s = interval{min(s.low, v), max(s.high, v)}
			}
		}
	}
	size := max(math.Abs(s.low), math.Abs(s.high))
	switch {
	case s.low > s.high || size < 1e-290:
		return interval{0, 1}
	case s.high-s.low <= 1e-13*size:
		return interval{s.low - size/2, s.high + size/2}
	}
	return s
}

// cells returns the range of n cells that are centred on first, first+1 and so on.
func cells(first, n int) interval { return interval{float64(first) - 0.5, float64(first+n) - 0.5} }

func (s interval) length() float64 { return s.high - s.low }

// share returns where v lies in s, from 0 to 1.
func (s interval) share(v float64) float64 { return min(max((v-s.low)/s.length(), 0), 1) }

// padded leaves a margin, so that a curve does not touch the frame.
func (s interval) padded() interval {
	return interval{s.low - 0.06*s.length(), s.high + 0.06*s.length()}
}

// roundTicks marks multiples of 1, 2 or 5 times a power of ten.
type roundTicks struct {
	most  int  // steps along the axis
	whole bool // for positions, which have no fractions
}

// Ticks implements gonum's Ticker.
func (t roundTicks) Ticks(low, high float64) []gonum.Tick {
	least := (high - low) / float64(t.most)
	if t.whole {
		least = max(least, 1)
	}
	exponent := int(math.Floor(math.Log10(least)))
	step := math.Pow10(exponent)
	for _, factor := range []float64{1, 2, 5, 10} {
		if factor*step >= least*(1-1e-9) {
			step *= factor
			break
		}
	}
	var ticks []gonum.Tick
	for k := math.Ceil(low / step); k*step <= high && len(ticks) <= t.most; k++ {
		ticks = append(ticks, gonum.Tick{Value: k * step, Label: t.label(k*step, exponent)})
	}
	return ticks
}

// label prints v down to the digit of 10^exponent.
func (t roundTicks) label(v float64, exponent int) string {
	if v == 0 {
		return "0"
	}
	magnitude := int(math.Floor(math.Log10(math.Abs(v)) + 1e-9))
	s := strconv.FormatFloat(v, 'g', max(magnitude-exponent+1, 1), 64)
	if t.whole || exponent >= 0 && magnitude < 6 {
		s = strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strings.ReplaceAll(s, "-", "−")
}
