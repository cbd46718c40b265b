package window

import (
	"context"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
)

// SumOwn computes the kernel sums within an item, as Prepare does.
func (it *Item) SumOwn(ctx context.Context, threads int) error {
	if len(it.plan.ladders) == 0 {
		return ctx.Err()
	}
	p := newPass(ctx, it, it, kernelSums)
	defer p.release()
	p.mirrored = true
	if err := p.run(threads); err != nil {
		return err
	}
	it.own = resize(it.own, len(p.rows))
	for i := range it.own {
		it.own[i] = (1 + p.rows[i] + p.columns[i]) / float64(it.count)
	}
	return nil
}

// witness returns a pass, to be released, whose rows and columns hold the
// witness of x against y at their windows.
func witness(ctx context.Context, x, y *Item, threads int) (*pass, error) {
	p := newPass(ctx, x, y, kernelSums)
	if err := p.run(threads); err != nil {
		return p, err
	}
	shareX, shareY := 1/float64(x.count), 1/float64(y.count)
	for i, own := range x.own[:len(p.rows)] {
		p.rows[i] = own - p.rows[i]*shareY
	}
	for i, own := range y.own[:len(p.columns)] {
		p.columns[i] = p.columns[i]*shareX - own
	}
	return p, nil
}

// Compare stores the kdiff of two prepared items at each bandwidth and alpha in
// kdiffs[bandwidth·len(Alphas) + alpha], and their MMD in mmds[bandwidth].
// Either may be nil.
func (p *Plan) Compare(ctx context.Context, a, b *Item, threads int, kdiffs, mmds []float64) error {
	levels, alphas := len(p.options.Bandwidths), p.options.Alphas
	switch c := order(a, b); {
	case c == 0:
		clear(kdiffs)
		clear(mmds)
		return ctx.Err()
	case c > 0:
		a, b = b, a
	}
	w, err := witness(ctx, a, b, threads)
	defer w.release()
	if err != nil {
		return err
	}
	for level := range levels {
		onA, onB := w.rows[level*a.count:][:a.count], w.columns[level*b.count:][:b.count]
		if kdiffs != nil {
			witnessQuantiles(kdiffs[level*len(alphas):], onA, onB, alphas)
		}
		if mmds != nil {
			mmds[level] = math.Sqrt(max(mean(onA)-mean(onB), 0))
		}
	}
	return nil
}

// mean adds by halves, so that its rounding does not grow with the length.
func mean(values []float64) float64 { return sum(values) / float64(len(values)) }

func sum(values []float64) (total float64) {
	if half := len(values) / 2; half > 64 {
		return sum(values[:half]) + sum(values[half:])
	}
	for _, v := range values {
		total += v
	}
	return total
}

// Witness returns the witness of a against b at the whole windows of each, for
// the first bandwidth.
func Witness(ctx context.Context, a, b *Item, threads int) (onA, onB []float64, err error) {
	switch c := order(a, b); {
	case c == 0:
		return make([]float64, a.count), make([]float64, b.count), ctx.Err()
	case c > 0:
		onB, onA, err = Witness(ctx, b, a, threads)
		for _, values := range [][]float64{onA, onB} {
			for i, v := range values {
				values[i] = 0 - v
			}
		}
		return onA, onB, err
	}
	w, err := witness(ctx, a, b, threads)
	defer w.release()
	return slices.Clone(w.rows[:a.count]), slices.Clone(w.columns[:b.count]), err
}

// KernelSums returns, for each whole window of queries, the sum of the kernel
// over the windows of points, at the first bandwidth.
func KernelSums(ctx context.Context, points, queries *Item, threads int) ([]float64, error) {
	p := newPass(ctx, queries, points, kernelSums)
	defer p.release()
	err := p.run(threads)
	return slices.Clone(p.rows[:queries.count]), err
}

// ByPosition returns the grid of all an item's windows, with values for the
// whole ones and NaN for the rest.
func (it *Item) ByPosition(values []float64) grid.Grid[float64] {
	shape, data := spread(&it.layout, values, math.NaN())
	return grid.Grid[float64]{Shape: shape, Channels: 1, Data: data}
}
