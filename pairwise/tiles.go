package pairwise

import (
	"context"
	"runtime"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

// A Tile is a finished region of a distance matrix.
type Tile struct {
	Region
	// Data holds the entries row by row, with no gaps. It is reused once the
	// function that received it returns.
	Data []float64
}

// At returns the entry for row i and column j of the whole matrix.
func (t Tile) At(i, j int) float64 {
	return t.Data[(i-t.Rows.Start)*t.Columns.Len()+j-t.Columns.Start]
}

// Tiles computes the entries of [Matrix] in bounded memory, and hands them to
// deliver a tile at a time, never concurrently. An error from deliver ends the
// work and is returned. A tile either lies above the diagonal, and stands for
// its transpose too, or is a whole square on it, with Rows equal to Columns.
//
// The regions in have are left out: give those that an earlier run delivered,
// and this one delivers the rest. Tiles do not overlap. Their order and sizes
// vary from run to run, since each is cut to take a fraction of a second, or to
// be one pair where that takes longer.
//
// The work that belongs to one item is done once if the results for all the
// items fit in 256 MB, and otherwise once for each block of the matrix whose
// items do.
func Tiles[T grid.Float](ctx context.Context, d metric.Distance[T], items []grid.Grid[T], have []Region, deliver func(Tile) error, options ...Option) error {
	return newTiler(d, items, items, true, options).stream(ctx, have, deliver)
}

// CrossTiles is [Tiles] for the entries of [CrossMatrix].
func CrossTiles[T grid.Float](ctx context.Context, d metric.Distance[T], rows, columns []grid.Grid[T], have []Region, deliver func(Tile) error, options ...Option) error {
	return newTiler(d, rows, columns, false, options).stream(ctx, have, deliver)
}

// preparedBytes bounds the memory of the prepared items behind a stream of tiles.
const preparedBytes = 256 << 20

// A tiler computes one matrix. The entries go into matrix or, if that is nil,
// to deliver.
type tiler[T grid.Float] struct {
	distance              metric.Distance[T]
	rows, columns         []grid.Grid[T]
	rowSizes, columnSizes sizes
	whole                 node
	threads               int
	meter                 meter
	source                source[T]

	matrix  []float64
	deliver func(Tile) error
	refused error // what deliver last returned
}

func newTiler[T grid.Float](d metric.Distance[T], rows, columns []grid.Grid[T], symmetric bool, options []Option) *tiler[T] {
	s := settings{}.with(options)
	return &tiler[T]{
		distance: d, rows: rows, columns: columns,
		rowSizes: sizesOf(rows), columnSizes: sizesOf(columns),
		whole:   node{Region{Span{0, len(rows)}, Span{0, len(columns)}}, symmetric},
		threads: s.threads, meter: meter{report: s.report},
	}
}

// check refuses bad items, and chooses the source of the entries.
func (t *tiler[T]) check(ctx context.Context) (err error) {
	if t.whole.area() == 0 {
		return errNoItems
	}
	err = checkItems(ctx, t.distance, t.rows, t.rows[0], 0, t.threads)
	if err == nil && !t.whole.diagonal {
		err = checkItems(ctx, t.distance, t.columns, t.rows[0], 1, t.threads)
	}
	if err == nil {
		t.source, err = matrixSource(t.distance, t.rows[0])
	}
	return err
}

func (t *tiler[T]) stream(ctx context.Context, have []Region, deliver func(Tile) error) error {
	if err := t.check(ctx); err != nil {
		return err
	}
	t.deliver = deliver
	return t.run(ctx, slices.Clone(have), preparedBytes)
}

// run computes what lies outside have, a block at a time.
func (t *tiler[T]) run(ctx context.Context, have []Region, memory int64) error {
	t.meter.start(t.whole.pairs()-countPairs(t.whole.without(have, nil)), t.whole.pairs())
	return t.walk(ctx, t.whole, have, memory)
}

// walk splits block until its prepared items fit in memory.
func (t *tiler[T]) walk(ctx context.Context, block node, have []Region, memory int64) error {
	pending := block.without(have, nil)
	if len(pending) == 0 {
		return nil
	}
	if block.area() == 1 || t.footprint(block) <= float64(memory) {
		return t.compute(ctx, block, pending)
	}
	for _, child := range block.split() {
		if err := t.walk(ctx, child, have, memory); err != nil {
			return err
		}
	}
	return nil
}

// footprint estimates the bytes that the prepared items of block take.
func (t *tiler[T]) footprint(block node) (bytes float64) {
	lists := [][]grid.Grid[T]{t.rows[block.Rows.Start:block.Rows.End]}
	if !block.diagonal {
		lists = append(lists, t.columns[block.Columns.Start:block.Columns.End])
	}
	for _, items := range lists {
		for _, item := range items {
			bytes += t.source.footprint(item)
		}
	}
	return bytes
}

// compute prepares the items of block, and fills its pending parts.
func (t *tiler[T]) compute(ctx context.Context, block node, pending []node) error {
	if block != t.whole {
		// Left to its own pace, the collector would let dead blocks pile up to
		// the size of the items.
		runtime.GC()
	}
	rows, err := t.prepare(ctx, t.rows, block.Rows, 0)
	columns := rows
	if err == nil && !block.diagonal {
		columns, err = t.prepare(ctx, t.columns, block.Columns, t.columnArg())
	}
	if err != nil {
		return err
	}
	return (&shift[T]{tiler: t, block: block, rowBatch: rows, columnBatch: columns}).run(ctx, pending)
}

func (t *tiler[T]) prepare(ctx context.Context, items []grid.Grid[T], span Span, arg int) (engine.Batch, error) {
	items, at := items[span.Start:span.End], place{arg, span.Start}
	if t.source.heavy && t.matrix == nil {
		return &lazyBatch[T]{t.source, items, at, make([]lazyItem, len(items))}, nil
	}
	batch, err := t.source.prepare(ctx, items, t.threads, nil)
	return batch, at.ofItem(err)
}

// columnArg returns the argument that the columns came from.
func (t *tiler[T]) columnArg() int {
	if t.whole.diagonal {
		return 0
	}
	return 1
}

// sizes holds the running total of the values in a list of items.
type sizes []float64

func sizesOf[T grid.Float](items []grid.Grid[T]) sizes {
	s := make(sizes, len(items)+1)
	for i, item := range items {
		s[i+1] = s[i] + float64(max(len(item.Data), 1))
	}
	return s
}

func (s sizes) of(span Span) float64 { return s[span.End] - s[span.Start] }
