package pairwise_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/pairwise"
)

// manhattan is a caller's own distance.
var manhattan metric.Distance[float64] = metric.Func[float64](func(a, b grid.Grid[float64]) (float64, error) {
	sum := 0.0
	for i := range a.Data {
		sum += math.Abs(a.Data[i] - b.Data[i])
	}
	return sum, nil
})

func point(x, y float64) grid.Grid[float64] { return grid.Series([]float64{x, y}) }

var points = []grid.Grid[float64]{point(0, 0), point(1, 0), point(1, 2), point(8, 8), point(9, 8)}

func ExampleMatrix() {
	m, err := pairwise.Matrix(context.Background(), manhattan, points[:3])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Formatted(m))
	// Output:
	// ⎡0  1  3⎤
	// ⎢1  0  2⎥
	// ⎣3  2  0⎦
}

func ExampleTiles() {
	// A first run was stopped when it had the first three items' square.
	have := []pairwise.Region{{Rows: pairwise.Span{End: 3}, Columns: pairwise.Span{End: 3}}}
	m := mat.NewSymDense(len(points), nil)
	err := pairwise.Tiles(context.Background(), manhattan, points, have, func(t pairwise.Tile) error {
		for i := t.Rows.Start; i < t.Rows.End; i++ {
			for j := t.Columns.Start; j < t.Columns.End; j++ {
				m.SetSym(i, j, t.At(i, j))
			}
		}
		return nil
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mat.Row(nil, 0, m))
	// Output: [0 0 0 16 17]
}

func ExampleIndex() {
	ctx := context.Background()
	index, err := pairwise.NewIndex(ctx, manhattan, points)
	if err != nil {
		log.Fatal(err)
	}
	found, err := index.Nearest(ctx, point(7, 6), 3)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(found, pairwise.Vote(found, []string{"low", "low", "low", "high", "high"}))
	// Output: [{3 3} {4 4} {2 10}] high
}

func ExampleKMedoids() {
	ctx := context.Background()
	m, err := pairwise.Matrix(ctx, manhattan, points)
	if err != nil {
		log.Fatal(err)
	}
	clusters, err := pairwise.KMedoids(ctx, m, 2)
	if err != nil {
		log.Fatal(err)
	}
	wrong, err := pairwise.MatchingErrors(clusters.Assignments, []string{"a", "a", "b", "b", "b"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v, %d wrong\n", clusters, wrong)
	// Output: {Assignments:[0 0 0 1 1] Medoids:[1 3] Cost:4}, 1 wrong
}

func ExampleIndex_OutlierScores() {
	index, err := pairwise.NewIndex(context.Background(), manhattan, points)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(index.OutlierScores(context.Background(), 2))
	// Output: [2 1.5 2.5 7 7.5] <nil>
}

// Twenty points along a line, and twenty beside it.
func ExampleEnergyTest() {
	var before, after []grid.Grid[float64]
	for i := range 20 {
		before, after = append(before, point(float64(i), 0)), append(after, point(float64(i), 30))
	}
	result, err := pairwise.EnergyTest(context.Background(), manhattan, before, after, 999, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.P)
	// Output: 0.001
}
