package metric

import (
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
)

// A Distance measures how unlike two items are. It is never negative, is 0 for
// equal items, and does not depend on their order. An implementation must be
// safe for concurrent use.
type Distance[T grid.Float] interface {
	Distance(a, b grid.Grid[T]) (float64, error)
}

// Func makes a [Distance] of a plain function.
type Func[T grid.Float] func(a, b grid.Grid[T]) (float64, error)

// Distance calls f.
func (f Func[T]) Distance(a, b grid.Grid[T]) (float64, error) { return f(a, b) }

// A Transformer is a distance that equals the Euclidean one after a linear
// transform of each item, so that any Euclidean algorithm can use it.
type Transformer[T grid.Float] interface {
	Distance[T]
	// Transform returns the transform of x. Its values are stored in dst if
	// that has the capacity, and in a new slice otherwise; dst may be x.Data.
	// Its Shape may be shared with x or with other results, and must not be changed.
	Transform(dst []T, x grid.Grid[T]) (grid.Grid[T], error)
}

// declaration lets a distance embed its capabilities under an unexported name.
type declaration[T grid.Float] = engine.Declaration[T]
