package asm

import "math"

// exp2 returns 2^x, or 0 where that would be denormal in T.
func exp2[T float](x T) T {
	if x <= -1022 || single[T]() && x <= -126 {
		return 0
	}
	whole := math.RoundToEven(float64(x))
	return T(math.Exp((float64(x)-whole)*math.Ln2) * math.Float64frombits(uint64(whole+1023)<<52))
}

func tileGaussiansScalar[T float](rows, columns, tile []T, skew int, rate T) {
	tileLadderScalar(rows, columns, tile, skew, 1, 0, 0, rate)
}

func tileLadderScalar[T float](rows, columns, tile []T, skew, rungs, rowStep, columnStep int, rate T) {
	floor := T(math.Ldexp(1, -255)) // of the terms whose fourth power is normal
	if single[T]() {
		floor = 0x1p-31
	}
	for i := range len(tile) / tileWidth {
		var terms [tileWidth]T
		for l, entry := range tile[i*tileWidth:][:tileWidth] {
			terms[l] = exp2(rate * entry)
		}
		for rung := rungs - 1; rung >= 0; rung-- {
			rows[rung*rowStep+i] += (terms[0] + terms[1]) + (terms[2] + terms[3])
			for l, term := range terms {
				columns[rung*columnStep+i*skew+l] += term
				if term < floor {
					term = 0
				}
				terms[l] = (term * term) * (term * term)
			}
		}
	}
}

func firstBelowScalar[T float](x []T, limit T) int {
	for i, v := range x {
		if v < limit {
			return i
		}
	}
	return len(x)
}

func tileMinimaScalar[T float](rows, columns, tile []T, skew int) {
	for k, entry := range tile {
		i := k / tileWidth
		if entry < rows[i] {
			rows[i] = entry
		}
		if j := i*skew + k%tileWidth; entry < columns[j] {
			columns[j] = entry
		}
	}
}

// A vector of one lane is folded already.
func foldSumsScalar[T float]([]T)   {}
func foldMinimaScalar[T float]([]T) {}

func drainScalar[T float](dst []float64, src []T) {
	for i := range dst {
		dst[i], src[i] = dst[i]+float64(src[i]), 0
	}
}

func addToScalar(dst, src []float64) {
	for i := range dst {
		dst[i] += src[i]
	}
}

func lowerToScalar(dst, src []float64) {
	for i := range dst {
		dst[i] = min(dst[i], src[i])
	}
}
