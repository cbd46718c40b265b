package fuzz

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/testkit"
)

// FuzzTiles runs the kernels that fill and reduce tiles of window distances.
// Its values are small whole numbers, so that any order of summing is exact.
func FuzzTiles(f *testing.F) {
	rng, cases := testkit.Rand(5), 60
	if testing.Short() {
		cases = 10
	}
	for i := range cases {
		f.Add(uint64(i), uint8(i), uint8(rng.IntN(20)), i%4 != 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, rows, window uint8, atEnd bool) {
		for _, set := range isa.Available() {
			checkTiles[float32](t, set, seed, 1+int(rows%100), 1+int(window%40), atEnd)
			checkTiles[float64](t, set, seed, 1+int(rows%100), 1+int(window%40), atEnd)
		}
	})
}

// A tileCase is a tile of rows that are four vectors wide.
type tileCase[T grid.Float] struct {
	*testing.T
	set                        isa.Set
	rng                        *rand.Rand
	lanes, width, rows, window int
	atEnd                      bool
}

func checkTiles[T grid.Float](t *testing.T, set isa.Set, seed uint64, rows, window int, atEnd bool) {
	lanes := isa.Lanes[T](set)
	c := tileCase[T]{t, set, testkit.Rand(seed), lanes, 4 * lanes, rows, window, atEnd}
	c.checkSquares()
	c.checkCorrelations()
	c.checkSums()
	for skew := range 2 {
		c.checkReductions(skew)
	}
	c.checkJoins()
	c.checkQuantile()
}

// values returns n whole numbers from −3 to 3, against a guard page.
func (c tileCase[T]) values(n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(c.rng.IntN(7) - 3)
	}
	return testkit.Guarded(c, values, c.atEnd)
}

func (c tileCase[T]) filled(n int, value T) []T {
	return testkit.Guarded(c, slices.Repeat([]T{value}, n), c.atEnd)
}

// tile returns the sum over k < terms of term(i, l, k), for entry l of row i.
func (c tileCase[T]) tile(rows, terms int, term func(i, l, k int) T) []T {
	tile := make([]T, rows*c.width)
	for at := range tile {
		for k := range terms {
			tile[at] += term(at/c.width, at%c.width, k)
		}
	}
	return tile
}

func (c tileCase[T]) same(kernel string, got, want []T) {
	if !slices.Equal(got, want) {
		c.Helper()
		c.Fatalf("%v, %T: %s of %d rows, window %d:\n got %v\nwant %v", c.set, T(0), kernel, c.rows, c.window, got, want)
	}
}

func square[T grid.Float](v T) T { return v * v }

func (c tileCase[T]) checkSquares() {
	reach, dst := c.rows+c.window-1, c.values(c.rows*c.width)
	x, y := c.values(reach), c.values(reach+c.width-1)
	want := c.tile(c.rows, c.window, func(i, l, k int) T { return square(x[i+k] - y[i+l+k]) })
	asm.SlideSquares(c.set, dst, x, y, c.window)
	c.same("SlideSquares", dst, want)
	c.checkMinima("MinSquaredDistances", want, 1, func(rows, columns []T) {
		asm.MinSquaredDistances(c.set, rows, columns, c.values(min(c.rows, c.window)*c.width), x, y, c.window)
	})
	c.checkTotals("SumSquareGaussians", want, func(totals, sums []T, rate T) {
		asm.SumSquareGaussians(c.set, totals, sums, x, y, c.rows, c.window, rate)
	})
	c.checkCollected("CollectSquares", want, 1, func(found, rows, columns, sums []T) {
		asm.CollectSquares(c.set, found, rows, columns, sums, x, y, c.window)
	})
	for skew := range 2 {
		c.checkCollected("CollectEntries", want, skew, func(found, rows, columns, _ []T) {
			asm.CollectEntries(c.set, found, rows, columns, dst, skew)
		})
	}

	channels, xPlane, yPlane := 1+c.window%5, c.rng.IntN(50), c.rng.IntN(50)
	x, y = c.values((channels-1)*xPlane+c.rows), c.values((channels-1)*yPlane+c.rows+c.width-1)
	asm.ChannelSquares(c.set, dst, x, y, channels, xPlane, yPlane)
	c.same("ChannelSquares", dst, c.tile(c.rows, channels, func(i, l, k int) T { return square(x[i+k*xPlane] - y[i+l+k*yPlane]) }))
}

// checkCorrelations has planes of values, means, scales and norms, each of
// which describes a window at its last value.
func (c tileCase[T]) checkCorrelations() {
	const norms, size = 3, 5
	last, plane := c.window-1, c.rows+2*c.window+c.width
	x, y := c.values(norms*plane+c.rows+last), c.values(norms*plane+c.rows+last+c.width-1)
	pivot := func(i int) int { return i/c.window*c.window + last }
	products := c.tile(c.rows, c.window, func(i, l, k int) T { return (x[i+k] - x[pivot(i)]) * (y[i+l+k] - y[pivot(i)+l]) })
	distances := func(base func(i, l int) T) []T {
		return c.tile(c.rows, 1, func(i, l, _ int) T {
			a, b := i+last, i+l+last
			u, v := x[a]+x[plane+a]-x[pivot(i)], y[b]+y[plane+b]-y[pivot(i)+l]
			return base(i, l) - (products[i*c.width+l]-size*u*v)*x[2*plane+a]*y[2*plane+b]
		})
	}
	fromNorms := distances(func(i, l int) T { return x[norms*plane+i+last] + y[norms*plane+i+l+last] })
	fromTwice := distances(func(int, int) T { return 2 * size })

	sums := c.values(len(products))
	asm.SlideProducts(c.set, sums, x, y, x, y, c.window)
	c.same("SlideProducts", sums, products)
	start := c.values(len(products))
	c.checkTotals("SumCorrelationGaussians of a tile", distances(func(i, l int) T { return start[i*c.width+l] }), func(totals, sums []T, rate T) {
		asm.SumCorrelationGaussians(c.set, totals, sums, start, x, y, c.rows, c.window, plane, plane, 0, size, rate)
	})
	for at, want := range map[int][]T{norms: fromNorms, 0: fromTwice} {
		dst := c.filled(len(want), 2*size)
		asm.Correlate(c.set, dst, sums, x[last:], y[last:], x, y, c.window, plane, plane, at, size)
		c.same("Correlate", dst, want)
		dst = c.filled(len(want), 2*size)
		asm.SlideCorrelations(c.set, dst, c.values(len(want)), x, y, c.window, plane, plane, at, size)
		c.same("SlideCorrelations", dst, want)
		c.checkMinima("MinCorrelationDistances", want, 1, func(rows, columns []T) {
			asm.MinCorrelationDistances(c.set, rows, columns, c.values(min(c.rows, c.window)*c.width), x, y, c.window, plane, plane, at, size)
		})
		c.checkTotals("SumCorrelationGaussians", want, func(totals, sums []T, rate T) {
			asm.SumCorrelationGaussians(c.set, totals, sums, nil, x, y, c.rows, c.window, plane, plane, at, size, rate)
		})
		c.checkCollected("CollectCorrelations", want, 1, func(found, rows, columns, sums []T) {
			asm.CollectCorrelations(c.set, found, rows, columns, sums, x, y, c.window, plane, plane, at, size)
		})
	}
}

func (c tileCase[T]) checkSums() {
	step, weights := c.width+c.rng.IntN(9), c.values(c.window)
	terms := c.values((c.rows+c.window-2)*step + c.width)
	gathered := func(rows []T) []T { return c.tile(c.rows, 1, func(i, l, _ int) T { return rows[i*step+l] }) }

	rows := testkit.Guarded(c, terms, c.atEnd)
	asm.SlideSums(c.set, rows, step, c.rows, c.window)
	c.same("SlideSums", gathered(rows), c.tile(c.rows, c.window, func(i, l, k int) T { return terms[(i+k)*step+l] }))
	copy(rows, terms)
	asm.WeighSums(c.set, rows, weights, step, c.rows)
	c.same("WeighSums", gathered(rows), c.tile(c.rows, c.window, func(i, l, k int) T { return weights[k] * terms[(i+k)*step+l] }))
}

// join joins a tile's entries by row and by column, from a start.
func (c tileCase[T]) join(tile []T, skew int, start T, with func(result, entry T) T) (rows, columns []T) {
	rows, columns = slices.Repeat([]T{start}, c.rows), slices.Repeat([]T{start}, (c.rows-1)*skew+c.width)
	for at, entry := range tile {
		i, j := at/c.width, at/c.width*skew+at%c.width
		rows[i], columns[j] = with(rows[i], entry), with(columns[j], entry)
	}
	return rows, columns
}

func (c tileCase[T]) checkMinima(kernel string, tile []T, skew int, lower func(rows, columns []T)) {
	const start = 1e6
	wantRows, wantColumns := c.join(tile, skew, start, func(least, entry T) T { return min(least, entry) })
	rows, columns := c.filled(c.rows*c.lanes, start), c.filled(len(wantColumns)+skew, start)
	lower(rows, columns)
	asm.FoldMinima(c.set, rows)
	c.same(kernel+", by row", rows[:c.rows], wantRows)
	c.same(kernel+", by column", columns[:len(wantColumns)], wantColumns)
}

func (c tileCase[T]) checkQuantile() {
	x, split := make([]float64, num.RoundUp(c.rows, isa.Lanes[float64](c.set))), c.rng.IntN(c.rows+1)
	var repeated []float64 // each magnitude as often as its mass
	for i := range c.rows {
		x[i] = []float64{float64(c.rng.IntN(41) - 20), math.Ldexp(c.rng.Float64(), c.rng.IntN(2200)-1100), 1 + 0x1p-52*float64(c.rng.IntN(3))}[c.rng.IntN(3)]
		repeated = append(repeated, slices.Repeat([]float64{math.Abs(x[i])}, 2+min(max(i+1-split, 0), 1))...)
	}
	slices.Sort(repeated)
	target := c.rng.IntN(len(repeated))
	if got := asm.Quantile(c.set, testkit.Guarded(c, x, c.atEnd), split, c.rows, 2, 3, float64(target)); got != repeated[target] {
		c.Fatalf("%v: Quantile at %d of %v, split at %d, is %v, want %v", c.set, target, x, split, got, repeated[target])
	}
	if got := asm.BisectQuantile(c.set, testkit.Guarded(c, x[:split], c.atEnd), testkit.Guarded(c, x[split:c.rows], c.atEnd), 2, 3, float64(len(repeated)-target)); got != repeated[target] {
		c.Fatalf("%v: BisectQuantile at %d of %v, split at %d, is %v, want %v", c.set, target, x, split, got, repeated[target])
	}
}

// checkTotals takes a rate at which no entry, of either sign, leaves the range of T.
func (c tileCase[T]) checkTotals(kernel string, tile []T, sum func(totals, sums []T, rate T)) {
	rate := -20 / max(slices.Max(tile), -slices.Min(tile), 1)
	got, want := c.filled(c.width, 1), slices.Repeat([]float64{1}, c.width)
	for at, entry := range tile {
		want[at%c.width] += math.Exp2(float64(rate * entry))
	}
	sum(got, c.values(min(c.rows, c.window)*c.width), rate)
	for l := range want {
		if !testkit.Near(float64(got[l]), want[l], float64(4+c.rows)*num.Epsilon[T](), 0) {
			c.Fatalf("%v, %T: %s of %d rows, window %d: lane %d is %v, want %v", c.set, T(0), kernel, c.rows, c.window, l, got[l], want[l])
		}
	}
}

// checkCollected sets each limit to the least entry that it sees, and a few just above it.
func (c tileCase[T]) checkCollected(kernel string, tile []T, skew int, collect func(found, rows, columns, sums []T)) {
	rows, columns := c.join(tile, skew, 1e6, func(least, entry T) T { return min(least, entry) })
	rows[c.rng.IntN(len(rows))]++
	columns[c.rng.IntN(len(columns))]++
	columns[c.rng.IntN(len(columns))] = T(math.Inf(-1))
	record := c.width + 2*c.lanes
	found := c.values((c.rows + 1) * record)
	collect(found, testkit.Guarded(c, rows, c.atEnd), testkit.Guarded(c, columns, c.atEnd), c.values(min(c.rows, c.window)*c.width))
	var got, want []T
	for at := 0; found[at+c.width] >= 0; at += record {
		got = append(got, found[at:][:c.width+1]...)
		for l, entry := range found[at:][:c.width] {
			if i := int(found[at+c.width]); entry < max(rows[i], columns[i*skew+l]) && found[at+c.width+c.lanes+l%c.lanes] >= 0 {
				c.Fatalf("%v: %s does not mark entry %d of row %d", c.set, kernel, l, i)
			}
		}
	}
	for i := range rows {
		entries, hit := tile[i*c.width:][:c.width], false
		for l, entry := range entries {
			hit = hit || entry < max(rows[i], columns[i*skew+l])
		}
		if hit {
			want = append(append(want, entries...), T(i))
		}
	}
	c.same(kernel, got, want)
}

func (c tileCase[T]) checkReductions(skew int) {
	tile := c.values(c.rows * c.width)
	for i := range tile {
		tile[i] *= T(1 + c.rng.IntN(99)) // or every minimum would be the same
	}
	c.checkMinima("TileMinima", tile, skew, func(rows, columns []T) { asm.TileMinima(c.set, rows, columns, tile, skew) })

	// Whole powers of two, whose sums are exact too.
	const rungs = 2
	tile = c.values(c.rows * c.width)
	for i := range tile {
		tile[i] = max(tile[i], -tile[i])
	}
	rowStep, columnStep := c.rows*c.lanes, (c.rows-1)*skew+c.width
	check := func(kernel string, rows, columns []T, rate int) {
		wantRows, wantColumns := c.join(tile, skew, 0, func(sum, entry T) T { return sum + T(math.Ldexp(1, rate*int(entry))) })
		asm.FoldSums(c.set, rows[:rowStep])
		c.same(kernel+", by row", rows[:c.rows], wantRows)
		c.same(kernel+", by column", columns[:columnStep], wantColumns)
	}
	rows, columns := c.filled(rowStep, 0), c.filled(columnStep, 0)
	asm.TileGaussians(c.set, rows, columns, tile, c.filled(c.width, 0), skew, -2)
	check("TileGaussians", rows, columns, -2)
	rows, columns = c.filled(rungs*rowStep, 0), c.filled(rungs*columnStep, 0)
	asm.TileLadder(c.set, rows, columns, tile, skew, rungs, rowStep, columnStep, -1)
	check("TileLadder's last rung", rows[rowStep:], columns[columnStep:], -1)
	check("TileLadder's first rung", rows, columns, -4)
}

func (c tileCase[T]) checkJoins() {
	x := c.filled(c.rows*c.window, 1)
	at := c.rng.IntN(len(x) + 1)
	clear(x[at:min(at+3, len(x))])
	if got := asm.FirstBelow(c.set, x, 1); got != at {
		c.Fatalf("%v, %T: FirstBelow of %d is %d, want %d", c.set, T(0), len(x), got, at)
	}

	wide := tileCase[float64](c)
	src := c.values(c.rows * isa.Lanes[float64](c.set))
	dst, want := wide.filled(len(src), 2), make([]float64, len(src))
	for i, v := range src {
		want[i] = 2 + float64(v)
	}
	asm.Drain(c.set, dst, src)
	wide.same("Drain", dst, want)
	c.same("what Drain leaves", src, make([]T, len(src)))

	sums, terms := wide.filled(c.rows, 1), wide.values(c.rows)
	asm.AddTo(c.set, sums, terms)
	for i, v := range terms {
		wide.same("AddTo", sums[i:i+1], []float64{1 + v})
	}
}
