// Package ridge classifies by kernel ridge regression on a matrix of distances.
//
// With s the mean of d² over the training matrix, the kernel of two items is
// exp(−γd²/s). It is positive definite for any distance that is Euclidean after
// some map: the Euclidean distance, IMED, GED, TDML, XNZ, MMD and MK-MMD, but
// not kdiff, MPdist or DTW. Each class has the targets y, 1 for its own items
// and −1 for the others, and the weights
//
//	α = (K + λI)⁻¹(y − mean y)
//
// An item's score for the class is Σ α[i]·K(item, i) + mean y, and the highest
// score wins. See Rifkin, Yeo and Poggio, "Regularized least-squares
// classification" (2003).
package ridge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/internal/base/par"
)

// Options are the settings of [Fit]. The zero value chooses γ and λ.
type Options struct {
	// Gamma is γ. If it is 0, it is chosen from 0.1, 0.3, 1 and 3.
	Gamma float64
	// Penalty is λ. If it is 0, it is chosen from 1, 0.1, … 1e-5.
	Penalty float64
	// Seed picks the 500 items, by class, that make the choice for a larger set.
	Seed uint64
	// Threads limits the cores; 0 means GOMAXPROCS.
	Threads int
	// Progress, if not nil, is told how far the solution for the whole set is.
	Progress func(done, total int64)
}

// A Classifier is what [Fit] has learned. It is plain data, which may be stored.
type Classifier struct {
	Classes        []string // sorted
	Gamma, Penalty float64
	Scale          float64     // √s, or 1 where all the training items are equal
	Weights        [][]float64 // for each class, α
	Intercepts     []float64   // for each class, the mean target
}

// Fit learns from the distances between n training items, and their labels. It
// chooses γ and λ by the least mean squared leave-one-out residual. Beside the
// matrix it takes 4n² bytes and n³/3 operations, and gives the same bits at any
// number of threads.
func Fit(ctx context.Context, distances mat.Symmetric, labels []string, o Options) (*Classifier, error) {
	if len(labels) == 0 || distances == nil {
		return nil, errors.New("the ridge classifier needs labelled training items")
	}
	if n := distances.SymmetricDim(); n != len(labels) {
		return nil, fmt.Errorf("there are %d labels for %d training items", len(labels), n)
	}
	if !valid(o.Gamma) || !valid(o.Penalty) {
		return nil, fmt.Errorf("gamma and penalty must be positive, or 0 to have them chosen, not %v and %v", o.Gamma, o.Penalty)
	}
	scale, err := rootMeanSquare(distances)
	if err != nil {
		return nil, err
	}
	all := problem{distances: distances, scale: scale, labels: labels, threads: o.Threads}
	all.classes = slices.Compact(slices.Sorted(slices.Values(labels)))
	for i := range labels {
		all.items = append(all.items, i)
	}
	settings, err := all.sample(o.Seed).rank(ctx, o)
	if err != nil {
		return nil, err
	}
	// Rounded distances can leave K slightly indefinite, by more than a small λ
	// makes up for. The sample need not show it; the next best setting then serves.
	for _, s := range settings {
		c, err := all.fit(ctx, s, o.Progress)
		if !errors.Is(err, errIndefinite) {
			return c, err
		}
	}
	return nil, fmt.Errorf("%w: use a distance that is Euclidean after some map, or a greater penalty", errIndefinite)
}

// Predict takes an item's distance to each training item. It returns the class
// with the highest score, or the first of them, and the score of each class.
func (c *Classifier) Predict(distances []float64) (class string, scores []float64, err error) {
	if len(c.Classes) == 0 || len(c.Weights) != len(c.Classes) || len(c.Intercepts) != len(c.Classes) {
		return "", nil, errors.New("the classifier is incomplete: make it with ridge.Fit")
	}
	row := make([]float64, len(distances))
	for i, d := range distances {
		if !(d >= 0) {
			return "", nil, fmt.Errorf("the distance to training item %d is %v", i, d)
		}
		row[i] = kernel(d, c.Scale, c.Gamma)
	}
	scores = slices.Clone(c.Intercepts)
	for k, weights := range c.Weights {
		if len(weights) != len(row) {
			return "", nil, fmt.Errorf("there are %d distances for %d training items", len(row), len(weights))
		}
		scores[k] += floats.Dot(weights, row)
	}
	return c.Classes[floats.MaxIdx(scores)], scores, nil
}

func kernel(d, scale, gamma float64) float64 {
	d /= scale
	return math.Exp(-gamma * d * d)
}

func valid(v float64) bool { return v >= 0 && v <= math.MaxFloat64 }

// rootMeanSquare returns √s, without overflow or underflow.
func rootMeanSquare(distances mat.Symmetric) (float64, error) {
	n := distances.SymmetricDim()
	row, norm := make([]float64, n), 0.0
	for i := range n {
		for j := i + 1; j < n; j++ {
			d := distances.At(i, j)
			if !valid(d) {
				return 0, fmt.Errorf("the distance between training items %d and %d is %v", i, j, d)
			}
			row[j] = d / float64(n)
		}
		norm = math.Hypot(norm, floats.Norm(row[i+1:], 2))
	}
	if norm == 0 {
		return 1, nil
	}
	return math.Sqrt2 * norm, nil
}

// A problem is the regression on some of the training items.
type problem struct {
	distances mat.Symmetric
	scale     float64
	labels    []string
	classes   []string
	items     []int // ascending
	threads   int
}

// A setting is a choice of γ and λ.
type setting struct{ gamma, penalty float64 }

func (p problem) fit(ctx context.Context, s setting, progress func(done, total int64)) (*Classifier, error) {
	k, err := p.gram(ctx, s.gamma)
	if err != nil {
		return nil, err
	}
	y, means := p.targets()
	if err := factor(ctx, k, s.penalty, y, p.threads, progress); err != nil {
		return nil, err
	}
	substituteBack(k, y)
	c := &Classifier{Classes: p.classes, Gamma: s.gamma, Penalty: s.penalty, Scale: p.scale, Intercepts: means}
	for class := range p.classes {
		weights := make([]float64, len(p.items))
		for i := range weights {
			weights[i] = *y.at(i, class)
		}
		c.Weights = append(c.Weights, weights)
	}
	return c, nil
}

// gram returns the upper triangle of K.
func (p problem) gram(ctx context.Context, gamma float64) (panels, error) {
	n := len(p.items)
	k := newTriangle(n)
	return k, par.For(ctx, p.threads, len(k), func(_, panel int) error {
		end := min(n, (panel+1)*width)
		for i := range end {
			for j := max(i, panel*width); j < end; j++ {
				*k.at(i, j) = kernel(p.distances.At(p.items[i], p.items[j]), p.scale, gamma)
			}
		}
		return nil
	})
}

// targets returns a column of centred targets for each class, and their means.
func (p problem) targets() (y panels, means []float64) {
	n := len(p.items)
	y = newRectangle(n, len(p.classes))
	for class, name := range p.classes {
		members := 0
		for i, item := range p.items {
			if p.labels[item] == name {
				*y.at(i, class) = 2
				members++
			}
		}
		mean := 2*float64(members)/float64(n) - 1
		for i := range n {
			*y.at(i, class) -= 1 + mean
		}
		means = append(means, mean)
	}
	return y, means
}
