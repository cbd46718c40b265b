package asm

import "math"

func factorAt[T float](factors []T, k int) T {
	if len(factors) == 0 {
		return 1
	}
	return factors[k]
}

func panelDistancesScalar[T float](dst, x, y, factors []T) {
	n := len(y)/tileWidth - 2
	for i := range len(dst) / tileWidth {
		v := y[n*tileWidth:][:tileWidth]
		s0, s1, s2, s3 := v[0], v[1], v[2], v[3]
		for k := range n {
			u, v, f := x[k*tileWidth+i], y[k*tileWidth:][:tileWidth], factorAt(factors, k)
			a, b, c, d := (u-v[0])*f, (u-v[1])*f, (u-v[2])*f, (u-v[3])*f
			s0, s1, s2, s3 = s0+a*a, s1+b*b, s2+c*c, s3+d*d
		}
		row := dst[i*tileWidth:][:tileWidth]
		row[0], row[1], row[2], row[3] = s0, s1, s2, s3
	}
}

func panelProductsScalar[T float](dst, x, y []T) {
	norms := len(y) - tileWidth
	for i := range len(dst) / tileWidth {
		var s0, s1, s2, s3 T
		for k := 0; k < norms-tileWidth; k += tileWidth {
			u, v := x[k+i], y[k:][:tileWidth]
			s0, s1, s2, s3 = s0+u*v[0], s1+u*v[1], s2+u*v[2], s3+u*v[3]
		}
		for l, sum := range [tileWidth]T{s0, s1, s2, s3} {
			dst[i*tileWidth+l] = (x[norms+i] + y[norms+l]) - 2*sum
		}
	}
}

func standardizePanelScalar(values []float64, width int, count, least float64) {
	for l, first := range values[:width] {
		var mean, scatter, scale float64
		for k := l; k < len(values); k += width {
			values[k] -= first
			mean += values[k]
		}
		mean /= count
		for k := l; k < len(values); k += width {
			values[k] -= mean
			scatter += values[k] * values[k]
		}
		if scatter >= least {
			scale = math.Sqrt(count / scatter)
		}
		for k := l; k < len(values); k += width {
			values[k] *= scale
		}
	}
}

func weighPanelScalar[T float](dst []T, src, factors []float64, width, pitch int) {
	for l := range width {
		var norm float64
		for k, factor := range factors {
			v := factor * src[k*width+l]
			dst[k*pitch+l], norm = T(v), norm+v*v
		}
		end := len(factors)*pitch + l
		dst[end+pitch] = T(norm + float64(dst[end]))
	}
}

func joinMomentsScalar(contrasts, values, means, scatters, otherMeans, otherScatters []float64, shift int, share, root float64) {
	for i := range contrasts {
		gap := (values[i+shift] - values[i]) + (otherMeans[i+shift] - means[i])
		contrasts[i] = gap * root
		scatters[i] += otherScatters[i+shift] + contrasts[i]*contrasts[i]
		means[i] += gap * share
	}
}
