// Package wav reads WAVE files of whole numbers or floats, in RIFF, RIFX and RF64.
package wav

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// The values of wFormatTag.
const (
	integers   = 1
	floats     = 3
	extensible = 0xfffe // the true tag starts the GUID at byte 24
)

// HasMagic reports whether a file that starts with head is a WAVE file.
func HasMagic(head []byte) bool {
	return len(head) >= 12 && slices.Contains([]string{"RIFF", "RIFX", "RF64"}, string(head[:4])) && string(head[8:12]) == "WAVE"
}

// Decode returns a series with its channels, and its samples a second. Whole
// numbers are centred and scaled to lie from −1 up to 1.
func Decode[T grid.Float](file []byte) (g grid.Grid[T], rate int, err error) {
	if !HasMagic(file) {
		return g, 0, errors.New("not a WAV file: convert it to one, as ffmpeg does")
	}
	var order binary.ByteOrder = binary.LittleEndian
	if file[3] == 'X' {
		order = binary.BigEndian
	}
	format, data, err := findChunks(file[12:], order)
	if err != nil {
		return g, 0, err
	}
	tag, channels, frame := order.Uint16(format), int(order.Uint16(format[2:])), int(order.Uint16(format[12:]))
	if tag == extensible && len(format) >= 28 {
		tag = uint16(order.Uint32(format[24:]))
	}
	// Samples of 12 or 20 bits fill the high end of their bytes, so only those count.
	width := frame / max(channels, 1)
	switch {
	case tag != integers && tag != floats:
		return g, 0, fmt.Errorf("the sound is compressed, in format %#x: save it as a WAV of PCM or floats", tag)
	case width < 1 || width > 8 || width*channels != frame || tag == floats && width != 4 && width != 8:
		return g, 0, errors.New("the WAV header is damaged")
	case len(data) < frame:
		return g, 0, errors.New("the sound has no samples")
	}
	n, err := limit.Count("an item", limit.Item, len(data)/frame, channels)
	if err != nil {
		return g, 0, err
	}
	g = grid.Grid[T]{Shape: []int{n / channels}, Channels: channels}
	if g.Data, err = limit.Make[T](n); err != nil {
		return g, 0, err
	}
	return g, int(order.Uint32(format[4:]) & math.MaxInt32), convert(g.Data, data, width, tag, order)
}

// findChunks returns the format and the samples.
func findChunks(rest []byte, order binary.ByteOrder) (format, data []byte, err error) {
	// A writer to a pipe cannot go back to fill in the size, and leaves 0 or one of these.
	placeholders := []uint64{0x7ffff000, 0x7fffffff, 0x80000000, math.MaxUint32}
	var long uint64 // the size of the samples in RF64
	for len(rest) >= 8 {
		name, size := string(rest[:4]), uint64(order.Uint32(rest[4:]))
		rest = rest[8:]
		if name == "data" && long > 0 {
			size = long
		} else if name == "data" && (size == 0 || size > uint64(len(rest)) && slices.Contains(placeholders, size)) {
			size = uint64(len(rest))
		}
		switch {
		case size > uint64(len(rest)):
			return nil, nil, fmt.Errorf("the file is cut short: its %q chunk needs %d bytes, and it holds %d", name, size, len(rest))
		case name == "fmt " && size >= 16:
			format = rest[:size]
		case name == "ds64" && size >= 16:
			long = order.Uint64(rest[8:])
		case name == "data":
			data = rest[:size]
		}
		if format != nil && data != nil {
			return format, data, nil
		}
		rest = rest[min(size+size&1, uint64(len(rest))):]
	}
	return nil, nil, errors.New("the file is cut short: it lacks the format or the samples")
}

func convert[T grid.Float](dst []T, data []byte, width int, tag uint16, order binary.ByteOrder) error {
	big := order == binary.BigEndian
	for i := range dst {
		var bits uint64 // with the sample at the high end
		for j, b := range data[i*width:][:width] {
			if big {
				bits |= uint64(b) << (56 - 8*j)
			} else {
				bits = bits>>8 | uint64(b)<<56
			}
		}
		switch {
		case tag == integers && width == 1: // unsigned, alone of all
			dst[i] = T(int64(bits^1<<63)) * 0x1p-63
		case tag == integers:
			dst[i] = T(int64(bits)) * 0x1p-63
		case width == 4:
			dst[i] = T(math.Float32frombits(uint32(bits >> 32)))
		default:
			if err := limit.Narrow(dst[i:], []float64{math.Float64frombits(bits)}); err != nil {
				return err
			}
		}
	}
	return nil
}
