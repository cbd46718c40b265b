package window

import (
	"context"
	"math"
	"slices"

	"github.com/simdist/simdist/internal/engine/direct"
)

// neighbors is how many nearest windows a survey finds.
const neighbors = 10

// A Reach describes the distances from one window to those of an item, without
// the window itself. With too few of them, Tenth is the farthest.
type Reach struct{ Nearest, Tenth, Farthest float64 }

// A surveyor keeps the least entries of each row, ascending, and the greatest.
type surveyor struct {
	itself   []int // each row's own column, if it has one
	least    [][neighbors]float64
	greatest []float64
}

func (s *surveyor) reduce(t *task) { produce(t, &surveyorTask{surveyor: s}) }

type surveyorTask struct {
	*surveyor
	top, width int
}

func (s *surveyorTask) begin(t *task) bool {
	s.top, s.width = t.rows[0].index, t.width
	return true
}

func (s *surveyorTask) add(tile []float64, row, column, _ int) {
	for i := range len(tile) / s.width {
		s.visit(s.top+row+i, column, tile[i*s.width:][:s.width])
	}
}

func (s *surveyor) visit(row, column int, entries []float64) {
	least, greatest := &s.least[row], s.greatest[row]
	for i, entry := range entries {
		if entry > greatest && entry <= math.MaxFloat64 {
			greatest = entry
		}
		if entry < least[neighbors-1] && column+i != s.itself[row] {
			at, _ := slices.BinarySearch(least[:], entry)
			copy(least[at+1:], least[at:])
			least[at] = entry
		}
	}
	s.greatest[row] = greatest
}

// Cost returns what it costs to survey an item from one window, in values.
func (it *Item) Cost() float64 { return float64(it.count) * float64(it.dimensions()) }

// Survey returns the reach into y of up to n windows spread evenly over x. The
// first is at the share phase, in [0, 1), of their spacing.
func Survey(ctx context.Context, x, y *Item, n int, phase float64, threads int) ([]Reach, error) {
	n = min(n, x.count)
	s := &surveyor{make([]int, n), make([][neighbors]float64, n), make([]float64, n)}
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
	reaches := make([]Reach, n)
	for i, greatest := range s.greatest {
		reaches[i] = Reach{root(min(s.least[i][0], greatest)), root(min(s.least[i][neighbors-1], greatest)), root(greatest)}
	}
	return reaches, nil
}
