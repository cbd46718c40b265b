package picture

// The pages of a TIFF, and what their samples mean. Sections are those of TIFF 6.0.

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/simdist/simdist/internal/base/limit"
)

// The values of PhotometricInterpretation.
const (
	whiteIsZero = 0
	blackIsZero = 1
	rgb         = 2
	paletted    = 3
	cmyk        = 5
	yCbCr       = 6
)

// The values of ExtraSamples that are opacity.
const (
	associatedAlpha   = 1
	unassociatedAlpha = 2
)

// A tiffForm is what the pages of a volume must share.
type tiffForm struct {
	height, width       int
	samples, bits, kind int
	photometric, alpha  int
}

func (d *directory) form() tiffForm {
	f := tiffForm{
		height: d.get(heightTag, 0), width: d.get(widthTag, 0),
		samples: d.get(samplesTag, 1), bits: d.get(bitsTag, 1), kind: d.get(sampleFormatTag, unsigned),
	}
	f.photometric = d.get(photometricTag, blackIsZero)
	if f.samples == f.colors()+1 {
		f.alpha = d.get(extraSamplesTag, unassociatedAlpha)
	}
	return f
}

func (f tiffForm) colors() int {
	switch f.photometric {
	case rgb, yCbCr:
		return 3
	case cmyk:
		return 4
	}
	return 1
}

// isImage reports whether a type of image can hold the page. Otherwise each
// sample is a channel, as the bands of a map are.
func (f tiffForm) isImage() bool {
	translucent := (f.alpha == associatedAlpha || f.alpha == unassociatedAlpha) && f.bits%8 == 0 && f.photometric != whiteIsZero
	return f.kind == unsigned && f.bits <= 16 && (f.samples == f.colors() || translucent)
}

func (f tiffForm) check(d *directory) error {
	const mostSamples = 1 << 16
	whole := slices.Contains([]int{8, 16, 32, 64}, f.bits)
	switch {
	case f.samples < f.colors() || f.samples > mostSamples || f.bits < 1:
		return errHeader
	case f.kind == unsigned && f.bits > 16 && !whole, f.kind == signed && !whole, f.kind == floating && (!whole || f.bits == 8), f.kind < unsigned || f.kind > floating:
		return unsupported(fmt.Sprintf("samples of %d bits in sample format %d", f.bits, f.kind))
	case f.photometric == paletted && (!f.isImage() || f.samples > 1 || d.count(colorMapTag) < 3<<f.bits):
		return unsupported("a palette of this form")
	case f.photometric == cmyk && (!f.isImage() || f.bits != 8 || f.samples != 4), f.photometric == yCbCr && d.get(compressionTag, 0) != jpegCoding,
		f.photometric == 4, f.photometric > yCbCr:
		return unsupported(fmt.Sprintf("photometric interpretation %d at %d bits", f.photometric, f.bits))
	case d.get(imageDepthTag, 1) > 1:
		return unsupported("a volume in one page")
	}
	for i := range min(f.samples, max(d.count(bitsTag), d.count(sampleFormatTag))) {
		if d.at(bitsTag, i, f.bits) != f.bits || d.at(sampleFormatTag, i, f.kind) != f.kind {
			return unsupported("samples of several types")
		}
	}
	return nil
}

// hiddenStack matches how ImageJ and tifffile describe a stack, whose later pages
// may have no directories.
var hiddenStack = regexp.MustCompile(`^ImageJ=.*\nimages=([2-9]|\d\d)|^\{"shape":.*"truncated": true`)

func openTIFF(data []byte) (*Picture, error) {
	all, err := readDirectories(data, math.MaxInt)
	if all == nil {
		return nil, cmp.Or(err, errHeader)
	}
	p := &Picture{}
	pages, err := p.choosePages(all)
	if err != nil {
		return nil, err
	}
	f := pages[0].form()
	for _, d := range pages {
		if err := f.check(d); err != nil {
			return nil, err
		}
	}
	if len(pages) == 1 && hiddenStack.Match(pages[0].tags[descriptionTag].values) && len(data) > 2*f.height*f.width*f.samples*f.bits/8 {
		return nil, unsupported("a stack of pages under one directory")
	}
	p.Pages, p.Height, p.Width, p.Channels, p.orientation = len(pages), f.height, f.width, f.samples, pages[0].orientation()
	if f.kind == unsigned && f.photometric != paletted && !f.spreads() {
		p.FullScale = math.Exp2(float64(f.bits)) - 1
	}
	mark := strings.Trim(string(pages[0].tags[noDataTag].values), "\x00 ")
	if v, err := strconv.ParseFloat(mark, 64); err == nil && !math.IsNaN(v) {
		p.NoData = mark
	}
	p.decode = func(i int) (page, error) { return f.decode(pages[i]) }
	return p, nil
}

// choosePages leaves out thumbnails, the overviews of a map, and masks.
func (p *Picture) choosePages(all []*directory) ([]*directory, error) {
	const reduced, mask, oldReduced = 1, 4, 2
	pages := slices.DeleteFunc(slices.Clone(all), func(d *directory) bool {
		return d.get(subfileTag, 0)&(reduced|mask) != 0 || d.get(oldSubfileTag, 0) == oldReduced
	})
	if len(pages) == 0 && all[0].count(childrenTag) > 0 {
		return nil, unsupported("a thumbnail with the picture in a subdirectory, as a camera's raw file")
	} else if len(pages) == 0 {
		pages = all
	}
	main := slices.MaxFunc(pages, func(a, b *directory) int { return a.get(widthTag, 0) - b.get(widthTag, 0) }).form()
	var kept []*directory
	for _, d := range pages {
		switch f := d.form(); {
		case f == main:
			kept = append(kept, d)
		case f.width-1 > main.width/2 || f.height-1 > main.height/2:
			return nil, fmt.Errorf("its pages differ in size or type, as %dx%d at %d bits and %dx%d at %d do: save each to a file of its own",
				main.height, main.width, main.bits, f.height, f.width, f.bits)
		case p.Notes == nil:
			p.Notes = append(p.Notes, fmt.Sprintf("a page of %dx%d is taken for a thumbnail and skipped", f.height, f.width))
		}
	}
	return kept, nil
}

// spreads reports whether the few levels of the samples are spread from 0 to 255.
func (f tiffForm) spreads() bool { return f.bits == 1 || f.bits == 2 || f.bits == 4 }

func (f tiffForm) decode(d *directory) (page, error) {
	r := &raster{height: f.height, width: f.width, samples: f.samples, depth: (f.bits + 7) / 8, kind: f.kind}
	var err error
	if r.pix, err = limit.Make[byte](f.height * f.width * f.samples * r.depth); err != nil {
		return page{}, err
	}
	if err := f.readChunks(d, r); err != nil {
		return page{}, err
	}
	switch {
	case f.photometric == paletted:
		r = f.applyPalette(d, r)
	case f.photometric == cmyk:
		return page{image: &image.CMYK{Pix: r.pix, Stride: 4 * r.width, Rect: image.Rect(0, 0, r.width, r.height)}}, nil
	case f.kind == unsigned && (f.photometric == whiteIsZero || f.spreads()):
		top := byte(1<<(f.bits-8*(r.depth-1)) - 1) // of a sample's first byte
		for i, v := range r.pix {
			if f.photometric == whiteIsZero && i%r.depth == 0 {
				v ^= top
			} else if f.photometric == whiteIsZero {
				v = ^v
			}
			if r.pix[i] = v; f.spreads() {
				r.pix[i] *= 0xff / top
			}
		}
	}
	if !f.isImage() {
		return page{samples: r}, nil
	}
	return page{image: r.image(f.alpha == associatedAlpha)}, nil
}

// applyPalette gives colours of 8 bits. The map has 16, unless no entry uses them.
func (f tiffForm) applyPalette(d *directory, r *raster) *raster {
	size, shift := 1<<f.bits, 0
	colors := make([]int, 3*size)
	for i := range colors {
		if colors[i] = d.at(colorMapTag, i, 0); colors[i] > 0xff {
			shift = 8
		}
	}
	out := &raster{height: r.height, width: r.width, samples: 3, depth: 1, pix: make([]byte, 0, 3*r.height*r.width)}
	for sample := range slices.Chunk(r.pix, r.depth) {
		i := int(sample[0])
		if r.depth == 2 {
			i = i<<8 | int(sample[1])
		}
		out.pix = append(out.pix, byte(colors[i]>>shift), byte(colors[size+i]>>shift), byte(colors[2*size+i]>>shift))
	}
	return out
}
