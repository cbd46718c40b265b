package app

import (
	"fmt"
	"strconv"
	"strings"
)

// Exact prints the fewest digits that read back as v.
func Exact(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }

// Count returns "1 item" or "3 items".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Enumerate returns "a, b or c".
func Enumerate(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

// Join formats the values, and puts a separator between them.
func Join[E any](values []E, separator string, format func(E) string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = format(v)
	}
	return strings.Join(texts, separator)
}

// Shape returns "28x23".
func Shape(shape []int) string { return Join(shape, "x", strconv.Itoa) }
