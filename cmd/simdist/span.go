package main

import (
	"fmt"
	"strings"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/plot"
	"github.com/simdist/simdist/kdiff"
)

// A span is a place in an item as a result gives it, with its first and last
// times where the item's table has them.
type span struct {
	Start []int  `json:"start"`
	End   []int  `json:"end"`
	From  string `json:"from,omitzero"`
	To    string `json:"to,omitzero"`
}

func timesOf[T grid.Float](set dataset.Set[T], i int) dataset.Times {
	if set.Times == nil {
		return dataset.Times{}
	}
	return set.Times[i]
}

func spanIn[T grid.Float](set dataset.Set[T], i int, place kdiff.Span) span {
	return span{Start: place.Start, End: place.End}.dated(timesOf(set, i))
}

func (s span) dated(t dataset.Times) span {
	if len(t.Values) > 0 && s.Start != nil {
		s.From, s.To = t.Text(s.Start[0]), t.Text(s.End[0]-1)
	}
	return s
}

// indices returns the span as NumPy would slice it.
func (s span) indices() string {
	axes := make([]string, len(s.Start))
	for axis := range axes {
		axes[axis] = fmt.Sprintf("%d:%d", s.Start[axis], s.End[axis])
	}
	return strings.Join(axes, ", ")
}

func (s span) cell() string {
	switch {
	case s.Start == nil:
		return "-"
	case s.From != "" || s.To != "":
		return fmt.Sprintf("%s (%s to %s)", s.indices(), s.From, s.To)
	}
	return s.indices()
}

func (s span) mark(badge plot.Badge) plot.Mark {
	return plot.Mark{Badge: badge, Span: kdiff.Span{Start: s.Start, End: s.End}}
}
