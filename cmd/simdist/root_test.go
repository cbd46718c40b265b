package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/model"
)

func listing(t *testing.T) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestNoOutputOverwritesAnInput(t *testing.T) {
	fixtures(t)
	succeed(t, "learn stripes -o model.png")
	save(t, "weights.csv", "1\n2\n")
	succeed(t, "transform train.csv --set -o set.npz")
	for line, input := range map[string]string{
		"matrix bare.csv --weights weights.csv -o weights.csv":     "weights.csv",
		"transform set.npz:x -o set.npz":                           "set.npz",
		"matrix train.csv -o ./train.csv":                          "train.csv",
		"matrix train.csv test.csv -o test.csv":                    "test.csv",
		"learn train.csv -o train.csv":                             "train.csv",
		"transform wide.png -o wide.png":                           "wide.png",
		"explain wide.png wide.png -o wide.png":                    "wide.png",
		"cluster stripes -k 2 --plot stripes/down/0.png":           "stripes/down/0.png",
		"dist zero.csv ramp.csv --cpuprofile ramp.csv":             "ramp.csv",
		"explain wide.png wide.png --model model.png -o model.png": "model.png",
	} {
		before := load(t, input)
		if c := try(t, line); c.status == 0 || load(t, input) != before {
			t.Errorf("simdist %s: status %d", line, c.status)
		} else {
			mention(t, c.stderr, "overwrite")
		}
	}
}

func TestNoOutputOverwritesAnInputBehindALink(t *testing.T) {
	fixtures(t)
	save(t, "raw/0.csv", "1\n2\n")
	save(t, "raw/1.csv", "3\n5\n")
	for _, folder := range []string{"folders", "files"} {
		if err := os.Mkdir(folder, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(os.Symlink("../raw", "folders/a"), os.Symlink("../raw/0.csv", "files/0.csv"), os.Link("raw/1.csv", "files/1.csv")); err != nil {
		t.Skip("there are no links here:", err)
	}
	for _, line := range []string{"matrix folders -o folders/a/0.csv", "matrix folders -o raw/1.csv", "matrix files -o raw/0.csv", "matrix files -o raw/1.csv", "cluster files -k 1 --memprofile raw/0.csv"} {
		c := try(t, line)
		mention(t, c.stderr, "overwrite")
		equal(t, "the status and the inputs after "+line, fmt.Sprint(c.status, load(t, "raw/0.csv"), load(t, "raw/1.csv")), "11\n2\n3\n5\n")
	}
}

func TestAnInterruptedRunLeavesNothing(t *testing.T) {
	fixtures(t)
	before := listing(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, line := range []string{"matrix stripes -o d.csv", "learn stripes -o m.json", "transform stripes -o out/", "demo"} {
		var stdout, stderr bytes.Buffer
		equal(t, "the status of "+line, run(ctx, strings.Fields(line), &stdout, &stderr), 1)
		equal(t, "the output of "+line, stdout.String(), "")
		mention(t, stderr.String(), "simdist: interrupted")
	}
	equal(t, "the folder", listing(t), before)
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestAResultThatCannotBePrintedIsAFailure(t *testing.T) {
	for _, args := range [][]string{{"cpu"}, {"cpu", "--json"}} {
		equal(t, "the status", run(t.Context(), args, fullDisk{}, io.Discard), 1)
	}
}

func TestProfiles(t *testing.T) {
	fixtures(t)
	succeed(t, "dist a.csv b.csv --cpuprofile cpu.prof --memprofile mem.prof")
	for _, path := range []string{"cpu.prof", "mem.prof"} {
		if !strings.HasPrefix(load(t, path), "\x1f\x8b") {
			t.Errorf("%s is not gzipped, as a profile is", path)
		}
	}
}

func TestNamesCannotSteerTheTerminal(t *testing.T) {
	var out strings.Builder
	row(&out, "café", "a\tb\x1b[2J")
	equal(t, "the row", out.String(), "café\t"+`"a\tb\x1b[2J"`+"\n")
}

func TestHelp(t *testing.T) {
	mention(t, succeed(t, "--version").stdout, `^simdist version \S+\n$`)
	overview := succeed(t, "--help").stdout
	for _, name := range model.Metrics() {
		mention(t, overview, `\n  `+name+` +\w`)
	}
	for _, cmd := range newRoot(&program{session: app.NewSession(io.Discard)}).Commands() {
		mention(t, overview, `\n  `+cmd.Name()+` +\w`)
		mention(t, succeed(t, "help "+cmd.Name()).stdout, `Examples:\n  simdist `+cmd.Name(), "--json")
	}
}

func TestCompletion(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		mention(t, succeed(t, "completion "+shell).stdout, "__complete")
	}
	mention(t, succeed(t, "__complete dist --metric k").stdout, "(?m)^kdiff$")
	mention(t, succeed(t, "__complete compare --metrics ed,t").stdout, "(?m)^ed,tdml$")
	mention(t, succeed(t, "__complete transform --method t").stdout, "(?m)^template$")
}

func TestWhatMemoryCannotHoldIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("it reads many items")
	}
	t.Chdir(t.TempDir())
	const n = 400_000 // whose pairs take over a terabyte
	save(t, "set.npy", string(dataset.NPYHeader[float32](n, 1))+strings.Repeat("\x00", 4*n))
	mention(t, try(t, "matrix set.npy -o d.png").stderr, `d\.png.* TB of memory.*\.npy`)
	mention(t, try(t, "cluster set.npy -k 2").stderr, ` TB of memory.*sample`)
	mention(t, try(t, "nearest set.npy set.npy -k 400000").stderr, ` TB of memory.*-k`)
}
