// Package tdml learns a distance from labelled items of one shape.
//
// # Transform domain metric learning
//
// A metric that treats all positions alike is a weight ĝ ≥ 0 on each frequency.
// With F the discrete Fourier transform at the items' shape, which has n
// positions,
//
//	d²(x, y) = Σ ĝ·|F(x − y)|² / n,
//
// summed over channels too. It is the Euclidean distance after the transform
// F⁻¹(√ĝ · Fx).
//
// [Learn], or a [Learner] for items that do not fit in memory, measures two
// power spectra: p_w is the mean of |Fx − Fy|² over the pairs of one class, and
// p_b the mean over the pairs of two classes. A [Rule] turns them into a
// [Spectrum], and [New] turns that into a distance. The method is from Sun, Feng
// and Wang, "On the translation-invariance of image distance metric" (2015).
//
// # The XNZ baseline
//
// [LearnXNZ] finds the matrix W with orthonormal columns that maximises
//
//	tr(WᵀS_bW) / tr(WᵀS_wW),
//
// where S_w and S_b are the sums of (x − y)(x − y)ᵀ over the same two kinds of
// pairs (Xiang, Nie and Zhang, 2008). [NewXNZ] gives the distance ‖Wᵀ(x − y)‖.
//
// # Errors
//
// Labels that teach nothing give [ErrClasses]. An item of another shape or number
// of channels than the training items gives [grid.ErrShape], and one with a NaN or
// an infinity [grid.ErrMissing]. Test for them with errors.Is; a [grid.ItemError]
// says which of several items is at fault.
//
// # Precision
//
// Items may be float32 or float64, but the arithmetic is always float64: a
// learned metric may discard nearly all of a difference, and the rounding of
// that part must not swamp the rest.
package tdml
