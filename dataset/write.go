package dataset

import (
	"archive/zip"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/dataset/internal/picture"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/spreadsheet"
	"github.com/simdist/simdist/internal/engine/npy"
)

// NPYHeader returns the start of an .npy file that holds an array of T. The
// values follow it in row-major order as little-endian IEEE numbers, so that a
// large matrix can be written piece by piece. Its length is a multiple of 64.
func NPYHeader[T grid.Float](shape ...int) []byte { return npy.Header[T](shape) }

// WriteNPY writes an item as an .npy array. Several channels make a last axis.
func WriteNPY[T grid.Float](w io.Writer, item grid.Grid[T]) error {
	if err := item.Validate(); err != nil {
		return err
	}
	return writeArray(w, nil, []grid.Grid[T]{item})
}

// WriteNPYSet writes items of one shape as an .npy array whose first axis counts
// them. Several channels make a last axis.
func WriteNPYSet[T grid.Float](w io.Writer, items []grid.Grid[T]) error {
	if len(items) == 0 {
		return errors.New("there are no items to write")
	}
	for i, item := range items {
		err := item.Validate()
		if err == nil && !item.SameShape(items[0]) {
			err = fmt.Errorf("%w: one array cannot hold both %s and %s", grid.ErrShape, item.Describe(), items[0].Describe())
		}
		if err != nil {
			return &grid.ItemError{Index: i, Err: err}
		}
	}
	return writeArray(w, []int{len(items)}, items)
}

// writeArray writes items under a shape that starts with the given axes.
func writeArray[T grid.Float](w io.Writer, axes []int, items []grid.Grid[T]) error {
	shape := slices.Concat(axes, items[0].Shape)
	if items[0].Channels > 1 {
		shape = append(shape, items[0].Channels)
	}
	if _, err := w.Write(npy.Header[T](shape)); err != nil {
		return err
	}
	for _, item := range items {
		if err := npy.WriteValues(w, item.Data); err != nil {
			return err
		}
	}
	return nil
}

// WriteNPZ writes an .npz archive with the items as x, as [WriteNPYSet] has them,
// and the labels, unless nil, as y: integers if they all are, and else text.
func WriteNPZ[T grid.Float](w io.Writer, items []grid.Grid[T], labels []string) error {
	if labels != nil && len(labels) != len(items) {
		return fmt.Errorf("there are %d labels for %d items", len(labels), len(items))
	}
	archive := zip.NewWriter(w)
	x, err := archive.CreateHeader(&zip.FileHeader{Name: "x.npy", Method: zip.Store})
	if err != nil {
		return err
	}
	if err := WriteNPYSet(x, items); err != nil {
		return err
	}
	if labels != nil {
		y, err := archive.CreateHeader(&zip.FileHeader{Name: "y.npy", Method: zip.Store})
		if err != nil {
			return err
		}
		if err := writeLabels(y, labels); err != nil {
			return err
		}
	}
	return archive.Close()
}

// writeLabels writes integers if that changes no label, and else text.
func writeLabels(w io.Writer, labels []string) error {
	numbers := make([]int64, len(labels))
	for i, label := range labels {
		if numbers[i], _ = strconv.ParseInt(label, 10, 64); strconv.FormatInt(numbers[i], 10) != label {
			return npy.WriteStrings(w, labels)
		}
	}
	return npy.WriteIntegers(w, []int{len(labels)}, numbers)
}

// WritePicture writes an item of two axes in the format that an extension such
// as ".png" names, at 8 or 16 bits. Values are rounded and clipped as by
// [grid.ToImage].
func WritePicture[T grid.Float](w io.Writer, extension string, item grid.Grid[T], bits int) error {
	return picture.Encode(w, strings.ToLower(extension), item, bits)
}

// WriteMatrixCSV writes m under a header of column names, with each row after
// its name, and with all the digits that give the values back. Every row and
// column needs a name. One that a spreadsheet would run as a formula gets an
// apostrophe before it.
func WriteMatrixCSV(w io.Writer, m mat.Matrix, rowNames, columnNames []string) error {
	rows, columns := m.Dims()
	if len(rowNames) != rows || len(columnNames) != columns {
		return fmt.Errorf("a matrix of %dx%d cannot take %d row names and %d column names", rows, columns, len(rowNames), len(columnNames))
	}
	out, record := csv.NewWriter(w), make([]string, 1+columns)
	for j, name := range columnNames {
		record[1+j] = spreadsheet.Text(name)
	}
	if err := out.Write(record); err != nil {
		return err
	}
	for i, name := range rowNames {
		record[0] = spreadsheet.Text(name)
		for j := range columns {
			record[1+j] = strconv.FormatFloat(m.At(i, j), 'g', -1, 64)
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}
