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
	for n := range 100 {
		f.Add(uint64(n), uint8(n), n%5 != 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, n uint8, atEnd bool) {
		for _, set := range isa.Available() {
			c := productCase{t, set, seed, int(n), atEnd}
			checkProductCenter[float32](c)
			checkProductCenter[float64](c)
			checkProductDistances[float32](c)
			checkProductDistances[float64](c)
			checkProductScreen(c, 1, false)
			checkProductScreen(c, 8, false)
			checkProductScreen(c, 8, true)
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

func checkProductDistances[T float32 | float64](c productCase) {
	random, w := productSlices[T](c), max(2*isa.Lanes[T](c.set), 4)
	height := 4 * (1 + int(c.seed%uint64(w/4)))
	dst, rows, columns := random(height*w), random(max(c.n*w-w+height, 0)), random(c.n*w)
	asm.SquaredDistances(c.set, dst, rows, columns)
	for at, got := range dst {
		want := 0.0
		for k := range c.n {
			want += math.Pow(float64(rows[k*w+at/w])-float64(columns[k*w+at%w]), 2)
		}
		if !testkit.Near(float64(got), want, float64(c.n+4)*testkit.Epsilon[T](), 0) {
			c.Fatalf("%v: SquaredDistances of depth %d: element %d is %v, want %v", c.set, c.n, at, got, want)
		}
	}
}

func checkProductScreen(c productCase, rows int, inPlace bool) {
	random, w := productSlices[float32](c), 3*isa.Lanes[float32](c.set)
	out, least, queries, panel := random(rows*w), random(rows), random(2*c.n*rows), random(c.n*w)
	lows := random(len(panel))
	for i, low := range lows {
		bits := math.Float32bits(low) >> 16
		panel[i], lows[i] = math.Float32frombits(math.Float32bits(panel[i])&^0xffff|bits), math.Float32frombits(bits<<16)
	}
	start, stride := random(w), 0
	if inPlace {
		start, stride = out, w
	}
	before := slices.Clone(start)
	asm.Screen(c.set, out, least, start, stride, queries, panel)
	for at, got := range out {
		i, j := at/w, at%w
		want := float64(before[i*stride+j])
		size := math.Abs(want)
		for m := range c.n {
			even := float64(queries[2*m*rows+i]) * float64(panel[m*w+j])
			odd := float64(queries[(2*m+1)*rows+i]) * float64(lows[m*w+j])
			want, size = want+even+odd, size+math.Abs(even)+math.Abs(odd)
		}
		if !testkit.Near(float64(got), want, 0, float64(2*c.n+2)*0x1p-24*size) {
			c.Fatalf("%v: Screen of %d by %d: element %d is %v, want %v", c.set, rows, c.n, at, got, want)
		}
	}
	for i, got := range least {
		if want := slices.Min(out[i*w:][:w]); got != want {
			c.Fatalf("%v: Screen of %d by %d: the least of row %d is %v, want %v", c.set, rows, c.n, i, got, want)
		}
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
