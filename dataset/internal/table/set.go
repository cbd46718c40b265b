package table

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// A Context is what is known of a set from outside its text.
type Context struct {
	First    *Layout // of the first table of the call, or nil
	Required bool    // the caller needs labels
	Archive  bool    // the file is named as in the UCR archive
	Fold     int     // the values in an item, if the user gave its shape
}

// Set arranges a table as a series per row, or per column.
func Set[T grid.Float](t *Table, c Context) (*Result[T], error) {
	arrange := byRow[T]
	if t.itemsAreColumns(c.First) {
		arrange = byColumn[T]
	}
	r, err := arrange(t, c)
	if err != nil {
		return nil, err
	}
	r.Layout.named = t.header == namedHeader
	r.Layout.ragged = slices.ContainsFunc(r.Items, func(item grid.Grid[T]) bool { return !item.SameShape(r.Items[0]) })
	if r.Labels != nil {
		r.Layout.classes = classesOf(r.Labels)
	}
	return r.finish(t), nil
}

func (t *Table) itemsAreColumns(first *Layout) bool {
	if t.Items != "" {
		return t.Items == "columns"
	}
	if len(t.where(t.isLabel)) > 0 || t.Labels != "" && t.Labels != "none" {
		return false
	}
	columns := t.where(func(column int) bool { return !t.isIndex(column) || t.isTime(column) || t.heading(column) != "" })
	if len(columns) > 0 && t.isTime(columns[0]) {
		return true
	}
	// A single line is one series, and so is a lone column beside a set of longer rows.
	return first != nil && t.length() > 1 && (first.byColumn || first.width > 1 && len(t.where(t.holdsValues)) == 1 && len(t.where(t.couldLabel)) == 1)
}

func byRow[T grid.Float](t *Table, c Context) (*Result[T], error) {
	t.dropGaps()
	label, absent, err := t.labelColumn(c)
	if err != nil {
		return nil, err
	}
	columns, err := t.valueColumns(label, absent, t.holdsValues)
	if err != nil {
		return nil, err
	}
	r := &Result[T]{Layout: t.layout(label)}
	columns, r.Layout.headings = t.matchHeadings(columns, c.First)
	r.Layout.holes = t.matchHoles(columns, c.First)
	r.readTexts(t, label, c)
	if len(columns) == 1 && label == noColumn && t.Items == "" && t.length() > 1 {
		t.notef("each row is taken for an item of one value; use --items columns if the column is one series")
	}
	if times := t.where(t.isTime); len(times) > 0 && label == noColumn && t.Items == "" {
		t.notef("each row is taken for an item; use --items columns if the rows are the steps of the time in column %s", t.name(times[0]))
	}
	lengths, err := t.rowLengths(columns, c.Fold)
	if err != nil {
		return nil, err
	}
	r.Items = carve[T](lengths)
	for row, item := range r.Items {
		if err := gather(t, item.Data, row, row+1, columns[:len(item.Data)]); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// rowLengths returns how many of the columns each row fills.
func (t *Table) rowLengths(columns []int, fold int) ([]int, error) {
	lengths, sorted := make([]int, t.length()), slices.IsSorted(columns)
	if err := t.checkSize("a table", limit.Unpacked, t.length(), len(columns)); err != nil && !sorted {
		return nil, err
	}
	for row := range lengths {
		n := len(columns)
		if sorted { // a short row need not be searched past its end
			n, _ = slices.BinarySearch(columns, len(t.row(row)))
		}
		if lengths[row] = unpadded(n, fold, func(i int) float64 { return t.at(row, columns[i]) }); lengths[row] == 0 {
			return nil, fmt.Errorf("line %d has no values: remove it", t.lineOf(row))
		}
	}
	return lengths, nil
}

func byColumn[T grid.Float](t *Table, c Context) (*Result[T], error) {
	t.Items = "columns"
	columns, err := t.valueColumns(noColumn, noColumn, func(column int) bool {
		return t.holdsValues(column) && t.kind(column) == cell.Numeric
	})
	if err != nil {
		return nil, err
	}
	if err := t.asSteps(columns); err != nil {
		return nil, err
	}
	if err := t.checkSize("a table", limit.Unpacked, t.length(), len(columns)); err != nil {
		return nil, err
	}
	r := &Result[T]{Layout: &Layout{byColumn: true}, Details: []string{"an item per column"}}
	start, end, err := r.labelRow(t, columns, c)
	if err != nil {
		return nil, err
	}
	lengths := make([]int, len(columns))
	for i, column := range columns {
		if lengths[i] = unpadded(end-start, c.Fold, func(row int) float64 { return t.at(start+row, column) }); lengths[i] == 0 {
			return nil, fmt.Errorf("column %s has no values", t.name(column))
		}
		r.Names = append(r.Names, strings.Clone(t.heading(column)))
	}
	r.Items = carve[T](lengths)
	for i, item := range r.Items {
		if err := gather(t, item.Data, start, start+len(item.Data), columns[i:i+1]); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// unpadded returns how many of n values are left without the NaNs at their end.
// Those that complete the shape that the user gave are missing, not padding.
func unpadded(n, fold int, value func(int) float64) int {
	for n > 0 && n != fold && math.IsNaN(value(n-1)) {
		n--
	}
	return n
}

// carve returns series of the given lengths, which lie end to end in memory.
func carve[T grid.Float](lengths []int) []grid.Grid[T] {
	total := 0
	for _, n := range lengths {
		total += n
	}
	items, data := make([]grid.Grid[T], len(lengths)), make([]T, total)
	for i, n := range lengths {
		items[i], data = grid.Grid[T]{Shape: lengths[i : i+1 : i+1], Channels: 1, Data: data[:n:n]}, data[n:]
	}
	return items
}

// readTexts collects the line, the label and the name of each row.
func (r *Result[T]) readTexts(t *Table, label int, c Context) {
	names := t.where(func(column int) bool {
		return column != label && (t.kind(column) == cell.Word || t.isIndex(column) && t.heading(column) != "")
	})
	numbered := label != noColumn && t.kind(label) == cell.Numeric // then NA is no class
	name := noColumn
	if len(names) > 0 {
		name = names[0]
	}
	for line, cells := range t.rows(max(label, name, 0)) {
		text := func(column int) string {
			if column < len(cells) {
				return cells[column]
			}
			return ""
		}
		r.Lines = append(r.Lines, line)
		if numbered && cell.IsMissing(text(label)) {
			r.Labels = append(r.Labels, "")
		} else if label != noColumn {
			r.Labels = append(r.Labels, cell.Label(text(label), t.Decimal))
		}
		if name != noColumn {
			r.Names = append(r.Names, strings.Clone(text(name)))
		}
	}
	if len(classesOf(r.Names)) < len(r.Names) {
		r.Names = nil // they do not tell the items apart
	}
	if label != noColumn {
		r.LabelSource = "column " + t.name(label)
		t.noteLabels(r.Labels, label, c)
	}
}
