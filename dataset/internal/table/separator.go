package table

import (
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// separators lists the candidates; a tie goes to the earlier one.
var separators = [...]byte{'\t', ';', ',', '|', blanks}

// declaredSeparator returns the separator named by Excel's first line "sep=;".
func declaredSeparator(text string) (separator byte, ok bool) {
	line, _, _ := strings.Cut(text, "\n")
	name, ok := strings.CutPrefix(strings.Trim(line, "\"\r"), "sep=")
	if !ok || name == "" || strings.IndexByte(string(separators[:]), name[0]) < 0 {
		return 0, false
	}
	return name[0], true
}

// findSeparator lets each of the first lines with numbers vote for the separator
// that leaves the fewest of its digits outside numbers and dates.
func findSeparator(text string) byte {
	const reach = 1 << 10 // bytes of a line
	var votes [len(separators)]int
	var clean [len(separators)]bool
	voters, alone, winner := 0, 0, 0
	for line := range strings.Lines(text) {
		line = line[:min(len(line), reach)]
		bare := strings.Trim(line, "\" \t\r\n")
		if !strings.ContainsAny(line, "0123456789") || isComment(bare[:strings.IndexAny(bare+" ", "\t;,| ")]) {
			continue
		}
		if best, words := bestSeparator(line); best >= 0 {
			votes[best]++
			clean[best] = clean[best] || words == 0
			if votes[best] >= votes[winner] {
				winner = best
			}
		} else if kind := cell.Classify(bare); kind == cell.Numeric || kind == cell.Quantity {
			alone++
		} else {
			continue
		}
		if voters++; voters == sampleRows {
			break
		}
	}
	if votes[winner] > alone || clean[winner] {
		return separators[winner]
	}
	return oneColumn
}

// bestSeparator returns the index of the separator that suits a line best, or
// -1, and how many words it leaves.
func bestSeparator(line string) (best, words int) {
	best, least := -1, 0
	for i, separator := range separators {
		s := scanner{text: line, separator: separator}
		if !s.scan() || len(s.cells) < 2 {
			continue
		}
		var counts tally
		stray := 0
		for _, text := range s.cells {
			kind := cell.Classify(text)
			if counts[kind]++; kind == cell.Word || kind == cell.Quantity {
				stray += countDigits(text)
			}
		}
		if separator == blanks && counts.numbers() == 1 && counts[cell.Word] > 0 {
			stray += len(line) // "Station 1,46" is more likely a name and a number
		}
		if counts.numbers() > 0 && (best < 0 || stray < least) {
			best, least, words = i, stray, int(counts[cell.Word]+counts[cell.Quantity])
		}
	}
	return best, words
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
