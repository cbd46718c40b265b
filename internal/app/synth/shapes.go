package synth

import (
	"math"
	"math/rand/v2"

	"github.com/simdist/simdist/grid"
)

const (
	shapeSide   = 24  // of a picture, in pixels
	shapeRadius = 7   // of the figure in it
	shapeShift  = 1.5 // the most that it is moved along each axis
	shapeNoise  = 0.5 // the deviation of the noise, against a stroke of 1
)

// figures gives the distance of a point from each outline, in radii.
var figures = []struct {
	name     string
	distance func(x, y float64) float64
}{
	{"ring", func(x, y float64) float64 { return math.Abs(math.Hypot(x, y) - 0.8) }},
	{"square", func(x, y float64) float64 { return math.Abs(max(math.Abs(x), math.Abs(y)) - 1) }},
	{"plus", plus},
	{"cross", func(x, y float64) float64 { return plus((x+y)/math.Sqrt2, (x-y)/math.Sqrt2) }},
}

func plus(x, y float64) float64 {
	x, y = math.Abs(x), math.Abs(y)
	return math.Hypot(min(x, y), max(x, y, 1)-1)
}

// Shapes returns perClass pictures, 24x24, of each of four thin figures, moved
// by up to a pixel and a half and covered with noise. Strokes that just miss
// each other look unrelated to the Euclidean distance, but not to a metric
// that lets neighbouring pixels stand in for each other.
func Shapes(perClass int, seed uint64) (items []grid.Grid[float64], labels []string) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for range perClass {
		for _, figure := range figures {
			items, labels = append(items, draw(rng, figure.distance)), append(labels, figure.name)
		}
	}
	return items, labels
}

func draw(rng *rand.Rand, distance func(x, y float64) float64) grid.Grid[float64] {
	centre := func() float64 { return (shapeSide-1)/2.0 + shapeShift*(2*rng.Float64()-1) }
	cx, cy := centre(), centre()
	picture := grid.New[float64]([]int{shapeSide, shapeSide}, 1)
	for i := range picture.Data {
		x, y := float64(i%shapeSide)-cx, float64(i/shapeSide)-cy
		pixels := shapeRadius * distance(x/shapeRadius, y/shapeRadius)
		picture.Data[i] = math.Exp(-pixels*pixels) + shapeNoise*rng.NormFloat64()
	}
	return picture
}
