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
