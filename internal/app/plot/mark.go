package plot

import (
	"image/color"
	"slices"
	"strconv"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/simdist/simdist/kdiff"
)

// A Badge is the label and the colour that a finding has throughout a figure.
type Badge struct {
	label  string
	colour rgb
}

// Red is kept for what differs, so none of the colours of likeness is near it.
var (
	likeColours = []rgb{{0.11, 0.62, 0.47}, {0.46, 0.44, 0.70}, {0.80, 0.58, 0}, {0.12, 0.47, 0.71}, {0.40, 0.65, 0.12}, {0.55, 0.40, 0.20}}
	oddColour   = rgb{0.84, 0.15, 0.16}
)

// Like returns the badge of the match, motif or cluster with this number.
func Like(number int) Badge {
	return Badge{strconv.Itoa(number), likeColours[(number+len(likeColours)-1)%len(likeColours)]}
}

// Odd returns the badge of the difference, discord or outlier with this number:
// a red A for 1, B for 2, and on past Z to AA.
func Odd(number int) Badge {
	b := Badge{colour: oddColour}
	for ; number > 0; number = (number - 1) / 26 {
		b.label = string(rune('A'+(number-1)%26)) + b.label
	}
	return b
}

// String returns the label, for a table that goes with the figure.
func (b Badge) String() string { return b.label }

const badgeSide = 9

func (b Badge) width() vg.Length { return vg.Length(max(badgeSide, textWidth(b.label, tickSize)+3)) }

// draw puts the badge below and right of corner.
func (b Badge) draw(c draw.Canvas, corner vg.Point) {
	label, size := style(tickSize, text.XCenter, text.YCenter), vg.Point{X: b.width(), Y: -badgeSide}
	label.Color = color.White
	c.FillPolygon(b.colour.opacity(1), corners(corner, corner.Add(size)))
	write(c, label, corner.Add(size.Scale(0.5)), b.label)
}

// A Mark is a place in an item.
type Mark struct {
	Badge
	kdiff.Span
}

// extent returns the range that a mark covers on an axis.
func (m Mark) extent(axis int) interval { return cells(m.Start[axis], m.End[axis]-m.Start[axis]) }

func (m Mark) overlaps(other Mark) bool {
	for axis := range m.Start {
		if m.End[axis] <= other.Start[axis] || other.End[axis] <= m.Start[axis] {
			return false
		}
	}
	return true
}

// apart reports whether a mark overlaps no better one.
func apart(marks []Mark, i int) bool { return !slices.ContainsFunc(marks[:i], marks[i].overlaps) }
