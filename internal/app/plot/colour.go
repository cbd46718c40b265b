package plot

import (
	"image/color"
	"math"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/palette/brewer"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// An rgb is a colour whose parts go from 0 to 1.
type rgb [3]float64

var white = rgb{1, 1, 1}

// gap is the colour of a missing value. It is in no ramp, and a picture hatches it.
var gap = rgb{0.8, 0.72, 0.8}

func rgbOf(c color.Color) rgb {
	r, g, b, _ := c.RGBA()
	return rgb{float64(r) / 0xffff, float64(g) / 0xffff, float64(b) / 0xffff}
}

// mix returns c with the given share of other.
func (c rgb) mix(other rgb, share float64) rgb {
	for i := range c {
		c[i] += share * (other[i] - c[i])
	}
	return c
}

func (c rgb) opacity(alpha float64) color.NRGBA {
	return color.NRGBA{R: uint8(255*c[0] + 0.5), G: uint8(255*c[1] + 0.5), B: uint8(255*c[2] + 0.5), A: uint8(255 * alpha)}
}

// scheme returns the colours of one of Cynthia Brewer's schemes.
func scheme(name string, n int) []rgb {
	p, err := brewer.GetPalette(brewer.TypeAny, name, n)
	if err != nil {
		panic(err) // the names are constants of this package
	}
	colours := make([]rgb, n)
	for i, c := range p.Colors() {
		colours[i] = rgbOf(c)
	}
	return colours
}

// A ramp gives each value of an interval a colour.
type ramp struct {
	interval
	stops []rgb // from high to low
	// faint spaces the colours of a ramp about 0 by the square root, so that
	// small values show beside a peak.
	faint bool
}

// newRamp covers values: from blue through white at 0 to red if some are
// negative, and else from dark at 0 to light. Both suit colour-blind readers.
func newRamp(lists ...[]float64) ramp {
	s := cover(append(lists, []float64{0})...)
	if s.low >= 0 {
		return ramp{interval: s, stops: scheme("YlGnBu", 9)}
	}
	return signedRamp(s)
}

func signedRamp(s interval) ramp {
	reach, stops := max(-s.low, s.high), scheme("RdBu", 9)
	stops[len(stops)/2] = white
	return ramp{interval: interval{-reach, reach}, stops: stops}
}

// newTint is [newRamp] for values that are laid over a picture: 0 is white.
func newTint(lists ...[]float64) ramp {
	r := newRamp(lists...)
	if r.low == 0 {
		r.stops = signedRamp(r.interval).stops[:5]
	}
	return r
}

func (r ramp) colour(v float64) rgb {
	if !finite(v) {
		return gap
	}
	share := r.share(v)
	if r.faint {
		share = (1 + math.Copysign(math.Sqrt(math.Abs(2*share-1)), v)) / 2
	}
	place := (1 - share) * float64(len(r.stops)-1)
	i := min(int(place), len(r.stops)-2)
	return r.stops[i].mix(r.stops[i+1], place-float64(i))
}

// colourBar adds a ramp's key to the right of a box.
func (p *page) colourBar(beside box, r ramp, label string) {
	const steps, width = 256, 9
	height := min(max(beside.height, 60), 240)
	place := box{beside.left + beside.width + 9, beside.top + (beside.height-height)/2, width, height}
	bar := p.panel(place, interval{0, 1}, r.interval)
	ticks := bar.Y.Tick.Marker.Ticks(r.low, r.high)
	bar.hideAxes()
	bar.raster(steps, 1, func(row, _ int) rgb { return r.colour(r.high - (float64(row)+0.5)/steps*r.length()) })
	// gonum has no axis on the right.
	bar.paint(func(c draw.Canvas, at func(x, y float64) vg.Point) {
		for _, tick := range ticks {
			from := at(1, tick.Value)
			c.StrokeLines(draw.LineStyle{Color: ink, Width: 0.5}, []vg.Point{from, from.Add(vg.Point{X: 3})})
			write(c, style(tickSize, text.XLeft, text.YCenter), from.Add(vg.Point{X: 5}), tick.Label)
		}
		beyond := vg.Point{X: c.Max.X + vg.Length(widest(ticks)+tickRoom), Y: c.Center().Y}
		write(c, upright(text.YTop), beyond, fit(label, labelSize, height+70))
	})
}

func (p *panel) hideAxes() {
	for _, axis := range []*gonum.Axis{&p.X, &p.Y} {
		axis.Tick.Marker, axis.Width = gonum.ConstantTicks{}, 0
	}
}
