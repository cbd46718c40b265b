package asm

import "math"

func stepSquaresScalar(totals, base, sums, entering, leaving []float64, x, old float64) float64 {
	least := math.Inf(1)
	for j := range totals {
		gained, lost := x-entering[j], old-leaving[j]
		sums[j] = max(min(sums[j]+gained*gained, 0x1p1000)*(1-0x1p-49)-0x1p-1000-lost*lost, 0)
		totals[j] = base[j] + sums[j]
		least = min(least, totals[j])
	}
	return least
}

func stepCovariancesScalar(totals, base, sums, terms []float64, u, v, w, scale float64) float64 {
	least, n := math.Inf(1), len(totals)
	for j := range totals {
		sums[j] = sums[j] + u*terms[j] + v*terms[n+j] + w*terms[2*n+j]
		totals[j] = base[j] - scale*terms[3*n+j]*sums[j]
		least = min(least, totals[j])
	}
	return least
}
