package plot

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/simdist/simdist/grid"
)

// An Explanation shows items with places marked on them: where two match and
// differ, where a pattern occurs, or what repeats and what is odd in one. Series
// are drawn as curves and images as pictures. Of more than two axes, the picture
// is the mean over all but the last two.
type Explanation struct {
	Title string
	Sides []Side
	// Measure names the scores or the difference, as in "witness".
	Measure string
	// Difference is for two items that are compared position by position: a − b
	// after the filter. It takes the place of the sides' scores. Several channels
	// are drawn as their Euclidean norm.
	Difference grid.Grid[float64]
	// Path is DTW's alignment: pairs of positions along the first axes of two items.
	Path     [][2]int
	CloseUps []CloseUp
}

// A Side is one of the items of an explanation.
type Side struct {
	Name  string
	Item  grid.Grid[float64]
	Times Times
	// Scores, if any, has a value for each window, which is drawn at the window's
	// centre. Window and Stride have a length for each axis or one for all, or are nil for 1.
	Scores         grid.Grid[float64]
	Window, Stride []int
	// Marks come best first.
	Marks []Mark
}

func (e Explanation) layout() (*page, error) {
	paired := e.Difference.Data != nil || e.Path != nil
	if len(e.Sides) == 0 || paired && len(e.Sides) != 2 {
		return nil, fmt.Errorf("there are %d items to show", len(e.Sides))
	}
	sides := make([]Side, len(e.Sides))
	for i, s := range e.Sides {
		s.Name = cmp.Or(s.Name, fmt.Sprint("item ", i))
		if e.Difference.Data != nil {
			s.Scores = e.Difference
		}
		if err := s.validate(); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
		if len(s.Item.Shape) != len(e.Sides[0].Item.Shape) {
			return nil, errors.New("the items differ in their number of axes")
		}
		sides[i] = s
	}
	e.Sides = sides
	p := newPage(e.Title)
	if len(sides[0].Item.Shape) == 1 {
		e.series(p)
	} else {
		e.images(p)
	}
	return p, p.closeUps(e.CloseUps)
}

func (s Side) validate() error {
	if err := s.Item.Validate(); err != nil {
		return err
	}
	axes := len(s.Item.Shape)
	for _, m := range s.Marks {
		if len(m.Start) != axes || len(m.End) != axes {
			return fmt.Errorf("the mark from %v to %v does not have %d axes", m.Start, m.End, axes)
		}
	}
	if s.Scores.Data == nil {
		return nil
	}
	fits := s.Scores.Validate() == nil && len(s.Scores.Shape) == axes &&
		(len(s.Window) <= 1 || len(s.Window) == axes) && (len(s.Stride) <= 1 || len(s.Stride) == axes)
	for axis := 0; fits && axis < axes; axis++ {
		fits = s.Scores.Shape[axis] <= s.Item.Shape[axis]
	}
	if !fits {
		return fmt.Errorf("scores of %s do not fit an item of %s", s.Scores.Describe(), s.Item.Describe())
	}
	return nil
}

// centres returns where the first score stands on an axis, and how far apart the
// scores are.
func (s Side) centres(axis int) (first, step float64) {
	if step = 1; s.Stride != nil {
		step = float64(s.Stride[min(axis, len(s.Stride)-1)])
	}
	if s.Window != nil {
		first = float64(s.Window[min(axis, len(s.Window)-1)]-1) / 2
	}
	return first, step
}
