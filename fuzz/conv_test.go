package fuzz

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

func FuzzConvKernels(f *testing.F) {
	for width := range 140 {
		f.Add(uint64(width), uint16(width), uint8(width%11), uint8(width*3%41), width%4 != 0)
	}
	f.Add(uint64(1), uint16(510), uint8(8), uint8(30), true)
	f.Fuzz(func(t *testing.T, seed uint64, width uint16, rows, depth uint8, atEnd bool) {
		for _, set := range isa.Available() {
			size := convSize{int(rows%20) + 1, int(depth%40) + 1, int(width%600) + 1}
			convKernels[float32]{t, set, testkit.Rand(seed), atEnd, size}.checkAll()
			convKernels[float64]{t, set, testkit.Rand(seed), atEnd, size}.checkAll()
		}
	})
}

type convSize struct{ rows, depth, width int }

// convKernels checks the kernels on small whole numbers, for which every order
// of summing gives the same bits.
type convKernels[T float32 | float64] struct {
	t     *testing.T
	set   isa.Set
	rng   *rand.Rand
	atEnd bool
	convSize
}

func (c convKernels[T]) checkAll() {
	c.filter()
	c.filterRow()
	c.filterSquares()
	c.filterColumns()
	c.gemm()
	c.recur()
	c.recurRow()
	c.transpose()
	c.flushed()
	c.weightedDifference()
	c.mirror()
}

func (c convKernels[T]) values(n int) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = T(c.rng.IntN(19) - 9)
	}
	return testkit.Guarded(c.t, values, c.atEnd)
}

// matrix returns rows with gaps between them, and nothing after the last.
func (c convKernels[T]) matrix(rows, width int) (values []T, stride int) {
	stride = width + c.rng.IntN(4)
	return c.values((rows-1)*stride + width), stride
}

// expect checks that run stores want(r, i) in each place of dst, and leaves the gaps.
func (c convKernels[T]) expect(name string, dst []T, stride, width int, want func(r, i int) T, run func()) {
	wanted := slices.Clone(dst)
	for at := range wanted {
		if at%stride < width {
			wanted[at] = want(at/stride, at%stride)
		}
	}
	run()
	if !slices.Equal(dst, wanted) {
		c.t.Errorf("%v: %s of %+v in %T: got %v, want %v", c.set, name, c.convSize, T(0), dst, wanted)
	}
}

func (c convKernels[T]) weighted(weights []T, value func(k int) T) (sum T) {
	for k, w := range weights {
		sum += w * value(k)
	}
	return sum
}

func (c convKernels[T]) filter() {
	taps, offsets := c.values(c.depth), make([]int, c.depth)
	for k := 1; k < c.depth; k++ {
		offsets[k] = c.rng.IntN(50)
	}
	offsets = testkit.Guarded(c.t, offsets, c.atEnd)
	src, srcStride := c.matrix(c.rows, c.width+slices.Max(offsets))
	dst, dstStride := c.matrix(c.rows, c.width)
	c.expect("Filter", dst, dstStride, c.width,
		func(r, i int) T { return c.weighted(taps, func(k int) T { return src[r*srcStride+offsets[k]+i] }) },
		func() { asm.Filter(c.set, dst, src, taps, offsets, c.rows, c.width, dstStride, srcStride) })
}

func (c convKernels[T]) filterRow() {
	starts := testkit.Guarded(c.t, []int{c.rng.IntN(20), 0, 7}[:1+c.rng.IntN(3)], c.atEnd)
	taps := c.values(c.depth * len(starts))
	src, srcStride := c.matrix(c.rows, slices.Max(starts)+c.width+c.depth-1+2*isa.Lanes[T](c.set))
	dst, dstStride := c.matrix(c.rows, c.width)
	c.expect("FilterRow", dst, dstStride, c.width,
		func(r, i int) T {
			return c.weighted(taps, func(k int) T { return src[r*srcStride+starts[k/c.depth]+k%c.depth+i] })
		},
		func() {
			asm.FilterRow(c.set, dst, src, src, taps, starts, c.depth, c.rows, c.width, dstStride, srcStride)
		})
}

func (c convKernels[T]) filterSquares() {
	lanes, taps := isa.Lanes[T](c.set), c.values(c.depth)
	width := c.width / lanes * lanes
	src, want := c.values(width+c.depth-1+2*lanes), 0.0
	for i := range width {
		want += square(float64(c.weighted(taps, func(k int) T { return src[i+k] })))
	}
	if got := asm.FilterSquares(c.set, src, src, taps, width); !testkit.Near(float64(got), want, float64(width)*testkit.Epsilon[T](), 0) {
		c.t.Errorf("%v: FilterSquares of %d values and %d taps is %v, want %v", c.set, width, c.depth, got, want)
	}
}

func (c convKernels[T]) filterColumns() {
	taps := c.values(c.depth + 2)
	src, srcStride := c.matrix(len(taps)+3, c.width)
	dst, dstStride := c.matrix(4, c.width)
	c.expect("FilterColumns", dst, dstStride, c.width,
		func(r, i int) T { return c.weighted(taps, func(k int) T { return src[(r+k)*srcStride+i] }) },
		func() { asm.FilterColumns(c.set, dst, src, src, taps, c.width, dstStride, srcStride) })
}

func (c convKernels[T]) gemm() {
	weights, weightStride := c.matrix(c.rows, c.depth)
	src, srcStride := c.matrix(c.depth, c.width)
	dst, dstStride := c.matrix(c.rows, c.width)
	c.expect("GEMM", dst, dstStride, c.width,
		func(r, i int) T {
			return c.weighted(weights[r*weightStride:][:c.depth], func(k int) T { return src[k*srcStride+i] })
		},
		func() {
			asm.GEMM(c.set, dst, weights, src, c.rows, c.depth, c.width, dstStride, weightStride, srcStride)
		})
}

func (c convKernels[T]) recur() {
	src, srcStride := c.matrix(c.rows, c.width)
	dst, state := c.values(c.rows*c.width), c.values(c.width)
	want := slices.Clone(state)
	c.expect("Recur", dst, c.width, c.width,
		func(r, i int) T {
			if want[i] = 3*src[r*srcStride+i] - want[i]; -4 < want[i] && want[i] < 4 {
				want[i] = 0
			}
			return want[i]
		},
		func() { asm.Recur(c.set, dst, src, state, c.rows, c.width, srcStride, 3, -1, 4) })
	if !slices.Equal(state, want) {
		c.t.Errorf("%v: Recur of %+v leaves the state %v, want %v", c.set, c.convSize, state, want)
	}
}

func (c convKernels[T]) recurRow() {
	src, dst := c.values(c.width), c.values(c.width)
	decay, want := c.rng.Float64(), 5.0
	asm.RecurRow(c.set, dst, src, 5, 3, T(decay), 1e-20)
	for i, got := range dst {
		want = 3*float64(src[i]) + float64(T(decay))*want
		if !testkit.Near(float64(got), want, 0, 300*testkit.Epsilon[T]()*min(1/(1-decay), float64(c.width))) {
			c.t.Fatalf("%v: RecurRow of %d: value %d is %v, want %v", c.set, c.width, i, got, want)
		}
	}
	clear(src)
	asm.RecurRow(c.set, dst, src, 5, 3, 0.9, 1e-3)
	if c.width > 81 && dst[c.width-1] != 0 {
		c.t.Errorf("%v: RecurRow lingers at %v", c.set, dst[c.width-1])
	}
}

func (c convKernels[T]) transpose() {
	lanes := isa.Lanes[T](c.set)
	rows, width := (c.rows%3+1)*lanes, (c.width%5+1)*lanes
	src, srcStride := c.matrix(rows, width)
	dst, dstStride := c.matrix(width, rows)
	c.expect("Transpose", dst, dstStride, rows,
		func(r, i int) T { return src[i*srcStride+r] },
		func() { asm.Transpose(c.set, dst, src, rows, width, dstStride, srcStride) })
}

func (c convKernels[T]) flushed() {
	x, y, dst := c.values(c.width), c.values(c.width), c.values(c.width)
	var got, want T
	c.expect("FlushedDifference", dst, c.width, c.width,
		func(_, i int) T {
			d := x[i] - y[i]
			if -3 < d && d < 3 {
				return 0
			}
			want += d * d
			return d
		},
		func() { got = asm.FlushedDifference(c.set, dst, x, y, 3) })
	if alone := asm.FlushedDistance(c.set, x, y, 3); got != want || alone != want {
		c.t.Errorf("%v: the flushed sums of %d are %v and %v, want %v", c.set, c.width, got, alone, want)
	}
	x[c.rng.IntN(c.width)] = T(math.NaN())
	if got := asm.FlushedDistance(c.set, x, y, 3); !math.IsNaN(float64(got)) {
		c.t.Errorf("%v: a NaN among %d values was flushed", c.set, c.width)
	}
}

func (c convKernels[T]) weightedDifference() {
	x, y, w, dst := c.values(c.width), c.values(c.width), c.values(c.width), c.values(c.width)
	product := make([]T, c.width)
	for i := range w {
		w[i] = T(c.rng.IntN(3))
		if product[i] = w[i] * x[i]; w[i] == 0 {
			x[i] = T([]float64{math.NaN(), math.Inf(1), 1}[i%3])
		}
	}
	c.expect("Weigh", dst, c.width, c.width, func(_, i int) T { return product[i] }, func() { asm.Weigh(c.set, dst, x, w) })
	var got, want T
	c.expect("WeightedDifference", dst, c.width, c.width,
		func(_, i int) T {
			d := product[i] - w[i]*y[i]
			if -3 < d && d < 3 {
				return 0
			}
			want += d * d
			return d
		},
		func() { got = asm.WeightedDifference(c.set, dst, x, y, w, 3) })
	if alone := asm.WeightedDistance(c.set, x, y, w, 3); got != want || alone != want {
		c.t.Errorf("%v: the weighted sums of %d are %v and %v, want %v", c.set, c.width, got, alone, want)
	}
}

func (c convKernels[T]) mirror() {
	x, dst := c.values(c.width), c.values(c.width)
	c.expect("Mirror", dst, c.width, c.width, func(_, i int) T { return x[c.width-1-i] }, func() { asm.Mirror(c.set, dst, x) })
}
