package main

import (
	"fmt"
	"image/png"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/internal/base/isa"
)

func equal[V any](t *testing.T, what string, got, want V) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestDist(t *testing.T) {
	fixtures(t)
	for line, want := range map[string]float64{
		"zero.csv ramp.csv --metric ed":                             5,
		"zero.csv ramp.csv --metric ed --resize 2":                  math.Hypot(1.5, 3),
		"zero.csv impulse.csv --metric ed --scale":                  8 / math.Sqrt(7), // one 1 among eight values
		"zero.csv impulse.csv":                                      math.Pow(2*math.Pi, -0.25),
		"zero.csv impulse.csv --sigma 4":                            math.Pow(2*math.Pi, -0.25) / 2,
		"zero.csv ramp.csv --metric GED --decay 0.5":                math.Sqrt(25 + 2*(14*0.5+10*0.25+4*0.125)),
		"ramp.csv short.csv --metric dtw":                           0,
		"zero.csv ramp.csv --metric dtw --band 0":                   5,
		"zero.csv ramp.csv --metric mpdist --window 4":              5,
		"zero.csv ramp.csv --metric kdiff --window 4 --bandwidth 5": 1 - math.Exp(-0.5),
		"zero.csv ramp.csv --metric mmd --window 4 --bandwidth 5":   math.Sqrt(2 - 2*math.Exp(-0.5)),
		"zero.csv ramp.csv --metric mpdist --window 4 --znorm":      2,
	} {
		near(t, line, decode[distResult](t, "dist "+line).Distance, want, 1e-12)
		near(t, line+" in float32", decode[distResult](t, "dist --float32 --threads 1 "+line).Distance, want, 1e-5)
	}
	equal(t, "the text", succeed(t, "dist zero.csv ramp.csv --metric ed").stdout, "5\n")
}

func TestTheReportedParametersRepeatTheRun(t *testing.T) {
	fixtures(t)
	first := decode[distResult](t, "dist a.csv b.csv --metric kdiff --znorm --taper 4")
	p := first.Parameters
	equal(t, "the window", p.Window, []int{20})
	equal(t, "alpha", *p.Alpha, 0.5)
	again := decode[distResult](t, fmt.Sprintf("dist a.csv b.csv --metric %s --window %d --bandwidth %v --alpha %v --znorm=%v --taper %v --witness %s",
		first.Metric, p.Window[0], *p.Bandwidth, *p.Alpha, *p.ZNorm, p.Taper[0], *p.Witness))
	equal(t, "the second run", again, first)

	said := succeed(t, "dist a.csv b.csv --metric kdiff --znorm --taper 4")
	_, flags, _ := strings.Cut(said.stderr, "metric: ")
	flags, _, _ = strings.Cut(flags, "\n")
	equal(t, "the run with "+flags, succeed(t, "dist a.csv b.csv --metric "+flags).stdout, said.stdout)
}

func TestMatrix(t *testing.T) {
	fixtures(t)
	succeed(t, "matrix test.csv --metric ed -o d.npy")
	shape, values := loadNPY(t, "d.npy")
	equal(t, "the shape", shape, "3x3")
	for i, square := range []float64{0, 58, 5, 58, 0, 61, 5, 61, 0} {
		near(t, fmt.Sprint("entry ", i), values[i], math.Sqrt(square), 1e-12)
	}
	succeed(t, "matrix bare.csv train.csv --metric ed -o d.npy")
	shape, values = loadNPY(t, "d.npy")
	equal(t, "the shape of two sets", shape, "2x5")
	near(t, "the last entry", values[9], 4, 1e-12)

	succeed(t, "matrix stripes -o d.csv")
	mention(t, load(t, "d.csv"), `across.0\.png,.*down.3\.png\r?\n`, `\ndown.3\.png,.*,0\r?\n`)
	succeed(t, "matrix stripes -o d.svg")
	mention(t, load(t, "d.svg"), "<svg", "imed", "across")
}

// nearestResult is the JSON that nearest prints piece by piece.
type nearestResult struct {
	setting
	Queries   []string    `json:"queries"`
	Indices   [][]int     `json:"indices"`
	Distances [][]float64 `json:"distances"`
	Names     [][]string  `json:"names"`
}

func TestNearest(t *testing.T) {
	fixtures(t)
	r := decode[nearestResult](t, "nearest train.csv test.csv -k 2 --metric ed")
	equal(t, "indices", r.Indices, [][]int{{0, 1}, {2, 3}, {1, 0}})
	equal(t, "the second query's distances", r.Distances[1], []float64{1, 3})
	whole, _ := marshal(r)
	equal(t, "the JSON", succeed(t, "nearest train.csv test.csv -k 2 --metric ed --json").stdout, string(whole)+"\n")
	equal(t, "names", r.Names[1], []string{"train.csv[2]", "train.csv[3]"})
	mention(t, succeed(t, "nearest train.csv test.csv -k 2 --metric ed").stdout, `(?m)^test.csv\[1\] +2 +3 +3 +train.csv\[3\]$`)
}

func TestClassify(t *testing.T) {
	fixtures(t)
	r := decode[classifyResult](t, "classify train.csv test.csv --metric ed")
	equal(t, "predictions", r.Predictions, []string{"low", "high", "low"})
	equal(t, "errors and total", []int{*r.Errors, r.Total}, []int{1, 3})
	mention(t, succeed(t, "classify train.csv test.csv").stdout, "low +high +wrong", `1 error in 3, accuracy 66\.7%\n$`)

	r = decode[classifyResult](t, "classify train.csv bare.csv --metric ed -k 5")
	equal(t, "the vote of all", r.Predictions, []string{"high", "high"})
	equal(t, "errors without labels", r.Errors, nil)
	equal(t, "the classes", r.Classes, []string{"high", "low"})
	near(t, "the share of low", r.Scores[0][1], 0.4, 1e-12)
	for _, flags := range []string{"tdml", "xnz", "ged --tune", "kdiff --tune"} {
		equal(t, "the predictions of "+flags, decode[classifyResult](t, "classify stripes unseen --metric "+flags).Predictions,
			[]string{"across", "across", "down", "down"})
	}
}

// With two items, the kernel matrix has the eigenvector (1, −1), which is also the
// target, so the score is (K(q, a) − K(q, b)) / (1 + penalty − K(a, b)).
func TestRidgeScores(t *testing.T) {
	t.Chdir(t.TempDir())
	save(t, "two.csv", "label,u,v\na,0,0\nb,4,0\n")
	queries := 1100 // more than a batch
	save(t, "many.csv", "u,v\n"+strings.Repeat("3,0\n", queries-1)+"1,0\n")
	r := decode[classifyResult](t, "classify two.csv many.csv --metric ed --classifier ridge")
	kernel := func(d float64) float64 { return math.Exp(-r.Ridge.Gamma * d * d / 8) } // 8 is the mean of 0, 16, 16 and 0
	want := (kernel(1) - kernel(3)) / (1 + r.Ridge.Penalty - kernel(4))
	equal(t, "the first and last predictions", []string{r.Predictions[0], r.Predictions[queries-1]}, []string{"b", "a"})
	near(t, "the last item's score for a", r.Scores[queries-1][0], want, 1e-9)
	near(t, "the first item's score for a", r.Scores[0][0], -want, 1e-9)

	save(t, "many.csv", "u,v\n"+strings.Repeat("3,0\n", queries-1)+"NaN,0\n")
	mention(t, try(t, "classify two.csv many.csv --metric ed --classifier ridge").stderr, `many\.csv, line 1101`)
}

func TestCluster(t *testing.T) {
	fixtures(t)
	r := decode[clusterResult](t, "cluster train.csv -k 2 --metric ed --plot c.svg")
	equal(t, "assignments", r.Assignments, []int{0, 0, 1, 1, 1})
	equal(t, "the second medoid", r.Medoids[1], 3)
	near(t, "the cost", r.Cost, 1+2+1, 1e-12)
	equal(t, "errors", *r.Errors, 0)
	mention(t, load(t, "c.svg"), "by cluster")
	mention(t, succeed(t, "cluster train.csv -k 1").stdout, "medoid", "1 cluster, cost .*, 2 errors in 5")
}

func TestLearn(t *testing.T) {
	fixtures(t)
	const pair = "dist stripes/down/0.png stripes/across/1.png"
	r := decode[learnResult](t, "learn stripes --metric tdml --resize 4x6 -o m.json --plot m.png")
	if !(*r.J0 > 0 && *r.J0 < 0.1) {
		t.Errorf("J0 is %v for classes that are far apart", *r.J0)
	}
	if _, err := png.Decode(strings.NewReader(load(t, "m.png"))); err != nil {
		t.Error(err)
	}
	succeed(t, "matrix stripes --metric tdml --resize 4x6 -o d.npy")
	_, values := loadNPY(t, "d.npy")
	near(t, "the saved model's distance", decode[distResult](t, pair+" --model m.json").Distance, values[4*8+1], 1e-9)

	r = decode[learnResult](t, "learn stripes --metric mpdist --window 3 -o m.json")
	equal(t, "the window that was given", r.Parameters.Window[0], 3)
	equal(t, "leave-one-out", r.Tuning.LOO, 1)
	equal(t, "the saved parameters", decode[distResult](t, pair+" --model m.json").Parameters, r.Parameters)

	r = decode[learnResult](t, "learn stripes/down --metric ged --tune=false -o m.json")
	equal(t, "the default", r.Parameters.Decay, []float64{0.6})
}

func TestTransform(t *testing.T) {
	fixtures(t)
	const a, b = "stripes/down/0.png", "stripes/across/1.png"
	succeed(t, "learn stripes --metric xnz -o xnz.json")
	for _, flags := range []string{"--metric imed", "--metric ged", "--model xnz.json"} {
		succeed(t, "transform "+a+" -o a.npy "+flags)
		succeed(t, "transform "+b+" -o b.npy "+flags)
		near(t, "the Euclidean distance after "+flags, decode[distResult](t, "dist a.npy b.npy --metric ed").Distance,
			decode[distResult](t, "dist "+a+" "+b+" "+flags).Distance, 1e-9)
	}

	succeed(t, "transform impulse.csv --method template -o t.npy")
	_, values := loadNPY(t, "t.npy")
	for i, tap := range []float64{0.21711, 0.55191, 0.21711, 0.00531} {
		near(t, fmt.Sprint("tap ", i), values[i], tap, 1e-5)
	}

	succeed(t, "learn train.csv --scale --sigma 1 -o scaled.json")
	succeed(t, "transform ramp.csv --model scaled.json -o t.npy")
	succeed(t, "transform t.npy --model scaled.json --inverse -o back.npy")
	near(t, "the error of the way back", decode[distResult](t, "dist ramp.csv back.npy --metric ed").Distance, 0, 1e-9)
}

func TestTransformedSetsReadBack(t *testing.T) {
	fixtures(t)
	for _, output := range []string{"t.npz", "pictures/"} {
		succeed(t, "transform stripes -o "+output)
		r := decode[classifyResult](t, "classify stripes "+output)
		equal(t, "the labels of "+output, r.Labels, slices.Concat(slices.Repeat([]string{"across"}, 4), slices.Repeat([]string{"down"}, 4)))
		equal(t, "the errors of "+output, *r.Errors, 0)
	}
	mention(t, succeed(t, "transform train.csv --set -o t.npy").stderr, `labels.*\.npz`)
	shape, _ := loadNPY(t, "t.npy")
	equal(t, "the shape of a set", shape, "5x2")
	mention(t, succeed(t, "transform bare.csv -o t.npy").stderr, "--channels last")
	mention(t, succeed(t, "transform wide.png --metric ged --decay 0.99 --resize 50x90 -o t.png").stderr, "stretched")

	save(t, "odd.csv", "label,a,b,c,d\n../up,1,2,3,4\n.,4,3,2,1\n")
	succeed(t, "transform odd.csv --set --shape 2x2 -o odd/")
	equal(t, "labels that are no folder names", decode[classifyResult](t, "classify odd odd").Labels, []string{"%2E", "%2E.%2Fup"})
}

func TestCompare(t *testing.T) {
	fixtures(t)
	succeed(t, "learn stripes --metric ged -o m.json")
	const line = "compare stripes --metrics tdml,ed,imed --sigma 0.5 --model m.json --train-per-class 3 --splits 5 --seed 3"
	for _, task := range []string{"classify", "cluster"} {
		r := decode[compareResult](t, line+" --task "+task)
		for i, name := range []string{"tdml", "ed", "imed", "ged"} {
			o := r.Results[i]
			equal(t, task, fmt.Sprint(o.Metric, o.Errors, o.Total, o.Accuracy, len(o.Trials)), fmt.Sprint(name, 0, 10, 1, 5))
		}
		equal(t, "sigma", [][]float64{r.Results[1].Parameters.Sigma, r.Results[2].Parameters.Sigma}, [][]float64{nil, {0.5}})
	}
	mention(t, succeed(t, line).stdout, `imed +100\.0% +±0\.0% +0 of 10 .* --sigma 0\.5\n`, `--model m\.json`)
}

func TestExplain(t *testing.T) {
	fixtures(t)
	for _, flags := range []string{"kdiff --alpha 0.1", "mpdist", "mmd"} {
		r := decode[explainResult](t, "explain a.csv b.csv --window 10 -o e.svg --metric "+flags)
		equal(t, "the distance", r.Distance, decode[distResult](t, "dist a.csv b.csv --window 10 --metric "+flags).Distance)
		m := r.Matches[0]
		if m.A.Start[0] < 20 || m.A.End[0] > 80 || m.B.Start[0] < 110 || m.B.End[0] > 170 {
			t.Errorf("%s matches %v with %v, want about 30:70 with 120:160", flags, m.A, m.B)
		}
		mention(t, load(t, "e.svg"), `a\.csv`, `b\.csv`)
	}
	savePNG(t, "spot.png", 5, 9, func(y, x int) uint8 { return uint8(y*x + y/4*(x/8)*99) })
	mention(t, succeed(t, "explain wide.png spot.png -o e.png").stdout, `difference.*\nA +3:5, 6:9 +3:5, 6:9`)
	mention(t, succeed(t, "explain ramp.csv short.csv --metric dtw -o e.png").stdout, "dtw distance 0\n", "no difference")
}

func TestCPU(t *testing.T) {
	defer isa.Force(isa.Set{})()
	r := decode[cpuResult](t, "cpu")
	equal(t, "selected", r.Selected, "scalar")
	equal(t, "how many are available", len(r.Available), len(isa.Available()))
	mention(t, succeed(t, "cpu").stdout, "^selected +scalar\navailable +scalar")
}

func TestDemoShowsWhatItSays(t *testing.T) {
	if testing.Short() {
		t.Skip("the demo is slow under emulation and the race detector")
	}
	r := decode[demoResult](t, "demo")
	if ed := r.Shapes[0]; r.Shapes[1].Errors >= ed.Errors || r.Shapes[2].Errors >= ed.Errors {
		t.Errorf("imed and tdml do not both beat ed: %v", r.Shapes)
	}
	if r.Series[2].Accuracy < 0.95 || r.Series[0].Accuracy > 0.8 || r.Series[1].Accuracy > 0.8 {
		t.Errorf("kdiff does not find what dtw and mmd miss: %v", r.Series)
	}
	if r.Waves[2].Accuracy < 0.95 || r.Waves[2].Errors >= r.Waves[1].Errors {
		t.Errorf("mkmmd does not beat dtw: %v", r.Waves)
	}
	if p := r.Pulse; p.Period != 50 || p.Beats != 59 || p.Discord.Start[0] > p.Flaw+35 || p.Discord.End[0] <= p.Flaw+35 {
		t.Errorf("of 60 beats of 50, with a second peak 35 into one, it finds %+v", p)
	}
	var text strings.Builder
	r.text(&text)
	mention(t, text.String(), `kdiff\t`, `simdist compare .*\n$`)
}
