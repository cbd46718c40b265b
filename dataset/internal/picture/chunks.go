package picture

// The strips and tiles of a TIFF page. Sections are those of TIFF 6.0.

import (
	"bytes"
	"errors"
	"fmt"
	"image/jpeg"
	"io"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/image/ccitt"
	"golang.org/x/image/tiff/lzw"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// The values of Compression.
const (
	noCoding      = 1
	fax3Coding    = 3
	fax4Coding    = 4
	lzwCoding     = 5
	jpegCoding    = 7
	deflateCoding = 8
	packBits      = 32773
	oldDeflate    = 32946
	zstdCoding    = 50000
)

// The values of Predictor.
const (
	noPredictor    = 1
	horizontal     = 2
	floatPredictor = 3
)

// A chunk is one strip or tile, of all the samples or of one plane.
type chunk struct {
	tiffForm  // with the chunk's own size and samples
	coding    int
	predictor int
}

func (c chunk) rowBytes() int { return (c.width*c.samples*c.bits + 7) / 8 }

func (c *chunk) check(d *directory) error {
	switch {
	case !slices.Contains([]int{noCoding, fax3Coding, fax4Coding, lzwCoding, jpegCoding, deflateCoding, packBits, oldDeflate, zstdCoding}, c.coding):
		return unsupported(fmt.Sprintf("compression %d", c.coding))
	case c.coding == fax3Coding && d.get(faxOptionsTag, 0)&^4 != 0: // 4 stands for padding
		return unsupported("two-dimensional Group 3 compression")
	case c.coding == jpegCoding && (c.bits != 8 || c.samples != 1 && c.samples != 3 || c.photometric == yCbCr && c.samples == 1),
		(c.coding == fax3Coding || c.coding == fax4Coding) && c.bits*c.samples != 1:
		return unsupported(fmt.Sprintf("%d samples of %d bits under compression %d", c.samples, c.bits, c.coding))
	case c.predictor == noPredictor, c.coding == jpegCoding, c.coding == fax3Coding, c.coding == fax4Coding:
		c.predictor = noPredictor
	case c.coding == noCoding, c.coding == packBits:
		return errors.New("it names a predictor under PackBits or no compression, which some programs apply and others ignore: save it again with LZW or Deflate")
	case c.predictor != horizontal && (c.predictor != floatPredictor || c.kind != floating) || c.bits%8 != 0:
		return unsupported(fmt.Sprintf("predictor %d for samples of %d bits", c.predictor, c.bits))
	}
	return nil
}

// readChunks fills a raster from the strips or the tiles of a page.
func (f tiffForm) readChunks(d *directory, r *raster) error {
	c := chunk{f, d.get(compressionTag, noCoding), max(d.get(predictorTag, noPredictor), noPredictor)}
	planes, offsets, counts, tiled := 1, stripOffsetsTag, stripBytesTag, d.count(tileOffsetsTag) > 0
	if c.height = min(d.get(stripRowsTag, f.height), f.height); tiled {
		c.height, c.width, offsets, counts = d.get(tileHeightTag, 0), d.get(tileWidthTag, 0), tileOffsetsTag, tileBytesTag
	}
	if d.get(planarTag, 1) == 2 {
		planes, c.samples = f.samples, 1
	}
	// A tile may reach past the page, but not out of all proportion.
	const largestTile = 1 << 12
	if c.height < 1 || c.width < 1 || c.height > max(2*f.height, largestTile) || c.width > max(2*f.width, largestTile) ||
		float64(c.height)*float64(c.width)*float64(c.samples*c.bits) > 1<<18*float64(len(d.file)) {
		return errHeader
	}
	if err := c.check(d); err != nil {
		return err
	}
	buffer, err := limit.Make[byte](c.height * c.rowBytes())
	wide, across, down := make([]byte, c.width*c.samples*r.depth), (f.width+c.width-1)/c.width, (f.height+c.height-1)/c.height
	for i := 0; i < planes*down*across && err == nil; i++ {
		offset := d.at(offsets, i, 0)
		coded := d.span(offset, d.at(counts, i, max(len(d.file)-offset, 0)), 1)
		if offset == 0 || coded == nil {
			return errCut
		}
		plane, top, left := i/(down*across), i/across%down*c.height, i%across*c.width
		rows := buffer[:min(c.height, f.height-top)*c.rowBytes()]
		err = c.expand(rows, coded, d)
		pixel := c.samples * r.depth
		for y := 0; y < len(rows)/c.rowBytes() && err == nil; y++ {
			c.widen(wide, rows[y*c.rowBytes():][:c.rowBytes()], d)
			src, dst := wide[:min(c.width, f.width-left)*pixel], r.pix[(((top+y)*f.width+left)*f.samples+plane)*r.depth:]
			if planes == 1 {
				copy(dst, src)
				continue
			}
			for x := range len(src) / pixel {
				copy(dst[x*planes*pixel:], src[x*pixel:][:pixel])
			}
		}
	}
	return err
}

// expand decompresses the first rows of a chunk.
func (c chunk) expand(dst, coded []byte, d *directory) (err error) {
	if c.coding == jpegCoding {
		return c.expandJPEG(dst, coded, d.tags[jpegTablesTag].values)
	}
	if d.get(fillOrderTag, 1) == 2 {
		coded = slices.Clone(coded)
		for i, v := range coded {
			coded[i] = bits.Reverse8(v)
		}
	}
	var r io.Reader = bytes.NewReader(coded)
	switch c.coding {
	case fax3Coding, fax4Coding:
		// Its "white" is the sample 0, whatever that stands for.
		kind := map[int]ccitt.SubFormat{fax3Coding: ccitt.Group3, fax4Coding: ccitt.Group4}[c.coding]
		r = ccitt.NewReader(r, ccitt.MSB, kind, c.width, c.height, &ccitt.Options{Invert: true})
	case lzwCoding:
		r = lzw.NewReader(r, lzw.MSB, 8)
	case deflateCoding, oldDeflate:
		r, err = zlib.NewReader(r)
	case zstdCoding:
		var z *zstd.Decoder
		if z, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(1<<27)); err == nil {
			defer z.Close()
		}
		r = z
	case packBits:
		r = bytes.NewReader(unpackBits(coded, len(dst)))
	}
	if err == nil {
		_, err = io.ReadFull(r, dst)
	}
	if err == nil && (c.coding == deflateCoding || c.coding == oldDeflate) {
		_, err = io.CopyN(io.Discard, r, 1) // reaches the checksum
		if errors.Is(err, io.EOF) {
			return nil
		}
	}
	if err != nil {
		return fmt.Errorf("its pixels are cut short or damaged: %w", err)
	}
	return nil
}

// unpackBits undoes PackBits (section 9) until it has size bytes.
func unpackBits(coded []byte, size int) (plain []byte) {
	for len(coded) > 1 && len(plain) < size {
		switch n := int(int8(coded[0])); {
		case n >= 0:
			end := min(n+2, len(coded))
			plain, coded = append(plain, coded[1:end]...), coded[end:]
		case n > -128:
			plain, coded = append(plain, bytes.Repeat(coded[1:2], 1-n)...), coded[2:]
		default:
			coded = coded[1:]
		}
	}
	return plain
}

// expandJPEG follows TIFF Technical Note 2: the tables may stand apart, and the
// page says whether the components are red, green and blue.
func (c chunk) expandJPEG(dst, coded, tables []byte) error {
	if len(coded) < 2 {
		return errCut
	}
	file := []byte{0xff, imageStart}
	if c.samples == 3 && c.photometric != yCbCr {
		file = append(file, segment{marker: 0xee, body: []byte("Adobe\x00\x64\x00\x00\x00\x00\x00")}.bytes()...) // no transform
	}
	for _, s := range segments(append(slices.Clone(tables), 0, 0), false) {
		file = append(file, s.bytes()...)
	}
	file, rows := append(file, coded[2:]...), len(dst)/c.rowBytes()
	config, err := jpeg.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		return err
	}
	if config.Width != c.width || config.Height < rows || config.Height > max(c.height, 2*rows+16) {
		return errors.New("a strip or tile has another size than the page gives it")
	}
	img, _, err := decodeJPEG(file)
	if err != nil {
		return err
	}
	g := grid.New[float32]([]int{config.Height, c.width}, c.samples)
	err = grid.FromImageInto(&g, img)
	for i := range dst {
		dst[i] = byte(g.Data[i])
	}
	return err
}

// widen turns one row of a chunk into big-endian samples of whole bytes.
func (c chunk) widen(dst, row []byte, d *directory) {
	depth := c.bits / 8
	switch {
	case c.bits%8 != 0:
		unpack(dst, row, c.bits)
		return
	case c.predictor == floatPredictor:
		// The row is differences of bytes, all the highest first (Technical Note 3).
		for i := c.samples; i < len(row); i++ {
			row[i] += row[i-c.samples]
		}
		for i, n := 0, len(row)/depth; i < len(row); i++ {
			dst[i%n*depth+i/n] = row[i]
		}
		return
	}
	if copy(dst, row); depth > 1 && d.file[0] == 'I' {
		for sample := range slices.Chunk(dst, depth) {
			slices.Reverse(sample)
		}
	}
	// Each sample is its difference from that of the pixel before (section 14).
	for i, pixel := c.samples*depth, c.samples*depth; i < len(dst) && c.predictor == horizontal; i += depth {
		for j, carry := i+depth-1, 0; j >= i; j-- {
			carry += int(dst[j]) + int(dst[j-pixel])
			dst[j], carry = byte(carry), carry>>8
		}
	}
}
