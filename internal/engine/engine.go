// Package engine is how a metric tells the algorithms above it what it can do
// faster than one pair at a time, without making that a promise to users.
//
// A metric embeds a [Declaration] under an unexported name, its constructor
// calls [Declare], and [Of] returns the [Capabilities] of any distance.
package engine

import (
	"context"
	"fmt"

	"github.com/simdist/simdist/grid"
)

// Capabilities say what a metric can do. A nil function is something that it
// cannot. A metric has at most one of Embedding and Prepare.
type Capabilities[T grid.Float] struct {
	// Check says why item cannot be compared with items like first, which has
	// passed the check itself unless it is item.
	Check func(item, first grid.Grid[T]) error

	// Embedding belongs to a distance ‖A(x − y)‖ with a fixed matrix A. It
	// returns A for items of the shape of like.
	Embedding func(like grid.Grid[T]) (Embedding[T], error)

	// Prepare does the work that belongs to single items, which have passed
	// Check. If done is not nil it is called after each item, from any goroutine.
	Prepare func(ctx context.Context, items []grid.Grid[T], threads int, done func()) (Batch, error)
	// Footprint returns about how many bytes item takes once it is prepared.
	Footprint func(item grid.Grid[T]) float64
	// Costly says that preparing an item takes about as long as a pair, and that
	// a tile is filled pair by pair. A stream of tiles then prepares its items as
	// they are needed, so that a stopped run loses little.
	Costly bool
	// Save returns what was costly in preparing item i of a batch. The caller
	// must not change it.
	Save func(b Batch, i int) []float64
	// Restore is Prepare, given what Save returned for each item. It refuses a
	// list of the wrong length, which may come from a damaged file.
	Restore func(ctx context.Context, items []grid.Grid[T], saved [][]float64, threads int) (Batch, error)
}

// A Distance is metric.Distance, which imports this package.
type Distance[T grid.Float] interface {
	Distance(a, b grid.Grid[T]) (float64, error)
}

// A Declaration holds the capabilities of the metric that embeds it.
type Declaration[T grid.Float] struct {
	// owner tells the metric from a caller's type that embeds it. That inherits
	// the declaration, but may override Distance.
	owner        Distance[T]
	capabilities Capabilities[T]
	restriction  func(item grid.Grid[T]) error
}

func (d *Declaration[T]) declared() *Declaration[T] { return d } //nolint:unused // called through a generic interface

// A Metric is a pointer to a distance that embeds a [Declaration].
type Metric[T grid.Float] interface {
	Distance[T]
	declared() *Declaration[T]
}

// Declare gives a new metric its capabilities, of which Check is required.
func Declare[T grid.Float](m Metric[T], c Capabilities[T]) {
	*m.declared() = Declaration[T]{owner: m, capabilities: c}
}

// Of returns the capabilities of d. A distance that has declared none of its
// own gets the zero value, and is asked pair by pair.
func Of[T grid.Float](d Distance[T]) Capabilities[T] {
	if m, ok := d.(Metric[T]); ok && m.declared().owner == d {
		return m.declared().capabilities
	}
	return Capabilities[T]{}
}

// Check is the Check of d. Without one, it tries the pair.
func Check[T grid.Float](d Distance[T], item, first grid.Grid[T]) error {
	if check := Of(d).Check; check != nil {
		return check(item, first)
	}
	_, err := d.Distance(first, item)
	return err
}

// Restrict makes d, a [Metric] that is not yet in use, also refuse the items
// that check does. Check may be given an item that is not valid.
func Restrict[T grid.Float](d Distance[T], check func(item grid.Grid[T]) error) {
	declared := d.(Metric[T]).declared()
	own := declared.capabilities.Check
	declared.restriction = check
	declared.capabilities.Check = func(item, first grid.Grid[T]) error {
		if err := check(item); err != nil {
			return err
		}
		return own(item, first)
	}
}

// Admit opens each method of a metric that takes items. It refuses a zero value,
// naming its constructor, and the items that [Restrict] has ruled out.
func Admit[T grid.Float](m Metric[T], constructor string, items ...grid.Grid[T]) error {
	declared := m.declared()
	if declared.owner == nil {
		return fmt.Errorf("the metric is a zero value: make it with %s", constructor)
	}
	if declared.restriction == nil {
		return nil
	}
	for arg, item := range items {
		if err := declared.restriction(item); err != nil {
			return &grid.ItemError{Arg: arg, Index: -1, Err: err}
		}
	}
	return nil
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
	// Identity says that a vector is the item's own values, so that Apply can be
	// skipped.
	Identity bool
	// Apply stores the vector of x in dst, on the calling goroutine alone. It
	// is safe for concurrent use.
	Apply func(dst, x []T)
}

// A Batch is a list of prepared items. It is immutable.
type Batch interface {
	// Fill computes a tile whose rows are items of this batch and whose columns
	// are items of columns, a batch from the same metric. An entry depends on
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
