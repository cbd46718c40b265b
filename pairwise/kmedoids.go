package pairwise

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Clustering puts each item in the cluster of its nearest medoid.
type Clustering struct {
	// Assignments holds each item's cluster, as an index into Medoids. A medoid
	// is in its own cluster, and other ties go to the lower one.
	Assignments []int
	// Medoids holds the item at the centre of each cluster, in rising order.
	Medoids []int
	// Cost is the sum of the distances from the items to their medoids.
	Cost float64
}

// KMedoids divides the items whose distances are m into k clusters, none of
// them empty. The diagonal of m is taken as 0.
//
// Where the sets of k medoids are few enough to try (such as 2 of 500 items,
// 3 of 140, 5 of 40, or any number of 23), the result has the least cost
// possible. Otherwise it is the best that FasterPAM (Schubert and Rousseeuw,
// 2021) reaches from several fixed starts, and no exchange of one medoid lowers
// its cost. The same matrix always gives the same result.
func KMedoids(ctx context.Context, m mat.Symmetric, k int, options ...Option) (Clustering, error) {
	t, err := newTable(m)
	if err != nil {
		return Clustering{}, err
	}
	if k < 1 || k > t.n {
		return Clustering{}, fmt.Errorf("cannot make %d clusters of %d items: ask for 1 to %d", k, t.n, t.n)
	}
	var medoids []int
	if enumerable(t.n, k) {
		medoids, err = bestMedoids(ctx, t, k)
	} else {
		medoids, err = fasterPAM(ctx, t, k, settings{}.with(options).threads)
	}
	if err != nil {
		return Clustering{}, err
	}
	return assign(t, medoids), nil
}

func assign(t table, medoids []int) Clustering {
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
func bestMedoids(ctx context.Context, t table, k int) ([]int, error) {
	n := t.n
	full := make([]float64, n*n)
	t.read(full, n, Region{Span{0, n}, Span{0, n}})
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
