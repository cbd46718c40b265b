package asm

func swapCostsScalar(joined, losses, strip, near, far []float64, owner []int) {
	for i, m := range owner {
		loss := losses[32*m:][:32]
		for c, d := range strip[32*i:][:32] {
			kept := min(d, near[i])
			joined[c] += kept
			loss[c] += min(d, far[i]) - kept
		}
	}
}

// allBelow reports whether every index is from 0 to n − 1.
func allBelow(indices []int, n int) bool {
	for _, i := range indices {
		if uint(i) >= uint(n) {
			return false
		}
	}
	return true
}
