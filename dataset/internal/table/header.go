package table

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// A role is what a heading says about its column.
type role uint8

const (
	valueRole role = iota
	timeRole
	indexRole
	labelRole
)

// roleOf ignores case, and a unit in brackets as in "Time (s)".
func roleOf(heading string) role {
	if i := strings.IndexAny(heading, "(["); i > 0 {
		heading = strings.TrimSpace(heading[:i])
	}
	heading = strings.ToLower(heading)
	if strings.HasPrefix(heading, "unnamed: 0") { // an index that pandas has read and written again
		return indexRole
	}
	switch heading {
	case "time", "timestamp", "date", "datetime":
		return timeRole
	case "index", "id", "#":
		return indexRole
	case "label", "class", "target":
		return labelRole
	}
	return valueRole
}

func hasRole(heading string) bool { return roleOf(heading) != valueRole }

// longestUnit is the most characters in a unit with no brackets, as in "seconds".
const longestUnit = 8

// A header is how a table names its columns.
type header uint8

const (
	noHeader       header = iota
	numberedHeader        // 0, 1, 2…, which say nothing
	commentHeader         // names in a comment, as numpy.savetxt writes them
	namedHeader
)

// readTop finds the header, and returns the index of the first row below it.
func (t *Table) readTop(s *sample) (body int) {
	anchor := slices.IndexFunc(s.rows, func(r row) bool {
		numbers, _, fits := s.compare(r)
		return fits && numbers > 0 && filled(r.cells) >= s.width
	})
	if anchor < 0 {
		anchor = slices.IndexFunc(s.rows, func(r row) bool { return r.line == s.firstNumbers })
	}
	at, last := -1, -1
	if t.Header != "no" {
		at, last = t.findHeader(s, anchor)
	}
	if at >= 0 {
		t.setHeader(s, at, last+1)
		t.above = last
		return last + 1
	}
	for body < anchor && s.isTitle(s.rows[body]) {
		body++
	}
	if t.above = body; t.Header != "no" {
		t.withoutHeader(s, body)
	}
	return body
}

// findHeader returns the row of headings and the last row above the values,
// which may hold units, or -1. The anchor is the first full row of numbers.
func (t *Table) findHeader(s *sample, anchor int) (at, last int) {
	last = -1
	for i, r := range s.rows[:anchor] {
		if s.isHeader(i, anchor) || last < 0 && i == anchor-1 && t.headsByNumbers(s, i) {
			last = i
		} else if numbers, _, fits := s.compare(r); last >= 0 && (fits && numbers > 0 || s.isDated(r)) && len(r.cells) >= s.width {
			break // values have begun, so later words are errors
		}
	}
	// Numbers below a header are values, whatever they look like.
	titled := last < 0 || s.width > 1 && s.rows[anchor].spaced && int(s.rows[last].counts[cell.Word]) < s.width
	if titled && anchor+1 < len(s.rows) && (t.numbersAreHeadings(s, anchor) || last < 0 && t.Header == "yes" && !s.wordsAbove(anchor)) {
		return anchor, anchor
	}
	if last < 0 && t.Header == "yes" && anchor > 0 {
		last = slices.IndexFunc(s.rows, func(r row) bool { return filled(r.cells) >= s.width })
	}
	if last < 1 || !s.isHeader(last-1, anchor) {
		return last, last
	}
	switch upper, lower := s.rows[last-1], s.rows[last]; {
	case lower.spaced && !upper.spaced, len(lower.cells) != len(upper.cells), slices.ContainsFunc(lower.cells, t.isWanted):
	case t.isUnits(s, lower, upper):
		return last - 1, last
	case s.width == 1 && last < anchor && s.rows[last+1].spaced && strings.Contains(lower.cells[0], " "): // a second line of title
	case t.Header == "" && t.outranks(upper, lower):
		return last - 1, last - 1
	}
	return last, last
}

// headsByNumbers reports whether row i, which cannot be values, is a header though
// it is mostly numbers: 0,1,2,y or day,2020,2021, or 0 1 2 above an index too.
func (t *Table) headsByNumbers(s *sample, i int) bool {
	r := s.rows[i]
	var numbers []string
	for j, text := range r.cells {
		if r.kinds[j] == cell.Numeric {
			numbers = append(numbers, text)
		}
	}
	start, counting := countsUp(numbers)
	counting = counting && start == 0
	switch words := r.counts[cell.Word]; {
	case words == 0:
		return counting && s.lacksFirstHeading(r, i+1)
	case len(r.cells) != s.width || r.counts[cell.Missing]+r.counts[cell.Dated] > 0:
		return false
	case r.kinds[0] == cell.Word && s.kinds[0] == cell.Dated:
		return countDigits(r.cells[0]) == 0
	case slices.ContainsFunc(r.cells, t.isWanted):
		return counting
	case !counting || len(numbers) < 2:
		return false
	}
	if t.Header == "" && s.integersFrom(i+1) {
		t.notef("line %d counts up from 0 and is taken for a header; correct it if it holds values", r.line)
	}
	return true
}

// wordsAbove reports whether a full row stands above row i.
func (s *sample) wordsAbove(i int) bool {
	return slices.ContainsFunc(s.rows[:i], func(r row) bool { return filled(r.cells) >= s.width })
}

// isHeader reports whether row i could name the columns of the rows from body on.
func (s *sample) isHeader(i, body int) bool {
	r := s.rows[i]
	n, known := filled(r.cells), slices.ContainsFunc(r.cells, hasRole)
	numbers, words, _ := s.compare(r)
	switch {
	case s.isDated(r), !known && r.kinds[0] == cell.Word && s.kinds[0] == cell.Word && s.recurs(i, 0):
		return false
	case s.lacksFirstHeading(r, body):
		return r.counts[cell.Word] > r.counts.numbers() && (s.separator != blanks || r.counts.numbers() == 0)
	case s.separator == blanks && (n != s.width || !known && r.counts.numbers() > 0):
		return false // a sentence
	case n == 2 && r.kinds[0] == cell.Word && r.kinds[1] == cell.Dated:
		return false // Exported,2024-03-01
	case known:
		return n > 1 || len(r.cells) >= s.width
	case words <= numbers || n == 1 && s.width > 1:
		return false
	}
	// Decimal commas between commas make a header look too short.
	return n >= s.width-1 || s.separator == ',' && 2*n >= s.width && s.integersFrom(body)
}

// isDated reports whether r starts with a date, as the rows of values do.
func (s *sample) isDated(r row) bool { return r.kinds[0] == cell.Dated && s.kinds[0] == cell.Dated }

// lacksFirstHeading reports whether r has no cell above a column of row names,
// as R's write.table has it.
func (s *sample) lacksFirstHeading(r row, body int) bool {
	if len(r.cells) != s.width-1 || filled(r.cells) != len(r.cells) || !s.namesRowsFrom(body) {
		return false
	}
	if strings.HasPrefix(r.raw, `"`) && strings.HasPrefix(s.rows[body].raw, `"`) {
		return true
	}
	if s.separator == ',' && s.integersFrom(body) || hasRole(r.cells[0]) {
		return false
	}
	return s.width > 2 || r.raw[0] == ' '
}

// numbersAreHeadings reports whether row i is a header though it would pass for
// values: 0,1,2… or ,400,410… or label,1,2…. It notes where that is a guess.
func (t *Table) numbersAreHeadings(s *sample, i int) bool {
	const firstYear = 1000
	r := s.rows[i]
	var numbers []string
	known, recurs := false, false
	for j, text := range r.cells {
		if r.kinds[j] == cell.Numeric {
			numbers = append(numbers, text)
		} else if text != "" {
			known = known || t.isWanted(text)
			recurs = recurs || r.kinds[j] != cell.Word || s.recurs(i, j)
		}
	}
	start, counting := countsUp(numbers)
	unnamed := r.cells[0] == "" && s.kinds[0] != cell.Empty
	switch {
	case recurs:
		return false
	case known:
		return counting || rising(numbers) && len(numbers) > 2
	case unnamed && s.namesRowsFrom(i+1) && len(s.rows) > i+2:
		return true
	case unnamed && cell.Digits(strings.Join(numbers, "")) && s.indexesRowsFrom(i+1) && !s.integersFrom(i+1):
		return true
	case !counting || len(numbers) < 2 && !unnamed:
		return false
	case r.counts[cell.Word] == 0 && start == 0:
		if !s.integersFrom(i + 1) {
			return true
		}
	case r.counts[cell.Word] == 0 || len(numbers) < 3 || start < firstYear && (start > 1 || s.integersFrom(i+1)):
		return false
	}
	if t.Header == "" {
		t.notef("line %d counts up from %g and is taken for a header; use --header no if it holds values", r.line, start)
	}
	return true
}

func rising(texts []string) bool {
	previous := 0.0
	for i, text := range texts {
		v, _ := cell.Number(text, 0)
		if i > 0 && v <= previous {
			return false
		}
		previous = v
	}
	return true
}

// namesColumns reports whether r is all text, with a heading that is wanted.
func (t *Table) namesColumns(r row) bool {
	return slices.ContainsFunc(r.cells, t.isWanted) && r.counts[cell.Dated]+r.counts.numbers() == 0
}

// isUnits reports whether the lower of two rows of text gives the units of the upper.
func (t *Table) isUnits(s *sample, lower, upper row) bool {
	short := true
	for j, text := range lower.cells {
		if text != "" && (text[0] == '[' || text[0] == '(') {
			return true
		}
		if text != "" && (utf8.RuneCountInString(text) > longestUnit || lower.kinds[j] == cell.Numeric || j < len(s.kinds) && s.kinds[j] == cell.Word) {
			short = false
		}
	}
	return short && (t.namesColumns(upper) || strings.ContainsAny(lower.raw, "/°%") || slices.Contains(lower.cells, "-") && len(lower.cells) > 1)
}

// outranks reports whether the upper of two rows of text is the likelier header,
// which makes the lower one a row with a word in it, and so an error.
func (t *Table) outranks(upper, lower row) bool {
	return t.namesColumns(upper) || upper.counts[cell.Word] > lower.counts[cell.Word] ||
		upper.counts.numbers() < lower.counts.numbers() ||
		filled(upper.cells) == 1 && !strings.Contains(upper.cells[0], " ")
}

// isWanted reports whether a heading has a role, or is named in the options.
func (t *Table) isWanted(heading string) bool {
	same := func(name string) bool { return name != "" && strings.EqualFold(name, heading) }
	return hasRole(heading) || same(t.Labels) || slices.ContainsFunc(t.Columns, same)
}

func (t *Table) setHeader(s *sample, at, body int) {
	r := s.rows[at]
	t.header, t.headerLine, t.headings = namedHeader, r.line, r.cells
	if r.counts[cell.Word]+r.counts[cell.Dated] == 0 {
		if start, ok := countsUp(slices.DeleteFunc(slices.Clone(r.cells), func(s string) bool { return s == "" })); ok && start == 0 {
			t.header = numberedHeader
		}
	}
	if body == len(s.rows) {
		return
	}
	if s.lacksFirstHeading(r, body) {
		t.headings = slices.Insert(t.headings, 0, "")
	}
	if body > at+1 {
		t.notef("line %d, %s, is taken for units and skipped", s.rows[at+1].line, cell.Quote(trim(s.rows[at+1].raw)))
	} else if words := strings.Fields(r.raw); s.width == 1 && t.Header == "" && slices.ContainsFunc(words, isFraction) {
		t.notef("line %d, %s, is taken for the header; correct it if it is a value", r.line, cell.Quote(trim(r.raw)))
	} else if at > 0 && !r.spaced && s.isHeader(at-1, body) && !slices.ContainsFunc(r.cells, t.isWanted) {
		t.notef("line %d, %s, is taken for the header, and the line above it for a title", r.line, cell.Quote(trim(r.raw)))
	}
}

func isFraction(text string) bool {
	_, form := cell.Number(text, 0)
	return form&^cell.Integer != 0
}

// isTitle reports whether r, above a table with no header, is no part of it.
func (s *sample) isTitle(r row) bool {
	numbers, words, fits := s.compare(r)
	switch {
	case s.isDated(r):
		return len(r.cells) < s.width
	case numbers == 0:
		return r.counts[cell.Word]+r.counts[cell.Dated] > 0 && (!fits || r.counts[cell.Missing] == 0)
	case s.separator == blanks && r.counts[cell.Word] > r.counts.numbers():
		return !fits && (words > 1 || len(r.cells) != s.width || s.kinds[0] != cell.Word)
	}
	return r.kinds[0] == cell.Word && s.kinds[0] != cell.Word && filled(r.cells) < s.width
}

// withoutHeader takes headings from a comment, or notes what could be a header.
func (t *Table) withoutHeader(s *sample, body int) {
	first := s.rows[body]
	if names := uncomment(first.comment, s.separator); filled(names) == s.width {
		words := !slices.ContainsFunc(names, func(s string) bool { return s != "" && cell.Classify(s) != cell.Word })
		if slices.ContainsFunc(names, t.isWanted) && (words || s.separator != blanks) || words && s.width > 1 && s.separator != blanks {
			t.header, t.headings = commentHeader, names
			return
		}
	}
	if body > 0 && s.width > 1 && slices.ContainsFunc(strings.Fields(s.rows[body-1].raw), hasRole) {
		t.notef("line %d does not have a cell for each of the %d columns and is taken for a title; pick columns by number with --columns",
			s.rows[body-1].line, s.width)
	}
	switch {
	case s.mayBeNumbered(body):
		t.notef("line %d is taken for values; use --header yes if it is the header that pandas writes, which counts from 0", first.line)
	case s.mayBeNames(body):
		t.notef("line %d is taken for values, though no other has only whole numbers; use --header yes if it heads the columns", first.line)
	case s.mayBeAxis(body):
		t.notef("line %d is taken for values, though it rises throughout and no other does; use --header yes if it heads the columns", first.line)
	}
}

// mayBeNumbered reports whether row i is a lone 0 above fractions, or counts
// 0.0, 1.0, 2.0…. Either is more often values than a header.
func (s *sample) mayBeNumbered(i int) bool {
	r, below := s.rows[i], s.rows[i+1:]
	for j, text := range r.cells {
		if v, form := cell.Number(text, 0); form == 0 || v != float64(j) {
			return false
		}
	}
	whole := func(r row) bool { return r.kinds[0] == cell.Numeric && !isFraction(r.cells[0]) }
	return len(below) > 0 && (len(r.cells) > 2 || r.cells[0] == "0" && !slices.ContainsFunc(below, whole))
}

// mayBeNames reports whether row i is a word and whole numbers above fractions, as
// in sensor,101,102.
func (s *sample) mayBeNames(i int) bool {
	r, whole := s.rows[i], func(r row) bool { return !slices.ContainsFunc(r.cells, isFraction) }
	return len(s.rows)-i > 2 && r.kinds[0] == cell.Word && r.counts[cell.Numeric] > 1 && !s.recurs(i, 0) &&
		whole(r) && !slices.ContainsFunc(s.rows[i+1:], whole)
}

// mayBeAxis reports whether row i alone rises, as times or wavelengths do.
func (s *sample) mayBeAxis(i int) bool {
	const leastColumns, leastRows = 6, 3
	rises := func(r row) bool { return filled(r.cells) >= leastColumns && rising(r.cells[1:filled(r.cells)]) }
	return len(s.rows)-i >= leastRows && rises(s.rows[i]) && !slices.ContainsFunc(s.rows[i+1:], rises)
}

// uncomment returns the cells of a comment without its mark.
func uncomment(cells []string, separator byte) []string {
	if len(cells) == 0 || cells[0] == "#" && separator != blanks {
		return cells // a column of row numbers
	}
	if first := strings.TrimLeft(cells[0], "#%/ "); first != "" || separator != blanks {
		return append([]string{first}, cells[1:]...)
	}
	return cells[1:]
}
