package table

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/internal/base/limit"
	"github.com/simdist/simdist/internal/base/par"
)

// blockSize is about how many bytes of text one task parses.
const blockSize = 1 << 18

// Cells are the rows of values, as numbers. Text and line numbers are not kept:
// whatever needs them walks the body again.
type cells struct {
	body
	numbers []float64 // row after row; seconds for a date, NaN for text
	ends    []int32   // where each row ends in numbers, after a first 0
	columns []column
	dense   bool // every row has all the columns of values
}

// A column counts what its cells hold.
type column struct {
	counts  tally
	forms   cell.Forms
	pending cell.Forms // of a row that may yet be given up
}

// A body is the text of the rows of values.
type body struct {
	scanner
	keepGaps bool // empty rows inside it count
}

// next moves to the next row of values, and leaves no cells for an empty one. A
// blank line is a row only in a table of one column.
func (b *body) next() bool {
	for b.scan() {
		switch {
		case b.startsAsNumber():
			return true
		case b.empty():
			if b.keepGaps && (len(b.cells) > 1 || b.separator == oneColumn) {
				b.cells = b.cells[:0]
				return true
			}
		case !b.isComment(b.cells):
			return true
		}
	}
	return false
}

// rows walks the rows, giving the line and the cells of each. Cells to the right
// of the given column may be left out.
func (b body) rows(column int) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		for b.wanted = column + 1; b.next(); {
			if !yield(b.line, b.cells) {
				return
			}
		}
	}
}

// texts walks the cells of a column, giving the row of each.
func (b body) texts(column int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		b.wanted = column + 1
		for row := 0; b.next(); row++ {
			if !yield(row, cellAt(b.cells, column)) {
				return
			}
		}
	}
}

// find returns the first cell of a column that match accepts, and its line, or 0.
func (b body) find(column int, match func(string) bool) (text string, line int) {
	for line, cells := range b.rows(column) {
		if text := cellAt(cells, column); match(text) {
			return text, line
		}
	}
	return "", 0
}

// lineOf returns the line that a row stands on.
func (b body) lineOf(row int) int {
	_, line := b.find(0, func(string) bool { row--; return row < 0 })
	return line
}

func (c *cells) length() int { return len(c.ends) - 1 }

func (c *cells) row(i int) []float64 { return c.numbers[c.ends[i]:c.ends[i+1]] }

func (c *cells) kind(column int) cell.Kind { return c.columns[column].counts.kind() }

// at returns a value, or NaN past the end of its row.
func (c *cells) at(row, column int) float64 {
	if i := int(c.ends[row]) + column; i < int(c.ends[row+1]) {
		return c.numbers[i]
	}
	return math.NaN()
}

// numbersOf returns a copy of a column.
func (c *cells) numbersOf(column int) []float64 {
	numbers := make([]float64, c.length())
	for row := range numbers {
		numbers[row] = c.at(row, column)
	}
	return numbers
}

// dropGaps removes the empty rows.
func (c *cells) dropGaps() { c.ends, c.keepGaps = slices.Compact(c.ends), false }

// A block is a stretch of whole lines, and what it parses to.
type block struct {
	body
	values  []float64
	ends    []int32 // within values
	columns []column
}

// survey turns every cell into a value. Blocks are parsed side by side, each
// straight into its place in the table.
func (d *decider) survey(ctx context.Context) error {
	blocks := d.cutBlocks(blockSize)
	if err := d.readBlocks(ctx, blocks); err != nil {
		return err
	}
	// A cut may have gone through a cell that holds a line break.
	if slices.ContainsFunc(blocks[:len(blocks)-1], func(b block) bool { return b.openQuote }) {
		return d.readBlocks(ctx, d.cutBlocks(len(d.text)))
	}
	return nil
}

func (d *decider) cutBlocks(size int) (blocks []block) {
	for text := d.text; text != "" || blocks == nil; {
		_, rest, _ := strings.Cut(text[min(size, len(text)):], "\n")
		blocks = append(blocks, block{body: body{scanner{dialect: d.dialect, text: text[:len(text)-len(rest)]}, d.keepGaps}})
		text = rest
	}
	return blocks
}

func (d *decider) readBlocks(ctx context.Context, blocks []block) error {
	rows, cells, allRows, allCells := make([]int, len(blocks)), make([]int, len(blocks)), 0, 0
	for i := range blocks {
		rows[i], cells[i] = blocks[i].capacity()
		if allRows, allCells = allRows+rows[i], allCells+cells[i]; allCells > limit.Unpacked {
			return fmt.Errorf("the table is above the limit of %d cells", limit.Unpacked)
		}
	}
	var err error
	if d.numbers, err = limit.Make[float64](allCells); err != nil {
		return err
	}
	if d.ends, err = limit.Make[int32](1 + allRows); err != nil {
		return err
	}
	d.numbers, d.ends = d.numbers[:0], d.ends[:1]
	for i, values, ends := 0, d.numbers, d.ends[1:]; i < len(blocks); i++ {
		blocks[i].values, values = values[:0:cells[i]], values[cells[i]:cells[i]]
		blocks[i].ends, ends = ends[:0:rows[i]], ends[rows[i]:rows[i]]
	}
	err = par.For(ctx, d.Threads, len(blocks), func(_, i int) error {
		size := len(blocks[i].text)
		if blocks[i] = blocks[i].parse(); d.Progress != nil {
			d.Progress(size)
		}
		return nil
	})
	d.columns = nil
	for _, b := range blocks {
		d.join(b)
	}
	if err == nil && len(d.numbers) == 0 {
		err = errors.New("the file has no rows of values")
	}
	return err
}

// capacity returns upper bounds on the rows and the cells that are left.
func (s *scanner) capacity() (rows, cells int) {
	rows = strings.Count(strings.TrimSuffix(s.text, "\n"), "\n") + 1
	switch s.separator {
	case oneColumn:
		return rows, rows
	case blanks:
		return rows, rows + strings.Count(s.text, " ") - strings.Count(s.text, "  ") + strings.Count(s.text, "\t")
	}
	return rows, rows + strings.Count(s.text, string(s.separator))
}

// parse works on a copy of the block, which shares no cache line with others.
func (b block) parse() block {
	for plain := false; ; {
		for more := plain; more; {
			more = b.takePlain(b.decimal)
		}
		if !b.next() {
			return b
		}
		b.columns, plain = widen(b.columns, len(b.cells)), !b.marks.Any()
		for i, text := range b.cells {
			kind, v, form := b.read(text)
			b.columns[i].counts[kind]++
			b.columns[i].forms |= form
			b.values, plain = append(b.values, v), plain && form != 0
		}
		b.ends = append(b.ends, int32(len(b.values)))
	}
}

// takePlain takes the next row if it is all numbers in their usual spellings.
// Each number finds its own end, which spares the search for separators.
func (b *block) takePlain(mark byte) bool {
	text, separator := b.text, b.separator
	if separator == ',' {
		if mark == ',' {
			return false
		}
		mark = '.'
	}
	row := b.values[len(b.values):cap(b.values)]
	for i := range min(len(row), len(b.columns)) {
		for text != "" && text[0] == ' ' {
			text = text[1:]
		}
		v, form, end := cell.Leading(text, mark)
		if form == 0 || end == len(text) {
			return false
		}
		row[i], b.columns[i].pending = v, form
		after := text[end]
		if text = text[end+1:]; after == '\r' && text != "" && text[0] == '\n' {
			after, text = '\n', text[1:]
		}
		if after == '\n' {
			for j := range b.columns[:i+1] {
				c := &b.columns[j]
				c.counts[cell.Numeric]++
				c.forms |= c.pending
			}
			b.text, b.values = text, b.values[:len(b.values)+i+1]
			b.ends = append(b.ends, int32(len(b.values)))
			return true
		}
		if after != separator || separator == oneColumn {
			return false
		}
	}
	return false
}

// join adds a block to the table. Its values move only if those before them
// have left room, as comments do.
func (d *decider) join(b block) {
	start := len(d.numbers)
	d.numbers = d.numbers[:start+len(b.values)]
	if len(b.values) > 0 && &b.values[0] != &d.numbers[start] {
		copy(d.numbers[start:], b.values)
	}
	for _, end := range b.ends {
		d.ends = append(d.ends, int32(start)+end)
	}
	d.columns = widen(d.columns, len(b.columns))
	for i, c := range b.columns {
		d.columns[i].forms |= c.forms
		for kind, n := range c.counts {
			d.columns[i].counts[kind] += n
		}
	}
}

// widen returns s with at least n elements.
func widen[E any](s []E, n int) []E { return append(s, make([]E, max(n-len(s), 0))...) }
