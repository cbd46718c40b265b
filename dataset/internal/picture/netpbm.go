package picture

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"math"
)

// netpbm reads a PBM, PGM, PPM or PAM file, plain or binary.
type netpbm struct {
	raster
	rest          []byte
	magic         string
	plain, bitmap bool
	maxval        int
}

const whiteSpace = " \t\n\v\f\r"

func openNetpbm(data []byte) (*Picture, error) {
	kind := data[1]
	n := &netpbm{raster: raster{samples: 1, kind: unsigned}, rest: data[2:], magic: string(data[:2]), plain: kind <= '3', bitmap: kind == '1' || kind == '4'}
	fields := []*int{&n.width, &n.height, &n.maxval}
	switch {
	case n.bitmap:
		fields, n.maxval = fields[:2], math.MaxUint8
	case kind == '3', kind == '6':
		n.samples = 3
	case kind == '7':
		fields = nil
		n.readPAMHeader()
	}
	for _, field := range fields {
		var ok bool
		if *field, ok = n.number(); !ok {
			return nil, errHeader
		}
	}
	if n.maxval < 1 || n.maxval > math.MaxUint16 {
		return nil, fmt.Errorf("its largest value, %d, is not between 1 and 65535", n.maxval)
	}
	if n.depth = 1 + min(n.maxval>>8, 1); n.samples < 1 || n.samples > 4 || n.samples%2 == 0 && n.maxval != 1<<(8*n.depth)-1 {
		return nil, unsupported(fmt.Sprintf("%d channels up to %d", n.samples, n.maxval))
	}
	return &Picture{Pages: 1, Height: n.height, Width: n.width, Channels: n.samples, FullScale: float64(n.maxval), decode: n.decode}, nil
}

// readPAMHeader reads lines of a name and a number.
func (n *netpbm) readPAMHeader() {
	header, rest, _ := bytes.Cut(n.rest, []byte("\nENDHDR"))
	for name, field := range map[string]*int{"WIDTH": &n.width, "HEIGHT": &n.height, "DEPTH": &n.samples, "MAXVAL": &n.maxval} {
		_, n.rest, _ = bytes.Cut(header, []byte("\n"+name))
		*field, _ = n.number()
	}
	n.rest = rest
}

// number takes a decimal number after any white space and comments.
func (n *netpbm) number() (int, bool) {
	value, ok := n.digit()
	for ; ok && len(n.rest) > 0 && n.rest[0]-'0' <= 9; n.rest = n.rest[1:] {
		value, ok = 10*value+int(n.rest[0]-'0'), value < math.MaxInt32/10
	}
	return value, ok
}

// digit takes just one, since a plain PBM needs no spaces.
func (n *netpbm) digit() (value int, ok bool) {
	for n.rest = bytes.TrimLeft(n.rest, whiteSpace); n.skipComment(); {
		n.rest = bytes.TrimLeft(n.rest, whiteSpace)
	}
	if ok = len(n.rest) > 0 && n.rest[0]-'0' <= 9; ok {
		value, n.rest = int(n.rest[0]-'0'), n.rest[1:]
	}
	return value, ok
}

// skipComment moves to the end of the line if a comment starts here.
func (n *netpbm) skipComment() bool {
	end := -1
	if len(n.rest) > 0 && n.rest[0] == '#' {
		end = bytes.IndexAny(n.rest, "\r\n")
	}
	n.rest = n.rest[max(end, 0):]
	return end > 0
}

// decode keeps the values as stored, whatever the header's largest value. In a
// PBM, 1 is black.
func (n *netpbm) decode(int) (_ page, err error) {
	if n.plain {
		err = n.readPlain()
	} else {
		err = n.readBinary()
	}
	if err != nil {
		return page{}, err
	}
	if bytes.HasPrefix(bytes.TrimLeft(n.rest, whiteSpace), []byte(n.magic)) {
		return page{}, errFrames
	}
	for i := 0; n.bitmap && i < len(n.pix); i++ {
		n.pix[i]--
	}
	return page{image: n.image(false)}, nil
}

func (n *netpbm) readBinary() error {
	stride := n.width * n.samples * n.depth
	if n.bitmap {
		stride = (n.width + 7) / 8
	}
	// One byte ends the header, and the next is a pixel whatever it looks like.
	// Only the size can show that Windows wrote two.
	size, gap := stride*n.height, 1
	n.skipComment()
	if len(n.rest) >= size+2 && bytes.HasPrefix(n.rest, []byte("\r\n")) {
		gap = 2
	}
	if len(n.rest) < gap+size {
		return fmt.Errorf("it is cut short: %dx%d pixels need %d bytes, and it holds %d", n.height, n.width, size, max(len(n.rest)-gap, 0))
	}
	if n.pix, n.rest = n.rest[gap:gap+size], n.rest[gap+size:]; n.bitmap {
		packed := n.pix
		n.pix = make([]byte, n.width*n.height)
		for y := range n.height {
			unpack(n.pix[y*n.width:][:n.width], packed[y*stride:], 1)
		}
	}
	return nil
}

func (n *netpbm) readPlain() error {
	count, next, most := n.width*n.height*n.samples, n.number, n.maxval
	if n.bitmap {
		next, most = n.digit, 1
	}
	for i := range count {
		v, ok := next()
		if !ok || v > most {
			return fmt.Errorf("value %d of %d is absent, or not a number from 0 to %d", i+1, count, most)
		}
		if n.depth == 2 {
			n.pix = append(n.pix, byte(v>>8))
		}
		n.pix = append(n.pix, byte(v))
	}
	if _, more := next(); more {
		return fmt.Errorf("it holds more than the %d values that its header claims", count)
	}
	return nil
}

// encodeNetpbm writes a binary PGM for a grey picture, and else a binary PPM.
func encodeNetpbm(w io.Writer, img image.Image) error {
	magic, channels, maxval, bounds := "P6", 3, math.MaxUint8, img.Bounds()
	if isGray(img.ColorModel()) {
		magic, channels = "P5", 1
	}
	if isDeep(img) {
		maxval = math.MaxUint16
	}
	data := fmt.Appendf(nil, "%s\n%d %d\n%d\n", magic, bounds.Dx(), bounds.Dy(), maxval)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			r, g, b, _ := img.At(x, y).RGBA()
			for _, v := range []uint32{r, g, b}[:channels] {
				if data = append(data, byte(v>>8)); maxval > math.MaxUint8 {
					data = append(data, byte(v))
				}
			}
		}
	}
	_, err := w.Write(data)
	return err
}
