package window

// Sampled neighbour distances: a reducer that keeps the ten least entries of each row.

import (
	"context"
	"math"
	"slices"

	"github.com/simdist/simdist/internal/engine/direct"
)

// kept is how many nearest windows are found for each.
const kept = 10

// Neighbors describes the distances from one window to those of an item, without
// the window itself. With too few of them, Tenth is the farthest.
type Neighbors struct{ Nearest, Tenth, Farthest float64 }

// A ranker keeps the least entries of each row, ascending, and the greatest.
type ranker struct {
	itself   []int // each row's own column, if it has one
	least    [][kept]float64
	greatest []float64
}

func (s *ranker) reduce(t *task) { produce(t, &rankerTask{ranker: s}) }

type rankerTask struct {
	*ranker
	top, width int
}

func (s *rankerTask) begin(t *task) bool {
	s.top, s.width = t.rows[0].index, t.width
	return true
}

func (s *rankerTask) add(tile []float64, row, column, _ int) {
	for i := range len(tile) / s.width {
		s.visit(s.top+row+i, column, tile[i*s.width:][:s.width])
	}
}

func (s *ranker) visit(row, column int, entries []float64) {
	least, greatest := &s.least[row], s.greatest[row]
	for i, entry := range entries {
		if entry > greatest && entry <= math.MaxFloat64 {
			greatest = entry
		}
		if entry < least[kept-1] && column+i != s.itself[row] {
			at, _ := slices.BinarySearch(least[:], entry)
			copy(least[at+1:], least[at:])
			least[at] = entry
		}
	}
	s.greatest[row] = greatest
}

// SampleNeighbors returns the distances into y from up to n windows spread evenly over x. The
// first is at the share phase, in [0, 1), of their spacing.
func SampleNeighbors(ctx context.Context, x, y *Item, n int, phase float64, threads int) ([]Neighbors, error) {
	n = min(n, x.count)
	s := &ranker{make([]int, n), make([][kept]float64, n), make([]float64, n)}
	runs := make([]run, n)
	for i := range n {
		k := min(int((float64(i)+phase)*float64(x.count)/float64(n)), x.count-1)
		runs[i], s.itself[i] = run{slot: x.slotOf(k), first: i, count: 1}, k
		if x != y {
			s.itself[i] = -1
		}
		fill(s.least[i][:], math.Inf(1))
	}
	unit := 1.0
	if _, exponent := math.Frexp(max(x.largest, y.largest)); !x.plan.options.ZNorm && (exponent < -300 || exponent > 480) {
		unit = math.Ldexp(1, min(480-exponent, 1000))
		x, y = x.rescaled(unit), y.rescaled(unit)
	}
	sample := *x
	sample.runs, sample.count, sample.double.panels = runs, n, nil
	p := newPass(ctx, &sample, y, region{})
	defer p.release()
	p.method, p.wholeRows = method{producer: panelDifferences}, true
	if err := p.run(s, threads); err != nil {
		return nil, err
	}
	root := func(square float64) float64 {
		if x.plan.options.ZNorm && square < direct.Zero*direct.Zero {
			return 0 // alike but for rounding
		}
		return math.Sqrt(square) / unit
	}
	found := make([]Neighbors, n)
	for i, greatest := range s.greatest {
		found[i] = Neighbors{root(min(s.least[i][0], greatest)), root(min(s.least[i][kept-1], greatest)), root(greatest)}
	}
	return found, nil
}
