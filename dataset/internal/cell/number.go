// Package cell says what one cell of a text file means: a number, a date, a
// label, a missing value or a word.
package cell

import (
	"math"
	"strconv"
	"strings"
)

// Forms is a set of ways to spell a number. The forms found in a whole file
// tell which mark is its decimal one.
type Forms uint8

// The forms. Each one with a comma lies just above its twin with a point.
const (
	Point        Forms = 1 << iota // 46.3
	Comma                          // 46,3
	MaybePoint                     // 1.234, where the point may mark thousands
	MaybeComma                     // 1,234
	GroupedPoint                   // 1,234.5 or 1,234,567
	GroupedComma                   // 1.234,5 or 1.234.567
	Integer                        // 46
)

// With returns the form that corresponds to f, which has a point, for mark.
func (f Forms) With(mark byte) Forms {
	if mark == ',' {
		return f << 1
	}
	return f
}

// Other returns the decimal mark that mark is not.
func Other(mark byte) byte { return '.' + ',' - mark }

// Number returns the value of s and its form, or no form if it is no finite
// number. The decimal mark is '.' or ','; with 0, a lone one of either is.
func Number(s string, mark byte) (float64, Forms) {
	// Up to 15 digits and a power of ten are exact, so one division rounds right.
	const exactDigits = 15
	digits := s
	if s != "" && s[0] == '-' {
		digits = s[1:]
	}
	if digits == "" || len(digits) > exactDigits {
		return spelledNumber(s, mark)
	}
	mantissa, at := int64(0), -1
	for i := range len(digits) {
		switch c := digits[i]; {
		case c-'0' <= 9:
			mantissa = 10*mantissa + int64(c-'0')
		case at < 0 && (c == '.' || c == ',') && c != Other(mark) && len(digits) > 1:
			at = i
		default:
			return spelledNumber(s, mark)
		}
	}
	v, form := float64(mantissa), Integer
	if at >= 0 {
		v, form = v/math.Pow10(len(digits)-1-at), loneMark(digits, at)
	}
	if len(digits) < len(s) {
		v = -v
	}
	return v, form
}

// loneMark returns the form of unsigned digits with one mark, at the index at.
func loneMark(digits string, at int) Forms {
	if len(digits)-at == 4 && at >= 1 && at <= 3 && digits[0] != '0' && Digits(digits[at+1:]) {
		return MaybePoint.With(digits[at])
	}
	return Point.With(digits[at])
}

// spelledNumber is Number for long mantissas, exponents and grouped digits.
func spelledNumber(s string, mark byte) (float64, Forms) {
	sign, body := 1.0, s
	for _, prefix := range [...]string{"-", "+", "\u2212"} {
		if rest, ok := strings.CutPrefix(s, prefix); ok {
			if body = rest; prefix != "+" {
				sign = -1
			}
		}
	}
	marks, last, plain, ok := survey(body)
	if !ok {
		return 0, 0
	}
	form := Integer
	switch {
	case plain && marks == 0:
	case plain && marks == 1 && body[last] != Other(mark):
		if form = loneMark(body, last); body[last] == ',' {
			body = body[:last] + "." + body[last+1:]
		}
	default:
		if body, form = ungroup(body, mark); form == 0 {
			return 0, 0
		}
	}
	v, err := strconv.ParseFloat(body, 64)
	if err != nil {
		return 0, 0
	}
	return sign * v, form
}

// survey counts the points and commas in an unsigned number and finds the last.
// A plain one has no other group marks, and no exponent in Fortran's spelling.
func survey(s string) (marks, last int, plain, ok bool) {
	if s == "" || s[0]-'0' > 9 && s[0] != '.' && s[0] != ',' {
		return 0, 0, false, false
	}
	plain = true
	for i := range len(s) {
		switch c := s[i]; {
		case c-'0' <= 9, c|0x20 == 'e':
		case c == '.', c == ',':
			marks, last = marks+1, i
		case c == '+', c == '-':
			if before := s[i-1] | 0x20; before != 'e' && before != 'd' {
				return 0, 0, false, false
			}
		case c == ' ', c == '\'', c >= 0x80, c|0x20 == 'd' && marks == 1:
			plain = false
		default:
			return 0, 0, false, false
		}
	}
	return marks, last, plain, true
}

var plainSpelling = strings.NewReplacer("'", " ", "\u2019", " ", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "D", "e", "d", "e")

// ungroup respells an unsigned number for strconv, if its groups are regular.
func ungroup(s string, mark byte) (string, Forms) {
	s = plainSpelling.Replace(s)
	if mark == 0 {
		mark = '.'
		if last := strings.LastIndexAny(s, ".,"); last >= 0 {
			if mark = s[last]; strings.IndexByte(s, mark) < last {
				mark = Other(mark) // a decimal mark comes only once
			}
		}
	}
	whole, fraction, marked := strings.Cut(s, string(mark))
	separator, form := " ", Integer
	if marked {
		form = Point.With(mark)
	}
	if strings.IndexByte(whole, Other(mark)) >= 0 {
		separator, form = string(Other(mark)), GroupedPoint.With(mark)
	}
	groups := strings.Split(whole, separator)
	for i, group := range groups {
		regular := len(group) == 3 ||
			i == 0 && (len(group) < 3 || len(groups) == 1) ||
			i < len(groups)-1 && len(group) == 2 && separator == "," // lakhs and crores
		if !regular || !Digits(group) || len(groups) > 1 && whole[0] == '0' {
			return "", 0
		}
	}
	return strings.Join(groups, "") + "." + fraction, form
}

// Digits reports whether s is one or more decimal digits.
func Digits(s string) bool {
	for i := range len(s) {
		if s[i]-'0' > 9 {
			return false
		}
	}
	return s != ""
}
