package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/synth"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/matrixprofile"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tune"
)

type demoResult struct {
	Shapes   []demoScore   `json:"shapes"`
	Series   []demoScore   `json:"series"`
	Waves    []demoScore   `json:"waves"`
	Pulse    demoPulse     `json:"pulse"`
	Selected string        `json:"selected"`
	Speedups []demoSpeedup `json:"speedups"`
	length   int           // of the series
}

type demoScore struct {
	Metric   string  `json:"metric"`
	Accuracy float64 `json:"accuracy"`
	Errors   int     `json:"errors"`
	Total    int     `json:"total"`
}

// A demoPulse is what a recording's matrix profile and its own flaw give away.
type demoPulse struct {
	Length  int  `json:"length"`
	Period  int  `json:"period"`
	Flaw    int  `json:"flaw"` // where it was put
	Discord span `json:"discord"`
	Beats   int  `json:"beats"`
}

type demoSpeedup struct {
	Work     string  `json:"work"`
	Scalar   float64 `json:"scalar_seconds"`
	Selected float64 `json:"selected_seconds"`
}

func newDemo(a *program) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Show what the metrics can do, on built-in data",
		Long: `Classify shapes and waves, cluster series that share only a short stretch, find the
flaw in a recording, and time this machine's vector code against plain Go.
The data is generated, and every figure is computed afresh.`,
		Example:           `  simdist demo`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              a.action(either(a, a, runDemo[float32], runDemo[float64])),
	}
}

const (
	demoSeed    = 1
	shortLength = 300
)

func runDemo[T grid.Float](ctx context.Context, a *program, _ []string) (err error) {
	r := demoResult{Selected: isa.Selected().String()}

	shapes, labels := synth.Shapes(50, demoSeed)
	r.Shapes, err = contest(ctx, inPrecision[T](shapes), labels,
		[]model.Model{{Metric: "ed"}, {Metric: "imed"}, {Metric: "tdml"}},
		tune.Protocol{TrainPerClass: 5, Splits: 10}, tune.Options{Progress: a.session.Progress("shapes")})
	if err != nil {
		return err
	}

	series, labels := synth.Univariate(demoSeed)
	if isa.Selected() == (isa.Set{}) {
		// Plain Go is some ten times slower, and the work goes by the square of the length.
		for i, s := range series {
			series[i] = grid.Series(s.Data[:shortLength])
		}
	}
	r.length = len(series[0].Data)
	windows := model.Parameters{Window: []int{10}, ZNorm: new(false)}
	r.Series, err = contest(ctx, inPrecision[T](series), labels,
		[]model.Model{{Metric: "dtw"}, {Metric: "mmd", Parameters: windows}, {Metric: "kdiff", Parameters: windows}},
		tune.Protocol{Task: tune.Cluster, TrainSize: 10, Splits: 10}, tune.Options{Search: true, Progress: a.session.Progress("series")})
	if err != nil {
		return err
	}

	waves, labels := synth.Waves(36, demoSeed)
	r.Waves, err = contest(ctx, inPrecision[T](waves), labels, []model.Model{{Metric: "ed"}, {Metric: "dtw"}, {Metric: "mkmmd"}},
		tune.Protocol{TrainPerClass: 3, Splits: 10}, tune.Options{Progress: a.session.Progress("waves")})
	if err != nil {
		return err
	}
	if r.Pulse, err = examinePulse[T](ctx); err != nil {
		return err
	}
	if r.Speedups, err = speedups(inPrecision[T](shapes[:2]), inPrecision[T](series[:2])); err != nil {
		return err
	}
	return a.print(r)
}

func examinePulse[T grid.Float](ctx context.Context) (r demoPulse, err error) {
	pulse, flaw := synth.Pulse(demoSeed)
	recording := grid.Convert[T](pulse)
	window, err := matrixprofile.DefaultWindow(recording)
	if err != nil {
		return r, err
	}
	profile, err := matrixprofile.SelfJoin(ctx, recording, matrixprofile.Options{Window: window})
	if err != nil {
		return r, err
	}
	odd := profile.Discords(1)[0]
	beats, err := matrixprofile.Find(ctx, grid.Series(recording.Data[:window[0]]), []grid.Grid[T]{recording}, matrixprofile.FindOptions{Within: new(odd.Distance / 1.5)})
	return demoPulse{len(recording.Data), window[0], flaw, span{Start: odd.Start, End: odd.End}, len(beats)}, err
}

func inPrecision[T grid.Float](items []grid.Grid[float64]) []grid.Grid[T] {
	converted := make([]grid.Grid[T], len(items))
	for i, item := range items {
		converted[i] = grid.Convert[T](item)
	}
	return converted
}

func contest[T grid.Float](ctx context.Context, items []grid.Grid[T], labels []string, models []model.Model, p tune.Protocol, o tune.Options) ([]demoScore, error) {
	outcomes, err := tune.Compare(ctx, models, items, labels, p, o)
	var scores []demoScore
	for _, o := range outcomes {
		scores = append(scores, demoScore{o.Model.Metric, o.Accuracy, o.Errors, o.Total})
	}
	return scores, err
}

// speedups times a distance of each paper in plain Go and on the selected
// instruction set.
func speedups[T grid.Float](shapes, series []grid.Grid[T]) (result []demoSpeedup, err error) {
	for i := range shapes {
		if shapes[i], err = grid.Resize(shapes[i], []int{256, 256}); err != nil {
			return nil, err
		}
	}
	for _, work := range []struct {
		name  string
		model model.Model
		pair  []grid.Grid[T]
	}{
		{"imed of two 256x256 images", model.Model{Metric: "imed"}, shapes},
		{fmt.Sprint("kdiff of two series of ", len(series[0].Data)), model.Model{Metric: "kdiff", Parameters: model.Parameters{Window: []int{32}, Bandwidth: new(100.0)}}, series},
	} {
		s := demoSpeedup{Work: work.name}
		if s.Scalar, err = fastest(isa.Set{}, work.model, work.pair); err != nil {
			return nil, err
		}
		if s.Selected, err = fastest(isa.Selected(), work.model, work.pair); err != nil {
			return nil, err
		}
		result = append(result, s)
	}
	return result, nil
}

// fastest returns the least time that one distance takes on one core.
func fastest[T grid.Float](set isa.Set, m model.Model, pair []grid.Grid[T]) (seconds float64, err error) {
	defer isa.Force(set)()
	d, err := model.NewDistance[T](m, 1)
	seconds = math.Inf(1)
	for begin := time.Now(); err == nil && time.Since(begin) < 60*time.Millisecond; {
		start := time.Now()
		_, err = d.Distance(pair[0], pair[1])
		seconds = min(seconds, time.Since(start).Seconds())
	}
	return seconds, err
}

func (r demoResult) text(w io.Writer) {
	fmt.Fprint(w, `1. Pictures of four thin shapes, shifted and noisy, are classified from five
examples of each. IMED lets neighbouring pixels stand in for each other, and
TDML learns which frequencies tell the classes apart.

`)
	printScores(w, r.Shapes)
	fmt.Fprintf(w, `
2. Series of %d values are clustered. Each has a background of its own, and
those of a class share only a stretch of 50 or 25. DTW and MMD weigh the whole
series, while kdiff looks for the part in common. All three are tuned.

`, r.length)
	printScores(w, r.Series)
	fmt.Fprint(w, `
3. Waves of three shapes, each with its own period, level and gain, are classified
from three examples of each. MK-MMD sums kernels over many scales, and needs no
parameter.

`)
	printScores(w, r.Waves)
	fmt.Fprintf(w, `
4. A recording of %d values has no labels, and one flawed beat, from %d on. Its
period is found to be %d, its oddest window is %s, and its first beat occurs %d
times.
`, r.Pulse.Length, r.Pulse.Flaw, r.Pulse.Period, r.Pulse.Discord.indices(), r.Pulse.Beats)
	if r.Selected == (isa.Set{}).String() {
		fmt.Fprint(w, "\n5. This run uses no vector instructions. On one core:\n\n")
		for _, s := range r.Speedups {
			row(w, "", s.Work, milliseconds(s.Selected))
		}
	} else {
		fmt.Fprint(w, "\n5. The vector code of this machine against plain Go, on one core:\n\n")
		row(w, "", "", "scalar", r.Selected, "speed-up")
		for _, s := range r.Speedups {
			row(w, "", s.Work, milliseconds(s.Scalar), milliseconds(s.Selected), fmt.Sprintf("%.1fx", s.Scalar/s.Selected))
		}
	}
	fmt.Fprint(w, `
Now try your own files. A FOLDER has a subfolder for each class:

  simdist profile RECORDING -o odd.png
  simdist compare FOLDER --metrics ed,imed,tdml --resize 32x32
  simdist compare FOLDER --metrics mkmmd,dtw
`)
}

func printScores(w io.Writer, scores []demoScore) {
	row(w, "", "metric", "accuracy", "errors")
	for _, s := range scores {
		row(w, "", s.Metric, percent(s.Accuracy), fmt.Sprintf("%d of %d", s.Errors, s.Total))
	}
}

func milliseconds(seconds float64) string { return fmt.Sprintf("%.3g ms", 1000*seconds) }
