// The fundamental period by autocorrelation, after YIN (de Cheveigné and Kawahara 2002):
// the shortest lag at which a series repeats about as well as at its best one. What
// counts as drift depends on the period, so each octave of lags has its own high-pass
// filter, and the octaves are tried from the longest down.

package matrixprofile

import (
	"math"
	"slices"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/kdiff"
)

// longestDefault caps a window that no period suggests.
const longestDefault = 100

// DefaultWindow returns a window for an item. For a series it is the fundamental
// period, once drift is removed. Without a clear one, which takes about four cycles,
// it is that of [kdiff.DefaultWindow], but at most 100 on each axis.
func DefaultWindow[T grid.Float](item grid.Grid[T]) ([]int, error) {
	if err := item.Validate(); err != nil {
		return nil, err
	}
	if len(item.Shape) == 1 {
		if period, err := fundamentalPeriod(item); period > 0 || err != nil {
			return []int{period}, err
		}
	}
	window, err := kdiff.DefaultWindow([]grid.Grid[T]{item})
	for axis := range window {
		window[axis] = min(window[axis], longestDefault)
	}
	return window, err
}

// fundamentalPeriod returns 0 if there is no clear one.
func fundamentalPeriod[T grid.Float](series grid.Grid[T]) (int, error) {
	n := series.Shape[0]
	// Padding by the longest lag keeps the circular correlation from wrapping.
	plan, err := fft.NewRealPlan[float64, complex128](fft.NextFastLen(2 * n))
	if err != nil {
		return 0, err
	}
	a := autocorrelator{plan, make([]float64, plan.Len()), make([]complex128, plan.SpectrumLen())}
	var channels []channel
	for c := range series.NumChannels() {
		if ch, ok := newChannel(a, series, c); ok {
			channels = append(channels, ch)
		}
	}
	for width := n / 3; width >= 4; width /= 2 {
		// The channels vote by the squares of their heights, so that noise has little say.
		r, total := make([]float64, n), 0.0
		for _, ch := range channels {
			own := ch.correlation(a, width)
			if own == nil {
				continue
			}
			weight := 1e-3
			for _, p := range peaks(own[:width+2]) {
				weight = max(weight, p.height*math.Abs(p.height))
			}
			total += weight
			for lag := range r {
				r[lag] += (own[lag] - r[lag]) * weight / total
			}
		}
		if period := clearPeriod(r, width); period > 0 {
			return period, nil
		}
	}
	return 0, nil
}

// clearPeriod returns the period that an autocorrelation shows, if that lies in the
// two octaves up to width, and else 0.
func clearPeriod(r []float64, width int) int {
	found := peaks(r[:width+width/4+1])
	best := 0.0
	for _, p := range found {
		best = max(best, p.height)
	}
	// A multiple may repeat a little better: by chance, by a slower cycle such as the week's
	// over the day's, or by being nearer to a whole number of steps, which r[1] measures.
	tolerated := 2.5*(1-best) + 0.05 + (1-r[1])/2
	first := slices.IndexFunc(found, func(p peak) bool { return p.height >= 0.7*best && 1-p.height <= tolerated })
	if first < 0 || found[first].lag > width || 4*found[first].lag <= width {
		return 0
	}
	// Bartlett's formula gives the error of r from its central lobe.
	p, lobe := found[first], 1.0
	for lag := 1; lag < p.lag && r[lag] > 0; lag++ {
		lobe += 2 * r[lag] * r[lag]
	}
	if p.height < min(max(4*math.Sqrt(lobe/float64(len(r)-p.lag)), 0.15), 0.85) {
		return 0
	}
	// Noise moves a peak as far at the k-th multiple, which is k times as precise.
	period := float64(p.lag)
	for k := 2.0; (k+1)*period < float64(len(r))/2 && k <= 8; k *= 2 {
		from := int(math.Round((k - 0.25) * period))
		near := r[from : int(math.Round((k+0.25)*period))+1]
		if slices.Max(near) < 0.7*p.height {
			break
		}
		period = float64(from+slices.Index(near, slices.Max(near))) / k
	}
	return int(math.Round(period))
}

type peak struct {
	lag    int
	height float64
}

// peaks returns the maxima that stand out from the trough before them and are not
// still rising at the end. Ripples of less than the prominence are noise.
func peaks(r []float64) (found []peak) {
	const prominence = 0.15
	trough, top := r[0], peak{}
	for lag, v := range r {
		switch {
		case top.lag == 0 && v < trough+prominence:
			trough = min(trough, v)
		case top.lag == 0 || v > top.height:
			top = peak{lag, v}
		case v < top.height-prominence:
			found, trough, top = append(found, top), v, peak{}
		}
	}
	if top.lag > 0 && top.lag < len(r)-1 {
		found = append(found, top)
	}
	return found
}

// An autocorrelator takes sums of lagged products by the Wiener-Khinchin theorem.
type autocorrelator struct {
	plan     *fft.RealPlan[float64, complex128]
	padded   []float64
	spectrum []complex128
}

// apply replaces values by Σ values[i]·values[i+lag], for each lag.
func (a autocorrelator) apply(values []float64) {
	clear(a.padded[copy(a.padded, values):])
	a.plan.Forward(a.spectrum, a.padded)
	for i, z := range a.spectrum {
		a.spectrum[i] = complex(real(z)*real(z)+imag(z)*imag(z), 0)
	}
	a.plan.Inverse(a.padded, a.spectrum)
	copy(values, a.padded)
}

// A channel is one of a series, scaled to the range 1, with NaN for missing values.
type channel struct {
	values []float64
	sums   []float64 // of the values before each, with straight lines across the gaps
	pairs  []float64 // of values that are present, at each lag
	noise  float64   // what rounding may leave of pure drift
}

// newChannel reports false for a channel that does not vary.
func newChannel[T grid.Float](a autocorrelator, series grid.Grid[T], c int) (channel, bool) {
	n := series.Shape[0]
	ch := channel{values: make([]float64, n), sums: make([]float64, n+1), pairs: make([]float64, n)}
	load(ch.values, series.Shape, series, c, 0, series.Shape, 0)
	low, high := winsorize(ch.values)
	if !(low < high) {
		return ch, false
	}
	halfRange := high/2 - low/2
	ch.noise = 1e-9 + num.Epsilon[T]()*max(-low, high)/halfRange
	last := -1 // of the values that are present
	for i, v := range ch.values {
		if math.IsNaN(v) {
			continue
		}
		ch.values[i], ch.pairs[i] = (v/2-low/2)/halfRange, 1
		if last < 0 {
			last = i
		}
		for j := last; j <= i; j++ {
			ch.sums[j+1] = ch.values[i] + (ch.values[last]-ch.values[i])*float64(i-j)/float64(max(i-last, 1))
		}
		last = i
	}
	for i := range n {
		ch.sums[i+1] += ch.sums[i]
	}
	a.apply(ch.pairs)
	return ch, true
}

// correlation returns the autocorrelation of the channel less its moving average of
// a width, or nil if nothing is left. Near the ends the average narrows, and so still
// removes a straight line.
func (ch channel) correlation(a autocorrelator, width int) []float64 {
	present := func(v float64) bool { return !math.IsNaN(v) }
	first, last := slices.IndexFunc(ch.values, present), len(ch.values)-1
	for !present(ch.values[last]) {
		last--
	}
	r, mean := slices.Clone(ch.values), 0.0
	for i := first; i <= last; i++ {
		half := min(width/2, i-first, last-i)
		r[i] -= (ch.sums[i+half+1] - ch.sums[i-half]) / float64(2*half+1)
	}
	if low, high := winsorize(r); high-low <= 4*ch.noise {
		return nil
	}
	for _, v := range r {
		if present(v) {
			mean += v / ch.pairs[0]
		}
	}
	for i, v := range r {
		if r[i] = 0; present(v) {
			r[i] = v - mean
		}
	}
	a.apply(r)
	variance := r[0] / ch.pairs[0]
	for lag := range r {
		// Where gaps leave few pairs, their mean is shrunk towards 0.
		r[lag] /= variance * max(ch.pairs[lag], ch.pairs[0]/8)
	}
	return r
}

// winsorize pulls spikes in to the range of the middle 98% of the values, taken three
// times as wide. It returns the least and the greatest value that are then left.
func winsorize(values []float64) (low, high float64) {
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	if len(sorted) == 0 {
		return 0, 0
	}
	slices.Sort(sorted)
	low, high = sorted[0], sorted[len(sorted)-1]
	tail := num.CeilDiv(len(sorted)-1, 100)
	if from, to := sorted[tail], sorted[len(sorted)-1-tail]; from < to { // else the spikes are all there is
		low, high = max(low, from-(to-from)), min(high, to+(to-from))
	}
	for i, v := range values {
		values[i] = min(max(v, low), high)
	}
	return low, high
}
