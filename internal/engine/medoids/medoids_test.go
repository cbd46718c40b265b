package medoids

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	et "github.com/simdist/simdist/internal/engine/enginetest"
)

func cluster(t *testing.T, m mat.Symmetric, k, threads int) Clustering {
	return et.Must(et.Must(NewTable(m)).Cluster(t.Context(), k, threads))
}

// randomTable obeys no triangle inequality, and has few distinct values if coarse.
func randomTable(seed uint64, n int, coarse bool) *mat.SymDense {
	rng, m := testkit.Rand(seed), mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i {
			if m.SetSym(i, j, rng.Float64()); coarse {
				m.SetSym(i, j, float64(rng.IntN(3)))
			}
		}
	}
	return m
}

func costOf(m mat.Symmetric, medoids []int) (cost float64) {
	for i := range m.SymmetricDim() {
		least := math.Inf(1)
		for _, medoid := range medoids {
			least = min(least, m.At(i, medoid))
		}
		cost += least
	}
	return cost
}

func checkClustering(t *testing.T, m mat.Symmetric, k int, c Clustering) {
	t.Helper()
	if len(c.Medoids) != k || !slices.IsSorted(c.Medoids) {
		t.Fatalf("the %d medoids are %v", k, c.Medoids)
	}
	for cluster, medoid := range c.Medoids {
		if c.Assignments[medoid] != cluster {
			t.Fatalf("medoid %d of %v is in cluster %d", cluster, c.Medoids, c.Assignments[medoid])
		}
	}
	sum := 0.0
	for i, cluster := range c.Assignments {
		sum += m.At(i, c.Medoids[cluster])
	}
	if want := costOf(m, c.Medoids); c.Cost != want || sum != want {
		t.Fatalf("the cost is %v and the assignments add up to %v, want %v", c.Cost, sum, want)
	}
}

func TestKMedoidsIsExactOnSmallInputs(t *testing.T) {
	for n := 1; n <= 12; n++ {
		m := randomTable(uint64(n), n, n%3 == 0)
		for k := 1; k <= n; k++ {
			c := cluster(t, m, k, 0)
			checkClustering(t, m, k, c)
			for _, medoids := range combin.Combinations(n, k) {
				if cost := costOf(m, medoids); cost < c.Cost {
					t.Fatalf("%v cost %v, less than the %v of %v", medoids, cost, c.Cost, c.Medoids)
				}
			}
		}
	}
	for _, c := range [][2]int{{500, 2}, {140, 3}, {40, 5}, {23, 12}} {
		if !enumerable(c[0], c[1]) {
			t.Errorf("%d of %d are promised to be exact", c[1], c[0])
		}
	}
}

func TestNoSwapImprovesKMedoids(t *testing.T) {
	for _, m := range []*mat.SymDense{randomTable(1, 101, false), randomTable(2, 64, true), mat.NewSymDense(70, nil)} {
		for _, k := range []int{6, 30} {
			c := cluster(t, m, k, 0)
			checkClustering(t, m, k, c)
			for out := range k {
				medoids := slices.Clone(c.Medoids)
				for medoids[out] = range m.SymmetricDim() {
					if cost := costOf(m, medoids); cost < c.Cost-1e-9 {
						t.Fatalf("%v cost %v, less than the %v of %v", medoids, cost, c.Cost, c.Medoids)
					}
				}
			}
		}
	}
}

func TestKMedoidsIsRepeatable(t *testing.T) {
	for seed := range uint64(6) {
		m := randomTable(seed, 90, seed > 0)
		want := cluster(t, m, 5, 1)
		testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
			hidden := struct{ mat.Symmetric }{m}
			if got := cluster(t, hidden, 5, 3+3*int(seed)); !reflect.DeepEqual(got, want) {
				t.Errorf("the medoids are %v, and were %v", got.Medoids, want.Medoids)
			}
		})
	}
}

func TestOneMedoidOfAView(t *testing.T) {
	view := randomTable(1, 610, false).SliceSym(7, 607).(*mat.SymDense)
	one := cluster(t, view, 1, 0)
	checkClustering(t, view, 1, one)
	for i := range 600 {
		if costOf(view, []int{i}) < one.Cost {
			t.Fatalf("%d is a better medoid than %v", i, one.Medoids)
		}
	}
}

func TestClusteringErrors(t *testing.T) {
	m := randomTable(1, 90, false)
	table := et.Must(NewTable(m))
	for _, k := range []int{0, 91} {
		_, err := table.Cluster(t.Context(), k, 0)
		et.WantError(t, err, strconv.Itoa(k)+" clusters of 90")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := table.Cluster(ctx, 9, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	_, err := table.Silhouette(make([]int, 90))
	et.WantError(t, err, "one cluster")
	_, err = table.Silhouette(make([]int, 8))
	et.WantError(t, err, "8 assignments for 90")
	_, err = MatchingErrors([]int{0}, nil)
	et.WantError(t, err, "1 assignments and 0 labels")
	_, err = NewTable(new(mat.SymDense))
	et.WantError(t, err, "empty")
	for _, bad := range []float64{math.NaN(), math.Inf(1), -1} {
		m.SetSym(5, 2, bad)
		_, err = NewTable(m)
		et.WantError(t, err, "items 2 and 5")
	}
}

func TestSilhouette(t *testing.T) {
	const n = 150
	m, assignments := randomTable(1, n, false), make([]int, n)
	for i := range assignments {
		assignments[i] = 10 * (i % 4)
	}
	assignments[0] = -1 // alone, so it adds 0
	want := 0.0
	for i := 1; i < n; i++ {
		sums, counts := map[int]float64{}, map[int]float64{}
		for j, cluster := range assignments {
			if j != i {
				sums[cluster] += m.At(i, j)
				counts[cluster]++
			}
		}
		a, b := sums[assignments[i]]/counts[assignments[i]], math.Inf(1)
		delete(sums, assignments[i])
		for cluster, sum := range sums {
			b = min(b, sum/counts[cluster])
		}
		want += (b - a) / max(a, b) / n
	}
	if got := et.Must(et.Must(NewTable(m)).Silhouette(assignments)); !testkit.Near(got, want, 0, 1e-14) {
		t.Errorf("the silhouette is %v, want %v", got, want)
	}
	if got := et.Must(et.Must(NewTable(mat.NewSymDense(4, nil))).Silhouette([]int{0, 0, 1, 1})); got != 0 {
		t.Errorf("equal items have the silhouette %v", got)
	}
}

func TestMatchingErrorsAgainstEveryMatching(t *testing.T) {
	rng, matchings := testkit.Rand(1), combin.Permutations(5, 5)
	for range 300 {
		n, clusters, classes := rng.IntN(40), 1+rng.IntN(5), 1+rng.IntN(5)
		assignments, labels := make([]int, n), make([]string, n)
		for i := range n {
			assignments[i], labels[i] = rng.IntN(clusters), strconv.Itoa(rng.IntN(classes))
		}
		want := n
		for _, matching := range matchings {
			wrong := 0
			for i, cluster := range assignments {
				if strconv.Itoa(matching[cluster]) != labels[i] {
					wrong++
				}
			}
			want = min(want, wrong)
		}
		if got := et.Must(MatchingErrors(assignments, labels)); got != want {
			t.Fatalf("%v against %v has %d errors, want %d", assignments, labels, got, want)
		}
	}
}
