package plot

import (
	"image"
	"math"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A field is a table of values, row by row.
type field struct {
	rows, columns int
	values        []float64
}

// finest is the most cells that an axis of a field can show.
const finest = 1024

// newField reads a table. Where that is finer than a picture, each cell is the
// mean of the finite values that fall in it.
func newField(rows, columns int, at func(row, column int) float64) field {
	f := field{rows: min(rows, finest), columns: min(columns, finest)}
	f.values = make([]float64, f.rows*f.columns)
	counts := make([]float64, len(f.values))
	bins := make([]int, columns)
	for column := range bins {
		bins[column] = rescale(column, columns, f.columns)
	}
	for row := range rows {
		start := rescale(row, rows, f.rows) * f.columns
		for column, bin := range bins {
			if v := at(row, column); finite(v) {
				f.values[start+bin] += v
				counts[start+bin]++
			}
		}
	}
	for i, n := range counts {
		f.values[i] /= n // NaN for a cell with no values
	}
	return f
}

// rescale returns which of m equal parts holds the middle of the i-th of n.
func rescale(i, n, m int) int { return int((float64(i) + 0.5) / float64(n) * float64(m)) }

func (f field) at(row, column int) float64 { return f.values[row*f.columns+column] }

// heat fills the panel with a field, its first row on top.
func (p *panel) heat(f field, r ramp) {
	p.raster(f.rows, f.columns, func(row, column int) rgb { return r.colour(f.at(row, column)) })
}

// raster fills the panel with a table of colours, and frames it. The table is
// drawn at the picture's resolution, because viewers blur what they enlarge.
func (p *panel) raster(rows, columns int, colour func(row, column int) rgb) {
	p.paint(func(c draw.Canvas, _ func(x, y float64) vg.Point) {
		width, height := int(math.Ceil(p.width*dpi/72)), int(math.Ceil(p.height*dpi/72))
		picture := image.NewNRGBA(image.Rect(0, 0, width, height))
		line := make([]rgb, width)
		for y := range height {
			if row := rescale(y, height, rows); y == 0 || row != rescale(y-1, height, rows) {
				for x := range line {
					line[x] = colour(row, rescale(x, width, columns))
				}
			}
			for x, shade := range line {
				if shade == gap {
					const pitch, thickness = 10, 2 // of the hatching, in pixels
					if p.page.gapped = true; (x+y)%pitch < thickness {
						shade = gap.mix(rgb{}, 0.35)
					}
				}
				picture.SetNRGBA(x, y, shade.opacity(1))
			}
		}
		c.DrawImage(c.Rectangle, picture)
		c.StrokeLines(draw.LineStyle{Color: ink, Width: 0.5}, corners(c.Min, c.Max))
	})
}

// proportion returns the largest size within the limits that has square cells,
// unless that would be a sliver.
func proportion(rows, columns int, width, height float64) (float64, float64) {
	aspect := min(max(float64(rows)/float64(columns), 0.3), 3)
	width = min(width, height/aspect)
	return width, width * aspect
}
