// Bounds on the distance from a pattern to every place of a tile, by MASS (Mueen's
// algorithm for similarity search) in overlap-save form. With w a window's m values
// less a centre, and p the pattern's, each channel adds to d²
//
//	Σw² − 2Σwp + Σp²                          raw
//	2m − 2Σwp·√(m/s), s = Σw² − (Σw)²/m       z-normalised, where p already is
//
// The products come from an FFT and the other sums are running ones, so their errors
// are relative to the energy E of the whole tile. A spike thus widens the bounds of
// one tile, whose places are then measured directly.

package matrixprofile

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine/direct"
)

// A correlator is a pattern, ready for tiles of any shape.
type correlator struct {
	set            isa.Set
	znorm          bool
	window, radius []int
	pattern        []float64 // as cut gives it
	// For each channel: what is taken from the pattern and, if raw, from the tiles; and Σp².
	centers, energies []float64
	steps             []int // places along each axis of a whole tile

	mu      sync.Mutex
	spectra map[string]*spectrum // by shape
}

// A spectrum is the conjugate transform of each channel of the pattern, at one shape.
type spectrum struct {
	shape    []int
	plan     *fft.RealPlan[float64, complex128]
	channels []complex128
}

// tileValues is the size of a tile for small patterns. Its five arrays stay in the
// second cache, and what neighbouring tiles share is a small part of it.
const tileValues = 1 << 12

func newCorrelator[T grid.Float](set isa.Set, pattern grid.Grid[T], znorm bool) *correlator {
	axes := len(pattern.Shape)
	c := &correlator{set: set, znorm: znorm, window: pattern.Shape, radius: trivialRadius(pattern.Shape), spectra: map[string]*spectrum{}}
	c.pattern = make([]float64, len(pattern.Data))
	cut(set, c.pattern, pattern, 0, c.window, znorm)
	for values := range slices.Chunk(c.pattern, product(c.window)) {
		center, energy := 0.0, 0.0
		if !znorm {
			center = values[len(values)/2]
		}
		for _, v := range values {
			energy += (v - center) * (v - center)
		}
		c.centers, c.energies = append(c.centers, center), append(c.energies, energy)
	}
	c.steps = byAxis(axes, func(axis int) int {
		// The overlap costs less in a longer tile, but the memory grows with each axis.
		length := max(c.window[axis]*max(5-axes, 2), int(math.Round(math.Pow(tileValues, 1/float64(axes)))))
		return fft.NextFastLen(length) - c.window[axis] + 1
	})
	return c
}

// tilesIn returns how many tiles there are along each axis of an item's places.
func (c *correlator) tilesIn(starts []int) []int {
	return byAxis(len(starts), func(axis int) int { return num.CeilDiv(starts[axis], c.steps[axis]) })
}

// spectrumFor returns the spectrum of the least fast shape that holds a box.
func (c *correlator) spectrumFor(box []int) (*spectrum, error) {
	shape := byAxis(len(box), func(axis int) int { return fft.NextFastLen(box[axis]) })
	key := fmt.Sprint(shape)
	c.mu.Lock()
	defer c.mu.Unlock()
	if s := c.spectra[key]; s != nil {
		return s, nil
	}
	plan, err := fft.NewRealPlan[float64, complex128](shape...)
	if err != nil {
		return nil, err
	}
	s, padded := &spectrum{shape, plan, make([]complex128, len(c.centers)*plan.SpectrumLen())}, make([]float64, plan.Len())
	for channel, center := range c.centers {
		values := grid.Grid[float64]{Shape: c.window, Data: c.pattern[channel*product(c.window):]}
		load(padded, shape, values, 0, 0, c.window, center)
		plan.Forward(s.channels[channel*plan.SpectrumLen():], padded)
	}
	for i, z := range s.channels {
		s.channels[i] = complex(real(z), -imag(z))
	}
	if len(c.spectra) == maxSpectra {
		clear(c.spectra)
	}
	c.spectra[key] = s
	return s, nil
}

// maxSpectra bounds the memory where the items have many shapes.
const maxSpectra = 32

// load stores a box of one channel, less center, in an array of a shape that is
// otherwise 0. Missing values become NaN, and differences that overflow ±Inf.
func load[T grid.Float](dst []float64, shape []int, item grid.Grid[T], channel, corner int, box []int, center float64) {
	clear(dst)
	channels := item.NumChannels()
	for line, start := range lines(corner, box, item.Shape) {
		to, from := dst[lineStart(line, 0, box, shape):][:box[len(box)-1]], item.Data[start*channels+channel:]
		for i := range to {
			v := float64(from[i*channels])
			to[i] = v - center + 0*v
		}
	}
}

// A scanner is one goroutine's part of a search.
type scanner[T grid.Float] struct {
	*shortlist[T]
	// The tile in hand: its item, its first position there, and its places and values
	// along each axis.
	item        grid.Grid[T]
	corner      int
	counts, box []int
	*spectrum
	// squares and slacks hold d², or NaN for a window with a missing value, and its error.
	// Like the others they have the spectrum's shape.
	squares, slacks, centered, sums, products []float64
}

// scan offers the places of a tile that may be within the limit, and returns how
// many places it has.
func (s *scanner[T]) scan(tile int) (places int, err error) {
	item, index := locate(s.tiles, tile)
	s.item = s.items[item]
	starts, axes := startsIn(s.item.Shape, s.window), len(s.window)
	origin, first := unravel(index, s.tilesIn(starts)), 0
	s.counts = byAxis(axes, func(axis int) int {
		first = first*starts[axis] + origin[axis]*s.steps[axis]
		return min(s.steps[axis], starts[axis]-origin[axis]*s.steps[axis])
	})
	s.corner, s.box = reindex(first, starts, s.item.Shape), byAxis(axes, func(axis int) int { return s.counts[axis] + s.window[axis] - 1 })
	if s.spectrum, err = s.spectrumFor(s.box); err != nil {
		return 0, err
	}
	n := s.plan.Len()
	memory := scratch.Get[float64](5 * n)
	defer memory.Release()
	for k, array := range []*[]float64{&s.squares, &s.slacks, &s.centered, &s.sums, &s.products} {
		*array = memory.Data[k*n:][:n]
	}
	clear(memory.Data[:2*n])
	for channel := range s.centers {
		s.addChannel(channel)
	}
	for line, at := range lines(0, s.counts, s.shape) {
		s.offerLine(s.places[item]+lineStart(line, first, s.counts, starts), s.squares[at:][:s.counts[axes-1]], s.slacks[at:])
	}
	return product(s.counts), nil
}

func (s *scanner[T]) offerLine(place int, squares, slacks []float64) {
	margin := 0.0 // what direct.Distance rounds away
	if s.znorm {
		margin = direct.Zero
	}
	for i, square := range squares {
		if square-slacks[i] <= (s.limit+margin)*(s.limit+margin) {
			s.offer(candidate{place + i, max(math.Sqrt(max(square-slacks[i], 0))-margin, 0), math.Sqrt(square+slacks[i]) + margin})
		}
	}
}

// rounding returns κ: any of a tile's sums is off by less than κ/2 times the energies
// that enter it. With u = 2⁻⁵³:
//
//   - A running sum rounds twice a step, by u·E at most, along each axis in turn. By
//     Cauchy-Schwarz (Σw)²/m errs by up to twice that: 6u·Σ lengths for s.
//   - A transform errs by η = 2u·log₂(2N) of its norm. Each forward one moves a
//     product by η‖w‖‖p‖, as does multiplying them, and the inverse by η‖w‖‖p‖₁, which is at
//     most η√m‖w‖‖p‖; and ‖w‖‖p‖ ≤ (E + Σp²)/2.
//   - The direct distance that is being bounded rounds up to 4 times a value.
func (s *scanner[T]) rounding() float64 {
	steps := 4 * float64(len(s.pattern))
	for _, length := range s.box {
		steps += 6 * float64(length)
	}
	steps += 2 * math.Log2(2*float64(s.plan.Len())) * (3 + math.Sqrt(float64(product(s.window))))
	return 2 * steps * 0x1p-53
}

// Between these, energies neither overflow in the sums nor lose anything to underflow.
const leastEnergy, mostEnergy = 0x1p-900, 0x1p900

// addChannel adds one channel's part to the squares and their slacks.
func (s *scanner[T]) addChannel(channel int) {
	center := s.centers[channel]
	if s.znorm {
		center = s.anyValue(channel)
	}
	load(s.centered, s.shape, s.item, channel, s.corner, s.box, center)
	if !asm.Finite(s.set, s.centered) {
		s.leaveOutMissing()
	}
	energy := asm.Dot(s.set, s.centered, s.centered) + leastEnergy
	if energy+s.energies[channel] > mostEnergy {
		for i := range s.slacks {
			s.slacks[i] = math.Inf(1)
		}
		return
	}
	transform := scratch.Get[complex128](s.plan.SpectrumLen())
	defer transform.Release()
	s.plan.Forward(transform.Data, s.centered)
	for i, z := range s.channels[channel*len(transform.Data):][:len(transform.Data)] {
		transform.Data[i] *= z
	}
	s.plan.Inverse(s.products, transform.Data)
	if s.znorm {
		s.addStandardized(channel, s.rounding()*energy)
		return
	}
	slack := s.rounding() * (energy + s.energies[channel])
	for i, sum := range s.sumSquares() {
		s.squares[i] += sum - 2*s.products[i] + s.energies[channel]
		s.slacks[i] += 2 * slack
	}
}

// addStandardized takes the error of a scatter s. Where that is δ·s with δ < 1/4, the
// correlation Σwp/√(ms) is off by less than δ through the product, since E ≥ s, and by
// less than δ through the root. Elsewhere it is anything, unless the window is constant.
func (s *scanner[T]) addStandardized(channel int, slack float64) {
	copy(s.sums, s.centered)
	s.eachAxis(s.sums, runningSums)
	size, norm := float64(product(s.window)), s.energies[channel] // which is size, or 0
	scatters, share, root := s.sumSquares(), 1/size, 2*math.Sqrt(size)
	var doubtful bool
	for _, at := range lines(0, s.counts, s.shape) {
		for i := at; i < at+s.counts[len(s.counts)-1]; i++ {
			scatter := scatters[i] - s.sums[i]*s.sums[i]*share
			if scatter <= 4*slack {
				scatters[i], doubtful = math.NaN(), true
				continue
			}
			inverse := 1 / scatter
			s.squares[i] += size + norm - root*s.products[i]*math.Sqrt(inverse)
			s.slacks[i] += 4 * size * slack * inverse
		}
	}
	if !doubtful {
		return
	}
	load(s.sums, s.shape, s.item, channel, s.corner, s.box, 0)
	s.eachAxis(s.sums, constantRuns)
	for i, scatter := range scatters {
		switch {
		case !math.IsNaN(scatter):
		case math.IsNaN(s.sums[i]):
			s.squares[i], s.slacks[i] = s.squares[i]+2*size, s.slacks[i]+3*size
		default:
			s.squares[i], s.slacks[i] = s.squares[i]+norm, s.slacks[i]+norm*s.rounding()
		}
	}
}

// anyValue returns the first of the tile's values that is not missing, or 0.
func (s *scanner[T]) anyValue(channel int) float64 {
	for _, start := range lines(s.corner, s.box, s.item.Shape) {
		for i := range s.box[len(s.box)-1] {
			if v := float64(s.item.Data[(start+i)*len(s.centers)+channel]); 0*v == 0 {
				return v
			}
		}
	}
	return 0
}

// leaveOutMissing makes the missing values 0, and the squares of their windows NaN.
func (s *scanner[T]) leaveOutMissing() {
	clear(s.sums)
	for i, v := range s.centered {
		if math.IsNaN(v) {
			s.centered[i], s.sums[i] = 0, v
		}
	}
	s.eachAxis(s.sums, constantRuns)
	asm.Sub(s.set, s.squares, s.squares, s.sums)
}

// sumSquares turns the centred values into Σw² of the window at each.
func (s *scanner[T]) sumSquares() []float64 {
	for i, v := range s.centered {
		s.centered[i] = v * v
	}
	s.eachAxis(s.centered, runningSums)
	return s.centered
}

// A slide replaces the first count values of a line, which are stride apart, by a
// summary of the window that starts at each.
type slide func(line []float64, stride, count, window int)

// eachAxis extends a slide to windows of all axes.
func (s *scanner[T]) eachAxis(values []float64, along slide) {
	span := len(values)
	for axis, length := range s.shape {
		stride := span / length
		for outer := 0; outer < len(values); outer += span {
			for at := outer; at < outer+stride; at++ {
				along(values[at:], stride, s.counts[axis], s.window[axis])
			}
		}
		span = stride
	}
}

func runningSums(line []float64, stride, count, window int) {
	sum, ahead := 0.0, (window-1)*stride
	for at := 0; at < ahead; at += stride {
		sum += line[at]
	}
	for at := 0; at < count*stride; at += stride {
		leaving, entering := line[at], line[at+ahead]
		line[at] = sum + entering
		sum += entering - leaving
	}
}

// constantRuns gives a window's value if it has only one, and else NaN.
func constantRuns(line []float64, stride, count, window int) {
	run, value := 0, math.NaN()
	for i := count + window - 2; i >= 0; i-- {
		if run++; line[i*stride] != value {
			run, value = 1, line[i*stride]
		}
		if run < window {
			line[i*stride] = math.NaN()
		}
	}
}
