package pairwise

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/internal/engine/medoids"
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
	t, err := medoids.NewTable(m)
	if err != nil {
		return Clustering{}, err
	}
	c, err := t.Cluster(ctx, k, settings{}.with(options).Threads)
	return Clustering(c), err
}

// BestKMedoids runs [KMedoids] for each k from 2 to maxK, and returns the
// clustering with the highest [Silhouette], or of equals the one with the fewest
// clusters. silhouettes[i] is that for k = i + 2. Of n > 2 items it makes at most
// n − 1 clusters.
func BestKMedoids(ctx context.Context, m mat.Symmetric, maxK int, options ...Option) (best Clustering, silhouettes []float64, err error) {
	t, err := medoids.NewTable(m)
	if err != nil {
		return Clustering{}, nil, err
	}
	c, silhouettes, err := t.Best(ctx, maxK, settings{}.with(options).Options)
	return Clustering(c), silhouettes, err
}

// Silhouette returns the mean over the items of (b − a) / max(a, b), where a is
// an item's mean distance to the rest of its cluster and b its least mean
// distance to another cluster. It runs from −1 to 1, and higher is better. An
// item counts as 0 if it is alone in its cluster or if a = b = 0. There must be
// at least two clusters.
func Silhouette(m mat.Symmetric, assignments []int) (float64, error) {
	t, err := medoids.NewTable(m)
	if err != nil {
		return 0, err
	}
	return t.Silhouette(assignments)
}

// MatchingErrors returns how many items are in the wrong cluster, when clusters
// and labels are matched one to one so that the fewest are. The items of a
// cluster or label that is left without a partner are all wrong.
func MatchingErrors(assignments []int, labels []string) (int, error) {
	return medoids.MatchingErrors(assignments, labels)
}
