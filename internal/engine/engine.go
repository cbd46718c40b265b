// Package engine is how a metric tells the algorithms above it what it can do
// faster than one pair at a time, without making that a promise to users.
//
// A metric embeds a [Declaration] under an unexported name, its constructor
// calls [Declare], and [Of] returns the [Capabilities] of any distance.
package engine

import (
	"context"
	"fmt"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
)

// Capabilities say what a metric can do. A nil function is something that it
// cannot. A metric has at most one of Transform, Embedding and Prepare.
type Capabilities[T grid.Float] struct {
	// Check says why item cannot be compared with items like first, which has
	// passed the check itself unless it is item.
	Check func(item, first grid.Grid[T]) error

	// Transform belongs to a distance that is Inner between the transforms of its
	// items. See [Resolve].
	Transform func(item grid.Grid[T]) (grid.Grid[T], error)
	Inner     Distance[T]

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

// Declare gives a new metric its capabilities.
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

// Restrict makes d, a [Metric] with a Check that is not yet in use, also refuse
// the items that check does, which may be given an item that is not valid.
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
	// Norm, if not nil, gives the ‖x‖ of that bound. It leaves out the values that
	// A ignores, which may be missing.
	Norm func(x []T) float64
	// Identity says that a vector is the item's own values, so that Apply can be
	// skipped.
	Identity bool
	// Apply stores the vector of x in dst, on the calling goroutine alone. It
	// is safe for concurrent use.
	Apply func(dst, x []T)
	// Between returns the distance between the values of two items that have passed Check,
	// to the bit, or false if it takes the metric's Distance.
	Between func(x, y []T) (d float64, ok bool)
}

// SquaredNorm returns the ‖x‖² to which Error refers, and a little more if its
// squares may have underflowed.
func (e Embedding[T]) SquaredNorm(set isa.Set, x []T) float64 {
	sum := float64(len(x)) * float64(num.SmallestNormal[T]())
	if e.Norm != nil {
		norm := e.Norm(x)
		return sum + norm*norm
	}
	return sum + float64(asm.Dot(set, x, x))
}
