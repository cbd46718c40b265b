package plot

import (
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"github.com/simdist/simdist/grid"
	"gonum.org/v1/gonum/floats"
	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	seriesHeight  = 72
	channelHeight = 40 // where there are several
	scoresHeight  = 54
	linksHeight   = 46
	mostChannels  = 6
	panelGap      = 8
	laneHeight    = badgeSide + 2
)

// A stack lays panels of the page's width one below the other.
type stack struct{ *page }

// series puts each item over its scores. Two items that are compared position by
// position, or aligned, share one scale of positions.
func (e Explanation) series(p *page) {
	s := stack{p}
	for i, side := range e.Sides {
		x, other := side.positions(), e.Sides[(i+1)%len(e.Sides)]
		if e.Path != nil {
			x.high = max(x.high, other.positions().high)
		}
		s.item(side, other, x)
		switch {
		case i == 0 && e.Path != nil:
			s.links(e.Path, x)
		case i == 0 && e.Difference.Data != nil:
		default:
			s.scores(side, x, e.Measure)
			side.Times.label(s.panels[len(s.panels)-1])
			s.height += axisRoom - panelGap
		}
	}
	s.align()
}

func (s Side) positions() interval { return cells(0, s.Item.Shape[0]) }

// next adds a panel, whose left side and width are left to [stack.align].
func (s stack) next(height float64, x, y interval, label string) *panel {
	p := s.panel(box{top: s.height, height: height}, x, y)
	p.yLabel, p.X.Tick.Marker = label, gonum.ConstantTicks{}
	s.height += height + panelGap
	return p
}

// align makes the panels as wide as the longest of their labels allows.
func (s stack) align() {
	inset, lines := 0.0, 1
	for _, p := range s.panels {
		inset, lines = max(inset, p.tickInset()), max(lines, len(p.yLines()))
	}
	left := inset + labelRoom + lineRoom*float64(lines-1)
	for _, p := range s.panels {
		p.yInset, p.left, p.width = inset, left, s.width-left-2*marginRoom
	}
}

// item adds a series. Channels may differ in their units, so each has a panel of
// its own.
func (s stack) item(v, other Side, x interval) {
	lanes := lanesOf(v.Marks, x)
	lift := laneHeight * float64(slices.Max(append(lanes, -1))+1)
	s.height += headRoom - panelGap/2 + lift
	first, channels := len(s.panels), v.Item.NumChannels()
	for c := range min(channels, mostChannels) {
		height, label := float64(seriesHeight), "value"
		if channels > 1 {
			height, label = channelHeight, "channel "+strconv.Itoa(c+1)
		}
		values := channel(v.Item, c)
		p := s.next(height, x, commonScale(values, channel(other.Item, c)).padded(), label)
		p.bands(v.Marks)
		p.graph(curve{values, 0, 1})
	}
	top := s.panels[first]
	top.heading, top.lift = v.Name, lift
	if channels > mostChannels {
		top.heading += fmt.Sprintf(" (the first %d of %d channels)", mostChannels, channels)
	}
	top.bars(v.Marks, lanes)
}

// commonScale covers both items' values, unless that would flatten either.
func commonScale(own, other []float64) interval {
	const least = 0.2 // of the panel's height
	if both := cover(own, other); min(cover(own).length(), cover(other).length()) >= least*both.length() {
		return both
	}
	return cover(own)
}

// scores adds the curve of a side's scores, if it has any.
func (s stack) scores(v Side, x interval, measure string) {
	if v.Scores.Data == nil {
		return
	}
	values := magnitudes(v.Scores)
	p := s.next(scoresHeight, x, cover(values, []float64{0}).padded(), measure)
	p.bands(v.Marks)
	first, step := v.centres(0)
	p.graph(curve{values, first, step})
}

// links adds lines from positions of the series above to those that they are
// aligned with in the series below.
func (s stack) links(path [][2]int, x interval) {
	const most = 90
	s.height -= panelGap / 2
	p := s.next(linksHeight, x, interval{0, 1}, "alignment")
	p.hideAxes()
	for _, pair := range sample(path, most) {
		p.rule(float64(pair[0]), 1, float64(pair[1]), 0, curveColour.opacity(0.55), 0.5)
	}
	s.height -= panelGap / 2
}

// bands shades the marked stretches that overlap no better one.
func (p *panel) bands(marks []Mark) {
	for i, m := range marks {
		if apart(marks, i) {
			p.band(m.extent(0), m.colour.opacity(0.2))
		}
	}
}

// band shades a stretch, widely enough to be seen in a long series.
func (p *panel) band(x interval, shade color.Color) {
	p.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		from, to := at(x.low, p.Y.Max), at(x.high, p.Y.Min)
		to.X = max(to.X, from.X+1.5)
		c.FillPolygon(shade, corners(from, to))
	})
}

// lanesOf gives each mark the lowest lane in which its bar touches no other.
func lanesOf(marks []Mark, x interval) []int {
	room := x.length() * 1.7 * badgeSide / pageWidth
	lanes := make([]int, len(marks))
	for i, m := range marks {
		var taken []int
		for better, other := range marks[:i] {
			if m.overlaps(other) || math.Abs(float64(m.Start[0]+m.End[0]-other.Start[0]-other.End[0]))/2 < room {
				taken = append(taken, lanes[better])
			}
		}
		for slices.Contains(taken, lanes[i]) {
			lanes[i]++
		}
	}
	return lanes
}

// bars draws each mark above the panel, with its badge in the middle.
func (p *panel) bars(marks []Mark, lanes []int) {
	p.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for i, m := range marks {
			x, y := m.extent(0), c.Max.Y+laneHeight*(vg.Length(lanes[i])+0.5)
			from, to := at(x.low, 0).X, at(x.high, 0).X
			c.StrokeLine2(draw.LineStyle{Color: m.colour.opacity(1), Width: 2}, from, y, to, y)
			m.draw(c, vg.Point{X: (from + to - m.width()) / 2, Y: y + badgeSide/2.0})
		}
	})
}

// channel returns the values of one channel, or none if g has too few.
func channel(g grid.Grid[float64], c int) []float64 {
	var values []float64
	for i := c; c < g.NumChannels() && i < len(g.Data); i += g.NumChannels() {
		values = append(values, g.Data[i])
	}
	return values
}

// magnitudes returns a value for each position: its own, or the norm of its
// channels.
func magnitudes(g grid.Grid[float64]) []float64 {
	if g.NumChannels() == 1 {
		return g.Data
	}
	var norms []float64
	for position := range slices.Chunk(g.Data, g.Channels) {
		norms = append(norms, floats.Norm(position, 2))
	}
	return norms
}
