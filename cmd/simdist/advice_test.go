package main

import (
	"strings"
	"testing"
)

func TestTheDefaultsOfOneCallDrawANote(t *testing.T) {
	fixtures(t)
	succeed(t, "learn stripes --metric mmd --tune=false -o m.json")
	const note = "cannot be compared"
	for line, want := range map[string]string{
		"dist a.csv b.csv --metric kdiff":                          `window and bandwidth .*--bandwidth \d.* --witness relative.*--model`,
		"dist a.csv b.csv --metric mmd --window 9":                 `the bandwidth from`,
		"dist a.csv b.csv --scale":                                 `the scale from.*each --model`,
		"matrix stripes unseen --metric mmd -o d.csv":              `bandwidth`,
		"matrix stripes --metric mmd -o d.csv":                     "",
		"matrix stripes unseen --model m.json -o d.csv":            "",
		"dist a.csv b.csv --metric kdiff --window 9 --bandwidth 3": "",
	} {
		if said := succeed(t, line).stderr; strings.Contains(said, note) != (want != "") {
			t.Errorf("simdist %s says:\n%s", line, said)
		} else {
			mention(t, said, want)
		}
	}
}

func TestDTWWarnsOfAShortFirstAxis(t *testing.T) {
	t.Chdir(t.TempDir())
	saveSeries(t, "aeon.npy", 1, 3, 50)
	saveSeries(t, "steps.npy", 1, 50, 3)
	saveSeries(t, "picture.npy", 1, 30, 40)
	mention(t, succeed(t, "dist aeon.npy aeon.npy --metric dtw").stderr, "warning: dtw .*3 steps.*--channels first")
	for _, line := range []string{"aeon.npy aeon.npy --channels first", "steps.npy steps.npy", "picture.npy picture.npy"} {
		if said := succeed(t, "dist --metric dtw "+line).stderr; strings.Contains(said, "warning") {
			t.Errorf("%s draws a warning:\n%s", line, said)
		}
	}
}

// recordings saves three series of 24 values in set/, and then the given ones.
func recordings(t *testing.T, others map[string]string) {
	t.Chdir(t.TempDir())
	for name, cycle := range map[string]string{"a/1": "1\n5\n2\n", "a/2": "2\n6\n1\n", "b/3": "9\n0\n4\n"} {
		save(t, "set/"+name+".csv", strings.Repeat(cycle, 8))
	}
	for path, content := range others {
		save(t, path, content)
	}
}

func TestAdviceOnWindowsThatDoNotFit(t *testing.T) {
	recordings(t, map[string]string{"short.csv": "1\n5\n2\n7\n", "gaps/1.csv": strings.Repeat("1\n5\n2\nNaN\n3\n8\n", 4)})
	succeed(t, "learn set --metric mmd --window 10 --tune=false -o m.json")
	for line, want := range map[string]string{
		"nearest set short.csv --metric mkmmd": "training items.*--metric mmd with a shorter --window",
		"nearest set gaps --metric mkmmd":      "training items.*--metric mmd with a shorter --window",
		"nearest set short.csv --model m.json": `m\.json is fixed`,
		"nearest set gaps --model m.json":      `m\.json is fixed`,
		"nearest set short.csv":                "--metric mkmmd, kdiff",
		"dist set/a/1.csv short.csv":           "--metric kdiff", // Two items are too few for mkmmd.
	} {
		mention(t, try(t, line).stderr, want)
	}
}

func TestAWarningIsGivenOnce(t *testing.T) {
	recordings(t, map[string]string{"set/b/4.csv": "1\nNaN\n" + strings.Repeat("8\n1\n", 11)})
	said := succeed(t, "compare set --metrics mmd,mpdist --window 3 --splits 1").stderr
	equal(t, "the warnings of gaps", strings.Count(said, "missing values hide"), 1)
}
