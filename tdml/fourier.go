package tdml

import (
	"slices"
	"sync"

	"github.com/simdist/simdist/fft"
)

// A fourier transforms items of one shape, a channel at a time. The transform
// of real values at −k is the conjugate of that at k, so it keeps only the
// "bins": the frequencies in the first half of the last axis.
type fourier struct {
	plan                      *fft.RealPlan[float64, complex128]
	shape                     []int
	channels, positions, bins int
	work                      sync.Pool // of *fourierWork
}

type fourierWork struct {
	plane []float64
	bins  []complex128
}

func newFourier(shape []int, channels int) (*fourier, error) {
	plan, err := fft.NewRealPlan[float64, complex128](shape...)
	if err != nil {
		return nil, err
	}
	f := &fourier{plan: plan, shape: slices.Clone(shape), channels: channels, positions: 1}
	for _, length := range shape {
		f.positions *= length
	}
	last := shape[len(shape)-1]
	f.bins = f.positions / last * (last/2 + 1)
	f.work.New = func() any {
		return &fourierWork{make([]float64, f.positions), make([]complex128, f.bins)}
	}
	return f, nil
}

// forward stores the transform of one channel of x in w.bins.
func (f *fourier) forward(w *fourierWork, x []float64, channel int) {
	if f.channels > 1 {
		for i := range w.plane {
			w.plane[i] = x[i*f.channels+channel]
		}
		x = w.plane
	}
	f.plan.Forward(w.bins, x)
}

// addPower adds |Fx|², summed over channels, to the bins of power.
func (f *fourier) addPower(power, x []float64) {
	w := f.work.Get().(*fourierWork)
	defer f.work.Put(w)
	for channel := range f.channels {
		f.forward(w, x, channel)
		for bin, v := range w.bins {
			power[bin] += real(v)*real(v) + imag(v)*imag(v)
		}
	}
}

// filter multiplies each bin of x by its gain, in place.
func (f *fourier) filter(x, gains []float64) {
	w := f.work.Get().(*fourierWork)
	defer f.work.Put(w)
	for channel := range f.channels {
		f.forward(w, x, channel)
		for bin, v := range w.bins {
			w.bins[bin] = complex(gains[bin]*real(v), gains[bin]*imag(v))
		}
		f.plan.Inverse(w.plane, w.bins)
		for i, v := range w.plane {
			x[i*f.channels+channel] = v
		}
	}
}

// A frequency is a bin's place in the whole spectrum, and that of its negative.
type frequency struct{ index, mirror int }

// frequencies yields each bin with its frequency.
func (f *fourier) frequencies(yield func(int, frequency) bool) {
	last := f.shape[len(f.shape)-1]
	half := last/2 + 1
	for row := range f.positions / last {
		opposite := mirror(f.shape, row*last)
		for k := range half {
			if !yield(row*half+k, frequency{row*last + k, opposite + (last-k)%last}) {
				return
			}
		}
	}
}

// unfold spreads values by bin over the whole spectrum, with exact symmetry.
func (f *fourier) unfold(bins []float64) []float64 {
	whole := make([]float64, f.positions)
	for bin, k := range f.frequencies {
		whole[k.index], whole[k.mirror] = bins[bin], bins[bin]
	}
	return whole
}

// mirror returns the place of the frequency −k, given that of k.
func mirror(shape []int, index int) int {
	opposite, stride := 0, 1
	for _, length := range slices.Backward(shape) {
		opposite += (length - index%length) % length * stride
		index /= length
		stride *= length
	}
	return opposite
}
