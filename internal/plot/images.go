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
	overlay     = 0.72 // the opacity of the scores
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
	light, colours := cover(levels...), newRamp(scores[0].values, scores[1].values)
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
		top.outlines(v.spans)
	}
	if scores[0].values == nil && scores[1].values == nil {
		return p
	}
	for i, v := range views {
		boxes[i].top = p.height + marginRoom/2
		p.picture(boxes[i], v, planes[i][0], func(row, column int) rgb {
			c := pixel(planes[i], light, row, column)
			grey := stat.Mean(c[:], nil)
			if scores[i].values == nil || !finite(scores[i].at(row, column)) {
				return rgb{grey, grey, grey}
			}
			return rgb{grey, grey, grey}.mix(colours.colour(scores[i].at(row, column)), overlay)
		})
	}
	boxes[1].height = tallest
	p.colourBar(boxes[1], colours, e.Measure)
	p.height = boxes[1].bottom() + axisRoom
	return p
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

// outlines frames the matching regions, the best on top.
func (p *panel) outlines(spans []Span) {
	p.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		anchors := make([]vg.Point, len(spans))
		for match, span := range slices.Backward(spans) {
			x, y := span.extent(len(span.Start)-1), span.extent(len(span.Start)-2)
			outline := corners(at(x.low, y.low), at(x.high, y.high))
			c.StrokeLines(draw.LineStyle{Color: rgb{1, 1, 1}.opacity(1), Width: 2.4}, outline)
			c.StrokeLines(draw.LineStyle{Color: matchColour(match).opacity(1), Width: 1.4}, outline)
			anchors[match] = outline[0]
		}
		badges(c, anchors)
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
