package window

// Gaussian sums: Σ exp(−d²/2h²) over each row and each column of a region.

import (
	"context"
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/num"
)

// sums is the reducer for every statistic with a kernel. Tasks are added up in their
// order, so that the bits are the same at any number of threads.
type sums struct {
	*pass
	// The results, by level and then by window. MMD has one row a level, and no columns.
	rows, columns []float64

	memory  []float64        // for a table of one tile
	merged  int              // tasks so far
	waiting map[int]*partial // finished tasks whose turn has not come
}

// A partial holds the sums of one task, level after level, and the accumulators
// that make them.
type partial struct {
	rows, columns               []float64
	rowSegments, columnSegments []segment

	singleMargins margins[float32]
	doubleMargins margins[float64]
	singleTotals  totals[float32]
	doubleTotals  totals[float64]
}

var (
	spareSums     pool[sums]
	sparePartials pool[partial]
)

// sumKernels returns the sums, to be released, over the table of x and y or, if
// they are one item, over its triangle. It tries methods from the fastest to the
// most accurate, until the error bound clears the sums that one has given.
func sumKernels(ctx context.Context, x, y *Item, threads int) (*sums, error) {
	s := spareSums.get()
	s.pass = newPass(ctx, x, y, region{x == y, x.plan.reach})
	fast, exact, failed := s.producer, s.exact(), method{producer: -1}
	for _, s.method = range [...]method{{fast, s.single}, {exact, s.single}, {fast, false}, {exact, false}} {
		likely, _ := s.rounding(s.method)
		if likely > 0 && (s.producer != fast || s.method == failed || !s.clears(likely, s.expectedPeak)) {
			continue
		}
		if err := s.walk(threads); err != nil || likely == 0 || s.clears(likely, s.peak) {
			return s, err
		}
		failed = s.method
	}
	panic("differences in float64 have no error to clear")
}

func (s *sums) release() {
	s.pass.release()
	s.pass = nil
	spareSums.put(s)
}

// clears reports whether an error δ in d² can be borne. It changes a kernel, and so
// a mean of kernels, by the share δ/2h². The relative witness and a density need that
// share to be small. The other statistics are differences of means, and need only its
// product with the greatest mean, which peak gives for each bandwidth, to be.
//
// The absolute limits are a few times the promised accuracy, as the errors of a sum's
// terms partly cancel.
func (s *sums) clears(likely float64, peak func(bandwidth int) float64) bool {
	o := &s.plan.options
	absolute, density, logarithm := 4e-12, 2e-10, 2e-7
	if s.single {
		absolute, density, logarithm = 3e-6, 2e-5, 2e-4
	}
	relative := 1e-3 // so that the means can be trusted to tell
	if o.Statistic == Density {
		absolute, relative = math.Inf(1), density
	} else if o.Relative {
		absolute, relative = math.Inf(1), logarithm
	}
	for i, h := range o.Bandwidths {
		h *= s.plan.unit
		if share := likely / (2 * h * h); !(share < relative) || share > absolute/2 && share*peak(i) > absolute {
			return false
		}
	}
	return true
}

// peak returns the greatest mean kernel that the pass has found at a bandwidth.
func (s *sums) peak(bandwidth int) (peak float64) {
	levels, nx, ny := s.plan.levels(), float64(s.x.count), float64(s.y.count)
	height, width := len(s.rows)/levels, len(s.columns)/levels
	for level := bandwidth; level < levels; level += len(s.plan.options.Bandwidths) {
		if width == 0 {
			peak = max(peak, s.rows[level]/nx/ny)
		} else {
			peak = max(peak, slices.Max(s.rows[level*height:][:height])/ny, slices.Max(s.columns[level*width:][:width])/nx)
		}
	}
	if s.triangle {
		return 2 * peak
	}
	return peak
}

// expectedPeak guesses peak from the items' own sums, if they have them.
func (s *sums) expectedPeak(bandwidth int) float64 {
	if len(s.x.peaks) == 0 || len(s.y.peaks) == 0 {
		return 0
	}
	return min(s.x.peaks[bandwidth], s.y.peaks[bandwidth])
}

// walk computes the sums by the pass's method.
func (s *sums) walk(threads int) error {
	if s.oneTile() {
		s.sumTile()
		return s.ctx.Err()
	}
	levels, byWindow := s.plan.levels(), s.plan.options.Statistic != MMD
	height, width := 1, 0
	if byWindow {
		height, width = s.indices(s.x), s.indices(s.y)
	}
	s.rows, s.columns = resize(s.rows, levels*height), resize(s.columns, levels*width)
	clear(s.rows)
	clear(s.columns)
	if s.plan.options.Unsigned {
		if err := s.addNegated(threads); err != nil {
			return err
		}
	}
	err := s.addRegion(threads)
	if byWindow {
		s.rows, s.columns = compact(s.pass, s.x, s.rows), compact(s.pass, s.y, s.columns)
	}
	return err
}

// oneTile reports whether the table is a single tile of panels that the items keep. Tasks
// and their partial sums would then cost more than the pairs.
func (s *sums) oneTile() bool {
	o := &s.plan.options
	return (s.producer == panelDifferences || s.producer == panelProducts) && !s.single && !s.triangle && s.progress == nil &&
		max(s.x.count, s.y.count) <= stripWidth[float64](s.plan.set) && len(s.x.double.panels) > 0 && len(s.y.double.panels) > 0 &&
		o.Statistic != MMD && s.plan.levels() == 1 && !o.Unsigned && !s.plan.tapersRaw()
}

func (s *sums) sumTile() {
	set, height := s.plan.set, s.x.count
	width := stripWidth[float64](set)
	s.memory = aligned(s.memory, (2+width/stripVectors+width)*width)
	columns, bias, rows := s.memory[:width], s.memory[width:][:width], s.memory[2*width:][:height*width/stripVectors]
	tile := s.memory[(2+width/stripVectors)*width:][:num.RoundUp(height, stripVectors)*width]
	clear(s.memory[:2*width+len(rows)])
	if s.producer == panelProducts {
		asm.PanelProducts(set, tile, s.x.double.panels, s.y.double.panels)
	} else {
		asm.PanelDistances(set, tile, s.x.double.panels, s.y.double.panels, nil)
	}
	asm.TileGaussians(set, rows, columns, tile[:height*width], bias, 0, s.plan.ladders[0].rate)
	asm.FoldSums(set, rows)
	s.rows, s.columns = append(s.rows[:0], rows[:height]...), append(s.columns[:0], columns[:s.y.count]...)
}

func (s *sums) addRegion(threads int) error {
	s.merged = 0
	clear(s.waiting)
	return s.run(s, threads)
}

// addNegated starts the sums with those of K(u, −v), as the first half of the work.
// In place of a triangle it takes half of the whole table, whose main diagonal is
// needed too.
func (s *sums) addNegated(threads int) error {
	y, triangle, pairs := s.y, s.triangle, s.pairs
	s.y, s.triangle, s.pairs, s.passed = y.negated, false, pairs/2, 0
	err := s.addRegion(threads)
	if s.y, s.triangle, s.pairs, s.passed = y, triangle, pairs, pairs/2; triangle {
		convert(s.rows, s.rows, 0.5)
		convert(s.columns, s.columns, 0.5)
	}
	return err
}

func (s *sums) reduce(t *task) {
	out := sparePartials.get()
	out.rowSegments, out.columnSegments = out.rowSegments[:0], out.columnSegments[:0]
	switch total := s.plan.options.Statistic == MMD; {
	case total && s.single:
		out.singleTotals.sum(t, out)
	case total:
		out.doubleTotals.sum(t, out)
	case s.single:
		out.singleMargins.sum(t, out)
	default:
		out.doubleMargins.sum(t, out)
	}
	s.deliver(t.number, out)
}

// deliver merges a task's sums when its turn has come. Nobody waits for that: the
// task that closes a gap merges those that finished early.
func (s *sums) deliver(task int, out *partial) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if task != s.merged {
		if s.waiting == nil {
			s.waiting = map[int]*partial{}
		}
		s.waiting[task] = out
		return
	}
	for ; out != nil; out = s.waiting[s.merged] {
		delete(s.waiting, s.merged)
		s.merge(s.rows, out.rows, out.rowSegments)
		s.merge(s.columns, out.columns, out.columnSegments)
		sparePartials.put(out)
		s.merged++
	}
}

func (s *sums) merge(dst, found []float64, segments []segment) {
	levels := s.plan.levels()
	n, m := len(dst)/levels, len(found)/levels
	for level := range levels {
		for _, part := range segments {
			asm.AddTo(s.plan.set, dst[level*n+part.index:][:part.count], found[level*m+part.at:])
		}
	}
}

// singleTerms bounds the terms that are added up in float32. Where they are all
// alike so are their roundings, which then reach 6e-7 of the sum.
const singleTerms = 32

// margins is the accumulator of sums by row and by column.
type margins[C grid.Float] struct {
	t     *task
	out   *partial
	lanes int
	span  int // of the columns at one level
	// The running sums: a vector for each row of strips, or else a value, and a value for
	// each column.
	rowLanes, columns []C
	// bias has the logarithm of the reach's weight for each lane of a strip.
	bias             []C
	diagonal, strips int // the strip in hand, and how many are in rowLanes
}

func (m *margins[C]) sum(t *task, out *partial) {
	m.t, m.out = nil, out
	if produce[C](t, m); m.t != nil {
		m.drain()
	}
	m.t = nil
}

func (m *margins[C]) begin(t *task) bool {
	out, levels := m.out, t.plan.levels()
	m.t, m.lanes, m.diagonal, m.strips = t, t.width/stripVectors, math.MinInt, 0
	m.span = num.RoundUp(t.span, m.lanes) + m.lanes
	out.rowSegments, out.columnSegments = append(out.rowSegments, t.rows...), append(out.columnSegments, t.columns...)
	out.rows, out.columns = resize(out.rows, levels*t.height), resize(out.columns, levels*m.span)
	if t.byDiagonal() {
		m.lanes = 1
	}
	m.rowLanes, m.columns = aligned(m.rowLanes, len(out.rows)*m.lanes), aligned(m.columns, len(out.columns))
	m.bias = aligned(m.bias, t.width)
	clear(out.rows)
	clear(out.columns)
	clear(m.rowLanes)
	clear(m.columns)
	clear(m.bias)
	return true
}

func (m *margins[C]) add(tile []C, row, column, skew int) {
	t := m.t
	if size := singleTerms * t.width; isSingle[C]() && t.width > singleTerms && len(tile) > size {
		m.add(tile[size:], row+singleTerms, column+singleTerms*skew, skew)
		tile = tile[:size]
	}
	if t.strip != m.diagonal {
		m.enterStrip(t.strip)
	}
	at, rowStep := column-t.firstColumn, t.height*m.lanes
	for _, l := range t.plan.ladders {
		rows, columns := m.rowLanes[l.first*rowStep+row*m.lanes:], m.columns[l.first*m.span+at:]
		if l.rungs == 1 {
			asm.TileGaussians(t.plan.set, rows, columns, tile, m.bias, skew, C(l.rate))
		} else {
			asm.TileLadder(t.plan.set, rows, columns, tile, skew, l.rungs, rowStep, m.span, C(l.rate))
		}
	}
	if isSingle[C]() {
		touched := num.RoundUp(t.width+skew*(len(tile)/t.width-1), m.lanes)
		asm.Drain(t.plan.set, m.out.columns[at:][:touched], m.columns[at:])
	}
}

func (m *margins[C]) addBlock(b *block[C]) {
	t := m.t
	if t.strip != m.diagonal {
		m.enterStrip(t.strip)
	}
	for _, l := range t.plan.ladders {
		for rung, rate := l.rungs-1, l.rate; rung >= 0; rung, rate = rung-1, max(4*rate, -math.MaxFloat64) {
			rows, columns := m.rowLanes[(l.first+rung)*t.height+b.row:], m.columns[(l.first+rung)*m.span+b.column:]
			asm.LineGaussians(t.plan.set, rows, columns, b.entries, b.lines, b.width, b.rowPitch, b.columnPitch, C(rate), m.bias[0])
		}
	}
}

func (m *margins[C]) enterStrip(diagonal int) {
	t := m.t
	if m.diagonal, m.strips = diagonal, m.strips+1; isSingle[C]() && m.strips > singleTerms {
		m.drain()
		clear(m.rowLanes)
		m.strips = 1
	}
	switch {
	case t.reach == nil:
	case t.byDiagonal():
		m.bias[0] = C(math.Log2(t.weight(t.reach)))
	default:
		for l := range m.bias {
			m.bias[l] = C(t.plan.logWeight(diagonal + l))
		}
	}
}

// drain adds the running sums to those of the task. It leaves rowLanes spoilt.
func (m *margins[C]) drain() {
	set, rows := m.t.plan.set, m.out.rows
	if m.lanes > 1 {
		asm.FoldSums(set, m.rowLanes)
	}
	whole := len(rows) - len(rows)%m.t.width
	asm.Drain(set, rows[:whole], m.rowLanes)
	for i := whole; i < len(rows); i++ {
		rows[i] += float64(m.rowLanes[i])
	}
	asm.Drain(set, m.out.columns, m.columns)
}
