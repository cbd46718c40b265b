package conv

import "github.com/simdist/simdist/internal/base/isa"

// ForceRoute makes f take one route for every shape.
func (f *Filter[T]) ForceRoute(fourier bool) *Filter[T] {
	f.tilings.Make = func(shape []int, channels int) (*tiling[T], error) {
		axes := f.geometry.axes(shape)
		if fourier {
			return f.fourierTiling(axes, fourierBox(axes), channels)
		}
		return directTiling[T](axes, channels), nil
	}
	return f
}

// TakesFourier reports the route for items of one channel.
func (f *Filter[T]) TakesFourier(shape ...int) bool {
	t, err := f.tilings.Get(shape, 1)
	return err == nil && t.plan != nil
}

// ForceRoute makes s take the Fourier route on the given axes of every shape, by
// their numbers of taps, and sum the others directly.
func (s *Separable[T]) ForceRoute(fourier func(taps int) bool) *Separable[T] {
	s.routes.Make = func(shape []int, channels int) (*fourierRoute[T], error) {
		return s.newRoute(shape, channels, func(_ isa.Set, a axis, _, _ int) bool { return fourier(a.taps) })
	}
	return s
}

// TakesFourier reports whether some axis does, for items of one channel.
func (s *Separable[T]) TakesFourier(shape ...int) bool {
	if s.routes.Make == nil {
		return false
	}
	r, err := s.routes.Get(shape, 1)
	return err == nil && len(r.long) > 0
}
