package tune

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/pairwise"
	"github.com/simdist/simdist/ridge"
)

// maxShared is the largest set whose distances are kept from one split to the
// next: they then take about half a gigabyte.
const maxShared = 4096

// A comparison is one metric on its way through the splits.
type comparison[T grid.Float] struct {
	*fitter[T]
	Protocol
	splits []split
	trials []Trial
	cache  *pairCache // serves one setting after another
}

func (f *fitter[T]) compare(ctx context.Context, p Protocol, splits []split, work progress) (Outcome, error) {
	c := &comparison[T]{fitter: f, Protocol: p, splits: splits, trials: make([]Trial, len(splits))}
	c.Neighbors = max(c.Neighbors, 1)
	if f.model.Untrained() {
		err := c.learnEach(ctx, work)
		return summarize(f.model.WithDefaults(), c.trials), err
	}
	choices, work, err := c.choose(ctx, work)
	if err != nil {
		return Outcome{}, err
	}
	groups := groupBy(upTo(len(choices)), func(i int) string { return choices[i].id })
	for i, group := range groups {
		if err := c.testTogether(ctx, choices[group[0]], group, work.part(i, len(groups))); err != nil {
			return Outcome{}, err
		}
	}
	commonest := slices.MaxFunc(groups, func(a, b []int) int { return len(a) - len(b) })
	return summarize(choices[commonest[0]].Model, c.trials), nil
}

// learnEach learns a metric of its own for each split.
func (c *comparison[T]) learnEach(ctx context.Context, work progress) error {
	// Whatever can be learned from has a Euclidean distance.
	if err := c.check(model.Model{Metric: "ed"}); err != nil {
		return err
	}
	for i, s := range c.splits {
		m, err := c.learn(ctx, s.train)
		if err == nil {
			err = c.testAlone(ctx, m, i, work.part(i, len(c.splits)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// choose returns the setting of each split, and what is left of the work.
func (c *comparison[T]) choose(ctx context.Context, work progress) ([]choice, progress, error) {
	if c.searches(c.model) {
		parts := make([][]int, len(c.splits))
		for i, s := range c.splits {
			parts[i] = s.train
		}
		stages := work.divide(3, 1)
		choices, err := c.search(ctx, parts, stages[0])
		return choices, stages[1], err
	}
	stages := work.divide(1, 9)
	m, err := c.defaults(ctx, stages[0])
	if err == nil {
		err = c.check(m)
	}
	return slices.Repeat([]choice{{Result: Result{Model: m}}}, len(c.splits)), stages[1], err
}

// testTogether tests the splits that have made one choice, on one cache.
func (c *comparison[T]) testTogether(ctx context.Context, chosen choice, group []int, work progress) error {
	if len(c.items) > maxShared {
		for k, i := range group {
			if err := c.testAlone(ctx, chosen.Model, i, work.part(k, len(group))); err != nil {
				return err
			}
		}
		return nil
	}
	if c.cache == nil {
		c.cache = newPairCache(len(c.items))
	}
	for _, s := range pick(c.splits, group) {
		if c.Task == Cluster {
			c.cache.want(s.test, s.test)
		} else {
			c.cache.want(s.test, s.train)
		}
		if c.Classifier == catalog.Ridge {
			c.cache.want(s.train, s.train)
		}
	}
	if err := c.fillCache(ctx, chosen, work); err != nil {
		return err
	}
	threads := c.Threads
	if c.Classifier != catalog.NN {
		threads = 1 // k-medoids and ridge use the cores themselves, and each split would need a matrix
	}
	return par.For(ctx, threads, len(group), func(_, k int) error {
		i, s := group[k], c.splits[group[k]]
		switch {
		case c.Task == Cluster:
			return c.cluster(ctx, chosen.Model, i, c.cache.matrix(s.test))
		case c.Classifier == catalog.Ridge:
			return c.regress(ctx, chosen.Model, i, c.cache.matrix(s.train), func(k int) ([]float64, error) {
				return pick(c.cache.row(s.test[k]), s.train), nil
			})
		}
		c.vote(chosen.Model, i, c.cache.nearest(s, c.Neighbors))
		return nil
	})
}

// fillCache computes those wanted distances that the search did not.
func (c *comparison[T]) fillCache(ctx context.Context, chosen choice, work progress) error {
	c.cache.fill(chosen.pairs, chosen.distances)
	missing := c.cache.missing()
	computed, err := c.distances(ctx, familyOf(chosen.Model.Metric, chosen.Model.Parameters), missing, work)
	if err == nil {
		c.cache.fill(missing, computed[0])
	}
	return err
}

// testAlone tests one split without the cache.
func (c *comparison[T]) testAlone(ctx context.Context, m model.Model, i int, work progress) error {
	d, err := model.NewDistance[T](m, c.Threads)
	if err != nil {
		return err
	}
	s := c.splits[i]
	if c.Task == Cluster {
		distances, err := pairwise.Matrix(ctx, d, pick(c.items, s.test), c.pairwiseOptions(work)...)
		if err != nil {
			return err
		}
		return c.cluster(ctx, m, i, distances)
	}
	if c.Classifier == catalog.Ridge {
		return c.regressAlone(ctx, m, d, i, work)
	}
	index, err := pairwise.NewIndex(ctx, d, pick(c.items, s.train), pairwise.WithThreads(c.Threads))
	if err != nil {
		return err
	}
	neighbors, err := index.NearestEach(ctx, pick(c.items, s.test), c.Neighbors, c.pairwiseOptions(work)...)
	if err == nil {
		c.vote(m, i, neighbors)
	}
	return err
}

// vote records the trial of split i, from its test items' neighbours.
func (c *comparison[T]) vote(m model.Model, i int, neighbors [][]pairwise.Neighbor) {
	s := c.splits[i]
	labels, wrong := pick(c.labels, s.train), 0
	for k, item := range s.test {
		if pairwise.Vote(neighbors[k], labels) != c.labels[item] {
			wrong++
		}
	}
	c.trials[i] = Trial{m.Parameters, wrong, len(s.test)}
}

// regressAlone is regress on distances that it computes, for a block of the test
// items at a time.
func (c *comparison[T]) regressAlone(ctx context.Context, m model.Model, d metric.Distance[T], i int, work progress) error {
	// Against so many rows, preparing the training items again costs little.
	const block = 1024
	train, test := pick(c.items, c.splits[i].train), pick(c.items, c.splits[i].test)
	stages := work.divide(float64(len(train))/2, float64(len(test)))
	distances, err := pairwise.Matrix(ctx, d, train, c.pairwiseOptions(stages[0])...)
	if err != nil {
		return err
	}
	var rows *mat.Dense
	return c.regress(ctx, m, i, distances, func(k int) (_ []float64, err error) {
		if k%block == 0 {
			options := c.pairwiseOptions(stages[1].part(k/block, num.CeilDiv(len(test), block)))
			if rows, err = pairwise.CrossMatrix(ctx, d, test[k:min(k+block, len(test))], train, options...); err != nil {
				return nil, err
			}
		}
		return rows.RawRowView(k % block), nil
	})
}

// regress records the trial of split i under the ridge classifier, from the
// matrix of its training items. It asks row, in order, for each test item's
// distances to them.
func (c *comparison[T]) regress(ctx context.Context, m model.Model, i int, distances mat.Symmetric, row func(k int) ([]float64, error)) error {
	s := c.splits[i]
	classifier, err := ridge.Fit(ctx, distances, pick(c.labels, s.train), ridge.Options{Seed: c.Seed, Threads: c.Threads})
	if err != nil {
		return err
	}
	c.trials[i] = Trial{m.Parameters, 0, len(s.test)}
	for k, item := range s.test {
		toTraining, err := row(k)
		if err != nil {
			return err
		}
		class, _, err := classifier.Predict(toTraining)
		if err != nil {
			return err
		}
		if class != c.labels[item] {
			c.trials[i].Errors++
		}
	}
	return nil
}

// cluster records the trial of split i, from the matrix of its test items.
func (c *comparison[T]) cluster(ctx context.Context, m model.Model, i int, distances mat.Symmetric) error {
	s := c.splits[i]
	// A tiny class may lie wholly in the training part, and then needs no cluster.
	found, err := pairwise.KMedoids(ctx, distances, len(groupByClass(s.test, c.labels)), pairwise.WithThreads(c.Threads))
	if err != nil {
		return err
	}
	wrong, err := pairwise.MatchingErrors(found.Assignments, pick(c.labels, s.test))
	c.trials[i] = Trial{m.Parameters, wrong, len(s.test)}
	return err
}

// A pairCache holds those distances of a set, at one setting, that some splits ask
// for. It is square, so that a test item finds its own in one row.
type pairCache struct {
	size      int
	wanted    []bool
	distances []float64
}

func newPairCache(size int) *pairCache {
	return &pairCache{size, make([]bool, size*size), make([]float64, size*size)}
}

// want asks for every pair of a row and a column.
func (t *pairCache) want(rows, columns []int) {
	for _, i := range rows {
		row := t.wanted[i*t.size:][:t.size]
		for _, j := range columns {
			row[j] = true
		}
	}
}

// missing returns the pairs that are wanted and have not been filled, in order.
func (t *pairCache) missing() (pairs []pair) {
	for i := range t.size {
		for j := i + 1; j < t.size; j++ {
			if t.wanted[i*t.size+j] || t.wanted[j*t.size+i] {
				pairs = append(pairs, pair{int32(i), int32(j)})
			}
		}
	}
	return pairs
}

// fill stores the distances of some pairs.
func (t *pairCache) fill(pairs []pair, distances []float64) {
	for k, p := range pairs {
		above, below := int(p.i)*t.size+int(p.j), int(p.j)*t.size+int(p.i)
		t.distances[above], t.distances[below] = distances[k], distances[k]
		t.wanted[above], t.wanted[below] = false, false
	}
}

func (t *pairCache) row(i int) []float64 { return t.distances[i*t.size:][:t.size] }

// matrix returns the distances within a part.
func (t *pairCache) matrix(part []int) *mat.SymDense {
	data := make([]float64, 0, len(part)*len(part))
	for _, i := range part {
		data = append(data, pick(t.row(i), part)...)
	}
	return mat.NewSymDense(len(part), data)
}

// nearest returns each test item's k nearest training items, by their places
// in the training part, with ties going to the earlier.
func (t *pairCache) nearest(s split, k int) [][]pairwise.Neighbor {
	order := func(a, b pairwise.Neighbor) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.Index-b.Index) }
	lists := make([][]pairwise.Neighbor, len(s.test))
	for n, i := range s.test {
		row, best := t.row(i), make([]pairwise.Neighbor, 0, k+1)
		for place, j := range s.train {
			if len(best) < k || row[j] < best[k-1].Distance {
				found := pairwise.Neighbor{Index: place, Distance: row[j]}
				at, _ := slices.BinarySearchFunc(best, found, order)
				best = slices.Insert(best, at, found)[:min(len(best)+1, k)]
			}
		}
		lists[n] = best
	}
	return lists
}
