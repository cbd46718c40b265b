package tdml

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine/check"
	"gonum.org/v1/gonum/floats"
)

// ErrClasses marks training items from which nothing can be learned: those of
// a single class, those with no two in a class, and classes that do not differ.
var ErrClasses = errors.New("cannot learn from these classes")

var errTooLarge = errors.New("the values are too large to square: scale the items down")

// classes turns sums over pairs of items into sums over single vectors.
//
// The k-th item of a class gives the contrast v = √((k−1)/k)·(x − m), with m
// the mean of those before it (Welford's update). Each class of n items, of N
// in all, gives the offset u = √n·(its mean − the mean of all). For any
// quadratic form q,
//
//	Σ q(x − y) over the pairs of one class   = Σ n·q(v)
//	Σ q(x − y) over the pairs of two classes = Σ (N − n)·q(v) + Σ N·q(u).
//
// No term is negative, so nothing cancels.
type classes[T grid.Float] struct {
	first  grid.Grid[T] // a copy; the means are relative to it, which removes any offset
	index  map[string]int
	counts []int
	means  [][]float64
	total  int
}

// check says why item cannot join the others.
func (c *classes[T]) check(item grid.Grid[T]) error {
	err := item.Validate()
	if err == nil && c.total > 0 {
		err = check.Alike(item, c.first)
	}
	if err == nil {
		err = check.Complete(item)
	}
	if err != nil {
		return &grid.ItemError{Index: c.total, Err: err}
	}
	return nil
}

// add counts an item that has passed check and returns its class. Unless the
// item is the first of that class, it stores the item's contrast in dst.
func (c *classes[T]) add(dst []float64, item grid.Grid[T], label string) (class int, contrast bool) {
	if c.total == 0 {
		c.first, c.index = grid.Convert[T](item), map[string]int{}
	}
	class, contrast = c.index[label]
	if !contrast {
		class = len(c.counts)
		c.index[label] = class
		c.counts = append(c.counts, 0)
		c.means = append(c.means, make([]float64, len(item.Data)))
	}
	c.total++
	c.counts[class]++
	share := 1 / float64(c.counts[class])
	gain := math.Sqrt(1 - share)
	mean := c.means[class]
	x, origin, dst := item.Data[:len(mean)], c.first.Data[:len(mean)], dst[:len(mean)]
	for i := range mean {
		deviation := float64(x[i]) - float64(origin[i]) - mean[i]
		mean[i] += share * deviation
		dst[i] = gain * deviation
	}
	return class, contrast
}

// offsets yields the offset of each class, in a slice that it uses again.
func (c *classes[T]) offsets(yield func([]float64) bool) {
	centre := make([]float64, len(c.first.Data))
	for class, mean := range c.means {
		floats.AddScaled(centre, float64(c.counts[class])/float64(c.total), mean)
	}
	offset := make([]float64, len(centre))
	for class, mean := range c.means {
		floats.Scale(math.Sqrt(float64(c.counts[class])), floats.SubTo(offset, mean, centre))
		if !yield(offset) {
			return
		}
	}
}

// pairs returns the numbers of pairs of one class and of two.
func (c *classes[T]) pairs() (within, between float64) {
	for _, n := range c.counts {
		within += float64(n) * float64(n-1) / 2
		between += float64(n) * float64(c.total-n) / 2
	}
	return within, between
}

// enough returns an error unless there are pairs of both kinds.
func (c *classes[T]) enough() error {
	switch {
	case c.total == 0:
		return fmt.Errorf("%w: there are no items", ErrClasses)
	case len(c.counts) == 1:
		return fmt.Errorf("%w: every item is of one class; give items of at least two classes", ErrClasses)
	case slices.Max(c.counts) == 1:
		return fmt.Errorf("%w: each of the %d classes has one item; give at least two items of some class",
			ErrClasses, c.total)
	}
	return nil
}

// negligible is the length, relative to the spread of the items, below which a
// vector is taken for rounding error.
const negligible = 1e-12

// differ returns an error unless the sum of the offsets' squares stands out
// from the rounding in that of the contrasts.
func differ(offsets, contrasts float64) error {
	switch {
	case !(offsets+contrasts <= math.MaxFloat64):
		return errTooLarge
	case offsets+contrasts < 1e-290:
		return fmt.Errorf("%w: the items do not differ, or by too little to square: scale them up", ErrClasses)
	case offsets <= negligible*negligible*contrasts:
		return fmt.Errorf("%w: the classes do not differ, for all have the same mean; check the labels", ErrClasses)
	}
	return nil
}

// each calls add with every item and its label.
func each[T grid.Float](ctx context.Context, items []grid.Grid[T], labels []string, add func(grid.Grid[T], string) error) error {
	if len(labels) != len(items) {
		return fmt.Errorf("%d labels for %d items: learning needs one label for each item", len(labels), len(items))
	}
	for i, item := range items {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := add(item, labels[i]); err != nil {
			return err
		}
	}
	return nil
}
