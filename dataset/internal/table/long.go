package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// A grouping sorts the rows by what a column holds, in order of appearance.
type grouping struct {
	column int
	of     []int32 // the group of each row
	names  []string
	sizes  []int
	runs   int // stretches of rows of one group
}

func (g *grouping) count() int {
	if g == nil {
		return 1
	}
	return len(g.names)
}

func (g *grouping) groupOf(row int) int32 {
	if g == nil {
		return 0
	}
	return g.of[row]
}

// repeated returns how many groups have several rows.
func (g *grouping) repeated() int {
	return len(slices.DeleteFunc(slices.Clone(g.sizes), func(size int) bool { return size == 1 }))
}

func (t *Table) groupBy(column int) *grouping {
	g, index := &grouping{column: column, of: make([]int32, t.length())}, map[string]int32{}
	for row, text := range t.texts(column) {
		i, known := index[text]
		if !known {
			i = int32(len(g.names))
			index[text], g.names, g.sizes = i, append(g.names, strings.Clone(text)), append(g.sizes, 0)
		}
		if g.of[row] = i; row == 0 || g.of[row-1] != i {
			g.runs++
		}
		g.sizes[i]++
	}
	return g
}

// findID finds the column that the options name, or that the first table was
// grouped by. A query may lack it.
func (d *decider) findID() (err error) {
	switch {
	case d.ID == "none":
	case d.ID != "":
		if d.name, err = d.lookup("--id", d.ID); !d.Set || d.First != nil {
			err = nil
		}
	case d.Set && d.First != nil && d.First.items == byID:
		d.name = d.headed(d.First.heading(d.First.name))
	}
	if d.name != noColumn {
		d.roles[d.name] = idRole
	}
	return err
}

// candidates returns the groupings that could be those of a long table.
func (d *decider) candidates() []*grouping {
	if d.groupings != nil {
		return d.groupings
	}
	columns := slices.Concat(d.with(idRole), d.with(textRole), slices.DeleteFunc(d.with(indexRole), func(column int) bool { return d.kind(column) != cell.Word }))
	if d.groupings = []*grouping{}; d.name != noColumn {
		columns = []int{d.name}
	}
	for _, column := range firstFew(columns) {
		// Text with gaps is a logger's remarks.
		if column == d.name || d.roles[column] == idRole || int(d.columns[column].counts.filled()) == d.length() && !d.isLabel(column) {
			if g := d.groupBy(column); column == d.name || g.count() > 1 && g.repeated() > 0 {
				d.groupings = append(d.groupings, g)
			}
		}
	}
	return d.groupings
}

// groupingInOrder returns the first candidate in each of whose groups the times
// are in strict order, or nil.
func (d *decider) groupingInOrder(times []float64) *grouping {
	for _, g := range d.candidates() {
		if d.roles[g.column] != timeRole && g.orders(times) {
			return g
		}
	}
	return nil
}

func (g *grouping) orders(times []float64) bool {
	found := trends(times, g)
	return slices.Max(found) > 0 && !slices.ContainsFunc(found, func(t trend) bool { return !t.strict() })
}

// findGroups decides whether the table is a long one, with a row for each item
// and time.
func (d *decider) findGroups() error {
	if d.ID == "none" || d.Set && d.Items != "" || d.name == noColumn && d.clock == nil {
		return nil
	}
	var g *grouping
	if d.name != noColumn {
		if g = d.candidates()[0]; g.repeated() == 0 && (d.First == nil || d.First.items != byID) || !d.Set && g.count() == 1 {
			return nil
		}
	} else if !trends(d.times, nil)[0].strict() {
		g = d.groupingInOrder(d.times)
	}
	switch {
	case g == nil && d.Set:
		return d.doubtGroups()
	case g == nil:
		return nil
	case !d.Set:
		return fmt.Errorf("the table is long: %s names %d items, and one is needed here: save that one's rows to a file, or use --id none to read all as one series",
			d.phrase(g.column), g.count())
	case d.name == noColumn && d.isNumberedRun():
		return d.ambiguous(g, "and the values' headings are numbered like the steps of a row")
	}
	if _, line := d.find(g.column, func(text string) bool { return text == "" }); line > 0 {
		return fmt.Errorf("line %d has nothing in %s, which names the items: give every row its name", line, d.phrase(g.column))
	}
	for row, now := range d.times {
		if i := g.of[row]; g.sizes[i] == 1 && !isKnown(now) && isKnown(d.times[0]) {
			return fmt.Errorf("line %d, the only row of %s, has no time in %s: remove it if it holds totals, or give it one", d.lineOf(row), cell.Quote(g.names[i]), d.phrase(d.clock...))
		}
	}
	d.name, d.groups = g.column, g
	return nil
}

// doubtGroups refuses a set whose ids repeat, unless its rows are plainly items
// or plainly steps. Text such as a status counts as ids only where it stands
// before the time, comes in one run for each value, or leaves one column of values.
func (d *decider) doubtGroups() error {
	for _, g := range d.candidates() {
		narrow := len(d.with(valueRole)) == 1
		switch {
		case g.repeated() < 2 || d.roles[g.column] == timeRole:
		case d.roles[g.column] != idRole && g.column > d.clock[0] && g.runs > g.count() && !narrow:
			d.notef("%s is skipped, though its values repeat; use --id %d if the rows that share one are an item", d.phrase(g.column), g.column+1)
		case trends(d.times, nil)[0].strict():
			return d.ambiguous(g, "but the times are in order throughout")
		case narrow || d.label == noColumn && !d.isNumberedRun():
			return d.ambiguous(g, "but the times of each are not in strict order")
		}
	}
	// Numbers are values unless their heading says id, though they may name a store or a subject.
	if values := d.with(valueRole); len(values) > 1 && !trends(d.times, nil)[0].strict() && !d.hasFractions(values[0]) {
		if g := d.groupBy(values[0]); g.repeated() == g.count() && g.orders(d.times) {
			d.notef("%s is read as values, though each of its numbers has a run of times; use --id %d if it names the items", d.phrase(g.column), g.column+1)
		}
	}
	return nil
}

func (d *decider) ambiguous(g *grouping, cause string) error {
	return fmt.Errorf("the names in %s repeat, as in a long table, %s: use --id %d if the rows that share a name are one item, "+
		"--items rows if each row is one, or --items columns if each column is", d.phrase(g.column), cause, g.column+1)
}

// isNumberedRun reports whether the values are headed as v1, v2… are. Of pm10 and
// pm25 that cannot be said.
func (d *decider) isNumberedRun() bool {
	const plenty = 4
	columns := d.with(valueRole)
	var numbers []string
	for i, column := range columns {
		if i > 0 && !numberedAlike(d.heading(columns[0]), d.heading(column)) {
			return false
		}
		numbers = append(numbers, strings.TrimFunc(d.heading(column), func(r rune) bool { return r < '0' || r > '9' }))
	}
	_, counting := countsUp(numbers)
	return len(columns) >= plenty || len(columns) > 1 && counting
}
