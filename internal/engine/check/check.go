// Package check holds the tests of items that several distances share.
package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
)

// Alike returns an error unless item has the shape, the channels and the full
// scale of first.
func Alike[T grid.Float](item, first grid.Grid[T]) error {
	if !item.SameShape(first) {
		return fmt.Errorf("%w: %s and %s", grid.ErrShape, first.Describe(), item.Describe())
	}
	return FullScales(item.FullScale, first.FullScale)
}

// FullScales returns a [grid.ErrFullScale] if the full scales of an item and of
// the first are both known and differ.
func FullScales(item, first float64) error {
	if item == first || item == 0 || first == 0 {
		return nil
	}
	return fmt.Errorf("%w: white is %v in one picture and %v in the other; convert them to one depth",
		grid.ErrFullScale, first, item)
}

// Complete returns a [grid.ErrMissing] with the place of the first missing value
// of a valid item, if it has one.
func Complete[T grid.Float](item grid.Grid[T]) error {
	if asm.Finite(isa.Selected(), item.Data) {
		return nil
	}
	return CompleteWhere(item, nil)
}

// CompleteWhere is Complete for the positions whose weight is not 0, or for all
// if there are no weights.
func CompleteWhere[T grid.Float](item grid.Grid[T], weights []float64) error {
	for at, v := range item.Data {
		if math.IsNaN(float64(0*v)) && (weights == nil || weights[at/item.NumChannels()] != 0) {
			return fmt.Errorf("%w (%v) at %s", grid.ErrMissing, v, Place(item, at))
		}
	}
	return nil
}

// Place describes where item.Data[at] lies, for a message.
func Place[T grid.Float](item grid.Grid[T], at int) string {
	position, rest := make([]int, len(item.Shape)), at/item.NumChannels()
	for axis, length := range slices.Backward(item.Shape) {
		position[axis], rest = rest%length, rest/length
	}
	channel := ""
	if item.Channels > 1 {
		channel = fmt.Sprint(", channel ", at%item.Channels)
	}
	return fmt.Sprintf("position %v%s, counted from 0", position, channel)
}
