package grid_test

import (
	"errors"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

// plainImage hides every method but those of image.Image.
type plainImage struct{ image.Image }

func TestFromImage(t *testing.T) {
	bounds, at := image.Rect(-2, 3, 4, 8), image.Rect(1, 5, 2, 6)
	type canvas interface {
		Set(x, y int, c color.Color)
		SubImage(r image.Rectangle) image.Image
	}
	faint := color.NRGBA{R: 0, G: 100, B: 255, A: 51}
	for name, c := range map[string]struct {
		img   canvas
		color color.Color
		want  []float64
	}{
		"grey":          {image.NewGray(bounds), color.Gray{Y: 77}, []float64{77}},
		"deep grey":     {image.NewGray16(bounds), color.Gray16{Y: 40000}, []float64{40000}},
		"faint":         {image.NewNRGBA(bounds), faint, []float64{204, 224, 255}},
		"paletted":      {image.NewPaletted(bounds, color.Palette{color.Black, faint}), faint, []float64{204, 224, 255}},
		"premultiplied": {image.NewRGBA(bounds), color.RGBA{G: 20, B: 51, A: 51}, []float64{204, 224, 255}},
		"deep colour":   {image.NewNRGBA64(bounds), color.NRGBA64{R: 1, G: 300, B: 65000, A: 65535}, []float64{1, 300, 65000}},
	} {
		c.img.Set(at.Min.X, at.Min.Y, c.color)
		sub := c.img.SubImage(at)
		if got := grid.FromImage[float64](sub); !slices.Equal(got.Data, c.want) || !slices.Equal(got.Shape, []int{1, 1}) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
		if got := grid.FromImage[float64](plainImage{sub}); !floats.EqualApprox(got.Data, c.want, 1e-4) {
			t.Errorf("%s, as any image: got %v, want %v", name, got, c.want)
		}
	}
}

func TestToImageRoundsAndClamps(t *testing.T) {
	for bits, want := range map[int][]float64{8: {0, 0, 2, 255, 255, 7}, 16: {0, 0, 2, 300, 65535, 7}} {
		for _, g := range []grid.Grid[float64]{{Shape: []int{2, 3}}, {Shape: []int{2, 1}, Channels: 3}} {
			g.Data = []float64{-4, math.NaN(), 1.6, 300, 1e30, 7}
			img, err := grid.ToImage(g, bits)
			if err != nil {
				t.Fatal(err)
			}
			if got := grid.FromImage[float64](img); !got.SameShape(g) || !slices.Equal(got.Data, want) {
				t.Errorf("%s at %d bits: got %v, want %v", g.Describe(), bits, got, want)
			}
		}
	}
}

// pictures returns a picture of random bytes in every standard type.
func pictures(bounds image.Rectangle) []image.Image {
	rng := testkit.Rand(2)
	fill := func(planes ...[]byte) {
		for _, pix := range planes {
			for i := range pix {
				pix[i] = byte(rng.IntN(256))
			}
		}
	}
	gray, deepGray, alpha, deepAlpha := image.NewGray(bounds), image.NewGray16(bounds), image.NewAlpha(bounds), image.NewAlpha16(bounds)
	straight, deepStraight, cmyk := image.NewNRGBA(bounds), image.NewNRGBA64(bounds), image.NewCMYK(bounds)
	paletted, faint := image.NewPaletted(bounds, nil), image.NewNYCbCrA(bounds, image.YCbCrSubsampleRatio420)
	fill(gray.Pix, deepGray.Pix, alpha.Pix, deepAlpha.Pix, straight.Pix, deepStraight.Pix, cmyk.Pix, paletted.Pix, faint.Y, faint.Cb, faint.Cr, faint.A)
	for i := range 128 {
		paletted.Palette = append(paletted.Palette, color.NRGBA{byte(i), 7, 200, byte(2 * i)}, color.RGBA{byte(i), 0, 3, byte(128 + i)})
	}
	rgba, deep := image.NewRGBA(bounds), image.NewRGBA64(bounds)
	draw.Draw(rgba, bounds, straight, bounds.Min, draw.Src)
	draw.Draw(deep, bounds, deepStraight, bounds.Min, draw.Src)
	all := []image.Image{gray, deepGray, alpha, deepAlpha, straight, deepStraight, cmyk, paletted, faint, rgba, deep}
	for ratio := image.YCbCrSubsampleRatio444; ratio <= image.YCbCrSubsampleRatio410; ratio++ {
		img := image.NewYCbCr(bounds, ratio)
		fill(img.Y, img.Cb, img.Cr)
		all = append(all, img)
	}
	return all
}

// The reference is the picture's own At, which keeps 16 bits where some types have 8.
func TestEveryImageTypeReadsAsItsColors(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, whole := range pictures(image.Rect(-5, -1, 1100, 4)) {
			for _, r := range []image.Rectangle{whole.Bounds(), image.Rect(3, 1, 1099, 4), image.Rect(2, 0, 5, 3)} {
				img := whole.(interface {
					SubImage(image.Rectangle) image.Image
				}).SubImage(r)
				g := grid.FromImage[float32](img)
				for i, got := range g.Data {
					red, green, blue, a := img.At(r.Min.X+i/g.Channels%r.Dx(), r.Min.Y+i/g.Channels/r.Dx()).RGBA()
					want := float64([]uint32{red, green, blue}[i%g.Channels]+65535-a) * g.FullScale / 65535
					if math.Abs(float64(got)-want) > 1.01 {
						t.Fatalf("%T in %v: value %d is %v, want %v", img, r, i, got, want)
					}
				}
			}
		}
	})
}

func TestFromImageIntoResizesAndMixes(t *testing.T) {
	for _, img := range pictures(image.Rect(1, 2, 48, 15)) {
		whole := grid.FromImage[float64](img)
		for _, shape := range [][]int{{13, 47}, {5, 9}, {1, 1}, {30, 20}, {13, 50}} {
			colored, _ := grid.Resize(whole, shape)
			gray, _ := grid.Gray(colored)
			if whole.Channels == 1 {
				colored = grid.Grid[float64]{}
				for _, v := range gray.Data {
					colored.Data = append(colored.Data, v, v, v)
				}
			}
			for channels, want := range map[int][]float64{1: gray.Data, 3: colored.Data} {
				got := grid.New[float64](shape, channels)
				if err := grid.FromImageInto(&got, img); err != nil || !floats.EqualApprox(got.Data, want, 1e-13) || got.FullScale != whole.FullScale {
					t.Errorf("%T into %s: got %v (%v), want %v", img, got.Describe(), got, err, want)
				}
			}
		}
	}
}

func TestToImageIntoEveryType(t *testing.T) {
	bounds := image.Rect(-1, 3, 69, 5)
	for _, channels := range []int{1, 3} {
		g := grid.New[float32]([]int{2, 70}, channels)
		for i := range g.Data {
			g.Data[i] = float32(i*7%256) + 0.25
		}
		for _, img := range pictures(bounds) {
			dst, ok := img.(draw.Image)
			if !ok {
				continue
			}
			if err := grid.ToImageInto(dst, g); err != nil {
				t.Fatal(err)
			}
			unit := uint16(65535 / grid.FromImage[float32](dst).FullScale)
			for i := range g.Positions() {
				at := func(c int) uint16 { return uint16(g.Data[i*channels+c%channels]) * unit }
				want := dst.ColorModel().Convert(color.RGBA64{at(0), at(1), at(2), 65535})
				if got := dst.At(-1+i%70, 3+i/70); got != want {
					t.Fatalf("%T from %d channels: pixel %d is %v, want %v", dst, channels, i, got, want)
				}
			}
		}
	}
}

func TestIntoRefusesWhatDoesNotFit(t *testing.T) {
	img, g, series := image.NewGray(image.Rect(0, 0, 3, 2)), grid.New[float32]([]int{3, 2}, 1), grid.Series([]float32{1})
	for i, err := range []error{grid.ToImageInto(img, g), grid.FromImageInto(&series, img), grid.FromImageInto(&g, &image.Gray{})} {
		if !errors.Is(err, grid.ErrShape) {
			t.Errorf("call %d gives %v", i, err)
		}
	}
}

func TestIntoAllocatesNothing(t *testing.T) {
	bounds := image.Rect(0, 0, 40, 6)
	same, small, dst := grid.New[float32]([]int{6, 40}, 3), grid.New[float32]([]int{2, 7}, 1), image.NewRGBA(bounds)
	for _, img := range pictures(bounds) {
		testkit.NoAllocs(t, func() {
			if err := errors.Join(grid.FromImageInto(&same, img), grid.FromImageInto(&small, img), grid.ToImageInto(dst, same)); err != nil {
				t.Fatal(err)
			}
		})
	}
}
