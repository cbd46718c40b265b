package warp

import (
	"math"
	"unsafe"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/scratch"
)

// A screen rules out series that cannot lie within a limit of one query.
type screen[T grid.Float] struct {
	set   isa.Set
	query series[T]
	// bound is the limit squared, with room for rounding; +Inf rules out nothing.
	bound float64
	// envelope holds the least and then the greatest value that each position
	// of a series of the query's length can be matched with.
	envelope scratch.Buffer[T]
}

func newScreen[T grid.Float](set isa.Set, query series[T], radius int, limit float64) screen[T] {
	epsilon, least, most := 0x1p-52, leastSum, 0x1p1000
	if unsafe.Sizeof(T(0)) == 4 {
		epsilon, least, most = 0x1p-23, 0x1p-100, 0x1p120
	}
	s := screen[T]{set: set, query: query, envelope: scratch.Get[T](2 * len(query.data))}
	if s.bound = max(limit*limit*(1+epsilon*float64(len(query.data)+4000)), least); s.bound > most {
		s.bound = math.Inf(1)
		return s
	}
	low, high := s.envelope.Data[:len(query.data)], s.envelope.Data[len(query.data):]
	copy(low, query.data)
	copy(high, query.data)
	// Each round widens the reach of every position by up to what it has already.
	for reach := 0; reach < min(radius, query.length-1); {
		more := min(reach+1, radius-reach, query.length-1)
		shift := more * query.width
		for i := range len(low) - shift {
			low[i], high[i] = min(low[i], low[i+shift]), max(high[i], high[i+shift])
		}
		for i := len(low) - 1; i >= shift; i-- {
			low[i], high[i] = min(low[i], low[i-shift]), max(high[i], high[i-shift])
		}
		reach += more
	}
	return s
}

func (s *screen[T]) release() { s.envelope.Release() }

// excludes tries two lower bounds: every path holds the first and the last cell
// (LB_Kim), and matches each step of y within the query's envelope (LB_Keogh).
func (s *screen[T]) excludes(y series[T]) bool {
	if math.IsInf(s.bound, 1) {
		return false
	}
	x, size := s.query, len(s.query.data)
	ends := asm.SquaredDistance(s.set, x.data[:x.width], y.data)
	if x.length > 1 || y.length > 1 {
		ends += asm.SquaredDistance(s.set, x.data[size-x.width:], y.data[len(y.data)-x.width:])
	}
	return float64(ends) > s.bound || y.length == x.length &&
		float64(asm.EnvelopeDistance(s.set, y.data, s.envelope.Data, s.envelope.Data[size:])) > s.bound
}
