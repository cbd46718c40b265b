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

// largePrimes returns the distinct prime factors of n from 11 to maxPrime, which have
// no butterflies of their own, and whether n is smooth: without a larger one.
func largePrimes(n int) (primes []int, smooth bool) {
	for p := 2; p <= maxPrime && n > 1; p++ {
		if p >= 11 && n%p == 0 {
			primes = append(primes, p)
		}
		for n%p == 0 {
			n /= p
		}
	}
	return primes, n == 1
}

func isSmooth(n int) bool {
	_, smooth := largePrimes(n)
	return smooth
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

// quotient spares a lone array the division, which would show in a short transform.
func quotient(n, each int) int {
	if n == each {
		return 1
	}
	return n / each
}
