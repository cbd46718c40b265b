package fuzz

import (
	"slices"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/butterfly"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/engine/dft"
)

// Whole plans reach every kernel of the family, with the caller's slices against
// guard pages and at every alignment.
func FuzzFFT(f *testing.F) {
	for i, n := range []uint16{1, 9, 16, 23, 32, 46, 60, 64, 101, 128, 135, 256} {
		f.Add(uint64(i), n, uint8(i), uint8(0), uint8(i), uint8(i))
		f.Add(uint64(i), n, uint8(0), uint8(i%2), uint8(11*i), uint8(i%2))
	}
	f.Fuzz(func(t *testing.T, seed uint64, columns uint16, rows, planes, count, offset uint8) {
		// Each length is cut to what the ones before leave of a size that the definition can handle.
		shape, room := make([]int, 4), 2500
		for i, n := range []int{int(columns) - 1, int(rows), int(planes), int(count)} {
			shape[3-i] = 1 + max(n, 0)%room
			room /= shape[3-i]
		}
		c := dft.NewCase(seed, shape[0], shape[1:]...)
		testkit.EachISA(t, func(t *testing.T, _ isa.Set) { c.Check(t, int(offset%18)) })
	})
}

// FuzzFFTPass tries the butterflies on loops that no plan happens to ask for.
func FuzzFFTPass(f *testing.F) {
	for i := range 48 {
		f.Add(uint64(i), uint8(i), i%5 < 3)
	}
	f.Fuzz(func(t *testing.T, seed uint64, choice uint8, atEnd bool) {
		for _, set := range isa.Available() {
			radices := []int{1, 2, 3, 4, 5, 7, 8, asm.FFTWidestRadix(set), 9, 11, 13, 23}
			radix := radices[int(choice)%len(radices)]
			checkFFTPass[float32](t, set, seed, radix, atEnd)
			checkFFTPass[float64](t, set, seed, radix, atEnd)
		}
	})
}

func fftNumbers[T float32 | float64](x []T) (numbers []complex128) {
	for parts := range slices.Chunk(x, 2) {
		numbers = append(numbers, complex(float64(parts[0]), float64(parts[1])))
	}
	return numbers
}

func checkFFTPass[T float32 | float64](t *testing.T, set isa.Set, seed uint64, radix int, atEnd bool) {
	rng, vector := testkit.Rand(seed), max(isa.Lanes[T](set), 2)
	random := func(n int) []T { return testkit.Guarded(t, testkit.Normal[T](rng, n), atEnd) }
	w := butterfly.Walk{Radix: radix, Blocks: 1 + rng.IntN(3), Groups: 1 + rng.IntN(3), Width: vector * (1 + rng.IntN(3))}
	w.DstLeg, w.SrcGroup = w.Width+2*rng.IntN(5), w.Width+2*rng.IntN(5)
	w.DstGroup, w.SrcLeg = radix*w.DstLeg, w.Groups*w.SrcGroup
	w.DstBlock, w.SrcBlock = w.Groups*w.DstGroup, radix*w.SrcLeg
	dst, src := random(w.Blocks*w.DstBlock-w.DstLeg+w.Width), random(w.Blocks*w.SrcBlock-w.SrcGroup+w.Width)
	twiddles := random(rng.IntN(2) * 2 * w.Groups * (radix - 1))
	sign, scale := 2*rng.IntN(2)-1, []T{1, 0.25, 3}[rng.IntN(3)]
	want := fftPassByDefinition(fftNumbers(dst), fftNumbers(src), fftNumbers(twiddles), w, sign, float64(scale))

	if radix%2 == 1 && radix > 7 {
		roots := testkit.Guarded(t, fftPrimeRoots[T](radix), atEnd)
		asm.FFTPrimePass(set, dst, src, twiddles, roots, random(radix*vector), w.Ints(), T(sign), scale)
	} else {
		asm.FFTPass(set, dst, src, twiddles, w.Ints(), T(sign), scale)
	}
	if e := dft.RelativeError(fftNumbers(dst), want); !(e <= 2*dft.Bound[T](radix)) {
		t.Errorf("%v, %T: the pass %+v is off by %.3g", set, scale, w, e)
	}
}

func fftPassByDefinition(dst, src, twiddles []complex128, w butterfly.Walk, sign int, scale float64) []complex128 {
	x := make([]complex128, w.Radix)
	for n := range w.Blocks * w.Groups * w.Width / 2 {
		b, g, i := n%w.Blocks, n/w.Blocks%w.Groups, n/w.Blocks/w.Groups
		for k := range x {
			x[k] = src[(b*w.SrcBlock+g*w.SrcGroup+k*w.SrcLeg)/2+i]
			if len(twiddles) == 0 {
				x[k] *= complex(scale, 0)
			} else if k > 0 {
				x[k] *= twiddles[g*(w.Radix-1)+k-1]
			}
		}
		for k, y := range dft.Direct(x, []int{w.Radix}) {
			leg := (w.Radix - sign*k) % w.Radix // the other sign reverses the frequencies
			dst[(b*w.DstBlock+g*w.DstGroup+leg*w.DstLeg)/2+i] = y
		}
	}
	return dst
}

func fftPrimeRoots[T float32 | float64](radix int) (table []T) {
	roots := dft.Roots(radix)
	for first := 1; first <= radix/2; first += 3 {
		for i := range radix / 2 * 3 {
			root := roots[(1+i/3)*(first+i%3)%radix]
			table = append(table, T(real(root)), T(-imag(root)))
		}
	}
	return table
}

// FuzzFFTTranspose also tries ComplexProduct. Plans hand both mostly scratch
// memory, which has no guard pages.
func FuzzFFTTranspose(f *testing.F) {
	for i := range 20 {
		f.Add(uint64(i), uint8(i), uint8(7*i%19), i%3 != 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, rows, columns uint8, atEnd bool) {
		for _, set := range isa.Available() {
			checkFFTTranspose[float32](t, set, seed, int(rows), int(columns), atEnd)
			checkFFTTranspose[float64](t, set, seed, int(rows), int(columns), atEnd)
		}
	})
}

func checkFFTTranspose[T float32 | float64](t *testing.T, set isa.Set, seed uint64, rows, columns int, atEnd bool) {
	rng, least := testkit.Rand(seed), max(isa.Lanes[T](set)/2, 1)
	random := func(n int) []T { return testkit.Guarded(t, testkit.Normal[T](rng, n), atEnd) }
	rows, columns = least+rows, least+columns
	n := rows * columns
	dst, src, twiddles, common := random(2*n), random(2*n), random(2*n+1), random(2*rows+1)
	x, w, c := fftNumbers(src), fftNumbers(twiddles[:2*n]), fftNumbers(common[:2*rows])
	expect := func(what string, bound float64, value func(i int) complex128) {
		want := make([]complex128, n)
		for i := range want {
			want[i] = value(i)
		}
		if e := dft.RelativeError(fftNumbers(dst), want); !(e <= bound) {
			t.Errorf("%v, %T: the %s of %dx%d is off by %.3g", set, dst[0], what, rows, columns, e)
		}
	}
	asm.FFTTranspose(set, dst, src, nil, nil, rows, columns, 2*rows, 2*columns)
	expect("transpose", 0, func(i int) complex128 { return x[i%rows*columns+i/rows] })
	asm.FFTTranspose(set, dst, src, twiddles, common, rows, columns, 2*rows, 2*columns)
	expect("twiddled transpose", 5*testkit.Epsilon[T](), func(i int) complex128 { return x[i%rows*columns+i/rows] * w[i] * c[i%rows] })
	asm.ComplexProduct(set, dst, src, twiddles)
	expect("product", 3*testkit.Epsilon[T](), func(i int) complex128 { return x[i] * w[i] })
}
