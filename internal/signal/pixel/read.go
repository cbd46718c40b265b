package pixel

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
)

// run is the most pixels of a row that are staged on the stack.
const run = 1024

// A Reader reads one picture. It is safe for concurrent use if the picture is.
type Reader[T num.Float] struct {
	set     isa.Set
	img     image.Image
	pix     []byte // the picture's Memory, or a copy
	white   T
	palette [256][4]byte // not premultiplied
}

// NewReader returns the reader of img.
func NewReader[T num.Float](set isa.Set, img image.Image) Reader[T] {
	r := Reader[T]{set: set, img: img, pix: Memory(img), white: T(FullScale(img))}
	if img, ok := img.(*image.Paletted); ok {
		for i, c := range img.Palette[:min(len(img.Palette), len(r.palette))] {
			if c, ok := c.(color.NRGBA); ok {
				r.palette[i] = [4]byte{c.R, c.G, c.B, c.A}
			} else if red, green, blue, a := img.Palette[i].RGBA(); a > 0 {
				straight := func(v uint32) byte { return byte(v * 0xffff / a >> 8) }
				r.palette[i] = [4]byte{straight(red), straight(green), straight(blue), byte(a >> 8)}
			}
		}
	}
	return r
}

// Detach makes r read from a copy of the picture's [Memory], so that the picture
// may be written to. It returns the copy, in buffer if that has the capacity.
func (r *Reader[T]) Detach(buffer []byte) []byte {
	r.pix = append(buffer[:0], r.pix...)
	return r.pix
}

// Read stores a rectangle of the picture in dst, and reports whether it is
// opaque. dst has one plane for a grey picture, and otherwise four, or three
// where nothing but opaque colours are of use.
func (r *Reader[T]) Read(dst Planes[T], rect image.Rectangle) (opaque bool) {
	x, y, width, rows := rect.Min.X, rect.Min.Y, rect.Dx(), rect.Dy()
	switch img := r.img.(type) {
	case *image.Gray:
		r.widen(dst.Data, r.pix[img.PixOffset(x, y):], rows, width, dst.Stride, img.Stride)
		return true
	case *image.RGBA:
		return r.widenRGBA(dst, r.pix[img.PixOffset(x, y):], rows, width, img.Stride)
	case *image.NRGBA:
		return r.premultiply(dst, rows, width, r.widenRGBA(dst, r.pix[img.PixOffset(x, y):], rows, width, img.Stride))
	}
	opaque = true
	for row := range rows {
		for i := 0; i < width; i += run {
			opaque = r.readRun(dst.At(i, row), x+i, y+row, min(run, width-i)) && opaque
		}
	}
	return opaque
}

func (r *Reader[T]) widen(dst []T, src []byte, rows, width, dstStride, srcStride int) {
	asm.Widen(fitting[T](r.set, width, 4), dst, src, rows, width, dstStride, srcStride)
}

func (r *Reader[T]) widenRGBA(dst Planes[T], src []byte, rows, width, stride int) (opaque bool) {
	return asm.WidenRGBA(fitting[T](r.set, width, 1), dst.Data, src, dst.Count, rows, width, dst.PlaneStride, dst.Stride, stride) == 255
}

// premultiply is for the types that store colour apart from alpha. They are read
// as they are, since the conversions of package image round. It returns opaque.
func (r *Reader[T]) premultiply(p Planes[T], rows, width int, opaque bool) bool {
	for row := 0; row < rows && p.Count == 4 && !opaque; row++ {
		line := p.At(0, row)
		red, green, blue, white := line.Row(0, width), line.Row(1, width), line.Row(2, width), r.white
		for i, a := range line.Row(3, width) {
			if a != white {
				red[i], green[i], blue[i] = red[i]*a/white, green[i]*a/white, blue[i]*a/white
			}
		}
	}
	return opaque
}

// readRun is Read for up to run pixels of a row.
func (r *Reader[T]) readRun(dst Planes[T], x, y, n int) (opaque bool) {
	switch img := r.img.(type) {
	case *image.YCbCr:
		r.readYCbCr(dst, img, x, y, n)
		return r.readAlpha(dst, allOpaque[:n])
	case *image.NYCbCrA:
		r.readYCbCr(dst, &img.YCbCr, x, y, n)
		return r.premultiply(dst, 1, n, r.readAlpha(dst, img.A[img.AOffset(x, y):][:n]))
	case *image.Paletted:
		var pixels [4 * run]byte
		for i, index := range r.pix[img.PixOffset(x, y):][:n] {
			*(*[4]byte)(pixels[4*i:]) = r.palette[index]
		}
		return r.premultiply(dst, 1, n, r.widenRGBA(dst, pixels[:], 1, n, 0))
	case *image.Alpha:
		alpha := r.pix[img.PixOffset(x, y):][:n]
		r.widen(dst.Data, alpha, 3, n, dst.PlaneStride, 0)
		return r.readAlpha(dst, alpha)
	case *image.Gray16:
		pix := r.pix[img.PixOffset(x, y):]
		for i := range dst.Data[:n] {
			dst.Data[i] = T(binary.BigEndian.Uint16(pix[2*i:]))
		}
		return true
	case *image.RGBA64:
		return readDeep(dst, r.pix[img.PixOffset(x, y):], n, 1)
	case *image.NRGBA64:
		return r.premultiply(dst, 1, n, readDeep(dst, r.pix[img.PixOffset(x, y):], n, 1))
	}
	var pixels [8 * run]byte
	put := func(i int, red, green, blue, a uint32) {
		binary.BigEndian.PutUint64(pixels[8*i:], uint64(red)<<48|uint64(green)<<32|uint64(blue)<<16|uint64(a))
	}
	switch img := r.img.(type) {
	case *image.CMYK:
		for i, pix := 0, r.pix[img.PixOffset(x, y):]; i < n; i, pix = i+1, pix[4:] {
			red, green, blue, a := color.CMYK{C: pix[0], M: pix[1], Y: pix[2], K: pix[3]}.RGBA()
			put(i, red, green, blue, a)
		}
	case image.RGBA64Image:
		for i := range n {
			red, green, blue, a := img.RGBA64At(x+i, y).RGBA()
			put(i, red, green, blue, a)
		}
	default:
		for i := range n {
			red, green, blue, a := img.At(x+i, y).RGBA()
			put(i, red, green, blue, a)
		}
	}
	return readDeep(dst, pixels[:], n, 65535/r.white)
}

// allOpaque is the alpha of a run that has none.
var allOpaque = [run]byte(bytes.Repeat([]byte{255}, run))

// readAlpha fills the fourth plane, if there is one.
func (r *Reader[T]) readAlpha(dst Planes[T], alpha []byte) (opaque bool) {
	if dst.Count == 4 {
		r.widen(dst.Row(3, len(alpha)), alpha, 1, len(alpha), 0, 0)
	}
	return bytes.Equal(alpha, allOpaque[:len(alpha)])
}

// readDeep reads n pixels of four big-endian 16-bit samples, and divides them by unit.
func readDeep[T num.Float](dst Planes[T], pix []byte, n int, unit T) (opaque bool) {
	for c := range dst.Count {
		plane := dst.Row(c, n)
		for i := range plane {
			plane[i] = T(binary.BigEndian.Uint16(pix[8*i+2*c:]))
		}
		for i := 0; i < n && unit != 1; i++ {
			plane[i] /= unit
		}
	}
	all := byte(255)
	for i := range n {
		all &= pix[8*i+6] & pix[8*i+7]
	}
	return all == 255
}

// readYCbCr repeats each chroma sample over the pixels that share it.
func (r *Reader[T]) readYCbCr(dst Planes[T], img *image.YCbCr, x, y, n int) {
	at := img.COffset(x, y)
	cb, cr := img.Cb[at:], img.Cr[at:]
	if ratio := img.SubsampleRatio; ratio != image.YCbCrSubsampleRatio444 && ratio != image.YCbCrSubsampleRatio440 {
		var blue, red [run + 8]byte
		if x >= 0 && (ratio == image.YCbCrSubsampleRatio420 || ratio == image.YCbCrSubsampleRatio422) {
			shared := (x%2 + n + 1) / 2
			cb, cr = twice(blue[:], cb[:shared])[x%2:], twice(red[:], cr[:shared])[x%2:]
		} else {
			for i := range n {
				at := img.COffset(x+i, y)
				blue[i], red[i] = img.Cb[at], img.Cr[at]
			}
			cb, cr = blue[:], red[:]
		}
	}
	asm.WidenYCbCr(fitting[T](r.set, n, 1), dst.Data, r.pix[img.YOffset(x, y):], cb, cr, n, dst.PlaneStride)
}

// twice stores each byte of src twice in dst, four at a time, and returns dst.
func twice(dst, src []byte) []byte {
	i := 0
	for ; i+4 <= len(src); i += 4 {
		v := uint64(binary.LittleEndian.Uint32(src[i:]))
		v = (v | v<<16) & 0x0000ffff0000ffff
		v = (v | v<<8) & 0x00ff00ff00ff00ff
		binary.LittleEndian.PutUint64(dst[2*i:], v|v<<8)
	}
	for ; i < len(src); i++ {
		dst[2*i], dst[2*i+1] = src[i], src[i]
	}
	return dst
}
