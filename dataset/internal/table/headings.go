package table

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// A vocabulary gives words their meanings.
func vocabulary[M comparable](lists map[M]string) map[string]M {
	meanings := map[string]M{}
	for meaning, list := range lists {
		for word := range strings.FieldsSeq(list) {
			meanings[word] = meaning
		}
	}
	return meanings
}

var (
	// These headings settle a column's role, whatever it holds.
	specialHeadings = vocabulary(map[role]string{
		timeRole: "time timestamp date datetime", indexRole: "index #", labelRole: "label class target",
	})
	// These words suggest a role, which the column must bear out by being in order.
	orderWords = vocabulary(map[role]string{
		timeRole: "date epoch elapsed ts utc unix jd mjd doy millis micros nanos ms msec msecs usec usecs nsec nsecs sec secs second seconds " +
			"stamp tstamp mins minute minutes hrs hour hours day days week weeks month months year years yr zeit datum jahr tiempo fecha",
		counterRole: "sample samples record rec recno sequence seq frame step tick ticks counter scan row idx iteration",
	})
	timeUnits = strings.Fields("s us µs μs ns min h") // too short to count among other words
)

// stem returns a heading in lower case, without a unit in brackets as in "Time (s)".
func stem(heading string) (name, unit string) {
	heading = strings.ToLower(heading)
	if i := strings.IndexAny(heading, "(["); i >= 0 {
		return strings.TrimSpace(heading[:i]), strings.Trim(heading[i:], "([]) ")
	}
	return heading, ""
}

// words splits a heading such as "TimeUS", "GPSWeek" or "sensor_id", in lower case.
func words(heading string) []string {
	var spaced []rune
	runes := []rune(heading + " ")
	for i, r := range runes {
		if i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || unicode.IsLower(runes[i+1])) {
			spaced = append(spaced, ' ')
		}
		spaced = append(spaced, unicode.ToLower(r))
	}
	return strings.FieldsFunc(string(spaced), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '/' })
}

// roleOf returns the role that a heading settles, or valueRole.
func roleOf(heading string) role {
	switch name, _ := stem(heading); {
	case specialHeadings[name] != emptyRole:
		return specialHeadings[name]
	case strings.HasPrefix(name, "unnamed: 0"): // an index that pandas has read and written again
		return indexRole
	case name == "id", strings.Contains(name, "id") && slices.Contains(words(heading), "id"):
		return idRole
	}
	return valueRole
}

func hasRole(heading string) bool { return roleOf(heading) != valueRole }

// suggests returns timeRole or counterRole if a word of a name says so, and else
// valueRole. What follows a stroke or "per" makes a rate.
func suggests(name string) role {
	found := valueRole
	if _, unit := stem(name); slices.Contains(timeUnits, unit) {
		return timeRole
	}
	for _, word := range words(name) {
		word, _, rate := strings.Cut(word, "/")
		if strings.HasPrefix(word, "time") || strings.HasSuffix(word, "time") || strings.HasSuffix(word, "seconds") || orderWords[word] == timeRole {
			return timeRole
		}
		if orderWords[word] == counterRole {
			found = counterRole
		}
		if rate || word == "per" {
			break
		}
	}
	return found
}

// isT reports whether a heading is t, t_s or t/ms. A capital T is a temperature.
func isT(heading string) bool {
	return strings.HasPrefix(heading, "t") && (len(heading) == 1 || strings.IndexByte(" _/([", heading[1]) >= 0)
}

// numberedAlike reports whether two headings differ in their digits alone, as t1
// and t2 do.
func numberedAlike(a, b string) bool {
	return a != b && countDigits(a) > 0 && countDigits(b) > 0 && withoutDigits(a) == withoutDigits(b)
}

func withoutDigits(s string) string { return strings.Join(strings.FieldsFunc(s, unicode.IsDigit), "") }

func countDigits(s string) int { return len(s) - len(withoutDigits(s)) }

func (h *header) heading(column int) string {
	if h.form == numberedHeader || column < 0 || column >= len(h.headings) {
		return ""
	}
	return h.headings[column]
}

// namesOf returns what each row of the header has above a column.
func (h *header) namesOf(column int) (names []string) {
	for _, row := range h.names {
		if column < len(row) && row[column] != "" {
			names = append(names, row[column])
		}
	}
	return names
}

// title returns a column's heading in quotes, or else its number.
func (h *header) title(column int) string {
	if heading := h.heading(column); heading != "" {
		return cell.Quote(heading)
	}
	return strconv.Itoa(column + 1)
}

// phrase names the first few of some columns.
func (h *header) phrase(columns ...int) string {
	if len(columns) == 1 {
		return "column " + h.title(columns[0])
	}
	return "columns " + cell.List(columns, h.title)
}
