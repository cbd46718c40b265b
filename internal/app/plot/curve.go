package plot

import (
	"math"
	"slices"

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

// gaps returns the stretches that hold a missing value, as finely as they can be
// seen.
func (v curve) gaps() (stretches []interval) {
	run, open := (len(v.values)+finest-1)/finest, false
	for first := 0; first < len(v.values); first += run {
		end := min(first+run, len(v.values))
		missing := slices.ContainsFunc(v.values[first:end], func(y float64) bool { return !finite(y) })
		if missing && !open {
			stretches = append(stretches, interval{low: v.point(first).x - v.step/2})
		}
		if open = missing; open {
			stretches[len(stretches)-1].high = v.point(end-1).x + v.step/2
		}
	}
	return stretches
}

// graph draws a curve over a line at 0, and shades its gaps.
func (p *panel) graph(v curve) {
	for _, x := range v.gaps() {
		p.band(x, gap.opacity(0.5))
		p.page.gapped = true
	}
	if p.Y.Min < 0 && p.Y.Max > 0 {
		p.rule(p.X.Min, 0, p.X.Max, 0, guide, 0.4)
	}
	width := vg.Length(0.8)
	if len(v.values) > finest {
		width = 0.5
	}
	p.trace(v, draw.LineStyle{Color: curveColour.opacity(1), Width: width})
}

func (p *panel) trace(v curve, line draw.LineStyle) {
	const few = 32 // values that can each have a dot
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
