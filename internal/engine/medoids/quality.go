package medoids

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine"
)

// Silhouette is that of package pairwise (Rousseeuw, 1987).
func (t Table) Silhouette(assignments []int) (float64, error) {
	if len(assignments) != t.n {
		return 0, fmt.Errorf("there are %d assignments for %d items: give one for each", len(assignments), t.n)
	}
	clusters, counts := number(assignments)
	if len(counts) < 2 {
		return 0, fmt.Errorf("all %d items are in one cluster: the silhouette needs at least 2", t.n)
	}
	return t.silhouette(clusters, counts), nil
}

func (t Table) silhouette(clusters, counts []int) float64 {
	sums, total := make([]float64, len(counts)*stripWidth), 0.0
	for strip := range num.CeilDiv(t.n, stripWidth) {
		columns := engine.NthSpan(strip, stripWidth, t.n)
		clear(sums)
		t.eachPiece(columns, func(rows engine.Span, piece []float64) {
			for r, cluster := range clusters[rows.Start:rows.End] {
				floats.Add(sums[cluster*stripWidth:][:stripWidth], piece[r*stripWidth:][:stripWidth])
			}
		})
		for c, own := range clusters[columns.Start:columns.End] {
			total += silhouetteOf(own, counts, sums[c:], stripWidth)
		}
	}
	return total / float64(t.n)
}

// silhouetteOf scores an item whose distances to cluster c add up to sums[c*stride].
func silhouetteOf(own int, counts []int, sums []float64, stride int) float64 {
	if counts[own] == 1 {
		return 0
	}
	a, b := sums[own*stride]/float64(counts[own]-1), math.Inf(1)
	for c, count := range counts {
		if c != own {
			b = min(b, sums[c*stride]/float64(count))
		}
	}
	if a == b {
		return 0
	}
	return (b - a) / max(a, b)
}

// MatchingErrors is that of package pairwise.
func MatchingErrors(assignments []int, labels []string) (int, error) {
	if len(assignments) != len(labels) {
		return 0, fmt.Errorf("there are %d assignments and %d labels: give one of each for every item", len(assignments), len(labels))
	}
	rows, rowCounts := number(assignments)
	columns, columnCounts := number(labels)
	height, width := len(rowCounts), len(columnCounts)
	if height > width {
		rows, columns, height, width = columns, rows, width, height
	}
	shared := make([][]int, height)
	for r := range shared {
		shared[r] = make([]int, width)
	}
	for i, r := range rows {
		shared[r][columns[i]]++
	}
	return len(labels) - heaviestMatching(shared, width), nil
}

// number replaces values by 0, 1, 2… in order of appearance, and counts each.
func number[V comparable](values []V) (numbers, counts []int) {
	seen := make(map[V]int)
	numbers = make([]int, len(values))
	for i, v := range values {
		n, ok := seen[v]
		if !ok {
			n, seen[v] = len(counts), len(counts)
			counts = append(counts, 0)
		}
		numbers[i] = n
		counts[n]++
	}
	return numbers, counts
}

// heaviestMatching returns the greatest weight of a matching that gives each row
// its own column, of which there are width ≥ len(weights). It is the Hungarian
// method: each row joins along a shortest augmenting path.
func heaviestMatching(weights [][]int, width int) (total int) {
	rowPrice, columnPrice := make([]int, len(weights)), make([]int, width+1)
	rowOf := slices.Repeat([]int{-1}, width+1) // the extra column holds the row that joins
	via := make([]int, width)
	for joining := range weights {
		slack, reached := slices.Repeat([]int{math.MaxInt}, width), make([]bool, width+1)
		column := width
		for rowOf[width] = joining; rowOf[column] >= 0; {
			reached[column] = true
			row, next := rowOf[column], -1
			for c, weight := range weights[row] {
				if reached[c] {
					continue
				}
				if s := -weight - rowPrice[row] - columnPrice[c]; s < slack[c] {
					slack[c], via[c] = s, column
				}
				if next < 0 || slack[c] < slack[next] || slack[c] == slack[next] && rowOf[c] < 0 {
					next = c
				}
			}
			step := slack[next]
			for c := range reached {
				if reached[c] {
					rowPrice[rowOf[c]] += step
					columnPrice[c] -= step
				} else {
					slack[c] -= step
				}
			}
			column = next
		}
		for ; column != width; column = via[column] {
			rowOf[column] = rowOf[via[column]]
		}
	}
	for c, row := range rowOf[:width] {
		if row >= 0 {
			total += weights[row][c]
		}
	}
	return total
}
