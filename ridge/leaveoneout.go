// Leave-one-out residuals in closed form (Rifkin and Lippert, "Notes on
// regularized least squares", 2007). With A = K + λI and α = A⁻¹y, the
// regression on all items but i misses y[i] by α[i] / A⁻¹[i,i].
//
// One eigendecomposition of K would serve every λ. It takes about 9n³
// operations, though, few of them in products, and the six Cholesky
// factorisations with their inverses take 8n³, nearly all in the GEMM kernel.

package ridge

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
)

var (
	gammas    = []float64{0.1, 0.3, 1, 3}
	penalties = []float64{1, 0.1, 0.01, 1e-3, 1e-4, 1e-5}
)

// sampleSize is how many items choose the setting, which so costs the same for
// any larger set.
const sampleSize = 500

// sample returns the problem on at most sampleSize items, of which each class
// has its share.
func (p problem) sample(seed uint64) problem {
	if len(p.items) <= sampleSize {
		return p
	}
	size, seen := map[string]float64{}, map[string]float64{}
	for _, label := range p.labels {
		size[label]++
	}
	p.items = rand.New(rand.NewPCG(seed, 0)).Perm(len(p.labels))
	quantile := make([]float64, len(p.labels)) // of an item, in its shuffled class
	for _, i := range p.items {
		label := p.labels[i]
		quantile[i] = (seen[label] + 0.5) / size[label]
		seen[label]++
	}
	slices.SortStableFunc(p.items, func(a, b int) int { return cmp.Compare(quantile[a], quantile[b]) })
	p.items = p.items[:sampleSize]
	slices.Sort(p.items)
	return p
}

// rank returns the settings that the options leave open, best first. It leaves
// out those under which A is not positive definite.
func (p problem) rank(ctx context.Context, o Options) (settings []setting, err error) {
	open := func(given float64, grid []float64) []float64 {
		if given > 0 {
			return []float64{given}
		}
		return grid
	}
	loss := map[setting]float64{}
	for _, gamma := range open(o.Gamma, gammas) {
		k, err := p.gram(ctx, gamma)
		if err != nil {
			return nil, err
		}
		for _, penalty := range open(o.Penalty, penalties) {
			s := setting{gamma, penalty}
			if loss[s], err = p.leaveOneOut(ctx, k.clone(), penalty); err == nil {
				settings = append(settings, s)
			} else if !errors.Is(err, errIndefinite) {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(settings, func(a, b setting) int { return cmp.Compare(loss[a], loss[b]) })
	return settings, nil
}

// leaveOneOut returns the sum of the squared residuals. It overwrites k.
func (p problem) leaveOneOut(ctx context.Context, k panels, penalty float64) (loss float64, err error) {
	n := len(p.items)
	y, _ := p.targets()
	z := newRectangle(n, n)
	for i := range n {
		*z.at(i, i) = 1
	}
	if err := factor(ctx, k, penalty, slices.Concat(y, z), p.threads, nil); err != nil {
		return 0, err
	}
	substituteBack(k, y)
	for i := range n {
		// z is U⁻ᵀ, which is lower triangular, and A⁻¹ = zᵀz.
		var diagonal, squares float64
		for r := i; r < n; r++ {
			diagonal += *z.at(r, i) * *z.at(r, i)
		}
		for class := range p.classes {
			squares += *y.at(i, class) * *y.at(i, class)
		}
		loss += squares / (diagonal * diagonal)
	}
	return loss, nil
}
