package plot

import (
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
	"gonum.org/v1/gonum/stat"
	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	imageWidth  = (pageWidth - 2*leftRoom - barRoom) / 2
	imageHeight = 200
	underlay    = 0.4 // how much black darkens the scores that lie over it
)

// images shows the items, and after them their scores laid over them, two to a
// row.
func (e Explanation) images(p *page) {
	planes, scores := make([][]field, len(e.Sides)), make([]field, len(e.Sides))
	var levels, values [][]float64
	for i, s := range e.Sides {
		planes[i], scores[i] = planesOf(s.Item), s.centredScores()
		for _, plane := range planes[i] {
			levels = append(levels, plane.values)
		}
		if scores[i].values != nil {
			values = append(values, scores[i].values)
		}
	}
	light, colours := cover(levels...), newTint(values...)
	width, height := float64(imageWidth), float64(imageHeight)
	if len(e.Sides)+len(values) == 1 {
		width, height = pageWidth-2*leftRoom, 1.5*imageHeight
	}
	var last *panel
	next := func(i int, colour func(row, column int) rgb) *panel {
		rows, columns := plane(e.Sides[i].Item)
		b := box{left: leftRoom, top: p.height + headRoom}
		if last != nil && last.left == leftRoom {
			b.left, b.top = 2*leftRoom+imageWidth, last.top
		}
		b.width, b.height = proportion(rows, columns, width, height)
		p.height = max(p.height, b.bottom()+axisRoom)
		last = p.table(b, cells(0, columns), cells(0, rows), true)
		last.X.Label.Text, last.yLabel = "column", "row"
		last.raster(planes[i][0].rows, planes[i][0].columns, colour)
		return last
	}
	for i, s := range e.Sides {
		picture := next(i, func(row, column int) rgb { return pixel(planes[i], light, row, column) })
		if picture.heading = s.Name; len(s.Item.Shape) > 2 {
			picture.heading += " (mean of the slices)"
		}
		picture.outlines(s.Marks)
	}
	if e.Path != nil {
		p.warp(e.Path, e.Sides[0], e.Sides[1])
	}
	for i, f := range scores {
		if f.values == nil {
			continue
		}
		next(i, func(row, column int) rgb {
			c := pixel(planes[i], light, row, column)
			if c == gap || !finite(f.at(row, column)) {
				return gap
			}
			return colours.colour(f.at(row, column)).mix(rgb{}, underlay*(1-stat.Mean(c[:], nil)))
		}).heading = e.Measure
	}
	if values != nil {
		p.colourBar(last.box, colours, e.Measure)
	}
}

// warp adds DTW's path through the first axes of two images or volumes.
func (p *page) warp(path [][2]int, a, b Side) {
	const side = 150
	t := p.table(box{(pageWidth - side) / 2, p.height + headRoom, side, side}, b.positions(), a.positions(), true)
	step := "row"
	if len(a.Item.Shape) > 2 {
		step = "slice"
	}
	t.heading, t.yLabel, t.X.Label.Text = "alignment", step+" of the first", step+" of the second"
	t.rule(t.X.Min, t.Y.Min, t.X.Max, t.Y.Max, guide, 0.4)
	t.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		var places []vg.Point
		for _, pair := range sample(path, finest) {
			places = append(places, at(float64(pair[1]), float64(pair[0])))
		}
		c.StrokeLines(draw.LineStyle{Color: curveColour.opacity(1), Width: 1}, places)
	})
	p.height = t.bottom() + axisRoom
}

// table adds a panel whose vertical axis runs downwards, as an image's does.
func (p *page) table(b box, x, y interval, whole bool) *panel {
	added := p.panel(b, x, y)
	added.Y.Scale = gonum.InvertedScale{Normalizer: gonum.LinearScale{}}
	added.X.Tick.Marker = roundTicks{max(int(b.width/26), 3), whole}
	added.Y.Tick.Marker = roundTicks{max(int(b.height/22), 4), whole}
	return added
}

// outlines frames and labels the marked regions: the best on top, and thinly
// those that overlap a better one.
func (p *panel) outlines(marks []Mark) {
	p.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		anchors := make([]vg.Point, len(marks))
		for i, m := range slices.Backward(marks) {
			x, y := m.extent(len(m.Start)-1), m.extent(len(m.Start)-2)
			outline, width := corners(at(x.low, y.low), at(x.high, y.high)), vg.Length(0.7)
			if apart(marks, i) {
				width = 1.5
			}
			c.StrokeLines(draw.LineStyle{Color: white.opacity(0.8), Width: width + 0.7}, outline)
			c.StrokeLines(draw.LineStyle{Color: m.colour.opacity(1), Width: width}, outline)
			// The badge stands on the frame where it can, so as to hide nothing in it.
			anchors[i] = vg.Point{X: min(outline[0].X, c.Max.X-m.width()), Y: min(outline[0].Y+badgeSide, c.Max.Y)}
		}
		for i, m := range marks {
			corner := &anchors[i]
			for slices.ContainsFunc(anchors[:i], func(q vg.Point) bool {
				return max(q.X-corner.X, corner.X-q.X, q.Y-corner.Y, corner.Y-q.Y) < badgeSide
			}) {
				corner.Y -= badgeSide + 1
			}
			m.draw(c, *corner)
		}
	})
}

// plane returns the lengths of the last two axes.
func plane(g grid.Grid[float64]) (rows, columns int) {
	return g.Shape[len(g.Shape)-2], g.Shape[len(g.Shape)-1]
}

// planesOf returns the red, green and blue of an item of three channels, and
// else its grey.
func planesOf(g grid.Grid[float64]) []field {
	rows, columns := plane(g)
	channels := g.NumChannels()
	planes, width := make([]field, 1), channels
	if channels == 3 {
		planes, width = make([]field, 3), 1
	}
	for c := range planes {
		planes[c] = newField(rows, columns, func(row, column int) float64 {
			return meanOfSlices(g.Data[(row*columns+column)*channels+c:], rows*columns*channels, width)
		})
	}
	return planes
}

// centredScores returns a field like the item's, with each score at the centre
// of its window.
func (v Side) centredScores() field {
	if v.Scores.Data == nil {
		return field{}
	}
	rows, columns := plane(v.Item)
	height, width := plane(v.Scores)
	scores := magnitudes(v.Scores)
	nearest := func(position, fromLast int) int {
		first, step := v.centres(len(v.Item.Shape) - fromLast)
		return int(math.Floor((float64(position)-first)/step + 0.5))
	}
	return newField(rows, columns, func(row, column int) float64 {
		row, column = nearest(row, 2), nearest(column, 1)
		if row < 0 || row >= height || column < 0 || column >= width {
			return math.NaN()
		}
		return meanOfSlices(scores[row*width+column:], height*width, 1)
	})
}

// meanOfSlices returns the mean of the finite values among the first width of
// every stride.
func meanOfSlices(values []float64, stride, width int) float64 {
	sum, n := 0.0, 0.0
	for start := 0; start < len(values); start += stride {
		for _, v := range values[start : start+width] {
			if finite(v) {
				sum, n = sum+v, n+1
			}
		}
	}
	return sum / n
}

// pixel returns the colour of a cell, with light going from black to white.
func pixel(planes []field, light interval, row, column int) rgb {
	var c rgb
	for i := range c {
		v := planes[i%len(planes)].at(row, column)
		if !finite(v) {
			return gap
		}
		c[i] = light.share(v)
	}
	return c
}
