package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// A header is the rows of names and units above the values.
type header struct {
	form     headerForm
	names    [][]string // its rows, from the top
	main     int        // the row that the headings come from
	headings []string
	line     int // of its last row

	titled   bool // other text stands above it
	bodyLine int  // where the values start
}

type headerForm uint8

const (
	noHeader       headerForm = iota
	numberedHeader            // 0, 1, 2…, which say nothing
	commentHeader             // names in comments, as numpy.savetxt writes them
	namedHeader
)

// findBody finds the header and the rows of values below it.
func (d *decider) findBody(top scanner, s *sample) error {
	// The anchor is the first full row that looks like those below it.
	anchor := slices.IndexFunc(s.rows, func(r row) bool {
		numbers, _, fits := s.compare(r)
		return fits && numbers > 0 && filled(r.cells) >= s.width && (d.Header != "yes" || !s.headsTime(r))
	})
	if anchor < 0 {
		anchor = slices.IndexFunc(s.rows, func(r row) bool { return r.line == s.firstNumbers })
	}
	first, end := d.findHeader(s, anchor)
	if end == len(s.rows) {
		return fmt.Errorf("no rows follow the header on line %d; use --header no if it holds values", s.rows[end-1].line)
	}
	if end > 0 {
		d.takeHeader(s, first, end)
	} else {
		for end < anchor && s.isTitle(s.rows[end]) {
			end++
		}
		if first = end; d.Header != "no" {
			d.withoutHeader(s, end)
		}
	}
	if s.kinds[0] == cell.Word {
		d.hashWidth = s.width
	}
	d.body = body{scanner{dialect: d.dialect, text: s.rows[end].from, lines: s.rows[end].line - 1}, true}
	// The sample passed over labels such as #1, taking them for comments.
	for d.hashWidth > 0 && d.form != commentHeader && len(top.text) > len(d.text) {
		from, lines := top.text, top.lines
		if top.scan(); top.line > d.line && top.comment() && !d.isComment(top.cells) {
			d.text, d.lines = from, lines
		}
	}
	d.titled, d.bodyLine = first > 0, d.lines+1
	d.cutFooter(s)
	return nil
}

// findHeader returns the rows of the sample that make the header, or 0 and 0.
func (d *decider) findHeader(s *sample, anchor int) (first, end int) {
	if d.Header == "no" {
		return 0, 0
	}
	for i, r := range s.rows[:anchor] {
		numbers, words, fits := s.compare(r)
		switch {
		case end == i && end > 0 && s.width == 1 && d.Header == "" && !s.mayFollow(i):
			return d.topOfHeader(s, end), end // a word among the values
		case end == i && end > 0 && numbers > 0 && d.Header == "" && s.rows[i-1].counts.numbers() == 0 && filled(s.rows[i-1].cells) >= s.width &&
			r.kinds[0] == cell.Numeric:
			return d.topOfHeader(s, end), end
		case s.isHeader(i, anchor), end == i && end > 0 && s.givesUnits(i), end == 0 && i == anchor-1 && d.headsByNumbers(s, i),
			d.Header == "yes" && !fits && (words > 0 || s.headsTime(r)) && (end == i && end > 0 || filled(r.cells) >= s.width):
			end = i + 1
		case end > 0 && (fits && numbers > 0 || s.isDated(r)) && len(r.cells) >= s.width:
			return d.topOfHeader(s, end), end // values have begun, so later words are errors
		}
	}
	// Numbers below a header are values, whatever they look like.
	titled := end == 0 || s.width > 1 && s.rows[anchor].spaced && int(s.rows[end-1].counts[cell.Word]) < s.width
	if titled && anchor+1 < len(s.rows) && (d.numbersAreHeadings(s, anchor) || end == 0 && d.Header == "yes") {
		return anchor, anchor + 1
	}
	return d.topOfHeader(s, end), end
}

// topOfHeader returns the first row of a header, given its end. A title differs
// from a row of names by its number of cells, a date, or a blank line below it.
func (d *decider) topOfHeader(s *sample, end int) (first int) {
	const mostRows = 16
	for first = max(end-1, 0); first > 0 && end-first < mostRows; first-- {
		upper, lower := s.rows[first-1], s.rows[first]
		switch n := filled(upper.cells); {
		case lower.spaced && !s.doubleSpaced(), upper.counts[cell.Dated] > 0, n > max(len(lower.cells), s.width) && s.isHeader(first, end):
			return first
		case s.separator == blanks && n != s.width && s.isHeader(first, end), n < max(s.width-1, min(2, s.width)) && !s.givesUnits(first-1):
			return first
		case s.width == 1 && !isUnit(lower.cells[0]):
			return first
		}
	}
	return first
}

// isUnit reports whether a word is in brackets, has a sign of a unit, or is short
// and follows a name.
func isUnit(text string) bool {
	const longest = 4 // as in Volt
	return strings.ContainsAny(text[:min(len(text), 1)], "([") || strings.ContainsAny(text, "/°%") || utf8.RuneCountInString(text) <= longest
}

// mayFollow reports whether, in a table of one column, row i may belong to a
// header with the row above: as its unit, or as the name below a title.
func (s *sample) mayFollow(i int) bool {
	r := s.rows[i]
	return r.spaced || s.rows[i+1].spaced || isUnit(r.cells[0]) || hasRole(r.cells[0]) || strings.Contains(s.rows[i-1].cells[0], " ")
}

// isHeader reports whether row i could name the columns of the rows from body on.
func (s *sample) isHeader(i, body int) bool {
	r := s.rows[i]
	n, known := filled(r.cells), slices.ContainsFunc(r.cells, hasRole)
	numbers, words, _ := s.compare(r)
	switch {
	case s.isDated(r), !known && s.isNamedAsValues(i):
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

// givesUnits reports whether row i, below a row of names, is more of the header:
// it has words where values belong, and nothing that a row of values has.
func (s *sample) givesUnits(i int) bool {
	r := s.rows[i]
	_, words, _ := s.compare(r)
	within := r.kinds[:min(len(r.kinds), s.width)]
	return i > 0 && !r.spaced && (s.headsTime(r) && len(r.cells) >= s.width || words > 0 && !s.isNamedAsValues(i) &&
		!slices.Contains(within, cell.Numeric) && !slices.Contains(within, cell.Dated))
}

// headsTime reports whether r has a name above the dates of the first column.
func (s *sample) headsTime(r row) bool {
	return r.kinds[0] == cell.Word && s.kinds[0] == cell.Dated && countDigits(r.cells[0]) == 0
}

// headsByNumbers reports whether row i, which cannot be values, is a header though
// it is mostly numbers: 0,1,2,y or day,2020,2021, or 0 1 2 above an index too.
func (d *decider) headsByNumbers(s *sample, i int) bool {
	r := s.rows[i]
	start, counting := countsUp(r.numbers())
	counting = counting && start == 0
	switch {
	case r.counts[cell.Word] == 0:
		return counting && s.lacksFirstHeading(r, i+1)
	case len(r.cells) != s.width || r.counts[cell.Missing]+r.counts[cell.Dated] > 0:
		return false
	case s.headsTime(r):
		return true
	case slices.ContainsFunc(r.cells, d.isWanted) || suggests(r.cells[0]) == timeRole && s.kinds[0] == cell.Numeric:
		return counting || r.kinds[0] == cell.Word && s.kinds[0] == cell.Numeric
	case !counting || r.counts[cell.Numeric] < 2:
		return false
	}
	if d.Header == "" && s.integersFrom(i+1) {
		d.notef("line %d counts up from 0 and is taken for a header; correct it if it holds values", r.line)
	}
	return true
}

// lacksFirstHeading reports whether r has no cell above a column of row names,
// as R's write.table has it.
func (s *sample) lacksFirstHeading(r row, body int) bool {
	if len(r.cells) != s.width-1 || filled(r.cells) != len(r.cells) || !s.namesRowsFrom(body) {
		return false
	}
	if strings.HasPrefix(r.raw, `"`) && strings.HasPrefix(s.rows[body].raw, `"`) {
		return true
	}
	return (s.separator != ',' || !s.integersFrom(body)) && !hasRole(r.cells[0]) && (s.width > 2 || r.raw[0] == ' ')
}

// numbersAreHeadings reports whether row i is a header though it would pass for
// values: 0,1,2… or ,400,410… or label,1,2…. It notes where that is a guess.
func (d *decider) numbersAreHeadings(s *sample, i int) bool {
	const firstYear = 1000
	r, numbers := s.rows[i], s.rows[i].numbers()
	for j, kind := range r.kinds {
		if kind != cell.Numeric && kind != cell.Empty && (kind != cell.Word || s.recurs(i, j)) {
			return false
		}
	}
	start, counting := countsUp(numbers)
	unnamed := r.cells[0] == "" && s.kinds[0] != cell.Empty
	switch {
	case slices.ContainsFunc(r.cells, func(text string) bool { return !cell.Digits(text) && d.isWanted(text) && countDigits(text) == 0 }):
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
	if d.Header == "" {
		d.notef("line %d counts up from %g and is taken for a header; use --header no if it holds values", r.line, start)
	}
	return true
}

// isWanted reports whether a heading has a role, or is named in the options.
func (d *decider) isWanted(heading string) bool {
	same := func(name string) bool { return name != "" && !cell.Digits(name) && strings.EqualFold(name, heading) }
	return hasRole(heading) || same(d.Labels) || same(d.Time) || same(d.ID) || slices.ContainsFunc(d.Columns, same)
}

// takeHeader takes the rows of the sample from first to end for the header.
func (d *decider) takeHeader(s *sample, first, end int) {
	d.form, d.line = namedHeader, s.rows[end-1].line
	for _, r := range s.rows[first:end] {
		if s.lacksFirstHeading(r, end) {
			d.names = append(d.names, slices.Insert(r.cells, 0, ""))
		} else if s.separator != blanks || len(r.cells) == s.width || r.line == s.rows[first].line {
			d.names = append(d.names, r.cells)
		}
	}
	d.chooseHeadings(s.width)
	top, last := s.rows[first], s.rows[end-1]
	start, counting := countsUp(top.numbers())
	switch {
	case end-first > 1:
		if d.Header == "" && !slices.ContainsFunc(last.cells, d.isWanted) {
			d.notef("line %d, %s, is taken for names or units, and not for values", last.line, cell.Quote(trim(last.raw)))
		}
	case top.counts[cell.Word]+top.counts[cell.Dated] == 0 && counting && start == 0:
		d.form = numberedHeader
	case s.width == 1 && d.Header == "" && slices.ContainsFunc(strings.Fields(top.raw), isFraction):
		d.notef("line %d, %s, is taken for the header; correct it if it is a value", top.line, cell.Quote(trim(top.raw)))
	case s.width == 1 && first > 0 && !top.spaced && !d.isWanted(top.cells[0]):
		d.notef("line %d, %s, is taken for the header, and the line above it for a title", top.line, cell.Quote(trim(top.raw)))
	}
}

// chooseHeadings takes the headings from the top row that is full, has no numbers
// and, if any such row does, names a special column. The other rows fill its gaps,
// and tell apart the columns that it names alike.
func (d *decider) chooseHeadings(width int) {
	rank := func(names []string) (rank int) {
		if filled(names) >= width && !slices.ContainsFunc(names, func(name string) bool { return cell.Classify(name) == cell.Numeric }) {
			if rank = 1; slices.ContainsFunc(names, hasRole) && !slices.Contains(names[1:filled(names)], "") {
				rank = 2
			}
		}
		return rank
	}
	counts := map[string]int{}
	for i, names := range d.names {
		if d.headings = widen(d.headings, len(names)); rank(names) > rank(d.names[d.main]) {
			d.main = i
		}
	}
	for _, name := range d.names[d.main] {
		counts[name]++
	}
	for column := range d.headings {
		name, all := cellAt(d.names[d.main], column), d.namesOf(column)
		if name != "" && counts[name] > 1 && !hasRole(name) {
			name = strings.Join(all, " ")
		}
		if last := cellAt(all, len(all)-1); name == "" && len(words(last)) > 0 || column == 0 && roleOf(last) == timeRole && !hasRole(name) {
			name = last
		}
		d.headings[column] = strings.Clone(name)
	}
}

// withoutHeader takes headings from comments, or notes what could be a header.
func (d *decider) withoutHeader(s *sample, body int) {
	first, below, named := s.rows[body], s.rows[body+1:], false
	for _, comment := range slices.Backward(first.comments) {
		names := uncomment(comment, s.separator)
		if filled(names) < s.width || filled(names) > s.width && (s.separator == blanks || names[0] != "#") {
			break
		}
		words := !slices.ContainsFunc(names, func(s string) bool { return s != "" && cell.Classify(s) != cell.Word })
		known := slices.ContainsFunc(names, d.isWanted) || isT(names[0]) || suggests(names[0]) == timeRole
		d.names, named = slices.Insert(d.names, 0, names), named || known && (words || s.separator != blanks) || words && s.width > 1 && s.separator != blanks
	}
	if named {
		d.form = commentHeader
		d.chooseHeadings(s.width)
		return
	}
	if d.names = nil; body > 0 && s.width > 1 && slices.ContainsFunc(strings.Fields(s.rows[body-1].raw), hasRole) {
		d.notef("line %d does not have a cell for each of the %d columns and is taken for a title; pick columns by number with --columns",
			s.rows[body-1].line, s.width)
	}
	// A header of numbers shows only by being unlike every row below it.
	const leastAxis = 6
	whole := func(r row) bool { return !slices.ContainsFunc(r.cells, isFraction) }
	axis := func(r row) bool { return filled(r.cells) >= leastAxis && rising(r.cells[1:filled(r.cells)]) }
	alone := func(is func(row) bool) bool { return len(below) > 1 && is(first) && !slices.ContainsFunc(below, is) }
	start, counting := countsUp(strings.Split(strings.ReplaceAll(strings.Join(first.cells, " ")+" ", ".0 ", " "), " ")[:len(first.cells)])
	switch {
	case counting && start == 0 && (len(first.cells) > 2 && len(below) > 0 || alone(whole)):
		d.notef("line %d is taken for values; use --header yes if it is the header that pandas writes, which counts from 0", first.line)
	case first.kinds[0] == cell.Word && first.counts[cell.Numeric] > 1 && !s.recurs(body, 0) && alone(whole), alone(axis):
		d.notef("line %d is taken for values, though its numbers are unlike those below; use --header yes if it heads the columns", first.line)
	}
}

// uncomment returns the cells of a comment without its mark.
func uncomment(cells []string, separator byte) []string {
	if cells[0] == "#" && separator != blanks {
		return cells // a column of row numbers
	}
	if first := strings.TrimLeft(cells[0], "#%/ "); first != "" || separator != blanks {
		return append([]string{first}, cells[1:]...)
	}
	return cells[1:]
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

// checkWidth refuses values that have no heading, the sign of a stray separator.
func (d *decider) checkWidth() error {
	if d.form != namedHeader || len(d.columns) <= len(d.headings) {
		return nil
	}
	for line, cells := range d.rows(len(d.columns)) {
		if filled(cells) > len(d.headings) {
			return fmt.Errorf("line %d has %d cells, and the header on line %d has %d: %suse --header no if line %d is a title", line, filled(cells),
				d.line, len(d.headings), d.commaAdvice("put numbers with commas in quotes or separate the cells by semicolons; "), d.line)
		}
	}
	return nil
}

// cutFooter cuts off the empty rows, comments and remarks below the table.
// Text that could be a last row with a word in it goes only if an empty row
// sets it apart.
func (d *decider) cutFooter(s *sample) {
	var doubtful, cut string // the highest line of text that may yet go, and that went
	for above := d.text; above != ""; {
		start := strings.LastIndexByte(above[:len(above)-1], '\n') + 1
		last := scanner{text: above[start:], dialect: d.dialect}
		last.scan()
		above = above[:start]
		if !last.empty() && !d.isComment(last.cells) {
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
			d.text = above
		}
	}
	if cut != "" {
		d.notef("the text below the table, from %s on, is skipped", cell.Quote(trim(cut)))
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
