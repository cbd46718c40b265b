package plot

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const chartHeight = 130

// chart adds a panel across the page.
func (p *page) chart(x, y interval, xLabel, yLabel string) *panel {
	added := p.panel(box{leftRoom, p.height + marginRoom, pageWidth - leftRoom - 2*marginRoom, chartHeight}, x, y)
	added.X.Label.Text, added.yLabel = xLabel, yLabel
	p.height = added.bottom() + axisRoom
	return added
}

// A Ranking shows the scores of a set's items in order, and the first items
// themselves.
type Ranking struct {
	Title          string
	Order, Measure string // the labels of the axes
	Scores         []float64
	CloseUps       []CloseUp // of the first items
}

func (r Ranking) layout() (*page, error) {
	if len(r.CloseUps) > len(r.Scores) {
		return nil, errors.New("there are more close-ups than scores")
	}
	p := newPage(r.Title)
	x := cells(1, max(len(r.Scores), 1)).padded()
	chart := p.chart(x, cover(r.Scores, []float64{0}).padded(), r.Order, r.Measure)
	chart.X.Tick.Marker = roundTicks{most: 8, whole: true}
	if len(r.Scores) > 0 {
		chart.graph(curve{r.Scores, 1, 1})
	}
	chart.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		// In a large set the first ranks lie close together, so the badges move right.
		var free vg.Length
		for i, closeUp := range r.CloseUps {
			dot := at(float64(i+1), r.Scores[i])
			corner := vg.Point{X: max(dot.X+3, free), Y: dot.Y + badgeSide + 3}
			c.StrokeLine2(draw.LineStyle{Color: closeUp.colour.opacity(0.6), Width: 0.4}, dot.X, dot.Y, corner.X, corner.Y-badgeSide)
			c.DrawGlyph(draw.GlyphStyle{Color: closeUp.colour.opacity(1), Radius: 2, Shape: draw.CircleGlyph{}}, dot)
			closeUp.draw(c, corner)
			free = corner.X + closeUp.width() + 2
		}
	})
	return p, p.closeUps(r.CloseUps)
}

// A Histogram shows what a statistic comes to by chance, and what was observed.
type Histogram struct {
	Title, Measure string
	Permuted       []float64
	Observed       float64
}

func (h Histogram) layout() (*page, error) {
	if len(h.Permuted) == 0 {
		return nil, errors.New("the histogram has no values")
	}
	x, own := cover(h.Permuted, []float64{h.Observed}).padded(), cover(h.Permuted)
	// The square-root rule, but with bars that can be seen beside a far-off observation.
	const mostBins = 200
	width := max(own.length()/math.Ceil(math.Sqrt(float64(len(h.Permuted)))), x.length()/mostBins)
	counts := make([]float64, int(x.length()/width)+1)
	for _, v := range h.Permuted {
		if finite(v) {
			counts[int(x.share(v)*x.length()/width)]++
		}
	}
	p := newPage(h.Title)
	chart := p.chart(x, interval{0, 1.15 * max(slices.Max(counts), 1)}, h.Measure, "permutations")
	chart.Y.Tick.Marker = roundTicks{most: 6, whole: true}
	chart.rule(h.Observed, 0, h.Observed, chart.Y.Max, oddColour.opacity(1), 1.4)
	chart.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for i, n := range counts {
			if low := x.low + float64(i)*width; n > 0 {
				c.FillPolygon(curveColour.opacity(0.55), corners(at(low+0.05*width, 0), at(min(low+0.95*width, x.high), n)))
			}
		}
		label := style(labelSize, text.XCenter, text.YBottom)
		label.Color = oddColour.opacity(1)
		write(c, label, at(h.Observed, chart.Y.Max).Add(vg.Point{Y: 2}), "observed")
	})
	return p, nil
}
