// Package metric defines [Distance], and the distances that compare two items
// position by position.
//
// # Translation-invariant metrics
//
// For two items of one shape with the difference δ = x − y, these metrics are
//
//	d²(x, y) = δᵀGδ = Σ g[i − j]·δ[i]·δ[j],
//
// summed over all pairs of positions within the item, and over the channels.
// The filter g says how much a difference at one position counts together with
// one nearby, so a slightly shifted picture stays close to the original.
//
//	Euclidean   g[k] = 1 at k = 0, and 0 elsewhere
//	IMED        g[k] = exp(−k²/2σ²) / (√(2π)·σ) on each axis
//	GED         g[k] = r^|k| on each axis
//	Filter      any symmetric g whose spectrum is not negative
//
// Distances are exact to a relative 1e-9 in float64 and 1e-4 in float32,
// whatever the size and offset of the values. A missing value is an error.
//
// For maps and volumes, the first three take a weight for each position, with 0
// for a mask, and IMED and GED take periodic axes: see [IMEDOptions]. Each gives
// the gradient of d², for use as a loss.
//
// Each of these is a [Transformer]: it can turn items into ones whose Euclidean
// distances are its own. [IMED] and [GED] also offer the inverse of that
// transform, and a short convolution template that approximates it.
// [CircularRoot] is the construction behind the template.
//
// The source is Sun, Feng and Wang, "On the translation-invariance of image
// distance metric" (2015).
//
// # Dynamic time warping
//
// [DTW] compares series of any lengths after aligning them in time.
//
// Every metric comes from its New function, and is immutable and safe for
// concurrent use. A call works on the calling goroutine alone; package pairwise
// spreads many pairs over the cores.
package metric
