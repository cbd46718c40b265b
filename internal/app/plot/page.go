package plot

import (
	"cmp"
	"image/color"
	"slices"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Sizes, in points.
const (
	pageWidth  = 504 // seven inches: both columns of a journal's page
	titleSize  = 10.5
	labelSize  = 9
	tickSize   = 8
	titleRoom  = 26 // above the first panel
	headRoom   = 16 // for a panel's heading
	axisRoom   = 36 // below a panel, for its ticks and label
	leftRoom   = 56 // left of a panel, for the same
	barRoom    = 78 // right of a panel, for a colour bar
	tickRoom   = 10 // between a panel and its vertical label, besides the ticks' labels
	labelRoom  = 20 // for a label, beyond the ticks
	lineRoom   = 10 // for each further line of it
	marginRoom = 14
)

var ink = color.Gray{Y: 40}

// A page is a title and some panels. Places on it are in points, from the top
// left corner.
type page struct {
	title         string
	width, height float64
	panels        []*panel
	captions      []func(draw.Canvas)
	gapped        bool // some value is missing, which the page then explains
}

func newPage(title string) *page { return &page{title: title, width: pageWidth, height: titleRoom} }

// A box is the place of a panel's data.
type box struct{ left, top, width, height float64 }

func (b box) bottom() float64 { return b.top + b.height }

// A panel is a plot whose data fills a given box exactly, with the axes around
// it, so that panels line up and pixels stay square.
type panel struct {
	*gonum.Plot
	box
	page    *page
	heading string
	lift    float64 // of the heading, over what is drawn above the box
	// gonum would squeeze the data to fit a long vertical label, and would not
	// align those of stacked panels.
	yLabel string
	yInset float64 // from the label to the box; 0 is just clear of the ticks
}

// panel adds a panel whose axes cover x and y.
func (p *page) panel(b box, x, y interval) *panel {
	plot := gonum.New()
	plot.BackgroundColor = nil
	for axis, span := range map[*gonum.Axis]interval{&plot.X: x, &plot.Y: y} {
		axis.Min, axis.Max, axis.Padding = span.low, span.high, 0
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(labelSize), sans(tickSize)
		axis.Label.Padding, axis.Tick.Length = 3, 3
		axis.Tick.Marker = roundTicks{most: 6}
	}
	plot.Y.Tick.Marker = roundTicks{most: min(max(int(b.height/14), 4), 8)}
	added := &panel{Plot: plot, box: b, page: p}
	p.panels = append(p.panels, added)
	return added
}

// caption draws something outside the panels, at a place on the page.
func (p *page) caption(left, top float64, f func(c draw.Canvas, at vg.Point)) {
	p.captions = append(p.captions, func(c draw.Canvas) { f(c, vg.Point{X: vg.Length(left), Y: c.Max.Y - vg.Length(top)}) })
}

func (p *page) draw(c draw.Canvas) {
	c.SetColor(color.White)
	c.Fill(c.Path())
	title := style(titleSize, text.XCenter, text.YTop)
	write(c, title, vg.Point{X: c.Center().X, Y: c.Max.Y - 6}, fit(p.title, titleSize, p.width-marginRoom))
	for _, panel := range p.panels {
		panel.draw(c)
	}
	for _, caption := range p.captions {
		caption(c)
	}
	if p.gapped {
		corner := vg.Point{X: marginRoom / 2, Y: 3}
		c.FillPolygon(gap.opacity(1), corners(corner, corner.Add(vg.Point{X: 7, Y: 7})))
		write(c, style(tickSize, text.XLeft, text.YCenter), corner.Add(vg.Point{X: 10, Y: 3.5}), "no value")
	}
}

func (p *panel) draw(c draw.Canvas) {
	corner := vg.Point{X: vg.Length(p.left), Y: c.Max.Y - vg.Length(p.bottom())}
	want := vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: vg.Length(p.width), Y: vg.Length(p.height)})}
	// The room that gonum leaves for the axes depends a little on the whole size.
	outer := draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{Min: want.Min.Sub(vg.Point{X: 99, Y: 99}), Max: want.Max}}
	for range 4 {
		got := p.DataCanvas(outer)
		outer.Min, outer.Max = outer.Min.Add(want.Min.Sub(got.Min)), outer.Max.Add(want.Max.Sub(got.Max))
	}
	p.Draw(outer)
	heading := fit(p.heading, labelSize, max(p.width, 190))
	write(c, style(labelSize, text.XLeft, text.YBottom), vg.Point{X: want.Min.X, Y: want.Max.Y + vg.Length(3+p.lift)}, heading)
	inset := cmp.Or(p.yInset, p.tickInset())
	for _, line := range slices.Backward(p.yLines()) {
		write(c, upright(text.YBottom), vg.Point{X: want.Min.X - vg.Length(inset), Y: (want.Min.Y + want.Max.Y) / 2}, line)
		inset += lineRoom
	}
}

func (p *panel) yLines() []string { return wrap(p.yLabel, p.height+marginRoom) }

// tickInset returns how far the vertical axis's ticks reach out.
func (p *panel) tickInset() float64 {
	return widest(p.Y.Tick.Marker.Ticks(p.Y.Min, p.Y.Max)) + tickRoom
}

// A painter draws on a panel. The function at turns data into a place.
type painter func(c draw.Canvas, at func(x, y float64) vg.Point)

// Plot implements gonum's Plotter.
func (f painter) Plot(c draw.Canvas, p *gonum.Plot) {
	toX, toY := p.Transforms(&c)
	f(c, func(x, y float64) vg.Point { return vg.Point{X: toX(x), Y: toY(y)} })
}

func (p *panel) paint(f painter) { p.Add(f) }

// rule draws a line between two points of the data.
func (p *panel) rule(x0, y0, x1, y1 float64, shade color.Color, width vg.Length) {
	p.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		c.StrokeLines(draw.LineStyle{Color: shade, Width: width}, []vg.Point{at(x0, y0), at(x1, y1)})
	})
}

// corners returns the outline of the rectangle between two points.
func corners(a, b vg.Point) []vg.Point {
	return []vg.Point{a, {X: b.X, Y: a.Y}, b, {X: a.X, Y: b.Y}, a}
}
