package fuzz

import (
	"math"
	"slices"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

func FuzzLines(f *testing.F) { fuzzTwins(f, checkLines[float32], checkLines[float64]) }

func checkLines[T float32 | float64](c twin[T]) {
	lines, width, planes := 1+c.IntN(4), c.lanes*(1+c.IntN(9)), 1+c.IntN(5)
	dst, pitch := c.matrix(lines, width, 0)
	xPlane, yPlane := c.IntN(20), c.IntN(20)
	x, xPitch := c.matrix(lines, width, (planes-1)*xPlane)
	y, yPitch := c.matrix(lines, width, (planes-1)*yPlane)
	factors := c.values(planes * c.IntN(2))
	c.agree("LineSquares", 0, func(set isa.Set) {
		asm.LineSquares(set, dst, x, y, factors, lines, width, pitch, xPitch, yPitch, planes, xPlane, yPlane)
	}, dst)
	c.agree("LineProducts", 0, func(set isa.Set) {
		asm.LineProducts(set, dst, x, y, lines, width, pitch, xPitch, yPitch, planes, xPlane, yPlane)
	}, dst)

	offsets := c.Perm(12)[:max(planes+1-c.IntN(2), 2)]
	offsets = offsets[:min(len(offsets), 5)]
	src, srcPitch := c.matrix(lines, width, slices.Max(offsets))
	c.agree("LineSums", 0, func(set isa.Set) { asm.LineSums(set, dst, src, offsets, lines, width, pitch, srcPitch) }, dst)
	if len(offsets) <= 3 {
		c.agree("LineCovariances", 0, func(set isa.Set) {
			asm.LineCovariances(set, dst, src, x, y, offsets, lines, width, pitch, srcPitch, xPitch, yPitch, xPlane, yPlane)
		}, dst)
	}
	for fresh := range 2 {
		c.agree("LineDistances", 0, func(set isa.Set) {
			asm.LineDistances(set, dst, src, x, y, lines, width, pitch, srcPitch, xPitch, yPitch, (planes-1)*xPlane, (planes-1)*yPlane, fresh)
		}, dst)
	}

	tile, lane := c.values(lines*width), c.IntN(c.lanes+1)
	want := slices.Clone(tile)
	for i := range want {
		if i%width >= width-c.lanes+lane {
			want[i] = T(math.Inf(1))
		}
	}
	asm.PadLines(c.set, tile, lines, width, T(lane))
	c.expect("PadLines", tile, want, 0)

	rowPitch, columnPitch := c.IntN(width+2), c.IntN(width+2) // so that lines may share their sums
	rows, columns := c.values((lines-1)*rowPitch+width), c.values((lines-1)*columnPitch+width)
	c.agree("LineGaussians", 100*testkit.Epsilon[T](), func(set isa.Set) {
		asm.LineGaussians(set, rows, columns, tile, lines, width, rowPitch, columnPitch, -0.3, -1.5)
	}, rows, columns)
}

func FuzzPanels(f *testing.F) {
	fuzzTwins(f, checkPanels[float32], func(c twin[float64]) {
		checkPanels(c)
		checkMoments(c)
	})
}

func checkPanels[T float32 | float64](c twin[T]) {
	n, width := 1+c.IntN(12), 4*c.lanes
	x, y, factors := c.values((n+2)*width), c.values((n+2)*width), c.values(n*c.IntN(2))
	dst := c.values(4 * (1 + c.IntN(c.lanes)) * width)
	distances, products := make([]T, len(dst)), make([]T, len(dst))
	for at := range dst {
		i, l := at/width, at%width
		distances[at], products[at] = y[n*width+l], x[(n+1)*width+i]+y[(n+1)*width+l]
		for k := range n {
			difference := x[k*width+i] - y[k*width+l]
			if len(factors) > 0 {
				difference *= factors[k]
			}
			distances[at] += difference * difference
			products[at] -= 2 * x[k*width+i] * y[k*width+l]
		}
	}
	asm.PanelDistances(c.set, dst, x, y, factors)
	c.expect("PanelDistances", dst, distances, 0)
	asm.PanelProducts(c.set, dst, x, y)
	c.expect("PanelProducts", dst, products, 0)

	sums, tile := c.values((1+c.IntN(4))*width), c.values(n*width)
	want := slices.Clone(sums)
	for i := range tile {
		tile[i] = square(tile[i])
		for at, rate := len(sums)-width+i%width, -0.1; at >= 0; at, rate = at-width, 4*rate {
			want[at] += T(math.Exp2(rate * float64(tile[i])))
		}
	}
	asm.StripGaussians(c.set, sums, tile, -0.1)
	c.expect("StripGaussians", sums, want, 1000*testkit.Epsilon[T]())

	wide := twin[float64]{Rand: c.Rand, t: c.t, atEnd: c.atEnd}
	width = 4 * isa.Lanes[float64](c.set) * (1 + c.IntN(3))
	src, weights := wide.values(n*width), wide.values(n)
	panel, pitch := c.matrix(n+2, width, 0)
	c.agree("WeighPanel", 0, func(set isa.Set) { asm.WeighPanel(set, panel, src, weights, width, pitch) }, panel)
}

func checkMoments(c twin[float64]) {
	rows, width := 1+c.IntN(9), 4*c.lanes*(1+c.IntN(3))
	panel := c.values(rows * width)
	c.agree("StandardizePanel", 1e-14, func(set isa.Set) { asm.StandardizePanel(set, panel, width, float64(rows), 1e-9) }, panel)

	n, shift := 1+c.IntN(70), 1+c.IntN(20)
	contrasts, values, means, scatters := c.values(n), c.values(n+shift), c.values(n+shift), c.values(n+shift)
	for _, other := range [][2][]float64{{means, scatters}, {c.values(n + shift), c.values(n + shift)}} {
		c.agree("JoinMoments", 0, func(set isa.Set) {
			asm.JoinMoments(set, contrasts, values, means, scatters, other[0], other[1], shift, 0.25, 1.5)
		}, contrasts, means, scatters)
	}

	x, deviation := c.values(n), []float64{0}
	c.agree("Standardize", 1e-14, func(set isa.Set) {
		deviation[0] = asm.Standardize(set, contrasts, x, float64(n), float64(n%isa.Lanes[float64](set)))
	}, contrasts, deviation)
}

func FuzzStream(f *testing.F) {
	fuzzTwins(f, func(twin[float32]) {}, func(c twin[float64]) {
		n, least := c.lanes*(1+c.IntN(12)), []float64{0}
		totals, base, sums, entering, leaving, terms := c.values(n), c.values(n), c.values(n), c.values(n), c.values(n), c.values(4*n)
		if c.IntN(2) == 0 {
			base = totals
		}
		c.agree("StepCovariances", 0, func(set isa.Set) {
			least[0] = asm.StepCovariances(set, totals, base, sums, terms, 2, -3, 0.5, 1.5)
		}, totals, sums, least)
		c.agree("StepSquares", 1e-13, func(set isa.Set) {
			least[0] = asm.StepSquares(set, totals, base, sums, entering, leaving, 2, -1)
		}, totals, sums, least)
	})
}

// FuzzPrefetch finds any write, and any fault beside the slice.
func FuzzPrefetch(f *testing.F) { fuzzTwins(f, checkPrefetch[float32], checkPrefetch[float64]) }

func checkPrefetch[T float32 | float64](c twin[T]) {
	for _, x := range [][]T{nil, c.values(c.IntN(300))} {
		c.agree("Prefetch", 0, func(set isa.Set) { asm.Prefetch(set, x) }, x)
	}
}
