package table

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
)

const (
	noColumn    = -1
	mostChecked = 32 // skipped columns to look into, since each may take a pass over the text
)

func (t *Table) heading(column int) string {
	if t.header == numberedHeader || column >= len(t.headings) {
		return ""
	}
	return t.headings[column]
}

// name returns a column's heading in quotes, or else its number.
func (t *Table) name(column int) string {
	if heading := t.heading(column); heading != "" {
		return cell.Quote(heading)
	}
	return strconv.Itoa(column + 1)
}

// list names the first few of some columns.
func (t *Table) list(columns []int) string { return cell.List(columns, t.name) }

func (t *Table) kind(column int) cell.Kind { return t.columns[column].counts.kind() }

// where returns the columns that are not wholly empty and that keep accepts.
func (t *Table) where(keep func(column int) bool) (columns []int) {
	for column := range t.columns {
		if t.kind(column) != cell.Empty && keep(column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func anyColumn(int) bool { return true }

// isTime reports whether a column holds dates, or is headed as time.
func (t *Table) isTime(column int) bool {
	return t.kind(column) == cell.Dated || roleOf(t.heading(column)) == timeRole
}

// isIndex reports whether a column names the rows: it is headed so, or it is the
// first and has no heading in a header.
func (t *Table) isIndex(column int) bool {
	if t.header == noHeader || column >= len(t.headings) {
		return false
	}
	if t.headings[column] != "" {
		return roleOf(t.heading(column)) == indexRole
	}
	return column == t.leftmost
}

// holdsValues reports whether a column is used unless the user picks others.
func (t *Table) holdsValues(column int) bool {
	kind := t.kind(column)
	return (kind == cell.Numeric || kind == cell.Missing) && !t.isTime(column) && !t.isIndex(column)
}

// lookup returns the column with the given heading, or number from 1. The file
// lacks the column of the given index, which a number still counts.
func (t *Table) lookup(name string, absent int) (int, error) {
	headings := t.headings[:min(len(t.headings), len(t.columns))]
	name = strings.TrimSpace(name)
	headed := slices.Index(headings, name)
	if headed < 0 {
		headed = slices.IndexFunc(headings, func(heading string) bool { return strings.EqualFold(heading, name) })
	}
	number, _ := strconv.Atoi(name)
	if absent != noColumn && number > absent {
		number--
	}
	switch {
	case number >= 1 && number <= len(t.columns):
		if headed >= 0 && headed != number-1 {
			t.notef("%s is taken for the number of a column, counted from 1; the one with that heading is number %d", name, headed+1)
		}
		return number - 1, nil
	case headed < 0:
		return 0, fmt.Errorf("there is no column %s; the columns are %s", cell.Quote(name), t.list(t.where(anyColumn)))
	case slices.Contains(headings[headed+1:], headings[headed]):
		return 0, fmt.Errorf("several columns are headed %s: give a number from 1 instead", cell.Quote(name))
	}
	return headed, nil
}

// valueColumns returns the columns to use, all numbers and under one decimal
// mark, and records the others as skipped. For absent, see lookup.
func (t *Table) valueColumns(label, absent int, automatic func(column int) bool) (columns []int, err error) {
	for _, name := range t.Columns {
		column, err := t.lookup(name, absent)
		if err != nil {
			return nil, fmt.Errorf("--columns: %w", err)
		}
		if slices.Contains(columns, column) {
			return nil, fmt.Errorf("--columns picks column %s twice", t.name(column))
		}
		if column == label {
			return nil, fmt.Errorf("--columns picks column %s, which holds the labels: use --labels none to read it as values", t.name(column))
		}
		columns = append(columns, column)
	}
	if len(columns) == 0 {
		columns = t.where(func(column int) bool { return column != label && automatic(column) })
		t.skipped = t.where(func(column int) bool { return column != label && !automatic(column) })
	}
	for _, column := range t.skipped[:min(len(t.skipped), mostChecked)] {
		if err := t.checkSkipped(column); err != nil {
			return nil, err
		}
	}
	if len(columns) == 0 {
		return nil, t.noValues()
	}
	if err := t.checkNumbers(columns); err != nil {
		return nil, err
	}
	if err := t.settleDecimal(columns); err != nil {
		return nil, err
	}
	t.noteTotals(columns)
	return columns, nil
}

func (t *Table) noValues() error {
	if len(t.skipped) == 0 {
		return errors.New("no column is left for values beside the labels: use --labels none")
	}
	return fmt.Errorf("no column is left for values after skipping %s as time, index or text: pick one with --columns", t.list(t.skipped))
}

// checkNumbers refuses the first cell of the columns that is not a number.
func (t *Table) checkNumbers(columns []int) error {
	bad := slices.DeleteFunc(slices.Clone(columns), func(column int) bool {
		c := &t.columns[column].counts
		return c[cell.Word]+c[cell.Quantity]+c[cell.Dated] == 0
	})
	if len(bad) == 0 {
		return nil
	}
	slices.Sort(bad)
	for line, cells := range t.rows(slices.Max(bad)) {
		for _, column := range bad {
			if column >= len(cells) {
				break
			}
			if _, form := cell.Number(cells[column], t.Decimal); form == 0 && cells[column] != "" && !cell.IsMissing(cells[column]) {
				return t.notNumber(cells[column], line, column)
			}
		}
	}
	return nil
}

func (t *Table) notNumber(text string, line, column int) error {
	cure := "correct it, write NA for a missing value, or pick other columns with --columns"
	switch {
	case cell.Classify(text) == cell.Numeric:
		cure = fmt.Sprintf("its decimal mark is not %q; see --decimal", t.Decimal)
	case cell.Classify(text) == cell.Quantity && !cell.IsError(text):
		cure = "save plain numbers such as -1.5, with nothing around them, or pick other columns with --columns"
	case t.Header == "" && line == t.lineOf(0) && !cell.IsError(text):
		cure = "correct it, or use --header yes if the line is a header"
	}
	return fmt.Errorf("line %d, column %s: %s is not a number: %s", line, t.name(column), cell.Quote(text), cure)
}

// checkSkipped looks in a skipped column for signs of a row or a value that
// would be misread.
func (t *Table) checkSkipped(column int) error {
	c := &t.columns[column].counts
	isWord := func(text string) bool { return cell.Classify(text) == cell.Word }
	switch {
	case c[cell.Word] == 0 || t.isIndex(column) && t.kind(column) == cell.Word:
	case t.kind(column) != cell.Word:
		// Odd spellings of dates and identifiers have digits; "Total" has none.
		if text, line := t.find(column, func(text string) bool { return countDigits(text) == 0 && isWord(text) }); line > 0 {
			cure := "remove the row, or pick the values with --columns to keep it"
			if t.Header == "" && line == t.lineOf(0) {
				cure = "use --header yes if the line is a header"
			}
			return fmt.Errorf("line %d, column %s: %s is not a time or an index like the other cells: %s",
				line, t.name(column), cell.Quote(text), cure)
		}
	case c[cell.Word] == 1 && column > 0 && t.heading(column) == "" && t.kind(column-1) == cell.Numeric:
		text, line := t.find(column, isWord) // one word does not make a column of text
		return t.notNumber(text, line, column)
	case c.numbers() > 0 && !t.isTime(column):
		text, line := t.find(column, isWord)
		t.notef("column %s is skipped as text, such as %s on line %d, though it also has numbers, in %d of its cells", t.name(column), cell.Quote(text), line, c.numbers())
	}
	return nil
}

// matchHeadings puts columns in the order of the first table's, if the two have
// the same headings.
func (t *Table) matchHeadings(columns []int, first *Layout) (ordered []int, headings []string) {
	place := map[string]int{}
	for _, column := range columns {
		heading := strings.ToLower(t.heading(column))
		if _, twice := place[heading]; twice || heading == "" {
			return columns, nil
		}
		place[heading], headings = column, append(headings, heading)
	}
	if first == nil || first.headings == nil || slices.Equal(headings, first.headings) {
		return columns, headings
	}
	for _, heading := range first.headings {
		if column, ok := place[heading]; ok {
			ordered = append(ordered, column)
		}
	}
	if len(ordered) == len(columns) && len(ordered) == len(first.headings) && len(t.Columns) == 0 {
		return ordered, first.headings
	}
	if len(columns) == len(first.headings) && (len(columns) > 1 || len(t.Columns) > 0) {
		t.notef("the columns %s are not headed as in the first table and are matched by position; name them with --columns to match otherwise", t.list(columns))
	}
	return columns, headings
}

// matchHoles returns the places of the columns that were skipped for having no
// values. If the first table's lie elsewhere, unlike columns may meet.
func (t *Table) matchHoles(columns []int, first *Layout) (places []int) {
	if len(t.Columns) > 0 || !slices.IsSorted(columns) {
		return nil
	}
	var holes []int
	for column := range t.columns {
		place, used := slices.BinarySearch(columns, column)
		if kind := t.kind(column); !used && (kind == cell.Missing || kind == cell.Empty && (t.heading(column) != "" || 0 < place && place < len(columns))) {
			holes, places = append(holes, column), append(places, place)
		}
	}
	if first != nil && first.holes != nil && places != nil && !slices.Equal(places, first.holes) {
		t.notef("skipped %s for having no values, and others in the first table, so unlike columns may be compared; pick them with --columns", t.phrase(holes))
	}
	return places
}
