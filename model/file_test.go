package model_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/pairwise"
	"github.com/simdist/simdist/tdml"
)

// distances is what testdata/distances.py prints. Neither these numbers nor the
// files may ever change.
var distances = map[string]float64{
	"format1/dtw":    0.9153223734359128,
	"format1/ed":     3.337198056935423,
	"format1/ged":    27.64906496066284,
	"format1/imed":   9.284558708498407,
	"format1/kdiff":  0.012889574347059424,
	"format1/mmd":    0.10033839948669608,
	"format1/mpdist": 1.9929823616316353,
	"format1/tdml":   2.4375248925613446,
	"format1/xnz":    1.1543944397326995,
	"format2/ed":     2.0746290101588203,
	"format2/ged":    26.839686514406086,
	"format2/imed":   0.7565634655047567,
	"format2/kdiff":  0.7451571483072448,
	"format2/mkmmd":  1.0855665847216789,
	"format2/mmd":    0.14966751522436536,
}

func kept(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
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
	return distance(m, items)
}

func distance[T grid.Float](m model.Model, items []grid.Grid[T]) (float64, error) {
	items, err := model.Prepare(m.Preparation, items)
	if err != nil {
		return 0, err
	}
	d, err := model.NewDistance[T](m, 0)
	if err != nil {
		return 0, err
	}
	pair, err := d.Distance(items[0], items[1])
	if err != nil {
		return 0, err
	}
	// A matrix takes other paths, on which every parameter must hold too.
	all, err := pairwise.Matrix(context.Background(), d, items)
	if err == nil && !testkit.Near(all.At(0, 1), pair, 2*testkit.Tolerance[T](), 0) {
		err = fmt.Errorf("the matrix has %v", all.At(0, 1))
	}
	return pair, err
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

func TestKeptFiles(t *testing.T) {
	unseen := model.Metrics()
	for _, row := range catalog.Parameters {
		unseen = append(unseen, row.Name)
	}
	for name, want := range distances {
		t.Run(name, func(t *testing.T) {
			m, err := model.Read(bytes.NewReader(kept(t, name)))
			if err != nil {
				t.Fatal(err)
			}
			checkDistance[float64](t, m, want)
			checkDistance[float32](t, m, want)
			// That one gains its witness, and with it format 2.
			if got := written(t, m); !bytes.Equal(got, kept(t, name)) && name != "format1/kdiff" {
				t.Errorf("it is written back as\n%s", got)
			}
			unseen = slices.DeleteFunc(unseen, func(s string) bool { return s == m.Metric || slices.Contains(m.Parameters.Names(), s) })
		})
	}
	if len(unseen) > 0 {
		t.Errorf("no file in testdata has %v", unseen)
	}
}

// A heapWatcher discards what it is given, and notes the most memory that was live.
type heapWatcher struct{ written, peak uint64 }

func (w *heapWatcher) Write(p []byte) (int, error) {
	if before := w.written; before>>20 != (before+uint64(len(p)))>>20 {
		w.peak = max(w.peak, liveHeap())
	}
	w.written += uint64(len(p))
	return len(p), nil
}

func liveHeap() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

func TestAProjectionIsWrittenInPieces(t *testing.T) {
	const n = 500
	column := slices.Repeat([]float64{1 / math.Sqrt(n)}, n)
	m := model.Model{Metric: "xnz", Projection: &tdml.Projection{Shape: []int{n}, Basis: slices.Repeat([][]float64{column}, n)}}
	before, w := liveHeap(), heapWatcher{}
	if err := m.Write(&w); err != nil || w.written < 20*n*n || w.peak > before+w.written/10 {
		t.Errorf("writing %d bytes took the heap from %d to %d (%v)", w.written, before, w.peak, err)
	}
	full, out := io.Pipe()
	_ = full.CloseWithError(fs.ErrClosed)
	if err := m.Write(out); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("a failed write gave %v", err)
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
	m, err := model.Read(strings.NewReader("\ufeff" + strings.ReplaceAll(string(kept(t, "format1/ged")), "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	checkDistance[float64](t, m, distances["format1/ged"])
}

func TestCutFilesAreRefused(t *testing.T) {
	whole := bytes.TrimSpace(kept(t, "format1/tdml"))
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
	head + `"mkmmd"}`:                 "mkmmd needs format 2",
	head + `"ed", "parameters": {"wrap": [0]}}`: "wrap needs format 2",
	head + `"ed", "preparation": null}`:         "has null",
	head + `"null"}`:                            "unknown metric",
	`{"format": 2, "metric": "mkmmd"}`:          "no terms",
	`{"format": 2, "metric": "mkmmd", "parameters": {"terms": [{"znorm": true,` + "\n" + `"znorm": false}]}}`: `line 2 gives "znorm" a second`,
	head + `"mpdist"}`:                                                 "no window",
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
	for name := range distances {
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
