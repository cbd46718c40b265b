package table

import (
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// separators lists the candidates; a tie goes to the earlier one.
var separators = [...]byte{'\t', ';', ',', '|', blanks}

// separate settles the separator, and returns a scanner at the top of the table
// and a sample from there.
func (t *Table) separate(text string) (top scanner, s *sample) {
	top.text = text
	var declared bool
	if top.separator, declared = declaredSeparator(text); declared {
		top.scan()
	} else {
		top.separator = findSeparator(text)
	}
	if s = takeSample(top); !s.commasAreDecimal(t.Decimal) {
		return top, s
	}
	if t.Decimal == 0 {
		t.notef("the header has one column, so the commas are taken for part of the numbers; use --decimal point if they separate columns")
	}
	top.separator = oneColumn
	return top, takeSample(top)
}

// declaredSeparator returns the separator named by Excel's first line "sep=;".
func declaredSeparator(text string) (separator byte, ok bool) {
	line, _, _ := strings.Cut(text, "\n")
	name, ok := strings.CutPrefix(strings.Trim(line, "\"\r"), "sep=")
	if !ok || name == "" || strings.IndexByte(string(separators[:]), name[0]) < 0 {
		return 0, false
	}
	return name[0], true
}

// findSeparator lets the first lines with numbers vote. A line with words, which
// may be a title, counts for less.
func findSeparator(text string) byte {
	const (
		reach = 1 << 10 // bytes of a line, from its first digit
		full  = 3       // the votes of a line with no words
	)
	var votes [256]int
	var clean [256]bool
	voters, winner, heading := 0, byte(blanks), ""
	for line := range strings.Lines(text) {
		digit := strings.IndexAny(line, "0123456789")
		line = line[:min(len(line), digit+reach)]
		bare := strings.Trim(line, "\" \t\r\n")
		if isComment(bare[:strings.IndexAny(bare+" ", "\t;,| ")]) {
			continue
		}
		if digit < 0 {
			heading = line
			continue
		}
		if best, ok := bestCut(line, heading); ok {
			votes[best.separator] += max(full-best.words, 1)
			clean[best.separator] = clean[best.separator] || best.words == 0
			if votes[best.separator] >= votes[winner] {
				winner = best.separator
			}
		} else if kind := cell.Classify(bare); kind == cell.Numeric || kind == cell.Quantity {
			votes[oneColumn] += full
		} else {
			continue
		}
		if voters++; voters == sampleRows {
			break
		}
	}
	if votes[winner] > votes[oneColumn] || clean[winner] {
		return winner
	}
	return oneColumn
}

// A cut is how well a separator suits a line.
type cut struct {
	separator byte
	words     int
	stray     int  // digits inside the words
	crammed   bool // one of the words looks like several cells
}

// bestCut returns the separator that leaves the fewest digits inside words.
// Since names and dates hold blanks too, those separate only where nothing else
// does, and not against a line of text above that is cut alike.
func bestCut(line, heading string) (best cut, ok bool) {
	for _, separator := range separators {
		if c, fits := tryCut(line, separator); fits && (!ok || c.stray < best.stray && (separator != blanks || best.crammed)) {
			best, ok = c, true
			best.crammed = c.crammed && strings.Count(heading, string(separator)) != strings.Count(line, string(separator))
		}
	}
	return best, ok
}

// tryCut reports whether the separator gives several cells, with a value in one.
func tryCut(line string, separator byte) (c cut, fits bool) {
	s := scanner{text: line, separator: separator}
	if !s.scan() || len(s.cells) < 2 {
		return c, false
	}
	c.separator = separator
	for _, text := range s.cells {
		kind := cell.Classify(text)
		fits = fits || kind == cell.Numeric || kind == cell.Quantity || kind == cell.Missing
		if kind == cell.Word || kind == cell.Quantity {
			c.words, c.stray = c.words+1, c.stray+countDigits(text)
			c.crammed = c.crammed || isCrammed(text)
		}
	}
	return c, fits
}

// isCrammed reports whether a word has a quote in it, or is mostly numbers and
// dates with blanks between them.
func isCrammed(word string) bool {
	parts, values := strings.Fields(word), 0
	for _, part := range parts {
		if kind := cell.Classify(part); kind == cell.Numeric || kind == cell.Dated {
			values++
		}
	}
	return 2*values > len(parts) || strings.Contains(word, `"`)
}

func countDigits(s string) (n int) {
	for i := range len(s) {
		if s[i]-'0' <= 9 {
			n++
		}
	}
	return n
}

// commasAreDecimal reports whether a sample cut at commas is really one column
// of numbers: every line is one, and the user or the header says so.
func (s *sample) commasAreDecimal(decimal byte) bool {
	if s.separator != ',' {
		return false
	}
	top := len(s.rows)
	for ; top > 0; top-- {
		r := s.rows[top-1]
		if _, form := cell.Number(trim(r.raw), decimal); form == 0 && r.counts.numbers() > 0 {
			return false
		} else if form == 0 && r.counts[cell.Word] > 0 && r.line < s.firstNumbers {
			break
		}
	}
	return decimal == ',' || top > 0 && len(s.rows[top-1].cells) == 1
}
