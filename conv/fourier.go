// Overlap-save (Stockham 1966) for the long axes of a separable filter.
//
// The rounding of a Fourier transform is spread over its whole segment, and so
// is a NaN. A direct sum has neither fault, so each segment is cut into blocks
// of half the filter's length, and the outputs that the blocks' energies do not
// clear are summed directly.

package conv

import (
	"math"
	"slices"
	"sync"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/signal/circular"
)

// minFourierTaps is the length below which the direct sum wins in any precision.
const minFourierTaps = 48

// A fourierRoute is the way of a Separable for items of one shape: the short
// axes together and directly, and then each long one by itself.
type fourierRoute[T grid.Float] struct {
	short    *Separable[T] // nil if it would only copy
	shortLen int           // values in its result
	long     []*longAxis[T]
}

// A longAxis is filtered line by line, and a line segment by segment.
type longAxis[T grid.Float] struct {
	pass[T]          // sums a line directly
	outer, inner int // lines before and after the axis
	threads      int
	plan         *circular.Plan[T]
	spectrum     []T
	jobs         sync.Pool
}

// fourierPays compares the two ways by the time that they take, in products of
// a direct sum. The constants are where BenchmarkLongAxes finds them level.
func fourierPays[T grid.Float](set isa.Set, a axis, period, inner int) bool {
	perValue := 8 * math.Log2(float64(period))
	if inner > 1 {
		perValue += 6 * float64(isa.Lanes[T](set)) // for two transposes
	}
	perSegment := 1000 * float64(isa.Lanes[T](set))
	return a.taps >= minFourierTaps && float64(a.out)*float64(a.taps) > float64(a.tiles(period))*(perValue*float64(period)+perSegment)
}

func (s *Separable[T]) newRoute(shape []int, channels int, pays func(set isa.Set, a axis, period, inner int) bool) (*fourierRoute[T], error) {
	r, short := new(fourierRoute[T]), slices.Clone(s.taps)
	lengths := make([]int, len(shape)) // after the short axes
	for i, n := range shape {
		a, taps := trimmed(s.geometry.axis(i, n), s.taps[i])
		period := fourierBox([]axis{a})[0]
		if lengths[i] = a.out; !pays(s.set, a, period, grid.Grid[T]{Shape: shape[i+1:]}.Positions()*channels) {
			r.long = append(r.long, nil)
			continue
		}
		long, err := newLongAxis(s.set, a, taps, period)
		if err != nil {
			return nil, err
		}
		r.long, short[i], lengths[i] = append(r.long, long), []T{1}, n
	}
	if slices.ContainsFunc(short, func(taps []T) bool { return len(taps) > 1 || taps[0] != 1 }) {
		r.short = newSeparable(s.geometry.Options, s.set, short)
	}
	r.shortLen = grid.Grid[T]{Shape: lengths}.Positions() * channels
	for i, long := range r.long {
		if long != nil {
			long.outer, long.inner = grid.Grid[T]{Shape: lengths[:i]}.Positions(), grid.Grid[T]{Shape: lengths[i+1:]}.Positions()*channels
			long.threads, lengths[i] = s.geometry.threads(long.outer*long.out*long.inner, 2*minFourierTaps), long.out
		}
	}
	r.long = slices.DeleteFunc(r.long, func(a *longAxis[T]) bool { return a == nil })
	return r, nil
}

func newLongAxis[T grid.Float](set isa.Set, a axis, flipped []T, period int) (*longAxis[T], error) {
	plan, err := circular.NewPlan[T]([]int{period})
	if err != nil {
		return nil, err
	}
	long := &longAxis[T]{pass: pass[T]{axis: a, set: set, weights: flipped, inWidth: 1, offsets: []int{0}}, plan: plan}
	long.spectrum = spectrumOf(plan, []int{a.taps}, flipped)
	long.jobs.New = func() any { return &longJob[T]{longAxis: long} }
	return long, nil
}

// apply stores the result for src in dst. They may share memory.
func (r *fourierRoute[T]) apply(dst []T, src grid.Grid[T]) {
	if r.short == nil {
		unshared(dst, src.Data, func(src []T) { applyLong(r.long, dst, src) })
		return
	}
	between := scratch.Get[T](r.shortLen)
	defer between.Release()
	r.short.sum(between.Data, src.Data, src.Shape, src.NumChannels())
	applyLong(r.long, dst, between.Data)
}

func applyLong[T grid.Float](axes []*longAxis[T], dst, src []T) {
	a := axes[0]
	if len(axes) == 1 {
		a.apply(dst, src)
		return
	}
	between := scratch.Get[T](a.outer * a.out * a.inner)
	defer between.Release()
	a.apply(between.Data, src)
	applyLong(axes[1:], dst, between.Data)
}

// A longJob is one call of apply. A task is one segment of a group of lines.
type longJob[T grid.Float] struct {
	*longAxis[T]
	dst, src []T
}

// group returns how many lines a task takes: those that share a cache line.
func (a *longAxis[T]) group() int { return min(cacheLine/num.SizeOf[T](), a.inner) }

func (a *longAxis[T]) apply(dst, src []T) {
	j := a.jobs.Get().(*longJob[T])
	j.dst, j.src = dst, src
	par.Run(a.threads, a.outer*a.tiles(a.plan.Len)*num.CeilDiv(a.inner, a.group()), j)
	j.dst, j.src = nil, nil
	a.jobs.Put(j)
}

// Do gives each of its lines a row, edges included, and filters the rows.
func (j *longJob[T]) Do(_, task int) {
	groups, segments, step := num.CeilDiv(j.inner, j.group()), j.tiles(j.plan.Len), j.plan.Len-j.taps+1
	line, first, outer := task%groups*j.group(), task/groups%segments*step, task/groups/segments
	lines, count := min(j.group(), j.inner-line), min(step, j.out-first)
	src, dst := j.src[outer*j.in*j.inner+line:], j.dst[(outer*j.out+first)*j.inner+line:]

	// The rows start on cache lines, and asm.FilterRow reads on past their ends.
	length, stride := count+j.taps-1, num.RoundUp(j.plan.Len, 16)+48
	buffer := scratch.Get[T](2 * lines * stride)
	defer buffer.Release()
	inputs, outputs := buffer.Data[:lines*stride], buffer.Data[lines*stride:]
	if j.inner == 1 {
		extend(j.edge, inputs[:length], src[:j.in], first-j.lead, 1)
		j.filter(outputs[:j.plan.Len], inputs, count)
		copy(dst[:count], outputs)
		return
	}
	for i := 0; i < length; {
		from, run := j.edge.run(first-j.lead+i, j.in, length-i)
		if from >= 0 {
			asm.TransposeAny(j.set, inputs[i:], src[from*j.inner:], run, lines, stride, j.inner)
		}
		for r := 0; r < lines && from < 0; r++ {
			clear(inputs[r*stride+i:][:run])
		}
		i += run
	}
	for r := range lines {
		j.filter(outputs[r*stride:][:j.plan.Len], inputs[r*stride:][:stride], count)
	}
	asm.TransposeAny(j.set, dst, outputs, lines, count, j.inner, stride)
}

// filter stores count outputs for the inputs at the start of src in dst, which
// is one period long.
//
// An output of the transform is off by a few ε·Σ|w|·rms(segment). It is taken if
// that root mean square is at most Tolerance/8ε times that of some of the
// output's own inputs, which keeps it within Tolerance·Σ|w|·max|input|. With
// blocks of b ≤ taps/2 inputs, the outputs after (i−1)·b up to i·b read all of
// block i, and nothing outside the blocks from i−1 to i+2.
func (a *longAxis[T]) filter(dst, src []T, count int) {
	length, block := count+a.taps-1, max(a.taps/2, 1)
	clear(src[length:])
	copy(dst, src)
	buffer := scratch.Get[T](num.CeilDiv(length, block))
	defer buffer.Release()
	energies, total := buffer.Data, 0.0
	for i := range energies {
		values := dst[i*block : min((i+1)*block, length)]
		if energies[i] = asm.Dot(a.set, values, values); 0*energies[i] == 0 {
			total += float64(energies[i])
		} else {
			clear(values) // something is missing, or too large to square
		}
	}
	a.plan.Convolve(dst, a.spectrum)

	ratio := num.Tolerance[T]() / (8 * num.Epsilon[T]())
	least := total / float64(length) * float64(block) / (ratio * ratio)
	least = max(least, float64(block)*float64(num.SmallestNormal[T]())) // less may have underflowed
	if !asm.Finite(a.set, dst[:count]) {
		least = math.Inf(1)
	}
	for i := 0; (i-1)*block+1 < count; i++ {
		var poison T
		for _, energy := range energies[max(i-1, 0):min(i+3, len(energies))] {
			poison += 0 * energy
		}
		if !(float64(energies[i]+poison) >= least) {
			first := max((i-1)*block+1, 0)
			a.sum(dst[first:min(i*block+1, count)], src[first:])
		}
	}
}

// sum filters a stretch of a line directly, unless that is silent. Assembly cannot
// be preempted, so no call is given much more than a task's work.
func (a *longAxis[T]) sum(dst, src []T) {
	if !slices.ContainsFunc(src[:len(dst)+a.taps-1], func(v T) bool { return v != 0 }) {
		clear(dst)
		return
	}
	for i, step := 0, num.RoundUp(taskWork/a.taps+1, 128); i < len(dst); i += step {
		a.along(dst[i:], src[i:], 1, view{min(step, len(dst)-i), 0}, 0)
	}
}
