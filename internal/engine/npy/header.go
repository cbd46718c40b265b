// Package npy reads and writes the arrays of NumPy, in versions 1 to 3 of the
// format that numpy.lib.format describes. A header is checked against the size
// of its file before any memory is taken for the elements.
package npy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/simdist/simdist/internal/base/limit"
)

// Magic starts every .npy file.
const Magic = "\x93NUMPY"

const (
	maxHeader = 1 << 16
	maxAxes   = 64   // as in NumPy
	maxText   = 4096 // bytes in one text element
)

var (
	errCutHeader = errors.New("the file ends inside its .npy header")
	errBadHeader = errors.New("the .npy header is damaged")

	// The header is a Python dictionary of three keys, in any order and spacing.
	descrEntry   = entry("descr", `(\[|u?['"][^'"]*['"])`)
	fortranEntry = entry("fortran_order", `(True|False)`)
	shapeEntry   = entry("shape", `[(\[]([^)\]]*)[)\]]`)
)

func entry(key, value string) *regexp.Regexp {
	return regexp.MustCompile(key + `['"]\s*:\s*` + value)
}

// An Array is an .npy stream whose header has been read and checked.
type Array struct {
	Shape []int
	Len   int    // the number of elements
	Type  string // NumPy's code without the byte order, as in "f8" or "U12"

	r         io.Reader // at the first element
	kind      byte      // NumPy's letter for the type
	width     int       // bytes in one element
	bigEndian bool
	fortran   bool
}

// Open reads the header of a stream of the given size in bytes, and refuses an
// array of more than most elements.
func Open(r io.Reader, size int64, most int) (*Array, error) {
	text, used, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	a := &Array{r: r}
	if err := a.parseHeader(string(text)); err != nil {
		return nil, err
	}
	claimed := float64(a.width)
	for _, length := range a.Shape {
		claimed *= float64(length)
	}
	if claimed > float64(size-used) {
		return nil, fmt.Errorf("the file is cut short: the shape %s needs %.0f bytes, and it holds %d", Tuple(a.Shape), claimed, size-used)
	}
	if a.Len, err = limit.Count("an array", most, a.Shape...); err != nil {
		return nil, err
	}
	if rest := size - used - int64(claimed); rest > int64(len(Magic)) {
		return nil, fmt.Errorf("%d bytes follow the array of shape %s: save one array to a file", rest, Tuple(a.Shape))
	}
	return a, nil
}

// readHeader returns the header's dictionary and the bytes taken from r.
func readHeader(r io.Reader) (text []byte, used int64, err error) {
	var lead [12]byte
	if n, _ := io.ReadFull(r, lead[:10]); !bytes.HasPrefix(lead[:n], []byte(Magic)) {
		return nil, 0, errors.New("not an .npy array: write it with numpy.save")
	} else if n < 10 {
		return nil, 0, errCutHeader
	}
	switch used = 10; lead[6] {
	case 1:
	case 2, 3:
		if _, err := io.ReadFull(r, lead[10:]); err != nil {
			return nil, 0, errCutHeader
		}
		used = 12
	default:
		return nil, 0, fmt.Errorf("version %d of the .npy format is not known", lead[6])
	}
	length := binary.LittleEndian.Uint32(lead[8:])
	if length > maxHeader {
		return nil, 0, errBadHeader
	}
	text = make([]byte, length)
	if _, err := io.ReadFull(r, text); err != nil {
		return nil, 0, errCutHeader
	}
	return text, used + int64(length), nil
}

func (a *Array) parseHeader(text string) error {
	var values [3]string
	for i, entry := range []*regexp.Regexp{descrEntry, fortranEntry, shapeEntry} {
		found := entry.FindAllStringSubmatch(text, 2)
		if len(found) != 1 {
			return errBadHeader
		}
		if values[i] = found[0][1]; values[0] == "[" {
			return errors.New("the array has named fields: save a plain one, from numpy.lib.recfunctions.structured_to_unstructured")
		}
	}
	for length := range strings.FieldsSeq(strings.ReplaceAll(values[2], ",", " ")) {
		n, err := strconv.Atoi(strings.TrimSuffix(length, "L")) // as Python 2 wrote it
		if err != nil || n < 0 || len(a.Shape) == maxAxes {
			return errBadHeader
		}
		a.Shape = append(a.Shape, n)
	}
	a.fortran = values[1] == "True"
	return a.parseType(strings.Trim(strings.TrimPrefix(values[0], "u"), `'"`))
}

// widths lists the sizes in bytes of each kind of real number.
var widths = map[byte][]int{'b': {1}, 'i': {1, 2, 4, 8}, 'u': {1, 2, 4, 8}, 'f': {2, 4, 8, 12, 16}}

// typeName matches the names that NumPy takes in place of codes.
var typeName = regexp.MustCompile(`^(float|int|uint)(8|16|32|64)$`)

func (a *Array) parseType(name string) error {
	code := strings.TrimLeft(name, "<>|=")
	if code == "" {
		return errBadHeader
	}
	if m := typeName.FindStringSubmatch(code); m != nil {
		bits, _ := strconv.Atoi(m[2])
		code = m[1][:1] + strconv.Itoa(bits/8)
	} else if i := strings.Index("?bBhHiIqQefd", code); i >= 0 && len(code) == 1 {
		code = "b1i1u1i2u2i4u4i8u8f2f4f8"[2*i:][:2]
	}
	a.bigEndian, a.kind, a.Type = name[0] == '>', code[0], code
	a.width, _ = strconv.Atoi(code[1:])
	switch {
	case slices.Contains(widths[a.kind], a.width):
	case a.kind == 'S' && a.width > 0 && a.width <= maxText:
	case a.kind == 'U' && a.width > 0 && a.width <= maxText/4:
		a.width *= 4
	case a.kind == 'c':
		return fmt.Errorf("the array is complex (%s): save its real part or its magnitude", name)
	case a.kind == 'O':
		return errors.New("the array holds pickled Python objects: save it with astype(float), or labels with astype(str)")
	default:
		return fmt.Errorf("the array has the type %q, which is not a real number: save it with astype(float)", name)
	}
	return nil
}

// IsText reports whether the elements are strings.
func (a *Array) IsText() bool { return a.kind == 'U' || a.kind == 'S' }

// Tuple spells a shape as Python does.
func Tuple(shape []int) string {
	if len(shape) == 1 {
		return fmt.Sprintf("(%d,)", shape[0])
	}
	return "(" + strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ") + ")"
}
