package fuzz

import (
	"slices"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/butterfly"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/internal/base/testkit/dft"
)

// FFTShort, FFTTransposingPass and FFTDense take tables that only a plan makes, so
// package fft's FuzzPlans tests them.

// FuzzFFTPass tries the butterflies on loops that no plan happens to ask for.
func FuzzFFTPass(f *testing.F) {
	for i := range 54 {
		f.Add(uint64(i), uint8(i), i%5 < 3)
	}
	f.Fuzz(func(t *testing.T, seed uint64, choice uint8, atEnd bool) {
		for _, set := range isa.Available() {
			radices := append(butterfly.Radices(), 11, 13, 23)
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
	sign := 2*rng.IntN(2) - 1
	want := fftPassByDefinition(fftNumbers(dst), fftNumbers(src), fftNumbers(twiddles), w, sign)

	if !butterfly.Exists(radix) {
		roots := testkit.Guarded(t, fftPrimeRoots[T](radix), atEnd)
		asm.FFTPrimePass(set, dst, src, twiddles, roots, random(radix*vector), w.Ints(), T(sign))
	} else {
		asm.FFTPass(set, dst, src, twiddles, w.Ints(), T(sign))
	}
	if e := dft.RelativeError(fftNumbers(dst), want); !(e <= 2*dft.Bound[T](radix)) {
		t.Errorf("%v, %T: the pass %+v is off by %.3g", set, dst[0], w, e)
	}
}

func fftPassByDefinition(dst, src, twiddles []complex128, w butterfly.Walk, sign int) []complex128 {
	x := make([]complex128, w.Radix)
	for n := range w.Blocks * w.Groups * w.Width / 2 {
		b, g, i := n%w.Blocks, n/w.Blocks%w.Groups, n/w.Blocks/w.Groups
		for k := range x {
			x[k] = src[(b*w.SrcBlock+g*w.SrcGroup+k*w.SrcLeg)/2+i]
			if len(twiddles) > 0 && k > 0 {
				x[k] *= twiddles[g*(w.Radix-1)+k-1]
			}
		}
		for k, y := range dft.Direct(x, []int{w.Radix}, 0) {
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

// FuzzFFTRows tries rows with gaps between them, which must stay as they are.
func FuzzFFTRows(f *testing.F) {
	for i := range 20 {
		f.Add(uint64(i), uint8(i), i%3 != 0)
	}
	f.Fuzz(func(t *testing.T, seed uint64, length uint8, atEnd bool) {
		for _, set := range isa.Available() {
			checkFFTRows[float32](t, set, seed, 1+int(length)%20, atEnd)
			checkFFTRows[float64](t, set, seed, 1+int(length)%20, atEnd)
		}
	})
}

func checkFFTRows[T float32 | float64](t *testing.T, set isa.Set, seed uint64, n int, atEnd bool) {
	rng, lanes := testkit.Rand(seed), max(isa.Lanes[T](set)/2, 1)
	if n < lanes || n > 1 && !butterfly.Exists(n) {
		return
	}
	rows, to, from := lanes*(1+rng.IntN(3)), n+rng.IntN(3), n+rng.IntN(3)
	random := func(pitch int) []T { return testkit.Guarded(t, testkit.Normal[T](rng, 2*((rows-1)*pitch+n)), atEnd) }
	dst, src := random(to), random(from)
	want, x := fftNumbers(dst), fftNumbers(src)
	for i := range rows {
		for k, y := range dft.Direct(x[i*from:][:n], []int{n}, 0) {
			want[i*to+k] = y / 2
		}
	}
	asm.FFTRows(set, dst, src, n, rows, 2*to, 2*from, -1, 0.5)
	if e := dft.RelativeError(fftNumbers(dst), want); !(e <= dft.Bound[T](n)) {
		t.Errorf("%v, %T: %d rows of %d are off by %.3g", set, dst[0], rows, n, e)
	}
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
	rng, least := testkit.Rand(seed), max(isa.Lanes[T](set)/2, 4)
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
