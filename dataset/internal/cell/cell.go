package cell

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Kind is what a cell holds.
type Kind uint8

// The kinds of cell.
const (
	Empty    Kind = iota
	Missing       // NA, NaN and their like
	Numeric       // a finite number
	Dated         // a date, a time of day or both
	Quantity      // meant as a number but not a plain one: $5, 12%, 4.2 kg, #DIV/0!
	Word          // any other text
	Kinds         // how many kinds there are
)

// Classify returns the kind of s, whatever its decimal mark.
func Classify(s string) Kind {
	if _, form := Number(s, 0); form != 0 {
		return Numeric
	}
	kind, _ := NonNumber(s)
	return kind
}

// NonNumber returns the kind of a cell that Number has refused, and its value:
// seconds for a date, read day first, and else NaN or an infinity.
func NonNumber(s string) (Kind, float64) {
	if s == "" {
		return Empty, math.NaN()
	}
	if strings.ContainsFunc(s, unicode.IsDigit) {
		if seconds, ok := Date(s, AnyOrder); ok {
			return Dated, seconds
		}
		if isQuantity(s) {
			return Quantity, math.NaN()
		}
	}
	switch {
	case IsMissing(s):
		if v, err := strconv.ParseFloat(s, 64); err == nil { // an infinity is missing too, but is never padding
			return Missing, v
		}
		return Missing, math.NaN()
	case IsError(s):
		return Quantity, math.NaN()
	}
	return Word, math.NaN()
}

// IsMissing reports whether s is how some program spells a missing value.
func IsMissing(s string) bool {
	var lower [len("-infinity")]byte
	if len(s) > len(lower) {
		return false
	}
	for i := range len(s) {
		if lower[i] = s[i]; isLetter(s[i]) {
			lower[i] |= 0x20
		}
	}
	switch string(lower[:len(s)]) {
	case "na", "n/a", "#n/a", "<na>", "nan", "-nan", "+nan", "nat", "null", "none", "?", ".",
		"inf", "-inf", "+inf", "infinity", "-infinity", "+infinity":
		return true
	}
	return false
}

// Marks are the user's own spellings of a missing value.
type Marks struct {
	texts   []string
	numbers []float64
}

// NewMarks returns the marks. One that is a number stands for all its spellings.
func NewMarks(texts []string) (m Marks) {
	for _, text := range texts {
		m.texts = append(m.texts, strings.TrimSpace(text))
		if v, form := Number(strings.TrimSpace(text), 0); form != 0 {
			m.numbers = append(m.numbers, v)
		}
	}
	return m
}

// Numbers returns the marks that are numbers.
func (m Marks) Numbers() []float64 { return m.numbers }

// Any reports whether there are marks.
func (m Marks) Any() bool { return m.texts != nil }

// Match reports whether a cell is a mark, by its text or by its value.
func (m Marks) Match(text string, v float64) bool {
	return text != "" && slices.Contains(m.texts, text) || slices.Contains(m.numbers, v)
}

// IsError reports whether s is what a spreadsheet shows for a formula that
// failed.
func IsError(s string) bool {
	name, ok := strings.CutPrefix(s, "#")
	if !ok || len(name) < 2 || strings.Contains(name, " ") || name != strings.ToUpper(name) {
		return false
	}
	return strings.ContainsAny(name[len(name)-1:], "!?") || name == "NV" || name == "N/D" || name == "N/B"
}

// isQuantity reports whether s, which has a digit, is a number but for signs around
// it or a short unit after it. Names such as 7b, #12 and run4 are not.
func isQuantity(s string) bool {
	first, last := strings.IndexFunc(s, unicode.IsDigit), strings.LastIndexFunc(s, unicode.IsDigit)
	if s[0] == '#' {
		return false
	}
	if s[last] >= utf8.RuneSelf { // digits of another script
		return !strings.ContainsFunc(s, unicode.IsLetter)
	}
	before, number, after := s[:first], s[first:last+1], s[last+1:]
	if _, form := Number(number, 0); form == 0 {
		// 1e999 is a number too, only out of range.
		v, _ := strconv.ParseFloat(s, 64)
		return math.IsInf(v, 0)
	}
	if strings.ContainsFunc(before, unicode.IsLetter) {
		currency := len(before) == 4 && before[3] == ' ' && before == strings.ToUpper(before)
		return currency && after == "" && !Digits(number)
	}
	if !strings.ContainsFunc(after, unicode.IsLetter) {
		return true
	}
	unit, _ := utf8.DecodeRuneInString(after)
	attached := unicode.IsLetter(unit) || unit == '.' || unit == '_' || unit == '-'
	return utf8.RuneCountInString(after) <= 5 && (!attached || unicode.IsLetter(unit) && !Digits(number))
}

// Label returns the name of the class that s spells: a number in its shortest
// form, other text as it is, and "" where there is none.
func Label(s string, mark byte) string {
	s = strings.TrimSpace(s)
	v, form := Number(s, mark)
	switch {
	case form == 0 && (s == "?" || strings.EqualFold(s, "nan")):
		return ""
	case form == 0:
		return strings.Clone(norm.NFC.String(s))
	case v == 0:
		return "0"
	case math.Abs(v) >= 1<<53 && Digits(strings.TrimPrefix(s, "-")):
		return strings.Clone(strings.TrimLeft(s, "0")) // v has lost digits
	case math.Abs(v) < 1e-4 || math.Abs(v) >= 1e21:
		return strconv.FormatFloat(v, 'g', -1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// Quote returns s for a message: in quotes, printable, and not too long.
func Quote(s string) string {
	const most = 40
	if runes := []rune(s[:min(len(s), 5*most)]); len(runes) > most {
		s = string(runes[:most]) + "…"
	}
	quoted := strconv.Quote(s)
	return "'" + strings.ReplaceAll(quoted[1:len(quoted)-1], `\"`, `"`) + "'"
}

// List names the first few of some things for a message, and counts the rest.
func List[E any](things []E, name func(E) string) string {
	const most = 6
	var names []string
	for _, thing := range things[:min(len(things), most)] {
		names = append(names, name(thing))
	}
	if len(things) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), len(things)-most)
	}
	return strings.Join(names, ", ")
}
