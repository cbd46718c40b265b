package dataset_test

import (
	"bytes"
	"testing"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
)

func TestHeadersOfNumbers(t *testing.T) {
	const rows, labeled = "1.5,10,1\n2.25,20,2\n3.5,7,1\n", "1: 1.5 10 | 2: 2.25 20 | 1: 3.5 7"
	runTables(t, dataset.AsSet, []tableCase{
		{name: "pandas and labels", text: "0,1,y\n" + rows, options: options{Labels: "last"}, want: labeled},
		{name: "pandas and named labels", text: "0,1,y\n" + rows, options: options{Labels: "y"}, want: labeled},
		{name: "pandas, an index and labels", text: ",0,1,y\n0,1.5,10,1\n1,2.25,20,2\n2,3.5,7,1\n", options: options{Labels: "y"}, want: labeled},
		{name: "above integers", text: "0,1,y\n5,6,7\n8,9,7\n", want: "5 6 7 | 8 9 7", note: "line 1 counts up from 0"},
		{name: "stations", text: "sensor,101,102\nA,1.5,1\nB,2.5,2\n", want: "101 102 | 1.5 1 | 2.5 2", note: "--header yes"},
	})
	runTables(t, dataset.AsItem, []tableCase{
		{name: "years above dates", text: "when,2020,2021\n2024-01-01,1.5,10\n2024-01-02,2.25,20\n", want: "1.5/10 2.25/20"},
		{name: "pandas with spaces", text: " 0 1\n0 1.5 10\n1 2.25 20\n2 3 7\n", want: "1.5/10 2.25/20 3/7"},
	})
}

func TestRemarksAfterValues(t *testing.T) {
	runTables(t, dataset.AsItem, []tableCase{
		{name: "first row", text: "1.5 10 # first reading, cold\n2.25 20\n3 30\n", want: "1.5/10 2.25/20 3/30"},
		{name: "every row", text: "a,b\n1.5,10 # note\n2.25,20 # note\n", want: "1.5/10 2.25/20"},
		{name: "a mark in a name", text: "a,run,b\n1.5,Run # 5,10\n2.25,Run # 6,20\n", want: "1.5/10 2.25/20"},
		{name: "a mark in an address", text: "a,at,b\n1.5,12 # 4 High St,10\n2.25,High St,20\n3,Low St,30\n", want: "1.5/10 2.25/20 3/30", note: ""},
		{name: "a missing value", text: "1 #N/A 3\n4 5 6\n7 8 9\n", want: "1/NaN/3 4/5/6 7/8/9"},
	})
}

func TestDoubtfulColumnsGetANote(t *testing.T) {
	runTables(t, dataset.AsSet, []tableCase{
		{name: "labels as the index", text: ",a,b\n1,1.5,10\n2,2.5,20\n", options: options{Labels: "first"}, want: "1.5: 10 | 2.5: 20", note: "--labels 1"},
		{name: "an infinity is not padding", text: "1,2,3\n1,2,-Inf\n1,2,NaN\n", want: "1 2 3 | 1 2 -Inf | 1 2"},
	})
}

func TestOneQueryUnderAnyPreparation(t *testing.T) {
	dir := t.TempDir()
	array := func(name string, shape ...int) string {
		var file bytes.Buffer
		if err := dataset.WriteNPY(&file, grid.New[float64](shape, 1)); err != nil {
			t.Fatal(err)
		}
		return save(t, dir, name, file.Bytes())
	}
	save(t, dir, "runs/a/1.csv", "x,y\n1,2\n3,4\n5,6\n")
	for _, c := range []struct {
		set, query string
		options    options
		want       string
	}{
		{array("series.npy", 6, 30), array("one.npy", 30), options{Resize: []int{10}}, "10"},
		{array("series.npy", 6, 30), array("one.npy", 30), options{Shape: []int{5, 6}}, "5x6"},
		{array("images.npy", 6, 8, 8), array("image.npy", 8, 8), options{Resize: []int{4, 4}}, "4x4"},
		{dir + "/runs", dir + "/runs/a/1.csv", options{}, "3 with 2 channels"},
		{dir + "/runs", dir + "/runs/a/1.csv", options{Gray: true, Resize: []int{4}}, "4"},
		{array("series.npy", 6, 30), save(t, dir, "gap.csv", "1\n2\nNaN\n4\n"), options{}, "4"},
	} {
		if got := read(t, c.options, dataset.AsSet, c.set, c.query)[1]; len(got.Items) != 1 || got.Items[0].Describe() != c.want {
			t.Errorf("%s with %+v is %s, want one item of %s", c.query, c.options, got.Summary, c.want)
		}
	}
}
