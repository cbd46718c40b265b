// Package pairwise does what can be done with any distance: matrices, nearest
// neighbours and k-medoids.
//
// Everything takes a [metric.Distance], a caller's [metric.Func] included. The
// distances of this module go faster: the work that belongs to one item is done
// once, and many pairs share the vector registers.
//
// [Matrix] and [CrossMatrix] return D[i][j] = d(xᵢ, yⱼ), and [Tiles] and
// [CrossTiles] hand over the same entries piece by piece, in bounded memory.
// An entry depends on its two items alone: on one instruction set it has the
// same bits in any matrix, in either order and at any number of threads.
//
// An [Index] finds the exact nearest neighbours of a query, with ties going to
// the lower index, and [Vote] turns them into a label.
//
// [KMedoids] picks the set M of k items that minimises
//
//	cost(M) = Σᵢ min { D[i][m] : m in M }
//
// and [Silhouette] and [MatchingErrors] judge the clusters.
//
// An item that a distance refuses is named by a [*grid.ItemError]. Its Arg is 0
// for the items, the rows or the gallery, and 1 for the columns or the queries.
package pairwise
