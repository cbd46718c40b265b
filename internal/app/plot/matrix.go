package plot

import (
	"cmp"
	"errors"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// A Matrix is a heat map of distances.
type Matrix struct {
	Title         string
	Measure       string // the label of the colour bar
	Values        mat.Matrix
	Rows, Columns Items
	CloseUps      []CloseUp
}

// Items describes the rows or the columns of a matrix. Any field may be empty.
type Items struct {
	Title string
	// Names are shown if all of them fit, without a folder or file that they share.
	Names []string
	// Groups holds each item's cluster or label. The items of a group are drawn
	// side by side: numbers in their order, and then words as they first appear.
	Groups []string
}

const matrixSide = 340 // points

func (m Matrix) layout() (*page, error) {
	if m.Values == nil {
		return nil, errors.New("the matrix has no values")
	}
	n, k := m.Values.Dims()
	rank := rankGroups(slices.Concat(m.Rows.Groups, m.Columns.Groups))
	rows, rowErr := m.Rows.arrange(n, rank, true)
	columns, columnErr := m.Columns.arrange(k, rank, false)
	if err := cmp.Or(rowErr, columnErr); err != nil {
		return nil, err
	}
	b := box{labelRoom + rows.depth(), titleRoom, matrixSide, matrixSide}
	p := &page{title: m.Title, width: b.left + b.width + barRoom, height: b.bottom() + columns.depth() + labelRoom}
	heat := p.table(b, cells(0, k), cells(0, n), true)
	heat.hideAxes()
	heat.yLabel, heat.yInset = rows.title, rows.depth()
	f := newField(n, k, func(i, j int) float64 { return m.Values.At(rows.order[i], columns.order[j]) })
	colours := newRamp(f.values)
	heat.heat(f, colours)
	width := vg.Length(min(max(6/float64(len(rows.borders)+len(columns.borders)+1), 0.25), 0.8))
	for _, y := range rows.borders {
		heat.rule(heat.X.Min, y, heat.X.Max, y, color.White, width)
	}
	for _, x := range columns.borders {
		heat.rule(x, heat.Y.Min, x, heat.Y.Max, color.White, width)
	}
	heat.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		leftOf := func(y, out float64) vg.Point { return vg.Point{X: c.Min.X - vg.Length(out), Y: at(0, y).Y} }
		below := func(x, out float64) vg.Point { return vg.Point{X: at(x, 0).X, Y: c.Min.Y - vg.Length(out)} }
		rows.draw(c, leftOf, 0)
		columns.draw(c, below, math.Pi/2)
		write(c, style(labelSize, text.XCenter, text.YTop), below(float64(k-1)/2, columns.depth()), columns.title)
	})
	p.colourBar(b, colours, cmp.Or(m.Measure, "distance"))
	return p, p.closeUps(m.CloseUps)
}
