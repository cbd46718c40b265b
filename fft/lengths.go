package fft

import "math/bits"

// NextFastLen returns the least fast length that is at least n, for callers
// that may pad their data. The fast lengths are 1, 2, 4 and the multiples of 8
// with no prime factor above 5. An n too large for any plan is returned as it
// is.
func NextFastLen(n int) int {
	if n > maxSize {
		return n
	}
	if n <= 8 {
		return 1 << bits.Len(uint(max(n, 1)-1))
	}
	return smoothMultiple(n, 8)
}

// smoothMultiple returns the least unit·2^a·3^b·5^c that is at least n.
func smoothMultiple(n, unit int) int {
	best := 2 * max(n, unit)
	for fives := unit; fives < best; fives *= 5 {
		for threes := fives; threes < best; threes *= 3 {
			length := threes
			for length < n {
				length *= 2
			}
			best = min(best, length)
		}
	}
	return best
}

// maxPrime is the largest radix. A butterfly of prime radix p costs O(p²), and
// beyond this Bluestein's algorithm is faster.
const maxPrime = 97

// oddFactors returns the odd prime factors of n up to maxPrime, the largest
// first, and whether they and 2 are all its factors.
func oddFactors(n int) (factors []int, smooth bool) {
	n >>= bits.TrailingZeros(uint(n))
	for p := 3; p <= maxPrime; p += 2 {
		for ; n%p == 0; n /= p {
			factors = append([]int{p}, factors...)
		}
	}
	return factors, n == 1
}

func isSmooth(n int) bool {
	_, smooth := oddFactors(n)
	return smooth
}

// radices returns the radices of the passes of a smooth length n, in order: as
// few as the widest power of two allows, and the dearest first, since the
// first pass has no twiddles.
func radices(n, widest int) []int {
	odd, _ := oddFactors(n)
	var even []int
	twos, most := bits.TrailingZeros(uint(n)), bits.TrailingZeros(uint(widest))
	for passes := (twos + most - 1) / most; passes > 0; passes-- {
		share := (twos + passes - 1) / passes
		even = append(even, 1<<share)
		twos -= share
	}
	switch {
	case n == 1:
		return []int{1}
	case len(odd) > 0 && odd[0] > 7:
		return append(odd, even...)
	}
	return append(even, odd...)
}

// squarest returns the largest divisor of n that is at most √n.
func squarest(n int) int {
	best := 1
	for d := 2; d*d <= n; d++ {
		if n%d == 0 {
			best = d
		}
	}
	return best
}

func product(lengths []int) int {
	n := 1
	for _, length := range lengths {
		n *= length
	}
	return n
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
