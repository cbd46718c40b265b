package grid

import (
	"fmt"
	"image"
	"image/draw"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/signal/pixel"
)

// FromImage returns a copy of img, whose bounds may start anywhere, as a grid of
// rows and columns. A grey colour model gives one channel, and any other gives
// red, green and blue, with transparency laid over white. Values are as stored:
// the FullScale is 65535 in the 16-bit colour models, and 255 in the rest.
func FromImage[T Float](img image.Image) Grid[T] {
	size := img.Bounds().Size()
	g := New[T]([]int{size.Y, size.X}, pixel.Colors(img))
	g.FullScale = pixel.FullScale(img)
	if len(g.Data) > 0 {
		copyImage(g, img)
	}
	return g
}

// FromImageInto is [FromImage] into the values of dst, which has two axes and one
// or three channels, and whose FullScale it sets. It allocates nothing.
//
// Where dst has another size than img it takes area means, as [Resize] does, but
// row by row, so that the picture never exists as floats. One channel takes the
// mean of the colours, as [Gray] does, and three repeat a grey.
func FromImageInto[T Float](dst *Grid[T], img image.Image) error {
	if err := checkPicture(*dst); err != nil {
		return err
	}
	switch bounds := img.Bounds(); {
	case bounds.Empty():
		return fmt.Errorf("%w: the picture, with the bounds %v, has no pixels", ErrShape, bounds)
	case bounds.Dy() == dst.Shape[0] && bounds.Dx() == dst.Shape[1]:
		copyImage(*dst, img)
	default:
		resizeImage(*dst, img)
	}
	dst.FullScale = pixel.FullScale(img)
	return nil
}

// ToImage returns a copy of g, which has two axes and one or three channels, as
// an image of 8 or 16 bits a sample. Values are rounded and clamped to that
// range, and NaN becomes 0.
func ToImage[T Float](g Grid[T], bits int) (image.Image, error) {
	if err := checkPicture(g); err != nil {
		return nil, err
	}
	var img draw.Image
	switch bounds := image.Rect(0, 0, g.Shape[1], g.Shape[0]); {
	case bits != 8 && bits != 16:
		return nil, fmt.Errorf("a picture has 8 or 16 bits a sample, not %d", bits)
	case g.Channels == 3 && bits == 8:
		img = image.NewRGBA(bounds)
	case g.Channels == 3:
		img = image.NewRGBA64(bounds)
	case bits == 8:
		img = image.NewGray(bounds)
	default:
		img = image.NewGray16(bounds)
	}
	return img, ToImageInto(img, g)
}

// ToImageInto is [ToImage] into dst, which has the size of g, at the depth of
// dst's colour model. That model turns colour into grey, if it must.
func ToImageInto[T Float](dst draw.Image, g Grid[T]) error {
	if err := checkPicture(g); err != nil {
		return err
	}
	bounds, width := dst.Bounds(), g.Shape[1]
	if bounds.Dy() != g.Shape[0] || bounds.Dx() != width {
		return fmt.Errorf("%w: the grid is %s, and dst has %d rows of %d pixels", ErrShape, g.Describe(), bounds.Dy(), bounds.Dx())
	}
	buffer := scratch.Get[T](3 * width)
	defer buffer.Release()
	planes := pixel.Planes[T]{Data: buffer.Data, Count: g.NumChannels(), PlaneStride: width}
	for y := range g.Shape[0] {
		if row := g.Data[y*width*planes.Count:]; planes.Count == 1 {
			planes.Data = row
		} else {
			red, green, blue := planes.Row(0, width), planes.Row(1, width), planes.Row(2, width)
			for i := range red {
				rgb := row[3*i : 3*i+3 : 3*i+3]
				red[i], green[i], blue[i] = rgb[0], rgb[1], rgb[2]
			}
		}
		pixel.Write(isa.Selected(), dst, rowOf(bounds, y), planes)
	}
	return nil
}

func checkPicture[T Float](g Grid[T]) error {
	err := g.Validate()
	if err == nil && (len(g.Shape) != 2 || g.NumChannels() != 1 && g.Channels != 3) {
		return fmt.Errorf("%w: %s is no picture, which has two axes and one or three channels", ErrShape, g.Describe())
	}
	return err
}

func rowOf(bounds image.Rectangle, y int) image.Rectangle {
	return image.Rect(bounds.Min.X, bounds.Min.Y+y, bounds.Max.X, bounds.Min.Y+y+1)
}

// A rowReader gives the rows of a picture, laid over white.
type rowReader[T Float] struct {
	pixel.Reader[T]
	bounds image.Rectangle
	colors int
	white  T
}

func newRowReader[T Float](img image.Image) rowReader[T] {
	return rowReader[T]{pixel.NewReader[T](isa.Selected(), img), img.Bounds(), pixel.Colors(img), T(pixel.FullScale(img))}
}

// read stores row y in dst, one colour after the other. A row in colour takes the
// room of four.
func (r *rowReader[T]) read(dst []T, y int) {
	width := r.bounds.Dx()
	planes := pixel.Planes[T]{Data: dst, Count: 1, PlaneStride: width}
	if r.colors == 3 {
		planes.Count = 4
	}
	if r.Read(planes, rowOf(r.bounds, y)) || r.colors == 1 {
		return
	}
	red, green, blue := planes.Row(0, width), planes.Row(1, width), planes.Row(2, width)
	for i, a := range planes.Row(3, width) {
		behind := r.white - a
		red[i], green[i], blue[i] = red[i]+behind, green[i]+behind, blue[i]+behind
	}
}

// interleave stores a row that src holds colour by colour in the channels of dst.
func interleave[To, From Float](dst []To, channels int, src []From, colors int) {
	width := len(dst) / channels
	red, green, blue := src[:width], src[colors/2*width:][:width], src[(colors-1)*width:][:width]
	switch {
	case channels == 3:
		for i := range red {
			rgb := dst[3*i : 3*i+3 : 3*i+3]
			rgb[0], rgb[1], rgb[2] = To(red[i]), To(green[i]), To(blue[i])
		}
	case colors == 3:
		for i := range red {
			dst[i] = To((float64(red[i]) + float64(green[i]) + float64(blue[i])) / 3)
		}
	default:
		num.Convert(dst, red)
	}
}

// copyImage reads a picture of the size of dst.
func copyImage[T Float](dst Grid[T], img image.Image) {
	r, buffer, channels := newRowReader[T](img), scratch.Get[T](4*dst.Shape[1]), dst.NumChannels()
	defer buffer.Release()
	for y, n := 0, dst.Shape[1]*channels; y < dst.Shape[0]; y++ {
		if row := dst.Data[y*n:][:n]; channels == 1 && r.colors == 1 {
			r.read(row, y)
		} else {
			r.read(buffer.Data, y)
			interleave(row, channels, buffer.Data, r.colors)
		}
	}
}

// resizeImage adds up the rows of a picture that each row of dst covers, and then
// the columns of that sum. For opaque pictures both sums are exact.
func resizeImage[T Float](dst Grid[T], img image.Image) {
	r, channels := newRowReader[float64](img), dst.NumChannels()
	height, width, columns := r.bounds.Dy(), r.bounds.Dx(), dst.Shape[1]
	buffer := scratch.Get[float64](7*width + 3*columns)
	defer buffer.Release()
	row, sums, means := buffer.Data[:4*width], buffer.Data[4*width:][:r.colors*width], buffer.Data[7*width:][:r.colors*columns]
	clear(sums)
	read := -1
	for o := range overlaps(height, dst.Shape[0]) {
		if o.from != read {
			r.read(row, o.from)
			read = o.from
		}
		asm.AddScaled(isa.Selected(), sums, row, o.length)
		if !o.last {
			continue
		}
		areaMeans(means, sums, width, columns, 1)
		for i := range means {
			means[i] /= float64(height)
		}
		interleave(dst.Data[o.to*columns*channels:][:columns*channels], channels, means, r.colors)
		clear(sums)
	}
}
