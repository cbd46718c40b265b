package dataset

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/klauspost/compress/flate"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
	"github.com/simdist/simdist/internal/engine/npy"
)

const (
	mostLikelyChannels = 4   // the longest last axis that gets a note on --channels
	bytesPerItem       = 128 // about what a grid's header, a name and a label take
)

func (r *reader[T]) readArrays(s *Set[T], role Role, kind format) error {
	f, err := os.Open(s.Path)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // only read
	info, err := f.Stat()
	if err != nil {
		return err
	}
	values := func(a *npy.Array) error { return r.takeValues(s, role, a) }
	if kind == npyFormat {
		a, err := npy.Open(bufio.NewReader(f), info.Size(), limit.Array)
		if err != nil {
			return err
		}
		return values(a)
	}
	archive, err := npy.OpenArchive(f, info.Size())
	if err != nil {
		return err
	}
	if len(archive.Names) == 0 {
		return errors.New("the archive holds no .npy arrays: unpack it, or if it is a workbook, save its sheet as CSV")
	}
	// Inflating is most of the time that a compressed set takes to load.
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	x, y, err := chooseArrays(archive.Names)
	if err != nil {
		return err
	}
	if y != "" && role == AsItem {
		return errors.New("the archive is a labelled set, and one item is needed here: save that with numpy.save")
	}
	if err := archive.Read(x, values); err != nil {
		return err
	}
	if others := slices.DeleteFunc(archive.Names, func(name string) bool { return name == x || name == y }); len(others) > 0 {
		s.details = append(s.details, "skipped "+cell.List(others, cell.Quote))
	}
	if y == "" || r.Labels == "none" {
		return nil
	}
	return archive.Read(y, s.takeLabels)
}

// chooseArrays returns the names of the items and, if there is one, the labels.
func chooseArrays(names []string) (x, y string, err error) {
	if len(names) == 1 {
		return names[0], "", nil
	}
	for _, name := range names {
		if name == "x" || name == "X" && x == "" {
			x = name
		} else if name == "y" || name == "Y" && y == "" {
			y = name
		}
	}
	if x == "" {
		return "", "", fmt.Errorf("the archive holds %s: save the items as x and any labels as y, with numpy.savez(file, x=…, y=…)", cell.List(names, cell.Quote))
	}
	return x, y, nil
}

// takeValues cuts an array into items, which share its memory.
func (r *reader[T]) takeValues(s *Set[T], role Role, a *npy.Array) error {
	if a.Len == 0 {
		return fmt.Errorf("the array of shape %s is empty", npy.Tuple(a.Shape))
	}
	count, shape := 1, a.Shape
	if role != AsItem && len(shape) > 0 {
		count, shape = shape[0], shape[1:]
	}
	if len(shape) == 0 {
		shape = []int{1}
	}
	size, err := limit.Count("an item", limit.Item, shape...)
	if err != nil {
		return err
	}
	if count > limit.Items {
		return fmt.Errorf("a set of %d items is above the limit of %d", count, limit.Items)
	}
	if err := limit.Fits(bytesPerItem * float64(count)); err != nil {
		return err
	}
	values, err := npy.Values[T](a)
	if err != nil {
		return err
	}
	s.Items = make([]grid.Grid[T], 0, count)
	for data := range slices.Chunk(values, size) {
		s.Items = append(s.Items, grid.Grid[T]{Shape: slices.Clip(shape), Channels: 1, Data: data})
	}
	if last := shape[len(shape)-1]; len(shape) > 1 && last <= mostLikelyChannels && r.Channels == "" && r.Shape == nil {
		s.notef("the last axis, of length %d, is taken for an axis of the grid; use --channels last if it counts channels", last)
	}
	return nil
}

func (s *Set[T]) takeLabels(a *npy.Array) (err error) {
	if a.Len != len(s.Items) || len(a.Shape) > 0 && slices.Max(a.Shape) != a.Len {
		return fmt.Errorf("its shape is %s, and there are %d items: save one label for each, flat or as a column", npy.Tuple(a.Shape), len(s.Items))
	}
	s.labelSource = "y"
	s.Labels, err = npy.Strings(a)
	for i, label := range s.Labels {
		s.Labels[i] = cell.Label(label, '.')
	}
	return err
}
