package asm

func flushedDifferenceScalar[T float](dst, x, y []T, floor T) (sum T) {
	for i, v := range x {
		difference := flushed(v-y[i], floor)
		dst[i] = difference
		sum += difference * difference
	}
	return sum
}

func flushedDistanceScalar[T float](x, y []T, floor T) (sum T) {
	for i, v := range x {
		difference := flushed(v-y[i], floor)
		sum += difference * difference
	}
	return sum
}

func weighted[T float](x, w T) T {
	if w > 0 {
		return w * x
	}
	return 0
}

func weightedDifferenceScalar[T float](dst, x, y, w []T, floor T) (sum T) {
	for i, v := range x {
		difference := flushed(weighted(v-y[i], w[i]), floor)
		dst[i] = difference
		sum += difference * difference
	}
	return sum
}

func weightedDistanceScalar[T float](x, y, w []T, floor T) (sum T) {
	for i, v := range x {
		difference := flushed(weighted(v-y[i], w[i]), floor)
		sum += difference * difference
	}
	return sum
}

func weighScalar[T float](dst, x, w []T) {
	for i, v := range x {
		dst[i] = weighted(v, w[i])
	}
}

func mirrorScalar[T float](dst, x []T) {
	for i, v := range x {
		dst[len(x)-1-i] = v
	}
}
