package table

import (
	"bufio"
	"encoding/csv"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// A scanner cuts text into rows of trimmed cells. It cuts in place, and allows
// blanks around quotes, neither of which encoding/csv does; rows with a quote
// or a line break inside a cell go to that package.
type scanner struct {
	dialect
	text   string // what is left
	lines  int    // how many have been taken
	wanted int    // if not 0, a plain row may be cut short after so many cells

	line  int // of the current row, from 1
	raw   string
	cells []string

	openQuote bool // some row had quotes that are not CSV
	buffer    *bufio.Reader
}

// scan moves to the next row.
func (s *scanner) scan() bool {
	if s.text == "" {
		return false
	}
	end := strings.IndexByte(s.text, '\n') + 1
	if end == 0 {
		end = len(s.text)
	}
	s.raw, s.line = strings.TrimSuffix(s.text[:end], "\n"), s.lines+1
	if s.cutComment(); !s.split() {
		end = s.splitEscaped(end)
	}
	s.text = s.text[end:]
	s.lines++
	return true
}

// cutComment takes a remark off a row such as "1,2 # checked". The mark must
// follow a number and stand alone, as it does not in a name or in #N/A.
func (s *scanner) cutComment() {
	mark := strings.IndexByte(s.raw, '#')
	if mark < 2 || s.raw[mark-1] != ' ' || !strings.HasPrefix(s.raw[mark:], "# ") || strings.Contains(s.raw[:mark], `"`) {
		return
	}
	endsInNumber := func(text string) bool {
		_, form := cell.Number(trim(text[strings.LastIndexByte(text, s.separator)+1:]), 0)
		return form != 0
	}
	// Where a number follows too, the mark is more likely part of a cell.
	if values := strings.TrimSpace(s.raw[:mark]); endsInNumber(values) && (s.separator == blanks || !endsInNumber(s.raw[mark:])) {
		s.raw = values
	}
}

// split cuts s.raw, and reports whether its quotes, if any, were plain ones.
func (s *scanner) split() (plain bool) {
	s.cells, plain = s.cells[:0], true
	for rest, more := s.raw, true; more; {
		if s.separator == blanks {
			if rest = strings.TrimSpace(rest); rest == "" {
				break
			}
		}
		end := s.cellEnd(rest)
		text := trim(rest[:end])
		if text != "" && text[0] == '"' {
			inner, after, closed := strings.Cut(rest[strings.IndexByte(rest, '"')+1:], `"`)
			if tail := s.cellEnd(after); closed && trim(after[:tail]) == "" {
				text, end = trim(inner), len(rest)-len(after)+tail
			} else {
				plain = false
			}
		}
		s.cells = append(s.cells, text)
		if len(s.cells) == s.wanted && s.startsAsNumber() && !strings.Contains(rest, `"`) {
			break
		}
		if more = end < len(rest); more {
			rest = rest[end+1:]
		}
	}
	return plain
}

// cellEnd returns the index of the first separator, or the length of text.
func (s *scanner) cellEnd(text string) int {
	switch s.separator {
	case oneColumn:
	case blanks:
		for i := range len(text) {
			if text[i] == ' ' || text[i] == '\t' {
				return i
			}
		}
	default:
		if i := strings.IndexByte(text, s.separator); i >= 0 {
			return i
		}
	}
	return len(text)
}

func trim(s string) string {
	const printable = '~' - '!'
	if s != "" && s[0]-'!' <= printable && s[len(s)-1]-'!' <= printable {
		return s
	}
	return strings.TrimSpace(s)
}

// splitEscaped reads the row again as strict CSV, and returns where it ends. If
// it is not that, its stray quotes stay in the cells, which makes them words.
func (s *scanner) splitEscaped(lineEnd int) (end int) {
	const reach = 1 << 12 // how far a quoted cell may run on past its line
	if s.buffer == nil {
		s.buffer = bufio.NewReader(nil)
	}
	s.buffer.Reset(strings.NewReader(s.text[:min(lineEnd+reach, len(s.text))]))
	r := csv.NewReader(s.buffer)
	r.Comma, r.TrimLeadingSpace = rune(max(s.separator, 1)), s.separator != '\t'
	cells, err := r.Read()
	end = int(r.InputOffset())
	if err != nil || s.separator == oneColumn && len(cells) > 1 || end < len(s.text) && s.text[end-1] != '\n' {
		s.openQuote = true
		return lineEnd
	}
	s.cells = s.cells[:0]
	for _, text := range cells {
		s.cells = append(s.cells, trim(text))
	}
	s.lines += strings.Count(s.text[:end-1], "\n")
	return end
}

// startsAsNumber reports whether the first byte of the row shows that it is
// neither empty nor a comment.
func (s *scanner) startsAsNumber() bool {
	return len(s.cells) > 0 && s.cells[0] != "" && (s.cells[0][0]-'0' <= 9 || s.cells[0][0] == '-')
}

// filled returns the number of cells up to the last one that is not empty.
func filled(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}

// empty reports whether the row holds nothing. A lone "" is a cell: pandas
// writes a missing value so where the line would otherwise be blank.
func (s *scanner) empty() bool {
	if len(s.cells) == 1 {
		return strings.Trim(s.cells[0], ",;") == "" && !strings.Contains(s.raw, `"`)
	}
	return filled(s.cells) == 0
}

// startsComment reports whether the first cell of a row starts a comment.
func startsComment(first string) bool {
	if first != "" && first[0] == '#' {
		return !cell.IsError(first) && !cell.IsMissing(first)
	}
	return strings.HasPrefix(first, "%") || strings.HasPrefix(first, "//") || strings.HasPrefix(first, "```")
}

// comment reports whether the row is a comment.
func (s *scanner) comment() bool { return len(s.cells) > 0 && startsComment(s.cells[0]) }

// cellAt returns a cell, or nothing past the ends of the row.
func cellAt(cells []string, column int) string {
	if column < 0 || column >= len(cells) {
		return ""
	}
	return cells[column]
}
