package plot

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/simdist/simdist/grid"
)

// Spectra shows translation-invariant metrics in frequency and in space, one
// below the other.
type Spectra struct {
	Title   string
	Metrics []Spectrum
}

// A Spectrum is one metric. Both grids have one shape and one channel, and are
// in the order of the discrete Fourier transform, with 0 first on each axis.
//
// Axes of length 1 are left out. Of more than two axes, each pair among the last
// three is drawn: the mean of the weights over the other axes, and the slice
// through the filter's centre.
type Spectrum struct {
	Name            string
	Weights, Filter grid.Grid[float64]
}

const (
	spectrumStep  = pageWidth / 2 // from one column to the next
	spectrumWidth = spectrumStep - leftRoom - barRoom + marginRoom
	weightsLabel  = "weight ĝ"
	filterLabel   = "filter h"
)

func (s Spectra) layout() (*page, error) {
	if len(s.Metrics) == 0 {
		return nil, errors.New("there is no spectrum")
	}
	p := &page{title: s.Title, width: pageWidth, height: titleRoom}
	for _, m := range s.Metrics {
		if err := cmp.Or(m.Weights.Validate(), m.Filter.Validate()); err != nil {
			return nil, err
		}
		if !m.Weights.SameShape(m.Filter) || m.Filter.Channels > 1 {
			return nil, fmt.Errorf("weights of %s do not go with a filter of %s", m.Weights.Describe(), m.Filter.Describe())
		}
		var axes []int
		for axis, length := range m.Weights.Shape {
			if length > 1 {
				axes = append(axes, axis)
			}
		}
		if len(axes) < 2 {
			m.curves(p)
		}
		axes = axes[max(len(axes)-3, 0):]
		for i, down := range axes {
			for _, across := range axes[i+1:] {
				m.maps(p, down, across)
			}
		}
	}
	return p, nil
}

func (s Spectrum) heading(what string) string { return strings.TrimPrefix(s.Name+": "+what, ": ") }

// curves adds a row for a metric of one axis.
func (s Spectrum) curves(p *page) {
	n := len(s.Weights.Data)
	b := box{leftRoom, p.height + headRoom, spectrumStep - leftRoom - marginRoom, 130}
	weights := curve{s.Weights.Data[:n/2+1], 0, 1 / float64(n)}
	left := p.panel(b, interval{-0.01, 0.51}, cover(weights.values, []float64{0}).padded())
	left.graph(weights)
	left.heading, left.X.Label.Text, left.yLabel = s.heading("in frequency"), "frequency (cycles per step)", weightsLabel

	b.left += spectrumStep
	_, shown := field{1, n, s.Filter.Data}.support()
	filter := curve{slices.Concat(s.Filter.Data[n-shown/2:], s.Filter.Data[:shown-shown/2]), float64(-(shown / 2)), 1}
	right := p.panel(b, cells(-(shown/2), shown), cover(filter.values, []float64{0}).padded())
	right.graph(filter)
	right.heading, right.X.Label.Text, right.yLabel = s.heading("in space"), "offset (steps)", filterLabel
	right.X.Tick.Marker = roundTicks{most: 6, whole: true}
	p.height = b.bottom() + axisRoom
}

// maps adds a row for two axes of a metric, with 0 in the middle.
func (s Spectrum) maps(p *page, down, across int) {
	shape := s.Weights.Shape
	rows, columns := shape[down], shape[across]
	downName, acrossName := "vertical", "horizontal"
	if len(shape) > 2 {
		downName, acrossName = fmt.Sprintf("axis %d", down+1), fmt.Sprintf("axis %d", across+1)
	}
	weights, filter := s.project(down, across)
	show := func(t *panel, f field, colours ramp, where, unit, label string) {
		t.heading, t.X.Label.Text, t.yLabel = s.heading(where), acrossName+unit, downName+unit
		t.heat(f, colours)
		p.colourBar(t.box, colours, label)
	}
	b := box{left: leftRoom, top: p.height + headRoom}
	b.width, b.height = proportion(rows, columns, spectrumWidth, imageHeight)
	left := p.table(b, frequencies(columns), frequencies(rows), false)
	weights = weights.centred(rows, columns)
	show(left, weights, newRamp(weights.values), "in frequency (cycles per step)", " frequency", weightsLabel)

	rows, columns = filter.support()
	b.left += spectrumStep
	b.width, b.height = proportion(rows, columns, spectrumWidth, b.height)
	right := p.table(b, cells(-(columns/2), columns), cells(-(rows/2), rows), true)
	colours := signedRamp(cover(filter.values))
	colours.faint = true
	show(right, filter.centred(rows, columns), colours, "in space (steps)", " offset", filterLabel)
	p.height = left.bottom() + axisRoom
}

// centred returns the part of a periodic table around its first cell.
func (f field) centred(rows, columns int) field {
	return newField(rows, columns, func(row, column int) float64 {
		return f.at((row+f.rows-rows/2)%f.rows, (column+f.columns-columns/2)%f.columns)
	})
}

// support returns the size of the part of a periodic filter that is worth
// drawing: beyond it, no tap has a hundredth of the greatest.
func (f field) support() (rows, columns int) {
	const margin = 3
	s, radius := cover(f.values), 0
	for i, v := range f.values {
		if row, column := i/f.columns, i%f.columns; math.Abs(v) >= max(s.high, -s.low)/100 {
			radius = max(radius, min(row, f.rows-row), min(column, f.columns-column))
		}
	}
	side := 2*(radius+margin) + 1
	return min(side, f.rows), min(side, f.columns)
}

// frequencies returns the range of an axis's n frequencies, in cycles per step.
func frequencies(n int) interval {
	s := cells(-(n / 2), n)
	return interval{s.low / float64(n), s.high / float64(n)}
}

// project returns the tables of the weights and the filter along two axes.
func (s Spectrum) project(down, across int) (weights, filter field) {
	shape := s.Weights.Shape
	stride := func(axis int) int { return grid.Grid[float64]{Shape: shape[axis+1:]}.Positions() }
	downStride, acrossStride := stride(down), stride(across)
	rows, columns := shape[down], shape[across]
	weights, filter = field{rows, columns, make([]float64, rows*columns)}, field{rows, columns, make([]float64, rows*columns)}
	share := float64(rows*columns) / float64(len(s.Weights.Data))
	for i, weight := range s.Weights.Data {
		row, column := i/downStride%rows, i/acrossStride%columns
		weights.values[row*columns+column] += share * weight
		if i == row*downStride+column*acrossStride {
			filter.values[row*columns+column] = s.Filter.Data[i]
		}
	}
	return weights, filter
}
