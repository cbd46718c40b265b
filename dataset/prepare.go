package dataset

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// prepare applies the options that reshape the items of one file.
func (r *reader[T]) prepare(s *Set[T], f format) error {
	var steps []func(grid.Grid[T]) (grid.Grid[T], error)
	folds := len(r.Shape) > 0 && f != pictureFormat
	if folds || len(r.Resize) > 0 {
		s.Times = nil
	}
	if folds {
		steps = append(steps, r.fold)
	}
	if r.Channels != "" && (folds || f == npyFormat || f == npzFormat) {
		steps = append(steps, r.markChannels)
	}
	if r.Gray {
		steps = append(steps, gray[T])
	}
	if len(r.Resize) > 0 {
		n, err := limit.Count("a set", limit.Array, len(s.Items), positions(r.Resize), s.Items[0].NumChannels())
		if err == nil {
			err = limit.Fits(float64(n) * float64(unsafe.Sizeof(T(0))))
		}
		if err != nil {
			return fmt.Errorf("%s: --resize %s: %w", s.Path, describe(r.Resize), err)
		}
		steps = append(steps, r.resize)
	}
	for i := range s.Items {
		for _, step := range steps {
			var err error
			if s.Items[i], err = step(s.Items[i]); err != nil {
				return fmt.Errorf("%s: %w", s.Where(i), err)
			}
		}
	}
	return nil
}

func positions(shape []int) int { return grid.Grid[float64]{Shape: shape}.Positions() }

// fold gives the shape to all of an item's values, or else to its positions.
func (r *reader[T]) fold(item grid.Grid[T]) (grid.Grid[T], error) {
	switch n := positions(r.Shape); {
	case n == len(item.Data):
		item.Channels = 1
	case n != item.Positions() || r.Channels != "":
		advice := ""
		if len(item.Data) == n+1 {
			advice = ": if one is a label, use --labels first or --labels last"
		}
		return item, fmt.Errorf("--shape %s needs %d values, and the item has %d%s", describe(r.Shape), n, len(item.Data), advice)
	}
	item.Shape = slices.Clone(r.Shape)
	return item, nil
}

// markChannels turns the first or the last axis into channels.
func (r *reader[T]) markChannels(item grid.Grid[T]) (grid.Grid[T], error) {
	last := len(item.Shape) - 1
	switch {
	case last == 0:
		return item, fmt.Errorf("--channels %s needs an axis beside that of the channels, and the item has only one, of %d", r.Channels, item.Shape[0])
	case r.Channels == "last":
		return grid.Grid[T]{Shape: item.Shape[:last:last], Channels: item.Shape[last], Data: item.Data}, nil
	}
	woven := grid.New[T](item.Shape[1:], item.Shape[0])
	channel := 0
	for plane := range slices.Chunk(item.Data, woven.Positions()) {
		for i, v := range plane {
			woven.Data[i*woven.Channels+channel] = v
		}
		channel++
	}
	return woven, nil
}

// gray spares an item of one channel the copy.
func gray[T grid.Float](item grid.Grid[T]) (grid.Grid[T], error) {
	if item.NumChannels() == 1 {
		return item, nil
	}
	return grid.Gray(item)
}

func (r *reader[T]) resize(item grid.Grid[T]) (grid.Grid[T], error) {
	if len(item.Shape) != len(r.Resize) {
		advice := "give a length for each"
		if len(item.Shape) == len(r.Resize)+1 && item.Channels == 1 {
			advice += ", or use --channels first or last if one counts channels"
		}
		return item, fmt.Errorf("--resize %s does not have the %s of the item, which is %s: %s",
			describe(r.Resize), count(len(item.Shape), "axis", "axes"), item.Describe(), advice)
	}
	if _, err := limit.Count("an item", limit.Item, positions(r.Resize), item.NumChannels()); err != nil {
		return item, fmt.Errorf("--resize %s: %w", describe(r.Resize), err)
	}
	return grid.Resize(item, r.Resize)
}
