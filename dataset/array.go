package dataset

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine/npy"
)

// mostLikelyChannels is the longest last axis that gets a note on --channels.
const mostLikelyChannels = 4

func (r *reader[T]) readArray(s *Set[T], role Role, f *file) error {
	a, err := npy.Open(bufio.NewReader(io.NewSectionReader(f, 0, f.size)), f.size, limit.Array)
	if err != nil {
		return err
	}
	return r.takeValues(s, role, a)
}

func (r *reader[T]) readArchive(s *Set[T], role Role, f *file) error {
	archive, err := npy.OpenArchive(f, f.size)
	if err != nil {
		return err
	}
	if len(archive.Names) == 0 {
		return errors.New("the archive holds no .npy arrays: unpack it, or if it is a workbook, save its sheet as CSV")
	}
	// Inflating is most of the time that a compressed set takes to load.
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	picked := strings.TrimPrefix(s.Path[len(s.Files[0]):], ":")
	x, y, err := chooseArrays(archive.Names, picked, s.Files[0])
	if err != nil {
		return err
	}
	if y != "" && role == AsItem && picked == "" {
		return fmt.Errorf("the archive is a labelled set, and one item is needed here: save that with numpy.save, or write %s:%s for the whole array", s.Path, x)
	}
	if err := archive.Read(x, func(a *npy.Array) error { return r.takeValues(s, role, a) }); err != nil {
		return err
	}
	if others := slices.DeleteFunc(archive.Names, func(name string) bool { return name == x || name == y }); len(others) > 0 && picked == "" {
		s.details = append(s.details, "skipped "+cell.List(others, cell.Quote))
	}
	if y == "" || r.Labels == "none" || role == AsItem {
		return nil
	}
	s.labelSource = y
	return archive.Read(y, s.takeLabels)
}

// chooseArrays returns the names of the items and, if there is one, of the
// labels, which has y for an x of the other.
func chooseArrays(names []string, picked, path string) (x, y string, err error) {
	for _, x = range []string{picked, "x", "X", names[0]} {
		if slices.Contains(names, x) || picked != "" {
			break
		}
	}
	if !slices.Contains(names, x) || picked == "" && len(names) > 1 && !strings.EqualFold(x, "x") {
		return "", "", fmt.Errorf("the archive holds %s: pick one, as in %s:%s, or save the items as x and any labels as y", cell.List(names, cell.Quote), path, names[0])
	}
	for i := range len(x) {
		for _, letter := range []string{"y", "Y"} {
			if y = x[:i] + letter + x[i+1:]; x[i]|0x20 == 'x' && slices.Contains(names, y) {
				return x, y, nil
			}
		}
	}
	return x, "", nil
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
	if err := limit.Fits(bytesPerItem*float64(count) + float64(a.Len)*float64(num.SizeOf[T]())); err != nil {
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
	s.Labels, err = npy.Strings(a)
	for i, label := range s.Labels {
		s.Labels[i] = cell.Label(label, '.')
	}
	return err
}
