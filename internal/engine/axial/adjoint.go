package axial

import (
	"math"
	"slices"

	"github.com/simdist/simdist/internal/base/num"
)

// A plan only streams forwards, and the transpose of a recurrence runs backwards.
// So Aᵀ is applied as J·(JAᵀJ)·J, where J reads an axis from its end. On all axes
// at once, J just reverses the item's values.

// mirroredTranspose returns JAᵀJ for a map A other than a valid Toeplitz one.
func mirroredTranspose(m Map) Map {
	switch m := m.(type) {
	case Recurrence:
		m.transposed = true
		return m
	case Toeplitz:
		if out, _ := m.dims(); m.Step == 1 {
			return Toeplitz{N: out, Step: 1, Taps: m.Taps, Valid: true}
		}
		return mirroredBand(m.Band(), m.N, 0)
	case Periodic:
		if b, ok := m.Map.(Band); ok {
			return mirroredBand(b, m.N, m.Lead)
		}
		return m // a circulant matrix is its own
	}
	return mirroredBand(m.(Band), m.(Band).N, 0)
}

// mirroredBand is mirroredTranspose for a band whose column j stands for position
// j − lead of a period of n. Its rows repeat with that period too, so an entry
// that has gone round once belongs to a row one round away.
func mirroredBand(b Band, n, lead int) Map {
	out := len(b.Rows)
	entries := func(yield func(row, column int, weight float64)) {
		for j, row := range b.Rows {
			for k, weight := range row.Weights {
				position := num.Mod(row.Start+k-lead, n)
				rounds := (row.Start + k - lead - position) / n
				yield(n-1-position, out-1-j+rounds*out, weight)
			}
		}
	}
	starts, ends := slices.Repeat([]int{math.MaxInt}, n), slices.Repeat([]int{math.MinInt}, n)
	entries(func(row, column int, _ float64) {
		starts[row], ends[row] = min(starts[row], column), max(ends[row], column+1)
	})
	first, end := min(slices.Min(starts), 0), max(slices.Max(ends), out)
	t := Band{N: end - first, Rows: make([]Row, n)}
	for i := range t.Rows {
		if starts[i] > ends[i] {
			starts[i], ends[i] = 0, 1
		}
		t.Rows[i] = Row{starts[i] - first, make([]float64, ends[i]-starts[i])}
	}
	entries(func(row, column int, weight float64) { t.Rows[row].Weights[column-starts[row]] = weight })
	if t.N == out {
		return t
	}
	return Periodic{N: out, Lead: -first, Map: t}
}
