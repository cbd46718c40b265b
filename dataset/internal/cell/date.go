package cell

import (
	"strings"
	"time"
)

// An Order is that of the numbers in a date such as 01/02/03.
type Order uint8

// The orders. AnyOrder takes the day first unless the numbers forbid it.
const (
	AnyOrder Order = iota
	DayFirst
	MonthFirst
	YearFirst
)

// OrderMatters reports whether a date starts with two numbers of one or two digits,
// or is a month and one such number, as Mar-24 is.
func OrderMatters(s string) bool {
	if cut := len(s) - len("-24"); cut > 0 && Month(s[:cut]) > 0 {
		return true
	}
	_, end := integer(s, 0)
	return end > 0 && end <= 2 && end+1 < len(s) && s[end] != ':' && s[end+1]-'0' <= 9
}

// Month returns the number of the month that an English name or its start spells, or 0.
func Month(word string) int {
	var d stamp
	if end, _ := d.takeWord(word, 0); end < len(word) {
		return 0
	}
	return d.month
}

// Date returns the seconds since 1970 of a date, a date and time, or a time of
// day, with any punctuation. With the year first, eight digits are a date too.
func Date(s string, order Order) (seconds float64, ok bool) {
	if order == YearFirst && len(s) == len("yyyymmdd") && Digits(s) {
		s += " "
	}
	var d stamp
	for i := 0; i < len(s); {
		switch c := s[i]; {
		case c-'0' <= 9:
			i, ok = d.takeNumber(s, i)
		case isLetter(c):
			i, ok = d.takeWord(s, i)
		default:
			i, ok = i+1, c == '-' || c == ' ' || c == '/' || c == '.' || c == ',' || c == '+'
		}
		if !ok {
			return 0, false
		}
	}
	if d.count == 0 {
		return d.clock, d.timed && d.month == 0
	}
	year, month, day, ok := d.calendar(order)
	if !ok {
		return 0, false
	}
	return float64(time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix()) + d.clock, true
}

// A stamp collects the parts of a date as they come.
type stamp struct {
	fields [3]int // the numbers of the date
	count  int
	joint  byte // what follows the first of them
	month  int  // if it is given by name
	timed  bool
	clock  float64 // seconds since midnight, less the offset of the zone
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// integer reads the digits from s[i] on.
func integer(s string, i int) (value, end int) {
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		value = min(value, 1e8)*10 + int(s[i]-'0')
	}
	return value, i
}

func (d *stamp) takeNumber(s string, i int) (end int, ok bool) {
	value, end := integer(s, i)
	var next byte
	if end < len(s) {
		next = s[end]
	}
	switch {
	case d.timed && (s[i-1] == '+' || s[i-1] == '-'):
		return d.takeZone(s, i), true
	case i == 0 && strings.HasPrefix(s[end:], " days "): // a duration of pandas
		d.clock = 24 * 3600 * float64(value)
		return end + len(" days "), true
	case next == ':' && !d.timed:
		return d.takeClock(s, i)
	case d.count == 0 && end-i == 8 && end < len(s) && next != '.' && next != ',': // 20240301 12:00
		d.fields, d.count = [3]int{value / 1e4, value / 100 % 100, value % 100}, 3
		return end, true
	case d.count == 3 && end-i == 6 && !d.timed: // 20240301T120000
		d.timed, d.clock = true, float64(value/1e4*3600+value/100%100*60+value%100)
		return end, true
	case d.count == 3 || end-i > 4:
		return end, false
	case d.count == 0:
		d.joint = next
	}
	d.fields[d.count] = value
	d.count++
	return end, true
}

// takeClock reads h:mm, h:mm:ss or h:mm:ss.fff.
func (d *stamp) takeClock(s string, i int) (end int, ok bool) {
	hours, end := integer(s, i)
	d.timed, d.clock = true, d.clock+3600*float64(hours)
	for unit := 60; unit > 0 && end < len(s) && s[end] == ':'; unit /= 60 {
		value, next := integer(s, end+1)
		if next == end+1 || value > 60 {
			return end, false
		}
		d.clock, end, ok = d.clock+float64(unit*value), next, unit == 1
	}
	// After minutes, a comma is more likely the end of the cell.
	if end+1 < len(s) && (s[end] == '.' || s[end] == ',' && ok) {
		unit := 0.1
		for end++; end < len(s) && s[end]-'0' <= 9; end++ {
			d.clock, unit = d.clock+unit*float64(s[end]-'0'), unit/10
		}
	}
	return end, true
}

// takeZone reads the hh, hhmm or hh:mm after a sign.
func (d *stamp) takeZone(s string, i int) (end int) {
	hours, end := integer(s, i)
	minutes := 0
	if end-i == 4 {
		hours, minutes = hours/100, hours%100
	} else if end < len(s) && s[end] == ':' {
		minutes, end = integer(s, end+1)
	}
	offset := 3600*float64(hours) + 60*float64(minutes)
	if s[i-1] == '-' {
		offset = -offset
	}
	d.clock -= offset
	return end
}

// A name is that of a month, or with the number 0 that of a day of the week.
type name struct {
	full   string
	number int
}

// names is keyed by the first three letters.
var names = func() map[[3]byte]name {
	all := map[[3]byte]name{}
	add := func(full string, number int) { all[[3]byte([]byte(strings.ToLower(full)))] = name{full, number} }
	for month := time.January; month <= time.December; month++ {
		add(month.String(), int(month))
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		add(day.String(), 0)
	}
	return all
}()

func (d *stamp) takeWord(s string, i int) (end int, ok bool) {
	for end = i; end < len(s) && isLetter(s[end]); {
		end++
	}
	word := s[i:end]
	if pm := strings.EqualFold(word, "pm"); pm || strings.EqualFold(word, "am") {
		const noon = 12 * 3600
		if d.clock >= noon {
			d.clock -= noon
		}
		if pm {
			d.clock += noon
		}
		return end, d.timed
	}
	switch word {
	case "T", "Z", "UTC", "GMT", "st", "nd", "rd", "th":
		return end, i > 0
	}
	if len(word) >= 3 {
		n, ok := names[[3]byte{word[0] | 0x20, word[1] | 0x20, word[2] | 0x20}]
		if ok && len(word) <= len(n.full) && strings.EqualFold(word, n.full[:len(word)]) {
			d.month = max(d.month, n.number)
			return end, true
		}
	}
	return end, d.timed && len(word) <= 4 // a zone, such as CEST
}

// calendar puts the fields in order.
func (d *stamp) calendar(order Order) (year, month, day int, ok bool) {
	a, b, c := d.fields[0], d.fields[1], d.fields[2]
	dashed := d.joint == '-' || d.joint == '/'
	switch {
	case d.month > 0 && d.count == 1 && (a > 31 || order == YearFirst):
		year, month, day = a, d.month, 1
	case d.month > 0 && d.count <= 2 && a > 31:
		year, month, day = a, d.month, b
	case d.month > 0 && d.count <= 2:
		year, month, day = b, d.month, a
	case d.month > 0 || d.joint == ' ' || d.joint == ',':
	case d.count == 3 && (a > 31 || order == YearFirst):
		year, month, day = a, b, c
	case d.count == 3 && (order == MonthFirst || order == AnyOrder && b > 12):
		year, month, day = c, a, b
	case d.count == 3:
		year, month, day = c, b, a
	case d.count == 2 && dashed && a >= 1000:
		year, month, day = a, b, 1
	case d.count == 2 && dashed && b >= 1000:
		year, month, day = b, a, 1
	}
	if year < 100 { // as POSIX has it
		year = 1969 + (year+31)%100
	}
	return year, month, day, month >= 1 && month <= 12 && day >= 1 && day <= 31
}
