// Package conv convolves grids of any number of axes and channels, in float32
// and float64, on the widest instruction set that the processor has.
//
// On an axis with a filter w of k taps the result is
//
//	y[i] = Σ w[j]·x[i + c − j],  j = 0 … k−1,
//
// so the filter is flipped. The [Size] sets c and the number of outputs: c is
// k/2 rounded down for [Same], as in scipy.ndimage, 0 for [Full] and k − 1 for
// [Valid]. The [Edge] gives the values of x outside the item, however far the
// filter reaches. Each channel is filtered by itself.
//
// A [Separable] takes a list of taps for each axis, such as those of [Gaussian],
// and costs the sum of their lengths at each position. A [Filter] takes any
// grid of taps, and goes through the Fourier transform where that is faster.
// Both are made once and used for items of any shape, from any number of
// goroutines, and allocate nothing in steady use.
//
// A NaN or an infinity in an item spoils the outputs whose taps reach it, and
// no others.
package conv
