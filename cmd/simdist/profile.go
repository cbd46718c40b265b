package main

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/internal/base/spreadsheet"
	"github.com/simdist/simdist/matrixprofile"
	"github.com/simdist/simdist/model"
)

type profileJob struct {
	windowJob
	window           []int
	motifs, discords int
}

type profileResult struct {
	setting
	Motifs   []motif   `json:"motifs"`
	Discords []discord `json:"discords"`
	Output   string    `json:"output,omitzero"`
}

type motif struct {
	A        span    `json:"a"`
	B        span    `json:"b"`
	Distance float64 `json:"distance"`
}

type discord struct {
	span
	Distance float64 `json:"distance"`
}

func newProfile(a *program) *cobra.Command {
	j := &profileJob{windowJob: windowJob{job: newJob(a)}, motifs: 3, discords: 3}
	cmd := &cobra.Command{
		Use:   "profile ITEM",
		Short: "Find what repeats and what is odd in one recording or picture",
		Long: `Compute the matrix profile: the Euclidean distance from each window to its nearest
elsewhere in the item. Motifs are the pairs that are most alike, and discords the
windows that are least like any other.`,
		Example: `  simdist profile nyc_taxi.csv --window 48 --znorm -o anomalies.png
  simdist profile cloth.png --gray --window 16 --motifs 0 --discords 1`,
		Args: arguments(1, 1),
		RunE: a.action(either(a, j, runProfile[float32], runProfile[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.Var(app.Plain(&j.window, "SHAPE", app.ParseShape), "window", "the window's length on each axis, or one for all (default the period)")
		f.Var(app.Plain(&j.motifs, "N", app.AtLeast(0)), "motifs", "how many motifs to list (default 3)")
		f.Var(app.Plain(&j.discords, "N", app.AtLeast(0)), "discords", "how many discords to list (default 3)")
		f.VarP(app.Plain(&j.output, "FILE", fileOfType(".npy", ".csv", ".png", ".svg")), "output", "o", "write the profile to an .npy or .csv, or draw it to a .png or .svg")
	})
	alias(cmd, "plot", "output")
	j.addFlags(cmd)
	return cmd
}

func runProfile[T grid.Float](ctx context.Context, j *profileJob, args []string) error {
	s, err := readWindowed[T](ctx, &j.windowJob, dataset.Source{Path: args[0], Role: dataset.AsItem})
	if err != nil {
		return err
	}
	set := s.Sets[0]
	if axes := len(set.Items[0].Shape); extension(j.output) == ".csv" && axes > 1 {
		return fmt.Errorf("%s has %d axes, and a table holds the profile of a series: write an .npy", set.Path, axes)
	}
	p, err := selfJoin(ctx, j, s)
	if err != nil {
		return err
	}
	m := j.model(s.Result.Model.Preparation, p.Window)
	r := profileResult{j.describe(m), []motif{}, []discord{}, j.output}
	for _, found := range p.Motifs(j.motifs) {
		r.Motifs = append(r.Motifs, motif{spanIn(set, 0, found.A), spanIn(set, 0, found.B), found.Distance})
	}
	for _, found := range p.Discords(j.discords) {
		r.Discords = append(r.Discords, discord{spanIn(set, 0, found.Span), found.Distance})
	}
	switch extension(j.output) {
	case ".npy":
		err = j.Write(ctx, j.output, func(w io.Writer) error { return dataset.WriteNPY(w, grid.Convert[T](p.Distances)) })
	case ".csv":
		err = j.Write(ctx, j.output, func(w io.Writer) error { return writeProfile(w, p, timesOf(set, 0)) })
	default:
		return j.report(ctx, r, j.output, func() plot.Figure { return r.figure(j.title(m), p, side(set, 0), timesOf(set, 0)) })
	}
	if err != nil {
		return err
	}
	return j.print(r)
}

func selfJoin[T grid.Float](ctx context.Context, j *profileJob, s *app.Run[T]) (p matrixprofile.Profile, err error) {
	// The windows are MPdist's, and so are the cures for one that does not fit.
	item, like := s.Sets[0].Items[0], model.Model{Metric: "mpdist"}
	refused := func(err error) error { return s.AnnotateIn(like, &grid.ItemError{Err: err}, s.Sets) }
	const each = 160 // bytes for a value: its moments in two precisions, and its nearest
	need := app.Need{Bytes: each * float64(len(item.Data)), For: "profile an item of " + item.Describe(), Cure: "--resize would need less"}
	if err := s.Admit([]model.Model{like}, need); err != nil {
		return p, err
	}
	o := matrixprofile.Options{Window: j.window, ZNorm: j.znorm}
	if o.Window == nil {
		if o.Window, err = matrixprofile.DefaultWindow(item); err != nil {
			return p, refused(err)
		}
		j.Note("the window is %s, which --window changes", app.Shape(o.Window))
	}
	s.AdviseOnGaps([]grid.Grid[T]{item}, o.Window)
	o.Progress = j.Progress("measuring")
	if p, err = matrixprofile.SelfJoin(ctx, item, o); err != nil && ctx.Err() == nil {
		return p, refused(err)
	}
	if err == nil && slices.Max(p.Nearest) < 0 {
		err = fmt.Errorf("%s: no two windows of %s are far enough apart to compare: give a shorter --window", s.Sets[0].Path, app.Shape(p.Window))
	}
	return p, err
}

// writeProfile writes a row for each window. One that has no nearest gets empty cells.
func writeProfile(w io.Writer, p matrixprofile.Profile, times dataset.Times) error {
	table := csv.NewWriter(w)
	line := func(start, time, distance, nearest string) {
		cells := []string{start, distance, nearest}
		if len(times.Values) > 0 {
			cells = slices.Insert(cells, 1, spreadsheet.Text(time))
		}
		_ = table.Write(cells) // Error reports it.
	}
	line("start", "time", "distance", "nearest")
	for i, nearest := range p.Nearest {
		var time string
		if len(times.Values) > 0 {
			time = times.Text(i)
		}
		if nearest < 0 {
			line(strconv.Itoa(i), time, "", "")
		} else {
			line(strconv.Itoa(i), time, app.Exact(p.Distances.Data[i]), strconv.Itoa(nearest))
		}
	}
	table.Flush()
	return table.Error()
}

// figure lays each motif's windows over each other, and each discord over its nearest.
func (r profileResult) figure(title string, p matrixprofile.Profile, s plot.Side, times dataset.Times) plot.Figure {
	figure := plot.Explanation{Title: title + ": motifs and discords", Measure: "profile"}
	s.Scores, s.Window = p.Distances, p.Window
	closeUp := func(badge plot.Badge, noun string, distance float64, a, b span, prefix string) {
		figure.CloseUps = append(figure.CloseUps, plot.CloseUp{
			Badge: badge, Heading: noun + ", distance " + rough(distance), ZNorm: *r.Parameters.ZNorm,
			Excerpts: []plot.Excerpt{excerpt(s.Item, a, ""), excerpt(s.Item, b, prefix)},
		})
	}
	for i, m := range r.Motifs {
		if s.Marks = append(s.Marks, m.A.mark(plot.Like(i+1)), m.B.mark(plot.Like(i+1))); i < mostCloseUps {
			closeUp(plot.Like(i+1), "motif", m.Distance, m.A, m.B, "")
		}
	}
	for i, d := range r.Discords {
		if s.Marks = append(s.Marks, d.mark(plot.Odd(i+1))); i < mostCloseUps {
			closeUp(plot.Odd(i+1), "discord", d.Distance, d.span, nearestTo(p, d.Start).dated(times), "nearest: ")
		}
	}
	figure.Sides = []plot.Side{s}
	return figure
}

// nearestTo returns the nearest of the window that starts at a position.
func nearestTo(p matrixprofile.Profile, start []int) span {
	index, nearest := 0, span{Start: make([]int, len(start)), End: make([]int, len(start))}
	for axis, n := range p.Distances.Shape {
		index = index*n + start[axis]
	}
	index = p.Nearest[index]
	for axis, n := range slices.Backward(p.Distances.Shape) {
		nearest.Start[axis], nearest.End[axis], index = index%n, index%n+p.Window[axis], index/n
	}
	return nearest
}

func (r profileResult) text(w io.Writer) {
	if len(r.Motifs) > 0 {
		row(w, "motif", "here", "and here", "distance")
	}
	for i, m := range r.Motifs {
		row(w, plot.Like(i+1).String(), m.A.cell(), m.B.cell(), short(m.Distance))
	}
	if len(r.Motifs) > 0 && len(r.Discords) > 0 {
		fmt.Fprintln(w)
	}
	if len(r.Discords) > 0 {
		row(w, "discord", "place", "distance")
	}
	for i, d := range r.Discords {
		row(w, plot.Odd(i+1).String(), d.cell(), short(d.Distance))
	}
}
