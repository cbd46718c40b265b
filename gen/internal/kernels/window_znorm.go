package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// The kernels of the family "window" for z-normalised distances.

var slideProducts = vec.Kernel{
	Name: "SlideProducts",
	Doc: `is SlideSquares for the terms (x[i+k] − xPivots[p])·(y[i+l+k] − yPivots[p+l]),
where p = window·⌊i/window⌋ + window − 1.`,
	Params:   "dst, x, y, xPivots, yPivots []T, window int",
	Requires: []string{wholeRows, termsFit, pivotsFit},
	Body: func(b *vec.Builder) {
		x, y, next := b.Slice("x"), b.Slice("y"), givenPivots(b)
		s, values := alongDiagonals(b, b.Slice("dst"), b.Len("dst"), x, y)
		var p pivots
		s.enter = func() { p = next() }
		s.term = func() adder { return p.centre(x, y, values).addProduct }
		s.emit(b)
	},
}

// pivots holds the pivots of a block.
type pivots struct {
	b *vec.Builder
	x vec.Vec
	y func(k int) vec.Vec
}

// loadPivots leaves those of y in memory, unless there are registers to spare.
func loadPivots(b *vec.Builder, x, y vec.Ptr, registers int) pivots {
	if registers < 4*stripVectors {
		y = b.CopyPtr(y)
		return pivots{b, b.Broadcast(x), func(k int) vec.Vec { return b.Load(y.At(k * b.Lanes)) }}
	}
	strip := loadTileRow(b, y)
	return pivots{b, b.Broadcast(x), func(k int) vec.Vec { return strip[k] }}
}

// givenPivots returns a function that loads those of one block after another.
func givenPivots(b *vec.Builder) (next func() pivots) {
	at := b.CopyInt(vec.N(-1))
	return func() pivots {
		b.Increase(at, b.Int("window"))
		return loadPivots(b, b.Slice("xPivots").Index(at), b.Slice("yPivots").Index(at), b.Registers)
	}
}

// A centred term is the values at x and y, less their pivots.
type centred struct {
	pivots
	x, y    vec.Ptr
	value   vec.Vec
	others  func(k int) vec.Vec
	negated map[int]vec.Vec // by vector, those of y that are at hand
}

func (p pivots) centre(x, y vec.Ptr, values *strip) centred {
	return centred{p, x, y, p.b.Sub(p.b.Broadcast(x), p.x), values.vectors(), map[int]vec.Vec{}}
}

// minusY is negated, so that its load can be the subtraction's operand.
func (c centred) minusY(k int) vec.Vec {
	if _, ok := c.negated[k]; !ok {
		c.negated[k] = c.b.Sub(c.pivots.y(k), c.others(k))
	}
	return c.negated[k]
}

func (c centred) addProduct(k int, sum vec.Vec) { c.b.Set(sum, c.b.FNMA(c.value, c.minusY(k), sum)) }

// moments holds the strips that describe the windows which end at y.
type moments struct{ means, scales *strip }

// momentsAt holds the means, and the scales too where a kernel has shuffles to spare.
func momentsAt(b *vec.Builder, y vec.Ptr, holdScales bool) moments {
	return moments{
		newStrip(b, true, func() vec.Ptr { return y.Index(b.Int("yPlane")) }),
		newStrip(b, holdScales, func() vec.Ptr { return y.Index(times(b, b.Int("yPlane"), 2)) }),
	}
}

// correlate returns what takes vector k of the sums to distances, for the
// windows that end with this term.
func (c centred) correlate(from base, m moments) func(k int, sum vec.Vec) vec.Vec {
	b := c.b
	plane := b.Int("xPlane")
	u := b.Mul(b.Add(c.value, b.Broadcast(c.x.Index(plane))), b.Scalar("size"))
	scale, start := b.Broadcast(c.x.Index(b.AddInt(plane, plane))), from(c)
	means, scales := m.means.vectors(), m.scales.vectors()
	return func(k int, sum vec.Vec) vec.Vec {
		minusV := b.Sub(c.minusY(k), means(k))
		scaled := b.Mul(b.FMA(u, minusV, sum), scales(k))
		return b.FNMA(scaled, scale, start(k))
	}
}

// A base gives, by vector, what a row's scaled covariances are subtracted from.
type base func(c centred) func(k int) vec.Vec

func bothNorms(c centred) func(int) vec.Vec {
	b := c.b
	norm := b.Broadcast(c.x.Index(b.MulInt(b.Int("xPlane"), b.Int("norms"))))
	others := c.y.Index(b.MulInt(b.Int("yPlane"), b.Int("norms")))
	return func(k int) vec.Vec { return b.Add(norm, b.Load(others.At(k*b.Lanes))) }
}

func storedAt(dst vec.Ptr) base {
	return func(c centred) func(int) vec.Vec {
		return func(k int) vec.Vec { return c.b.Load(dst.At(k * c.b.Lanes)) }
	}
}

var correlate = vec.Kernel{
	Name: "Correlate",
	Doc: `turns the sums of SlideProducts into squared z-normalised distances. At x
are the windows' last values and then, xPlane apart, their means less those
values and their scales; likewise at y. With u and v the means less the
pivots, it subtracts (sum − size·u·v)·scale·scale′ from the two windows' norms,
which lie norms planes on, or if norms is 0 from dst. dst may be sums.`,
	Params:   "dst, sums, x, y, xPivots, yPivots []T, window, xPlane, yPlane, norms int, size T",
	Requires: []string{wholeRows, "len(sums) >= len(dst) && window > 0", pivotsFit, normsFit},
	Body: func(b *vec.Builder) {
		b.IfElse(vec.Positive(b.Int("norms")), func() { correlateRows(b, b.Slice("dst"), bothNorms) }, func() {
			dst := b.Slice("dst")
			correlateRows(b, dst, storedAt(dst))
		})
	},
}

func correlateRows(b *vec.Builder, dst vec.Ptr, base base) {
	sums, x, y := b.Slice("sums"), b.Slice("x"), b.Slice("y")
	left, width, next := b.Len("dst"), stripVectors*b.Lanes, givenPivots(b)
	values, m := newStrip(b, true, func() vec.Ptr { return y }), momentsAt(b, y, true)
	b.Advance(y, vec.N(-1))
	values.seek(1)
	m.means.seek(1)
	m.scales.seek(1)
	b.While(vec.Positive(left), func() {
		p := next()
		end := b.SubInt(left, b.MulInt(b.Int("window"), vec.N(width)))
		b.If(vec.Less(end, vec.N(0)), func() { b.SetInt(end, vec.N(0)) })
		b.DoWhile(vec.Less(end, left), func() {
			b.Advance(y, vec.N(1))
			values.step(1)
			m.means.step(1)
			m.scales.step(1)
			distance := p.centre(x, y, values).correlate(base, m)
			eachInStrip(b, func(k, at int) { b.Store(dst.At(at), distance(k, b.Load(sums.At(at)))) })
			b.Advance(dst, vec.N(width))
			b.Advance(sums, vec.N(width))
			b.Advance(x, vec.N(1))
			b.Increase(left, vec.N(-width))
		})
	})
}
