package picture

import (
	"encoding/binary"
	"image"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
	"github.com/simdist/simdist/internal/engine/npy"
)

// The kinds of number, as TIFF's SampleFormat has them.
const (
	unsigned = 1
	signed   = 2
	floating = 3
)

// A raster is rows of pixels, each of some big-endian samples of whole bytes.
type raster struct {
	pix           []byte
	height, width int
	samples       int // in a pixel
	depth         int // bytes in a sample
	kind          int
}

// image returns unsigned samples of 8 or 16 bits as an image. They are grey or
// red, green and blue, and then perhaps opacity.
func (r *raster) image(premultiplied bool) image.Image {
	bounds, pix := image.Rect(0, 0, r.width, r.height), r.pix
	if r.samples == 2 || r.samples == 3 {
		pix = make([]byte, 0, 4*r.depth*r.width*r.height)
		for pixel := range slices.Chunk(r.pix, r.samples*r.depth) {
			if gray := pixel[:r.depth]; r.samples == 2 {
				pix = append(append(append(pix, gray...), gray...), pixel...)
			} else {
				pix = append(append(pix, pixel...), "\xff\xff"[:r.depth]...)
			}
		}
	}
	switch stride := len(pix) / r.height; {
	case r.samples == 1 && r.depth == 1:
		return &image.Gray{Pix: pix, Stride: stride, Rect: bounds}
	case r.samples == 1:
		return &image.Gray16{Pix: pix, Stride: stride, Rect: bounds}
	case r.depth == 1 && (premultiplied || r.samples == 3):
		return &image.RGBA{Pix: pix, Stride: stride, Rect: bounds}
	case r.depth == 1:
		return &image.NRGBA{Pix: pix, Stride: stride, Rect: bounds}
	case premultiplied:
		return &image.RGBA64{Pix: pix, Stride: stride, Rect: bounds}
	default:
		return &image.NRGBA64{Pix: pix, Stride: stride, Rect: bounds}
	}
}

// takeSamples converts every sample as it is.
func takeSamples[T grid.Float](dst []T, r *raster) error {
	row, pix, spare := make([]float64, r.width*r.samples), r.pix, 64-8*r.depth
	for out := range slices.Chunk(dst, len(row)) {
		for i := range row {
			var bits uint64
			for _, b := range pix[:r.depth] {
				bits = bits<<8 | uint64(b)
			}
			switch pix = pix[r.depth:]; {
			case r.kind == unsigned:
				row[i] = float64(bits)
			case r.kind == signed:
				row[i] = float64(int64(bits<<spare) >> spare)
			case r.depth == 2:
				row[i] = float64(npy.Half(uint16(bits)))
			case r.depth == 4:
				row[i] = float64(math.Float32frombits(uint32(bits)))
			default:
				row[i] = math.Float64frombits(bits)
			}
		}
		if err := limit.Narrow(out, row); err != nil {
			return err
		}
	}
	return nil
}

// unpack widens samples of up to 16 bits, packed from the high bit down, until
// dst is full: to a byte each, or above 8 bits to two.
func unpack(dst, src []byte, bits int) {
	held, count := 0, 0
	for len(dst) > 0 {
		for ; count < bits; count, src = count+8, src[1:] {
			held = held&0xffff<<8 | int(src[0])
		}
		count -= bits
		if v := held >> count & (1<<bits - 1); bits > 8 {
			binary.BigEndian.PutUint16(dst, uint16(v))
			dst = dst[2:]
		} else {
			dst[0], dst = byte(v), dst[1:]
		}
	}
}
