package catalog_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/model"
)

func TestEachFieldHasARowOfItsKind(t *testing.T) {
	types := map[catalog.Kind]string{
		catalog.Number: "**float64", catalog.Numbers: "*[]float64", catalog.Count: "**int", catalog.Lengths: "*[]int", catalog.Axes: "*[]int",
		catalog.Word: "**string", catalog.Switch: "**bool", catalog.File: "**model.Weights", catalog.Fitted: "*[]model.Term",
	}
	var p model.Parameters
	for _, row := range catalog.Parameters {
		if got := fmt.Sprintf("%T", row.Field(&p)); got != types[row.Kind] || row.Users() == "" {
			t.Errorf("%s is a %s of the metrics %q, and its kind needs a %s", row.Name, got, row.Users(), types[row.Kind])
		}
	}
	if fields := reflect.TypeOf(p).NumField(); fields != len(catalog.Parameters) {
		t.Errorf("model.Parameters has %d fields, and the table %d rows", fields, len(catalog.Parameters))
	}
	for _, m := range catalog.Metrics {
		for _, name := range slices.Concat(m.Parameters, m.Tuned) {
			if !m.Uses(name) || !slices.ContainsFunc(catalog.Parameters, func(row catalog.Parameter) bool { return row.Name == name }) {
				t.Errorf("%s names %s, which is not a parameter of it", m.Name, name)
			}
		}
	}
}

func TestGridsThatFollowTheSizes(t *testing.T) {
	for _, c := range []struct {
		name  string
		sizes catalog.Sizes
		want  string
	}{
		{"window", catalog.Sizes{Least: []int{81}}, "[[3] [5] [10] [20] [40]]"},
		{"window", catalog.Sizes{Least: []int{5}}, "[[3]]"},
		{"window", catalog.Sizes{Least: []int{2, 12, 41}}, "[[2 3 3] [2 5 5] [2 5 10] [2 5 20]]"},
		{"reach", catalog.Sizes{Median: []float64{100, 32}}, "[[] [75 24] [25 8] [8 3] [3 1]]"},
		{"reach", catalog.Sizes{Median: []float64{10}}, "[[] [8] [3] [1]]"},
		{"band", catalog.Sizes{Greatest: []int{20}}, "[0 1 2 4 20]"},
	} {
		if got := fmt.Sprint(catalog.Grid(c.name, c.sizes)); got != c.want {
			t.Errorf("%s for %+v: got %s, want %s", c.name, c.sizes, got, c.want)
		}
	}
}

func TestChooseClassifier(t *testing.T) {
	for _, c := range []struct {
		metric, asked string
		neighbors     int
		want          string
	}{
		{"imed", "", 0, "nn"},
		{"imed", "ridge", 0, "ridge"},
		{"mkmmd", "", 0, "ridge"},
		{"mkmmd", "", 1, "nn"},
		{"mkmmd", "nn", 0, "nn"},
		{"mmd", "ridge", 3, "the ridge classifier has no neighbours"},
		{"dtw", "ridge", 0, "the ridge classifier needs a distance that gives a kernel, and dtw"},
		{"ed", "svm", 0, `unknown classifier "svm"`},
	} {
		got, err := catalog.Lookup(c.metric).ChooseClassifier(c.asked, c.neighbors)
		if got != c.want && (err == nil || len(c.want) < 10 || !strings.HasPrefix(err.Error(), c.want)) {
			t.Errorf("%+v: got %q (%v)", c, got, err)
		}
	}
}
