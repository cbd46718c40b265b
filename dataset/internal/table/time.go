package table

import (
	"math"
	"slices"
	"time"

	"github.com/simdist/simdist/dataset/internal/cell"
)

const day = 24 * 3600

// A clock is the time of each row, from one column or several.
type clock struct {
	columns []int
	times   []float64
	dated   bool
}

// A trend is the kinds of step that some times take.
type trend uint8

const (
	rises trend = 1 << iota
	falls
	repeats
)

func (t trend) strict() bool   { return t == 0 || t == rises || t == falls }
func (t trend) monotone() bool { return t&^repeats == rises || t&^repeats == falls }

// trends returns the trend of the known times within each group, or of all of
// them if g is nil.
func trends(times []float64, g *grouping) []trend {
	found, last := make([]trend, g.count()), slices.Repeat([]float64{math.NaN()}, g.count())
	for row, now := range times {
		switch i := g.groupOf(row); {
		case now > last[i]:
			found[i], last[i] = found[i]|rises, now
		case now < last[i]:
			found[i], last[i] = found[i]|falls, now
		case now == last[i]:
			found[i] |= repeats
		case !math.IsNaN(now):
			last[i] = now
		}
	}
	return found
}

// inOrder reports whether times only rise or only fall, across the table or
// within each item of a long one.
func (d *decider) inOrder(times []float64) bool {
	return d.length() == 1 || trends(times, nil)[0].monotone() || d.groupingInOrder(times) != nil
}

// findClock finds the columns of time and the counters, and picks the one that
// orders the rows.
func (d *decider) findClock() error {
	asked := noColumn
	if d.Time != "" && d.Time != "none" {
		var err error
		if asked, err = d.lookup("--time", d.Time); err != nil && d.form == namedHeader {
			return err
		} else if err != nil {
			d.notef("it has no header, and so no column %s of time", cell.Quote(d.Time))
		} else if asked != d.label {
			d.roles[asked] = timeRole
		}
	}
	// Where rows have a time or a name, a step with no values would show it.
	if d.with(timeRole, indexRole, idRole, textRole) != nil || d.suggested(0) != valueRole || isT(d.heading(0)) {
		d.dropGaps()
	}
	if d.Time == "none" {
		return nil
	}
	clocks := d.calendar()
	d.findOrdered()
	if asked != noColumn && (clocks == nil || !slices.Contains(clocks[0].columns, asked)) {
		clocks = []clock{d.readClock(asked)}
	}
	columns := d.with(timeRole)
	if columns == nil {
		columns = d.with(counterRole)
	}
	// The first that tells the steps apart is best, as a time is beside its date.
	tells := func(c clock) bool { return trends(c.times, nil)[0].strict() || d.groupingInOrder(c.times) != nil }
	for _, column := range firstFew(columns) {
		if n := len(clocks); asked != noColumn || n > 0 && tells(clocks[n-1]) {
			break
		}
		clocks = append(clocks, d.readClock(column))
	}
	if len(clocks) > 0 {
		best := clocks[0]
		if last := clocks[len(clocks)-1]; len(clocks) > 1 && tells(last) {
			best = last
		}
		d.clock, d.times, d.dated = best.columns, best.times, best.dated
	}
	return nil
}

// suggested returns the role that a name above a column suggests, or valueRole.
func (d *decider) suggested(column int) role {
	heading, found := d.heading(column), valueRole
	if heading == "" || numberedAlike(heading, d.heading(column+1)) || numberedAlike(heading, d.heading(column-1)) {
		return valueRole
	}
	for _, name := range d.namesOf(column) {
		if role := suggests(name); role == timeRole || name != d.namesOf(column)[0] && slices.Contains(timeUnits, name) {
			return timeRole
		} else if role == counterRole {
			found = role
		}
	}
	return found
}

// findOrdered finds the numbers before the values that are time or a counter. A
// later table takes the first one's word for a heading that both have.
func (d *decider) findOrdered() {
	columns := d.with(valueRole)
	for _, column := range firstFew(columns[:max(len(columns)-1, 0)]) {
		role, heading := d.suggested(column), d.heading(column)
		if role == valueRole && isT(heading) && d.with(timeRole) == nil && !numberedAlike(heading, d.heading(column+1)) {
			role = timeRole
		}
		if role == valueRole || d.kind(column) != cell.Numeric {
			return
		}
		if twin := d.First.headed(heading); twin != noColumn {
			if d.First.roles[twin] != role {
				return
			}
		} else if !d.inOrder(d.numbersOf(column)) {
			if role == timeRole && d.Columns == nil {
				d.notef("%s is not in order, and is read as values; use --time %d if it is time", d.phrase(column), column+1)
			}
			return
		}
		d.roles[column] = role
	}
}

// readClock returns the times of a column. Dates such as 01/02/24 are read in
// each order of fields that they all allow, and the most regular reading wins.
func (d *decider) readClock(column int) clock {
	best := clock{[]int{column}, d.numbersOf(column), d.kind(column) == cell.Dated}
	text, _ := d.find(column, func(text string) bool { return countDigits(text) > 0 })
	var orders []cell.Order
	switch {
	case len(text) == len("yyyymmdd") && cell.Digits(text) && text >= "18" && text < "22":
		orders = []cell.Order{cell.YearFirst}
	case best.dated && cell.OrderMatters(text):
		orders = []cell.Order{cell.DayFirst, cell.MonthFirst, cell.YearFirst}
	}
	least := math.MaxInt
	for _, order := range orders {
		if times := d.readDates(column, order); times != nil && irregularity(times) < least {
			if best.times, best.dated, least = times, true, irregularity(times); least == 0 {
				break
			}
		}
	}
	// A time of day has no date to show.
	best.dated = best.dated && slices.ContainsFunc(best.times, func(t float64) bool { return math.Abs(t) > 366*day })
	return best
}

// readDates returns nil if a date of the column cannot have the given order.
func (d *decider) readDates(column int, order cell.Order) (times []float64) {
	for row, text := range d.texts(column) {
		seconds, ok := cell.Date(text, order)
		if !ok && !math.IsNaN(d.at(row, column)) {
			return nil
		} else if !ok {
			seconds = math.NaN()
		}
		times = append(times, seconds)
	}
	return times
}

// irregularity counts the changes of pace in some times, and ranks one change of
// direction above any number of those.
func irregularity(times []float64) (count int) {
	before := math.NaN()
	for i := 1; i < len(times); i++ {
		if step := times[i] - times[i-1]; step != 0 && !math.IsNaN(step) {
			if step*before < 0 {
				count += min(len(times), math.MaxInt/len(times))
			} else if math.Abs(step-before) > stepSlack*max(math.Abs(step), math.Abs(before)) {
				count++
			}
			before = step
		}
	}
	return count
}

// The fields of a date that stands in several columns.
const (
	yearField = 1 + iota
	quarterField
	monthField
	weekField
	dayField
	hourField
	minuteField
	secondField
	fieldCount
)

var (
	fieldHeadings = vocabulary(map[int]string{
		yearField: "year yr yy yyyy jahr", quarterField: "quarter qtr", monthField: "month mon mo mm monat", weekField: "week", dayField: "day dd dy doy tag",
		hourField: "hour hh hr stunde", minuteField: "minute min mn mi", secondField: "second sec ss",
	})
	fieldLimits = [fieldCount]float64{0, 9999, 4, 12, 53, 366, 24, 60, 61}
)

// calendar returns the clock, if there is one, that several columns make: a
// date and its time of day, or a year or a date and the finer fields beside it.
func (d *decider) calendar() []clock {
	var c clock
	var fields [fieldCount][]float64 // the first has the sum of a date and a time of day
	values := d.with(valueRole)
	for _, column := range firstFew(d.with(valueRole, timeRole, textRole)) {
		name, _ := stem(d.heading(column))
		field := fieldHeadings[name]
		if name == "mm" && fields[hourField] != nil {
			field = minuteField
		}
		if d.kind(column) == cell.Dated && len(d.with(timeRole)) > 1 || d.kind(column) == cell.Dated && len(values) > 1 && d.hasField(values[0]) {
			c = d.addDates(c, column)
			continue
		}
		numbers := d.readField(column, field)
		if d.roles[column] == valueRole && column == values[len(values)-1] || fields[field] != nil || field > hourField && fields[field-1] == nil {
			numbers = nil
		}
		if numbers != nil {
			fields[field], c.columns = numbers, append(c.columns, column)
		} else if d.roles[column] == valueRole {
			break
		}
	}
	if len(c.columns) < 2 || c.times == nil && fields[yearField] == nil {
		return nil
	}
	if c.times == nil {
		c.times = make([]float64, d.length())
	}
	for row := range c.times {
		at := func(field int, otherwise float64) float64 {
			if fields[field] == nil {
				return otherwise
			}
			return fields[field][row]
		}
		if year, month := at(yearField, math.NaN()), at(monthField, 3*at(quarterField, 1)-2); !c.dated {
			c.times[row] += 0*(year+month) + day*(at(dayField, 7*at(weekField, 1)-6)-1) +
				float64(time.Date(int(year), time.Month(month), 1, 0, 0, 0, 0, time.UTC).Unix())
		}
		c.times[row] += 3600*at(hourField, 0) + 60*at(minuteField, 0) + at(secondField, 0)
	}
	c.dated = true
	if slices.ContainsFunc(c.columns, func(column int) bool { return d.roles[column] != timeRole }) && !d.inOrder(c.times) {
		return nil
	}
	for _, column := range c.columns {
		d.roles[column] = timeRole
	}
	return []clock{c}
}

func (d *decider) hasField(column int) bool {
	name, _ := stem(d.heading(column))
	return fieldHeadings[name] != 0
}

// addDates adds a column of dates to times of day, or the other way round.
func (d *decider) addDates(c clock, column int) clock {
	next := d.readClock(column)
	if c.times != nil && c.dated == next.dated {
		return c
	}
	for row, t := range c.times {
		next.times[row] += t
	}
	return clock{append(c.columns, column), next.times, c.dated || next.dated}
}

// readField returns a column as a field of a date, or nil if it cannot be that.
func (d *decider) readField(column, field int) []float64 {
	if field == 0 || d.kind(column) != cell.Numeric && (field != monthField || d.kind(column) != cell.Word) {
		return nil
	}
	numbers := d.numbersOf(column)
	if d.kind(column) == cell.Word {
		for row, text := range d.texts(column) {
			if numbers[row] = float64(cell.Month(text)); numbers[row] == 0 {
				return nil
			}
		}
	}
	if slices.ContainsFunc(numbers, func(v float64) bool {
		return v < 0 || v > fieldLimits[field] || field != secondField && v > math.Trunc(v)
	}) {
		return nil
	}
	return numbers
}

// stepSlack is how far steps may differ and count as even. It lets months of 28
// and 31 days pass, and times that were rounded.
const stepSlack = 0.11

// firstUneven returns the first step whose distance from the last known time is
// unlike those before it, or -1.
func firstUneven(times []float64, slack float64) int {
	least, most := math.Inf(1), math.Inf(-1)
	known := -1
	for i, now := range times {
		if math.IsNaN(now) {
			continue
		}
		if step := (now - times[max(known, 0)]) / float64(i-known); known >= 0 && (step < least || step > most) {
			if least, most = min(least, step), max(most, step); most-least > slack*max(most, -least) {
				return i
			}
		}
		known = i
	}
	return -1
}

// noteUnreadTimes points out a column that is headed as time and holds none that
// can be read, since the order of the steps then goes unchecked.
func (d *decider) noteUnreadTimes() {
	columns := d.clock
	if columns == nil && d.Time == "" && d.roles[0] == textRole && d.name != 0 && d.suggested(0) == timeRole {
		columns = []int{0}
	}
	if columns != nil && d.items != byRow && d.length() > 1 && !slices.ContainsFunc(d.times, isKnown) {
		d.notef("the times in %s cannot be read, so the top row is taken for the oldest; if it is not, write them as numbers or as in 2024-03-01 10:00", d.phrase(columns...))
	}
}

func isKnown(time float64) bool { return !math.IsNaN(time) }

// noteRamp points out a first column of values that looks like time.
func (d *decider) noteRamp() {
	const leastRows, slack = 8, 1e-3
	first := d.values[0]
	step := func(row int) float64 { return d.at(row+1, first) - d.at(row, first) }
	if d.items == byRow || d.clock != nil || d.Columns != nil || d.Time != "" || len(d.values) < 2 || d.length() < leastRows ||
		step(0) == 0 || !(math.Abs(step(1)/step(0)-1) <= slack) {
		return
	}
	if firstUneven(d.numbersOf(first), slack) < 0 {
		d.notef("%s moves in even steps and is read as values; use --time %d if it is time or an index", d.phrase(first), first+1)
	}
}
