package table

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// A dialect is how the text is cut into cells, and how those are spelled.
type dialect struct {
	separator     byte
	decimal       byte // '.' or ','; with 0, a lone one of either is the decimal mark
	decimalCommas bool // the values have some
	marks         cell.Marks
	hashWidth     int // the width at which a row such as #1,2,3 is not a comment
}

// The separators that are not one character between two cells.
const (
	oneColumn = 0
	blanks    = ' ' // any run of spaces and tabs
)

// separators lists the candidates; a tie goes to the earlier one.
var separators = [...]byte{'\t', ';', ',', '|', blanks}

// read returns the kind of a cell, its value and, for a number, its form.
func (d *dialect) read(text string) (kind cell.Kind, v float64, form cell.Forms) {
	if v, form = cell.Number(text, d.decimal); form != 0 {
		kind = cell.Numeric
	} else {
		kind, v = cell.NonNumber(text)
	}
	if d.marks.Any() && d.marks.Match(text, v) {
		return cell.Missing, math.NaN(), 0
	}
	return kind, v, form
}

// classify returns the kind of a cell, whatever its decimal mark.
func (d *dialect) classify(text string) cell.Kind {
	kind := cell.Classify(text)
	if kind != cell.Numeric && d.marks.Match(text, math.NaN()) {
		return cell.Missing
	}
	return kind
}

// isComment allows for labels that start as comments do.
func (d *dialect) isComment(cells []string) bool {
	return len(cells) > 0 && startsComment(cells[0]) && !d.marks.Match(cells[0], math.NaN()) && (len(cells) != d.hashWidth || len(cells[0]) < 2 ||
		cells[0][1] == ' ' || !slices.ContainsFunc(cells, func(text string) bool { return cell.Classify(text) == cell.Numeric }))
}

// commaAdvice returns the advice if commas separate the cells.
func (d *dialect) commaAdvice(advice string) string {
	if d.separator != ',' {
		return ""
	}
	return advice
}

// findDialect settles the separator, and returns a scanner at the top of the
// table and a sample from there.
func (d *decider) findDialect(text string) (top scanner, s *sample) {
	d.decimal, d.marks = d.Decimal, cell.NewMarks(d.Missing)
	top = scanner{dialect: d.dialect, text: text}
	var declared bool
	if top.separator, declared = declaredSeparator(text); declared {
		top.scan()
	} else {
		top.separator = findSeparator(text)
	}
	if s = takeSample(top); s.commasAreDecimal(d.Decimal) {
		if d.Decimal == 0 {
			d.notef("the header has one column, so the commas are taken for part of the numbers; use --decimal point if they separate columns")
		}
		top.separator = oneColumn
		s = takeSample(top)
	}
	d.separator = top.separator
	return top, s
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
		if startsComment(bare[:strings.IndexAny(bare+" ", "\t;,| ")]) {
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
	s := scanner{dialect: dialect{separator: separator}, text: line}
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

// settleDecimal checks the first reading of the values, which took every lone
// point or comma for a decimal mark. Only a number like 1,234 can be wrong: the
// other numbers then show which mark is which, or the user must say.
func (d *decider) settleDecimal(ctx context.Context) error {
	var all cell.Forms
	for _, column := range d.values {
		all |= d.columns[column].forms
	}
	if d.decimalCommas = all&(cell.Comma|cell.MaybeComma|cell.GroupedComma) != 0; d.Decimal != 0 {
		return nil
	}
	if d.separator == ',' && d.form != namedHeader && len(d.columns) == 2 && d.columns[0].forms|d.columns[1].forms == cell.Integer && d.with(indexRole, timeRole) == nil && d.columns[0].forms&d.columns[1].forms != 0 {
		d.notef("read as two columns of integers; use --decimal comma if it is one column with decimal commas")
	}
	has := func(forms cell.Forms, mark byte) bool { return all&forms.With(mark) != 0 }
	const proof = cell.Point | cell.GroupedPoint
	for _, mark := range []byte{',', '.'} {
		switch other := cell.Other(mark); {
		case !has(cell.MaybePoint, mark), has(proof, mark) && !has(proof, other):
		case has(cell.GroupedPoint, other) && !has(proof, mark):
			d.decimal, d.decimalCommas = other, other == ','
			d.body.decimal = other
			return d.survey(ctx)
		default:
			if err := d.doubtDecimal(mark, has(proof|cell.MaybePoint, other)); err != nil {
				return err
			}
		}
	}
	return nil
}

// doubtDecimal refuses or notes numbers in which mark may just as well group thousands.
func (d *decider) doubtDecimal(mark byte, contested bool) error {
	separator, doubtful := d.separator, cell.MaybePoint.With(mark)
	if mark == '.' && separator != ';' && !contested {
		return nil // nothing hints at a locale that groups with points
	}
	suspect, refuse := noColumn, contested || mark == separator
	for _, column := range d.values {
		// Three fixed decimals would leave no integers beside them.
		forms := d.columns[column].forms
		if mixed := forms&cell.Integer != 0; forms&doubtful != 0 && (suspect == noColumn || mixed && !refuse) {
			suspect, refuse = column, refuse || mixed
		}
	}
	if !refuse && mark == '.' {
		return nil
	}
	text, line := d.find(suspect, func(text string) bool {
		_, form := cell.Number(text, 0)
		return form == doubtful
	})
	if !refuse {
		d.notef("the comma in %s on line %d is taken for a decimal mark; use --decimal point if it marks thousands", cell.Quote(text), line)
		return nil
	}
	return fmt.Errorf("line %d, %s: the %q in %s may mark decimals or thousands: give the decimal mark with --decimal point or --decimal comma",
		line, d.phrase(suspect), mark, cell.Quote(text))
}
