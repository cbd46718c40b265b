package table

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/dataset/internal/cell"
)

func (l *Layout) isLabel(column int) bool { return roleOf(l.heading(column)) == labelRole }

// labelPlaces returns the columns that count in "first" and "last": not times,
// nor the ids and numbers of the rows that stand before the rest.
func (d *decider) labelPlaces() []int {
	begun := false
	return d.where(func(column int) bool {
		role := d.roles[column]
		counts := role == valueRole || role == textRole || role == idRole && begun && column != d.name ||
			role == indexRole && d.heading(column) == "" && d.kind(column) == cell.Word
		begun = begun || role == valueRole
		return counts
	})
}

// labelAt returns the column at one of those places; -1 is the last.
func (d *decider) labelAt(place int) int {
	columns := d.labelPlaces()
	if place < 0 {
		place += len(columns)
	}
	if place < 0 || place >= len(columns) {
		return noColumn
	}
	return columns[place]
}

// findLabels finds the column of labels, if there is one.
func (d *decider) findLabels() (err error) {
	if d.Labels == "none" || d.Set && d.itemsAreColumns() {
		return nil
	}
	switch d.Labels {
	case "":
	case "first":
		d.label = d.labelAt(0)
	case "last":
		d.label = d.labelAt(-1)
	default:
		d.label, err = d.lookup("--labels", d.Labels)
	}
	headed, follows := d.where(d.isLabel), d.First != nil && d.First.classes != nil && d.First.label != noColumn
	switch {
	case !d.Set: // options that name the labels of a set need not fit an item
		if err = nil; len(d.columns) == 1 {
			d.label = noColumn
		}
	case d.Labels != "" && (!follows || d.label != noColumn && d.label == d.headed(d.Labels)):
	case d.Labels == "" && len(headed) > 1:
		err = fmt.Errorf("the %s are all headed as labels: name one with --labels", d.phrase(headed...))
	case d.Labels == "" && len(headed) == 1:
		d.label = headed[0]
	case follows:
		d.label, err = d.followLabels(d.label), nil
	default:
		d.label, err = d.defaultLabels()
	}
	if d.label != noColumn && err == nil {
		places := d.labelPlaces()
		if d.labelPlace = max(slices.Index(places, d.label), 0); d.labelPlace == len(places)-1 {
			d.labelPlace = -1
		}
		d.roles[d.label] = labelRole
		d.noteLabels(follows)
	}
	d.width = len(d.rowValues())
	return err
}

func (d *decider) hasFractions(column int) bool {
	return slices.ContainsFunc(d.numbersOf(column), func(v float64) bool { return v > math.Floor(v) })
}

// defaultLabels applies where no option, heading or earlier table names them.
func (d *decider) defaultLabels() (int, error) {
	bare := d.form == noHeader || d.form == commentHeader
	if !bare && d.Archive != "" && !d.Required {
		d.notef("no column is headed label, class or target, so none is taken for labels; name one with --labels NAME, first or last")
	}
	first, last := d.labelAt(0), d.labelAt(-1)
	switch {
	case !bare || !d.Required && d.Archive == "" || first == noColumn:
		return noColumn, nil
	case d.hasFractions(first) && d.kind(last) == cell.Word:
		return noColumn, fmt.Errorf("%s has fractions and %s has text: say which holds the labels with --labels first or --labels last", d.phrase(first), d.phrase(last))
	case d.hasFractions(first):
		d.notef("the labels are taken from %s, though it has fractions; use --labels last or none if they are not there", d.phrase(first))
	case d.kind(first) == cell.Numeric && d.kind(last) == cell.Word:
		d.notef("the labels are taken from %s; use --labels last if they are the text in %s", d.phrase(first), d.phrase(last))
	}
	return first, nil
}

// noteLabels notes labels that look out of place.
func (d *decider) noteLabels(follows bool) {
	counts := &d.columns[d.label].counts
	if words := counts[cell.Word] + counts[cell.Quantity]; words > 0 && counts[cell.Numeric] > 2*words {
		text, line := d.find(d.label, func(text string) bool { return d.classify(text) >= cell.Quantity })
		d.notef("%s on line %d is taken for a class of its own, though most labels are numbers", cell.Quote(text), line)
	}
	if names := d.with(indexRole, idRole); d.Labels == "first" && names != nil && names[0] < d.label && d.hasFractions(d.label) {
		d.notef("the labels are taken from %s, though it has fractions; use --labels %d if they are in %s", d.phrase(d.label), names[0]+1, d.phrase(names[0]))
	}
	if follows && d.Labels == "" && !d.isLabel(d.label) {
		if _, line := d.find(d.label, func(text string) bool { return d.labelOf(text) == "" || d.First.classes[d.labelOf(text)] }); line == 0 {
			d.notef("%s is taken for labels as in the first table, though it has none of that table's; if it holds values, add a column of ? for the unknown labels%s", d.phrase(d.label), d.orUnlabeled)
		}
	}
}

// labelOf returns the class that a cell of the labels names. Among numbers, NA is none.
func (t *Table) labelOf(text string) string {
	if t.kind(t.label) == cell.Numeric && cell.IsMissing(text) {
		return ""
	}
	return cell.Label(text, t.decimal)
}

// findLabelRow finds the labels of a table of an item per column.
func (d *decider) findLabelRow() error {
	d.labelRow = d.Labels
	if d.Labels == "" && d.form == noHeader && d.clock == nil && (d.Required || d.Archive != "" || d.First != nil && d.First.labelRow != "") {
		d.labelRow = "first"
	}
	switch {
	case d.labelRow == "first", d.labelRow == "last":
	case d.labelRow == "none", d.labelRow == "" && !d.Required:
		d.labelRow = ""
	default:
		return errors.New("each column is taken for an item, and their labels are not known: " +
			"use --items columns --labels first if the top row holds them, or --items rows with --labels NAME, first or last if each row is an item")
	}
	return nil
}
