// Package medoids clusters around k of the items, given their distances, and
// judges clusterings.
package medoids

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/engine"
)

// A Clustering is a pairwise.Clustering.
type Clustering struct {
	Assignments, Medoids []int
	Cost                 float64
}

// Cluster returns k clusters: the best, if all can be tried, and otherwise those
// of FasterPAM.
func (t Table) Cluster(ctx context.Context, k, threads int) (_ Clustering, err error) {
	if k < 1 || k > t.n {
		return Clustering{}, fmt.Errorf("cannot make %d clusters of %d items: ask for 1 to %d", k, t.n, t.n)
	}
	var medoids []int
	if enumerable(t.n, k) {
		medoids, err = bestMedoids(ctx, t, k)
	} else {
		medoids, err = fasterPAM(ctx, t, k, par.Limit(threads))
	}
	if err != nil {
		return Clustering{}, err
	}
	return assign(t, medoids), nil
}

// Best clusters with each k from 2 to maxK, and returns the first clustering
// with the highest silhouette, and all the silhouettes. It leaves out k = n,
// whose silhouette is 0 by convention alone, unless n is 2.
func (t Table) Best(ctx context.Context, maxK int, o engine.Options) (best Clustering, silhouettes []float64, err error) {
	if maxK < 2 || t.n < 2 {
		return best, nil, fmt.Errorf("cannot choose among up to %d clusters of %d items: a silhouette needs at least 2 of each", maxK, t.n)
	}
	maxK = max(min(maxK, t.n-1), 2)
	meter, highest := o.Start(0, int64(maxK-1)), math.Inf(-1)
	for k := 2; k <= maxK; k++ {
		c, err := t.Cluster(ctx, k, o.Threads)
		if err != nil {
			return Clustering{}, nil, err
		}
		silhouette := t.silhouette(number(c.Assignments))
		if silhouettes = append(silhouettes, silhouette); silhouette > highest {
			best, highest = c, silhouette
		}
		meter.Add(1)
	}
	return best, silhouettes, nil
}

func assign(t Table, medoids []int) Clustering {
	slices.Sort(medoids)
	c := Clustering{Assignments: make([]int, t.n), Medoids: medoids}
	for i := range t.n {
		least := math.Inf(1)
		for cluster, medoid := range medoids {
			if d := t.at(i, medoid); d < least || medoid == i {
				c.Assignments[i], least = cluster, d
			}
		}
		c.Cost += least
	}
	return c
}

// enumerable reports whether bestMedoids is quick. It visits C(n+1, k) partial
// sets, at n steps each.
func enumerable(n, k int) bool {
	steps := float64(n)
	for i := range min(k, n+1-k) {
		if steps *= float64(n+1-i) / float64(i+1); steps > 1<<26 {
			return false
		}
	}
	return n <= 512 // it copies the matrix
}

// bestMedoids tries every set of k medoids, and returns the first of least cost.
func bestMedoids(ctx context.Context, t Table, k int) ([]int, error) {
	n := t.n
	full := make([]float64, n*n)
	t.read(full, n, engine.Span{End: n}, engine.Span{End: n})
	// Row r of nearest holds each item's distance to the first r medoids.
	nearest := slices.Repeat([]float64{math.Inf(1)}, (k+1)*n)
	medoids, best, least := make([]int, k), make([]int, k), math.Inf(1)
	var extend func(r, from int)
	extend = func(r, from int) {
		before, after := nearest[r*n:][:n], nearest[(r+1)*n:][:n]
		for m := from; m <= n-k+r; m++ {
			cost := 0.0
			for i, d := range full[m*n:][:n] {
				after[i] = min(before[i], d)
				cost += after[i]
			}
			medoids[r] = m
			if r+1 < k {
				extend(r+1, m+1)
			} else if cost < least {
				least = cost
				copy(best, medoids)
			}
		}
	}
	extend(0, 0)
	return best, ctx.Err()
}
