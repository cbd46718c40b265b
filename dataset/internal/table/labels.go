package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
)

func (t *Table) isLabel(column int) bool { return roleOf(t.heading(column)) == labelRole }

// couldLabel reports whether a column counts in "first" and "last".
func (t *Table) couldLabel(column int) bool {
	if t.isIndex(column) {
		return t.heading(column) == "" && t.kind(column) == cell.Word
	}
	return !t.isTime(column)
}

// labelAt returns the column at a place among those that could hold labels.
func (t *Table) labelAt(place int) int {
	columns := t.where(t.couldLabel)
	if place < 0 {
		place += len(columns)
	}
	if place < 0 || place >= len(columns) {
		return noColumn
	}
	return columns[place]
}

// askedLabels returns the column that the options name.
func (t *Table) askedLabels() (int, error) {
	switch t.Labels {
	case "first":
		return t.labelAt(0), nil
	case "last":
		return t.labelAt(-1), nil
	}
	column, err := t.lookup(t.Labels, noColumn)
	if err != nil {
		return noColumn, fmt.Errorf("--labels: %w", err)
	}
	return column, nil
}

// labelColumn returns the column of labels, if there is one. Where the table is
// the first one less its labels, absent is the column that it lacks.
func (t *Table) labelColumn(c Context) (label, absent int, err error) {
	headed := t.where(t.isLabel)
	follows := c.First != nil && c.First.classes != nil && !c.First.byColumn
	switch {
	case t.Labels == "none":
		return noColumn, noColumn, nil
	case t.Labels != "":
		label, err = t.askedLabels()
		if !follows || label != noColumn && strings.EqualFold(t.heading(label), t.Labels) {
			return label, noColumn, err
		}
		if err != nil {
			label = t.followLabels(c.First)
		}
	case len(headed) > 1:
		return 0, 0, fmt.Errorf("the columns %s are all headed as labels: name one with --labels", t.list(headed))
	case len(headed) == 1:
		return headed[0], noColumn, nil
	case follows:
		label = t.followLabels(c.First)
	default:
		label, err = t.defaultLabels(c)
		return label, noColumn, err
	}
	if label == noColumn || t.lacksLabels(label, c.First) {
		if len(t.where(t.holdsValues)) == c.First.width {
			return noColumn, c.First.labelColumn, nil
		}
		label = noColumn
	}
	return label, noColumn, nil
}

// followLabels returns the column where the first table had its labels, unless
// the headings of both show that this one has none.
func (t *Table) followLabels(first *Layout) int {
	label := t.labelAt(first.labelPlace)
	if label == noColumn || t.header != namedHeader {
		return label
	}
	if first.named || t.kind(label) == cell.Numeric && len(t.where(t.holdsValues)) != first.width+1 {
		if len(t.where(t.holdsValues)) == first.width+1 {
			t.notef("no column is headed as the labels of the first table are; if one holds labels, name it with --labels")
		}
		return noColumn
	}
	return label
}

// lacksLabels reports whether the table is as wide as the values of the first
// one alone. Where rows differ in length that may be chance, and the cells of
// the would-be labels decide.
func (t *Table) lacksLabels(label int, first *Layout) bool {
	if !t.holdsValues(label) {
		return false
	}
	narrower := len(t.where(t.holdsValues)) == first.width
	if !first.ragged {
		return narrower
	}
	_, stranger := t.find(label, func(text string) bool { return !first.classes[cell.Label(text, t.Decimal)] })
	if stranger == 0 || narrower {
		return stranger > 0
	}
	_, known := t.find(label, func(text string) bool { return first.classes[cell.Label(text, t.Decimal)] })
	return known == 0 && t.hasFractions(label)
}

func (t *Table) hasFractions(column int) bool {
	for row := range t.length() {
		if v := t.at(row, column); v != math.Trunc(v) && !math.IsNaN(v) {
			return true
		}
	}
	return false
}

// defaultLabels applies where no option, heading or earlier table names them.
func (t *Table) defaultLabels(c Context) (int, error) {
	bare := t.header == noHeader || t.header == commentHeader
	switch {
	case !bare && c.Required:
		return 0, fmt.Errorf("labels are needed, and no column is headed label, class or target: name one with --labels NAME, first or last (the columns are %s)",
			t.list(t.where(anyColumn)))
	case !bare && c.Archive:
		t.notef("no column is headed label, class or target, so none is taken for labels; name one with --labels NAME, first or last")
	}
	if !bare || !c.Required && !c.Archive {
		return noColumn, nil
	}
	first, last := t.labelAt(0), t.labelAt(-1)
	if first != noColumn && t.hasFractions(first) {
		if t.kind(last) == cell.Word {
			return 0, fmt.Errorf("column %s has fractions and column %s has text: say which holds the labels with --labels first or --labels last", t.name(first), t.name(last))
		}
		t.notef("the labels are taken from column %s, though it has fractions; use --labels last or none if they are not there", t.name(first))
	} else if first != noColumn && t.kind(first) == cell.Numeric && t.kind(last) == cell.Word {
		t.notef("the labels are taken from column %s; use --labels last if they are the text in column %s", t.name(first), t.name(last))
	}
	return first, nil
}

// noteLabels notes labels that look out of place.
func (t *Table) noteLabels(labels []string, column int, c Context) {
	counts := &t.columns[column].counts
	if words := counts[cell.Word] + counts[cell.Quantity]; words > 0 && counts[cell.Numeric] > 2*words {
		text, line := t.find(column, func(text string) bool { return cell.Classify(text) >= cell.Quantity })
		t.notef("%s on line %d is taken for a class of its own, though most labels are numbers", cell.Quote(text), line)
	}
	if t.Labels == "first" && column != t.leftmost && t.isIndex(t.leftmost) && t.hasFractions(column) {
		t.notef("the labels are taken from column %s, though it has fractions; use --labels %d if they are the index", t.name(column), t.leftmost+1)
	}
	if c.First == nil || c.First.classes == nil || t.Labels != "" || t.isLabel(column) {
		return
	}
	if !slices.ContainsFunc(labels, func(label string) bool { return label == "" || c.First.classes[label] }) {
		t.notef("column %s is taken for labels as in the first table, though it has none of that table's; use --labels none if it holds values", t.name(column))
	}
}

// layout describes a table of an item per row for the tables that follow it.
func (t *Table) layout(label int) *Layout {
	l := &Layout{labelColumn: label}
	l.width = len(t.where(func(column int) bool { return column != label && t.holdsValues(column) }))
	candidates := t.where(t.couldLabel)
	if l.labelPlace = max(slices.Index(candidates, label), 0); l.labelPlace == len(candidates)-1 {
		l.labelPlace = -1
	}
	return l
}

// labelRow takes the labels of a table of an item per column: the headings, or
// the first or last row. It returns the rows that are left.
func (r *Result[T]) labelRow(t *Table, columns []int, c Context) (start, end int, err error) {
	side, bare := t.Labels, t.header == noHeader
	if side == "" && bare && len(t.where(t.isTime)) == 0 && (c.Required || c.Archive || c.First != nil && c.First.byColumn && c.First.classes != nil) {
		side = "first"
	}
	label := func(row int) func(int) string {
		return func(column int) string { return cell.Label(fmt.Sprint(t.at(row, column)), '.') }
	}
	var text func(column int) string
	switch end = t.length(); {
	case side == "first" && !bare:
		text, r.LabelSource = func(column int) string { return cell.Label(t.heading(column), t.Decimal) }, "the headings"
	case side == "first":
		text, r.LabelSource, start = label(0), "the first row", 1
	case side == "last":
		text, r.LabelSource, end = label(end-1), "the last row", end-1
	case side == "none" || side == "" && !c.Required:
		return 0, end, nil
	default:
		return 0, 0, errors.New("each column is taken for an item, and their labels are not known: " +
			"use --items rows if each row is one, or --items columns --labels first if the top row holds the labels")
	}
	for _, column := range columns {
		r.Labels = append(r.Labels, text(column))
	}
	return start, end, nil
}

func classesOf(labels []string) map[string]bool {
	classes := map[string]bool{}
	for _, label := range labels {
		classes[label] = true
	}
	return classes
}
