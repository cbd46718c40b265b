package dataset_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
)

func oneOf[E any](rng *rand.Rand, choices ...E) E { return choices[rng.IntN(len(choices))] }

// randomCells returns a table with a random choice of header, index and number
// format, and the values in it.
func randomCells(rng *rand.Rand, mark string) (cells [][]string, values []float64) {
	rows, columns := 2+rng.IntN(12), 1+rng.IntN(4)
	header := oneOf(rng, nil, []string{"in", "flow rate", "T (°C)", "x2"}, []string{"0", "1", "2", "3"})
	if header != nil && (header[0] != "0" || columns > 1) {
		cells = append(cells, slices.Clone(header[:columns]))
	}
	format, digits := oneOf[byte](rng, 'f', 'e'), oneOf(rng, 1, 2, 4, -1)
	for range rows {
		var row []string
		for range columns {
			text := strconv.FormatFloat(rng.NormFloat64()*oneOf(rng, 1.0, 50, 5000), format, digits, 64)
			v, _ := strconv.ParseFloat(text, 64)
			row, values = append(row, strings.Replace(text, ".", mark, 1)), append(values, v)
		}
		cells = append(cells, row)
	}
	top := len(cells) - rows
	layout := oneOf(rng, "", "", "count", time.DateOnly, time.DateTime, "02.01.2006", "1/2/2006 3:04 PM", "Jan 2, 2006")
	for i := range cells {
		switch {
		case layout == "" || layout == "count" && top == 0:
		case i < top:
			cells[i] = slices.Insert(cells[i], 0, oneOf(rng, "", "Date", "time"))
		case layout == "count":
			cells[i] = slices.Insert(cells[i], 0, strconv.Itoa(i-top))
		default:
			cells[i] = slices.Insert(cells[i], 0, time.Date(2024, 2, 24+i, 0, 0, 0, 0, time.UTC).Format(layout))
		}
	}
	return cells, values
}

// randomText saves cells with a random choice of title, quotes, padding and
// line ending.
func randomText(rng *rand.Rand, cells [][]string, separator string) string {
	empty := oneOf(rng, "", strings.Repeat(separator, len(cells[0])-1))
	lines := oneOf(rng, nil, nil, []string{empty}, []string{"# saved on 1.3.2024, by hand"},
		[]string{"Pump 4 export" + empty}, []string{"Pump 4 export" + empty, "Exported 2024-03-01" + empty, empty})
	quote, padding, end := rng.IntN(4) == 0, oneOf(rng, "", "", " "), oneOf(rng, "", "", separator)
	for _, row := range cells {
		row = slices.Clone(row)
		for i, text := range row {
			if quote || text == "" && separator == " " || strings.Contains(text, separator) {
				row[i] = `"` + text + `"`
			}
		}
		lines = append(lines, strings.Join(row, separator+padding)+end)
	}
	lines = append(lines, oneOf(rng, nil, []string{""}, []string{empty, empty, ""})...)
	return oneOf(rng, "", "\ufeff") + strings.Join(lines, oneOf(rng, "\n", "\r\n"))
}

// A readBack saves the cells as they then are, and returns what is read and the text.
type readBack func(dataset.Role) (set, string, error)

// eachMixture calls f with random tables.
func eachMixture(t *testing.T, f func(rng *rand.Rand, cells [][]string, values []float64, read readBack)) {
	rng, dir := testkit.Rand(1), t.TempDir()
	for range 800 {
		separator, mark := oneOf(rng, ",", ";", "\t", " "), oneOf(rng, ".", ",")
		cells, values := randomCells(rng, mark)
		if separator != "," && mark == "," && len(cells[0]) == 1 && cells[0][0] != "in" {
			continue // one bare column of decimal commas is ambiguous
		}
		f(rng, cells, values, func(role dataset.Role) (set, string, error) {
			text := randomText(rng, cells, separator)
			sets, err := try(t, options{}, role, save(t, dir, "table.csv", text))
			if err != nil {
				return set{}, text, err
			}
			return sets[0], text, nil
		})
	}
}

// Habits combine: any mixture of them must give the values that were saved.
func TestMixedHabits(t *testing.T) {
	eachMixture(t, func(rng *rand.Rand, cells [][]string, want []float64, read readBack) {
		if last := cells[len(cells)-1]; rng.IntN(2) == 0 {
			last[len(last)-1], want[len(want)-1] = "NA", math.NaN()
		}
		s, text, err := read(dataset.AsItem)
		if err != nil {
			t.Errorf("%q: %v", text, err)
		} else if fmt.Sprint(s.Items[0].Data) != fmt.Sprint(want) {
			t.Errorf("%q: got %s (%s), want %v", text, show(s), s.Summary, want)
		}
	})
}

func TestMixedHabitsWithLabels(t *testing.T) {
	eachMixture(t, func(rng *rand.Rand, cells [][]string, values []float64, read readBack) {
		if !slices.Contains(cells[0], "in") {
			return
		}
		classes, place := oneOf(rng, []string{"1", "2"}, []string{"big cat", "dog, 2"}), oneOf(rng, len(cells[0]), slices.Index(cells[0], "in"))
		var want set
		for i := range cells {
			label := "Label"
			if i > 0 {
				n := len(values) / (len(cells) - 1)
				label = oneOf(rng, classes...)
				want.Labels, want.Items = append(want.Labels, label), append(want.Items, grid.Series(values[(i-1)*n:i*n]))
			}
			cells[i] = slices.Insert(cells[i], place, label)
		}
		if s, text, err := read(dataset.AsLabeledSet); err != nil || show(s) != show(want) {
			t.Errorf("%q: got %s, %v; want %s", text, show(s), err, show(want))
		}
	})
}

// Below the first line, a word among the values is always an error.
func TestMixedHabitsWithAWord(t *testing.T) {
	eachMixture(t, func(rng *rand.Rand, cells [][]string, _ []float64, read readBack) {
		if len(cells) < 4 {
			return
		}
		row := cells[1+rng.IntN(len(cells)-1)]
		row[len(row)-1] = "broken"
		if s, text, err := read(dataset.AsItem); err == nil || !strings.Contains(err.Error(), "'broken'") {
			t.Errorf("%q: got %s, %v", text, show(s), err)
		}
	})
}
