package asm

import (
	"math"

	"github.com/simdist/simdist/internal/base/isa"
)

// PanelRows returns how many rows [PanelProduct] and [Candidates] take at once.
// It divides the width of a panel.
func PanelRows(set isa.Set) int {
	switch set.Kind() {
	case isa.AVX2:
		return 4
	case isa.AVX512:
		return 8
	case isa.NEON:
		return 6
	}
	return 3
}

// PanelWidth returns how many vectors a panel holds.
func PanelWidth[T float](set isa.Set) int { return 3 * isa.Lanes[T](set) }

const panelRun = 64

func panelProductScalar[T float](dst, rows, columns []T, scale T) {
	for at := 0; at < len(columns); at += 3 * panelRun {
		for i := 0; i < len(dst)/3; i += 3 {
			var a0, a1, a2, b0, b1, b2, c0, c1, c2 T
			for k := at; k < min(at+3*panelRun, len(columns)); k += 3 {
				x, y := (*[3]T)(rows[k+i:]), (*[3]T)(columns[k:])
				a0, a1, a2 = a0+x[0]*y[0], a1+x[0]*y[1], a2+x[0]*y[2]
				b0, b1, b2 = b0+x[1]*y[0], b1+x[1]*y[1], b2+x[1]*y[2]
				c0, c1, c2 = c0+x[2]*y[0], c1+x[2]*y[1], c2+x[2]*y[2]
			}
			for j, sum := range [...]T{a0, a1, a2, b0, b1, b2, c0, c1, c2} {
				dst[3*i+j] += scale * sum
			}
		}
	}
}

func panelNormsScalar[T float](norms, partials []float64, panel []T) {
	w := len(norms)
	for j := range norms {
		var total, bound float64
		for at := 0; at < len(panel); at += w * panelRun {
			sum := 0.0
			for k := at + j; k < min(at+w*panelRun, len(panel)); k += w {
				sum += float64(panel[k]) * float64(panel[k])
				bound += sum
			}
			total += sum
			bound += total
		}
		norms[j], partials[j] = total, bound
	}
}

func panelRootsScalar[T float](dst []float64, stride int, sums []T, rowNorms, rowLimits, columnNorms, columnLimits []float64) (least float64) {
	for i, norm := range rowNorms {
		for j, other := range columnNorms {
			if square := norm + other + float64(sums[i*len(columnNorms)+j]); square > rowLimits[i]+columnLimits[j] {
				dst[i*stride+j] = math.Sqrt(square)
			} else {
				dst[i*stride+j], least = -1, -1
			}
		}
	}
	return least
}

func rowDistancesScalar[T float](dst, row, columns []T) {
	for j := range 3 {
		var sums [2]T
		for k := range len(columns) / 3 {
			difference := row[3*k] - columns[3*k+j]
			sums[k%2] += difference * difference
		}
		dst[j] = sums[0] + sums[1]
	}
}
