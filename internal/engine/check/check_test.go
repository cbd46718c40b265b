package check_test

import (
	"errors"
	"image"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/tdml"
)

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func TestEveryMetricRefusesUnlikeFullScales(t *testing.T) {
	prepare := func(img image.Image) grid.Grid[float64] {
		return grid.Convert[float64](must(grid.Gray(must(grid.Resize(grid.FromImage[float32](img), []int{2, 2})))))
	}
	bounds := image.Rect(0, 0, 4, 6)
	shallow, deep := prepare(image.NewRGBA(bounds)), prepare(image.NewGray16(bounds))
	if shallow.FullScale != 255 || deep.FullScale != 65535 {
		t.Fatalf("the full scales are %v and %v", shallow.FullScale, deep.FullScale)
	}
	windows := kdiff.Options{Window: []int{1}, Bandwidth: 1}
	for _, d := range []metric.Distance[float64]{
		metric.NewEuclidean[float64](),
		must(metric.NewIMED[float64](metric.IMEDOptions{})),
		must(metric.NewGED[float64](metric.GEDOptions{})),
		must(metric.NewFilter(grid.Grid[float64]{Shape: []int{1, 1}, Data: []float64{1}})),
		must(metric.NewDTW[float64](metric.DTWOptions{})),
		must(tdml.New[float64](tdml.Spectrum{Shape: []int{2, 2}, Weights: []float64{1, 1, 1, 1}})),
		must(tdml.NewXNZ[float64](tdml.Projection{Shape: []int{2, 2}, Basis: [][]float64{{1, 0, 0, 0}}})),
		must(kdiff.NewMMD[float64](windows)),
	} {
		if _, err := d.Distance(shallow, deep); !errors.Is(err, grid.ErrFullScale) {
			t.Errorf("%T: 8 bits beside 16 give %v", d, err)
		}
		if _, err := d.Distance(deep, grid.New[float64]([]int{2, 2}, 1)); err != nil {
			t.Errorf("%T: an unknown full scale gives %v", d, err)
		}
	}
}
