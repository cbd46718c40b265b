package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/base/testkit"
)

// A call is what one run of the command gave.
type call struct {
	status         int
	stdout, stderr string
}

func try(t *testing.T, line string) call {
	t.Helper()
	var stdout, stderr bytes.Buffer
	status := run(t.Context(), append([]string{}, strings.Fields(line)...), &stdout, &stderr)
	return call{status, stdout.String(), stderr.String()}
}

func succeed(t *testing.T, line string) call {
	t.Helper()
	c := try(t, line)
	if c.status != 0 {
		t.Fatalf("simdist %s: status %d\n%s", line, c.status, c.stderr)
	}
	return c
}

// decode runs the line with --json.
func decode[R any](t *testing.T, line string) (r R) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, line+" --json").stdout), &r); err != nil {
		t.Fatalf("simdist %s: %v", line, err)
	}
	return r
}

func mention(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("/%s/ is not in:\n%s", pattern, text)
		}
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !testkit.Near(got, want, tolerance, tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func save(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// loadNPY reads a float64 array without the help of package dataset.
func loadNPY(t *testing.T, path string) (shape string, values []float64) {
	t.Helper()
	header, data, _ := strings.Cut(load(t, path)[10:], "\n")
	values = make([]float64, len(data)/8)
	if _, err := binary.Decode([]byte(data), binary.LittleEndian, values); err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer(" ", "", ",", "x").Replace(strings.TrimRight(regexp.MustCompile(`\((.*)\)`).FindStringSubmatch(header)[1], ", ")), values
}

func savePNG(t *testing.T, path string, rows, columns int, level func(y, x int) uint8) {
	t.Helper()
	img := image.NewGray(image.Rect(0, 0, columns, rows))
	for i := range img.Pix {
		img.Pix[i] = level(i/columns, i%columns)
	}
	var b bytes.Buffer
	if err := png.Encode(&b, img); err != nil {
		t.Fatal(err)
	}
	save(t, path, b.String())
}

func column(values []float64) string { return app.Join(values, "\n", app.Exact) + "\n" }

// fixtures moves the test to a new folder with a small input of each kind.
func fixtures(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range map[string]string{
		"zero.csv":    "0\n0\n0\n0\n",
		"impulse.csv": "0\n1\n0\n0\n",
		"ramp.csv":    "1\n2\n2\n4\n",
		"short.csv":   "1\n2\n4\n",
		"gap.csv":     "1\nNaN\n2\n4\n",
		"train.csv":   "label,u,v\nlow,0,0\nlow,0,1\nhigh,6,8\nhigh,6,10\nhigh,6,11\n",
		"test.csv":    "label,u,v\nlow,3,0\nhigh,6,7\nhigh,1,1\n",
		"bare.csv":    "u,v\n3,0\n6,7\n",
	} {
		save(t, path, content)
	}
	rng := testkit.Rand(1)
	for i := range 4 {
		savePNG(t, fmt.Sprintf("stripes/across/%d.png", i), 8, 6, func(y, _ int) uint8 { return uint8(y/2%2*150 + rng.IntN(40)) })
		savePNG(t, fmt.Sprintf("stripes/down/%d.png", i), 8, 6, func(_, x int) uint8 { return uint8(x/3*150 + rng.IntN(40)) })
	}
	other := testkit.Rand(2) // More of each class, which equal none of those.
	for i := range 2 {
		savePNG(t, fmt.Sprintf("unseen/across/%d.png", i), 8, 6, func(y, _ int) uint8 { return uint8(y/2%2*150 + other.IntN(40)) })
		savePNG(t, fmt.Sprintf("unseen/down/%d.png", i), 8, 6, func(_, x int) uint8 { return uint8(x/3*150 + other.IntN(40)) })
	}
	savePNG(t, "wide.png", 5, 9, func(y, x int) uint8 { return uint8(y * x) })

	// Two noisy series, far apart but for a stretch of 40 that they share.
	a, b := testkit.Normal[float64](rng, 200), testkit.Normal[float64](rng, 200)
	for i := range a {
		a[i], b[i] = a[i]+20, b[i]-20
	}
	for i := range 40 {
		a[30+i] = 5 * math.Sin(float64(i*i)/50)
		b[120+i] = a[30+i]
	}
	save(t, "a.csv", column(a))
	save(t, "b.csv", column(b))
}

func TestRefusals(t *testing.T) {
	fixtures(t)
	succeed(t, "learn stripes --metric tdml -o tdml.json")
	succeed(t, "learn stripes --resize 4x3 -o small.json")
	save(t, "later.json", `{"format": 7}`)
	save(t, "ragged/x/1.csv", "1\n2\n3\n")
	save(t, "ragged/y/2.csv", "1\n2\n3\n4\n")
	save(t, "holed.csv", "label,u,v\nlow,1,2\nlow,,2\n")
	for _, c := range []struct {
		line     string
		status   int
		patterns string
	}{
		{"dits a b", 2, "dits dist"},
		{"classify no.csv no.csv --labels none", 2, `--labels\snone`},
		{"dist no.csv no.csv --resize 2x3 --sigma 1,2,3", 2, "sigma resize"},
		{"dist zero.csv", 2, `1\sargument dist\sITEM\sITEM`},
		{"dist no.csv no.csv --nothing", 2, "--nothing"},
		{"dist no.csv no.csv --metric imad", 2, "imad imed mpdist"},
		{"dist no.csv no.csv --sigma 0", 2, "sigma"},
		{"dist no.csv no.csv --sigma wide", 2, "sigma wide"},
		{"dist no.csv no.csv --decay 0.5", 2, "decay imed"},
		{"dist no.csv no.csv --metric mmd --alpha 0.5", 2, "alpha mmd"},
		{"dist no.csv no.csv --metric kdiff --window 4x0", 2, "window"},
		{"dist no.csv no.csv --metric dtw --band -1", 2, "band"},
		{"dist no.csv no.csv --threads -1", 2, "threads"},
		{"dist no.csv no.csv --channels middle", 2, "first last"},
		{"dist no.csv no.csv --metric tdml", 2, "learn --model"},
		{"dist no.csv no.csv --tune", 2, "--tune learn"},
		{"dist no.csv no.csv --model tdml.json --sigma 2", 2, "--model --sigma"},
		{"matrix train.csv", 2, "-o"},
		{"matrix train.csv -o d.xls", 2, `\.npy \.svg`},
		{"cluster train.csv", 2, "-k"},
		{"classify train.csv test.csv -k 0", 2, "-k"},
		{"learn stripes -o m.json --plot p.png", 2, "--plot tdml"},
		{"learn stripes --metric tdml -o m.png --plot m.png", 2, `m\.png two`},
		{"transform ramp.csv --metric dtw -o t.npy", 2, "dtw imed"},
		{"transform ramp.csv --method template --inverse -o t.npy", 2, "template inverse"},
		{"transform wide.png --model tdml.json --inverse -o t.npy", 2, "tdml inverse"},
		{"transform ramp.csv -o t.doc", 2, `\.npz`},
		{"compare stripes", 2, "--metrics"},
		{"compare stripes --metrics ed,imed --window 3", 2, "window"},
		{"compare stripes --metrics ed --train-size 4 --train-per-class 2", 2, "--train-size --train-per-class"},
		{"compare stripes --metrics ed --task cluster -k 3", 2, "-k cluster"},
		{"compare stripes --metrics ed,dtw --classifier ridge", 2, "ridge dtw"},
		{"compare stripes --metrics ed --task cluster --classifier nn", 2, "--classifier cluster"},
		{"compare stripes --metrics dtw --weights ramp.csv", 2, "--weights"},
		{"explain a.csv b.csv --metric xnz", 2, "xnz"},
		{"classify no.csv no.csv --classifier ridge --metric kdiff", 2, "ridge kdiff"},
		{"classify no.csv no.csv --classifier ridge -k 3", 2, "ridge neighbours"},
		{"dist no.csv no.csv --metric dtw --weights no.csv", 2, "dtw --weights"},
		{"dist no.csv no.csv --metric mmd --witness relative", 2, "mmd witness"},
		{"dist no.csv no.csv --metric mmd --stride 0", 2, "--stride"},
		{"cluster train.csv -k many", 2, "-k auto"},

		{"dist zero.csv no.csv", 1, `no\.csv`},
		{"dist ramp.csv short.csv", 1, `short\.csv 3 --resize\s4`},
		{"dist ramp.csv gap.csv", 1, `gap\.csv missing mpdist`},
		{"dist gap.csv ramp.csv --metric kdiff --window 3", 1, `gap\.csv --window`},
		{"dist ramp.csv short.csv --metric mmd --window 4", 1, `short\.csv 4 3`},
		{"dist ramp.csv ramp.csv --model later.json", 1, `later\.json 7`},
		{"dist wide.png wide.png --model tdml.json", 1, `wide\.png 5x9 tdml\.json --resize\s8x6`},
		{"dist wide.png wide.png --model small.json --resize 2x2", 1, "4x3 2x2"},
		{"classify train.csv holed.csv", 1, `holed\.csv missing`},
		{"classify train.csv test.csv -k 6", 1, `6 5\sitems`},
		{"cluster train.csv -k 6", 1, `6 5\sitems`},
		{"matrix ragged -o d.npy", 1, `2\.csv --resize`},
		{"matrix train.csv -o nowhere/d.npy", 1, "nowhere"},
		{"compare stripes --metrics ed,mpdist --window 7", 1, `0\.png --window`},
		{"learn ragged --metric tdml --resize 3 -o m.json", 1, "ragged class"},
		{"transform stripes -o one.png", 1, `8\sitems folder`},
		{"transform ramp.csv -o t.png", 1, `ramp\.csv \.npy`},
	} {
		t.Run(c.line, func(t *testing.T) {
			got := try(t, c.line)
			if got.status != c.status || got.stdout != "" {
				t.Errorf("status %d and output %q, want %d and none\n%s", got.status, got.stdout, c.status, got.stderr)
			}
			_, message, _ := strings.Cut(got.stderr, "simdist: ")
			mention(t, message, strings.Fields(c.patterns)...)
		})
	}
}

func TestNotesAndWarnings(t *testing.T) {
	fixtures(t)
	save(t, "other.csv", "label,u,v\nodd,3,0\n")
	for line, patterns := range map[string]string{
		"classify train.csv test.csv":                                 `train\.csv:\s5 test\.csv:\s3 imed\s--sigma\s1`,
		"matrix stripes -o stripes/all.npy":                           `warning:.*input\sfolder`,
		"classify train.csv other.csv":                                `warning:.*"odd"`,
		"classify train.csv test.csv --metric ed --tune":              `note:\s--tune`,
		"nearest train.csv test.csv -k 9":                             `note:.*9.*5`,
		"cluster stripes -k 2 --metric tdml":                          `warning:.*labels`,
		"dist a.csv b.csv --metric kdiff --bandwidth 1e-6":            `warning:.*narrow`,
		"dist a.csv b.csv --metric mmd --bandwidth 1e9":               `warning:.*wide`,
		"dist a.csv ramp.csv --metric kdiff --window 2 --bandwidth 9": `note:.*mpdist`,
	} {
		mention(t, succeed(t, line).stderr, strings.Fields(patterns)...)
		_ = os.Remove("stripes/all.npy")
		if c := succeed(t, line+" --quiet"); c.stderr != "" || c.stdout == "" {
			t.Errorf("simdist %s --quiet printed %q and %q", line, c.stdout, c.stderr)
		}
	}
	if c := succeed(t, "matrix stripes --metric kdiff -o d.csv"); strings.Contains(c.stderr, "warning") || strings.Contains(c.stderr, "note") {
		t.Errorf("the defaults draw a remark:\n%s", c.stderr)
	}
}
