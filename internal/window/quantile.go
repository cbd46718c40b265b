package window

import (
	"math"
	"math/bits"
	"sync"
)

// A ranking finds quantiles of the magnitudes of two lists, whose entries may
// weigh differently.
type ranking struct {
	// A key is the bits of a magnitude, which sort as it does, and then one bit
	// for its list.
	keys    []uint64
	masses  [2]int64
	targets []int64 // ascending: for each, the least key whose cumulative mass exceeds it
	random  uint64
}

var spareRankings = sync.Pool{New: func() any { return new(ranking) }}

// find stores the magnitude at each target in dst.
func (r *ranking) find(dst, first, second []float64) {
	r.keys = resize(r.keys, len(first)+len(second))
	for i, v := range first {
		r.keys[i] = math.Float64bits(v) << 1
	}
	for i, v := range second {
		r.keys[len(first)+i] = math.Float64bits(v)<<1 | 1
	}
	r.narrow(dst, r.keys, r.targets, 0)
}

func magnitude(key uint64) float64 { return math.Float64frombits(key >> 1) }

// narrow is quickselect for several targets. The keys before these have the
// mass below.
func (r *ranking) narrow(dst []float64, keys []uint64, targets []int64, below int64) {
	for len(targets) > 0 {
		if len(keys) == 1 {
			fill(dst[:len(targets)], magnitude(keys[0]))
			return
		}
		pivot := r.pivot(keys)
		n, seconds := partition(keys, pivot)
		tied := n == 0
		if tied { // the pivot is the least key: split off its copies
			n, seconds = partition(keys, pivot+1)
		}
		above := below + int64(n-seconds)*r.masses[0] + int64(seconds)*r.masses[1]
		left := 0
		for left < len(targets) && targets[left] < above {
			left++
		}
		if tied {
			fill(dst[:left], magnitude(pivot))
		} else {
			r.narrow(dst, keys[:n], targets[:left], below)
		}
		dst, keys, targets, below = dst[left:], keys[n:], targets[left:], above
	}
}

// pivot returns the median of three keys at random, so that no pattern in the
// data is slow. The result of find does not depend on them.
func (r *ranking) pivot(keys []uint64) uint64 {
	pick := func() uint64 {
		r.random = r.random*6364136223846793005 + 1442695040888963407
		index, _ := bits.Mul64(r.random, uint64(len(keys)))
		return keys[index]
	}
	a, b, c := pick(), pick(), pick()
	return max(min(a, b), min(max(a, b), c))
}

// partition moves the keys below pivot to the front, with no branch to guess.
// It counts them, and those of the second list among them.
func partition(keys []uint64, pivot uint64) (n, seconds int) {
	for i, key := range keys {
		_, less := bits.Sub64(key, pivot, 0)
		keys[i], keys[n] = keys[n], key
		n, seconds = n+int(less), seconds+int(less&key)
	}
	return n, seconds
}

// witnessQuantiles stores kdiff at each alpha in dst. Each item has half the
// mass, shared among its windows.
func witnessQuantiles(dst, onX, onY, alphas []float64) {
	r := spareRankings.Get().(*ranking)
	defer spareRankings.Put(r)
	r.masses, r.targets = [2]int64{int64(len(onY)), int64(len(onX))}, r.targets[:0]
	total := 2 * r.masses[0] * r.masses[1]
	for _, alpha := range alphas {
		// An alpha such as 0.29 is stored a little low: it must still reach 29 in 100.
		r.targets = append(r.targets, min(int64(alpha*float64(total)*(1+0x1p-50)), total-1))
	}
	r.find(dst, onX, onY)
}

// profileQuantiles stores the entry that MPdist takes at each alpha in dst. Its
// rank counts the items' positions, not their windows.
func profileQuantiles(dst, ofX, ofY, alphas []float64, positions int) {
	r := spareRankings.Get().(*ranking)
	defer spareRankings.Put(r)
	r.masses, r.targets = [2]int64{1, 1}, r.targets[:0]
	for _, alpha := range alphas {
		r.targets = append(r.targets, min(int64(math.Ceil(alpha*float64(positions))), int64(len(ofX)+len(ofY)-1)))
	}
	r.find(dst, ofX, ofY)
}
