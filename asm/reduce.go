package asm

import "math"

// powersOfTwo holds 2^(i/256).
var powersOfTwo = func() (table [256]float64) {
	for i := range table {
		table[i] = math.Exp2(float64(i) / 256)
	}
	return table
}()

// exp2 returns 2^x, or 0 where that would be denormal in T. It is several times
// as fast as math.Exp2, which handles cases that a kernel never meets.
func exp2[T float](x T) T {
	if x <= -1022 || single[T]() && x <= -126 {
		return 0
	}
	const rounder = 0x1.8p44 // its last bit is worth 1/256
	rounded := float64(x) + rounder
	steps, r := math.Float64bits(rounded), (float64(x)-(rounded-rounder))*math.Ln2
	entry := powersOfTwo[steps%256]
	power := entry + entry*(r+r*r*(1.0/2+r*(1.0/6+r*(1.0/24))))
	return T(math.Float64frombits(math.Float64bits(power) + steps/256<<52))
}

func tileGaussiansScalar[T float](rows, columns, tile, bias []T, skew int, rate T) {
	for i := range len(tile) / tileWidth {
		var sum T
		for l, entry := range tile[i*tileWidth:][:tileWidth] {
			term := exp2(rate*entry + bias[l])
			columns[i*skew+l], sum = columns[i*skew+l]+term, sum+term
		}
		rows[i] += sum
	}
}

func tileLadderScalar[T float](rows, columns, tile []T, skew, rungs, rowStep, columnStep int, rate T) {
	for i := range len(tile) / tileWidth {
		var terms [tileWidth]T
		for l, entry := range tile[i*tileWidth:][:tileWidth] {
			terms[l] = exp2(rate * entry)
		}
		for rung := rungs - 1; rung >= 0; rung-- {
			rows[rung*rowStep+i] += (terms[0] + terms[1]) + (terms[2] + terms[3])
			for l, term := range terms {
				columns[rung*columnStep+i*skew+l] += term
				terms[l] = fourthPower(term)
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

func quantileScalar(x []float64, split, count int, first, second, target float64) (greatest float64) {
	for _, own := range x {
		below := 0.0
		for j, other := range x[:count] {
			if math.Abs(other) < math.Abs(own) && j < split {
				below += first
			} else if math.Abs(other) < math.Abs(own) {
				below += second
			}
		}
		if below <= target {
			greatest = max(greatest, math.Abs(own))
		}
	}
	return greatest
}

func bisectQuantileScalar(x, y []float64, first, second, wanted float64) float64 {
	low, high := uint64(0), math.Float64bits(math.Inf(1))
	for low < high {
		pivot, mass, under, over := high-(high-low)/2, 0.0, low, high
		for list, values := range [][]float64{x, y} {
			for _, v := range values {
				if bits := math.Float64bits(math.Abs(v)); bits < pivot {
					under = max(under, bits)
				} else {
					mass, over = mass+[]float64{first, second}[list], min(over, bits)
				}
			}
		}
		if mass < wanted {
			high = under
		} else {
			low = over
		}
	}
	return math.Float64frombits(low)
}
