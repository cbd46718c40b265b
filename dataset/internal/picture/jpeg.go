package picture

// image/jpeg decodes; this file rewrites the two kinds of sound file that it
// refuses. Sections are those of ITU-T T.81.

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/jpeg"
	"math/bits"
	"slices"
	"sync"
)

// Markers, from Table B.1.
const (
	baselineFrame    = 0xc0
	progressiveFrame = 0xc2
	huffmanTables    = 0xc4
	firstRestart     = 0xd0
	imageStart       = 0xd8
	imageEnd         = 0xd9
	scanStart        = 0xda
	restartInterval  = 0xdd
	exifData         = 0xe1
)

// A segment is a marker and its parameters, and after those of a scan its coded data.
type segment struct {
	marker      byte
	body, coded []byte
}

// segments cuts a file as far as it is whole, or just up to its first scan's data.
func segments(data []byte, all bool) (found []segment) {
	for rest := data[min(2, len(data)):]; len(rest) >= 4; {
		if rest[0] != 0xff || rest[1] == 0xff || rest[1] == 0 { // padding
			rest = rest[1:]
			continue
		}
		end := 2 + int(binary.BigEndian.Uint16(rest[2:]))
		if rest[1] == imageEnd || end < 4 || end > len(rest) {
			break
		}
		s := segment{marker: rest[1], body: rest[4:end]}
		if rest = rest[end:]; s.marker == scanStart && !all {
			return append(found, s)
		}
		n := 0
		for s.marker == scanStart && n+1 < len(rest) && (rest[n] != 0xff || rest[n+1] == 0 || rest[n+1] == 0xff || rest[n+1]&^7 == firstRestart) {
			n++
		}
		s.coded, rest = rest[:n], rest[n:]
		found = append(found, s)
	}
	return found
}

func (s segment) bytes() []byte {
	return slices.Concat(binary.BigEndian.AppendUint16([]byte{0xff, s.marker}, uint16(2+len(s.body))), s.body, s.coded)
}

func decodeSegments(all []segment) (image.Image, error) {
	data := []byte{0xff, imageStart}
	for _, s := range all {
		data = append(data, s.bytes()...)
	}
	return jpeg.Decode(bytes.NewReader(append(data, 0xff, imageEnd)))
}

func findSegment(all []segment, markers ...byte) segment {
	if i := slices.IndexFunc(all, func(s segment) bool { return slices.Contains(markers, s.marker) }); i >= 0 {
		return all[i]
	}
	return segment{}
}

// typicalTables are those of Annex K.3, which image/jpeg writes and which the
// frames of a webcam leave out.
var typicalTables = sync.OnceValue(func() segment {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, image.NewRGBA(image.Rect(0, 0, 1, 1)), nil) // a buffer cannot fail
	return findSegment(segments(file.Bytes(), false), huffmanTables)
})

func decodeJPEG(data []byte) (img image.Image, exif []byte, err error) {
	head := segments(data, false)
	for _, s := range slices.Backward(head) {
		if s.marker == exifData && bytes.HasPrefix(s.body, []byte(exifPrefix)) {
			exif = s.body
		}
	}
	if findSegment(head, huffmanTables).marker == 0 {
		data = slices.Concat(data[:2], typicalTables().bytes(), data[2:])
	}
	// A frame's parameters are the precision, the height, the width and the count
	// of components, and then a number, sampling factors and a table for each (B.2.2).
	frame, scan := findSegment(head, baselineFrame, progressiveFrame), findSegment(head, scanStart)
	if len(frame.body) == 6+3*3 && frame.body[7] != 0x11 && (frame.marker == progressiveFrame || len(scan.body) < 4+2*3) && bytes.Contains(data, []byte{0xff, imageEnd}) {
		if all := segments(data, true); findSegment(all, restartInterval).marker != 0 {
			img, err = decodeLumaApart(frame, all)
			return img, exif, err
		}
	}
	img, err = jpeg.Decode(bytes.NewReader(data))
	return img, exif, err
}

var errScan = errors.New("a scan is damaged")

// decodeLumaApart decodes subsampled colour with restart markers in scans of luma
// alone. Those count blocks (A.2.2), and image/jpeg counts groups of blocks, which
// is the same only in a grey picture. So it gets the luma as one, and the rest apart.
func decodeLumaApart(frame segment, all []segment) (image.Image, error) {
	luma := frame.body[6]
	dc := dcScans{frame: frame.body}
	var gray, rest []segment
	for _, s := range all {
		switch scan := s.marker == scanStart; {
		case s.marker == frame.marker:
			gray = append(gray, segment{marker: s.marker, body: slices.Concat(frame.body[:5], []byte{1, luma, 0x11, frame.body[8]})})
		case !scan:
			dc.define(s)
			gray = append(gray, s)
		case len(s.body) < 6 || len(s.body) != 4+2*int(s.body[0]):
			return nil, errScan
		case s.body[1] == luma && s.body[0] == 1:
			gray = append(gray, s)
			continue
		case s.body[1] == luma:
			alone, err := dc.lumaAlone(s)
			if gray = append(gray, alone...); err != nil {
				return nil, err
			}
		}
		rest = append(rest, s)
	}
	img, err := decodeSegments(rest)
	if err != nil {
		return nil, err
	}
	plane, err := decodeSegments(gray)
	color, isColor := img.(*image.YCbCr)
	y, isGray := plane.(*image.Gray)
	if err != nil || !isColor || !isGray {
		return nil, errors.Join(err, errScan)
	}
	color.Y, color.YStride = y.Pix, y.Stride
	return color, nil
}

// dcScans takes the luma out of the one kind of progressive scan that interleaves
// components, that of the DC coefficients (G.1.2.1).
type dcScans struct {
	frame    []byte
	tables   [16][]byte // 16 counts of codes by length, and then their symbols
	interval int
}

func (d *dcScans) define(s segment) {
	if s.marker == restartInterval && len(s.body) == 2 {
		d.interval = int(binary.BigEndian.Uint16(s.body))
	}
	for body := s.body; s.marker == huffmanTables && len(body) > 16; {
		end := 17
		for _, count := range body[1:17] {
			end += int(count)
		}
		if body[0] < 16 && end <= len(body) {
			d.tables[body[0]] = body[1:end]
		}
		body = body[min(end, len(body)):]
	}
}

// lumaAlone returns a scan of the same luma, with the table and intervals around it.
func (d *dcScans) lumaAlone(s segment) ([]segment, error) {
	height, width := int(binary.BigEndian.Uint16(d.frame[1:])), int(binary.BigEndian.Uint16(d.frame[3:]))
	h, v := int(d.frame[7]>>4), int(d.frame[7]&15)
	selection := s.body[len(s.body)-3:]
	if selection[1] != 0 || h == 0 || v == 0 || d.frame[10] != 0x11 || d.frame[13] != 0x11 {
		return nil, unsupported("restart markers in scans of this form")
	}
	refines, across, down := selection[2]>>4 != 0, (width+8*h-1)/(8*h), (height+8*v-1)/(8*v)
	values, in, previous := make([]int32, across*h*down*v), bitReader{rest: s.coded}, 0
	next := func(component int) int {
		if refines {
			return in.take(1)
		}
		return in.difference(d.tables[s.body[2+2*component]>>4])
	}
	for mcu := 0; mcu < across*down && !in.failed; mcu++ {
		if d.interval > 0 && mcu > 0 && mcu%d.interval == 0 {
			in.restart()
			previous = 0
		}
		for block := range h * v {
			value := next(0)
			if !refines {
				value, previous = value+previous, value+previous
			}
			values[(mcu/across*v+block/h)*across*h+mcu%across*h+block%h] = int32(value)
		}
		for component := 1; component < int(s.body[0]); component++ {
			next(component)
		}
	}
	if in.failed {
		return nil, errScan
	}
	var out bitWriter
	previous = 0
	for y := range (height + 7) / 8 {
		for _, value := range values[y*across*h:][:(width+7)/8] {
			if refines {
				out.put(int(value), 1)
			} else {
				out.difference(int(value) - previous)
				previous = int(value)
			}
		}
	}
	out.put(0x7f, 7)
	// Table 3 gives each of the 16 sizes itself as a code of 5 bits.
	table := slices.Concat([]byte{3, 0, 0, 0, 0, 16}, make([]byte, 11), []byte{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
	return []segment{
		{marker: huffmanTables, body: table}, {marker: restartInterval, body: []byte{0, 0}},
		{scanStart, slices.Concat([]byte{1, s.body[1], 0x30}, selection), out.coded},
		{marker: restartInterval, body: binary.BigEndian.AppendUint16(nil, uint16(d.interval))},
	}, nil
}

// A bitReader reads coded data, in which a 0 follows each 0xff (B.1.1.5).
type bitReader struct {
	rest        []byte
	held, count int
	failed      bool
}

func (r *bitReader) take(n int) int {
	for ; r.count < n; r.count += 8 {
		if r.failed = r.failed || len(r.rest) == 0 || r.rest[0] == 0xff && (len(r.rest) < 2 || r.rest[1] != 0); r.failed {
			return 0
		}
		if r.held = r.held&0xffff<<8 | int(r.rest[0]); r.rest[0] == 0xff {
			r.rest = r.rest[1:]
		}
		r.rest = r.rest[1:]
	}
	r.count -= n
	return r.held >> r.count & (1<<n - 1)
}

func (r *bitReader) restart() {
	marker := r.rest
	for len(marker) > 0 && marker[0] == 0xff {
		marker = marker[1:]
	}
	if r.failed = r.failed || len(marker) == len(r.rest) || len(marker) == 0 || marker[0]&^7 != firstRestart; !r.failed {
		r.rest, r.count = marker[1:], 0
	}
}

// difference reads the Huffman code of a size, and a difference of that size (F.2.2.1).
func (r *bitReader) difference(table []byte) int {
	code, symbols := 0, table[min(16, len(table)):]
	for _, count := range table[:len(table)-len(symbols)] {
		if code = code<<1 | r.take(1); code < int(count) {
			size := int(symbols[code] & 15)
			d := r.take(size)
			if 2*d < 1<<size {
				d += 1 - 1<<size
			}
			return d
		}
		code, symbols = code-int(count), symbols[count:]
	}
	r.failed = true
	return 0
}

type bitWriter struct {
	coded       []byte
	held, count int
}

func (w *bitWriter) put(value, n int) {
	for w.held, w.count = w.held&0xff<<n|value&(1<<n-1), w.count+n; w.count >= 8; {
		w.count -= 8
		if w.coded = append(w.coded, byte(w.held>>w.count)); byte(w.held>>w.count) == 0xff {
			w.coded = append(w.coded, 0)
		}
	}
}

func (w *bitWriter) difference(d int) {
	size := min(bits.Len(uint(max(d, -d))), 15)
	w.put(size, 5)
	w.put(d+min(max(d, -1), 0), size) // a negative one is written less 1
}
