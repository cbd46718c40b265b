// Package kdiff compares items by the windows that they hold, wherever those
// lie: kdiff, MMD and MPdist.
//
// The windows of an item are all its sub-grids of one shape, with all channels.
// Items may differ in size, and windows that hold a missing value are left out.
// A point cloud is a series with a channel for each coordinate, and a window
// of 1.
//
// With the kernel K(u, v) = exp(−‖u − v‖²/2h²), the witness of X against Y at a
// window z is
//
//	w(z) = mean of K(z, x) over X − mean of K(z, y) over Y.
//
// It is near 0 where z is as common in one item as in the other.
//
//   - [KDiff] is a low quantile of |w| over the windows of both items. It is
//     small when they share a part, whatever the rest is.
//   - [MMD] is √(mean of w over X − mean of w over Y). It is small when they are
//     alike as wholes, and it alone obeys the triangle inequality.
//   - [MPdist] is a low quantile of the distances from each window to its nearest
//     in the other item. It is small when some stretch occurs in both.
//
// Time grows with the product of the items' sizes but, without a taper, not
// with the window. Memory grows with their sum. To compare many items use
// package pairwise, which does the work that belongs to each of them once.
//
// kdiff is from Das, Mhaskar and Cloninger, "Kernel distance measures for time
// series, random fields and other structured data" (2021).
package kdiff
