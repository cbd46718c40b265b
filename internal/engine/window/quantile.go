package window

import (
	"math"
	"math/bits"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
)

// A ranking finds quantiles of the magnitudes of two lists, whose entries may
// weigh differently.
type ranking struct {
	// A key is the bits of a magnitude, which sort as it does, and then one bit
	// for its list.
	keys, spare []uint64
	masses      [2]int64
	targets     []int64 // ascending: for each, the least key whose cumulative mass exceeds it
	// counts is a stack of histograms. An entry counts keys in its low half, and
	// those of the second list in its high half.
	counts []uint64
	values []float64
}

var spareRankings pool[ranking]

const (
	comparedVectors = 6   // up to so many, all comparisons cost less than bisection
	bisectedVectors = 128 // up to so many, a dozen passes of a kernel cost less than dealing
	fewKeys         = 12  // are sorted outright
	maxBucketBits   = 11  // the histogram stays in the first cache
)

// find stores the magnitude at each target in dst.
func (r *ranking) find(set isa.Set, dst, first, second []float64) {
	switch lanes, n := isa.Lanes[float64](set), len(first)+len(second); {
	case len(r.targets) > 1:
	case n <= comparedVectors*lanes:
		var zeros [8]float64
		r.values = append(append(append(r.values[:0], first...), second...), zeros[:-n&(lanes-1)]...)
		dst[0] = asm.Quantile(set, r.values, len(first), n, float64(r.masses[0]), float64(r.masses[1]), float64(r.targets[0]))
		return
	case n <= bisectedVectors*lanes:
		total := r.masses[0]*int64(len(first)) + r.masses[1]*int64(len(second))
		dst[0] = asm.BisectQuantile(set, first, second, float64(r.masses[0]), float64(r.masses[1]), float64(total-r.targets[0]))
		return
	}
	r.keys, r.spare = resize(r.keys, len(first)+len(second)), resize(r.spare, len(first)+len(second))
	keys := r.keys
	for list, values := range [2][]float64{first, second} {
		for i, v := range values {
			keys[i] = math.Float64bits(v)<<1 | uint64(list)
		}
		keys = keys[len(values):]
	}
	r.narrow(dst, r.keys, r.spare, r.targets, 0)
}

func magnitude(key uint64) float64 { return math.Float64frombits(key >> 1) }

// narrow is a radix selection: it deals the keys into buckets that span their
// range, and goes on in those that hold a target. No order of the keys is slow,
// and more targets cost little. The keys before these have the mass below.
func (r *ranking) narrow(dst []float64, keys, spare []uint64, targets []int64, below int64) {
	if len(keys) <= fewKeys {
		r.sort(dst, keys, spare, targets, below)
		return
	}
	least, greatest := bounds(keys)
	if least>>1 == greatest>>1 {
		fill(dst[:len(targets)], magnitude(least))
		return
	}
	shift := max(bits.Len64(greatest-least)-min(bits.Len(uint(len(keys)))-1, maxBucketBits), 0)
	top, buckets := len(r.counts), int((greatest-least)>>shift)+1
	r.counts = append(r.counts, make([]uint64, 1+buckets)...)
	ends := r.counts[top:]
	deal(spare, keys, ends[1:], least, uint(shift))
	each, extra := r.masses[0], r.masses[1]-r.masses[0]
	mass := func(count uint64) int64 { return below + int64(uint32(count))*each + int64(count>>32)*extra }
	for bucket := 0; len(targets) > 0; bucket++ {
		for mass(ends[bucket+1]) <= targets[0] {
			bucket++
		}
		from, to, inside := uint32(ends[bucket]), uint32(ends[bucket+1]), 1
		for inside < len(targets) && targets[inside] < mass(ends[bucket+1]) {
			inside++
		}
		r.narrow(dst, spare[from:to], keys[from:to], targets[:inside], mass(ends[bucket]))
		dst, targets = dst[inside:], targets[inside:]
	}
	r.counts = r.counts[:top]
}

func bounds(keys []uint64) (least, greatest uint64) {
	least = math.MaxUint64
	for _, key := range keys {
		least, greatest = min(least, key), max(greatest, key)
	}
	return least, greatest
}

// deal sorts keys into dst by their buckets, (key − least) >> shift. It takes
// zeros in ends, and leaves there the count up to the end of each bucket.
func deal(dst, keys, ends []uint64, least uint64, shift uint) {
	shift &= 63
	for _, key := range keys {
		ends[(key-least)>>shift] += key&1<<32 + 1
	}
	var total uint64
	for i, count := range ends {
		ends[i], total = total, total+count
	}
	for _, key := range keys {
		end := &ends[(key-least)>>shift]
		dst[uint32(*end)] = key
		*end += key&1<<32 + 1
	}
}

// sort is narrow for a few keys. It inserts each with no branch to guess.
func (r *ranking) sort(dst []float64, keys, sorted []uint64, targets []int64, below int64) {
	for n, key := range keys {
		for i, other := range sorted[:n] {
			sorted[i], key = min(key, other), max(key, other)
		}
		sorted[n] = key
	}
	next := 0
	for i, target := range targets {
		for ; below <= target; next++ {
			below += r.masses[sorted[next]&1]
		}
		dst[i] = magnitude(sorted[next-1])
	}
}

// witnessQuantiles stores kdiff at each alpha in dst. Each item has half the
// mass, shared among its windows.
func witnessQuantiles(set isa.Set, dst, onX, onY, alphas []float64) {
	r := spareRankings.get()
	defer spareRankings.put(r)
	r.masses, r.targets = [2]int64{int64(len(onY)), int64(len(onX))}, r.targets[:0]
	total := 2 * r.masses[0] * r.masses[1]
	for _, alpha := range alphas {
		// An alpha such as 0.29 is stored a little low: it must still reach 29 in 100.
		r.targets = append(r.targets, min(int64(alpha*float64(total)*(1+0x1p-50)), total-1))
	}
	r.find(set, dst, onX, onY)
}

// profileRank is the index of MPdist among the sorted profiles. It counts the items'
// positions, not their windows.
func profileRank(alpha float64, positions, windows int) int {
	return min(int(math.Ceil(alpha*float64(positions))), windows-1)
}

// profileQuantiles stores the entry that MPdist takes at each alpha in dst.
func profileQuantiles(set isa.Set, dst, ofX, ofY, alphas []float64, positions int) {
	r := spareRankings.get()
	defer spareRankings.put(r)
	r.masses, r.targets = [2]int64{1, 1}, r.targets[:0]
	for _, alpha := range alphas {
		r.targets = append(r.targets, int64(profileRank(alpha, positions, len(ofX)+len(ofY))))
	}
	r.find(set, dst, ofX, ofY)
}
