package picture

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math/bits"
	"slices"
)

// The values of a BMP's biCompression.
const (
	bmpPlain      = 0
	bmpRuns8      = 1
	bmpRuns4      = 2
	bmpMasks      = 3
	bmpAlphaMasks = 6
)

type bitmap struct {
	pixels        []byte
	width, height int
	topDown       bool
	bits          int
	compression   uint32
	palette       color.Palette
	masks         [4]uint32 // of red, green, blue and opacity
}

func openBMP(data []byte) (*Picture, error) {
	const fileHeader, coreHeader, infoHeader, alphaHeader = 14, 12, 40, 56
	var head [fileHeader + alphaHeader]byte
	copy(head[:], data)
	u16, u32 := func(at int) int { return int(binary.LittleEndian.Uint16(head[at:])) }, func(at int) uint32 { return binary.LittleEndian.Uint32(head[at:]) }
	size, start := int64(u32(14)), int64(u32(10))
	if size != coreHeader && size < infoHeader || start < fileHeader+size || start > int64(len(data)) {
		return nil, errHeader
	}
	b, entry := &bitmap{pixels: data[start:], width: int(int32(u32(18))), height: int(int32(u32(22))), bits: u16(28), compression: u32(30)}, 4
	if size == coreHeader {
		b.width, b.height, b.bits, b.compression, entry = u16(18), u16(20), u16(24), bmpPlain, 3
	}
	if b.topDown = b.height < 0; b.topDown {
		b.height = -b.height
	}
	switch c := b.compression; {
	case c == bmpPlain && slices.Contains([]int{1, 2, 4, 8}, b.bits), c == bmpRuns8 && b.bits == 8, c == bmpRuns4 && b.bits == 4:
		table := data[fileHeader+size : start]
		for ; len(table) >= entry && len(b.palette) < 1<<b.bits; table = table[entry:] {
			b.palette = append(b.palette, color.NRGBA{R: table[2], G: table[1], B: table[0], A: 0xff})
		}
	case c == bmpPlain && b.bits == 16:
		b.masks = [4]uint32{0x7c00, 0x3e0, 0x1f}
	case c == bmpPlain && (b.bits == 24 || b.bits == 32): // a fourth byte is padding, whatever the header's length
		b.masks = [4]uint32{0xff0000, 0xff00, 0xff}
	case (c == bmpMasks || c == bmpAlphaMasks) && (b.bits == 16 || b.bits == 32):
		if b.masks = [4]uint32{u32(54), u32(58), u32(62)}; size >= alphaHeader || c == bmpAlphaMasks {
			b.masks[3] = u32(66)
		}
	default:
		return nil, unsupported(fmt.Sprintf("%d bits under compression %d", b.bits, c))
	}
	return &Picture{Pages: 1, Height: b.height, Width: b.width, Channels: 3, decode: b.decode}, nil
}

// row returns the place from the top of the given row of the file.
func (b *bitmap) row(y int) int {
	if b.topDown {
		return y
	}
	return b.height - 1 - y
}

func (b *bitmap) decode(int) (page, error) {
	bounds := image.Rect(0, 0, b.width, b.height)
	if b.compression == bmpRuns8 || b.compression == bmpRuns4 {
		img := image.NewPaletted(bounds, b.palette)
		return page{image: img}, b.expandRuns(img)
	}
	used := (int64(b.width)*int64(b.bits) + 7) / 8
	stride := (used + 3) &^ 3
	if stride*int64(b.height-1)+used > int64(len(b.pixels)) {
		return page{}, errCut
	}
	if b.bits <= 8 {
		img := image.NewPaletted(bounds, b.palette)
		for y := range b.height {
			unpack(img.Pix[b.row(y)*b.width:][:b.width], b.pixels[y*int(stride):], b.bits)
		}
		return page{image: img}, nil
	}
	img, visible := image.NewNRGBA(bounds), false
	for y := range b.height {
		dst := img.Pix[b.row(y)*img.Stride:]
		for pixel := range slices.Chunk(b.pixels[y*int(stride):][:used], b.bits/8) {
			var word uint32
			for i, v := range pixel {
				word |= uint32(v) << (8 * i)
			}
			for c, mask := range b.masks {
				if shift := bits.TrailingZeros32(mask); mask>>shift == 0xff {
					dst[c] = byte(word >> shift)
				} else if mask != 0 {
					dst[c] = byte(uint64(word&mask) * 0xff / uint64(mask))
				}
			}
			visible, dst = visible || dst[3] != 0, dst[4:]
		}
	}
	// An opacity of 0 throughout was never filled in.
	for i := 3; i < len(img.Pix) && !visible; i += 4 {
		img.Pix[i] = 0xff
	}
	return page{image: img}, nil
}

// expandRuns decodes pairs of a count and a value. A count of 0 starts an escape.
// The pixels that those skip keep the first colour.
func (b *bitmap) expandRuns(img *image.Paletted) error {
	const endOfRow, endOfPicture, move = 0, 1, 2
	x, y, rest := 0, 0, b.pixels
	put := func(count int, packed []byte) {
		var run [255]byte
		if unpack(run[:count], packed, b.bits); x < b.width {
			copy(img.Pix[b.row(y)*b.width:][x:b.width], run[:count])
		}
		x = min(x+count, b.width)
	}
	for y < b.height && (y < b.height-1 || x < b.width) {
		if len(rest) < 2 {
			return errCut
		}
		count, value := int(rest[0]), int(rest[1])
		literal := (value*b.bits + 15) / 16 * 2
		switch rest = rest[2:]; {
		case count > 0:
			put(count, slices.Repeat([]byte{byte(value)}, count))
		case value == endOfRow:
			x, y = 0, y+1
		case value == endOfPicture:
			return nil
		case value == move && len(rest) >= 2:
			x, y, rest = min(x+int(rest[0]), b.width), y+int(rest[1]), rest[2:]
		case value == move || len(rest) < literal:
			return errCut
		default:
			put(value, rest)
			rest = rest[literal:]
		}
	}
	return nil
}
