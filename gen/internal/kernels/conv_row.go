package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// The family "conv_row" filters along the axis that lies in the lanes.
func init() { register("conv_row", filterRow, filterSquares) }

var filterRow = vec.Kernel{
	Name: "FilterRow",
	Doc: `is Filter, in another order, for taps that come in runs over neighbouring
values: run j has the offsets from starts[j] up to starts[j] + run. It reads up to
two vectors more from each row. It prefetches beyond its last run, and ahead as if laid out like dst.`,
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
				prefetchLast(b, src, "starts", vectors)
				storeStrip(b, dst, sumRuns(b, src, vectors), tail)
			})
			b.Advance(aheadRow, b.Int("dstStride"))
			b.Advance(dstRow, b.Int("dstStride"))
			b.Advance(srcRow, b.Int("srcStride"))
		})
	},
}

var filterSquares = vec.Kernel{
	Name: "FilterSquares",
	Doc: `returns the sum over i < width of the squares of Σ taps[k]·src[i+k], added up
in T. It prefetches width values of ahead.`,
	Params:   "src, ahead, taps []T, width int",
	Result:   "T",
	Requires: []string{"len(taps) > 0 && width >= 0 && width%lanes == 0", "len(src) >= width+len(taps)-1+2*lanes"},
	Body: func(b *vec.Builder) {
		src, ahead, width, squares := b.Slice("src"), b.Slice("ahead"), b.Int("width"), b.Zeros(2)
		most := 8
		if b.Lanes > partTaps { // addParts takes seven registers
			most = min(most, (b.Registers-7-len(squares))&^1)
		}
		for _, vectors := range []int{most, 2, 1} {
			b.Chunks(width, vectors*b.Lanes, func() {
				prefetchStrip(b, ahead, vectors)
				sums := b.Zeros(vectors)
				addRun(b, sums, b.CopyPtr(src), b.Slice("taps"), b.Len("taps"))
				for v, sum := range sums {
					b.Accumulate(squares[v%2], sum, sum)
				}
				b.Advance(src, vec.N(vectors*b.Lanes))
				b.Advance(ahead, vec.N(vectors*b.Lanes))
			})
		}
		b.Return(b.Sum(squares...))
	},
}

func sumRuns(b *vec.Builder, src vec.Ptr, vectors int) []vec.Vec {
	sums, taps, start, runs := b.Zeros(vectors), b.Slice("taps"), b.Slice("starts"), b.Len("starts")
	b.DoWhile(vec.Positive(runs), func() {
		addRun(b, sums, b.CopyPtr(src.Index(b.LoadInt(start))), taps, b.Int("run"))
		b.Advance(start, vec.N(1))
		b.Increase(runs, vec.N(-1))
	})
	return sums
}

// addRun adds left taps over neighbouring values, and moves taps past them. It
// uses up src and left. A shifted load costs as much as two or three products, so
// each kind of vector has its way to need fewer.
func addRun(b *vec.Builder, sums []vec.Vec, src, taps vec.Ptr, left vec.Int) {
	r := run{b, sums, src, taps, left}
	switch {
	case b.Lanes*b.LaneSize == 64:
		r.inSteps(b.Lanes, r.addSliding)
	case b.Lanes > partTaps:
		b.IfElse(vec.Less(left, vec.N(2*b.Lanes)), func() { r.addParts(0) }, func() { r.inSteps(sharedTaps*b.Lanes, r.addSharing) })
	default:
		r.inSteps(sharedTaps*b.Lanes, r.addSharing)
	}
	b.Advance(taps, left)
}

// A run is the taps that are left to add to a strip of sums.
type run struct {
	b         *vec.Builder
	sums      []vec.Vec
	src, taps vec.Ptr
	left      vec.Int
}

func (r run) inSteps(step int, add func()) {
	r.b.DoWhile(vec.Positive(r.left), func() {
		add()
		r.b.Advance(r.src, vec.N(step))
		r.b.Advance(r.taps, vec.N(step))
		r.b.Increase(r.left, vec.N(-step))
	})
}

// has is the condition that tap k is left.
func (r run) has(k int) vec.Cond { return vec.AtLeast(r.left, vec.N(k+1)) }

// each calls add for the taps from first up to end that are left.
func (r run) each(first, end int, add func(k int)) {
	switch {
	case first == 0:
		add(0)
		r.each(1, end, add)
	case first < end:
		r.b.If(r.has(first), func() { add(first); r.each(first+1, end, add) })
	}
}

// addSliding is for vectors of a whole cache line, where every shifted load
// straddles two. Every other one is slid out of registers instead.
func (r run) addSliding() {
	b := r.b
	strip := loadStrip(b, r.src, len(r.sums)+1, vec.Tail{})
	r.each(0, b.Lanes, func(k int) {
		tap := b.Broadcast(r.taps.At(k))
		for v, sum := range r.sums {
			if k == 0 || (k+v)%2 != 0 {
				b.Accumulate(sum, tap, b.Slide(strip[v], strip[v+1], k))
			} else {
				b.Accumulate(sum, tap, b.Load(r.src.At(v*b.Lanes+k)))
			}
		}
	})
}

// sharedTaps is the most taps that one load serves.
const sharedTaps = 3

// addSharing takes taps that are a vector apart together, since they read the
// same vectors.
func (r run) addSharing() {
	var addUpTo func(k, most int)
	addUpTo = func(k, most int) {
		if most == 1 {
			r.addApart(k, 1)
			return
		}
		r.b.IfElse(r.has(k+(most-1)*r.b.Lanes), func() { r.addApart(k, most) }, func() { addUpTo(k, most-1) })
	}
	r.each(0, r.b.Lanes, func(k int) { addUpTo(k, sharedTaps) })
}

// addApart adds count taps, from k on, that are a vector apart.
func (r run) addApart(k, count int) {
	b, weights := r.b, make([]vec.Vec, count)
	for q := range weights {
		weights[q] = b.Broadcast(r.taps.At(k + q*b.Lanes))
	}
	for v := range len(r.sums) + count - 1 {
		x := b.Load(r.src.At(v*b.Lanes + k))
		for q := max(v-len(r.sums)+1, 0); q <= min(v, count-1); q++ {
			b.Accumulate(r.sums[v-q], weights[q], x)
		}
	}
}

// partTaps is how many values of float32 there are in 16 bytes.
const partTaps = 4

// addParts is for a run with too few loads to share. It goes on from tap first
// in parts of four, and makes two of a part's vectors by shuffles.
func (r run) addParts(first int) {
	b, next, last := r.b, first+min(first, 1), first+partTaps // the part before ended with tap first
	singly := func() { r.each(next, last, func(k int) { r.addApart(k, 1) }) }
	if last >= 2*b.Lanes {
		singly()
		return
	}
	b.IfElse(r.has(last), func() {
		r.addApart(first+2, 1)
		weight := func(k int) vec.Vec { return b.Broadcast(r.taps.At(first + k)) }
		var zeroth vec.Vec
		if first == 0 {
			zeroth = weight(0)
		}
		second, fourth, fifth := weight(1), weight(3), weight(4)
		for v, sum := range r.sums {
			at := r.src.At(v*b.Lanes + first)
			low, high := b.Load(at), b.Load(at.At(partTaps))
			if first == 0 {
				b.Accumulate(sum, zeroth, low)
			}
			b.Accumulate(sum, fifth, high)
			b.Accumulate(sum, second, b.SlideParts(low, high, 1))
			b.Accumulate(sum, fourth, b.SlideParts(low, high, 3))
		}
		r.addParts(last)
	}, singly)
}
