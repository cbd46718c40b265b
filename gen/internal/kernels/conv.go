package kernels

import (
	"math/bits"

	"github.com/simdist/simdist/gen/internal/vec"
)

func init() { register("conv", filter, filterColumns, gemm, transposeKernel) }

// tileRows is how many rows of output share each load in FilterColumns and GEMM.
const tileRows = 4

// strips walks the pointers over the parameter width in strips of up to most
// vectors, and then of each smaller power of two.
func strips(b *vec.Builder, most int, pointers []vec.Ptr, body func(vectors int, tail vec.Tail)) {
	width := b.Int("width")
	for vectors := most; vectors > 0; vectors = 1 << bits.Len(uint(vectors-1)) / 2 {
		b.Chunks(width, vectors*b.Lanes, func() {
			body(vectors, vec.Tail{})
			for _, p := range pointers {
				b.Advance(p, vec.N(vectors*b.Lanes))
			}
		})
	}
	b.If(vec.Positive(width), func() { body(1, b.Tail(width)) })
}

func loadStrip(b *vec.Builder, p vec.Ptr, vectors int, tail vec.Tail) []vec.Vec {
	strip := make([]vec.Vec, vectors)
	for v := range strip {
		strip[v] = b.LoadTail(p.At(v*b.Lanes), tail)
	}
	return strip
}

func storeStrip(b *vec.Builder, p vec.Ptr, strip []vec.Vec, tail vec.Tail) {
	for v, x := range strip {
		b.StoreTail(p.At(v*b.Lanes), x, tail)
	}
}

// prefetchStrip asks for memory that a later call will need. Spread through the
// arithmetic like this, the wait for it is hidden.
func prefetchStrip(b *vec.Builder, p vec.Ptr, vectors int) {
	for at := 0; at < vectors*b.Lanes; at += 64 / b.LaneSize {
		b.Prefetch(p.At(at))
	}
}

// prefetchLast prefetches beyond a strip's last input, which in a picture lies in the
// one row that the rows above have not brought into the cache.
func prefetchLast(b *vec.Builder, src vec.Ptr, offsets string, vectors int) {
	last := b.LoadInt(b.Slice(offsets).Index(b.Len(offsets)).At(-1))
	prefetchStrip(b, src.Index(last).At(loadAhead/b.LaneSize), vectors)
}

// loadAhead is how many bytes stream in while one line is waited for, with room to spare:
// about 100 ns at 25 GB/s.
const loadAhead = 4096

// A stripTile is the sums for a strip of several rows.
type stripTile [][]vec.Vec

func newStripTile(b *vec.Builder, rows, vectors int) stripTile {
	t := make(stripTile, rows)
	for r := range t {
		t[r] = b.Zeros(vectors)
	}
	return t
}

// add loads the strip at src, and adds it to each row r with the weight at
// weight(r).
func (t stripTile) add(b *vec.Builder, src vec.Ptr, tail vec.Tail, weight func(r int) vec.Ptr) {
	strip := loadStrip(b, src, len(t[0]), tail)
	for r, sums := range t {
		w := b.Broadcast(weight(r))
		for v, sum := range sums {
			b.Accumulate(sum, w, strip[v])
		}
	}
}

func (t stripTile) store(b *vec.Builder, dst vec.Ptr, tail vec.Tail) {
	row, stride := b.CopyPtr(dst), b.Int("dstStride")
	for r, sums := range t {
		if r > 0 {
			b.Advance(row, stride)
		}
		storeStrip(b, row, sums, tail)
	}
}

var filter = vec.Kernel{
	Name: "Filter",
	Doc: `stores the sum of taps[k]·src[r·srcStride + offsets[k] + i] in
dst[r·dstStride + i], for r < rows and i < width. It adds in the order of k,
and prefetches ahead of its stores and of its last input.`,
	Params: "dst, src, taps []T, offsets []int, rows, width, dstStride, srcStride int",
	Requires: []string{
		"len(taps) > 0 && len(offsets) == len(taps)",
		"holds(len(dst), rows, width, dstStride)",
		"holds(len(src)-farthest(offsets), rows, width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		dstRow, srcRow, taps, offsets := b.Slice("dst"), b.Slice("src"), b.Slice("taps"), b.Slice("offsets")
		b.Chunks(b.Int("rows"), 1, func() {
			dst, src := b.CopyPtr(dstRow), b.CopyPtr(srcRow)
			strips(b, 8, []vec.Ptr{dst, src}, func(vectors int, tail vec.Tail) {
				prefetchStrip(b, dst.At(2048/b.LaneSize), vectors)
				prefetchLast(b, src, "offsets", vectors)
				sums, k := b.Zeros(vectors), b.CopyInt(vec.N(0))
				b.DoWhile(vec.Less(k, b.Len("taps")), func() {
					from, tap := b.CopyPtr(src.Index(b.LoadInt(offsets.Index(k)))), b.Broadcast(taps.Index(k))
					for v, sum := range sums {
						b.Accumulate(sum, tap, b.LoadTail(from.At(v*b.Lanes), tail))
					}
					b.Increase(k, vec.N(1))
				})
				storeStrip(b, dst, sums, tail)
			})
			b.Advance(dstRow, b.Int("dstStride"))
			b.Advance(srcRow, b.Int("srcStride"))
		})
	},
}

var filterColumns = vec.Kernel{
	Name: "FilterColumns",
	Doc: `stores the sum of taps[k]·src[(r+k)·srcStride + i] in dst[r·dstStride + i],
for r < 4 and i < width. It gives the bits that Filter would, with a quarter of
the loads. It prefetches ahead as if it were laid out like four rows of src.`,
	Params: "dst, src, ahead, taps []T, width, dstStride, srcStride int",
	Requires: []string{
		"len(taps) >= 3",
		"holds(len(dst), 4, width, dstStride)",
		"holds(len(src), len(taps)+3, width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		dst, src, ahead, stride := b.Slice("dst"), b.Slice("src"), b.Slice("ahead"), b.Int("srcStride")
		strips(b, min((b.Registers-1)/(tileRows+1), 4), []vec.Ptr{dst, src, ahead}, func(vectors int, tail vec.Tail) {
			t, row, tap := newStripTile(b, tileRows, vectors), b.CopyPtr(src), b.Slice("taps")
			wanted := b.CopyPtr(ahead)
			for range tileRows {
				prefetchStrip(b, wanted, vectors)
				b.Advance(wanted, stride)
			}
			// Input row j meets output row r at tap j − r, where there is one.
			step := func(first, end int) {
				t[first:end].add(b, row, tail, func(r int) vec.Ptr { return tap.At(-first - r) })
				b.Advance(row, stride)
				b.Advance(tap, vec.N(1))
			}
			for end := 1; end < tileRows; end++ {
				step(0, end)
			}
			b.Chunks(b.SubInt(b.Len("taps"), vec.N(tileRows-1)), 1, func() { step(0, tileRows) })
			for first := 1; first < tileRows; first++ {
				step(first, tileRows)
			}
			t.store(b, dst, tail)
		})
	},
}

var gemm = vec.Kernel{
	Name: "GEMM",
	Doc: `stores the sum over k < depth of weights[r·weightStride + k]·src[k·srcStride + i]
in dst[r·dstStride + i], for r < rows and i < width: a matrix product with
nothing packed.`,
	Params: "dst, weights, src []T, rows, depth, width, dstStride, weightStride, srcStride int",
	Requires: []string{
		"depth > 0",
		"holds(len(dst), rows, width, dstStride)",
		"holds(len(weights), rows, depth, weightStride)",
		"holds(len(src), depth, width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		dst, weights, rows := b.Slice("dst"), b.Slice("weights"), b.Int("rows")
		for _, height := range []int{tileRows, 1} {
			b.Chunks(rows, height, func() {
				mixRows(b, b.CopyPtr(dst), weights, height)
				b.Advance(dst, b.MulInt(b.Int("dstStride"), vec.N(height)))
				b.Advance(weights, b.MulInt(b.Int("weightStride"), vec.N(height)))
			})
		}
	},
}

func mixRows(b *vec.Builder, dst, weights vec.Ptr, height int) {
	src := b.Slice("src")
	strips(b, b.Registers/8, []vec.Ptr{dst, src}, func(vectors int, tail vec.Tail) {
		t, row, stride, next := newStripTile(b, height, vectors), b.CopyPtr(src), b.Int("srcStride"), b.Int("weightStride")
		// Two pointers and an index reach four rows of weights.
		pairs := []vec.Ptr{b.CopyPtr(weights)}
		if height > 2 {
			pairs = append(pairs, b.CopyPtr(weights.Index(b.AddInt(next, next))))
		}
		depth := b.Int("depth")
		b.DoWhile(vec.Positive(depth), func() {
			t.add(b, row, tail, func(r int) vec.Ptr {
				if r%2 == 1 {
					return pairs[r/2].Index(next)
				}
				return pairs[r/2]
			})
			b.Advance(row, stride)
			for _, p := range pairs {
				b.Advance(p, vec.N(1))
			}
			b.Increase(depth, vec.N(-1))
		})
		t.store(b, dst, tail)
	})
}

var transposeKernel = vec.Kernel{
	Name: "Transpose",
	Doc: `transposes: it stores src[r·srcStride + i] in dst[i·dstStride + r], for r < rows
and i < width. Both must be multiples of the lanes.`,
	Params: "dst, src []T, rows, width, dstStride, srcStride int",
	Requires: []string{
		"rows%lanes == 0 && width%lanes == 0",
		"holds(len(dst), width, rows, dstStride)",
		"holds(len(src), rows, width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		dst, src, dstStride, srcStride := b.Slice("dst"), b.Slice("src"), b.Int("dstStride"), b.Int("srcStride")
		b.Chunks(b.Int("rows"), b.Lanes, func() {
			to, corner := b.CopyPtr(dst), b.CopyPtr(src)
			b.Chunks(b.Int("width"), b.Lanes, func() {
				square, from := make([]vec.Vec, b.Lanes), b.CopyPtr(corner)
				for r := range square {
					square[r] = b.Load(from)
					b.Advance(from, srcStride)
				}
				for _, column := range b.Transpose(square) {
					b.Store(to, column)
					b.Advance(to, dstStride)
				}
				b.Advance(corner, vec.N(b.Lanes))
			})
			b.Advance(dst, vec.N(b.Lanes))
			b.Advance(src, b.MulInt(srcStride, vec.N(b.Lanes)))
		})
	},
}
