package tune

import (
	"context"
	"math"
	"slices"

	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/model"
)

var (
	sigmas     = []float64{0.5, 0.75, 1, 1.5, 2, 3, 4}
	decays     = []float64{0.2, 0.4, 0.6, 0.8, 0.9}
	bandShares = []float64{0, 0.02, 0.05, 0.1, 0.2, 1}
	spacings   = []float64{0.5, 1, 2, 4, 8, 16}
	alphas     = []float64{0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 0.9}
)

// A family is the settings that one pass over a pair of items serves: they
// differ in bandwidth and alpha alone.
type family struct {
	base               model.Parameters
	bandwidths, alphas []float64 // nil where the metric has none
}

// familyOf returns the family that holds p alone.
func familyOf(p model.Parameters) family {
	f := family{base: p}
	if p.Bandwidth != nil {
		f.bandwidths = []float64{*p.Bandwidth}
	}
	if p.Alpha != nil {
		f.alphas = []float64{*p.Alpha}
	}
	return f
}

func (f family) size() int { return max(len(f.bandwidths), 1) * max(len(f.alphas), 1) }

// setting returns the i-th setting, where alpha changes fastest.
func (f family) setting(i int) model.Parameters {
	p, n := f.base, max(len(f.alphas), 1)
	if f.bandwidths != nil {
		p.Bandwidth = new(f.bandwidths[i/n])
	}
	if f.alphas != nil {
		p.Alpha = new(f.alphas[i%n])
	}
	return p
}

// open reports whether m uses a parameter that it has not been given.
func open(m model.Model, parameter string) bool {
	return m.Uses(parameter) && !slices.Contains(m.Parameters.Names(), parameter)
}

// searches reports whether a search is wanted and has something to choose.
func (o Options) searches(m model.Model) bool {
	searched := []string{"sigma", "decay", "band", "znorm", "window", "bandwidth", "alpha"}
	return o.Search && slices.ContainsFunc(searched, func(name string) bool { return open(m, name) })
}

// bases returns the base of each family of the grid, in order.
func (s *study[T]) bases() ([]model.Parameters, error) {
	bases := []model.Parameters{s.model.Parameters}
	vary := func(name string, values int, set func(p *model.Parameters, i int)) {
		if !open(s.model, name) {
			return
		}
		var varied []model.Parameters
		for _, p := range bases {
			for i := range values {
				set(&p, i)
				varied = append(varied, p)
			}
		}
		bases = varied
	}
	var windows [][]int
	if open(s.model, "window") {
		var err error
		if windows, err = s.windows(); err != nil {
			return nil, err
		}
	}
	bands := s.bands()
	vary("sigma", len(sigmas), func(p *model.Parameters, i int) { p.Sigma = []float64{sigmas[i]} })
	vary("decay", len(decays), func(p *model.Parameters, i int) { p.Decay = []float64{decays[i]} })
	vary("band", len(bands), func(p *model.Parameters, i int) { p.Band = new(bands[i]) })
	vary("znorm", 2, func(p *model.Parameters, i int) { p.ZNorm = new(i == 1) })
	vary("window", len(windows), func(p *model.Parameters, i int) { p.Window = windows[i] })
	return bases, nil
}

// expand adds the bandwidths and alphas to a base. It is left until the family
// is reached, since a spacing takes time and the search may have stopped.
func (s *study[T]) expand(ctx context.Context, base model.Parameters) (family, error) {
	f := familyOf(base)
	if open(s.model, "alpha") {
		f.alphas = alphas
	}
	if open(s.model, "bandwidth") {
		spacing, err := kdiff.Spacing(ctx, s.items, s.windowOptions(base))
		if err != nil {
			return family{}, err
		}
		for _, multiple := range spacings {
			f.bandwidths = append(f.bandwidths, multiple*spacing)
		}
	}
	return f, s.check(s.with(f.setting(0)))
}

func (s *study[T]) bands() []int {
	longest := 0
	for _, item := range s.items {
		longest = max(longest, item.Shape[0])
	}
	bands := make([]int, len(bandShares))
	for i, share := range bandShares {
		bands[i] = int(math.Round(share * float64(longest)))
	}
	return slices.Compact(bands)
}

// windows returns the sides 3, 5, 10, 20, 40, … on every axis. An axis stops
// growing at half its length in the shortest item, which leaves room for new
// items that are shorter still.
func (s *study[T]) windows() ([][]int, error) {
	// The default window fails on items whose axes do not agree.
	shortest, err := kdiff.DefaultWindow(s.items)
	if err != nil {
		return nil, err
	}
	window := make([]int, len(shortest))
	for axis := range shortest {
		shortest[axis] = math.MaxInt
		for _, item := range s.items {
			shortest[axis] = min(shortest[axis], item.Shape[axis])
		}
		window[axis] = min(3, shortest[axis])
	}
	windows := [][]int{window}
	for side := 5; side <= slices.Max(shortest)/2; side *= 2 {
		window = slices.Clone(window)
		for axis, length := range shortest {
			if side <= length/2 {
				window[axis] = side
			}
		}
		windows = append(windows, window)
	}
	return windows, nil
}
