package asm

func fftRealButterfliesScalar[T float](dst, src, weights []T, rows, n, front, dstPitch, srcPitch int) {
	for i := range rows {
		to, from := dst[i*dstPitch:], src[i*srcPitch:]
		for k := range front {
			z, y := numberAt(from, 2*k), numberAt(from, 2*(n-1-k))
			d := z.minus(y.conjugate()).times(numberAt(weights, 2*k))
			y.minus(d.conjugate()).put(to, 2*(n-1-k))
			z.plus(d).put(to, 2*k)
		}
	}
}

func fftRealSpectrumScalar[T float](dst, src, weights []T) {
	n := len(src) / 2
	for k := range n / 2 {
		z, y := numberAt(src, 2*k), numberAt(src, 2*((n-k)%n))
		d := z.minus(y.conjugate()).times(numberAt(weights, 2*k))
		y.minus(d.conjugate()).put(dst, 2*(n-k))
		z.plus(d).put(dst, 2*k)
	}
	numberAt(src, n).conjugate().put(dst, n)
}

func fftInterleaveScalar[T float](z, x, y []T, rows, n, xPitch, yPitch int) {
	for i := range rows {
		for j := range n {
			number[T]{x[i*xPitch+j], y[i*yPitch+j]}.put(z, 2*(i*n+j))
		}
	}
}

func fftDeinterleaveScalar[T float](z, x, y []T, rows, n, xPitch, yPitch int) {
	for i := range rows {
		for j := range n {
			x[i*xPitch+j], y[i*yPitch+j] = z[2*(i*n+j)], z[2*(i*n+j)+1]
		}
	}
}

func dctSplitScalar[T float](z, x, y []T, rows, n, xPitch, yPitch int) {
	for i := range rows {
		for j := range n {
			x[i*xPitch+j], y[i*yPitch+n-1-j] = z[2*(i*n+j)], z[2*(i*n+j)+1]
		}
	}
}

func dctMergeScalar[T float](z, x, y []T, rows, n, xPitch, yPitch int) {
	for i := range rows {
		for j := range n {
			number[T]{x[i*xPitch+j], y[i*yPitch+n-1-j]}.put(z, 2*(i*n+j))
		}
	}
}

func fftSeparateScalar[T float](z, x, y []T, rows, n, xPitch, yPitch int) {
	for i := range rows {
		z, x, y := z[2*n*i:], x[i*xPitch:], y[i*yPitch:]
		x[0], x[1], y[0], y[1] = z[0], 0, z[1], 0
		for k := 2; k < n; k += 2 {
			near, far := numberAt(z, k).scaled(0.5), numberAt(z, 2*n-k).conjugate().scaled(0.5)
			near.plus(far).put(x, k)
			near.minus(far).timesI(-1).put(y, k)
		}
	}
}

func fftCombineScalar[T float](z, x, y []T, rows, n, xPitch, yPitch int) {
	for i := range rows {
		z, x, y := z[2*n*i:], x[i*xPitch:], y[i*yPitch:]
		z[0], z[1] = x[0], y[0]
		for k := 2; k < n; k += 2 {
			first, second := numberAt(x, k), numberAt(y, k).timesI(1)
			first.plus(second).put(z, k)
			first.minus(second).conjugate().put(z, 2*n-k)
		}
	}
}
