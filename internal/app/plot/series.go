package plot

import (
	"fmt"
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

// series puts each item over its scores. Items that are compared position by
// position, or aligned, share one horizontal axis.
func (e Explanation) series(a, b view) *page {
	s := stack{&page{title: e.Title, width: pageWidth, height: titleRoom}}
	x := a.positions()
	if len(e.Path) > 0 {
		x.high = max(x.high, b.positions().high)
	}
	s.item(a, b, x)
	switch {
	case len(e.Path) > 0:
		s.links(e.Path, x)
	case e.Difference.Data == nil:
		s.scores(a, x, e.Measure)
		s.labelLast()
		x = b.positions()
	}
	s.item(b, a, x)
	s.scores(b, x, e.Measure)
	s.labelLast()
	s.align()
	return s.page
}

func (v view) positions() interval { return cells(0, v.Item.Shape[0]) }

// next adds a panel, whose left side and width are left to [stack.align].
func (s stack) next(height float64, x, y interval, label string) *panel {
	p := s.panel(box{top: s.height, height: height}, x, y)
	p.yLabel, p.X.Tick.Marker = label, gonum.ConstantTicks{}
	s.height += height + panelGap
	return p
}

// labelLast gives the lowest panel the horizontal axis that those above share.
func (s stack) labelLast() {
	last := s.panels[len(s.panels)-1]
	last.X.Label.Text, last.X.Tick.Marker = "position", roundTicks{most: 8, whole: true}
	s.height += axisRoom - panelGap
}

// align makes the panels as wide as the longest of their labels allows.
func (s stack) align() {
	inset, lines := 0.0, 1
	for _, p := range s.panels {
		inset, lines = max(inset, p.tickInset()), max(lines, len(p.yLines()))
	}
	left := inset + labelRoom + lineRoom*float64(lines-1)
	for _, p := range s.panels {
		p.yInset, p.left, p.width = inset, left, s.width-left-marginRoom
	}
}

// item adds a series. Channels may differ in their units, so each has a panel of
// its own.
func (s stack) item(v, other view, x interval) {
	lanes := v.lanes(x)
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
		p.bands(v)
		p.graph(curve{values, 0, 1})
	}
	top := s.panels[first]
	top.heading, top.lift = v.Name, lift
	if channels > mostChannels {
		top.heading += fmt.Sprintf(" (the first %d of %d channels)", mostChannels, channels)
	}
	top.bars(v.spans, lanes)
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
func (s stack) scores(v view, x interval, measure string) {
	if v.Scores.Data == nil {
		return
	}
	values := magnitudes(v.Scores)
	p := s.next(scoresHeight, x, cover(values, []float64{0}).padded(), measure)
	p.bands(v)
	p.graph(curve{values, float64(v.Item.Shape[0]-v.Scores.Shape[0]) / 2, 1})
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

// bands shades the matching stretches that overlap no better one.
func (p *panel) bands(v view) {
	p.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for match, span := range v.spans {
			if x := span.extent(0); v.apart[match] {
				from, to := at(x.low, p.Y.Max), at(x.high, p.Y.Min)
				to.X = max(to.X, from.X+1.5) // a short match in a long series
				c.FillPolygon(matchColour(match).opacity(0.18), corners(from, to))
			}
		}
	})
}

// lanes gives each match the lowest lane in which its bar touches no other.
func (v view) lanes(x interval) []int {
	room := x.length() * 1.5 * badgeSide / pageWidth
	lanes := make([]int, len(v.spans))
	for match, span := range v.spans {
		var taken []int
		for better, other := range v.spans[:match] {
			if span.overlaps(other) || math.Abs(float64(span.Start[0]+span.End[0]-other.Start[0]-other.End[0]))/2 < room {
				taken = append(taken, lanes[better])
			}
		}
		for slices.Contains(taken, lanes[match]) {
			lanes[match]++
		}
	}
	return lanes
}

// bars marks each match above the panel, with its number in the middle.
func (p *panel) bars(spans []Span, lanes []int) {
	p.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for match, span := range spans {
			x, y := span.extent(0), c.Max.Y+laneHeight*(vg.Length(lanes[match])+0.5)
			from, to := at(x.low, 0).X, at(x.high, 0).X
			c.StrokeLine2(draw.LineStyle{Color: matchColour(match).opacity(1), Width: 2}, from, y, to, y)
			badge(c, match, vg.Point{X: (from + to - badgeSide) / 2, Y: y + badgeSide/2.0})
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
