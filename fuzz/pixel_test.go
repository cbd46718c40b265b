package fuzz

import (
	"image/color"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

func FuzzPixelKernels(f *testing.F) {
	for width := range 100 {
		f.Add(uint64(width), uint8(width), uint8(width%3), width%2 == 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, width, rows uint8, atEnd bool) {
		for _, set := range isa.Available() {
			pixelKernels[float32](t, set, testkit.Rand(seed), int(rows%4)+1, int(width), atEnd)
			pixelKernels[float64](t, set, testkit.Rand(seed), int(rows%4)+1, int(width), atEnd)
		}
	})
}

func pixelKernels[T float32 | float64](t *testing.T, set isa.Set, rng *rand.Rand, rows, width int, atEnd bool) {
	width += 4 * isa.Lanes[T](set)
	stride := width + rng.IntN(3)
	size := (rows-1)*stride + width // of a plane
	randomBytes := func(n int) []byte {
		values := make([]byte, n)
		for i := range values {
			values[i] = byte(rng.IntN(256))
		}
		return testkit.Guarded(t, values, atEnd)
	}
	odd := []T{0.5, 0.5 - T(testkit.Epsilon[T]()/4), 2.5, 254.5, 255.5, -0.5, -3e9, 3e9, 4e4, T(math.Inf(1)), T(math.Inf(-1)), T(math.NaN())}
	randomValues := func(n int) []T {
		values := make([]T, n)
		for i := range values {
			if values[i] = T(rng.Float64()*280 - 10); rng.IntN(4) == 0 {
				values[i] = odd[rng.IntN(len(odd))]
			}
		}
		return testkit.Guarded(t, values, atEnd)
	}
	rounded := func(v T) byte {
		if v > 0 {
			return byte(math.Round(min(float64(v), 255)))
		}
		return 0
	}

	for _, planes := range []int{1, 3, 4} {
		samples := map[int]int{1: 1, 3: 4, 4: 4}[planes]
		pix, wide := randomBytes(samples*size), randomValues(planes*size)
		values, narrow := randomValues(planes*size), randomBytes(samples*size)
		wantNarrow, least, gotLeast := slices.Clone(narrow), T(255), T(255)
		if planes == 1 {
			asm.Widen(set, wide, pix, rows, width, stride, stride)
			asm.Narrow(set, narrow, values, rows, width, stride, stride)
		} else {
			gotLeast = asm.WidenRGBA(set, wide, pix, planes, rows, width, size, stride, 4*stride)
			asm.NarrowRGBA(set, narrow, values, planes, rows, width, size, 4*stride, stride)
		}
		for i := range size {
			if i%stride >= width {
				continue
			}
			if planes > 1 {
				least, wantNarrow[4*i+3] = min(least, T(pix[4*i+3])), 255
			}
			for c := range planes {
				wantNarrow[samples*i+c] = rounded(values[c*size+i])
				if got, want := wide[c*size+i], T(pix[samples*i+c]); got != want {
					t.Fatalf("%v: plane %d of %d has the %T %[4]v at %d, want %v", set, c, planes, got, i, want)
				}
			}
		}
		if gotLeast != least || !slices.Equal(narrow, wantNarrow) {
			t.Fatalf("%v: %d planes of %T: the least alpha is %v, want %v; narrowed to %v, want %v", set, planes, least, gotLeast, least, narrow, wantNarrow)
		}
	}

	y, cb, cr, rgb := randomBytes(width), randomBytes(width), randomBytes(width), randomValues(2*stride+width)
	asm.WidenYCbCr(set, rgb, y, cb, cr, width, stride)
	for i := range width {
		r, g, b := color.YCbCrToRGB(y[i], cb[i], cr[i])
		if got, want := [3]T{rgb[i], rgb[stride+i], rgb[2*stride+i]}, [3]T{T(r), T(g), T(b)}; got != want {
			t.Fatalf("%v: YCbCr %d, %d, %d gives %v, want %v", set, y[i], cb[i], cr[i], got, want)
		}
	}
}

func FuzzBlurKernels(f *testing.F) {
	for width := range 130 {
		f.Add(uint64(width), uint8(width), uint8(width%31), width%2 == 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, extra, moreTaps uint8, atEnd bool) {
		for _, set := range isa.Available() {
			rng, width, k := testkit.Rand(seed), 8*isa.Lanes[float32](set)+int(extra), 3+int(moreTaps%29)
			taps, left := make([]int16, 2*k), 1<<15
			for i, at := range rng.Perm(k) {
				share := min(left, rng.IntN(1<<16/k+1)+i/(k-1)<<15)
				taps[2*at], taps[2*at+1], left = int16(-share), int16(-share), left-share
			}
			taps = testkit.Guarded(t, taps, atEnd)
			weighted := func(value func(j int) int) (sum int) {
				for j := range k {
					sum += int(math.Floor(float64(int(taps[2*j])*value(j))/(1<<15) + 0.5))
				}
				return sum
			}

			step := 1 + 3*rng.IntN(2)
			length := width + (k-1)*step
			src := make([]byte, (k+3)*length)
			for i := range src {
				src[i] = byte(min(rng.IntN(300), 255))
			}
			src = testkit.Guarded(t, src, atEnd)
			lines, dst := testkit.Guarded(t, make([]int16, 4*length), atEnd), testkit.Guarded(t, make([]byte, 4*width), atEnd)
			asm.BlurColumns(set, lines, src, taps, length, length, length)
			asm.BlurRows(set, dst, lines, taps, step, 4, width, width, length)
			for i, got := range lines {
				if want := weighted(func(j int) int { return 128 * int(src[i+j*length]) }); int(got) != want {
					t.Fatalf("%v: value %d down the columns is %d, want %d", set, i, got, want)
				}
			}
			for i, got := range dst {
				if want := (weighted(func(j int) int { return int(lines[i/width*length+i%width+j*step]) }) + 64) / 128; int(got) != want {
					t.Fatalf("%v: value %d along the rows is %d, want %d", set, i, got, want)
				}
			}
		}
	})
}
