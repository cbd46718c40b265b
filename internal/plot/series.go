package plot

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/simdist/simdist/grid"
	"gonum.org/v1/gonum/floats"
	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	seriesHeight = 72
	scoresHeight = 70
	laneHeight   = 22
	mostLanes    = 8
	panelGap     = 9
	labelRoom    = 20 // left of the ticks
)

// A stack lays panels of the page's width one below the other.
type stack struct {
	*page
	left float64
}

func (s stack) next(height float64) box {
	b := box{s.left, s.height, s.width - s.left - marginRoom, height}
	s.height += height + panelGap
	return b
}

// labelLast gives the lowest panel the horizontal axis that those above share.
func (s stack) labelLast() {
	last := s.panels[len(s.panels)-1]
	last.X.Label.Text, last.X.Tick.Marker = "position", roundTicks{most: 8, whole: true}
	s.height += axisRoom - panelGap
}

func (e Explanation) series(a, b view) *page {
	values := cover(a.Item.Data, b.Item.Data).padded()
	scores := cover(magnitudes(a.Scores), magnitudes(b.Scores), []float64{0}).padded()
	s := stack{&page{title: e.Title, width: pageWidth, height: titleRoom}, 0}
	for _, y := range []interval{values, scores} {
		s.left = max(s.left, widest(roundTicks{most: 5}.Ticks(y.low, y.high))+tickRoom+labelRoom)
	}
	s.item(a, b, values)
	if e.Difference.Data == nil {
		s.scores(a, scores, e.Measure)
		s.labelLast()
	}
	if len(e.Path) > 0 {
		s.links(e.Path, a.positions(), b.positions())
	}
	s.item(b, a, values)
	s.scores(b, scores, e.Measure)
	s.labelLast()
	for _, p := range s.panels {
		p.yInset = s.left - labelRoom
	}
	return s.page
}

func (v view) positions() interval { return cells(0, v.Item.Shape[0]) }

// item adds a series. Channels may differ in their units, so each has a lane of
// its own, on a scale that it shares with the other item.
func (s stack) item(v, other view, values interval) {
	s.height += headRoom - panelGap/2
	channels := v.Item.NumChannels()
	var p *panel
	if channels == 1 {
		p = s.graph(s.next(seriesHeight), v.positions(), values, curve{v.Item.Data, 0, 1})
		p.yLabel = "value"
	} else {
		lanes := min(channels, mostLanes)
		p = s.panel(s.next(max(seriesHeight, laneHeight*float64(lanes))), v.positions(), cells(0, lanes))
		var ticks gonum.ConstantTicks
		for lane := range lanes {
			own, place := channel(v.Item, lane), lanes-1-lane
			p.curve(curve{own, 0, 1}, cover(own, channel(other.Item, lane)).padded(), cells(place, 1), curveColour)
			ticks = append(ticks, gonum.Tick{Value: float64(place), Label: strconv.Itoa(lane + 1)})
		}
		p.yLabel, p.Y.Tick.Marker = "channel", ticks
		if lanes < channels {
			p.yLabel = fmt.Sprintf("channel (the first %d of %d)", lanes, channels)
		}
	}
	p.heading, p.X.Tick.Marker = v.Name, gonum.ConstantTicks{}
	p.bands(v.spans, true)
}

// scores adds the curve of a side's scores, if it has any.
func (s stack) scores(v view, y interval, measure string) {
	if v.Scores.Data == nil {
		return
	}
	centre := float64(v.Item.Shape[0]-v.Scores.Shape[0]) / 2
	p := s.graph(s.next(scoresHeight), v.positions(), y, curve{magnitudes(v.Scores), centre, 1})
	p.yLabel, p.X.Tick.Marker = fit(measure, labelSize, scoresHeight+50), gonum.ConstantTicks{}
	p.bands(v.spans, false)
}

// links adds lines from positions of the series above to those that they are
// aligned with in the series below.
func (s stack) links(path [][2]int, above, below interval) {
	const most = 90
	p := s.panel(s.next(46), interval{0, 1}, interval{0, 1})
	p.hideAxes()
	p.yLabel = "alignment"
	for k := range min(len(path), most) {
		pair := path[rescale(k, min(len(path), most), len(path))]
		p.rule(above.share(float64(pair[0])), 1, below.share(float64(pair[1])), 0, curveColour.opacity(0.55), 0.5)
	}
}

// bands shades the matching stretches, the best on top.
func (p *panel) bands(spans []Span, numbered bool) {
	p.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		anchors := make([]vg.Point, len(spans))
		for match, span := range slices.Backward(spans) {
			x := span.extent(0)
			from, to := at(x.low, p.Y.Max), at(x.high, p.Y.Min)
			to.X = max(to.X, from.X+1.5) // a short match in a long series
			c.FillPolygon(matchColour(match).opacity(0.25), corners(from, to))
			anchors[match] = from
		}
		if numbered {
			badges(c, anchors)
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
