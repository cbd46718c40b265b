package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// A Layout is what a later table takes over from the first.
type Layout struct {
	headings []string // of the values, in lower case; nil unless all differ
	holes    []int    // for each column with no values, how many of the values precede it
	named    bool     // the table has a header of names
	byColumn bool     // each column is an item
	width    int      // columns of values
	ragged   bool     // the items differ in length

	classes     map[string]bool // nil if there are no labels
	labelPlace  int             // among the columns that could hold labels; -1 is the last
	labelColumn int
}

// A Result is a table arranged as items.
type Result[T grid.Float] struct {
	Items  []grid.Grid[T]
	Labels []string // nil if there are none
	Names  []string // those that the table gives, or nil
	Lines  []int    // of the items, where each is a row

	LabelSource string   // as in "column 1"
	Details     []string // for the summary
	Notes       []string
	Warning     string
	Layout      *Layout
}

// Item arranges a table as one series: a row per step and a channel per column.
// The layout is that of the first table of the call, or nil.
func Item[T grid.Float](t *Table, first *Layout) (*Result[T], error) {
	label := noColumn
	if t.Labels != "" && t.Labels != "none" {
		// Options that name the labels of a set need not fit an item.
		if column, err := t.askedLabels(); err == nil && len(t.columns) > 1 {
			label = column
		}
	}
	single := t.length() == 1
	columns, err := t.valueColumns(label, noColumn, func(column int) bool {
		return t.holdsValues(column) && (single || t.kind(column) == cell.Numeric)
	})
	if err != nil {
		return nil, err
	}
	r := &Result[T]{Layout: &Layout{named: t.header == namedHeader}}
	columns, r.Layout.headings = t.matchHeadings(columns, first)
	if single && len(t.Columns) == 0 && t.header == noHeader {
		columns = t.withHoles(columns)
	}
	r.Layout.holes = t.matchHoles(columns, first)
	if err := t.asSteps(columns); err != nil {
		return nil, err
	}
	if err := t.checkSize("an item", limit.Item, t.length(), len(columns)); err != nil {
		return nil, err
	}
	item := grid.Grid[T]{Shape: []int{t.length()}, Channels: len(columns), Data: room[T](t, columns)}
	if single {
		item = grid.Series(item.Data)
	}
	if err := gather(t, item.Data, 0, t.length(), columns); err != nil {
		return nil, err
	}
	if !single && t.heading(columns[0]) != "" {
		r.Details = append(r.Details, "values from "+t.phrase(columns))
	}
	r.Items = []grid.Grid[T]{item}
	return r.finish(t), nil
}

// room returns memory for the given columns. That is the table's own where
// they are most of it, and no value would be overwritten before it is read.
func room[T grid.Float](t *Table, columns []int) []T {
	n := t.length() * len(columns)
	own, same := any(t.values).([]T)
	if same && t.dense && slices.IsSorted(columns) && 2*n >= len(own) && n <= len(own) {
		return own[:n:n]
	}
	return make([]T, n)
}

// withHoles adds the empty cells that lie between the values of a single line.
func (t *Table) withHoles(columns []int) (all []int) {
	for column := columns[0]; column <= columns[len(columns)-1]; column++ {
		if t.kind(column) == cell.Empty || t.holdsValues(column) {
			all = append(all, column)
		}
	}
	return all
}

// asSteps checks the rows as the time steps of the given columns.
func (t *Table) asSteps(columns []int) error {
	// Where rows have a time or a name, a step with no values would show it.
	if len(t.where(func(column int) bool { return t.isTime(column) || t.isIndex(column) || t.kind(column) == cell.Word })) > 0 {
		t.dropGaps()
	}
	needed, gap, short, full := slices.Max(columns)+1, -1, -1, 0
	for row := t.length() - 1; row >= 0; row-- {
		switch n := int(t.ends[row+1] - t.ends[row]); {
		case n >= needed:
			full = row
		case n == 0:
			gap = row
		default:
			short = row
		}
	}
	t.dense = gap < 0 && short < 0
	if gap >= 0 {
		t.notef("line %d is empty and is taken for a step with missing values; remove it if it is not one", t.lineOf(gap))
	}
	if short >= 0 {
		uneven := fmt.Sprintf("line %d ends after cell %d, and line %d has %d cells", t.lineOf(short), len(t.row(short)), t.lineOf(full), len(t.row(full)))
		if t.body.separator == blanks || t.header == noHeader && t.Items != "columns" {
			return fmt.Errorf("%s: write NA for a missing value%s", uneven, t.commaAdvice(", or use --decimal comma if the commas are decimal marks"))
		}
		t.notef("%s; the cells that it lacks are taken for missing values", uneven)
	}
	t.noteSteps(columns)
	return nil
}

// checkSize refuses more than most values, and a grid made almost wholly of the
// cells that short rows lack, whose size has no proportion to the file's.
func (t *Table) checkSize(name string, most, rows, columns int) error {
	n, err := limit.Count(name, most, rows, columns)
	if err == nil && n > 1<<20 && n/64 > len(t.values)+rows {
		return fmt.Errorf("the rows are too short for the %d columns: they hold %d of %d cells", columns, len(t.values), n)
	}
	return err
}

// gather fills dst with the given columns of the rows from start to end.
func gather[T grid.Float](t *Table, dst []T, start, end int, columns []int) error {
	for row := start; row < end; row++ {
		for i, column := range columns {
			v := t.at(row, column)
			switch dst[i] = T(v); {
			case v <= math.MaxFloat32 && v >= -math.MaxFloat32:
			case math.IsNaN(v) || math.IsInf(v, 0):
				t.missing++
			default:
				if err := limit.Narrow(dst[i:], []float64{v}); err != nil {
					return fmt.Errorf("line %d, column %s: %w", t.lineOf(row), t.name(column), err)
				}
			}
		}
		dst = dst[len(columns):]
	}
	return nil
}

func (t *Table) phrase(columns []int) string {
	if len(columns) == 1 {
		return "column " + t.list(columns)
	}
	return "columns " + t.list(columns)
}

// finish adds what every arrangement reports.
func (r *Result[T]) finish(t *Table) *Result[T] {
	t.noteIntegerPairs()
	if t.missing > 0 {
		r.Details = append(r.Details, fmt.Sprintf("%d missing", t.missing))
	}
	if len(t.skipped) > 0 {
		r.Details = append(r.Details, "skipped "+t.phrase(t.skipped))
	}
	if t.above > 0 {
		r.Details = append(r.Details, fmt.Sprintf("the values start on line %d", t.body.lines+1))
	}
	r.Notes, r.Warning = t.notes, t.warning
	return r
}
