package conv

import (
	"fmt"
	"image"
	"image/draw"
	"slices"
	"sync/atomic"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/signal/pixel"
)

// A picture is filtered in tiles. Each is widened into a box of floats, edges
// included, with a plane for each colour, and its outputs are narrowed a few rows
// at a time. The box stays in L2 and those rows in L1.
const (
	tileRows, tileColumns = 32, 256
	// maxTileTaps is the length from which a box would be mostly margin.
	maxTileTaps = 128
)

// ApplyImage convolves a picture with a filter of two axes, and stores the result
// in dst, whose bounds must have the output's size. They may share memory, and
// may differ in type and depth. Results are rounded and clamped as by
// [grid.ToImage], and converted by dst's colour model. A short blur of 8 bits is
// computed in fixed point, and a sample may then be one level from the nearest.
//
// An opaque picture stays opaque, whatever the taps and the edge. In any other,
// alpha is filtered together with the premultiplied colours, so that nothing
// bleeds out of transparent pixels, and the edge Zero is transparent.
func (s *Separable[T]) ApplyImage(dst draw.Image, src image.Image) error {
	in, out := src.Bounds().Size(), dst.Bounds().Size()
	shape, err := s.geometry.appendShape(make([]int, 0, 2), []int{in.Y, in.X})
	if err != nil {
		return err
	}
	if out.Y != shape[0] || out.X != shape[1] {
		return fmt.Errorf("%w: dst has %d rows of %d pixels, and the result %d of %d", grid.ErrShape, out.Y, out.X, shape[0], shape[1])
	}
	rows, columns := s.geometry.axis(0, in.Y), s.geometry.axis(1, in.X)
	threads := s.geometry.threads(out.X*out.Y*pixel.Colors(src), rows.taps+columns.taps+8)
	if s.blur != nil && s.blur.apply(rasterOf(dst), rasterOf(src), rows, columns, threads) {
		return nil
	}
	j := s.images.Get().(*imageJob[T])
	j.reader, j.corner, j.dst = pixel.NewReader[T](s.set, src), src.Bounds().Min, dst
	j.planes, j.gain = pixel.Colors(src), T(pixel.FullScale(dst)/pixel.FullScale(src))
	j.rows, j.columns = rows, columns
	if from, to := pixel.Memory(src), pixel.Memory(dst); from == nil || to == nil || s.geometry.Normalize || slices.Max(s.geometry.lengths) > maxTileTaps {
		err = j.wholePlanes(s)
	} else {
		if num.Overlap(from, to) {
			j.detached = j.reader.Detach(j.detached)
		}
		j.inTiles(s, threads)
	}
	j.reader, j.dst = pixel.Reader[T]{}, nil
	s.images.Put(j)
	return err
}

// An imageJob is one call of ApplyImage. A task is a row of tiles.
type imageJob[T grid.Float] struct {
	set           isa.Set
	reader        pixel.Reader[T]
	corner        image.Point // of the source
	dst           draw.Image
	rows, columns axis
	planes        int
	gain          T // from the full scale of the source to that of dst

	tile         image.Point
	down, across pass[T] // within a box
	translucent  atomic.Bool
	detached     []byte
	shapes       [4]int // of a plane and its result
}

// wholePlanes reads all of the picture before it writes any, on one goroutine,
// and leaves each plane to Apply.
func (j *imageJob[T]) wholePlanes(s *Separable[T]) error {
	j.shapes = [4]int{j.rows.in, j.columns.in, j.rows.out, j.columns.out}
	in, out := j.rows.in*j.columns.in, j.rows.out*j.columns.out
	from := pixel.Planes[T]{Count: j.planes + j.planes/3, Stride: j.columns.in, PlaneStride: in}
	buffer := scratch.Get[T](from.Count * (in + out))
	defer buffer.Release()
	from.Data = buffer.Data[:from.Count*in]
	to := pixel.Planes[T]{Data: buffer.Data[from.Count*in:], Count: j.planes, Stride: j.columns.out, PlaneStride: out}
	for y := range j.rows.in {
		if !j.reader.Read(from.At(0, y), image.Rect(0, y, j.columns.in, y+1).Add(j.corner)) {
			to.Count = from.Count
		}
	}
	for c := range to.Count {
		result := to.Row(c, out)
		if err := s.Apply(grid.Grid[T]{Shape: j.shapes[2:], Data: result}, grid.Grid[T]{Shape: j.shapes[:2], Data: from.Row(c, in)}); err != nil {
			return err
		}
		for i := 0; i < out && j.gain != 1; i++ {
			result[i] *= j.gain
		}
	}
	for y := range j.rows.out {
		pixel.Write(j.set, j.dst, image.Rect(0, y, j.columns.out, y+1).Add(j.dst.Bounds().Min), to.At(0, y))
	}
	return nil
}

// inTiles takes the picture for opaque, and starts again with a plane for alpha
// as soon as it proves not to be.
func (j *imageJob[T]) inTiles(s *Separable[T], threads int) {
	j.tile = image.Pt(min(tileColumns*(1+j.columns.taps/32), j.columns.out), tileRows*(1+j.rows.taps/16))
	line := cacheLine / num.SizeOf[T]()
	stride := (num.CeilDiv(j.tile.X+j.columns.taps-1, line) + 2) | 1 // in cache lines; odd, so that rows share no set
	j.down.withinBox(j.set, s.taps[0], j.gain, j.tile.Y, stride*line)
	j.across.withinBox(j.set, s.taps[1], 1, j.tile.X, 1)
	for again := true; again; j.planes = 4 {
		par.Run(threads, num.CeilDiv(j.rows.out, j.tile.Y), j)
		again = j.translucent.Swap(false)
	}
}

// withinBox makes p a pass with no edges, over positions that lie step apart.
func (p *pass[T]) withinBox(set isa.Set, taps []T, gain T, outputs, step int) {
	p.set, p.axis, p.inWidth = set, axis{in: outputs + len(taps) - 1, out: outputs, taps: len(taps)}, step
	p.weights, p.offsets = p.weights[:0], p.offsets[:0]
	for k, tap := range taps {
		p.weights, p.offsets = append(p.weights, gain*tap), append(p.offsets, k*step)
	}
}

// Do filters one row of tiles.
func (j *imageJob[T]) Do(_, task int) {
	const block = 4 // the rows of asm.FilterColumns
	stride := j.down.inWidth
	buffer := scratch.Get[T]((j.planes*(j.down.in+block) + block) * stride)
	defer buffer.Release()
	lines := buffer.Data[:block*stride]
	clear(lines) // no stray denormals in unused lanes
	results := pixel.Planes[T]{Data: buffer.Data[block*stride:], Count: j.planes, Stride: stride, PlaneStride: block * stride}
	box := pixel.Planes[T]{Data: results.Data[j.planes*block*stride:], Count: j.planes, Stride: stride, PlaneStride: j.down.in * stride}
	top, corner := task*j.tile.Y, j.dst.Bounds().Min
	height := min(j.tile.Y, j.rows.out-top)
	for left := 0; left < j.columns.out && !j.translucent.Load(); left += j.tile.X {
		width := min(j.tile.X, j.columns.out-left)
		reach := width + j.columns.taps - 1
		if !j.gather(box, left-j.columns.lead, top-j.rows.lead, reach, height+j.rows.taps-1) && j.planes == 3 {
			j.translucent.Store(true)
			return
		}
		for y := 0; y < height; y += block {
			rows := min(block, height-y)
			for c := range j.planes {
				j.down.down(lines, box.Data[c*box.PlaneStride:], y, y+rows, view{reach, stride})
				j.across.along(results.Data[c*results.PlaneStride:], lines, rows, view{width, stride}, stride)
			}
			pixel.Write(j.set, j.dst, image.Rect(left, top+y, left+width, top+y+rows).Add(corner), results)
		}
	}
}

// gather fills a box from column x of row y on, and reports whether that is opaque.
func (j *imageJob[T]) gather(box pixel.Planes[T], x, y, width, height int) (opaque bool) {
	opaque = true
	for row := 0; row < height; {
		top, rows := j.rows.edge.run(y+row, j.rows.in, height-row)
		for column := 0; column < width; {
			left, columns := j.columns.edge.run(x+column, j.columns.in, width-column)
			if part := box.At(column, row); top < 0 || left < 0 {
				part.Clear(rows, columns)
			} else if !j.reader.Read(part, image.Rect(left, top, left+columns, top+rows).Add(j.corner)) {
				opaque = false
			}
			column += columns
		}
		row += rows
	}
	return opaque
}
