// Grid search. The grid is walked one family of settings at a time, and for all
// the splits of a comparison together, so that no pair of items is passed twice.

package tune

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/model"
)

// A family is the settings that one pass over a pair of items serves: they
// differ in reach, bandwidth and alpha alone.
type family struct {
	metric             string
	base               model.Parameters
	reaches            [][]int   // never empty; a nil one is no reach
	bandwidths, alphas []float64 // nil where the metric has none
}

// familyOf returns the family that holds one setting.
func familyOf(metric string, p model.Parameters) family {
	g := family{metric: metric, base: p, reaches: [][]int{p.Reach}}
	if p.Bandwidth != nil {
		g.bandwidths = []float64{*p.Bandwidth}
	}
	if p.Alpha != nil {
		g.alphas = []float64{*p.Alpha}
	}
	return g
}

func (g family) size() int { return len(g.reaches) * max(len(g.bandwidths), 1) * max(len(g.alphas), 1) }

// setting returns the i-th setting, where alpha changes fastest and reach slowest.
func (g family) setting(i int) model.Parameters {
	p := g.base
	if n := len(g.alphas); n > 0 {
		p.Alpha, i = new(g.alphas[i%n]), i/n
	}
	if n := len(g.bandwidths); n > 0 {
		p.Bandwidth, i = new(g.bandwidths[i%n]), i/n
	}
	p.Reach = g.reaches[i]
	return p
}

// families returns the grid of the metric, in order, over the parameters that p
// lacks. Bandwidths from the grid are in spacings: see [fitter.resolve].
func (f *fitter[T]) families(metric catalog.Metric, p model.Parameters) ([]family, error) {
	sizes, err := f.sizes()
	if err != nil {
		return nil, err
	}
	families := []family{familyOf(metric.Name, p)}
	for _, name := range metric.Tunable(&p) {
		values, varied := catalog.Grid(name, sizes), []family(nil)
		for _, g := range families {
			switch name {
			case "reach":
				g.reaches = typed[[]int](values)
			case "bandwidth":
				g.bandwidths = typed[float64](values)
			case "alpha":
				g.alphas = typed[float64](values)
			default:
				for _, value := range values {
					catalog.Of(&g.base).Set(name, value)
					varied = append(varied, g)
				}
				continue
			}
			varied = append(varied, g)
		}
		families = varied
	}
	return families, nil
}

func typed[V any](values []any) (list []V) {
	for _, v := range values {
		list = append(list, v.(V))
	}
	return list
}

func (f *fitter[T]) sizes() (s catalog.Sizes, err error) {
	first := f.items[0]
	for i, item := range f.items {
		if len(item.Shape) != len(first.Shape) {
			return s, &grid.ItemError{Index: i, Err: fmt.Errorf("%w: %s and %s have unlike numbers of axes", grid.ErrShape, first.Describe(), item.Describe())}
		}
	}
	n := len(f.items)
	lengths := make([]int, n)
	for axis := range first.Shape {
		for i, item := range f.items {
			lengths[i] = item.Shape[axis]
		}
		slices.Sort(lengths)
		s.Least, s.Greatest = append(s.Least, lengths[0]), append(s.Greatest, lengths[n-1])
		s.Median = append(s.Median, float64(lengths[(n-1)/2]+lengths[n/2])/2)
	}
	return s, nil
}

// resolve turns a family's bandwidths from spacings into the items' units, and
// checks the items against it. That is left until the family is reached, since a
// spacing takes time and the search may have stopped.
func (f *fitter[T]) resolve(ctx context.Context, g family) (family, error) {
	if g.bandwidths != nil && g.base.Bandwidth == nil {
		spacing, err := f.spacing(ctx, g.base)
		if err != nil {
			return g, err
		}
		g.bandwidths = floats.ScaleTo(make([]float64, len(g.bandwidths)), spacing, g.bandwidths)
	}
	return g, f.check(model.Model{Metric: g.metric, Parameters: g.setting(0)})
}

// each resolves the families in turn and hands them to use, until that reports
// that it is done. It passes over a later one whose window some item's gaps leave
// no room for.
func (f *fitter[T]) each(ctx context.Context, families []family, work progress, use func(g family, work progress) (done bool, err error)) error {
	for i, g := range families {
		g, err := f.resolve(ctx, g)
		if i > 0 && errors.Is(err, grid.ErrMissing) {
			continue
		}
		if err != nil {
			return err
		}
		if done, err := use(g, work.part(i, len(families))); done || err != nil {
			return err
		}
	}
	return nil
}

// A candidate is the best setting of a family on one sample.
type candidate struct {
	parameters model.Parameters
	score      Score
	meanSquare float64 // of the sample's distances
	id         [2]int  // the family and the setting in it
	known
}

// A ranking is the best candidates so far for one sample, best first.
type ranking struct {
	best     []candidate
	settings int // how many were scored
}

// offer ranks c behind those that it does not beat, and keeps the first few.
func (r *ranking) offer(c candidate, keep int) {
	at := len(r.best)
	for at > 0 && c.score.beats(r.best[at-1].score) {
		at--
	}
	r.best = slices.Insert(r.best, at, c)
	r.best = slices.Delete(r.best, min(len(r.best), keep), len(r.best))
}

// A choice is what was chosen for one training part.
type choice struct {
	Result
	id string // the same for equal models
	known
}

// known is distances that the search has computed at some setting.
type known struct {
	pairs     []pair
	distances []float64
}

// maxSearched bounds the items that are searched together, and so the memory:
// 66 settings of a million pairs take half a gigabyte.
const maxSearched = 1500

// search chooses a setting for each training part.
func (f *fitter[T]) search(ctx context.Context, parts [][]int, work progress) ([]choice, error) {
	if len(f.labels) != len(f.items) {
		return nil, errLabels("tuning", len(f.labels), len(f.items))
	}
	samples := make([][]int, len(parts))
	for i, part := range parts {
		if err := scorable(groupByClass(part, f.labels), f.labels); err != nil {
			return nil, err
		}
		samples[i] = sample(part, f.labels, f.sampleSize(), f.Seed)
	}
	batches := batch(samples, maxSearched)
	var choices []choice
	for i, samples := range batches {
		found, err := f.searchTogether(ctx, samples, work.part(i, len(batches)))
		if err != nil {
			return nil, err
		}
		choices = append(choices, found...)
	}
	return choices, nil
}

func scorable(classes [][]int, labels []string) error {
	if len(classes) < 2 {
		return fmt.Errorf("tuning needs two classes or more, and every training item is of class %q", labels[classes[0][0]])
	}
	if !slices.ContainsFunc(classes, func(class []int) bool { return len(class) > 1 }) {
		return errors.New("tuning needs a class with two training items or more, and each class has one")
	}
	return nil
}

// sampleSize keeps the pairs of windows or of time steps, over all the pairs
// of a sample, near a billion.
func (f *fitter[T]) sampleSize() int {
	const fewest, most, budget = 40, 256, 1e9
	if f.Sample > 0 {
		return f.Sample
	}
	if catalog.Lookup(f.model.Metric).Linear {
		return most
	}
	return min(max(f.affordable(budget), fewest), most)
}

// affordable returns how many items have, over all their pairs, about so many
// pairs of positions.
func (f *fitter[T]) affordable(budget float64) int {
	positions := 0.0
	for _, item := range f.items {
		positions += float64(item.Positions())
	}
	return int(math.Sqrt(2*budget) / (positions / float64(len(f.items))))
}

// batch cuts a list of parts into runs that hold at most limit different items,
// or else a single part.
func batch(parts [][]int, limit int) [][][]int {
	var batches [][][]int
	var members []int
	for _, part := range parts {
		members = union(members, part)
		if batches == nil || len(members) > limit {
			batches, members = append(batches, nil), part
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], part)
	}
	return batches
}

// searchTogether walks the grid once for all the samples, so that a pair that
// is in several is computed once. A sample that can do no better drops out.
func (f *fitter[T]) searchTogether(ctx context.Context, samples [][]int, work progress) ([]choice, error) {
	metric, keep := catalog.Lookup(f.model.Metric), 1
	if f.model.Uses("terms") {
		metric, keep = catalog.Term, tunedTerms
		if f.model.Parameters.KDiffOptions().Unsigned {
			keep /= 2 // both values of znorm give the same term, which takes two places
		}
	}
	families, err := f.families(metric, f.model.Parameters)
	if err != nil {
		return nil, err
	}
	rankings, active, id := make([]ranking, len(samples)), upTo(len(samples)), 0
	err = f.each(ctx, families, work, func(g family, work progress) (bool, error) {
		found, err := f.try(ctx, g, pick(samples, active), work)
		if err != nil {
			return true, err
		}
		id++
		for k, i := range active {
			found[k].id[0] = id
			rankings[i].offer(found[k], keep)
			rankings[i].settings += g.size()
		}
		active = slices.DeleteFunc(active, func(i int) bool {
			best := rankings[i].best
			return len(best) == keep && best[keep-1].score.perfect()
		})
		return len(active) == 0, nil
	})
	if err != nil {
		return nil, err
	}
	choices := make([]choice, len(samples))
	for i, r := range rankings {
		first, c := r.best[0], &choices[i]
		if f.model.Uses("terms") {
			*c = f.chooseTerms(r.best, samples[i])
		} else {
			*c = choice{Result{Model: f.with(first.parameters), Score: first.score}, fmt.Sprint(first.id), first.known}
		}
		c.Settings, c.Items = r.settings, len(samples[i])
	}
	return choices, nil
}

// try returns the best setting of a family on each sample.
func (f *fitter[T]) try(ctx context.Context, g family, samples [][]int, work progress) ([]candidate, error) {
	pairs := newPairSet(samples...)
	distances, err := f.distances(ctx, g, pairs.list, work)
	if err != nil {
		return nil, err
	}
	found := make([]candidate, len(samples))
	outer, inner := par.Split(f.Threads, len(samples))
	return found, par.For(ctx, outer, len(samples), func(_, i int) error {
		rows, scores := newScorer(samples[i], f.labels, pairs), make([]Score, g.size())
		err := par.For(ctx, inner, len(scores), func(_, k int) error {
			scores[k] = rows.score(distances[k])
			return nil
		})
		best := 0
		for k, score := range scores {
			if score.beats(scores[best]) {
				best = k
			}
		}
		found[i] = candidate{g.setting(best), scores[best], pairs.meanSquare(samples[i], distances[best]), [2]int{1: best}, known{pairs.list, distances[best]}}
		return err
	})
}
