package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/pairwise"
)

const (
	medoidItems, medoidCount = 5000, 10
	thumbnails, thumbnail    = 100_000, 32
)

func collectionWorks(ctx context.Context, data string) []work {
	var works []work
	if usps, err := readUSPS(ctx, data); err != nil {
		fmt.Fprintln(os.Stderr, "missing:", err)
	} else {
		works = append(works, work{
			group: "Collections", name: "1-NN on USPS", inputs: func() []array { return usps },
			ours: both(ourNearest[float64], ourNearest[float32]), peer: peer{function: "nearest"}, target: 2,
			// The screening product is in float32 at either precision.
			operations: always(float64(usps[0].Shape[0]*len(usps[1].Data)) / 2),
		})
	}
	return append(works, work{
		group: "Collections", name: "IMED query of 100,000 32x32", target: 1,
		inputs: given(func() array { return noise(1, thumbnails, thumbnail, thumbnail) }),
		ours:   both(ourQuery[float64], ourQuery[float32]), peer: peer{native: both(onePass[float64], onePass[float32])},
		bytes: 2 * thumbnails * thumbnail * thumbnail, // the index keeps 16 bits a value
		agree: func(ours, _ []float64) error { return same(ours, []float64{thumbnails / 2}, 0) },
	}, work{
		group: "Collections", name: "k-medoids of 5,000, k = 10", inputs: given(pointMatrix), target: 1,
		ours: map[string]setUp{double: ourMedoids}, peer: peer{function: "medoids", args: arguments{"k": medoidCount}},
		agree: func(ours, peer []float64) error {
			if ours[0] > peer[0]*(1+1e-12) {
				return fmt.Errorf("our cost is %v, and the peer's %v", ours[0], peer[0])
			}
			return nil
		},
	})
}

// readUSPS returns the training and the test digits, a row each.
func readUSPS(ctx context.Context, data string) (sets []array, err error) {
	for _, name := range []string{"usps_train.npz", "usps_test.npz"} {
		read, err := dataset.Read[float64](ctx, dataset.Options{}, dataset.Source{Path: filepath.Join(data, name), Role: dataset.AsSet})
		if err != nil {
			return nil, err
		}
		digits := read[0].Items
		set := array{Shape: []int{len(digits), len(digits[0].Data)}}
		for _, digit := range digits {
			set.Data = append(set.Data, digit.Data...)
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// ourNearest builds the index in each call, as the peer does.
func ourNearest[T grid.Float](ctx context.Context, in []array, threads int) (job, error) {
	gallery, queries := items[T](in[0]), items[T](in[1])
	var found [][]pairwise.Neighbor
	return goJob(func() error {
		index, err := pairwise.NewIndex(ctx, metric.NewEuclidean[T](), gallery, pairwise.WithThreads(threads), pairwise.WithSharedItems())
		if err == nil {
			found, err = index.NearestEach(ctx, queries, 1)
		}
		return err
	}, func() (distances []float64) {
		for _, neighbors := range found {
			distances = append(distances, neighbors[0].Distance)
		}
		return distances
	})
}

// ourQuery looks for a noisy copy of the middle item.
func ourQuery[T grid.Float](ctx context.Context, in []array, threads int) (job, error) {
	imed, err := metric.NewIMED[T](metric.IMEDOptions{})
	if err != nil {
		return job{}, err
	}
	gallery, query := items[T](in[0]), grid.Convert[T](noise(2, thumbnail, thumbnail))
	for i, v := range gallery[thumbnails/2].Data {
		query.Data[i] += v
	}
	index, err := pairwise.NewIndex(ctx, imed, gallery, pairwise.WithThreads(threads), pairwise.WithSharedItems())
	if err != nil {
		return job{}, err
	}
	var found []pairwise.Neighbor
	return goJob(func() (err error) {
		found, err = index.Nearest(ctx, query, 5)
		return err
	}, func() []float64 { return []float64{float64(found[0].Index)} })
}

// onePass reads the gallery once, on one thread, as fast as a kernel can.
func onePass[T grid.Float](_ context.Context, in []array, _ int) (job, error) {
	values := grid.Convert[T](in[0]).Data
	j, err := goJob(func() error { asm.Finite(isa.Selected(), values); return nil }, noResult)
	j.name = "one pass over the items"
	return j, err
}

// pointMatrix returns the distances between points in overlapping clusters.
func pointMatrix() array {
	points, centres := items[float64](noise(1, medoidItems, 8)), items[float64](noise(2, medoidCount, 8))
	for i, p := range points {
		floats.AddScaled(p.Data, 1.5, centres[i%medoidCount].Data)
	}
	matrix := grid.New[float64]([]int{medoidItems, medoidItems}, 1)
	for i, p := range points {
		for j, q := range points[:i] {
			d := floats.Distance(p.Data, q.Data, 2)
			matrix.Data[i*medoidItems+j], matrix.Data[j*medoidItems+i] = d, d
		}
	}
	return matrix
}

func ourMedoids(ctx context.Context, in []array, threads int) (job, error) {
	matrix := mat.NewSymDense(medoidItems, in[0].Data)
	var clustering pairwise.Clustering
	return goJob(func() (err error) {
		clustering, err = pairwise.KMedoids(ctx, matrix, medoidCount, pairwise.WithThreads(threads))
		return err
	}, func() []float64 { return []float64{clustering.Cost} })
}
