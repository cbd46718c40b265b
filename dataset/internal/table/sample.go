package table

import (
	"math"
	"slices"

	"github.com/simdist/simdist/dataset/internal/cell"
)

const (
	sampleRows  = 100     // rows with numbers that show how a table is laid out
	sampleCells = 1 << 16 // fewer rows will do where they are wide
)

// A tally counts cells by kind.
type tally [cell.Kinds]int32

func (t *tally) numbers() int32 { return t[cell.Numeric] + t[cell.Quantity] }

func (t *tally) filled() int32 { return t.numbers() + t[cell.Missing] + t[cell.Dated] + t[cell.Word] }

// kind returns what a column mostly holds, with a tie going to numbers.
func (t *tally) kind() cell.Kind {
	switch {
	case t.numbers() > 0 && t.numbers() >= t[cell.Word]+t[cell.Dated]:
		return cell.Numeric
	case t[cell.Dated] > 0 && t[cell.Dated] >= t[cell.Word]:
		return cell.Dated
	case t[cell.Word] > 0:
		return cell.Word
	case t[cell.Missing] > 0:
		return cell.Missing
	}
	return cell.Empty
}

// A row is a line of the sample that is neither empty nor a comment.
type row struct {
	from     string // the text from this row on
	line     int
	raw      string
	cells    []string
	kinds    []cell.Kind
	counts   tally
	comments [][]string // the cells of the last few comments since the row before
	spaced   bool       // an empty line precedes it
}

// A sample is the top of a table, and what its rows of numbers look like.
type sample struct {
	separator    byte
	rows         []row
	firstNumbers int         // the first line that holds a number, or 0
	width        int         // the median number of cells in such lines
	kinds        []cell.Kind // of the columns
}

func takeSample(s scanner) *sample {
	sam := &sample{separator: s.separator}
	var widths []int
	var columns []tally
	var r row
	for cells := 0; len(widths) < sampleRows && (cells < sampleCells || len(widths) < 4); {
		if r.from = s.text; !s.scan() {
			break
		}
		if s.empty() {
			r.spaced = true
			continue
		}
		if s.isComment(s.cells) {
			r.comments = append(r.comments[max(len(r.comments)-2, 0):], slices.Clone(s.cells))
			continue
		}
		r.take(&s)
		if r.counts.numbers() > 0 {
			if sam.firstNumbers == 0 {
				sam.firstNumbers = r.line
			}
			widths, cells = append(widths, filled(r.cells)), cells+len(r.cells)
			columns = widen(columns, len(r.cells))
			for i, kind := range r.kinds {
				columns[i][kind] += int32(min(len(widths), 2)) // the first may be a title
			}
		}
		if r.counts.numbers() > 0 || len(sam.rows) < 10*sampleRows {
			sam.rows = append(sam.rows, r)
		}
		r = row{}
	}
	if len(widths) > 0 {
		widths = widths[min(1, len(widths)-1):] // the first may be a title
		slices.Sort(widths)
		sam.width = widths[len(widths)/2]
	}
	for i := range columns {
		sam.kinds = append(sam.kinds, columns[i].kind())
	}
	return sam
}

func (r *row) take(s *scanner) {
	r.line, r.raw, r.cells, r.kinds = s.line, s.raw, slices.Clone(s.cells), make([]cell.Kind, len(s.cells))
	for i, text := range r.cells {
		r.kinds[i] = s.classify(text)
		r.counts[r.kinds[i]]++
	}
}

// numbers returns the cells that are numbers.
func (r *row) numbers() (numbers []string) {
	for i, text := range r.cells {
		if r.kinds[i] == cell.Numeric {
			numbers = append(numbers, text)
		}
	}
	return numbers
}

// isDated reports whether r has a date where the rows of values do.
func (s *sample) isDated(r row) bool {
	i := slices.Index(s.kinds, cell.Dated)
	return i >= 0 && i < len(r.kinds) && r.kinds[i] == cell.Dated && (i == 0 || len(r.cells) >= s.width)
}

// isNamedAsValues reports whether row i starts with a word that starts a row of
// values too, or with one like it, as r1 is like r2.
func (s *sample) isNamedAsValues(i int) bool {
	first := s.rows[i].cells[0]
	return s.rows[i].kinds[0] == cell.Word && s.kinds[0] == cell.Word && (s.recurs(i, 0) || numberedAlike(first, s.rows[len(s.rows)-1].cells[0]))
}

// compare counts the numbers and the words that r has where numbers belong, and
// reports whether it could be a row of the table.
func (s *sample) compare(r row) (numbers, words int, fits bool) {
	fits = true
	for i, kind := range r.kinds[:min(len(r.kinds), len(s.kinds))] {
		switch {
		case s.kinds[i] == cell.Dated, s.separator == blanks && i >= s.width:
			fits = fits && kind != cell.Word
		case s.kinds[i] != cell.Numeric, i >= s.width && kind == cell.Numeric && words > 0: // settings beside the units
		case kind == cell.Numeric, kind == cell.Quantity:
			numbers++
		case kind == cell.Word, kind == cell.Dated:
			words++
		}
	}
	return numbers, words, fits && words == 0
}

// integersFrom reports whether all numbers from row i on are plain integers.
func (s *sample) integersFrom(i int) bool {
	return !slices.ContainsFunc(s.rows[i:], func(r row) bool { return slices.ContainsFunc(r.cells, isFraction) })
}

// namesRowsFrom reports whether the first column names the rows from row i on:
// it holds text or dates, or counts up by one.
func (s *sample) namesRowsFrom(i int) bool {
	if s.kinds[0] == cell.Word || s.kinds[0] == cell.Dated {
		return true
	}
	var firsts []string
	for _, r := range s.rows[i:] {
		firsts = append(firsts, cell.Label(r.cells[0], 0))
	}
	_, ok := countsUp(firsts)
	return ok
}

// recurs reports whether a cell stands again further down its column, as a label
// does and a heading does not.
func (s *sample) recurs(i, j int) bool {
	return slices.ContainsFunc(s.rows[i+1:], func(r row) bool {
		return j < len(r.cells) && r.cells[j] == s.rows[i].cells[j] && r.counts.numbers() > 0
	})
}

// indexesRowsFrom reports whether the rows from row i on start with integers.
func (s *sample) indexesRowsFrom(i int) bool {
	return !slices.ContainsFunc(s.rows[i:], func(r row) bool { return !cell.Digits(r.cells[0]) })
}

// countsUp reports whether texts spell n, n+1, n+2…, and returns n.
func countsUp(texts []string) (start float64, ok bool) {
	for i, text := range texts {
		v, _ := cell.Number(text, 0)
		if i == 0 {
			start = v
		}
		if !cell.Digits(text) || v != start+float64(i) {
			return 0, false
		}
	}
	return start, len(texts) > 0
}

func rising(texts []string) bool {
	previous := math.Inf(-1)
	return !slices.ContainsFunc(texts, func(text string) bool {
		v, _ := cell.Number(text, 0)
		v, previous = v-previous, v
		return v <= 0
	})
}

func isFraction(text string) bool {
	_, form := cell.Number(text, 0)
	return form&^cell.Integer != 0
}

// doubleSpaced reports whether an empty line follows every row.
func (s *sample) doubleSpaced() bool {
	spaced := func(rows []row) bool { return !slices.ContainsFunc(rows, func(r row) bool { return !r.spaced }) }
	return len(s.rows) > 2 && spaced(s.rows[1:]) || len(s.rows) > 3 && spaced(s.rows[2:]) // a header may be closer
}
