package dataset

import (
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
	"github.com/simdist/simdist/internal/base/num"
)

// prepare applies the options that change the items of one file. Series that
// stand side by side in an array may be padded.
func (r *reader[T]) prepare(s *Set[T], padded bool) error {
	f := s.format
	var steps []func(grid.Grid[T]) (grid.Grid[T], error)
	if marks := cell.NewMarks(r.Missing).Numbers(); marks != nil && f != tableFormat {
		steps = append(steps, func(item grid.Grid[T]) (grid.Grid[T], error) { return markMissing(item, marks), nil })
	}
	folds, array := len(r.Shape) > 0 && f != pictureFormat, f == npyFormat || f == npzFormat
	if folds || len(r.Resize) > 0 {
		s.Times = nil
	}
	if folds {
		steps = append(steps, r.fold)
	}
	// Each of these steps makes a copy, and an array's values stay until the last.
	item, copied := s.Items[0], 0.0
	if r.Channels != "" && (folds || array) {
		if steps = append(steps, r.markChannels); r.Channels == "first" {
			copied += float64(len(item.Data))
		}
	}
	if padded && array && !folds {
		steps = append(steps, unpad[T])
	}
	if r.Gray {
		steps = append(steps, gray[T])
	}
	if len(r.Resize) > 0 && (f != pictureFormat || !slices.Equal(item.Shape, r.Resize)) {
		if _, err := limit.Count("a set", limit.Array, len(s.Items), positions(r.Resize), item.NumChannels()); err != nil {
			return fmt.Errorf("%s: --resize %s: %w", s.Path, describe(r.Resize), err)
		}
		channels := item.NumChannels()
		if r.Channels != "" && !r.Gray && array {
			channels = map[string]int{"first": item.Shape[0], "last": item.Shape[len(item.Shape)-1]}[r.Channels]
		}
		steps, copied = append(steps, r.resize), copied+float64(positions(r.Resize))*float64(channels)
	}
	// One item more allows for the work in between.
	if err := limit.Fits(copied * float64(len(s.Items)+1) * float64(num.SizeOf[T]())); err != nil {
		return fmt.Errorf("%s: %w", s.Path, err)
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

// markMissing compares in float32 too, in which a file may have stored the mark.
func markMissing[T grid.Float](item grid.Grid[T], marks []float64) grid.Grid[T] {
	for _, mark := range marks {
		for i, v := range item.Data {
			if v == T(mark) || v == T(float32(mark)) {
				item.Data[i] = T(math.NaN())
			}
		}
	}
	return item
}

// unpad takes off the end of a series the steps that are all NaN, unless none
// would be left.
func unpad[T grid.Float](item grid.Grid[T]) (grid.Grid[T], error) { //nolint:unparam // the form of every step
	n, channels := len(item.Data), item.NumChannels()
	for len(item.Shape) == 1 && n > 0 && math.IsNaN(float64(item.Data[n-1])) {
		n--
	}
	if steps := num.CeilDiv(n, channels); n > 0 && steps*channels < len(item.Data) {
		item.Shape, item.Data = []int{steps}, slices.Clip(item.Data[:steps*channels])
	}
	return item, nil
}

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
