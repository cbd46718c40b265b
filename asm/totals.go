package asm

// fourthPower returns the kernel at half the bandwidth, or 0 where that would be denormal.
func fourthPower[T float](term T) T {
	if single[T]() && term < 0x1p-31 || float64(term) < 0x1p-255 {
		return 0
	}
	return (term * term) * (term * term)
}

func stripGaussiansScalar[T float](sums, tile []T, rate T) {
	for i, entry := range tile {
		term := exp2(rate * entry)
		for at := len(sums) - tileWidth + i%tileWidth; at >= 0; at -= tileWidth {
			sums[at], term = sums[at]+term, fourthPower(term)
		}
	}
}
