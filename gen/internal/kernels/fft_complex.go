package kernels

import (
	"slices"

	"github.com/simdist/simdist/gen/internal/vec"
)

// A complexBuilder treats each two lanes as a complex number, real part first.
// That is how callers store them, so no pass has to convert, and a butterfly
// needs half the registers that separate parts would. Lengths and distances
// count reals, unless they are said to count numbers.
type complexBuilder struct {
	*vec.Builder
	walk []string // the names of the integers in the parameter walk, if there is one
}

// Int returns an integer of the walk, or else a parameter.
func (b complexBuilder) Int(name string) vec.Int {
	if i := slices.Index(b.walk, name); i >= 0 {
		return b.LoadInt(b.Slice("walk").At(i))
	}
	return b.Builder.Int(name)
}

// numbers returns how many complex numbers a vector holds.
func (b complexBuilder) numbers() int { return b.Lanes / 2 }

// parts returns re in the even lanes and im in the odd ones.
func (b complexBuilder) parts(re, im float64) vec.Vec {
	return b.Table(func(i int) float64 { return [...]float64{re, im}[i%2] })
}

// times returns x·w, where part spreads the real or imaginary parts of w.
func (b complexBuilder) times(x vec.Vec, part func(vec.Ptr) vec.Vec, w vec.Ptr) vec.Vec {
	cross := b.Mul(b.Swap(x, 1), part(w.At(1)))
	return b.FMSA(x, part(w), cross)
}

// transposeNumbers returns the columns of a square matrix of complex numbers,
// whose rows start with the given one.
func (b complexBuilder) transposeNumbers(first int, row source) []vec.Vec {
	rows := make([]vec.Vec, b.numbers())
	for i := range rows {
		rows[i] = row(first + i)
	}
	for k := 1; k < len(rows); k *= 2 {
		for i := range rows {
			if i&k == 0 {
				rows[i], rows[i+k] = b.Exchange(rows[i], rows[i+k], 2*k)
			}
		}
	}
	return rows
}

// legs gives the address of each vector of a butterfly.
type legs func(k int) vec.Ptr

func (b complexBuilder) loading(from legs) source {
	return func(j int) vec.Vec { return b.Load(from(j)) }
}

func (b complexBuilder) storing(to legs) sink { return func(k int, y vec.Vec) { b.Store(to(k), y) } }

// legsApart returns the legs that start step complex numbers apart.
func legsApart(start vec.Ptr, step int) legs {
	return func(k int) vec.Ptr { return start.At(2 * step * k) }
}

// A legStride is a variable distance between legs, in bytes.
type legStride struct{ once, thrice vec.Int }

func (b complexBuilder) legStride(reals vec.Int) legStride {
	return legStride{b.MulInt(reals, vec.N(b.LaneSize)), b.MulInt(reals, vec.N(3*b.LaneSize))}
}

// reach returns the address k legs on, if one operand can name it.
func (s legStride) reach(p vec.Ptr, k int) (vec.Ptr, bool) {
	switch k {
	case 1, 2, 4, 8:
		return p.IndexBytes(s.once, k), true
	case 3, 6, 12:
		return p.IndexBytes(s.thrice, k/3), true
	}
	return p, k == 0
}

// legs returns the legs from start. Every tenth has a pointer, and so has the second,
// from which an operand reaches the rest of the first ten.
func (b complexBuilder) legs(start vec.Ptr, s legStride) legs {
	bases := map[int]vec.Ptr{0: start}
	var leg legs
	leg = func(k int) vec.Ptr {
		first := min(k/10*10, 20)
		if _, known := bases[first]; !known {
			bases[first] = b.CopyPtr(b.CopyPtr(leg(first-8)).IndexBytes(s.once, 8))
		}
		if p, ok := s.reach(bases[first], k-first); ok {
			return p
		}
		if k < 10 {
			if _, known := bases[1]; !known {
				bases[1] = b.CopyPtr(leg(1))
			}
			p, _ := s.reach(bases[1], k-1)
			return p
		}
		return b.CopyPtr(leg(k-3)).IndexBytes(s.thrice, 1)
	}
	return leg
}

// count runs body for 0, step, 2·step and so on below a parameter, and at least
// once. The limit takes no register meanwhile.
func (b complexBuilder) count(limit string, step int, body func(i vec.Int)) {
	i, end := b.CopyInt(vec.N(0)), b.Int(limit)
	b.DoWhile(vec.Less(i, end), func() {
		body(i)
		b.Increase(i, vec.N(step))
		b.SetInt(end, b.Int(limit))
	})
}

// eachRow runs body with new variables at each of the rows of dst and src, which
// are dstPitch and srcPitch apart.
func (b complexBuilder) eachRow(body func(dst, src vec.Ptr)) {
	b.count("rows", 1, func(i vec.Int) {
		dst, src := b.Slice("dst"), b.Slice("src")
		b.advanceBy(dst, b.Int("dstPitch"), i)
		b.advanceBy(src, b.Int("srcPitch"), i)
		body(dst, src)
	})
}

// countDown runs body for each step that it takes to use up the variable left, and
// at least once.
func (b complexBuilder) countDown(left vec.Int, step int, body func()) {
	b.DoWhile(vec.Positive(left), func() {
		body()
		b.Increase(left, vec.N(-step))
	})
}

// cover is countDown for steps that must end within a length of at least one step:
// the last is moved back to overlap its neighbour. move goes n places on.
func (b complexBuilder) cover(left vec.Int, step int, move func(n vec.Int), body func()) {
	b.countDown(left, step, func() {
		b.If(vec.Less(left, vec.N(step)), func() { move(b.AddInt(left, vec.N(-step))) })
		body()
		move(vec.N(step))
	})
}

// advanceBy moves p on by n times a distance.
func (b complexBuilder) advanceBy(p vec.Ptr, n, distance vec.Int) {
	switch {
	case n.Constant() && distance.Constant():
		b.Advance(p, vec.N(n.Value*distance.Value))
	case n.Constant():
		b.Advance(p, b.MulInt(distance, n))
	default:
		b.Advance(p, b.MulInt(n, distance))
	}
}

// choose runs body for the one of the rising cases that a variable equals.
func (b complexBuilder) choose(x vec.Int, cases []int, body func(value int)) {
	if len(cases) == 1 {
		body(cases[0])
		return
	}
	low, high := cases[:len(cases)/2], cases[len(cases)/2:]
	b.IfElse(vec.Less(x, vec.N(high[0])), func() { b.choose(x, low, body) }, func() { b.choose(x, high, body) })
}

// atLeast returns those of the rising lengths that are n or more.
func atLeast(lengths []int, n int) []int {
	first, _ := slices.BinarySearch(lengths, n)
	return lengths[first:]
}
