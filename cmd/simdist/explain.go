package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/app/explain"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/internal/base/catalog"
)

type explainJob struct {
	job
	plot string
}

type explainResult struct {
	setting
	Distance    float64   `json:"distance"`
	Names       []string  `json:"names"`
	Parts       []float64 `json:"parts,omitzero"` // of mkmmd's squared distance, by term
	Term        *int      `json:"term,omitzero"`  // the greatest, which the rest describes
	Matches     []part    `json:"matches"`
	Differences []part    `json:"differences"`
}

// A part of a window distance's differences lies in one item only.
type part struct {
	A     span    `json:"a,omitzero"`
	B     span    `json:"b,omitzero"`
	Score float64 `json:"score"`
}

func newExplain(a *program) *cobra.Command {
	j := &explainJob{job: newJob(a)}
	cmd := &cobra.Command{
		Use:   "explain ITEM ITEM",
		Short: "Say and draw where two items match and differ",
		Long: `Say where two items match and where they differ, and draw it. kdiff, mmd, mkmmd
and mpdist find the stretches or patches that the items share, wherever they lie;
dtw shows its alignment; ed, imed, ged and tdml show the filtered difference.
A span START:END counts from 0 and leaves out its end.`,
		Example: `  simdist explain monday.csv friday.csv --metric kdiff --window 48 -o shared.png
  simdist explain before.png after.png -o changes.svg`,
		Args: arguments(2, 2),
		RunE: a.action(either(a, j, runExplain[float32], runExplain[float64])),
	}
	addPlotFlag(cmd, &j.plot, "output", "draw it")
	j.addFlags(cmd)
	return cmd
}

func runExplain[T grid.Float](ctx context.Context, j *explainJob, args []string) error {
	m, err := j.Model(ctx, j.plot)
	if err != nil {
		return err
	}
	if m.Metric == "xnz" {
		return app.Usagef("xnz mixes all the positions of an item, so it has no places to show: use tdml or another metric")
	}
	s, err := app.ReadPooled[T](ctx, j.Request, m, dataset.AsItem, args...)
	if err != nil {
		return err
	}
	a, b := &s.Sets[0], &s.Sets[1]
	// The difference and its transform, and the items again for a picture.
	if err := s.Fit(ctx, s.Copies(3, "explain")); err != nil {
		return err
	}
	s.NoteDefaults()
	account, err := explain.Of(ctx, s.Distance, a.Items[0], b.Items[0])
	if err != nil {
		return s.Annotate(err)
	}
	parts := func(found []explain.Part) []part {
		result := make([]part, len(found))
		for i, p := range found {
			result[i] = part{spanIn(*a, 0, p.A), spanIn(*b, 0, p.B), p.Score}
		}
		return result
	}
	r := explainResult{
		setting: j.describe(s.Result.Model), Distance: account.Distance, Names: args,
		Parts: account.Windows.Parts, Matches: parts(account.Matches), Differences: parts(account.Differences),
	}
	if r.Parts != nil {
		r.Term = &account.Windows.Term
	}
	return j.report(ctx, r, j.plot, func() plot.Figure { return r.figure(j.title(s.Result.Model), account, side(*a, 0), side(*b, 0)) })
}

// measures names the metric's curve, and the scores of its matches and
// differences.
func (r explainResult) measures() (curve, match, difference string) {
	const rms, window = "rms difference", "window distance"
	switch m := catalog.Lookup(r.Metric); {
	case m.Name == "mpdist":
		return "profile", window, window
	case m.Name == "ed" || m.Name == "dtw":
		return "difference", rms, rms
	case m.Linear:
		return "filtered difference", rms, rms
	}
	return "witness", window, "|witness|"
}

func (r explainResult) figure(title string, account explain.Account, a, b plot.Side) plot.Figure {
	p := r.Parameters
	window, znorm := p.Window, p.ZNorm != nil && *p.ZNorm || p.Unsigned != nil && *p.Unsigned
	if r.Term != nil {
		term := p.Terms[*r.Term]
		title, window, znorm = fmt.Sprintf("%s, by its term of %s", title, termText(term)), term.Window, znorm || term.ZNorm
	}
	figure := plot.Explanation{Title: fmt.Sprintf("%s: distance %.4g", title, r.Distance), Difference: account.Difference, Path: account.Path}
	if figure.Measure, _, _ = r.measures(); len(r.Matches) == 0 {
		figure.Title += ", nothing shared"
	}
	a.Scores, a.Window, a.Stride = account.Windows.A.Scores, window, p.Stride
	b.Scores, b.Window, b.Stride = account.Windows.B.Scores, window, p.Stride
	mark := func(badge plot.Badge, p part, heading string) plot.CloseUp {
		closeUp := plot.CloseUp{Badge: badge, Heading: heading, ZNorm: znorm}
		for i, s := range []span{p.A, p.B} {
			if side := []*plot.Side{&a, &b}[i]; s.Start != nil {
				side.Marks = append(side.Marks, s.mark(badge))
				closeUp.Excerpts = append(closeUp.Excerpts, excerpt(side.Item, s, filepath.Base(side.Name)+" "))
			}
		}
		return closeUp
	}
	for i, p := range r.Matches[:min(len(r.Matches), mostCloseUps)] {
		if closeUp := mark(plot.Like(i+1), p, "best match"); i == 0 {
			figure.CloseUps = append(figure.CloseUps, closeUp)
		}
	}
	for i, p := range r.Differences[:min(len(r.Differences), mostCloseUps)] {
		if closeUp := mark(plot.Odd(i+1), p, "greatest difference"); i == 0 {
			figure.CloseUps = append(figure.CloseUps, closeUp)
		}
	}
	figure.Sides = []plot.Side{a, b}
	return figure
}

func (r explainResult) text(w io.Writer) {
	fmt.Fprintf(w, "%s distance %s\n", r.Metric, app.Exact(r.Distance))
	if r.Term != nil {
		fmt.Fprint(w, "\nterm\tpart of the squared distance\n")
		for i, share := range r.Parts {
			cells := []string{termText(r.Parameters.Terms[i]), short(share)}
			if i == *r.Term {
				cells[1] += ", the greatest, which is explained below"
			}
			row(w, cells...)
		}
	}
	_, match, difference := r.measures()
	r.list(w, "match", match, r.Matches, plot.Like, "no match: nothing is shared")
	r.list(w, "difference", difference, r.Differences, plot.Odd, "no difference")
}

func (r explainResult) list(w io.Writer, noun, score string, parts []part, badge func(int) plot.Badge, none string) {
	const most = 10
	if fmt.Fprintln(w); len(parts) == 0 {
		fmt.Fprintln(w, none)
		return
	}
	row(w, noun, "in "+r.Names[0], "in "+r.Names[1], score)
	for i, p := range parts[:min(len(parts), most)] {
		row(w, badge(i+1).String(), p.A.cell(), p.B.cell(), short(p.Score))
	}
	if len(parts) > most {
		fmt.Fprintf(w, "and %d more, which --json lists\n", len(parts)-most)
	}
}
