package dataset

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/simdist/simdist/grid"
)

// summarize returns the line that says what the source was taken for.
func (s *Set[T]) summarize() string {
	text := s.describeItems()
	if s.Labels != nil {
		classes := map[string]bool{}
		for _, label := range s.Labels {
			classes[label] = true
		}
		text += fmt.Sprintf(", %s from %s", count(len(classes), "class", "classes"), s.labelSource)
	}
	return strings.Join(append([]string{text}, s.details...), "; ")
}

// describeItems returns, say, "30 series of 100 to 128 values with 2 channels".
func (s *Set[T]) describeItems() string {
	bySize := func(a, b grid.Grid[T]) int { return slices.Compare(a.Shape, b.Shape) }
	small, large := slices.MinFunc(s.Items, bySize), slices.MaxFunc(s.Items, bySize)
	size := describe(small.Shape)
	if bySize(small, large) != 0 {
		size += " to " + describe(large.Shape)
	}
	var text string
	switch n := len(s.Items); {
	case s.format == pictureFormat && len(large.Shape) > 2:
		text = fmt.Sprintf("%s of %s", count(n, "stack of pages", "stacks of pages"), size)
	case s.format == pictureFormat:
		text = fmt.Sprintf("%s of %s", count(n, "picture", "pictures"), size)
	case len(small.Shape) > 1 || len(large.Shape) > 1:
		text = fmt.Sprintf("%s of %s", count(n, "array", "arrays"), size)
	case size == "1":
		text = fmt.Sprintf("%d series of 1 value", n)
	default:
		text = fmt.Sprintf("%d series of %s values", n, size)
	}
	if s.Bits > 0 {
		text += fmt.Sprintf(" at %d bits", s.Bits)
	} else if s.rate > 0 {
		text += fmt.Sprintf(" at %d Hz", s.rate)
	}
	byChannels := func(a, b grid.Grid[T]) int { return a.NumChannels() - b.NumChannels() }
	switch fewest, most := slices.MinFunc(s.Items, byChannels).NumChannels(), slices.MaxFunc(s.Items, byChannels).NumChannels(); {
	case fewest < most:
		text += fmt.Sprintf(" with %d to %d channels", fewest, most)
	case most > 1:
		text += fmt.Sprintf(" with %d channels", most)
	}
	return text
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// andOthers names the first of some files, and counts the rest.
func andOthers(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return paths[0] + " and " + count(len(paths)-1, "other file", "other files")
}

// mergeNotes returns the notes on many files, with those that differ only in
// their numbers given once.
func mergeNotes[T grid.Float](parts []Set[T], of func(Set[T]) []string) (notes []string) {
	var keys []string
	paths, first := map[string][]string{}, map[string]string{}
	for _, part := range parts {
		for _, note := range of(part) {
			note = strings.TrimPrefix(note, part.Path)
			key := strings.Join(strings.FieldsFunc(note, unicode.IsDigit), "")
			if paths[key] == nil {
				keys, first[key] = append(keys, key), note
			}
			paths[key] = append(paths[key], part.Path)
		}
	}
	for _, key := range keys {
		note := paths[key][0] + first[key]
		if others := len(paths[key]) - 1; others > 0 {
			note += " (likewise in " + count(others, "other file", "other files") + ")"
		}
		notes = append(notes, note)
	}
	return notes
}
