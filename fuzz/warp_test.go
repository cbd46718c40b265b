package fuzz

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/pairwise"
)

func FuzzWarpKernels(f *testing.F) {
	for n := range 80 {
		f.Add(uint64(n), uint8(n), n%3 != 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, n uint8, atEnd bool) {
		for _, set := range isa.Available() {
			checkWarpKernels[float32](t, set, testkit.Rand(seed), int(n)+1, atEnd)
			checkWarpKernels[float64](t, set, testkit.Rand(seed), int(n)+1, atEnd)
		}
	})
}

// checkWarpKernels holds each lane against the scalar twin, which FuzzDTW holds
// against the definition. Small whole numbers make every sum exact.
func checkWarpKernels[T grid.Float](t *testing.T, set isa.Set, rng *rand.Rand, n int, atEnd bool) {
	random := func(n int) []T {
		values := make([]T, n)
		for i := range values {
			values[i] = T(rng.IntN(30))
		}
		return testkit.Guarded(t, values, atEnd)
	}
	var scalar isa.Set
	lanes, height, channels := isa.Lanes[T](set), 1+rng.IntN(asm.WarpHeight(set)), 1+rng.IntN(3)
	span := n + height - 1
	below, least, above := random(n*lanes), random(lanes), random((n+1)*lanes)
	gate, x, y := random(rng.IntN(2)*(span+height-1)*lanes), random(channels*height), random(channels*span*lanes)
	asm.WarpStrip(set, below, least, above, gate, x, y, height, n, channels, height, span*lanes)
	for lane := range lanes {
		of := func(vectors []T) (values []T) {
			for i := lane; i < len(vectors); i += lanes {
				values = append(values, vectors[i])
			}
			return values
		}
		want := make([]T, n+1)
		asm.WarpStrip(scalar, want, want[n:], of(above), of(gate), x, of(y), height, n, channels, height, span)
		if got := append(of(below), least[lane]); !slices.Equal(got, want) {
			t.Fatalf("%v: WarpStrip of height %d, lane %d: got %v, want %v", set, height, lane, got, want)
		}
	}

	// The twin has one lane, and gates one cell: so the gates are open, or shut the last.
	gates := [2][]T{slices.Repeat([]T{T(math.Inf(-1))}, lanes), slices.Repeat([]T{T(math.Inf(-1))}, lanes)}
	scalarGates := [2][]T{gates[0][lanes-1:], gates[1][lanes-1:]}
	scalarGates[rng.IntN(2)][0] = T(math.Inf(rng.IntN(2) - 1))
	places, steps := (n/8+1)*lanes, 1+rng.IntN(5)
	got, size := random(2*places), places+steps
	want := slices.Clone(got)
	x, y = random(channels*size-1), random(channels*size)
	asm.WarpAntidiagonals(set, got[:places], got[places:], gates[0], gates[1], x, y, steps, channels, size, size)
	asm.WarpAntidiagonals(scalar, want[:places], want[places:], scalarGates[0], scalarGates[1], x, y, steps, channels, size, size)
	same := func(kernel string) {
		if !slices.Equal(got, want) {
			t.Errorf("%v: %s: got %v, want %v", set, kernel, got, want)
		}
	}
	same("WarpAntidiagonals")

	got = random(1 + n%asm.NarrowWidth(set))
	want, x, y = slices.Clone(got), random(n), random(n+len(got)-1)
	asm.WarpNarrow(set, got, x, y)
	asm.WarpNarrow(scalar, want, x, y)
	same("WarpNarrow")

	got = random(2 * (n + steps))
	want = slices.Clone(got)
	asm.WidenEnvelope(set, got, got[n+steps:], n, steps)
	asm.WidenEnvelope(scalar, want, want[n+steps:], n, steps)
	same("WidenEnvelope")

	low, high := random(n), random(n)
	got, want = random(n), random(n)
	asm.Project(set, got, x, low, high)
	asm.Project(scalar, want, x, low, high)
	same("Project")
	if a, b := asm.EnvelopeDistance(set, x, low, high), asm.EnvelopeDistance(scalar, x, low, high); a != b {
		t.Errorf("%v: EnvelopeDistance is %v, want %v", set, a, b)
	}
}

func FuzzDTW(f *testing.F) {
	for n := range 36 {
		f.Add(uint64(n), uint8(n), int8(n*n%19-3), n%2 == 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, length uint8, band int8, ragged bool) {
		var options metric.DTWOptions
		if band >= 0 {
			options.Band = new(int(band))
		}
		testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
			checkDTW(t, options, warpItems[float32](testkit.Rand(seed), int(length%64)+1, ragged, 1e25))
			checkDTW(t, options, warpItems[float64](testkit.Rand(seed), int(length%64)+1, ragged, 1e200))
		})
	})
}

// warpItems returns walks with offsets, spikes, constant stretches, duplicates
// and scales whose squares leave the range of T.
func warpItems[T grid.Float](rng *rand.Rand, length int, ragged bool, extreme float64) []grid.Grid[T] {
	items, channels := make([]grid.Grid[T], 1+rng.IntN(20)), 1+rng.IntN(3)
	scale, offset := []float64{1, 1, 1, 1e-8, extreme, 1 / extreme}[rng.IntN(6)], []float64{0, 0, 1e5}[rng.IntN(3)]
	for i := range items {
		n := length
		if ragged {
			n = 1 + rng.IntN(length)
		}
		items[i] = grid.New[T]([]int{n}, channels)
		level := 0.0
		for j := range items[i].Data {
			level += rng.NormFloat64() * float64(rng.IntN(2))
			items[i].Data[j] = T((offset + level) * scale)
		}
		switch rng.IntN(8) {
		case 0:
			items[i].Data[rng.IntN(n)] = T(1e9 * scale)
		case 1:
			items[i].Data[rng.IntN(n)] = T(1e-13 * scale)
		case 2:
			items[i] = items[rng.IntN(i+1)]
		}
	}
	if rng.IntN(4) == 0 { // all share a value that dwarfs their differences
		for _, item := range items {
			item.Data[0] = T(extreme)
		}
	}
	return items
}

func checkDTW[T grid.Float](t *testing.T, options metric.DTWOptions, items []grid.Grid[T]) {
	dtw, err := metric.NewDTW[T](options)
	if err != nil {
		t.Fatal(err)
	}
	matrix, err := pairwise.Matrix(t.Context(), dtw, items)
	if err != nil {
		t.Fatal(err)
	}
	for i, a := range items {
		for j, b := range items[:i+1] {
			got, err := dtw.Distance(a, b)
			if want := plainDTW(a, b, options.Band); err != nil || !testkit.Near(got, want, testkit.Tolerance[T](), 0) {
				t.Fatalf("%s against %s: got %v (%v), want %v", a.Describe(), b.Describe(), got, err, want)
			}
			checkAlignment(t, dtw, options.Band, a, b, got)
			if matrix.At(i, j) != got {
				t.Fatalf("%s against %s: %v in a matrix, %v alone", a.Describe(), b.Describe(), matrix.At(i, j), got)
			}
		}
	}
	index, err := pairwise.NewIndex(t.Context(), dtw, items)
	if err != nil {
		t.Fatal(err)
	}
	// With the radius on an entry, the bounds and abandoning must keep it.
	for i, query := range items {
		radius, want := matrix.At(i, len(items)/2), 0
		for j := range items {
			if matrix.At(i, j) <= radius {
				want++
			}
		}
		if found, err := index.Within(t.Context(), query, radius); err != nil || len(found) != want {
			t.Fatalf("%d items within %v (%v), want %d", len(found), radius, err, want)
		}
		ranked := make([]pairwise.Neighbor, len(items))
		for j := range ranked {
			ranked[j] = pairwise.Neighbor{Index: j, Distance: matrix.At(i, j)}
		}
		slices.SortStableFunc(ranked, func(a, b pairwise.Neighbor) int { return cmp.Compare(a.Distance, b.Distance) })
		k := min(1+i%4, len(items))
		if found, err := index.Nearest(t.Context(), query, k); err != nil || !slices.Equal(found, ranked[:k]) {
			t.Fatalf("the nearest are %v (%v), want %v", found, err, ranked[:k])
		}
	}
}

// checkAlignment wants a path that keeps the rules, and costs the distance.
func checkAlignment[T grid.Float](t *testing.T, dtw *metric.DTW[T], band *int, a, b grid.Grid[T], distance float64) {
	got, err := dtw.Align(t.Context(), a, b)
	n, m, last, cost := a.Shape[0], b.Shape[0], [2]int{-1, -1}, 0.0
	for k, cell := range got.Path {
		down, right := cell[0]-last[0], cell[1]-last[1]
		if min(down, right) < 0 || max(down, right) != 1 || min(cell[0], cell[1]) < 0 || !inBand(band, n, m, cell[0], cell[1]) {
			t.Fatalf("the path goes from %v to %v", last, cell)
		}
		last, cost = cell, math.Hypot(cost, got.Gaps[k])
	}
	if err != nil || last != [2]int{n - 1, m - 1} || got.Distance != distance || !testkit.Near(cost, distance, testkit.Tolerance[T](), 0) {
		t.Fatalf("a path to %v costs %v and claims %v (%v), want %v", last, cost, got.Distance, err, distance)
	}
}

func inBand(band *int, n, m, i, j int) bool {
	return band == nil || i-j <= *band+max(n-m, 0) && j-i <= *band+max(m-n, 0)
}

// plainDTW fills the whole table with distances, whose squares it never forms.
func plainDTW[T grid.Float](a, b grid.Grid[T], band *int) float64 {
	n, m, width := a.Shape[0], b.Shape[0], a.NumChannels()
	table := make([][]float64, n+1)
	for i := range table {
		table[i] = slices.Repeat([]float64{math.Inf(1)}, m+1)
	}
	table[0][0] = 0
	for i := range n {
		for j := range m {
			if !inBand(band, n, m, i, j) {
				continue
			}
			d := min(table[i][j], table[i][j+1], table[i+1][j])
			for c := range width {
				d = math.Hypot(d, float64(a.Data[i*width+c])-float64(b.Data[j*width+c]))
			}
			table[i+1][j+1] = d
		}
	}
	return table[n][m]
}
