package vec

import "slices"

// Interleave returns x0 y0 x1 y1 … in two vectors.
func (b *Builder) Interleave(x, y Vec) (low, high Vec) {
	low.reg, high.reg = b.machine.Interleave(x.reg, y.reg)
	return low, high
}

// Deinterleave undoes Interleave: it returns the even and the odd elements of x
// followed by y.
func (b *Builder) Deinterleave(x, y Vec) (even, odd Vec) {
	even.reg, odd.reg = b.machine.Deinterleave(x.reg, y.reg)
	return even, odd
}

// blockWidth returns the bytes in k lanes, a power of two below b.Lanes.
func (b *Builder) blockWidth(k int) int {
	b.need(0 < k && k < b.Lanes && k&(k-1) == 0, "blocks of %d lanes in a vector of %d", k, b.Lanes)
	return k * b.LaneSize
}

// Exchange trades the odd blocks of k lanes in x for the even ones in y. With
// k = 1 it returns x0 y0 x2 y2 … and x1 y1 x3 y3 ….
func (b *Builder) Exchange(x, y Vec, k int) (even, odd Vec) {
	even.reg, odd.reg = b.machine.Exchange(x.reg, y.reg, b.blockWidth(k))
	return even, odd
}

// Swap swaps neighbouring blocks of k lanes: lane i becomes lane i XOR k.
func (b *Builder) Swap(x Vec, k int) Vec { return Vec{b.machine.Swap(x.reg, b.blockWidth(k))} }

// Transpose returns the columns of the square matrix with the given rows.
func (b *Builder) Transpose(rows []Vec) []Vec {
	b.need(len(rows) == b.Lanes, "%d rows of %d lanes are transposed", len(rows), b.Lanes)
	rows = slices.Clone(rows)
	for k := 1; k < b.Lanes; k *= 2 {
		for i := range rows {
			if i&k == 0 {
				rows[i], rows[i+k] = b.Exchange(rows[i], rows[i+k], k)
			}
		}
	}
	return rows
}

// Reverse returns the lanes of x from last to first.
func (b *Builder) Reverse(x Vec) Vec { return b.ReverseBlocks(x, 1) }

// ReverseBlocks returns the blocks of k lanes in x from last to first.
func (b *Builder) ReverseBlocks(x Vec, k int) Vec {
	if k == b.Lanes {
		return x
	}
	return Vec{b.machine.Reverse(x.reg, b.blockWidth(k))}
}

// Slide returns the vector that starts at lane k of x followed by y.
func (b *Builder) Slide(x, y Vec, k int) Vec {
	b.need(0 <= k && k <= b.Lanes, "a slide by %d of %d lanes", k, b.Lanes)
	switch k {
	case 0:
		return x
	case b.Lanes:
		return y
	}
	return Vec{b.machine.Slide(x.reg, y.reg, k*b.LaneSize)}
}

// SlideParts is Slide within each 16 bytes, which is one instruction everywhere.
// Given the vectors at p and 16 bytes on, it returns the one at p + k.
func (b *Builder) SlideParts(x, y Vec, k int) Vec {
	b.need(0 < k && k*b.LaneSize < 16, "a slide by %d lanes of %d bytes within 16", k, b.LaneSize)
	return Vec{b.machine.SlideParts(x.reg, y.reg, k*b.LaneSize)}
}
