// Package fft computes discrete Fourier transforms of complex and real data,
// of any length and any number of axes, in single and double precision.
//
// Along an axis of length n the forward and inverse transforms are
//
//	X[k] = Σ x[j]·exp(−2πi·jk/n)
//	x[j] = Σ X[k]·exp(+2πi·jk/n) / n
//
// and a transform of several axes applies them to each axis in turn. Arrays
// are flat and row-major. These are NumPy's conventions: a [Plan] gives fftn
// and ifftn, and a [RealPlan] gives rfftn and irfftn.
//
// Make a plan once for a shape and reuse it. A plan is safe for concurrent
// use, works on the calling goroutine, and allocates nothing in steady use.
// One call transforms as many arrays as its source holds.
//
// Every length takes O(n log n) time, and those of [NextFastLen] the least.
// The error of a transform, relative to its Euclidean norm, is tested to stay
// below ε·log₂(2·size), with ε = 2⁻⁵² in double and 2⁻²³ in single precision.
// Values are not checked: a NaN or an infinity spreads over its own array's
// transform.
package fft
