package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// chunk is how many elements are decoded at a time; they stay in cache.
const chunk = 1 << 13

var hostBigEndian = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// Values returns the elements in row-major order.
func Values[T grid.Float](a *Array) ([]T, error) {
	if a.IsText() {
		return nil, errors.New("the array holds text, not numbers: save it with astype(float)")
	}
	values, err := limit.Make[T](a.Len)
	if err != nil {
		return nil, err
	}
	buffer := bytesOf(make([]uint64, min(a.Len, chunk)*(a.width+7)/8)) // aligned for every type
	for dst := range slices.Chunk(values, chunk) {
		raw := buffer[:len(dst)*a.width]
		if err := a.fill(raw); err != nil {
			return nil, err
		}
		if err := decode(dst, raw, a); err != nil {
			return nil, err
		}
	}
	if a.fortran && len(a.Shape) > 1 && a.Len > 0 {
		return rowMajor(values, a.Shape)
	}
	return values, nil
}

// Strings returns the elements as text, in the order of the file. A number is
// spelled with all the digits that its type holds, and no more.
func Strings(a *Array) ([]string, error) {
	if a.Len > limit.Unpacked/a.width {
		return nil, fmt.Errorf("%d labels of %d bytes are above the limit of %d bytes", a.Len, a.width, limit.Unpacked)
	}
	raw, err := limit.Make[byte](a.Len * a.width)
	if err != nil {
		return nil, err
	}
	if err := a.fill(raw); err != nil {
		return nil, err
	}
	if a.IsText() {
		return a.texts(raw)
	}
	values := make([]float64, a.Len)
	if err := decode(values, raw, a); err != nil {
		return nil, err
	}
	texts := make([]string, a.Len)
	for i, v := range values {
		switch {
		case a.kind == 'i' && a.width == 8:
			texts[i] = strconv.FormatInt(int64(binary.NativeEndian.Uint64(raw[8*i:])), 10)
		case a.kind == 'u' && a.width == 8:
			texts[i] = strconv.FormatUint(binary.NativeEndian.Uint64(raw[8*i:]), 10)
		case a.kind == 'f' && a.width <= 4:
			texts[i] = strconv.FormatFloat(v, 'f', -1, 32)
		default:
			texts[i] = strconv.FormatFloat(v, 'f', -1, 64)
		}
	}
	return texts, nil
}

// texts decodes strings of bytes or of UTF-32, which are padded with zeros.
func (a *Array) texts(raw []byte) ([]string, error) {
	texts := make([]string, 0, a.Len)
	for element := range slices.Chunk(raw, a.width) {
		if a.kind == 'S' {
			texts = append(texts, strings.TrimRight(string(element), "\x00"))
			continue
		}
		runes := view[rune](element)
		if slices.ContainsFunc(runes, func(r rune) bool { return !utf8.ValidRune(r) }) {
			return nil, errors.New("the array's text is damaged")
		}
		texts = append(texts, strings.TrimRight(string(runes), "\x00"))
	}
	return texts, nil
}

// Integers returns the elements of an array of int64 in row-major order.
func Integers(a *Array) ([]int64, error) {
	if a.Type != "i8" || a.fortran && len(a.Shape) > 1 {
		return nil, fmt.Errorf("the array has the type %q, and must hold int64 in C order", a.Type)
	}
	values, err := limit.Make[int64](a.Len)
	if err != nil {
		return nil, err
	}
	return values, a.fill(bytesOf(values))
}

// fill reads elements into raw, in the byte order of the host.
func (a *Array) fill(raw []byte) error {
	if _, err := io.ReadFull(a.r, raw); err != nil {
		return damaged(err)
	}
	switch {
	case a.bigEndian == hostBigEndian, a.kind == 'S':
	case a.kind == 'U':
		swapBytes(raw, 4)
	default:
		swapBytes(raw, a.width)
	}
	return nil
}

func damaged(err error) error {
	return fmt.Errorf("the array is cut short or damaged: %w", err)
}

func swapBytes(raw []byte, width int) {
	for element := range slices.Chunk(raw, width) {
		slices.Reverse(element)
	}
}

// decode converts the elements in raw, which are in the host's byte order.
func decode[T grid.Float](dst []T, raw []byte, a *Array) error {
	type code struct {
		kind  byte
		width int
	}
	switch (code{a.kind, a.width}) {
	case code{'b', 1}, code{'u', 1}:
		convert[uint8](dst, raw)
	case code{'u', 2}:
		convert[uint16](dst, raw)
	case code{'u', 4}:
		convert[uint32](dst, raw)
	case code{'u', 8}:
		convert[uint64](dst, raw)
	case code{'i', 1}:
		convert[int8](dst, raw)
	case code{'i', 2}:
		convert[int16](dst, raw)
	case code{'i', 4}:
		convert[int32](dst, raw)
	case code{'i', 8}:
		convert[int64](dst, raw)
	case code{'f', 2}:
		for i, bits := range view[uint16](raw) {
			dst[i] = T(Half(bits))
		}
	case code{'f', 4}:
		convert[float32](dst, raw)
	case code{'f', 8}:
		return limit.Narrow(dst, view[float64](raw))
	default:
		values, err := extended(raw, a.width)
		if err != nil {
			return err
		}
		return limit.Narrow(dst, values)
	}
	return nil
}

type element interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64
}

func convert[E element, T grid.Float](dst []T, raw []byte) {
	for i, v := range view[E](raw)[:len(dst)] {
		dst[i] = T(v)
	}
}

func view[E element](raw []byte) []E {
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/int(unsafe.Sizeof(E(0))))
}

func bytesOf[E element](values []E) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(E(0))))
}

// Half returns the value of an IEEE binary16 number.
func Half(bits uint16) float32 {
	// With its fields moved into place, a float32 is off only by the difference
	// of the biases, 127 − 15; that holds for subnormals too.
	moved := uint32(bits&0x8000)<<16 | uint32(bits&0x7fff)<<13
	if bits&0x7c00 == 0x7c00 {
		return math.Float32frombits(moved | 0x7f800000)
	}
	return math.Float32frombits(moved) * 0x1p112
}

// extended decodes the 80-bit long doubles of x86, each padded to width bytes.
// Other processors give the same type name to other layouts, which show here as
// a missing integer bit, or as nothing but padding.
func extended(raw []byte, width int) ([]float64, error) {
	errLayout := errors.New("the array's long doubles are not those of x86: save it with astype(float)")
	values := make([]float64, 0, len(raw)/width)
	var payload, padding bool
	for e := range slices.Chunk(raw, width) {
		mantissa, top := binary.LittleEndian.Uint64(e), binary.LittleEndian.Uint16(e[8:])
		exponent := int(top & 0x7fff)
		if (exponent != 0) != (mantissa>>63 == 1) {
			return nil, errLayout
		}
		payload, padding = payload || exponent != 0, padding || e[width-1] != 0
		v := math.Ldexp(float64(mantissa), exponent-16383-63)
		if exponent == 0x7fff {
			v = math.NaN()
		}
		values = append(values, math.Copysign(v, float64(int16(top))))
	}
	if padding && !payload {
		return nil, errLayout
	}
	return values, nil
}

// rowMajor reorders values whose first axis runs fastest.
func rowMajor[T grid.Float](src []T, shape []int) ([]T, error) {
	dst, err := limit.Make[T](len(src))
	if err != nil {
		return nil, err
	}
	dst = dst[:0]
	var walk func(axis, at, stride int)
	walk = func(axis, at, stride int) {
		for i := range shape[axis] {
			if axis == len(shape)-1 {
				dst = append(dst, src[at+i*stride])
			} else {
				walk(axis+1, at+i*stride, stride*shape[axis])
			}
		}
	}
	walk(0, 0, 1)
	return dst, nil
}
