package picture

import (
	"cmp"
	"errors"
	"image"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// A Form is what a caller will make of a picture. Read gives that form where it
// can do so without the picture existing as floats, and else the whole picture.
type Form struct {
	Size []int // rows and columns, or nil
	Gray bool
}

// DecodingBytes returns about the most memory that decoding a page takes: the
// pixels at 16 bits, or the coefficients of a progressive JPEG beside them.
func (p *Picture) DecodingBytes() float64 {
	return 4 * float64(p.Height) * float64(p.Width) * float64(p.Channels)
}

// Read returns the values, upright: a picture, or a volume of its pages. Colour
// that is grey throughout has one channel. The values go into room if that is
// just their size.
func Read[T grid.Float](p *Picture, form Form, room []T) (g grid.Grid[T], err error) {
	if err := limit.Fits(p.DecodingBytes()); err != nil {
		return g, err
	}
	for i := range p.Pages {
		page, err := p.decode(i)
		if err == nil {
			err = p.inspect(page.image)
		}
		if err != nil {
			return g, unreadable(p.name, err)
		}
		if i == 0 {
			if g, err = newGrid(p, page, form, room); err != nil {
				return g, err
			}
		}
		size := len(g.Data) / p.Pages
		one := grid.Grid[T]{Shape: g.Shape[len(g.Shape)-2:], Channels: g.Channels, Data: g.Data[i*size:][:size]}
		if page.image != nil {
			err = grid.FromImageInto(&one, page.image)
		} else {
			err = takeSamples(one.Data, page.samples)
		}
		if g.FullScale = cmp.Or(p.FullScale, one.FullScale); err != nil {
			return g, err
		}
	}
	if g, err = dropEqualChannels(g); err != nil || p.orientation <= 1 {
		return g, err
	}
	return upright(g, p.orientation)
}

func (p *Picture) inspect(img image.Image) error {
	if indexed, ok := img.(*image.Paletted); ok && int(slices.Max(indexed.Pix)) >= len(indexed.Palette) {
		return errors.New("a pixel has no colour in the palette")
	}
	if o, ok := img.(interface{ Opaque() bool }); ok && !o.Opaque() {
		p.Transparent = true
	}
	return nil
}

func newGrid[T grid.Float](p *Picture, first page, form Form, room []T) (g grid.Grid[T], err error) {
	g.Shape, g.Channels = []int{p.Height, p.Width}, p.Channels
	if first.image != nil {
		if g.Channels = 3; form.Gray || isGray(first.image.ColorModel()) {
			g.Channels = 1
		}
		if len(form.Size) == 2 && p.Pages == 1 {
			if g.Shape = slices.Clone(form.Size); transposes(p.orientation) {
				slices.Reverse(g.Shape)
			}
		}
	}
	if p.Pages > 1 {
		g.Shape = slices.Insert(g.Shape, 0, p.Pages)
	}
	n, err := limit.Count("an item", limit.Item, g.Positions(), g.Channels)
	if g.Data = room; err == nil && len(room) != n {
		g.Data, err = limit.Make[T](n)
	}
	return g, err
}

func dropEqualChannels[T grid.Float](g grid.Grid[T]) (grid.Grid[T], error) {
	if g.Channels != 3 {
		return g, nil
	}
	for rgb := range slices.Chunk(g.Data, 3) {
		if rgb[0] != rgb[1] || rgb[0] != rgb[2] {
			return g, nil
		}
	}
	gray, err := limit.Make[T](g.Positions())
	for i := range gray {
		gray[i] = g.Data[3*i]
	}
	g.Channels, g.Data = 1, gray
	return g, err
}

// transposes reports whether an orientation stores columns as rows.
func transposes(orientation int) bool { return orientation >= 5 }

// upright turns and mirrors the last two axes as an orientation from 2 to 8 says.
func upright[T grid.Float](g grid.Grid[T], orientation int) (grid.Grid[T], error) {
	turned, err := limit.Make[T](len(g.Data))
	if err != nil {
		return g, err
	}
	shape := g.Shape[len(g.Shape)-2:]
	size := shape[0] * shape[1] * g.Channels
	// The steps in the stored picture for one down and one across in the upright one.
	start, down, across := 0, shape[1]*g.Channels, g.Channels
	if transposes(orientation) {
		down, across = across, down
		slices.Reverse(shape)
	}
	if slices.Contains([]int{3, 4, 7, 8}, orientation) {
		start, down = start+(shape[0]-1)*down, -down
	}
	if slices.Contains([]int{2, 3, 6, 7}, orientation) {
		start, across = start+(shape[1]-1)*across, -across
	}
	dst := turned
	for src := range slices.Chunk(g.Data, size) {
		for y := range shape[0] {
			for x := range shape[1] {
				dst = dst[copy(dst, src[start+y*down+x*across:][:g.Channels]):]
			}
		}
	}
	g.Data = turned
	return g, nil
}
