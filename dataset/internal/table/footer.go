package table

import (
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
	return s.width > 1 && filled(r.cells) == 1 && (len(r.cells) < s.width || strings.Contains(r.cells[0], " "))
}
