package window

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/scratch"
)

// errOverflow is for a distance that float64 cannot hold.
var errOverflow = errors.New("the distance is beyond the range of float64: scale the values down")

// mpdists stores the MPdist of two items at each alpha in dst.
func mpdists(ctx context.Context, a, b *Item, threads int, dst []float64) error {
	dst = dst[:len(a.plan.options.Alphas)]
	return inRange(a, b, dst, func(x, y *Item, sliding bool, squares []float64) error {
		return squaredMPdist(ctx, x, y, threads, sliding, squares)
	})
}

// inRange stores in dst the roots of the squared distances that find gives.
// Where raw squares would leave the range of float64 it rescales the items.
func inRange(x, y *Item, dst []float64, find func(x, y *Item, sliding bool, squares []float64) error) error {
	compute := func(x, y *Item, squares []float64) error {
		if err := find(x, y, true, squares); !errors.Is(err, errCrowded) {
			return err
		}
		return find(x, y, false, squares)
	}
	const shift = 0x1p600
	unit := x.plan.unit
	if largest := max(x.largest, y.largest); !x.plan.options.ZNorm && largest > 0 && largest < 0x1p-300 {
		x, y, unit = x.rescaled(shift), y.rescaled(shift), unit*shift
	}
	buffer := scratch.Get[float64](len(dst)) // dst itself would escape to the heap
	defer buffer.Release()
	squares := buffer.Data
	if err := compute(x, y, squares); err != nil {
		return err
	}
	for i, square := range squares {
		dst[i] = math.Sqrt(square) / unit
	}
	if !slices.Contains(squares, math.Inf(1)) {
		return nil
	}
	if err := compute(x.rescaled(1/shift), y.rescaled(1/shift), squares); err != nil {
		return err
	}
	for i, square := range squares {
		if math.IsInf(dst[i], 1) {
			dst[i] = math.Sqrt(square) * shift / unit
		}
	}
	if slices.Contains(dst, math.Inf(1)) {
		return errOverflow
	}
	return nil
}

// leastSquares returns a pass, to be released, whose rows and columns hold each
// window's squared distance to its nearest, within the returned slack. Unless all
// are wanted, those that are well above MPdist may be too high.
func leastSquares(ctx context.Context, x, y *Item, threads int, sliding, all bool) (p *minima, slack float64, err error) {
	p = spareMinima.get()
	if p.pass = exactPass(ctx, x, y, sliding); p.producer == slidingSums && p.plan.options.ZNorm {
		_, worst := slidingError(x, y)
		slack = worst * 0x1p-53
	}
	p.single, p.screen = p.single && !all && !p.plan.options.ZNorm, screen{wanted: !all, margin: 2 * slack}
	if err = p.find(threads); err != nil || slack == 0 {
		return p, 0, err
	}
	for _, squares := range [][]float64{p.rows, p.columns} {
		for i, v := range squares {
			if v < 0 {
				squares[i] = 0
			}
		}
	}
	return p, slack, nil
}

// tolerance is how far a z-normalised distance may be off.
const tolerance = 2e-7

// rough reports whether the root of a square, known within slack, may be off by
// more than the tolerance.
func rough(square, slack float64) bool {
	return math.Sqrt(square+slack)-math.Sqrt(max(square-slack, 0)) > tolerance
}

func squaredMPdist(ctx context.Context, x, y *Item, threads int, sliding bool, dst []float64) error {
	p, slack, err := leastSquares(ctx, x, y, threads, sliding, false)
	defer p.release()
	if err != nil {
		return err
	}
	alphas, positions := x.plan.options.Alphas, x.positions()+y.positions()
	profileQuantiles(dst, p.rows, p.columns, alphas, positions)
	if slack == 0 || !rough(dst[0], slack) {
		return nil
	}
	// Only windows within the slack of a rough answer can change it.
	answers := slices.DeleteFunc(slices.Clone(dst), func(answer float64) bool { return !rough(answer, slack) })
	near := func(square float64) bool {
		return slices.ContainsFunc(answers, func(answer float64) bool { return math.Abs(square-answer) <= 2*slack })
	}
	if _, err := settle(ctx, x, y, p.producer == slidingSums, p.rows, slack, near, threads); err != nil {
		return err
	}
	if _, err := settle(ctx, y, x, p.producer == slidingSums, p.columns, slack, near, threads); err != nil {
		return err
	}
	profileQuantiles(dst, p.rows, p.columns, alphas, positions)
	return nil
}

// A settler finds the nearest windows of some rows, given their least entries
// from an earlier pass. Where those are rough it tries the candidates directly.
type settler struct {
	pass    *pass
	slack   float64
	limits  []float64 // a row's candidates are below; negative where the row is done
	least   []float64
	best    []float64
	nearest []int
	directs atomic.Int64
}

// settle returns the slot of the nearest window in y for each chosen window of
// x, and makes their squares, known within slack, accurate. It slides only if the
// pass that found them did, since the slack allows for no other error.
func settle(ctx context.Context, x, y *Item, sliding bool, squares []float64, slack float64, chosen func(float64) bool, threads int) ([]int, error) {
	p := exactPass(ctx, x, y, sliding)
	defer p.release()
	p.single, p.wholeRows, p.progress = false, true, nil
	n := p.indices(x)
	s := &settler{p, slack, make([]float64, n), make([]float64, n), make([]float64, n), make([]int, n), atomic.Int64{}}
	fill(s.limits, -1)
	fill(s.best, math.Inf(1))
	// This pass may round otherwise than the one before.
	rounding := 1 + float64(x.dimensions()+4)*0x1p-50
	p.eachWindow(x, func(k, row int) {
		if chosen(squares[k]) {
			s.least[row], s.limits[row] = squares[k], math.Nextafter(squares[k]*rounding+2*slack, math.Inf(1))
		}
	})
	if err := p.run(s, threads); err != nil {
		return nil, err
	}
	if s.crowded() {
		return nil, errCrowded
	}
	nearest := make([]int, x.count)
	p.eachWindow(x, func(k, row int) {
		if nearest[k] = s.nearest[row]; s.best[row] <= math.MaxFloat64 {
			squares[k] = s.best[row]
		}
	})
	return nearest, nil
}

// eachWindow visits an item's whole windows, with their rows or columns.
func (p *pass) eachWindow(it *Item, visit func(k, index int)) {
	for _, r := range it.runs {
		start := p.index(r)
		for i := range r.count {
			visit(r.first+i, start+i)
		}
	}
}

// errCrowded asks for the work to be done again on panels.
var errCrowded = errors.New("too many windows are nearly equal for sliding sums")

// crowded reports whether so many pairs were computed directly that panels, which
// need none, would cost less.
func (s *settler) crowded() bool {
	const panelPairs = 100 // take as long as one direct pair
	x, y := int64(s.pass.x.count), int64(s.pass.y.count)
	return s.directs.Load() > x+y+x*y/panelPairs
}

func (s *settler) reduce(t *task) { produce(t, &settlerTask{settler: s}) }

type settlerTask struct {
	*settler
	rows []int
}

func (s *settlerTask) begin(t *task) bool {
	s.rows = t.rowIndices(nil)
	return !s.crowded() && slices.ContainsFunc(s.rows, s.wants)
}

func (s *settlerTask) add(tile []float64, row, column, skew int) {
	width := s.pass.width
	for i, index := range s.rows[row:][:len(tile)/width] {
		if s.wants(index) {
			s.visit(index, column+i*skew, tile[i*width:][:width])
		}
	}
}

func (s *settler) wants(row int) bool {
	return row != noRow && row < len(s.limits) && s.limits[row] >= 0
}

func (s *settler) visit(row, column int, entries []float64) {
	p := s.pass
	for i := 0; !s.crowded(); i++ {
		if i += asm.FirstBelow(p.plan.set, entries[i:], s.limits[row]); i == len(entries) {
			return
		}
		slot, square, done := p.slot(p.y, column+i), s.least[row], true
		if s.slack > 0 && rough(square, 3*s.slack) {
			s.directs.Add(1)
			square = directDistance(p.x, p.slot(p.x, row), p.y, slot)
			done = math.Sqrt(square)-math.Sqrt(max(s.least[row]-s.slack, 0)) <= tolerance
		}
		if square < s.best[row] {
			s.best[row], s.nearest[row] = square, slot
		}
		if done {
			s.limits[row] = -1
			return
		}
	}
}

// A Profile has the nearest window in the other item, for each whole window.
type Profile struct {
	Distances []float64
	Nearest   []int // row-major indices in the other's grid of windows
}

// Profiles returns the profile of a in b, and that of b in a.
func Profiles(ctx context.Context, a, b *Item, threads int) (ofA, ofB Profile, err error) {
	if order(a, b) > 0 {
		ofB, ofA, err = Profiles(ctx, b, a, threads)
		return ofA, ofB, err
	}
	distances, nearest := make([]float64, a.count+b.count), make([]int, a.count+b.count)
	fill(nearest, -1)
	err = inRange(a, b, distances, func(x, y *Item, sliding bool, squares []float64) error {
		if !sliding { // what the sliding sums found is given up
			fill(nearest, -1)
		}
		return squaredProfiles(ctx, x, y, threads, sliding, squares, nearest)
	})
	n := a.count
	return Profile{distances[:n], nearest[:n]}, Profile{distances[n:], nearest[n:]}, err
}

// squaredProfiles stores the squares for x and then y, and the nearest windows
// of those that have none yet.
func squaredProfiles(ctx context.Context, x, y *Item, threads int, sliding bool, squares []float64, nearest []int) error {
	p, slack, err := leastSquares(ctx, x, y, threads, sliding, true)
	defer p.release()
	if err != nil {
		return err
	}
	copy(squares[copy(squares, p.rows):], p.columns)
	for range 2 {
		slots, err := settle(ctx, x, y, p.producer == slidingSums, squares[:x.count], slack, func(float64) bool { return true }, threads)
		if err != nil {
			return err
		}
		for k, slot := range slots {
			if nearest[k] < 0 && squares[k] <= math.MaxFloat64 {
				nearest[k] = y.place(slot)
			}
		}
		squares, nearest, x, y = squares[x.count:], nearest[x.count:], y, x
	}
	return nil
}

// NearestByPosition is ByPosition for a profile's indices, with −1 for NaN.
func (it *Item) NearestByPosition(nearest []int) []int {
	_, data := spread(&it.layout, nearest, -1)
	return data
}
