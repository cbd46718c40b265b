package fft

// The four-step transform (Gentleman and Sande 1966; Bailey 1990). It reads a row
// as a matrix, transforms the columns, multiplies by twiddles, transposes, and
// transforms the columns again. Its three forms differ in how much of that one
// kernel does.

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/butterfly"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
)

// A shortFourStep does all the steps in one kernel, for the short powers of two.
type shortFourStep[T float] struct {
	set         isa.Set
	n           int
	sign, scale T
	twiddles    []T
}

func isShort(n int) bool { return butterfly.MinShort <= n && n <= butterfly.MaxShort && n&(n-1) == 0 }

func shortMethod[T float](s style, n int) rowMethod[T] {
	radix := butterfly.ShortRadix(n)
	set := fit[T](s.set, radix)
	cost := passCost(set, radix, false) + shuffleCost[T](set) + passCost(set, n/radix, true) - accessCost
	return rowMethod[T]{cost * vectors[T](set, n), 1, func() rowTransform[T] { return newShortFourStep[T](s, n) }}
}

func newShortFourStep[T float](s style, n int) *shortFourStep[T] {
	radix := butterfly.ShortRadix(n)
	set := fit[T](s.set, radix)
	lanes := lanes[T](set)
	twiddle := firstTwiddles(s, lanes, n, radix)
	return &shortFourStep[T]{set, n, T(s.sign), T(s.scale), floats(table[T](2*n/lanes, lanes, func(v, lane int) complex128 {
		w := twiddle(v/2, lane)
		return [...]complex128{complex(real(w), real(w)), complex(-imag(w), imag(w))}[v%2]
	}))}
}

// firstTwiddles returns each lane of each vector of twiddles that follow a first
// pass of the given radix, times the scale.
func firstTwiddles(s style, lanes, n, radix int) func(v, lane int) complex128 {
	return func(v, lane int) complex128 {
		column := min(v/(radix-1)*lanes, n/radix-lanes) + lane // the last vector overlaps its neighbour
		return complex(s.scale, 0) * root(s.sign, column*(1+v%(radix-1)), n)
	}
}

func (s *shortFourStep[T]) Rows(dst, src matrix[T], count int) {
	const most = mostPerCall / butterfly.MaxShort
	for i := 0; i < count; i += most {
		asm.FFTShort(s.set, floats(dst.data[i*dst.pitch:]), floats(src.data[i*src.pitch:]), s.twiddles,
			s.n, min(most, count-i), 2*dst.pitch, 2*src.pitch, s.sign, s.scale)
	}
}

// A fusedFourStep reads a row as a matrix of only radix rows. One kernel then does
// the first three steps in registers, and leaves each row of the transposed matrix
// where the remaining passes want it.
type fusedFourStep[T float] struct {
	*passes[T]
	scale        T
	radix, pitch int       // the width of the transposed matrix, and that in whole vectors
	batch        int       // how many rows share each call
	places       []int     // where each row of the transposed matrix starts, in reals
	twiddles     []pair[T] // for each vector of the source, radix − 1 vectors
	inPlace      []step[T]
	last         []step[T] // for the whole vectors and, if any, the partial one
}

// A step is a pass whose loops were worked out in advance, which short rows
// would otherwise spend much of their time on.
type step[T float] struct {
	*stage[T]
	walk     butterfly.Walk
	to, from int // in reals
}

func fusedMethod[T float](s style, n, radix int) rowMethod[T] {
	columns := n / radix
	set := fit[T](s.set, min(radix, columns))
	pitch := num.RoundUp(radix, lanes[T](set))
	rest := factor[T](set, columns, pitch, radix)
	first := passCost(set, radix, true) + shuffleCost[T](set) + conflicts[T](radix, columns)
	// Each pass also starts a loop for each butterfly, however few vectors wide it is.
	loops := 0.0
	for _, r := range rest.radices {
		loops += loopCost * float64(columns/r)
	}
	cost := first*float64(radix)*vectors[T](set, columns) + rest.cost*float64(columns)*vectors[T](set, radix) + loops
	return rowMethod[T]{cost, 1 + len(rest.radices) + min(pitch-radix, 1), func() rowTransform[T] {
		return newFusedFourStep(s, newPasses[T](set, s.sign, rest.radices), radix)
	}}
}

func newFusedFourStep[T float](s style, p *passes[T], radix int) *fusedFourStep[T] {
	f := &fusedFourStep[T]{
		passes: p, scale: T(s.scale), radix: radix, pitch: num.RoundUp(radix, p.lanes), places: make([]int, p.n),
		twiddles: table[T](num.CeilDiv(p.n, p.lanes)*(radix-1), p.lanes, firstTwiddles(s, p.lanes, p.n*radix, radix)),
	}
	f.batch = rowsInBlock[T](2 * p.n * f.pitch)
	for i := range f.places {
		f.places[i] = 2 * f.pitch * f.place(i)
	}
	last, whole := len(f.stages)-1, radix&-f.lanes
	f.schedule(0, last, 0, 1, f.pitch, func(s, row, count int) {
		if s < last {
			f.inPlace = append(f.inPlace, f.step(s, count, f.pitch, f.pitch, row*f.pitch, row*f.pitch))
		}
	})
	f.last = append(f.last, f.step(last, 1, whole, radix, 0, 0))
	if whole < radix {
		f.last = append(f.last, f.step(last, 1, f.lanes, radix, radix-f.lanes, whole))
	}
	return f
}

func (f *fusedFourStep[T]) step(s, count, width, dstPitch, to, from int) step[T] {
	next := step[T]{stage: &f.stages[s], to: 2 * to, from: 2 * from}
	next.stage.walk(&next.walk, count, width, dstPitch, f.pitch)
	return next
}

func (f *fusedFourStep[T]) Rows(dst, src matrix[T], count int) {
	size, batch := f.n*f.pitch, min(f.batch, count)
	if batch == 1 && f.pitch == f.radix && &dst.data[0] != &src.data[0] { // which spares the cache a third array
		for i := range count {
			to := floats(dst.data[i*dst.pitch:])
			f.transform(to, floats(src.data[i*src.pitch:]), to, 1, 0, 0)
		}
		return
	}
	buffer := borrow[T](batch * size)
	for i := 0; i < count; i += batch {
		f.transform(floats(dst.data[i*dst.pitch:]), floats(src.data[i*src.pitch:]), buffer.Data, min(batch, count-i), 2*dst.pitch, 2*src.pitch)
	}
	buffer.release()
}

// transform takes rows from src through work to dst. The pitches count reals.
func (f *fusedFourStep[T]) transform(dst, src, work []T, rows, dstPitch, srcPitch int) {
	asm.FFTTransposingPass(f.set, work, src, floats(f.twiddles), f.places, f.radix, rows, 2*f.n*f.pitch, srcPitch, f.sign, f.scale)
	for i := range f.inPlace {
		s := &f.inPlace[i]
		f.take(s, work, work, rows, s.walk.DstBlock)
	}
	for i := range f.last {
		f.take(&f.last[i], dst, work, rows, dstPitch)
	}
}

// take does a step for each of some rows. Rows share a call only where they fit a
// block, so that each step spans a whole row, and the rows are further blocks.
func (f *fusedFourStep[T]) take(s *step[T], dst, src []T, rows, dstBlock int) {
	w := &s.walk
	if rows > 1 {
		all := *w
		all.Blocks, all.DstBlock, w = rows*w.Blocks, dstBlock, &all
	}
	f.butterflies(s.stage, dst[s.to:], src[s.from:], w)
}

// A blockedFourStep reads a row as a near-square matrix, and takes a strip of its
// columns at a time. A long row then crosses memory only twice.
type blockedFourStep[T float] struct {
	set           isa.Set
	first, second *strips[T]
	// The twiddle of column j and frequency k is the product of one for the
	// column's strip and one for its place within, which keeps both tables small.
	ofStrip, within []pair[T]
}

func blockedMethod[T float](s style, height, width int) rowMethod[T] {
	first, second := stripsMethod[T](s.unscaled(), height, width), stripsMethod[T](s.unscaled(), width, height)
	twiddles := 2 * twiddleCost * vectors[T](transposeSet[T](s.set, height, width), height*width)
	// Many rows do not share these calls.
	cost := first.total() + second.total() + transposeCost[T](s.set, height, width) + twiddles
	return rowMethod[T]{cost, 2, func() rowTransform[T] {
		f, n := &blockedFourStep[T]{set: s.set, first: first.build(), second: second.build()}, height*width
		strip := f.first.strip
		f.ofStrip = table[T](width/strip+1, height, func(i, k int) complex128 { return complex(s.scale, 0) * root(s.sign, i*strip*k, n) })
		f.within = table[T](strip+f.first.lanes, height, func(j, k int) complex128 { return root(s.sign, j*k, n) })
		return f
	}}
}

func (f *blockedFourStep[T]) Rows(dst, src matrix[T], count int) {
	height, width := f.first.n, f.second.n
	n := height * width
	work, buffer := workspace(dst, src, n)
	for i := range count {
		halfway := matrix[T]{work.row(i, n), height}
		f.firstThreeSteps(halfway, matrix[T]{src.row(i, n), width})
		f.second.Columns(matrix[T]{dst.row(i, n), height}, halfway)
	}
	buffer.release()
}

func (f *blockedFourStep[T]) firstThreeSteps(dst, src matrix[T]) {
	s := f.first
	buffer := borrow[T](2 * s.workLen())
	for j := 0; j < s.width; {
		width := nextStrip(s.strip, s.width-j, s.lanes)
		work := s.work(buffer.pairs(), width)
		done := work
		if work.pitch != width { // the last pass moves the partial vector, and so cannot stay in place
			done.data = work.data[s.workLen():]
		}
		s.transform(done, src.from(0, j), work, width)
		twiddleAndTranspose(f.set, dst.from(j, 0), done, f.within, f.ofStrip[j/s.strip*s.n:], s.n, width)
		j += width
	}
	buffer.release()
}
