package plot

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/simdist/simdist/grid"
)

// A CloseUp shows a finding at its own scale, with what it is compared to: series
// over each other, and pictures side by side.
type CloseUp struct {
	Badge
	Heading string
	// Excerpts holds the finding, and perhaps its counterpart.
	Excerpts []Excerpt
	// Others are drawn faintly behind a series.
	Others []grid.Grid[float64]
	// ZNorm shows each excerpt in its own mean and deviation, as the metric saw it.
	ZNorm bool
}

// An Excerpt is an item or a part of one.
type Excerpt struct {
	Name string
	Item grid.Grid[float64]
}

const (
	closeUpHeight   = 64
	closeUpChannels = 3
	closeUpTicks    = 30 // left of a curve
	thumbnailGap    = 4
)

// closeUps adds rows of close-ups at the foot of the page.
func (p *page) closeUps(list []CloseUp) error {
	if len(list) == 0 {
		return nil
	}
	excerpts, axes := 1, 0
	for _, c := range list {
		if len(c.Excerpts) == 0 || len(c.Excerpts) > 2 {
			return fmt.Errorf("a close-up has %d excerpts", len(c.Excerpts))
		}
		for _, e := range c.Excerpts {
			if err := e.Item.Validate(); err != nil {
				return fmt.Errorf("%s: %w", e.Name, err)
			}
			if axes = cmp.Or(axes, len(e.Item.Shape)); axes != len(e.Item.Shape) {
				return errors.New("the excerpts differ in their number of axes")
			}
		}
		excerpts = max(excerpts, len(c.Excerpts))
	}
	columns, add := min(len(list), 3), p.overlay
	if len(list) == 4 {
		columns = 2
	}
	if axes > 1 {
		columns, add = 6/excerpts, p.thumbnails
	}
	pitch := (p.width - marginRoom) / float64(columns)
	for row := range slices.Chunk(list, columns) {
		top := p.height + headRoom + marginRoom/2
		for i, c := range row {
			cell := box{left: marginRoom + float64(i)*pitch, top: top, width: pitch - marginRoom}
			p.height = max(p.height, add(c, cell))
			p.caption(cell.left, top-headRoom/2, func(canvas draw.Canvas, at vg.Point) {
				c.draw(canvas, at.Add(vg.Point{Y: badgeSide / 2.0}))
				indent := c.width() + 3
				write(canvas, style(labelSize, text.XLeft, text.YCenter), at.Add(vg.Point{X: indent}), fit(c.Heading, labelSize, cell.width-float64(indent)))
			})
		}
	}
	p.height += marginRoom
	return nil
}

// overlay draws series over each other from their starts, with a key below, and
// returns where that ends.
func (p *page) overlay(c CloseUp, cell box) (bottom float64) {
	items := slices.Clone(c.Others)
	lines := slices.Repeat([]draw.LineStyle{{Color: c.colour.opacity(0.22), Width: 0.5}}, len(items))
	styles := []draw.LineStyle{{Color: c.colour.opacity(1), Width: 1.4}, {Color: curveColour.opacity(1), Width: 0.6}}
	for i, e := range c.Excerpts {
		items, lines = append(items, e.Item), append(lines, styles[i])
	}
	channels := min(c.Excerpts[0].Item.NumChannels(), closeUpChannels)
	b := box{cell.left + closeUpTicks, cell.top, cell.width - closeUpTicks, max(closeUpHeight/float64(channels), 32)}
	for ch := range channels {
		curves, longest := make([][]float64, len(items)), 0
		for i, item := range items {
			if curves[i] = channel(item, ch); c.ZNorm {
				standardise(curves[i])
			}
			longest = max(longest, len(curves[i]))
		}
		added := p.panel(b, cells(0, longest), cover(curves...).padded())
		added.X.Tick.Marker, added.Y.Tick.Marker = roundTicks{most: 5, whole: true}, roundTicks{most: 4}
		if ch < channels-1 {
			added.X.Tick.Marker = gonum.ConstantTicks{}
		}
		for i, values := range curves {
			added.trace(curve{values, 0, 1}, lines[i])
		}
		b.top += b.height + thumbnailGap
	}
	bottom = b.top + lineRoom/2
	for i, e := range c.Excerpts {
		bottom += lineRoom
		p.caption(cell.left, bottom+2, func(canvas draw.Canvas, at vg.Point) {
			const sample = 12
			canvas.StrokeLine2(styles[i], at.X, at.Y, at.X+sample, at.Y)
			write(canvas, style(tickSize, text.XLeft, text.YCenter), at.Add(vg.Point{X: sample + 3}), fit(e.Name, tickSize, cell.width-sample))
		})
	}
	return bottom + lineRoom/2
}

// standardise gives the values that are present the mean 0 and the deviation 1.
func standardise(values []float64) {
	mean, deviation := stat.PopMeanStdDev(slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !finite(v) }), nil)
	for i, v := range values {
		values[i] = (v - mean) / math.Max(deviation, math.SmallestNonzeroFloat64)
	}
}

// thumbnails draws pictures side by side over their names, and returns where
// that ends.
func (p *page) thumbnails(c CloseUp, cell box) (bottom float64) {
	planes, levels := make([][]field, len(c.Excerpts)), make([][]float64, len(c.Excerpts))
	for i, e := range c.Excerpts {
		planes[i] = planesOf(e.Item)
		for _, f := range planes[i] {
			levels[i] = append(levels[i], f.values...)
		}
	}
	pitch := (cell.width + thumbnailGap) / float64(len(c.Excerpts))
	for i, e := range c.Excerpts {
		light := cover(levels...)
		if c.ZNorm {
			light = cover(levels[i])
		}
		b := box{left: cell.left + float64(i)*pitch, top: cell.top}
		rows, columns := plane(e.Item)
		b.width, b.height = proportion(rows, columns, pitch-thumbnailGap, 1.3*pitch)
		added := p.panel(b, interval{0, 1}, interval{0, 1})
		added.hideAxes()
		added.raster(planes[i][0].rows, planes[i][0].columns, func(row, column int) rgb { return pixel(planes[i], light, row, column) })
		p.caption(b.left, b.bottom()+0.7*lineRoom, func(canvas draw.Canvas, at vg.Point) {
			const size = tickSize - 1
			name := style(size, text.XLeft, text.YCenter)
			name.Color = color.Gray{Y: 60}
			write(canvas, name, at, fit(e.Name, size, pitch-thumbnailGap))
		})
		bottom = max(bottom, b.bottom()+lineRoom)
	}
	return bottom
}
