package plot

import (
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	curveColour = rgb{0.1, 0.2, 0.4}
	guide       = rgb{}.opacity(0.25)
)

// A curve is values at the places start, start+step and so on.
type curve struct {
	values      []float64
	start, step float64
}

type point struct{ x, y float64 }

// strokes returns the unbroken parts of a curve. Of each run of values too short
// to be seen it keeps the least and the greatest, so that no spike is lost.
func (v curve) strokes() [][]point {
	run := (len(v.values) + finest - 1) / finest
	strokes := [][]point{nil}
	for first := 0; first < len(v.values); first += run {
		low, high := extremes(v.values[first:min(first+run, len(v.values))])
		last := &strokes[len(strokes)-1]
		if low < 0 {
			if *last != nil {
				strokes = append(strokes, nil)
			}
			continue
		}
		*last = append(*last, v.point(first+min(low, high)))
		if low != high {
			*last = append(*last, v.point(first+max(low, high)))
		}
	}
	return strokes
}

func (v curve) point(i int) point { return point{v.start + float64(i)*v.step, v.values[i]} }

// extremes returns where the least and the greatest finite values are, or -1.
func extremes(values []float64) (low, high int) {
	low, high = -1, -1
	least, greatest := math.Inf(1), math.Inf(-1)
	for i, v := range values {
		if finite(v) && v < least {
			low, least = i, v
		}
		if finite(v) && v > greatest {
			high, greatest = i, v
		}
	}
	return low, high
}

// graph draws a curve, over a line at 0.
func (p *panel) graph(v curve) {
	const few = 48 // values that can each have a dot
	if p.Y.Min < 0 && p.Y.Max > 0 {
		p.rule(p.X.Min, 0, p.X.Max, 0, guide, 0.4)
	}
	line := draw.LineStyle{Color: curveColour.opacity(1), Width: 0.8}
	if len(v.values) > finest {
		line.Width = 0.5
	}
	dot := draw.GlyphStyle{Color: line.Color, Radius: 1.3, Shape: draw.CircleGlyph{}}
	p.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for _, stroke := range v.strokes() {
			places := make([]vg.Point, len(stroke))
			for i, q := range stroke {
				places[i] = at(q.x, min(max(q.y, p.Y.Min), p.Y.Max))
				if len(stroke) == 1 || len(v.values) <= few {
					c.DrawGlyph(dot, places[i])
				}
			}
			c.StrokeLines(line, places)
		}
	})
}

// sample returns up to n evenly spread pairs of a path.
func sample(path [][2]int, n int) [][2]int {
	pairs := make([][2]int, min(len(path), n))
	for k := range pairs {
		pairs[k] = path[rescale(k, len(pairs), len(path))]
	}
	return pairs
}
