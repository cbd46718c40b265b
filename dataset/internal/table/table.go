// Package table reads delimited text as spreadsheets, loggers, databases and
// people write it, in two steps.
//
// [Decide] makes every guess, and obeys every option. It takes the dialect and
// the header from a sample of the top, surveys the cells below in one pass, and
// gives each column its role. The outcome is one [Layout].
//
// [Parse] then builds the items by that layout, and sees no option.
package table

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// Options are what is known of a table from outside its text. The strings are
// those of dataset.Options.
type Options struct {
	Columns, Missing                []string
	Labels, Items, Header, Time, ID string
	Decimal                         byte // '.', ',' or 0
	Fold                            int  // the values in an item, if the user gave its shape

	Set      bool    // a set is wanted, and not one item
	Required bool    // it must have labels
	Archive  string  // "TRAIN" or "TEST", if the file is named as in the UCR archive
	First    *Layout // of the first table of the call, which later ones follow
	Threads  int
	Progress func(bytes int) // may be called from several goroutines
}

// A Layout says how the text of a table stands for items.
type Layout struct {
	dialect
	header
	roles []role // of each column
	items arrangement

	values   []int  // the columns of values, in the order of the channels
	holes    []int  // the columns that would be values if they held any
	clock    []int  // the columns that together give the time of a row
	name     int    // the column that names the items, or noColumn
	label    int    // the column of labels, or noColumn
	labelRow string // "first" or "last", if a row labels the columns
	fold     int

	// What a later table needs in order to tell whether it has labels too.
	classes    map[string]bool // nil if there are none
	labelPlace int             // among the columns that could hold labels; -1 is the last
	width      int             // the columns of values
	ragged     bool            // the rows differ in length

	orUnlabeled string // the advice to do without labels, if the whole call can
}

// A role is what a column is for.
type role uint8

const (
	emptyRole role = iota
	valueRole
	timeRole
	counterRole // orders the rows as time does, but may count items as well as steps
	indexRole   // numbers the rows in any order
	idRole
	labelRole
	textRole
)

const noColumn = -1

// An arrangement is how the cells make items.
type arrangement uint8

const (
	oneItem  arrangement = iota // a row per step, a column per channel
	byRow                       // a series per row
	byColumn                    // a series per column
	byID                        // a long table: the rows of one id are the steps of an item
)

// A Table is the cells of a file, and their layout.
type Table struct {
	Layout
	cells
	times  []float64 // of each row, or nil
	dated  bool      // they are seconds since 1970
	groups *grouping // of a long table
	notes  []string
}

// A decider works out the layout of a table.
type decider struct {
	Options
	*Table
	groupings   []*grouping // nil until they are needed
	lacksLabels bool        // the table is the first one less its column of labels
}

// Decide settles the layout of the text of a file.
func Decide(ctx context.Context, text string, o Options) (*Table, error) {
	d := &decider{Options: o, Table: &Table{Layout: Layout{name: noColumn, label: noColumn, fold: o.Fold}}}
	if !o.Required && (o.First == nil || o.First.orUnlabeled != "") {
		d.orUnlabeled = ", or use --labels none"
	}
	top, s := d.findDialect(text)
	if len(s.rows) == 0 {
		return nil, errors.New("the file has no rows, but for any comments, which start with #, % or //")
	}
	if s.firstNumbers == 0 {
		r := s.rows[min(1, len(s.rows)-1)]
		return nil, fmt.Errorf("the file has no numbers between commas, semicolons, tabs or spaces: line %d is %s", r.line, cell.Quote(trim(r.raw)))
	}
	if err := d.findBody(top, s); err != nil {
		return nil, err
	}
	if err := d.survey(ctx); err != nil {
		return nil, err
	}
	if s.doubleSpaced() {
		d.dropGaps()
	}
	for _, step := range []func() error{d.checkWidth, d.assignRoles, d.findLabels, d.findClock, d.arrange, d.chooseValues, d.matchFirst} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return d.Table, d.settleDecimal(ctx)
}

func (t *Table) notef(format string, args ...any) {
	t.notes = append(t.notes, fmt.Sprintf(format, args...))
}

var separatorNames = map[byte]string{';': "semicolons", '\t': "tabs", '|': "bars", blanks: "spaces"}

// Summary returns the layout in phrases, leaving out what a plain CSV file has.
func (l *Layout) Summary() (phrases []string) {
	add := func(applies bool, words ...string) {
		if applies {
			phrases = append(phrases, strings.Join(words, " "))
		}
	}
	add(l.items == byColumn, "an item per column")
	add(l.items == byID, "an item for each value of", l.phrase(l.name))
	add((l.items == oneItem || l.items == byID) && l.heading(l.values[0]) != "", "values from", l.phrase(l.values...))
	add(l.clock != nil, "time from", l.phrase(l.clock...))
	skipped := l.skipped()
	add(skipped != nil, "skipped", l.phrase(skipped...))
	add(len(l.names) > 1, fmt.Sprintf("a header of %d rows", len(l.names)))
	add(l.titled, fmt.Sprintf("the values start on line %d", l.bodyLine))
	add(separatorNames[l.separator] != "", "separated by", separatorNames[l.separator])
	add(l.decimalCommas, "decimal commas")
	return phrases
}

// skipped returns the columns that hold something and are not used.
func (l *Layout) skipped() (columns []int) {
	used := map[int]bool{l.label: true, l.name: l.items == byID || l.name == l.label}
	for _, column := range append(l.clock[:len(l.clock):len(l.clock)], l.values...) {
		used[column] = true
	}
	for column, role := range l.roles {
		if role != emptyRole && !used[column] {
			columns = append(columns, column)
		}
	}
	return columns
}
