package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/simdist/simdist/grid"
)

// Header returns what precedes the values of a row-major array of T.
func Header[T grid.Float](shape []int) []byte {
	return header(fmt.Sprintf("<f%d", unsafe.Sizeof(T(0))), shape)
}

// header pads the dictionary so that the values start at a multiple of 64.
func header(descr string, shape []int) []byte {
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': %s, }", descr, Tuple(shape))
	used := len(frame(1, nil)) + len(text) + 1
	return frame(1, []byte(text+strings.Repeat(" ", -used&63)+"\n"))
}

// WriteValues writes values in the byte order that Header declares.
func WriteValues[T grid.Float](w io.Writer, values []T) error {
	raw := bytesOf(values)
	if hostBigEndian {
		raw = slices.Clone(raw)
		swapBytes(raw, int(unsafe.Sizeof(T(0))))
	}
	_, err := w.Write(raw)
	return err
}

// WriteStrings writes a whole array of one axis: of integers if every string
// spells one, and else of text.
func WriteStrings(w io.Writer, texts []string) error {
	descr, data := "<i8", integers(texts)
	if data == nil {
		width := 1
		for _, text := range texts {
			width = max(width, utf8.RuneCountInString(text))
		}
		descr, data = fmt.Sprintf("<U%d", width), make([]byte, 4*width*len(texts))
		for i, text := range texts {
			for j, r := range []rune(text) {
				binary.LittleEndian.PutUint32(data[4*(i*width+j):], uint32(r))
			}
		}
	}
	_, err := w.Write(append(header(descr, []int{len(texts)}), data...))
	return err
}

// integers encodes texts as int64, or returns nil if that would change one.
func integers(texts []string) (data []byte) {
	for _, text := range texts {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || strconv.FormatInt(n, 10) != text {
			return nil
		}
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	return data
}
