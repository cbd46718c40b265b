package npy

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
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
	used := len(Magic) + 4 + len(text) + 1
	return frame(text + strings.Repeat(" ", -used&63) + "\n")
}

// frame puts the magic, version 1.0 and the length before a dictionary.
func frame(text string) []byte {
	return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(text))), text...)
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

// WriteStrings writes a whole array of text, of one axis.
func WriteStrings(w io.Writer, texts []string) error {
	width := 1
	for _, text := range texts {
		width = max(width, utf8.RuneCountInString(text))
	}
	data := make([]byte, 4*width*len(texts))
	for i, text := range texts {
		for j, r := range []rune(text) {
			binary.LittleEndian.PutUint32(data[4*(i*width+j):], uint32(r))
		}
	}
	_, err := w.Write(append(header(fmt.Sprintf("<U%d", width), []int{len(texts)}), data...))
	return err
}

// WriteIntegers writes a whole array of int64, whose values are in row-major order.
func WriteIntegers(w io.Writer, shape []int, values []int64) error {
	if _, err := w.Write(header("<i8", shape)); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, values)
}
