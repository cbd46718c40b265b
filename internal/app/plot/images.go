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

// images puts the items side by side, and below them their scores laid over them.
func (e Explanation) images(a, b view) *page {
	views := []view{a, b}
	var planes [2][]field
	var scores [2]field
	var levels [][]float64
	for i, v := range views {
		planes[i], scores[i] = v.planes(), v.centredScores()
		for _, plane := range planes[i] {
			levels = append(levels, plane.values)
		}
	}
	light, colours := cover(levels...), newTint(scores[0].values, scores[1].values)
	var boxes [2]box
	for i, v := range views {
		rows, columns := plane(v.Item)
		width, height := proportion(rows, columns, imageWidth, imageHeight)
		boxes[i] = box{leftRoom + float64(i)*(imageWidth+leftRoom), titleRoom + headRoom, width, height}
	}
	tallest := max(boxes[0].height, boxes[1].height)
	p := &page{title: e.Title, width: pageWidth, height: boxes[0].top + tallest + axisRoom}
	for i, v := range views {
		f := planes[i][0]
		top := p.picture(boxes[i], v, f, func(row, column int) rgb { return pixel(planes[i], light, row, column) })
		top.heading = v.Name
		if len(v.Item.Shape) > 2 {
			top.heading += " (mean of the slices)"
		}
		top.outlines(v)
	}
	if len(e.Path) > 0 {
		p.warp(e.Path, a, b)
	}
	if scores[0].values == nil && scores[1].values == nil {
		return p
	}
	for i, v := range views {
		boxes[i].top = p.height + marginRoom/2
		p.picture(boxes[i], v, planes[i][0], func(row, column int) rgb {
			tint := white
			if scores[i].values != nil && finite(scores[i].at(row, column)) {
				tint = colours.colour(scores[i].at(row, column))
			}
			c := pixel(planes[i], light, row, column)
			return tint.mix(rgb{}, underlay*(1-stat.Mean(c[:], nil)))
		})
	}
	boxes[1].height = tallest
	p.colourBar(boxes[1], colours, e.Measure)
	p.height = boxes[1].bottom() + axisRoom
	return p
}

// warp adds DTW's path through the first axes of two images or volumes.
func (p *page) warp(path [][2]int, a, b view) {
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

// picture adds a panel with the axes of an item and the cells of a field.
func (p *page) picture(b box, v view, f field, colour func(row, column int) rgb) *panel {
	rows, columns := plane(v.Item)
	added := p.table(b, cells(0, columns), cells(0, rows), true)
	added.X.Label.Text, added.yLabel = "column", "row"
	added.raster(f.rows, f.columns, colour)
	return added
}

// table adds a panel whose vertical axis runs downwards, as an image's does.
func (p *page) table(b box, x, y interval, whole bool) *panel {
	added := p.panel(b, x, y)
	added.Y.Scale = gonum.InvertedScale{Normalizer: gonum.LinearScale{}}
	added.X.Tick.Marker = roundTicks{max(int(b.width/26), 3), whole}
	added.Y.Tick.Marker = roundTicks{max(int(b.height/22), 4), whole}
	return added
}

// outlines frames and numbers the matching regions: the best on top, and thinly
// those that overlap a better one.
func (p *panel) outlines(v view) {
	p.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		anchors := make([]vg.Point, len(v.spans))
		for match, span := range slices.Backward(v.spans) {
			x, y := span.extent(len(span.Start)-1), span.extent(len(span.Start)-2)
			outline, width := corners(at(x.low, y.low), at(x.high, y.high)), vg.Length(0.7)
			if v.apart[match] {
				width = 1.5
			}
			c.StrokeLines(draw.LineStyle{Color: white.opacity(0.8), Width: width + 0.7}, outline)
			c.StrokeLines(draw.LineStyle{Color: matchColour(match).opacity(1), Width: width}, outline)
			anchors[match] = vg.Point{X: min(outline[0].X, c.Max.X-badgeSide), Y: max(outline[0].Y, c.Min.Y+badgeSide)}
		}
		for match := range anchors {
			corner := &anchors[match]
			for slices.ContainsFunc(anchors[:match], func(q vg.Point) bool {
				return max(q.X-corner.X, corner.X-q.X, q.Y-corner.Y, corner.Y-q.Y) < badgeSide
			}) {
				corner.Y -= badgeSide + 1
			}
			badge(c, match, *corner)
		}
	})
}

// plane returns the lengths of the last two axes.
func plane(g grid.Grid[float64]) (rows, columns int) {
	return g.Shape[len(g.Shape)-2], g.Shape[len(g.Shape)-1]
}

// planes returns the red, green and blue of an item of three channels, and
// else its grey.
func (v view) planes() []field {
	rows, columns := plane(v.Item)
	channels := v.Item.NumChannels()
	planes, width := make([]field, 1), channels
	if channels == 3 {
		planes, width = make([]field, 3), 1
	}
	for c := range planes {
		planes[c] = newField(rows, columns, func(row, column int) float64 {
			return meanOfSlices(v.Item.Data[(row*columns+column)*channels+c:], rows*columns*channels, width)
		})
	}
	return planes
}

// centredScores returns a field like the item's, with each score at the centre
// of its window.
func (v view) centredScores() field {
	if v.Scores.Data == nil {
		return field{}
	}
	rows, columns := plane(v.Item)
	height, width := plane(v.Scores)
	scores := magnitudes(v.Scores)
	return newField(rows, columns, func(row, column int) float64 {
		row, column = row-(rows-height)/2, column-(columns-width)/2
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
