package table

import (
	"math"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// trimBottom cuts off the empty rows, comments and remarks below the table.
// Text that could be a last row with a word in it goes only if an empty row
// sets it apart.
func (t *Table) trimBottom(s *sample) {
	var doubtful, cut string // the highest line of text that may yet go, and that went
	for above := t.body.text; above != ""; {
		start := strings.LastIndexByte(above[:len(above)-1], '\n') + 1
		last := scanner{text: above[start:], separator: s.separator}
		last.scan()
		above = above[:start]
		if !last.empty() && !t.isComment(&last) {
			var r row
			if r.take(&last); start == 0 || !s.isRemark(r) {
				break
			}
			if doubtful != "" || !s.isSentence(r) {
				doubtful = r.raw
				continue
			}
			cut = r.raw
		}
		if doubtful != "" && last.empty() {
			cut, doubtful = doubtful, ""
		}
		if doubtful == "" {
			t.body.text = above
		}
	}
	if cut != "" {
		t.notef("the text below the table, from %s on, is skipped", cell.Quote(trim(cut)))
	}
}

// isRemark reports whether r is text with no value of the table in it.
func (s *sample) isRemark(r row) bool {
	if r.kinds[0] != cell.Word || strings.Count(r.raw, `"`)%2 == 1 {
		return false
	}
	return r.counts.numbers()+r.counts[cell.Missing] == 0 || s.separator == blanks && r.counts[cell.Word] > r.counts.numbers()+1
}

// isSentence reports whether a remark is one cell that no row could be.
func (s *sample) isSentence(r row) bool {
	return s.width > 1 && filled(r.cells) == 1 && (len(r.cells) < s.width && s.kinds[0] != cell.Numeric || strings.Contains(r.cells[0], " "))
}

// noteTotals points out a last row that is the sum of the others in each of the
// columns. One sum of small integers can be chance, so it takes some evidence.
func (t *Table) noteTotals(columns []int) {
	const (
		leastCells = 6
		mostRows   = 1 << 20 // of a spreadsheet
		slack      = 1e-9
	)
	last, cells := t.length()-1, 0
	if last < 2 || last > mostRows || len(t.row(last)) <= slices.Max(columns) || last*len(columns) > len(t.values) {
		return
	}
	for _, column := range columns {
		sum, size := 0.0, 0.0
		for row := range last {
			if v := t.at(row, column); v != 0 && !math.IsNaN(v) {
				sum, size, cells = sum+v, size+math.Abs(v), cells+1
			}
		}
		if total := t.at(last, column); total == 0 || !(math.Abs(sum-total) <= slack*size) {
			return
		}
	}
	if cells >= leastCells {
		t.notef("line %d is read as values, though it is the sum of the rows above it; remove it if it holds totals", t.lineOf(last))
	}
}
