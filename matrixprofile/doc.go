// Package matrixprofile answers questions about recordings and pictures that have
// no labels, by the Euclidean distance between whole windows:
//
//   - Where is it? [Find] gives the places at which a pattern occurs.
//   - What repeats, and what is odd? [SelfJoin] computes the matrix profile (Yeh et
//     al. 2016), which has [Profile.Motifs] and [Profile.Discords].
//   - Is what comes in now like anything seen before? A [Scorer] tells, step by step.
//
// Items may have any number of axes and channels. With ZNorm each channel of each
// window gets the mean 0 and the population deviation 1, so that only its shape
// counts; a constant one becomes zeros. A window that holds a missing value is left out.
//
// Two windows are trivially near if their starts differ by at most ⌈L/4⌉ on every
// axis, where L is the window's length there. Ties go to the lower item, and then to
// the lower position.
//
// Fast arithmetic only selects candidates, under an error bound. Each distance that
// is returned comes from the two windows' differences in float64, so offsets and
// spikes cost no accuracy. A z-normalised distance under 2.4e-7 counts as 0.
package matrixprofile
