package window

// The witness function of two items, and kdiff, its quantile (Das, Mhaskar and
// Cloninger 2021).

import (
	"context"
	"math"
	"slices"
)

// sumsPerLevel returns how many own sums an item has for each kernel.
func (it *Item) sumsPerLevel() int {
	if it.plan.options.Statistic == MMD {
		return 1
	}
	return it.count
}

// SumOwn computes the kernel sums within an item, as Prepare does.
func (it *Item) SumOwn(ctx context.Context, threads int) error {
	if it.own = it.own[:0]; it.plan.levels() == 0 {
		return ctx.Err()
	}
	s, err := sumKernels(ctx, it, it, threads)
	defer s.release()
	if err != nil {
		return err
	}
	n := float64(it.count)
	it.own = resize(it.own, len(s.rows))
	for i, sum := range s.rows {
		if len(s.columns) == 0 {
			it.own[i] = (1 + 2*sum/n) / n
		} else {
			it.own[i] = (1 + sum + s.columns[i]) / n
		}
	}
	it.findPeaks()
	return nil
}

func (it *Item) findPeaks() {
	it.peaks = resize(it.peaks, len(it.plan.options.Bandwidths))
	clear(it.peaks)
	for level, n := 0, it.sumsPerLevel(); level < it.plan.levels(); level++ {
		peak := &it.peaks[level%len(it.peaks)]
		*peak = max(*peak, slices.Max(it.own[level*n:][:n])-1/float64(it.count))
	}
}

// maxLogRatio limits the relative witness.
const maxLogRatio = 64

// kdiffs stores the kdiff of two prepared items at each bandwidth and alpha in dst.
func kdiffs(ctx context.Context, x, y *Item, threads int, dst []float64) error {
	s, err := sumKernels(ctx, x, y, threads)
	defer s.release()
	if err != nil {
		return err
	}
	quantilesOfSums(dst, x, y, s.rows, s.columns)
	return nil
}

// quantilesOfSums is kdiffs, given the sums of each item's windows over the other's,
// which it overwrites.
func quantilesOfSums(dst []float64, x, y *Item, rows, columns []float64) {
	o := &x.plan.options
	contrast(rows, x.own, y.count, o.Relative)
	contrast(columns, y.own, x.count, o.Relative)
	for level := range o.Bandwidths {
		witnessQuantiles(x.plan.set, dst[level*len(o.Alphas):], rows[level*x.count:][:x.count], columns[level*y.count:][:y.count], o.Alphas)
	}
	for i := 0; o.Relative && i < len(o.Bandwidths)*len(o.Alphas); i++ {
		dst[i] = min(math.Log(dst[i]), maxLogRatio)
	}
}

// contrast replaces sums over the n windows of another item by what ranks as the
// witness's magnitude does: the difference of the means, or the greater over the lesser.
func contrast(sums, own []float64, n int, relative bool) {
	share, own := 1/float64(n), own[:len(sums)]
	if !relative {
		for i, sum := range sums {
			sums[i] = own[i] - sum*share
		}
		return
	}
	for i, sum := range sums {
		sums[i] = max(own[i], sum*share) / min(own[i], sum*share)
	}
}

// meansAcross returns, for the windows of each item, their mean kernel in the other, and
// the kdiff that follows from those. The plan has one bandwidth and one alpha.
func meansAcross(ctx context.Context, a, b *Item, threads int) (across [2][]float64, kdiff float64, err error) {
	switch c := order(a, b); {
	case c == 0:
		return [2][]float64{a.own, b.own}, 0, ctx.Err()
	case c > 0:
		across, kdiff, err = meansAcross(ctx, b, a, threads)
		return [2][]float64{across[1], across[0]}, kdiff, err
	}
	s, err := sumKernels(ctx, a, b, threads)
	defer s.release()
	if err != nil {
		return across, 0, err
	}
	across = [2][]float64{make([]float64, a.count), make([]float64, b.count)}
	convert(across[0], s.rows, 1/float64(b.count))
	convert(across[1], s.columns, 1/float64(a.count))
	var distance [1]float64
	quantilesOfSums(distance[:], a, b, s.rows, s.columns)
	return across, distance[0], nil
}

// witness compares the mean kernels of two items at some windows.
func witness(first, second []float64, relative bool) []float64 {
	w := make([]float64, len(first))
	for i := range w {
		if w[i] = first[i] - second[i]; relative {
			w[i] = min(max(math.Log(first[i]/second[i]), -maxLogRatio), maxLogRatio)
		}
	}
	return w
}

// Witness returns the witness of a against b at the whole windows of each. Their
// plan is for kdiff, at one bandwidth.
func Witness(ctx context.Context, a, b *Item, threads int) (onA, onB []float64, err error) {
	across, _, err := meansAcross(ctx, a, b, threads)
	if err != nil {
		return nil, nil, err
	}
	relative := a.plan.options.Relative
	return witness(a.own, across[0], relative), witness(across[1], b.own, relative), nil
}

// KernelSums returns, for each whole window of queries, the sum of the kernel
// over the windows of points. Their plan is for a density, at one bandwidth.
func KernelSums(ctx context.Context, points, queries *Item, threads int) ([]float64, error) {
	s, err := sumKernels(ctx, queries, points, threads)
	defer s.release()
	return slices.Clone(s.rows), err
}
