package main

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/explain"
	"github.com/simdist/simdist/metric"
)

type explainJob struct {
	job
	plot string
}

type explainResult struct {
	setting
	Distance    float64  `json:"distance"`
	Names       []string `json:"names"`
	Matches     []part   `json:"matches"`
	Differences []part   `json:"differences"`
	terms       terms
}

// A part of a window distance's differences lies in one item only.
type part struct {
	A     span    `json:"a,omitzero"`
	B     span    `json:"b,omitzero"`
	Score float64 `json:"score"`
}

type span struct {
	Start []int `json:"start"`
	End   []int `json:"end"`
}

// terms names a metric's curve, and the scores of its matches and differences.
type terms struct{ curve, match, difference string }

func newExplain(a *app) *cobra.Command {
	j := &explainJob{job: job{app: a}}
	cmd := &cobra.Command{
		Use:   "explain ITEM ITEM",
		Short: "Say and draw where two items match and differ",
		Long: `Say where two items match and where they differ, and draw it. kdiff, mmd and
mpdist find the stretches or patches that the items share, wherever they lie;
dtw shows its alignment; ed, imed, ged and tdml show the filtered difference.
A span START:END counts from 0 and leaves out its end.`,
		Example: `  simdist explain monday.csv friday.csv --metric kdiff --window 48 -o shared.png
  simdist explain before.png after.png -o changes.svg`,
		Args: arguments(2, 2),
		RunE: a.action(either(a, j, runExplain[float32], runExplain[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(plain(&j.plot, "FILE", fileOfType(plotTypes...)), "output", "o", "draw it to a .png or .svg")
	})
	j.addFlags(cmd)
	alias(cmd, "plot", "output")
	return cmd
}

func runExplain[T grid.Float](ctx context.Context, j *explainJob, args []string) error {
	m, err := j.choose(j.plot)
	if err != nil {
		return err
	}
	if m.Metric == "xnz" {
		return usagef("xnz mixes all the positions of an item, so it has no places to show: use tdml or another metric")
	}
	s, err := setUpItems[T](ctx, &j.job, m, args)
	if err != nil {
		return err
	}
	r := explainResult{setting: s.setting(), Names: args}
	if r.Distance, err = s.pair(ctx); err != nil {
		return err
	}
	account, terms, err := s.account(ctx)
	if err != nil {
		return s.blame(err)
	}
	r.Matches, r.Differences, r.terms = parts(account.Matches), parts(account.Differences), terms
	if j.plot != "" {
		if err := j.draw(ctx, j.plot, s.explanation(r, account)); err != nil {
			return err
		}
	}
	return j.print(r)
}

func (s *setup[T]) account(ctx context.Context) (explain.Account, terms, error) {
	a, b := s.sets[0].Items[0], s.sets[1].Items[0]
	switch d := s.distance.(type) {
	case explain.WindowMetric[T]:
		t := terms{"witness", "window distance", "|witness|"}
		if !s.fit.Model.Uses("bandwidth") {
			t = terms{"profile", "window distance", "window distance"}
		}
		account, err := explain.Windows(ctx, d, a, b)
		return account, t, err
	case metric.Transformer[T]:
		t := terms{"filtered difference", "rms difference", "rms difference"}
		if s.fit.Model.Metric == "ed" {
			t.curve = "difference"
		}
		account, err := explain.Filtered(d, a, b)
		return account, t, err
	case *metric.DTW[T]:
		account, err := explain.Warped(ctx, a, b, s.fit.Model.Parameters.Band)
		return account, terms{"difference along the path", "rms difference", "rms difference"}, err
	}
	return explain.Account{}, terms{}, usagef("%s has no places to show: use another metric", s.fit.Model.Metric)
}

func parts(found []explain.Part) []part {
	result := make([]part, len(found))
	for i, p := range found {
		result[i] = part{span(p.A), span(p.B), p.Score}
	}
	return result
}

func (r explainResult) text(w io.Writer) {
	fmt.Fprintf(w, "%s distance %s\n", r.Metric, exact(r.Distance))
	r.list(w, "match", r.terms.match, r.Matches)
	r.list(w, "difference", r.terms.difference, r.Differences)
}

func (r explainResult) list(w io.Writer, noun, score string, parts []part) {
	const most = 10
	if len(parts) == 0 {
		fmt.Fprintf(w, "\nno %s\n", noun)
		return
	}
	fmt.Fprintln(w)
	row(w, noun, "in "+r.Names[0], "in "+r.Names[1], score)
	for i, p := range parts[:min(len(parts), most)] {
		row(w, strconv.Itoa(i+1), p.A.String(), p.B.String(), short(p.Score))
	}
	if len(parts) > most {
		fmt.Fprintf(w, "and %d more, which --json lists\n", len(parts)-most)
	}
}

// String returns the span as NumPy would slice it.
func (s span) String() string {
	if s.Start == nil {
		return "-"
	}
	axes := make([]string, len(s.Start))
	for axis := range axes {
		axes[axis] = fmt.Sprintf("%d:%d", s.Start[axis], s.End[axis])
	}
	return strings.Join(axes, ", ")
}
