package model_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tdml"
)

// format1 is what testdata/distances.py prints. Neither these numbers nor the
// files may ever change.
var format1 = map[string]float64{
	"dtw":    0.9153223734359128,
	"ed":     3.337198056935423,
	"ged":    27.64906496066284,
	"imed":   9.284558708498407,
	"kdiff":  0.012889574347059424,
	"mmd":    0.10033839948669608,
	"mpdist": 1.9929823616316353,
	"tdml":   2.4375248925613446,
	"xnz":    1.1543944397326995,
}

func kept(tb testing.TB, metric string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "format1", metric+".json"))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// apply returns a model's distance between the two items of distances.py.
func apply[T grid.Float](m model.Model) (float64, error) {
	items := []grid.Grid[T]{grid.New[T]([]int{12, 10}, 2), grid.New[T]([]int{12, 10}, 2)}
	for k, item := range items {
		for i := range item.Data {
			x := float64(i)
			item.Data[i] = T(math.Sin(0.37*x*x+float64(2*k))*float64(1+i%2) + 0.01*x)
		}
	}
	items, err := model.Prepare(m.Preparation, items)
	if err != nil {
		return 0, err
	}
	d, err := model.NewDistance[T](m, 0)
	if err != nil {
		return 0, err
	}
	return d.Distance(items[0], items[1])
}

func checkDistance[T grid.Float](t *testing.T, m model.Model, want float64) {
	t.Helper()
	if got, err := apply[T](m); err != nil || !testkit.Near(got, want, testkit.Tolerance[T](), 0) {
		t.Errorf("in %T the distance is %v (%v), want %v", T(0), got, err, want)
	}
}

func written(t *testing.T, m model.Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestFormat1(t *testing.T) {
	for _, name := range model.Metrics() {
		t.Run(name, func(t *testing.T) {
			m, err := model.Read(bytes.NewReader(kept(t, name)))
			if err != nil {
				t.Fatal(err)
			}
			checkDistance[float64](t, m, format1[name])
			checkDistance[float32](t, m, format1[name])
			if got := written(t, m); name != "kdiff" && !bytes.Equal(got, kept(t, name)) {
				t.Errorf("it is written back as\n%s", got)
			}
		})
	}
}

func TestRoundTripKeepsEveryBit(t *testing.T) {
	rng := testkit.Rand(1)
	weights := make([]float64, 2001)
	weights[0] = math.SmallestNonzeroFloat64
	for k := 1; k <= len(weights)/2; k++ {
		weights[k] = math.Ldexp(rng.Float64(), rng.IntN(1100)-1050)
		weights[len(weights)-k] = weights[k]
	}
	m := model.Model{
		Metric:      "tdml",
		Parameters:  model.Parameters{Rule: new("fisher"), Shrink: new(0.0)},
		Preparation: model.Preparation{Scale: true, Deviations: []float64{math.Pi, math.MaxFloat64}},
		Spectrum:    &tdml.Spectrum{Shape: []int{len(weights)}, Channels: 2, Weights: weights, J0: 1.0 / 3},
	}
	got, err := model.Read(bytes.NewReader(written(t, m)))
	if err != nil || !reflect.DeepEqual(got, m) {
		t.Errorf("the model has changed (%v)", err)
	}
}

func TestFileFromAWindowsEditor(t *testing.T) {
	m, err := model.Read(strings.NewReader("\ufeff" + strings.ReplaceAll(string(kept(t, "ged")), "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	checkDistance[float64](t, m, format1["ged"])
}

func TestCutFilesAreRefused(t *testing.T) {
	whole := bytes.TrimSpace(kept(t, "tdml"))
	for n := 1; n < len(whole); n++ {
		if _, err := model.Read(bytes.NewReader(whole[:n])); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("the first %d bytes: %v", n, err)
		}
	}
}

const head = `{"format": 1, "metric": `

// nonsense maps a file to a pattern that its error must match.
var nonsense = map[string]string{
	``:                                "empty",
	"\x93NUMPY":                       "not a model",
	`[1, 2]`:                          `no "format"`,
	`{"metric": "ed"}`:                `no "format"`,
	`{"format": 999}`:                 "format 999.*newer",
	`{"metric": [], "format": 3}`:     "format 3.*newer",
	`{"format": 0, "metric": "ed"}`:   "from 1 to 2 is expected",
	`{"format": "1", "metric": "ed"}`: "from 1 to 2 is expected",
	`{"format": 1}`:                   "unknown metric",
	head + `"imad"}`:                  `"imad".*imed`,
	head + `"ed"} {}`:                 "follows",
	head + `"ed", "colour": 1}`:       `unknown field "colour"`,
	head + `"ed", "Metric": "imed"}`:  `line 1 gives "metric" a second time`,
	"\n" + head + "\"ed\",\n}":        "broken on line 3",
	head + `"tdml"}`:                  "learned nothing",
	head + `"mpdist"}`:                "no window",
	head + `"imed", "parameters": {"sigma": 2}}`:                       "parameters.sigma must be a list",
	head + `"imed", "parameters": {"sigma": []}}`:                      "sigma is an empty list",
	head + `"imed", "parameters": {"sigma": [1e999]}}`:                 "sigma must be a finite number",
	head + `"imed", "parameters": {"sigma": [-1]}}`:                    "sigma.*-1",
	head + `"imed", "parameters": {"decay": [0.5]}}`:                   "imed does not use decay.*ged",
	head + `"dtw", "parameters": {"band": 1.5}}`:                       "band must be a whole number",
	head + `"mmd", "parameters": {"window": [3]}}`:                     "no bandwidth",
	head + `"ed", "preparation": {"scale": true}}`:                     "no deviations",
	head + `"ed", "preparation": {"deviations": [2]}}`:                 "scale is not set",
	head + `"ed", "preparation": {"resize": [0, 2]}}`:                  "resize",
	head + `"ed", "preparation": {"resize": [99999, 99999]}}`:          "at most",
	head + `"ed", "spectrum": {"shape": [1], "weights": [1]}}`:         "only tdml",
	head + `"tdml", "spectrum": {"shape": [2], "weights": [1, null]}}`: "line 1 has null",
	head + `"tdml", "spectrum": {"shape": [3], "weights": [1, 2]}}`:    "2 weights",
	head + `"xnz", "projection": {"shape": [2], "basis": [[1]]}}`:      "column 0",
}

func TestNonsenseIsRefused(t *testing.T) {
	for file, want := range nonsense {
		if _, err := model.Read(strings.NewReader(file)); err == nil || !regexp.MustCompile(want).MatchString(err.Error()) {
			t.Errorf("%s: got %v, want /%s/", file, err, want)
		}
	}
}

// FuzzRead holds that whatever is read survives a round trip, and gives a
// distance or an error.
func FuzzRead(f *testing.F) {
	for _, name := range model.Metrics() {
		f.Add(bytes.Join(bytes.Fields(kept(f, name)), nil))
	}
	for file := range nonsense {
		f.Add([]byte(file))
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := model.Read(bytes.NewReader(file))
		if err != nil {
			return
		}
		if again, err := model.Read(bytes.NewReader(written(t, m))); err != nil || !reflect.DeepEqual(again, m) {
			t.Fatalf("%+v came back as %+v (%v)", m, again, err)
		}
		if (grid.Grid[float64]{Shape: m.Preparation.Resize}).Positions() > 500 {
			return // valid, but slow
		}
		if d, err := apply[float64](m); err == nil && !(d >= 0) {
			t.Fatalf("the distance is %v", d)
		}
	})
}
