package plot

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"slices"
	"strconv"

	"github.com/simdist/simdist/grid"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An Explanation shows where two items match and differ. Series are drawn as
// curves and images as pictures. Of more than two axes, the picture is the mean
// over all but the last two.
type Explanation struct {
	Title string
	A, B  Side
	// Measure names the scores or the difference, as in "witness".
	Measure string
	// Difference is for metrics that compare position by position: a − b after
	// the filter, of the items' shape. It takes the place of the sides' scores.
	// Several channels are drawn as their Euclidean norm.
	Difference grid.Grid[float64]
	// Matches are marked and numbered, as far as the first six.
	Matches []Match
	// Path is DTW's alignment: pairs of positions along the first axes of A and B.
	Path [][2]int
}

// A Side is one of the two items of an explanation.
type Side struct {
	Name string
	Item grid.Grid[float64]
	// Scores, if any, has a value for each window, at the window's first
	// position. It is drawn at the windows' centres, which follow from how much
	// smaller than the item it is.
	Scores grid.Grid[float64]
}

// A Match is a part of each item.
type Match struct{ A, B Span }

// A Span runs from Start up to, but not including, End on each axis.
type Span struct{ Start, End []int }

// A view is a side that is ready to draw.
type view struct {
	Side
	spans []Span
	apart []bool // the match overlaps no better one, in either item
}

const mostMatches = 6

func (e Explanation) layout() (*page, error) {
	a, b := view{Side: e.A}, view{Side: e.B}
	a.Name, b.Name = cmp.Or(a.Name, "first item"), cmp.Or(b.Name, "second item")
	if e.Difference.Data != nil {
		a.Scores, b.Scores = e.Difference, e.Difference
	}
	for _, match := range e.Matches[:min(len(e.Matches), mostMatches)] {
		a.spans, b.spans = append(a.spans, match.A), append(b.spans, match.B)
	}
	if err := cmp.Or(a.validate(), b.validate()); err != nil {
		return nil, err
	}
	for match := range a.spans {
		a.apart = append(a.apart, !a.overlapped(match) && !b.overlapped(match))
	}
	b.apart = a.apart
	switch axes := len(a.Item.Shape); {
	case axes != len(b.Item.Shape):
		return nil, errors.New("the items differ in their number of axes")
	case axes == 1:
		return e.series(a, b), nil
	}
	return e.images(a, b), nil
}

func (v view) validate() error {
	if err := v.Item.Validate(); err != nil {
		return fmt.Errorf("%s: %w", v.Name, err)
	}
	axes := len(v.Item.Shape)
	for _, span := range v.spans {
		if len(span.Start) != axes || len(span.End) != axes {
			return fmt.Errorf("%s: the match from %v to %v does not have %d axes", v.Name, span.Start, span.End, axes)
		}
	}
	if v.Scores.Data == nil {
		return nil
	}
	fits := v.Scores.Validate() == nil && len(v.Scores.Shape) == axes
	for axis := 0; fits && axis < axes; axis++ {
		fits = v.Scores.Shape[axis] <= v.Item.Shape[axis]
	}
	if !fits {
		return fmt.Errorf("%s: scores of %s do not fit an item of %s", v.Name, v.Scores.Describe(), v.Item.Describe())
	}
	return nil
}

// extent returns the range that a span covers on an axis.
func (s Span) extent(axis int) interval { return cells(s.Start[axis], s.End[axis]-s.Start[axis]) }

// matchColour tells the matches apart, alike in both items.
func matchColour(match int) rgb { return scheme("Dark2", mostMatches)[match] }

func (v view) overlapped(match int) bool {
	return slices.ContainsFunc(v.spans[:match], v.spans[match].overlaps)
}

func (s Span) overlaps(t Span) bool {
	for axis := range s.Start {
		if s.End[axis] <= t.Start[axis] || t.End[axis] <= s.Start[axis] {
			return false
		}
	}
	return true
}

const badgeSide = 9

// badge numbers a match, in a square below and right of corner.
func badge(c draw.Canvas, match int, corner vg.Point) {
	digit := style(tickSize, text.XCenter, text.YCenter)
	digit.Color = color.White
	c.FillPolygon(matchColour(match).opacity(1), corners(corner, corner.Add(vg.Point{X: badgeSide, Y: -badgeSide})))
	write(c, digit, corner.Add(vg.Point{X: badgeSide / 2.0, Y: -badgeSide / 2.0}), strconv.Itoa(match+1))
}
