package table

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/internal/base/limit"
	"github.com/simdist/simdist/internal/base/par"
)

// blockSize is about how many bytes of text one task parses.
const blockSize = 1 << 18

// isComment allows for labels that start as comments do.
func (t *Table) isComment(s *scanner) bool {
	if !s.comment() {
		return false
	}
	first := s.cells[0]
	return len(s.cells) != t.hashWidth || len(first) < 2 || first[1] == ' ' ||
		!slices.ContainsFunc(s.cells, func(text string) bool { return cell.Classify(text) == cell.Numeric })
}

// next moves s to the next row of values, and leaves no cells for an empty one.
// A blank line is a row only in a table of one column.
func (t *Table) next(s *scanner) bool {
	for s.scan() {
		switch {
		case s.startsAsNumber():
			return true
		case s.empty():
			if t.keepGaps && (len(s.cells) > 1 || s.separator == oneColumn) {
				s.cells = s.cells[:0]
				return true
			}
		case !t.isComment(s):
			return true
		}
	}
	return false
}

// rows walks the rows of values, giving the line and the cells of each. Cells
// to the right of the given column may be left out.
func (t *Table) rows(column int) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		s := t.body
		for s.wanted = column + 1; t.next(&s); {
			if !yield(s.line, s.cells) {
				return
			}
		}
	}
}

// A block is a stretch of whole lines, and what it parses to.
type block struct {
	scanner
	values  []float64
	ends    []int32 // within values
	columns []column
	gaps    int
}

// readBody turns every cell into a value. Blocks are parsed side by side, each
// straight into its place in the table.
func (t *Table) readBody(ctx context.Context) error {
	blocks := t.cutBlocks(blockSize)
	if err := t.readBlocks(ctx, blocks); err != nil {
		return err
	}
	// A cut may have gone through a cell that holds a line break.
	if slices.ContainsFunc(blocks[:len(blocks)-1], func(b block) bool { return b.openQuote }) {
		return t.readBlocks(ctx, t.cutBlocks(len(t.body.text)))
	}
	return nil
}

func (t *Table) cutBlocks(size int) (blocks []block) {
	for text := t.body.text; text != "" || blocks == nil; {
		_, rest, _ := strings.Cut(text[min(size, len(text)):], "\n")
		blocks = append(blocks, block{scanner: scanner{text: text[:len(text)-len(rest)], separator: t.body.separator}})
		text = rest
	}
	return blocks
}

func (t *Table) readBlocks(ctx context.Context, blocks []block) error {
	rows, cells, allRows, allCells := make([]int, len(blocks)), make([]int, len(blocks)), 0, 0
	for i := range blocks {
		rows[i], cells[i] = blocks[i].capacity()
		if allRows, allCells = allRows+rows[i], allCells+cells[i]; allCells > limit.Unpacked {
			return fmt.Errorf("the table is above the limit of %d cells", limit.Unpacked)
		}
	}
	var err error
	if t.values, err = limit.Make[float64](allCells); err != nil {
		return err
	}
	if t.ends, err = limit.Make[int32](1 + allRows); err != nil {
		return err
	}
	t.values, t.ends = t.values[:0], t.ends[:1]
	for i, values, ends := 0, t.values, t.ends[1:]; i < len(blocks); i++ {
		blocks[i].values, values = values[:0:cells[i]], values[cells[i]:cells[i]]
		blocks[i].ends, ends = ends[:0:rows[i]], ends[rows[i]:rows[i]]
	}
	err = par.For(ctx, t.Threads, len(blocks), func(_, i int) error {
		blocks[i] = t.parse(blocks[i])
		return nil
	})
	t.columns, t.gaps = nil, 0
	for _, b := range blocks {
		t.join(b)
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

func (t *Table) parse(b block) block {
	for plain := false; ; {
		for more := plain; more; {
			more = b.takePlain(t.Decimal)
		}
		if !t.next(&b.scanner) {
			return b
		}
		if len(b.cells) > len(b.columns) {
			b.columns = widen(b.columns, len(b.cells))
		} else if len(b.cells) == 0 {
			b.gaps++
		}
		plain = true
		for i, text := range b.cells {
			c, kind := &b.columns[i], cell.Numeric
			v, form := cell.Number(text, t.Decimal)
			if form == 0 {
				kind, v = cell.NonNumber(text)
				plain = false
			}
			c.counts[kind]++
			c.forms |= form
			b.values = append(b.values, v)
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
func (t *Table) join(b block) {
	start := len(t.values)
	t.values = t.values[:start+len(b.values)]
	if len(b.values) > 0 && &b.values[0] != &t.values[start] {
		copy(t.values[start:], b.values)
	}
	for _, end := range b.ends {
		t.ends = append(t.ends, int32(start)+end)
	}
	t.columns, t.gaps = widen(t.columns, len(b.columns)), t.gaps+b.gaps
	for i, c := range b.columns {
		t.columns[i].forms |= c.forms
		for kind, n := range c.counts {
			t.columns[i].counts[kind] += n
		}
	}
}

// widen returns s with at least n elements.
func widen[E any](s []E, n int) []E { return append(s, make([]E, max(n-len(s), 0))...) }
