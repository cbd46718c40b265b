package table

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
)

// headed returns the column with a heading, or noColumn. The layout may be nil.
func (l *Layout) headed(heading string) int {
	if l == nil || heading == "" {
		return noColumn
	}
	return slices.IndexFunc(l.headings[:min(len(l.headings), len(l.roles))], func(other string) bool { return strings.EqualFold(heading, other) })
}

// findHoles records the columns that are skipped for having no values.
func (d *decider) findHoles() {
	for column, role := range d.roles {
		place, used := slices.BinarySearch(d.values, column)
		if !used && (role == valueRole || role == emptyRole && (d.heading(column) != "" || 0 < place && place < len(d.values))) {
			d.holes = append(d.holes, column)
		}
	}
}

// places returns, for the headings and for each row of the header, where each
// name stands among the values. A name that stands twice is left out.
func (l *Layout) places() (all []map[string]int) {
	if l.form == noHeader || l.form == numberedHeader {
		return nil
	}
	for _, names := range append([][]string{l.headings}, l.names...) {
		places, counts := map[string]int{}, map[string]int{}
		for place, column := range l.values {
			if column < len(names) && names[column] != "" {
				name := strings.ToLower(names[column])
				if places[name], counts[name] = place, counts[name]+1; counts[name] > 1 {
					delete(places, name)
				}
			}
		}
		all = append(all, places)
	}
	return all
}

// matchFirst puts the values in the order of the first table's if the two have
// the same headings, and refuses tables whose unlike columns would meet.
func (d *decider) matchFirst() error {
	first := d.First
	if first == nil || d.items == byColumn || first.items == byColumn {
		return nil
	}
	same, moved, theirRows, ourRows := false, noColumn, first.places(), d.places()
	for _, ours := range ourRows {
		for _, theirs := range theirRows {
			ordered, shared := make([]int, len(first.values)), 0
			for name, place := range ours {
				if other, ok := theirs[name]; ok {
					if ordered[other], shared = d.values[place], shared+1; other != place {
						moved = max(moved, d.values[place])
					}
				}
			}
			if shared == len(d.values) && shared == len(first.values) {
				if same = same || slices.Equal(ordered, d.values); !slices.Equal(ordered, d.values) && d.Columns == nil {
					d.values = ordered
					return nil
				}
			}
		}
	}
	switch {
	case same && moved == noColumn:
	case d.Columns == nil && d.items != byRow && first.items != byRow && d.lacksOthers():
		return fmt.Errorf("the first table lacks the values of %s, and this one of %s, so unlike columns would be compared: pick those that both have with --columns",
			first.holePhrase(), d.holePhrase())
	case d.Columns == nil && moved != noColumn:
		return fmt.Errorf("%s stands elsewhere among the values of the first table, which are in %s: pick those that both have with --columns",
			d.phrase(moved), first.phrase(first.values...))
	case ourRows != nil && theirRows != nil && len(d.values) == len(first.values) && (len(d.values) > 1 || d.Columns != nil):
		d.notef("the headings are not those of the first table, so the values in %s are matched by position", d.phrase(d.values...))
	}
	return nil
}

// lacksOthers reports whether one table lacks values that the other has: by
// their headings, or else by where the holes lie among the values.
func (d *decider) lacksOthers() bool {
	var places [2][]int
	for i, pair := range [2][2]*Layout{{&d.Layout, d.First}, {d.First, &d.Layout}} {
		l, other := pair[0], pair[1]
		for _, hole := range firstFew(l.holes) {
			if slices.Contains(other.values, other.headed(l.heading(hole))) {
				return true
			}
			place, _ := slices.BinarySearch(l.values, hole)
			places[i] = append(places[i], place)
		}
	}
	return places[0] != nil && places[1] != nil && !slices.Equal(places[0], places[1])
}

func (l *Layout) holePhrase() string {
	if l.holes == nil {
		return "none"
	}
	return l.phrase(l.holes...)
}

// followLabels finds the labels of a later table, given the column that the
// options name, if any. It has none if it is narrower by just that column, unless
// the cells there are plainly the first table's labels.
func (d *decider) followLabels(asked int) int {
	first, label, width := d.First, asked, len(d.rowValues())
	if label == noColumn {
		label = d.labelAt(first.labelPlace)
		if label != noColumn && d.form == namedHeader && (first.form == namedHeader || d.kind(label) == cell.Numeric && width != first.width+1) {
			if label = noColumn; width == first.width+1 {
				d.notef("no column is headed as the labels of the first table are; if one holds labels, name it with --labels")
			}
		}
	}
	narrower := width == first.width
	if label != noColumn && d.roles[label] == valueRole && (narrower || first.ragged) {
		seen, known, strange := map[string]bool{}, 0, 0
		for _, text := range d.texts(label) {
			if class := cell.Label(text, d.decimal); first.classes[class] {
				seen[class], known = true, known+1
			} else {
				strange++
			}
		}
		plain := strange == 0 && (first.ragged || d.form == noHeader && (len(seen) > 1 || d.Archive == "TEST"))
		switch {
		case plain, asked != noColumn && known > 0 && !d.hasFractions(label):
		case narrower && known > 0:
			label = noColumn
			d.notef("it is one column narrower than the first table, and is taken to have no labels; name them with --labels if it has")
		case narrower, known == 0 && d.hasFractions(label):
			label = noColumn
		}
	}
	d.lacksLabels = label == noColumn && narrower
	return label
}
