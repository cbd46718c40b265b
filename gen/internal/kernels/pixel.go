package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// The family "pixel" converts between the 8-bit samples of pictures and planes
// of floating-point values.
func init() { register("pixel", widen, narrow, widenRGBA, narrowRGBA, widenYCbCr) }

// A raster is a pointer into a picture, with the elements that a pixel takes and
// the name of the parameter that holds its stride.
type raster struct {
	at       vec.Ptr
	perPixel int
	stride   string
}

// eachPixel calls body for step pixels at a time over the parameter width. Bytes
// have no masked access, so the last step overlaps the one before it.
func eachPixel(b *vec.Builder, step int, rasters []raster, body func()) {
	left := b.Int("width")
	b.DoWhile(vec.Positive(left), func() {
		b.Increase(left, vec.N(-step))
		b.If(vec.Less(left, vec.N(0)), func() {
			for _, r := range rasters {
				b.Advance(r.at, b.MulInt(left, vec.N(r.perPixel)))
			}
		})
		body()
		for _, r := range rasters {
			b.Advance(r.at, vec.N(step*r.perPixel))
		}
	})
}

// eachRow is eachPixel for the parameter rows.
func eachRow(b *vec.Builder, step int, rasters []raster, body func()) {
	b.Chunks(b.Int("rows"), 1, func() {
		eachPixel(b, step, rasters, body)
		for _, r := range rasters {
			b.Advance(r.at, b.SubInt(b.Int(r.stride), b.MulInt(b.Int("width"), vec.N(r.perPixel))))
		}
	})
}

// planesAt returns the addresses of four planes. They follow later changes of first.
func planesAt(b *vec.Builder, first vec.Ptr) [4]vec.Ptr {
	stride := b.Int("planeStride")
	return [4]vec.Ptr{first, first.Index(stride), first.Index(b.MulInt(stride, vec.N(2))), first.Index(b.MulInt(stride, vec.N(3)))}
}

// withPlanes calls body for the parameter planes, which is 3 or 4.
func withPlanes(b *vec.Builder, body func(planes int)) {
	b.IfElse(vec.Equal(b.Int("planes"), vec.N(3)), func() { body(3) }, func() { body(4) })
}

var widen = vec.Kernel{
	Name: "Widen",
	Doc: `stores src[r·srcStride + i] in dst[r·dstStride + i], for r < rows and i < width.
It prefetches the next width bytes of each row.`,
	Params: "dst []T, src []byte, rows, width, dstStride, srcStride int",
	Requires: []string{
		"lanes == 1 || width >= 4*lanes",
		"holds(len(dst), rows, width, dstStride)",
		"holds(len(src), rows, width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		dst, src, width := b.Slice("dst"), b.Slice("src"), b.Int("width")
		eachRow(b, 4*b.Lanes, []raster{{dst, 1, "dstStride"}, {src, 1, "srcStride"}}, func() {
			b.Prefetch(src.Index(width))
			for v := range 4 {
				b.Store(dst.At(v*b.Lanes), b.LoadBytes(src.At(v*b.Lanes)))
			}
		})
	},
}

var narrow = vec.Kernel{
	Name: "Narrow",
	Doc: `undoes Widen. Halves round up, the results are clamped to 0 … 255, and NaN
becomes 0.`,
	Params: "dst []byte, src []T, rows, width, dstStride, srcStride int",
	Requires: []string{
		"lanes == 1 || width >= 4*lanes",
		"holds(len(dst), rows, width, dstStride)",
		"holds(len(src), rows, width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		dst, src, width := b.Slice("dst"), b.Slice("src"), b.Int("width")
		eachRow(b, 4*b.Lanes, []raster{{dst, 1, "dstStride"}, {src, 1, "srcStride"}}, func() {
			b.Prefetch(dst.Index(width))
			b.StoreBytes(dst, [4]vec.Vec(loadStrip(b, src, 4, vec.Tail{})))
		})
	},
}

var widenRGBA = vec.Kernel{
	Name: "WidenRGBA",
	Doc: `is Widen for pixels of four bytes: byte c of each goes to the plane that starts
at dst[c·planeStride], for c < planes. It returns the least fourth byte.`,
	Params: "dst []T, src []byte, planes, rows, width, planeStride, dstStride, srcStride int",
	Result: "T",
	Requires: []string{
		"(planes == 3 || planes == 4) && planeStride >= 0 && width >= lanes",
		"holds(len(dst)-(planes-1)*planeStride, rows, width, dstStride)",
		"holds(len(src), rows, 4*width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		dst, src, least := b.Slice("dst"), b.Slice("src"), b.Copy(b.Const(255))
		to, ahead := planesAt(b, dst), b.MulInt(b.Int("width"), vec.N(4))
		withPlanes(b, func(planes int) {
			eachRow(b, b.Lanes, []raster{{dst, 1, "dstStride"}, {src, 4, "srcStride"}}, func() {
				b.Prefetch(src.Index(ahead))
				channels := b.LoadPixels(src)
				for c := range planes {
					b.Store(to[c], channels[c])
				}
				b.Set(least, b.Min(least, channels[3]))
			})
		})
		b.Return(b.Reduce(b.Min, least))
	},
}

var narrowRGBA = vec.Kernel{
	Name:   "NarrowRGBA",
	Doc:    "undoes WidenRGBA, and rounds as Narrow does. With three planes the fourth byte is 255.",
	Params: "dst []byte, src []T, planes, rows, width, planeStride, dstStride, srcStride int",
	Requires: []string{
		"(planes == 3 || planes == 4) && planeStride >= 0 && width >= lanes",
		"holds(len(dst), rows, 4*width, dstStride)",
		"holds(len(src)-(planes-1)*planeStride, rows, width, srcStride)",
	},
	Body: func(b *vec.Builder) {
		dst, src, opaque := b.Slice("dst"), b.Slice("src"), b.Const(255)
		from, ahead := planesAt(b, src), b.MulInt(b.Int("width"), vec.N(4))
		withPlanes(b, func(planes int) {
			eachRow(b, b.Lanes, []raster{{dst, 4, "dstStride"}, {src, 1, "srcStride"}}, func() {
				b.Prefetch(dst.Index(ahead))
				channels := [4]vec.Vec{3: opaque}
				for c := range planes {
					channels[c] = b.Load(from[c])
				}
				b.StorePixels(dst, channels)
			})
		})
	},
}

// widenYCbCr follows image/color: a colour is ⌊(0x10101·y + a·cb + b·cr)/2¹⁶⌋ with
// whole a and b. Over 2¹⁶ the chroma term is a multiple of 2⁻¹⁶ below 256, and so
// is every sum that is not clamped, so float32 holds them exactly.
var widenYCbCr = vec.Kernel{
	Name: "WidenYCbCr",
	Doc: `stores the red, green and blue of color.YCbCrToRGB(y[i], cb[i], cr[i]) in dst[i],
dst[planeStride + i] and dst[2·planeStride + i], for i < width.`,
	Params: "dst []T, y, cb, cr []byte, width, planeStride int",
	Requires: []string{
		"width >= lanes && min(len(y), len(cb), len(cr)) >= width",
		"holds(len(dst), 3, width, planeStride)",
	},
	Body: func(b *vec.Builder) {
		dst, y, cb, cr := b.Slice("dst"), b.Slice("y"), b.Slice("cb"), b.Slice("cr")
		to, zero, white, one := planesAt(b, dst), b.Zero(), b.Const(255), b.Const(1)
		whole := b.Const(map[int]float64{4: 0x1p23, 8: 0x1p52}[b.LaneSize]) // adding it rounds to a whole number
		weight := func(w float64) vec.Vec { return b.Const(w / 0x1p16) }
		eachPixel(b, b.Lanes, []raster{{at: dst, perPixel: 1}, {at: y, perPixel: 1}, {at: cb, perPixel: 1}, {at: cr, perPixel: 1}}, func() {
			luma, blue, red := b.LoadBytes(y), b.Sub(b.LoadBytes(cb), b.Const(128)), b.Sub(b.LoadBytes(cr), b.Const(128))
			for c, chroma := range []vec.Vec{
				b.Mul(red, weight(91881)), b.FMA(blue, weight(-22554), b.Mul(red, weight(-46802))), b.Mul(blue, weight(116130)),
			} {
				x := b.Min(b.Max(b.FMA(luma, weight(0x10101), chroma), zero), white)
				nearest := b.Sub(b.Add(x, whole), whole)
				b.Store(to[c], b.Select(b.Less(x, nearest), b.Sub(nearest, one), nearest))
			}
		})
	},
}
