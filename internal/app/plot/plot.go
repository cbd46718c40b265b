// Package plot draws the command's pictures, as PNG or SVG: a [Matrix], an
// [Explanation], a [Ranking], a [Histogram] and learned [Spectra].
//
// A figure is plain data. NaN and ±Inf in it are drawn as gaps, and data finer
// than the picture is thinned, so that a file stays small whatever the input.
//
// The font has Latin, Greek and Cyrillic letters. An SVG keeps all text as text,
// for the viewer to draw; a PNG shows any other letter as a box with its code.
package plot

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"
)

// A Format is a kind of picture file.
type Format string

// The formats, named by their extensions.
const (
	PNG Format = ".png"
	SVG Format = ".svg"
)

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(filepath.Ext(path)))
	if format != PNG && format != SVG {
		return "", fmt.Errorf("cannot draw a picture as %q: end its name in %s or %s", path, PNG, SVG)
	}
	return format, nil
}

// A Figure is something to draw.
type Figure interface {
	layout() (*page, error)
}

// dpi is the resolution of a PNG, and of the rasters inside an SVG.
const dpi = 192

// svgRepairs gives vgsvg's rasters their true media type, and its font some
// stand-ins. A quote in users' text is escaped, so neither pattern matches there.
var svgRepairs = strings.NewReplacer(
	`href="data:image/jpg;`, `href="data:image/png;`,
	`style="font-family:Liberation Sans;`, `style="font-family:Liberation Sans,Arial,Helvetica,sans-serif;`,
)

// Write draws a figure to w.
func Write(w io.Writer, format Format, figure Figure) error {
	p, err := figure.layout()
	if err != nil {
		return fmt.Errorf("cannot draw the picture: %w", err)
	}
	width, height := vg.Length(p.width), vg.Length(p.height)
	switch format {
	case PNG:
		canvas := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(dpi))
		p.draw(draw.New(codeCanvas{canvas}))
		_, err = vgimg.PngCanvas{Canvas: canvas}.WriteTo(w)
	case SVG:
		canvas := vgsvg.New(width, height)
		p.draw(draw.New(canvas))
		var document bytes.Buffer
		if _, err = canvas.WriteTo(&document); err == nil {
			_, err = svgRepairs.WriteString(w, document.String())
		}
	default:
		_, err = FormatOf(string(format))
	}
	return err
}
