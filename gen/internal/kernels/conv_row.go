package kernels

import "github.com/simdist/simdist/gen/internal/vec"

var filterRow = vec.Kernel{
	Name: "FilterRow",
	Doc: `is Filter, in another order, for taps that come in runs over neighbouring
values: run j has the offsets from starts[j] up to starts[j] + run. It reads up to
two vectors more from each row. It prefetches ahead as if laid out like dst.`,
	Params: "dst, src, ahead, taps []T, starts []int, run, rows, width, dstStride, srcStride int",
	Requires: []string{
		"run > 0 && len(taps) > 0 && len(taps) == run*len(starts)",
		"holds(len(dst), rows, width, dstStride)",
		"holds(max(len(src)-farthest(starts), 0)-run-2*lanes+1, rows, width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		dstRow, srcRow, aheadRow := b.Slice("dst"), b.Slice("src"), b.Slice("ahead")
		b.Chunks(b.Int("rows"), 1, func() {
			dst, src, ahead := b.CopyPtr(dstRow), b.CopyPtr(srcRow), b.CopyPtr(aheadRow)
			strips(b, 8, []vec.Ptr{dst, src, ahead}, func(vectors int, tail vec.Tail) {
				prefetchStrip(b, ahead, vectors)
				storeStrip(b, dst, sumRuns(b, src, vectors), tail)
			})
			b.Advance(aheadRow, b.Int("dstStride"))
			b.Advance(dstRow, b.Int("dstStride"))
			b.Advance(srcRow, b.Int("srcStride"))
		})
	},
}

func sumRuns(b *vec.Builder, src vec.Ptr, vectors int) []vec.Vec {
	sums, tap, start, runs := b.Zeros(vectors), b.Slice("taps"), b.Slice("starts"), b.Len("starts")
	add, step := addSharing, sharedTaps*b.Lanes
	if b.Lanes*b.LaneSize == 64 {
		add, step = addSliding, b.Lanes
	}
	b.DoWhile(vec.Positive(runs), func() {
		from, left := b.CopyPtr(src.Index(b.LoadInt(start))), b.Int("run")
		b.DoWhile(vec.Positive(left), func() {
			add(b, sums, from, tap, left)
			b.Advance(from, vec.N(step))
			b.Advance(tap, vec.N(step))
			b.Increase(left, vec.N(-step))
		})
		b.Advance(tap, left) // back to the end of the run
		b.Advance(start, vec.N(1))
		b.Increase(runs, vec.N(-1))
	})
	return sums
}

// eachShift calls add for the shifts within a vector, from k on, that have a tap left.
func eachShift(b *vec.Builder, left vec.Int, k int, add func(k int)) {
	if add(k); k+1 < b.Lanes {
		b.If(vec.AtLeast(left, vec.N(k+2)), func() { eachShift(b, left, k+1, add) })
	}
}

// sharedTaps is the most taps that one load serves.
const sharedTaps = 3

// addSharing saves on shifted loads, which may cost as much as two products.
// Taps that are a vector apart read the same ones. A short run has none to share,
// but can make some by shuffles.
func addSharing(b *vec.Builder, sums []vec.Vec, src, taps vec.Ptr, left vec.Int) {
	var addUpTo func(k, most int)
	addUpTo = func(k, most int) {
		if most == 1 {
			addApart(b, sums, src.At(k), taps.At(k), 1)
			return
		}
		b.IfElse(vec.AtLeast(left, vec.N(k+(most-1)*b.Lanes+1)),
			func() { addApart(b, sums, src.At(k), taps.At(k), most) }, func() { addUpTo(k, most-1) })
	}
	singly := func(first int) { eachShift(b, left, first, func(k int) { addUpTo(k, 1) }) }
	b.IfElse(vec.AtLeast(left, vec.N(b.Lanes+1)), func() {
		for k := range b.Lanes {
			addUpTo(k, sharedTaps)
		}
	}, func() {
		if b.Lanes <= partTaps {
			singly(0)
			return
		}
		b.IfElse(vec.Less(left, vec.N(partTaps)), func() { singly(0) }, func() {
			addPart(b, sums, src, taps)
			b.If(vec.AtLeast(left, vec.N(partTaps+1)), func() { singly(partTaps) })
		})
	})
}

// addApart adds count taps that are a vector apart.
func addApart(b *vec.Builder, sums []vec.Vec, src, taps vec.Ptr, count int) {
	weights := make([]vec.Vec, count)
	for q := range weights {
		weights[q] = b.Broadcast(taps.At(q * b.Lanes))
	}
	for v := range len(sums) + count - 1 {
		x := b.Load(src.At(v * b.Lanes))
		for q := max(v-len(sums)+1, 0); q <= min(v, count-1); q++ {
			b.Accumulate(sums[v-q], weights[q], x)
		}
	}
}

// partTaps is how many taps of float32 span 16 bytes.
const partTaps = 5

// addPart adds the first partTaps taps, with the work split between the units
// that load and those that shuffle.
func addPart(b *vec.Builder, sums []vec.Vec, src, taps vec.Ptr) {
	weights := make([]vec.Vec, partTaps)
	for k := range weights {
		weights[k] = b.Broadcast(taps.At(k))
	}
	for v, sum := range sums {
		first, last := b.Load(src.At(v*b.Lanes)), b.Load(src.At(v*b.Lanes+4))
		b.Accumulate(sum, weights[0], first)
		b.Accumulate(sum, weights[1], b.SlideParts(first, last, 1))
		b.Accumulate(sum, weights[2], b.Load(src.At(v*b.Lanes+2)))
		b.Accumulate(sum, weights[3], b.SlideParts(first, last, 3))
		b.Accumulate(sum, weights[4], last)
	}
}

// addSliding is for vectors of a whole cache line. A shifted load then straddles
// two and costs as much as three products, so every other one is slid out of
// registers instead.
func addSliding(b *vec.Builder, sums []vec.Vec, src, taps vec.Ptr, left vec.Int) {
	strip := loadStrip(b, src, len(sums)+1, vec.Tail{})
	eachShift(b, left, 0, func(k int) {
		tap := b.Broadcast(taps.At(k))
		for v, sum := range sums {
			if k == 0 || (k+v)%2 != 0 {
				b.Accumulate(sum, tap, b.Slide(strip[v], strip[v+1], k))
			} else {
				b.Accumulate(sum, tap, b.Load(src.At(v*b.Lanes+k)))
			}
		}
	})
}
