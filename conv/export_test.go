package conv

// ForceRoute makes f take one route for every shape.
func (f *Filter[T]) ForceRoute(fourier bool) *Filter[T] {
	f.tilings.Make = func(shape []int, channels int) (*tiling[T], error) {
		axes := f.geometry.axes(shape)
		if fourier {
			return f.fourierTiling(axes, fourierBox(axes), channels)
		}
		return newTiling[T](axes, directBox(axes, channels), channels), nil
	}
	return f
}

// TakesFourier reports the route for items of one channel.
func (f *Filter[T]) TakesFourier(shape ...int) bool {
	t, err := f.tilings.Get(shape, 1)
	return err == nil && t.plan != nil
}
