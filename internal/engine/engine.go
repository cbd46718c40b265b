// Package engine is how a distance tells pairwise what it can do faster than
// one pair at a time, without making that a promise to users.
//
// A distance embeds a [Handle] under an unexported name, and [Of] finds it.
package engine

import (
	"context"

	"github.com/simdist/simdist/grid"
)

// An Engine is the hidden side of a distance. It is also a [Linear] or a
// [Batcher].
type Engine[T grid.Float] interface {
	// Check says why item cannot be compared with items like first, which has
	// passed the check itself unless it is item.
	Check(item, first grid.Grid[T]) error
}

// A Linear engine belongs to a distance ‖A(x − y)‖ with a fixed matrix A.
type Linear[T grid.Float] interface {
	Engine[T]
	// Embedding returns A for items of the shape of like.
	Embedding(like grid.Grid[T]) (Embedding[T], error)
}

// An Embedding maps an item's values to a vector, such that the distance
// between two items is the Euclidean one between their vectors.
type Embedding[T grid.Float] struct {
	// Len is the length of a vector.
	Len int
	// Error bounds the rounding: the computed ‖Apply(x) − Apply(y)‖ is within
	// Error·(‖x‖ + ‖y‖) of the true distance. It is 0 only where A copies
	// values, and otherwise at least the machine epsilon times ‖A‖.
	Error float64
	// Apply stores the vector of x in dst, on the calling goroutine alone. It
	// is safe for concurrent use.
	Apply func(dst, x []T)
}

// A Batcher does the work that belongs to single items once, and then compares
// them many at a time.
type Batcher[T grid.Float] interface {
	Engine[T]
	// Prepare takes items that have passed Check. If done is not nil it is
	// called after each item, from any goroutine.
	Prepare(ctx context.Context, items []grid.Grid[T], threads int, done func()) (Batch, error)
}

// A Heavy engine is a Batcher that spends about as much on preparing an item as
// on a pair, and fills a tile pair by pair. A stream of tiles prepares its items
// one by one, as they are needed, so that a stopped run loses little.
type Heavy[T grid.Float] interface {
	Batcher[T]
	// Footprint returns about how many bytes item takes once it is prepared.
	Footprint(item grid.Grid[T]) float64
}

// A Batch is a list of prepared items. It is immutable.
type Batch interface {
	// Fill computes a tile whose rows are items of this batch and whose columns
	// are items of columns, a batch from the same engine. An entry depends on
	// its two items alone: it has the same bits in any tile, in either order
	// and at any number of threads.
	Fill(ctx context.Context, tile Tile, columns Batch, threads int) error
}

// A Span is the items from Start up to, but not including, End.
type Span struct{ Start, End int }

// Len returns the number of items.
func (s Span) Len() int { return s.End - s.Start }

// A Tile is a rectangle of a distance matrix. The entry for row i and column j
// is Data[(i-Rows.Start)*Stride+j-Columns.Start].
type Tile struct {
	Rows, Columns Span
	Data          []float64
	Stride        int
	// Upper says that only the entries with j > i are needed. The others may
	// be left alone or overwritten.
	Upper bool
	// Limits, if not nil, holds a distance for each row of the tile. An entry
	// that is greater than its row's limit may be given as +Inf.
	Limits []float64
}

// A Pairer is any distance; it is metric.Distance, which imports this package.
type Pairer[T grid.Float] interface {
	Distance(a, b grid.Grid[T]) (float64, error)
}

// A Handle ties an engine to the distance that embeds it.
type Handle[T grid.Float] struct {
	owner  Pairer[T]
	engine Engine[T]
}

// Attach returns the handle for owner, which must be a pointer.
func Attach[T grid.Float](owner Pairer[T], e Engine[T]) Handle[T] {
	return Handle[T]{owner, e}
}

func (h Handle[T]) engineHandle() Handle[T] { return h } //nolint:unused // Of calls it through a generic interface

// Check is the Check of d's engine. Without one, it tries the pair.
func Check[T grid.Float](d Pairer[T], item, first grid.Grid[T]) error {
	if e := Of(d); e != nil {
		return e.Check(item, first)
	}
	_, err := d.Distance(first, item)
	return err
}

// Of returns the engine of d, or nil if it has none. A caller's type that
// embeds one of our distances has none, since it may override Distance.
func Of[T grid.Float](d Pairer[T]) Engine[T] {
	if holder, ok := d.(interface{ engineHandle() Handle[T] }); ok {
		if h := holder.engineHandle(); h.owner == d {
			return h.engine
		}
	}
	return nil
}
