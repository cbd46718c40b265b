package plot

import (
	"fmt"
	"image/color"
	"math"
	"strings"
	"unicode"

	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func style(size vg.Length, x text.XAlignment, y text.YAlignment) text.Style {
	return text.Style{Color: color.Black, Font: sans(size), XAlign: x, YAlign: y, Handler: gonum.DefaultTextHandler}
}

// upright is the style of a vertical label.
func upright(side text.YAlignment) text.Style {
	s := style(labelSize, text.XCenter, side)
	s.Rotation = math.Pi / 2
	return s
}

// write draws a line of text. Unlike gonum, it aligns by [textWidth], and centres
// on the middle of the digits.
func write(c draw.Canvas, s text.Style, at vg.Point, line string) {
	along, across := float64(s.XAlign)*textWidth(line, s.Font.Size), 0.0
	if s.YAlign == text.YCenter {
		across = 0.11 * float64(s.Font.Size)
	}
	sin, cos := math.Sincos(s.Rotation)
	s.XAlign = text.XLeft
	c.FillText(s, at.Add(vg.Point{X: vg.Length(along*cos - across*sin), Y: vg.Length(along*sin + across*cos)}), line)
}

// advance returns the width of a letter, and whether the face has it. The viewer
// of an SVG takes one that it lacks from another font, so that width is a guess.
func advance(face font.Face, r rune) (width vg.Length, known bool) {
	if glyph, _ := face.Face.GlyphIndex(nil, r); glyph != 0 {
		return face.Width(string(r)), true
	}
	const firstSquare = 0x2600 // symbols, the scripts of East Asia, and emoji
	if r >= firstSquare {
		return face.Font.Size, false
	}
	return 0.6 * face.Font.Size, false
}

func textWidth(s string, size vg.Length) (width float64) {
	face := font.DefaultCache.Lookup(sans(size), size)
	for _, r := range s {
		w, _ := advance(face, r)
		width += float64(w)
	}
	return width
}

// widest returns the width of the widest label.
func widest(ticks []gonum.Tick) (width float64) {
	for _, tick := range ticks {
		width = max(width, textWidth(tick.Label, tickSize))
	}
	return width
}

// fit makes users' text one line that XML can hold, and cuts out its middle
// until it is no wider than width.
func fit(s string, size vg.Length, width float64) string {
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, s))
	s = string(runes)
	// No letter is narrower than a point, which bounds the search.
	for keep := min(len(runes), int(width)); keep > 0 && textWidth(s, size) > width; keep-- {
		s = string(runes[:keep/2]) + "…" + string(runes[len(runes)-(keep-1)/2:])
	}
	return s
}

// wrap breaks an axis's label that is wider than width at its middle word.
func wrap(label string, width float64) []string {
	words := strings.Fields(label)
	if len(words) < 2 || textWidth(label, labelSize) <= width {
		return []string{label}
	}
	middle := (len(words) + 1) / 2
	return []string{strings.Join(words[:middle], " "), strings.Join(words[middle:], " ")}
}

// A codeCanvas draws each letter that the font lacks as a box with its code
// point, where vgimg would draw nothing.
type codeCanvas struct{ vg.CanvasSizer }

// FillString implements vg.Canvas.
func (c codeCanvas) FillString(face font.Face, at vg.Point, s string) {
	em := face.Font.Size
	small := font.DefaultCache.Lookup(face.Font, 0.44*em)
	for _, r := range s {
		width, known := advance(face, r)
		if known {
			c.CanvasSizer.FillString(face, at, string(r))
		} else {
			code := fmt.Sprintf("%04X", r)
			for i, half := range []string{code[len(code)-2:], code[:len(code)-2]} {
				c.CanvasSizer.FillString(small, at.Add(vg.Point{X: (width - small.Width(half)) / 2, Y: 0.38 * em * vg.Length(i)}), half)
			}
			c.SetLineWidth(0.25)
			c.Stroke(vg.Rectangle{Min: at.Add(vg.Point{X: 0.3, Y: -0.1 * em}), Max: at.Add(vg.Point{X: width - 0.3, Y: 0.8 * em})}.Path())
		}
		at.X += width
	}
}
