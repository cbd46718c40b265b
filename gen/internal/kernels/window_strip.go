package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// A strip is the four vectors at a pointer that moves by one element at a time.
//
// A vector of 64 bytes then nearly always spans two cache lines, and its load takes three
// cycles on Intel's cores. So there a strip may be held in registers, where moving it takes
// one shuffle for each vector. Shuffles share a port with the arithmetic, so a kernel is
// fastest with some strips held and some loaded.
type strip struct {
	b    *vec.Builder
	at   func() vec.Ptr
	held []vec.Vec // or nil
	hold bool
}

func newStrip(b *vec.Builder, hold bool, at func() vec.Ptr) *strip {
	return &strip{b: b, at: at, hold: hold && b.Lanes*b.LaneSize == 64}
}

// vectors returns what gives each vector at the present place.
func (s *strip) vectors() func(k int) vec.Vec {
	if s.hold {
		return func(k int) vec.Vec { return s.held[k] }
	}
	at := s.at()
	return func(k int) vec.Vec { return s.b.Load(at.At(k * s.b.Lanes)) }
}

// seek follows a jump of the pointer. If the next step is in the direction sign, which is not
// 0, the element that it drops is not read.
func (s *strip) seek(sign int) {
	if !s.hold {
		return
	}
	b, at := s.b, s.at()
	s.held = make([]vec.Vec, stripVectors)
	for k := range s.held {
		switch {
		case sign < 0 && k == stripVectors-1:
			v := b.Load(at.At(k*b.Lanes - 1))
			s.held[k] = b.Slide(v, v, 1)
		case sign > 0 && k == 0:
			v := b.Load(at.At(1))
			s.held[k] = b.Slide(v, v, b.Lanes-1)
		default:
			s.held[k] = b.Copy(b.Load(at.At(k * b.Lanes)))
		}
	}
}

// step follows a move of the pointer by one element, on or back.
func (s *strip) step(sign int) {
	if !s.hold {
		return
	}
	b, last := s.b, stripVectors-1
	if sign > 0 {
		for k, next := range append(s.held[1:stripVectors:stripVectors], b.Broadcast(s.at().At(stripVectors*b.Lanes-1))) {
			b.Set(s.held[k], b.Slide(s.held[k], next, 1))
		}
		return
	}
	for k := last; k > 0; k-- {
		b.Set(s.held[k], b.Slide(s.held[k-1], s.held[k], b.Lanes-1))
	}
	b.Set(s.held[0], b.Slide(b.Broadcast(s.at()), s.held[0], b.Lanes-1))
}
