package fft

// The planner's model of time, in the manner of FFTW's estimator: a count of
// instructions, from the shape and the instruction set alone. Measuring would pick
// a little better, but a program would then give other bits on another day.

import (
	"math"

	"github.com/simdist/simdist/internal/base/butterfly"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
)

// A method is a way to do a transform.
type method[M any] struct {
	cost  float64
	calls int // of kernels, which many rows can share
	build func() M
}

func (m method[M]) total() float64 { return m.cost + callCost*float64(m.calls) }

func cheapest[M any](methods []method[M]) method[M] {
	best := methods[0]
	for _, m := range methods {
		if m.total() < best.total() {
			best = m
		}
	}
	return best
}

const (
	callCost     = 120 // from Go into a kernel's loop, with the checks of its contract
	accessCost   = 2   // a vector's load and store
	twiddleCost  = 5   // two loads, a swap and two products
	loopCost     = 8   // a butterfly's addresses and its count
	conflictCost = 6   // a vector's way to the second-level cache and back
	scalarCost   = 4   // plain Go takes two instructions for a number, and checks its bounds
)

// operations counts the arithmetic and the swaps of each butterfly.
var operations = [...]float64{2: 2, 3: 7, 4: 9, 5: 18, 6: 20, 7: 33, 8: 29, 9: 49, 10: 46, 12: 55, 14: 80, 15: 89, 16: 79, 20: 117, 32: 205}

// vectors returns what it costs to do one instruction to n numbers.
func vectors[T float](set isa.Set, n int) float64 {
	if set == (isa.Set{}) {
		return scalarCost * float64(n)
	}
	return float64(num.CeilDiv(n, lanes[T](set)))
}

// shuffleCost is what a vector costs to transpose in registers.
func shuffleCost[T float](set isa.Set) float64 { return math.Log2(float64(lanes[T](set))) }

// transposeCost is that of [transpose].
func transposeCost[T float](limit isa.Set, rows, columns int) float64 {
	set := transposeSet[T](limit, rows, columns)
	if set == (isa.Set{}) {
		return scalarCost * accessCost * float64(rows*columns)
	}
	return vectors[T](set, rows) * float64(columns) * (accessCost + 2 + shuffleCost[T](set))
}

// passCost returns the cost of a pass for each vector.
func passCost(set isa.Set, radix int, twiddled bool) float64 {
	r := float64(radix)
	cost := r + 10 // the loops of a prime butterfly
	if butterfly.Exists(radix) {
		cost = accessCost + (operations[radix]+loopCost)/r
		if set.Kind() == isa.AVX2 { // what does not fit its 16 registers waits in memory
			cost += accessCost * max(r-10, 0) / r
		}
	}
	if twiddled {
		cost += twiddleCost * (r - 1) / r
	}
	return cost
}

// conflicts returns what it costs that legs some numbers apart evict each other.
// A first-level cache holds at least eight lines whose addresses agree modulo 4 KiB.
func conflicts[T float](radix, apart int) float64 {
	page := inBytes[T](4096)
	if radix*min(apart&-apart, page) > 8*page {
		return conflictCost
	}
	return 0
}

// butterflyRadices returns the radices that set does well. Plain Go has only slow,
// general code for the others.
func butterflyRadices(set isa.Set) []int {
	if set == (isa.Set{}) {
		return []int{2, 3, 4, 5, 7, 8}
	}
	return butterfly.Radices()
}

// A factoring is the radices of a transform's passes, in order, and their cost for
// each vector.
type factoring struct {
	radices []int
	cost    float64
}

// factor returns the cheapest factoring of a smooth length n > 1. Rows are pitch
// numbers apart between passes, and outer before the first and after the last.
func factor[T float](set isa.Set, n, pitch, outer int) factoring {
	primes, _ := largePrimes(n)
	radices, known := append(butterflyRadices(set), primes...), map[int]factoring{1: {}}
	var upTo func(length int) factoring
	upTo = func(length int) factoring {
		best, ok := known[length]
		if ok {
			return best
		}
		best.cost = math.Inf(1)
		for _, radix := range radices {
			if length%radix != 0 {
				continue
			}
			span := length / radix
			before := upTo(span)
			cost := before.cost + passCost(set, radix, span > 1) + conflicts[T](radix, span*pitch)
			if length == n && radix >= 16 { // with the source and the twiddles, a full set is too many
				cost += conflicts[T](radix+1, span*pitch) - conflicts[T](radix, span*pitch)
			}
			if (span == 1 || length == n) && lanes[T](set) < inBytes[T](lineBytes) { // it comes back to each line
				cost += conflicts[T](radix, n/radix*outer)
			}
			if cost < best.cost {
				best = factoring{append(before.radices[:len(before.radices):len(before.radices)], radix), cost}
			}
		}
		known[length] = best
		return best
	}
	return upTo(n)
}
