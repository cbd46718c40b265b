// Package table reads delimited text as spreadsheets, statistics programs and
// people write it.
//
// [Parse] settles the separator and the header from a sample of the top, and
// turns the rows below into numbers in one pass, counting what each column
// holds. [Item] and [Set] then choose the columns and arrange them. Text and
// line numbers are not kept: whatever needs them walks the rows again.
package table

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// Options are the user's word on what a table leaves open. The strings are
// those of dataset.Options.
type Options struct {
	Columns []string
	Labels  string
	Items   string
	Header  string
	Decimal byte // '.', ',' or 0
	Threads int
}

// A Table is the parsed rows of a file. It is arranged once.
type Table struct {
	Options

	body       scanner // at the first row of values
	header     header
	headerLine int
	headings   []string
	leftmost   int // the first column with a heading or a cell
	above      int // lines skipped above the values, less the header

	hashWidth int  // the width at which a row such as #1,2,3 is not a comment
	keepGaps  bool // empty rows inside the table count

	values  []float64 // row after row; seconds for a date, NaN for text
	ends    []int32   // where each row ends in values, after a first 0
	columns []column
	gaps    int  // empty rows among the rows
	dense   bool // every row has all the columns in use

	notes   []string
	warning string
	skipped []int // columns that hold something and are not used
	missing int   // values missing from the items
}

type column struct {
	counts  tally
	forms   cell.Forms
	pending cell.Forms // of a row that may yet be given up
}

// Parse reads the text of a file.
func Parse(ctx context.Context, text string, o Options) (*Table, error) {
	t := &Table{Options: o, keepGaps: true}
	top, s := t.separate(text)
	if len(s.rows) == 0 {
		return nil, errors.New("the file has no rows, but for any comments, which start with #, % or //")
	}
	if s.firstNumbers == 0 {
		r := s.rows[min(1, len(s.rows)-1)]
		return nil, fmt.Errorf("the file has no numbers between commas, semicolons, tabs or spaces: line %d is %s", r.line, cell.Quote(trim(r.raw)))
	}
	if s.kinds[0] == cell.Word {
		t.hashWidth = s.width
	}
	first := t.readTop(s)
	if first == len(s.rows) {
		return nil, fmt.Errorf("no rows follow the header on line %d; use --header no if it holds values", t.headerLine)
	}
	t.locateBody(top, s, first)
	if err := t.readBody(ctx); err != nil {
		return nil, err
	}
	if s.doubleSpaced() {
		t.dropGaps()
	}
	for t.leftmost < min(len(t.columns), len(t.headings)) && t.headings[t.leftmost] == "" && t.kind(t.leftmost) == cell.Empty {
		t.leftmost++
	}
	return t, t.checkWidth()
}

func (t *Table) notef(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

// locateBody sets t.body to the text from the sample's given row to the last
// row of the table.
func (t *Table) locateBody(top scanner, s *sample, first int) {
	t.body = scanner{text: s.rows[first].from, separator: s.separator, lines: s.rows[first].line - 1}
	// The sample passed over labels such as #1, taking them for comments.
	for t.hashWidth > 0 && t.header != commentHeader && len(top.text) > len(t.body.text) {
		from, lines := top.text, top.lines
		if top.scan(); top.line > t.headerLine && top.comment() && !t.isComment(&top) {
			t.body.text, t.body.lines = from, lines
		}
	}
	t.trimBottom(s)
}

// checkWidth refuses values that have no heading, the sign of a stray separator.
func (t *Table) checkWidth() error {
	if len(t.values) == 0 {
		return errors.New("the file has no rows of values")
	}
	if t.header != namedHeader || len(t.columns) <= len(t.headings) {
		return nil
	}
	for line, cells := range t.rows(len(t.columns)) {
		if filled(cells) > len(t.headings) {
			return fmt.Errorf("line %d has %d cells, and the header on line %d has %d: %suse --header no if line %d is a title",
				line, filled(cells), t.headerLine, len(t.headings), t.commaAdvice("put numbers with commas in quotes or separate the cells by semicolons; "), t.headerLine)
		}
	}
	return nil
}

// commaAdvice returns the advice if commas separate the cells.
func (t *Table) commaAdvice(advice string) string {
	if t.body.separator != ',' {
		return ""
	}
	return advice
}

// dropGaps removes the empty rows.
func (t *Table) dropGaps() {
	if t.gaps > 0 {
		t.ends = slices.Compact(t.ends)
	}
	t.keepGaps, t.gaps = false, 0
}

func (t *Table) length() int { return len(t.ends) - 1 }

func (t *Table) row(i int) []float64 { return t.values[t.ends[i]:t.ends[i+1]] }

// at returns a value, or NaN past the end of its row.
func (t *Table) at(row, column int) float64 {
	if i := int(t.ends[row]) + column; i < int(t.ends[row+1]) {
		return t.values[i]
	}
	return math.NaN()
}

// lineOf returns the line that a row stands on.
func (t *Table) lineOf(row int) int {
	for line := range t.rows(0) {
		if row--; row < 0 {
			return line
		}
	}
	return 0
}

// find returns the first cell of a column that match accepts, and its line, or 0.
func (t *Table) find(column int, match func(string) bool) (text string, line int) {
	for line, cells := range t.rows(column) {
		if column < len(cells) && match(cells[column]) {
			return cells[column], line
		}
	}
	return "", 0
}
