// Package cell says what one cell of a text file means: a number, a date, a
// label, a missing value or a word.
package cell

import (
	"encoding/binary"
	"math"
	"math/bits"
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
	v, form, end := Leading(s, mark)
	switch {
	case end == len(s) && form != 0:
		return v, form
	case form != 0 && (s[end] == '-' || s[end] == '/' || s[end] == ':'):
		return 0, 0 // a date
	}
	return spelledNumber(s, mark)
}

// Leading is Number for the start of s, and returns where that number ends. It
// knows only the usual spellings, which it reads in one pass, to the same bits as
// strconv. That nearly halves the time of a whole command on a large table.
func Leading(s string, mark byte) (v float64, form Forms, end int) {
	const mostDigits = 19 // that a uint64 holds
	if s == "" {
		return 0, 0, 0
	}
	sign := 0
	if s[0] == '-' {
		sign = 1
	}
	mantissa, point := appendDigits(0, s, sign)
	whole, decimals := point-sign, 0
	if end, form = point, Integer; end < len(s) && (s[end] == '.' || s[end] == ',') && s[end] != Other(mark) {
		mantissa, end = appendDigits(mantissa, s, point+1)
		decimals, form = end-point-1, Point.With(s[point])
	}
	digits := whole + decimals
	if digits > mostDigits && whole == 1 && s[sign] == '0' {
		digits = len(strings.TrimLeft(s[point+1:end], "0"))
	}
	if e := s[end:]; len(e) >= len("e+00") && e[0]|0x20 == 'e' && (e[1] == '+' || e[1] == '-') && Digits(e[2:4]) {
		power := int(10*(e[2]-'0') + e[3] - '0')
		if end += len("e+00"); e[1] == '+' {
			power = -power
		}
		decimals += power
	} else if decimals == 3 {
		form = loneMark(s[sign:end], whole)
	}
	if whole == 0 || digits > mostDigits || decimals < 0 || decimals >= len(powersOfFive) {
		return 0, 0, 0
	}
	// Signs come at random, so a branch on one would often be mispredicted.
	return math.Float64frombits(math.Float64bits(scaleDown(mantissa, decimals)) | uint64(sign)<<63), form, end
}

// appendDigits extends n by the digits from s[i] on, and returns where they end.
func appendDigits(n uint64, s string, i int) (uint64, int) {
	const ones = 0x0101010101010101
	for ; i+8 <= len(s); i += 8 {
		w := binary.LittleEndian.Uint64([]byte(s[i:i+8])) ^ '0'*ones
		if (w|(w+6*ones))&(0xf0*ones) != 0 {
			break
		}
		// Neighbours join into pairs, fours and then all eight.
		w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
		w = (w*100 + w>>16) & 0x0000ffff0000ffff
		n = n*1e8 + (w*1e4+w>>32)&0xffffffff
	}
	for ; i < len(s) && s[i]-'0' <= 9; i++ {
		n = 10*n + uint64(s[i]-'0')
	}
	return n, i
}

// powersOfFive holds those that fit 63 bits.
var powersOfFive = func() (powers [28]uint64) {
	powers[0] = 1
	for k := range powers[1:] {
		powers[k+1] = 5 * powers[k]
	}
	return powers
}()

// scaleDown returns n / 10ᵏ = n / 5ᵏ · 2⁻ᵏ, correctly rounded.
func scaleDown(n uint64, k int) float64 {
	d := powersOfFive[k]
	if n|d < 1<<53 { // both are exact, so the one division rounds
		return float64(int64(n)) / float64(int64(d)) * powerOfTwo(-k)
	}
	if k == 0 {
		return float64(n)
	}
	// The quotient gets 62 or 63 bits, the last of which records a remainder.
	a, b := bits.LeadingZeros64(n), bits.LeadingZeros64(d)
	q, rest := bits.Div64(n<<a>>2, n<<a<<62, d<<b)
	return float64(int64(q|min(rest, 1))) * powerOfTwo(b-a-62-k)
}

func powerOfTwo(exponent int) float64 { return math.Float64frombits(uint64(1023+exponent) << 52) }

// loneMark returns the form of unsigned digits with one mark, at the index at.
func loneMark(digits string, at int) Forms {
	if len(digits)-at == 4 && at >= 1 && at <= 3 && digits[0] != '0' && Digits(digits[at+1:]) {
		return MaybePoint.With(digits[at])
	}
	return Point.With(digits[at])
}

// spelledNumber is Number for other signs and exponents, and long or grouped digits.
func spelledNumber(s string, mark byte) (float64, Forms) {
	if s == "" || isLetter(s[0]) {
		return 0, 0
	}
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
