package tune

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/pairwise"
)

// maxShared is the largest set whose distances are kept from one split to the
// next: they then take about half a gigabyte.
const maxShared = 4096

// A comparison is one metric on its way through the splits.
type comparison[T grid.Float] struct {
	*study[T]
	Protocol
	splits []split
	trials []Trial
	table  *table // serves one setting after another
}

func (s *study[T]) compare(ctx context.Context, p Protocol, splits []split, work progress) (Outcome, error) {
	c := &comparison[T]{study: s, Protocol: p, splits: splits, trials: make([]Trial, len(splits))}
	c.Neighbors = max(c.Neighbors, 1)
	if s.model.Untrained() {
		err := c.learnEach(ctx, work)
		return summarize(s.model.WithDefaults(), c.trials), err
	}
	choices, work, err := c.choose(ctx, work)
	if err != nil {
		return Outcome{}, err
	}
	groups := groupBy(upTo(len(choices)), func(i int) [2]int { return choices[i].id })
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
	m, err := c.defaults(ctx)
	if err == nil {
		err = c.check(m)
	}
	return slices.Repeat([]choice{{Result: Result{Model: m}}}, len(c.splits)), work, err
}

// testTogether tests the splits that have made one choice, on one table.
func (c *comparison[T]) testTogether(ctx context.Context, chosen choice, group []int, work progress) error {
	if len(c.items) > maxShared {
		for k, i := range group {
			if err := c.testAlone(ctx, chosen.Model, i, work.part(k, len(group))); err != nil {
				return err
			}
		}
		return nil
	}
	if c.table == nil {
		c.table = newTable(len(c.items))
	}
	for _, s := range pick(c.splits, group) {
		if c.Task == Cluster {
			c.table.want(s.test, s.test)
		} else {
			c.table.want(s.test, s.train)
		}
	}
	if err := c.fillTable(ctx, chosen, work); err != nil {
		return err
	}
	threads := c.Threads
	if c.Task == Cluster {
		threads = 1 // k-medoids uses the cores itself, and each split would need a matrix
	}
	return par.For(ctx, threads, len(group), func(_, k int) error {
		i := group[k]
		if c.Task == Cluster {
			return c.cluster(ctx, chosen.Model, i, c.table.matrix(c.splits[i].test))
		}
		c.classify(chosen.Model, i, c.table.nearest(c.splits[i], c.Neighbors))
		return nil
	})
}

// fillTable computes those wanted distances that the search did not.
func (c *comparison[T]) fillTable(ctx context.Context, chosen choice, work progress) error {
	c.table.fill(chosen.pairs, chosen.distances)
	missing := c.table.missing()
	computed, err := c.distances(ctx, familyOf(chosen.Model.Parameters), missing, work)
	if err == nil {
		c.table.fill(missing, computed[0])
	}
	return err
}

// testAlone tests one split without a table.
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
	index, err := pairwise.NewIndex(ctx, d, pick(c.items, s.train), pairwise.WithThreads(c.Threads))
	if err != nil {
		return err
	}
	neighbors, err := index.NearestEach(ctx, pick(c.items, s.test), c.Neighbors, c.pairwiseOptions(work)...)
	if err == nil {
		c.classify(m, i, neighbors)
	}
	return err
}

// classify records the trial of split i, from its test items' neighbours.
func (c *comparison[T]) classify(m model.Model, i int, neighbors [][]pairwise.Neighbor) {
	s := c.splits[i]
	labels, wrong := pick(c.labels, s.train), 0
	for k, item := range s.test {
		if pairwise.Vote(neighbors[k], labels) != c.labels[item] {
			wrong++
		}
	}
	c.trials[i] = Trial{m.Parameters, wrong, len(s.test)}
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
