// Package butterfly describes the passes that package fft asks its kernels for.
package butterfly

import (
	"math/bits"
	"unsafe"
)

// MaxRadix is the last of the [Radices].
const MaxRadix = 32

// A set of radices has bit r for radix r.
const radices = 1<<11 - 1<<2 | 1<<12 | 1<<14 | 1<<15 | 1<<16 | 1<<20 | 1<<MaxRadix

// Exists reports whether a radix has a butterfly of its own.
func Exists(radix int) bool { return uint64(radices)>>uint(radix)&1 != 0 }

// Radices returns the radices that exist, in rising order.
func Radices() (all []int) {
	for radix := range MaxRadix + 1 {
		if Exists(radix) {
			all = append(all, radix)
		}
	}
	return all
}

// The powers of two from MinShort to MaxShort are short: one kernel does both
// their passes.
const (
	MinShort = 16
	MaxShort = 256
)

// ShortRadix returns the first radix of a short length: the largest power of two
// up to √n.
func ShortRadix(n int) int { return 1 << ((bits.Len(uint(n)) - 1) / 2) }

// A Walk is the loops of a pass. It has a butterfly for each block b, group
// g and complex number i within Width reals, whose input k starts at
// src[b·SrcBlock + g·SrcGroup + k·SrcLeg + 2i]. The outputs lie likewise in dst.
type Walk struct {
	Radix, Blocks, Groups, Width int
	DstBlock, DstGroup, DstLeg   int
	SrcBlock, SrcGroup, SrcLeg   int
}

const fields = 10

// Ints returns w as the kernels take it.
func (w *Walk) Ints() []int { return (*[fields]int)(unsafe.Pointer(w))[:] }

// Of undoes Ints.
func Of(ints []int) *Walk { return (*Walk)(unsafe.Pointer((*[fields]int)(ints))) }

// Fits reports whether w takes whole vectors, and stays within slices of the
// given lengths.
func (w *Walk) Fits(dst, src, twiddles, lanes int) bool {
	k, b, g := w.Radix-1, w.Blocks-1, w.Groups-1
	return k|b|g|(w.Width-1)|w.DstBlock|w.DstGroup|w.DstLeg|w.SrcBlock|w.SrcGroup|w.SrcLeg >= 0 &&
		w.Width&(lanes-1) == 0 && (w.Width|w.DstLeg|w.SrcLeg)&1 == 0 &&
		dst >= b*w.DstBlock+g*w.DstGroup+k*w.DstLeg+w.Width &&
		src >= b*w.SrcBlock+g*w.SrcGroup+k*w.SrcLeg+w.Width &&
		(twiddles == 0 || twiddles >= 2*w.Groups*k)
}
