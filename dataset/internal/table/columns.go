package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// mostTried is how many columns are tried for a purpose that takes a pass over the rows.
const mostTried = 16

func firstFew(columns []int) []int { return columns[:min(len(columns), mostTried)] }

// with returns the columns that have one of the roles.
func (l *Layout) with(roles ...role) (columns []int) {
	for column, role := range l.roles {
		if slices.Contains(roles, role) {
			columns = append(columns, column)
		}
	}
	return columns
}

// where returns the columns that are not wholly empty and that keep accepts.
func (t *Table) where(keep func(column int) bool) (columns []int) {
	for column := range t.columns {
		if t.kind(column) != cell.Empty && keep(column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func anyColumn(int) bool { return true }

// assignRoles gives each column the role that its heading and its kind of cell
// settle. Labels, and times that must prove themselves, come later.
func (d *decider) assignRoles() error {
	d.roles = make([]role, len(d.columns))
	leftmost := d.form != noHeader
	for column := range d.roles {
		role, kind, unnamed := roleOf(d.heading(column)), d.kind(column), column < len(d.headings) && d.headings[column] == ""
		switch {
		case kind == cell.Empty:
			role = emptyRole
		case d.Time != "none" && (kind == cell.Dated || role == timeRole):
			role = timeRole
		case leftmost && unnamed:
			role = indexRole
		case role == indexRole, role == idRole:
		case kind == cell.Word, kind == cell.Dated:
			role = textRole
		default:
			role = valueRole
		}
		d.roles[column], leftmost = role, leftmost && unnamed && kind == cell.Empty
	}
	return d.findID()
}

// lookup returns the column with the given name in any row of the header, or the
// given number from 1. A number counts the column of labels, if only the first
// table has that.
func (d *decider) lookup(flag, name string) (int, error) {
	name = strings.TrimSpace(name)
	var named []int
	for _, same := range []func(string) bool{func(s string) bool { return s == name }, func(s string) bool { return strings.EqualFold(s, name) }} {
		for column := 0; column < len(d.columns) && (named == nil || named[0] < column); column++ {
			if slices.ContainsFunc(d.namesOf(column), same) || same(d.heading(column)) {
				named = append(named, column)
			}
		}
	}
	number, _ := strconv.Atoi(name)
	if d.lacksLabels && number > d.First.label {
		number--
	}
	switch {
	case number >= 1 && number <= len(d.columns):
		if named != nil && named[0] != number-1 {
			d.notef("%s is taken for the number of a column, counted from 1; the one with that heading is number %d", name, named[0]+1)
		}
		return number - 1, nil
	case named == nil:
		return noColumn, fmt.Errorf("%s: there is no column %s among the %s", flag, cell.Quote(name), d.phrase(d.where(anyColumn)...))
	case len(named) > 1:
		return noColumn, fmt.Errorf("%s: several columns are headed %s: give a number from 1 instead, such as %d", flag, cell.Quote(name), named[0]+1)
	}
	return named[0], nil
}

// arrange decides how the rows and columns make items.
func (d *decider) arrange() error {
	err := d.findGroups()
	switch {
	case err != nil:
		return err
	case d.groups != nil:
		d.items = byID
	case !d.Set:
	case d.label == noColumn && d.itemsAreColumns():
		d.items = byColumn
		return d.findLabelRow()
	default:
		d.items = byRow
		d.dropGaps()
		d.findNames()
	}
	if d.Required && d.label == noColumn && d.form != noHeader {
		return fmt.Errorf("labels are needed, and no column is headed label, class or target: name one with --labels NAME, first or last (there are the %s)",
			d.phrase(d.where(anyColumn)...))
	}
	return nil
}

func (d *decider) itemsAreColumns() bool {
	if d.Items != "" || d.Labels != "" && d.Labels != "none" || d.where(d.isLabel) != nil || d.name != noColumn {
		return d.Items == "columns"
	}
	columns := d.where(func(column int) bool { return d.roles[column] != indexRole || d.heading(column) != "" })
	// A counter may stand before the time, as loggers write it.
	for len(columns) > 1 && (d.roles[columns[0]] == counterRole || d.heading(columns[0]) == "#") {
		columns = columns[1:]
	}
	first := d.First
	if len(columns) > 0 && d.roles[columns[0]] == timeRole {
		return first == nil || first.items != byRow || first.with(timeRole) == nil
	}
	// A single line is one series, and so is a lone column beside a set of longer rows.
	return first != nil && d.length() > 1 && (first.items == byColumn || first.items == byRow && first.width > 1 && len(d.with(valueRole, textRole)) == 1)
}

// findNames prepares for an item per row, which has a name and no times.
func (d *decider) findNames() {
	names := append(d.with(idRole), d.where(func(column int) bool {
		return d.roles[column] == textRole || d.roles[column] == indexRole && (d.kind(column) == cell.Word || d.heading(column) != "")
	})...)
	if d.name == noColumn && len(names) > 0 {
		d.name = names[0]
	}
	switch guessed := d.label == noColumn && d.Items == "" && d.length() > 1; {
	case guessed && len(d.with(valueRole)) == 1 && d.name != noColumn:
		d.notef("each row is taken for an item of one value; use --id %d if the rows that share a name in %s are one series", d.name+1, d.phrase(d.name))
	case guessed && d.clock == nil && d.ID == "" && d.name != noColumn && d.roles[d.name] == idRole && d.groupBy(d.name).repeated() > 0:
		d.notef("each row is taken for an item; use --id %d if the rows that share a name in %s are one series", d.name+1, d.phrase(d.name))
	case guessed && len(d.with(valueRole)) == 1:
		d.notef("each row is taken for an item of one value; use --items columns if the column is one series")
	case guessed && d.clock != nil:
		d.notef("each row is taken for an item; use --items columns if the rows are the steps of %s", d.phrase(d.clock...))
	}
	d.clock, d.times = nil, nil
}

// rowValues returns the columns of values, and the empty ones between them.
func (d *decider) rowValues() (columns []int) {
	between := 0
	for column, role := range d.roles {
		if role == valueRole {
			columns, between = append(columns, column), 0
		} else if role == emptyRole && columns != nil && !d.isWanted(d.heading(column)) {
			columns, between = append(columns, column), between+1
		}
	}
	return columns[:len(columns)-between]
}

// chooseValues settles the columns of values, and checks what they and the
// others hold.
func (d *decider) chooseValues() error {
	for _, name := range d.Columns {
		switch column, err := d.lookup("--columns", name); {
		case err != nil:
			return err
		case slices.Contains(d.values, column):
			return fmt.Errorf("--columns picks %s twice", d.phrase(column))
		case column == d.label:
			return fmt.Errorf("--columns picks %s, which holds the labels: leave it out%s", d.phrase(column), d.orUnlabeled)
		default:
			d.values = append(d.values, column)
		}
	}
	if d.Columns == nil {
		for _, column := range d.rowValues() {
			if d.items == byRow || d.length() == 1 && d.items == oneItem || d.kind(column) == cell.Numeric {
				d.values = append(d.values, column)
			}
		}
		d.findHoles()
		for _, column := range firstFew(d.with(timeRole, counterRole, indexRole, idRole, textRole)) {
			if err := d.checkSkipped(column); err != nil {
				return err
			}
		}
	}
	switch {
	case d.values == nil && d.label != noColumn && d.kind(d.label) == cell.Numeric:
		return fmt.Errorf("no column is left for values beside the labels in %s: add one%s", d.phrase(d.label), d.orUnlabeled)
	case d.values == nil:
		return fmt.Errorf("no column is left for values after skipping %s as time, index or text: pick one with --columns", d.phrase(d.where(anyColumn)...))
	}
	d.noteTotals()
	d.noteRamp()
	d.noteUnreadTimes()
	return errors.Join(d.checkNumbers(), d.checkSteps())
}

// checkNumbers refuses the first cell among the values that is not a number.
func (d *decider) checkNumbers() error {
	bad := slices.DeleteFunc(slices.Sorted(slices.Values(d.values)), func(column int) bool {
		c := &d.columns[column].counts
		return c[cell.Word]+c[cell.Quantity]+c[cell.Dated] == 0
	})
	if len(bad) == 0 {
		return nil
	}
	for line, cells := range d.rows(slices.Max(bad)) {
		for _, column := range bad {
			if column >= len(cells) {
				break
			}
			if kind, _, _ := d.read(cells[column]); kind > cell.Numeric {
				return d.notNumber(cells[column], line, column)
			}
		}
	}
	return nil
}

func (d *decider) notNumber(text string, line, column int) error {
	cure := fmt.Sprintf("correct it, use --missing %s if it marks a missing value, or pick other columns with --columns", cell.Quote(text))
	header := d.headerAdvice(line, column)
	switch {
	case cell.Classify(text) == cell.Numeric:
		header, cure = "", fmt.Sprintf("its decimal mark is not %q, so give the other with --decimal", d.decimal)
	case cell.Classify(text) == cell.Quantity && !cell.IsError(text):
		cure = "save plain numbers such as -1.5, with nothing around them, or pick other columns with --columns"
	}
	return fmt.Errorf("line %d, %s: %s is not a number: %s%s", line, d.phrase(column), cell.Quote(text), header, cure)
}

// headerAdvice applies where the first row of values holds a column's only text.
func (d *decider) headerAdvice(line, column int) string {
	if c := &d.columns[column].counts; d.Header != "" || line != d.lineOf(0) || c[cell.Word]+c[cell.Quantity] > 1 {
		return ""
	}
	return "use --header yes if the line belongs to the header; else "
}

// checkSkipped looks in a column that holds no values for signs of a row or a
// value that would be misread.
func (d *decider) checkSkipped(column int) error {
	c := &d.columns[column].counts
	isWord := func(text string) bool { return d.classify(text) == cell.Word }
	switch {
	case c[cell.Word] == 0, column == d.name && d.items == byID:
	case d.kind(column) != cell.Word:
		// Odd spellings of dates and identifiers have digits; "Total" has none.
		if text, line := d.find(column, func(text string) bool { return countDigits(text) == 0 && isWord(text) }); line > 0 {
			return fmt.Errorf("line %d, %s: %s is not a time or an index like the other cells: %sremove the row, or pick the values with --columns to keep it",
				line, d.phrase(column), cell.Quote(text), d.headerAdvice(line, column))
		}
	case d.roles[column] != textRole:
	case c[cell.Word] == 1 && column > 0 && d.heading(column) == "" && d.kind(column-1) == cell.Numeric:
		text, line := d.find(column, isWord) // one word does not make a column of text
		return d.notNumber(text, line, column)
	case c.numbers() > 0:
		text, line := d.find(column, isWord)
		d.notef("%s is skipped as text, though %d of its cells are numbers; use --missing %s if that, on line %d, marks a missing value",
			d.phrase(column), c.numbers(), cell.Quote(text), line)
	}
	return nil
}

// checkSteps looks for rows that are empty or short, where each row is a step.
func (d *decider) checkSteps() error {
	needed, gap, short, full := slices.Max(d.values)+1, -1, -1, 0
	for row := d.length() - 1; row >= 0 && d.items != byRow; row-- {
		switch n := int(d.ends[row+1] - d.ends[row]); {
		case n >= needed:
			full = row
		case n == 0:
			gap = row
		default:
			short = row
		}
	}
	if d.dense = gap < 0 && short < 0; gap >= 0 {
		d.notef("line %d is empty and is taken for a step with missing values; remove it if it is not one", d.lineOf(gap))
	}
	if short >= 0 {
		uneven := fmt.Sprintf("line %d ends after cell %d, and line %d has %d cells", d.lineOf(short), len(d.row(short)), d.lineOf(full), len(d.row(full)))
		if d.separator == blanks || d.form == noHeader && d.items != byColumn {
			return fmt.Errorf("%s: write NA for a missing value%s", uneven, d.commaAdvice(", or use --decimal comma if the commas are decimal marks"))
		}
		d.notef("%s; the cells that it lacks are taken for missing values", uneven)
	}
	return nil
}

// noteTotals points out a last row that is the sum of the others in each column.
// One sum of small integers can be chance, so it takes some evidence.
func (d *decider) noteTotals() {
	const leastCells, mostRows, slack = 6, 1 << 20, 1e-9 // no spreadsheet has more rows
	last, cells := d.length()-1, 0
	if last < 2 || last > mostRows || last*len(d.values) > len(d.numbers) {
		return
	}
	for _, column := range d.values {
		sum, size := 0.0, 0.0
		for row := range last {
			if v := d.at(row, column); v != 0 && !math.IsNaN(v) {
				sum, size, cells = sum+v, size+math.Abs(v), cells+1
			}
		}
		if total := d.at(last, column); total == 0 || !(math.Abs(sum-total) <= slack*size) {
			return
		}
	}
	if cells >= leastCells {
		d.notef("line %d is read as values, though it is the sum of the rows above it; remove it if it holds totals", d.lineOf(last))
	}
}
