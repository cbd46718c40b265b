package table

import (
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// stepSlack is how far steps may differ and count as even. It lets months of 28
// and 31 days pass, and times that were rounded.
const stepSlack = 0.11

// noteSteps warns if the rows, which are about to become time steps, are not
// evenly spaced in time. The columns are those in use.
func (t *Table) noteSteps(columns []int) {
	times := t.where(t.isTime)
	if len(times) == 0 {
		t.noteRamp(columns)
		return
	}
	column := times[0]
	time := func(row int) float64 { return t.at(row, column) }
	if slices.Contains(times, column+1) && t.kind(column+1) == cell.Dated && t.at(0, column+1) < 24*3600 {
		time = func(row int) float64 { return t.at(row, column) + t.at(row, column+1) } // a date, then its time of day
	}
	row, step := firstUneven(t.length(), time, stepSlack)
	if row >= 0 && t.rereadDates(column) {
		before := row
		if row, step = firstUneven(t.length(), time, stepSlack); row >= 0 {
			row = max(row, before) // the reading that holds longer is the right one
		}
	}
	switch {
	case row >= 0:
		t.warning = fmt.Sprintf("the time steps in column %s are uneven, first at line %d; the rows are taken as evenly spaced, so resample them if that matters",
			t.name(column), t.lineOf(row))
	case step < 0:
		t.notef("the time in column %s runs backwards; the rows are taken in the order of the file", t.name(column))
	}
}

// firstUneven returns the first row whose step from the last known time is
// unlike those before it, or -1, and the smallest step before that.
func firstUneven(rows int, time func(row int) float64, slack float64) (row int, step float64) {
	least, most := math.Inf(1), math.Inf(-1)
	lastRow, last := -1, 0.0
	for row := range rows {
		now := time(row)
		if math.IsNaN(now) {
			continue
		}
		if step := (now - last) / float64(row-lastRow); lastRow >= 0 && (step < least || step > most) {
			least, most = min(least, step), max(most, step)
			if most-least > slack*max(most, -least) {
				return row, least
			}
		}
		lastRow, last = row, now
	}
	return -1, least
}

// rereadDates reads a column of dates in the other way that it allows, if any:
// month first, or as the integers yyyymmdd.
func (t *Table) rereadDates(column int) bool {
	row := 0
	for _, cells := range t.rows(column) {
		if column < len(cells) {
			text := cells[column]
			if len(text) == len("yyyymmdd") && cell.Digits(text) {
				text += " 00:00"
			}
			seconds, ok := cell.Date(text, true)
			if row == 0 && (!ok || len(text) > 4 && cell.Digits(text[:4]) && !cell.Digits(text[:5])) {
				return false // no date, or one that starts with its year
			}
			if ok {
				t.row(row)[column] = seconds
			}
		}
		row++
	}
	return true
}

// noteRamp points out a first column of values that looks like time.
func (t *Table) noteRamp(columns []int) {
	const leastRows, slack = 8, 1e-3
	if len(t.Columns) > 0 || len(columns) < 2 || t.length() < leastRows {
		return
	}
	first := slices.Min(columns)
	row, step := firstUneven(t.length(), func(row int) float64 { return t.at(row, first) }, slack)
	if row < 0 && step > 0 && !math.IsInf(step, 0) {
		t.notef("column %s rises in even steps and is read as values; if it is time or an index, pick the others with --columns", t.name(first))
	}
}
