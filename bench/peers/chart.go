package main

import (
	"fmt"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// chart draws the float64 ratios on one thread, with the FFT's groups as their
// geometric means.
func (r *report) chart(path string, works []work) error {
	var names []string
	groups := map[string][]work{}
	for _, w := range slices.Backward(works) {
		first := r.find(w, double, settings()[0])
		if first.Ratio == 0 {
			continue
		}
		name := fmt.Sprintf("%s (%s)", w.name, first.Peer)
		if w.fourier {
			name = fmt.Sprintf("%s: mean (%s)", w.group, first.Peer)
		}
		if groups[name] == nil {
			names = append(names, name)
		}
		groups[name] = append(groups[name], w)
	}
	if len(names) == 0 {
		return nil
	}
	p := plot.New()
	p.X.Label.Text = "the peer's time over simdist's, in float64 on one thread"
	p.X.Scale, p.X.Min, p.X.Max = plot.LogScale{}, 0.5, 2
	var ticks plot.ConstantTicks
	for _, v := range []float64{0.5, 1, 2, 5, 10, 20, 50, 100, 200} {
		ticks = append(ticks, plot.Tick{Value: v, Label: times(v)})
	}
	p.X.Tick.Marker, p.Legend.Top = ticks, true
	p.NominalY(names...)
	level, err := plotter.NewLine(plotter.XYs{{X: 1, Y: -0.5}, {X: 1, Y: float64(len(names)) - 0.5}})
	if err != nil {
		return err
	}
	p.Add(plotter.NewGrid(), level)
	styles := []draw.GlyphStyle{
		{Color: color.RGBA{0, 114, 178, 255}, Radius: 4, Shape: draw.CircleGlyph{}},
		{Color: color.RGBA{213, 94, 0, 255}, Radius: 4, Shape: draw.TriangleGlyph{}},
	}
	for i, s := range oneThread() {
		var points plotter.XYs
		for y, name := range names {
			if ratio := r.meanRatio(groups[name], double, s); ratio > 0 {
				points = append(points, plotter.XY{X: ratio, Y: float64(y)})
			}
		}
		dots := &plotter.Scatter{XYs: points, GlyphStyle: styles[i]}
		p.Add(dots)
		p.Legend.Add(s.set.String(), dots)
	}
	p.X.Max *= 1.3
	p.Y.Min, p.Y.Max = -1, float64(len(names))
	return p.Save(22*vg.Centimeter, vg.Length(len(names)+3)*0.55*vg.Centimeter, path)
}
