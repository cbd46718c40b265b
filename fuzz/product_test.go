package fuzz

import (
	"math"
	"slices"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

func FuzzProduct(f *testing.F) {
	for n := range 40 {
		f.Add(uint64(n), uint8(n+n*n/8), n%5 != 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, n uint8, atEnd bool) {
		for _, set := range isa.Available() {
			c := productCase{t, set, seed, int(n), atEnd}
			checkProductCenter[float32](c)
			checkProductCenter[float64](c)
			checkProductPanels[float32](c)
			checkProductPanels[float64](c)
			checkProductNorms[float32](c)
			checkProductNorms[float64](c)
			checkProductRoots[float32](c)
			checkProductRoots[float64](c)
			checkProductCandidates(c, 1, 1)
			checkProductCandidates(c, asm.PanelRows(set), 2)
			checkProductSwaps(c)
		}
	})
}

type productCase struct {
	*testing.T
	set   isa.Set
	seed  uint64
	n     int
	atEnd bool
}

// productSlices returns a maker of random slices that lie against a guard page.
func productSlices[T float32 | float64](c productCase) func(n int) []T {
	rng := testkit.Rand(c.seed)
	return func(n int) []T { return testkit.Guarded(c, testkit.Normal[T](rng, n), c.atEnd) }
}

func checkProductCenter[T float32 | float64](c productCase) {
	random := productSlices[T](c)
	dst, x, origin := random(c.n), random(c.n), random(c.n)
	got, want := asm.Center(c.set, dst, x, origin, 3), 0.0
	for i, v := range dst {
		if v != (x[i]-origin[i])*3 {
			c.Fatalf("%v: Center of %d: element %d is %v, want %v", c.set, c.n, i, v, (x[i]-origin[i])*3)
		}
		want += float64(v) * float64(v)
	}
	if !testkit.Near(float64(got), want, float64(c.n+4)*testkit.Epsilon[T](), 0) {
		c.Errorf("%v: Center of %d returns %v, want %v", c.set, c.n, got, want)
	}
}

func checkProductPanels[T float32 | float64](c productCase) {
	random, w, step := productSlices[T](c), asm.PanelWidth[T](c.set), asm.PanelRows(c.set)
	height, slack := step*(1+int(c.seed%uint64(w/step))), float64(c.n+4)*testkit.Epsilon[T]()
	products, rows, columns := random(height*w), random(max(c.n*w-w+height, 0)), random(c.n*w)
	before, distances := slices.Clone(products), random(w)
	asm.PanelProduct(c.set, products, rows, columns, -2)
	asm.RowDistances(c.set, distances, rows, columns)
	for at, got := range products {
		want, size, square := float64(before[at]), math.Abs(float64(before[at])), 0.0
		for k := range c.n {
			x, y := float64(rows[k*w+at/w]), float64(columns[k*w+at%w])
			want, size, square = want-2*x*y, size+math.Abs(2*x*y), square+(x-y)*(x-y)
		}
		if !testkit.Near(float64(got), want, 0, slack*size) {
			c.Fatalf("%v: PanelProduct of depth %d: element %d is %v, want %v", c.set, c.n, at, got, want)
		}
		if at < w && !testkit.Near(float64(distances[at]), square, slack, 0) {
			c.Fatalf("%v: RowDistances of depth %d: element %d is %v, want %v", c.set, c.n, at, distances[at], square)
		}
	}
}

func checkProductNorms[T float32 | float64](c productCase) {
	random, w := productSlices[float64](c), asm.PanelWidth[T](c.set)
	norms, partials, panel := random(w), random(w), productSlices[T](c)(c.n*w)
	asm.PanelNorms(c.set, norms, partials, panel)
	for j := range w {
		var norm, run, total float64
		for k := range c.n {
			square := float64(panel[k*w+j]) * float64(panel[k*w+j])
			norm, run = norm+square, run+square
			if total += run; k%64 == 63 || k == c.n-1 {
				total, run = total+norm, 0
			}
		}
		if !testkit.Near(norms[j], norm, 1e-13, 0) || !testkit.Near(partials[j], total, 1e-13, 0) {
			c.Fatalf("%v: PanelNorms of depth %d: %v and %v, want %v and %v", c.set, c.n, norms[j], partials[j], norm, total)
		}
	}
}

func checkProductRoots[T float32 | float64](c productCase) {
	random, w, height := productSlices[float64](c), asm.PanelWidth[T](c.set), 1+c.n%5
	dst, sums := random(height*(w+1)-1), productSlices[T](c)(height*w)
	rowNorms, rowLimits, norms, limits := random(height), random(height), random(w), random(w)
	for j := range norms {
		norms[j], limits[j] = norms[j]+float64(c.seed%30), math.Abs(limits[j])+5
	}
	want, least := slices.Clone(dst), 0.0
	for at, sum := range sums {
		i, j := at/w, at%w
		if square := rowNorms[i] + norms[j] + float64(sum); square > rowLimits[i]+limits[j] {
			want[at+i] = math.Sqrt(square)
		} else {
			want[at+i], least = -1, -1
		}
	}
	if got := asm.PanelRoots(c.set, dst, w+1, sums, rowNorms, rowLimits, norms, limits); got != least || !slices.Equal(dst, want) {
		c.Errorf("%v: PanelRoots gives %v and %v, want %v and %v", c.set, got, dst, least, want)
	}
}

// checkProductPack returns a panel, and the low halves of its words.
func checkProductPack(c productCase) (words, lows []float32) {
	random, w := productSlices[float32](c), asm.PanelWidth[float32](c.set)
	for _, n := range []int{c.n, c.n * w} {
		words, lows = random(n), random(n)
		before := slices.Concat(words, lows)
		got, want := asm.PackBFloat16(c.set, words, lows), 0.0
		for i, v := range slices.Concat(words, lows) {
			if want += math.Pow(float64(v-before[i]), 2); !testkit.Near(float64(v), float64(before[i]), 0x1p-8, 0) {
				c.Fatalf("%v: PackBFloat16 rounds %v to %v", c.set, before[i], v)
			}
			if i < n && math.Float32bits(v)<<16 != math.Float32bits(lows[i]) {
				c.Fatalf("%v: the word %x does not hold %x", c.set, v, lows[i])
			}
		}
		if !testkit.Near(float64(got), want, float64(n+4)*0x1p-23, 0x1p-74) {
			c.Fatalf("%v: PackBFloat16 of %d returns %v, want %v", c.set, n, got, want)
		}
	}
	return words, lows
}

func checkProductCandidates(c productCase, rows, groups int) {
	random, w, n := productSlices[float32](c), asm.PanelWidth[float32](c.set), rows*groups
	panel, lows := checkProductPack(c)
	sums, queries, limits, starts := random(n*w), random(2*c.n*n), random(2*n), random(w)
	for i := range n {
		limits[2*i+1] *= float32(c.n) // some queries find nothing
	}
	hits := testkit.Guarded(c, make([]int, 2*n), c.atEnd)
	hits = hits[:2*asm.Candidates(c.set, sums, hits, queries, limits, starts, panel, 0.5)]
	for i := range n {
		var row []float32
		set, threshold := 0, math.Pow(float64(limits[2*i])+0.5, 2)-float64(limits[2*i+1])
		if len(hits) > 0 && hits[0] == i {
			set, row, hits, sums = hits[1], sums[:w], hits[2:], sums[w:]
		}
		for j := range w {
			want, size := float64(starts[j]), 10.0
			for m := range c.n {
				at := i/rows*rows*2*c.n + 2*m*rows + i%rows
				high, low := float64(queries[at])*float64(panel[m*w+j]), float64(queries[at+rows])*float64(lows[m*w+j])
				want, size = want+high+low, size+math.Abs(high)+math.Abs(low)
			}
			slack := float64(2*c.n+8) * 0x1p-24 * size
			if row != nil && math.Abs(float64(row[j])-want) > slack || math.Abs(want-threshold) > slack && set>>j&1 == 1 != (want < threshold) {
				c.Fatalf("%v: Candidates of depth %d: query %d has %b of %v, want %v against %v at %d", c.set, c.n, i, set, row, want, threshold, j)
			}
		}
	}
	if len(hits) > 0 {
		c.Errorf("%v: Candidates has the stray hits %v", c.set, hits)
	}
}

func checkProductSwaps(c productCase) {
	const width, medoids = 32, 3
	random, rng := productSlices[float64](c), testkit.Rand(c.seed)
	joined, losses, strip, near, far := random(width), random(medoids*width), random(c.n*width), random(c.n), random(c.n)
	owner := testkit.Guarded(c, make([]int, c.n), c.atEnd)
	for i := range owner {
		owner[i] = rng.IntN(medoids)
	}
	wantJoined, wantLosses := slices.Clone(joined), slices.Clone(losses)
	for at, d := range strip {
		i := at / width
		wantJoined[at%width] += min(d, near[i])
		wantLosses[owner[i]*width+at%width] += min(d, far[i]) - min(d, near[i])
	}
	asm.SwapCosts(c.set, joined, losses, strip, near, far, owner)
	if !slices.Equal(joined, wantJoined) || !slices.Equal(losses, wantLosses) {
		c.Errorf("%v: SwapCosts of %d gives %v and %v, want %v and %v", c.set, c.n, joined, losses, wantJoined, wantLosses)
	}
}
