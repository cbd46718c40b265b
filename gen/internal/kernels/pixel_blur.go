package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// These kernels blur 8-bit samples in 16-bit fixed point, which has twice the lanes
// of float32 and needs no conversion.
func init() { register("pixel", blurColumns, blurRows) }

// fixedSums are the sums for a strip of one row.
type fixedSums []vec.Vec

// add adds strip times the weight at p, which starts the sums if there are none.
func (sums *fixedSums) add(b *vec.Builder, vectors int, strip func(v int) vec.Vec, p vec.Ptr) {
	weight, first := b.BroadcastFixed(p), *sums == nil
	for v := range vectors {
		if product := b.MulFixed(strip(v), weight); first {
			*sums = append(*sums, product)
		} else {
			b.Set((*sums)[v], b.AddFixed((*sums)[v], product))
		}
	}
}

var blurColumns = vec.Kernel{
	Name: "BlurColumns",
	Doc: `is FilterColumns from bytes to fixed point: it stores the sum of
⌊taps[2k]·128·src[(r+k)·srcStride + i]/2¹⁵ + ½⌋ in dst[r·dstStride + i], for r < 4 and
i < width. Each tap is given twice. It prefetches the four rows after those.`,
	Params:   "dst []int16, src []byte, taps []int16, width, dstStride, srcStride int",
	LaneSize: 4,
	Requires: []string{
		"len(taps) >= 6 && len(taps)%2 == 0 && width >= 4*lanes",
		"holds(len(dst), 4, width, dstStride)",
		"holds(len(src), len(taps)/2+3, width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		const vectors = 2
		dst, src, stride, numbers := b.Slice("dst"), b.Slice("src"), b.Int("srcStride"), 2*b.Lanes
		eachPixel(b, vectors*numbers, []raster{{at: dst, perPixel: 1}, {at: src, perPixel: 1}}, func() {
			sums, row, tap := make([]fixedSums, tileRows), b.CopyPtr(src), b.Slice("taps")
			// Input row j meets output row r at tap j − r, where there is one.
			step := func(first, end int) {
				strip := []vec.Vec{b.LoadBytesFixed(row), b.LoadBytesFixed(row.At(numbers))}
				for r := first; r < end; r++ {
					sums[r].add(b, vectors, func(v int) vec.Vec { return strip[v] }, tap.At(-2*r))
				}
				b.Advance(row, stride)
				b.Advance(tap, vec.N(2))
			}
			for end := 1; end < tileRows; end++ {
				step(0, end)
			}
			sums[tileRows-1] = b.Zeros(vectors)
			b.Chunks(b.SubInt(b.Len("taps"), vec.N(2*(tileRows-1))), 2, func() { step(0, tileRows) })
			for first := 1; first < tileRows; first++ {
				step(first, tileRows)
			}
			to, dstStride := b.CopyPtr(dst), b.Int("dstStride")
			for _, strip := range sums {
				for v, sum := range strip {
					b.StoreFixed(to.At(v*numbers), sum)
				}
				b.Prefetch(row)
				b.Advance(to, dstStride)
				b.Advance(row, stride)
			}
		})
	},
}

var blurRows = vec.Kernel{
	Name: "BlurRows",
	Doc: `sums ⌊taps[2k]·src[r·srcStride + k·step + i]/2¹⁵ + ½⌋, and stores that over 128,
with halves rounded up, in dst[r·dstStride + i], for r < rows and i < width. Each tap
is given twice, and the results must be from 0 to 255.`,
	Params:   "dst []byte, src, taps []int16, step, rows, width, dstStride, srcStride int",
	LaneSize: 4,
	Requires: []string{
		"len(taps) >= 2 && len(taps)%2 == 0 && step >= 0 && width >= 8*lanes",
		"holds(len(dst), rows, width, dstStride)",
		"holds(len(src)-(len(taps)/2-1)*step, rows, width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		const vectors = 4
		dst, src, step, below, numbers := b.Slice("dst"), b.Slice("src"), b.Int("step"), b.Int("dstStride"), 2*b.Lanes
		eachRow(b, vectors*numbers, []raster{{dst, 1, "dstStride"}, {src, 1, "srcStride"}}, func() {
			var sums fixedSums
			from, tap := b.CopyPtr(src), b.Slice("taps")
			add := func() {
				sums.add(b, vectors, func(v int) vec.Vec { return b.LoadFixed(from.At(v * numbers)) }, tap)
				b.Advance(from, step)
				b.Advance(tap, vec.N(2))
			}
			add()
			b.Chunks(b.SubInt(b.Len("taps"), vec.N(2)), 2, add)
			for at := 0; at < vectors*numbers; at += 64 {
				b.Prefetch(dst.Index(below).At(at))
			}
			for v := 0; v < vectors; v += 2 {
				b.StoreFixedBytes(dst.At(v*numbers), sums[v], sums[v+1])
			}
		})
	},
}
