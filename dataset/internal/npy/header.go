// Package npy reads and writes the arrays of NumPy.
//
// npyio parses headers and text. Numbers are decoded here, in bulk, after the
// header has been checked against the size of the file.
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

	npyio "codeberg.org/sbinet/npyio/npy"

	"github.com/simdist/simdist/dataset/internal/limit"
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

	// longSuffix matches the lengths that Python 2 wrote, as in (3L, 4L).
	longSuffix = regexp.MustCompile(`(\d)L\b`)
)

// An Array is an .npy stream whose header has been read and checked.
type Array struct {
	Shape []int
	Len   int // the number of elements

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
	if bytes.Contains(text, []byte("'descr': [")) {
		return nil, errors.New("the array has named fields: save a plain one, from numpy.lib.recfunctions.structured_to_unstructured")
	}
	a := &Array{r: r}
	if err := a.parseHeader(text); err != nil {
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
	if a.Len == 0 {
		return nil, fmt.Errorf("the array of shape %s is empty", Tuple(a.Shape))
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
	// npyio needs NumPy's own ending, which other writers leave out.
	text = append(bytes.TrimRight(text, " \n\x00,}"), ", }\n"...)
	return longSuffix.ReplaceAll(text, []byte("$1")), used + int64(length), nil
}

// frame puts the magic, the version and the length before a dictionary.
func frame(version byte, text []byte) []byte {
	lead := binary.LittleEndian.AppendUint32(append([]byte(Magic), version, 0), uint32(len(text)))
	if version == 1 {
		lead = lead[:len(lead)-2]
	}
	return append(lead, text...)
}

func (a *Array) parseHeader(text []byte) (err error) {
	defer func() {
		if recover() != nil { // npyio slices the dictionary unchecked
			err = errBadHeader
		}
	}()
	r, err := npyio.NewReader(bytes.NewReader(frame(2, text)))
	if err != nil {
		return errBadHeader
	}
	a.Shape, a.fortran = r.Header.Descr.Shape, r.Header.Descr.Fortran
	if len(a.Shape) > maxAxes || slices.ContainsFunc(a.Shape, func(n int) bool { return n < 0 }) {
		return errBadHeader
	}
	return a.parseType(strings.Trim(r.Header.Descr.Type, `'"`))
}

// widths lists the sizes in bytes of each kind of real number.
var widths = map[byte][]int{'b': {1}, 'i': {1, 2, 4, 8}, 'u': {1, 2, 4, 8}, 'f': {2, 4, 8, 12, 16}}

func (a *Array) parseType(name string) error {
	code := strings.TrimLeft(name, "<>|=")
	if code == "" {
		return errBadHeader
	}
	a.bigEndian, a.kind = name[0] == '>', code[0]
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
