package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// A Result is the items of a table.
type Result[T grid.Float] struct {
	Items  []grid.Grid[T]
	Labels []string // nil if there are none
	Names  []string // those that the table gives, or nil
	Lines  []int    // of the items, where each is a row
	Times  []Times  // nil if there are none

	LabelSource string   // as in "column 1"
	Details     []string // for the summary
	Notes       []string
	Warning     string
	Layout      *Layout // for later tables to follow

	missing, sorted int
	reversed        bool
}

// Times are those of the steps of an item.
type Times struct {
	Name   string
	Values []float64
	Dated  bool
	Text   func(step int) string
}

// Parse builds the items of a table by its layout. It uses the table up.
func Parse[T grid.Float](t *Table) (*Result[T], error) {
	r := &Result[T]{}
	parse := map[arrangement]func(*Table) error{oneItem: r.asItem, byRow: r.byRow, byColumn: r.byColumn, byID: r.byID}[t.items]
	if err := parse(t); err != nil {
		return nil, err
	}
	layout := t.Layout
	layout.ragged = t.items == byRow && slices.ContainsFunc(r.Items, func(item grid.Grid[T]) bool { return !item.SameShape(r.Items[0]) })
	if r.Labels != nil {
		layout.classes = distinct(r.Labels)
	}
	if t.label != noColumn {
		r.LabelSource = t.phrase(t.label)
	}
	if r.Layout, r.Notes, r.Details = &layout, t.notes, layout.Summary(); r.reversed {
		r.Details = append(r.Details, "read from the last row up, since the newest is first")
	}
	if r.missing > 0 {
		r.Details = append(r.Details, fmt.Sprintf("%d missing", r.missing))
	}
	return r, nil
}

func distinct(texts []string) map[string]bool {
	set := map[string]bool{}
	for _, text := range texts {
		set[text] = true
	}
	return set
}

// Steps are the rows of a series: those listed, or else n from the first on.
type steps struct {
	first, n int
	listed   []int32
}

func (s steps) row(step int) int {
	if s.listed != nil {
		return int(s.listed[step])
	}
	return s.first + step
}

// inTime puts steps in the order of their times, and returns those. Steps whose
// times never rise go backwards. Otherwise only those of a long table are
// sorted: within one recording, a step back is the clock's doing.
func (r *Result[T]) inTime(t *Table, s steps, texts func() []string) (steps, Times) {
	if t.clock == nil {
		return s, Times{}
	}
	times := t.times[s.first:][:s.n:s.n]
	collect := func() {
		for step := range times {
			times[step] = t.times[s.row(step)]
		}
	}
	if s.listed != nil {
		times = make([]float64, s.n)
		collect()
	}
	switch found := trends(times, nil)[0] &^ repeats; {
	case found == falls:
		backwards := make([]int32, s.n)
		for step := range backwards {
			backwards[s.n-1-step] = int32(s.row(step))
		}
		s.listed, r.reversed = backwards, true
		slices.Reverse(times)
	case found == rises|falls && t.items == byID:
		if r.sorted++; r.sorted == 1 {
			t.notef("the rows of %s are not in the order of their times, and are sorted", cell.Quote(t.groups.names[t.groups.of[s.row(0)]]))
		}
		slices.SortStableFunc(s.listed, func(a, b int32) int { return cmp.Compare(t.times[a], t.times[b]) })
		collect()
	}
	if step := firstUneven(times, stepSlack); step >= 0 && r.Warning == "" {
		r.Warning = fmt.Sprintf("the time steps in %s are uneven, first at line %d; the rows are taken as evenly spaced, so resample them if that matters",
			t.phrase(t.clock...), t.lineOf(s.row(step)))
	}
	var names []string
	for _, column := range t.clock {
		names = append(names, t.heading(column))
	}
	name := strings.Clone(strings.TrimSpace(strings.Join(names, " ")))
	return s, Times{name, times, t.dated, func(step int) string { return texts()[s.row(step)] }}
}

// timeTexts returns a function that gives the time of each row as written. It
// keeps the text alone, and walks it when first asked.
func (t *Table) timeTexts() func() []string {
	body, clock := t.body, t.clock
	return sync.OnceValue(func() (texts []string) {
		parts := make([]string, len(clock))
		for _, cells := range body.rows(slices.Max(clock)) {
			for i, column := range clock {
				parts[i] = cellAt(cells, column)
			}
			texts = append(texts, strings.Join(parts, " "))
		}
		return texts
	})
}

func (r *Result[T]) asItem(t *Table) error {
	s, times := r.inTime(t, steps{n: t.length()}, t.timeTexts())
	n, err := t.checkSize("an item", limit.Item)
	if err != nil {
		return err
	}
	// The table's own memory serves where the values are most of it, and none
	// would be overwritten before it is read.
	data, same := any(t.numbers).([]T)
	if !same || !t.dense || s.listed != nil || !slices.IsSorted(t.values) || 2*n < len(data) || n > len(data) {
		if data, err = limit.Make[T](n); err != nil {
			return err
		}
	}
	if r.Items = []grid.Grid[T]{{Shape: []int{s.n}, Channels: len(t.values), Data: data[:n:n]}}; s.n == 1 {
		r.Items[0] = grid.Series(data[:n:n])
	} else if t.clock != nil {
		r.Times = []Times{times}
	}
	return r.gather(t, data, s, t.values)
}

func (r *Result[T]) byID(t *Table) error {
	g, texts := t.groups, t.timeTexts()
	if _, err := t.checkSize("a table", limit.Unpacked); err != nil {
		return err
	}
	rows, room := make([][]int32, g.count()), make([]int32, t.length())
	for i, size := range g.sizes {
		rows[i], room = room[:0:size], room[size:]
	}
	for row, i := range g.of {
		rows[i] = append(rows[i], int32(row))
	}
	err := r.carve(g.sizes, len(t.values))
	for i := 0; i < len(rows) && err == nil; i++ {
		s, times := r.inTime(t, steps{n: len(rows[i]), listed: rows[i]}, texts)
		if err = r.gather(t, r.Items[i].Data, s, t.values); t.clock != nil {
			r.Times = append(r.Times, times)
		}
	}
	if r.Names = g.names; t.label == noColumn || err != nil {
		return err
	}
	r.Labels = make([]string, g.count())
	for row, text := range t.texts(t.label) {
		label, i := t.labelOf(text), g.of[row]
		if r.Labels[i] = cmp.Or(r.Labels[i], label); label != "" && label != r.Labels[i] {
			return fmt.Errorf("line %d: the item %s has both the labels %s and %s in %s: give it one%s",
				t.lineOf(row), cell.Quote(g.names[i]), cell.Quote(r.Labels[i]), cell.Quote(label), t.phrase(t.label), t.orUnlabeled)
		}
	}
	return nil
}

func (r *Result[T]) byRow(t *Table) error {
	lengths, sorted := make([]int, t.length()), slices.IsSorted(t.values)
	if _, err := t.checkSize("a table", limit.Unpacked); err != nil && !sorted {
		return err
	}
	for line, cells := range t.rows(max(t.label, t.name, 0)) {
		row, n := len(r.Lines), len(t.values)
		if sorted { // a short row need not be searched past its end
			n, _ = slices.BinarySearch(t.values, len(t.row(row)))
		}
		if lengths[row] = Unpadded(n, t.fold, func(i int) float64 { return t.at(row, t.values[i]) }); lengths[row] == 0 {
			return fmt.Errorf("line %d has no values: remove it", line)
		}
		if r.Lines = append(r.Lines, line); t.label != noColumn {
			r.Labels = append(r.Labels, t.labelOf(cellAt(cells, t.label)))
		}
		if t.name != noColumn {
			r.Names = append(r.Names, strings.Clone(cellAt(cells, t.name)))
		}
	}
	if len(distinct(r.Names)) < len(r.Names) {
		r.Names = nil // they do not tell the items apart
	}
	err := r.carve(lengths, 1)
	for row := 0; row < len(lengths) && err == nil; row++ {
		err = r.gather(t, r.Items[row].Data, steps{first: row, n: 1}, t.values[:lengths[row]])
	}
	return err
}

func (r *Result[T]) byColumn(t *Table) error {
	if _, err := t.checkSize("a table", limit.Unpacked); err != nil {
		return err
	}
	s, labelRow := steps{n: t.length()}, -1
	switch {
	case t.labelRow == "first" && t.form != noHeader:
		r.LabelSource = "the headings"
	case t.labelRow == "first":
		r.LabelSource, labelRow, s = "the first row", 0, steps{first: 1, n: s.n - 1}
	case t.labelRow == "last":
		r.LabelSource, labelRow, s = "the last row", s.n-1, steps{n: s.n - 1}
	}
	s, times := r.inTime(t, s, t.timeTexts())
	lengths := make([]int, len(t.values))
	for i, column := range t.values {
		if lengths[i] = Unpadded(s.n, t.fold, func(step int) float64 { return t.at(s.row(step), column) }); lengths[i] == 0 {
			return fmt.Errorf("%s has no values", t.phrase(column))
		}
		if r.Names = append(r.Names, strings.Clone(t.heading(column))); labelRow >= 0 {
			r.Labels = append(r.Labels, cell.Label(fmt.Sprint(t.at(labelRow, column)), '.'))
		} else if t.labelRow != "" {
			r.Labels = append(r.Labels, cell.Label(cellAt(t.names[t.main], column), t.decimal))
		}
		if t.clock != nil {
			r.Times = append(r.Times, Times{times.Name, times.Values[:lengths[i]:lengths[i]], times.Dated, times.Text})
		}
	}
	err := r.carve(lengths, 1)
	for i := 0; i < len(lengths) && err == nil; i++ {
		s.n = lengths[i]
		err = r.gather(t, r.Items[i].Data, s, t.values[i:i+1])
	}
	return err
}

// Unpadded returns how many of n values are left without the NaNs at their end.
// Those that complete the shape that the user gave are missing, not padding.
func Unpadded(n, fold int, value func(int) float64) int {
	for n > 0 && n != fold && math.IsNaN(value(n-1)) {
		n--
	}
	return n
}

// checkSize counts the values. It refuses more than most, and a grid made almost
// wholly of the cells that short rows lack, whose size has no proportion to the file's.
func (t *Table) checkSize(name string, most int) (int, error) {
	n, err := limit.Count(name, most, t.length(), len(t.values))
	if err == nil && n > 1<<20 && n/64 > len(t.numbers)+t.length() {
		err = fmt.Errorf("the rows are too short for the %d columns: they hold %d of %d cells", len(t.values), len(t.numbers), n)
	}
	return n, err
}

// carve makes series of the given lengths, which lie end to end in memory.
func (r *Result[T]) carve(lengths []int, channels int) error {
	total := 0
	for _, n := range lengths {
		total += n * channels
	}
	data, err := limit.Make[T](total)
	if err != nil {
		return err
	}
	r.Items = make([]grid.Grid[T], len(lengths))
	for i, n := range lengths {
		r.Items[i], data = grid.Grid[T]{Shape: lengths[i : i+1 : i+1], Channels: channels, Data: data[: n*channels : n*channels]}, data[n*channels:]
	}
	return nil
}

// gather fills dst with the given columns of each step.
func (r *Result[T]) gather(t *Table, dst []T, s steps, columns []int) error {
	for step := range s.n {
		row := s.row(step)
		for i, column := range columns {
			v := t.at(row, column)
			switch dst[i] = T(v); {
			case v <= math.MaxFloat32 && v >= -math.MaxFloat32:
			case math.IsNaN(v) || math.IsInf(v, 0):
				r.missing++
			default:
				if err := limit.Narrow(dst[i:], []float64{v}); err != nil {
					return fmt.Errorf("line %d, %s: %w", t.lineOf(row), t.phrase(column), err)
				}
			}
		}
		dst = dst[len(columns):]
	}
	return nil
}
