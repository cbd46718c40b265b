// Blurs of 8-bit pictures in 16-bit fixed point.
//
// A sample x becomes 128x, and a tap w becomes −2¹⁵w: an int16 holds −1 but not 1,
// and the signs of the two passes cancel. The taps are rounded so that each partial
// sum is within 2⁻¹⁶ of the true one, which by summation by parts moves a result by
// at most 255·2⁻¹⁶ a tap. Each product is rounded by at most 1/256 of a level. That
// is 1/128 of a level for a tap in all, so with 62 taps the result is less than half
// a level off before it is rounded, and a flat picture stays as it is.

package conv

import (
	"encoding/binary"
	"image"
	"math"
	"sync"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/base/scratch"
)

// maxBlurTaps is the most taps, of both axes together, for which that bound holds.
const maxBlurTaps = 62

// blurRows is how many rows asm.BlurColumns stores, and blurTask how many make a task.
const blurRows, blurTask = 4, 64

// fixedTaps returns each tap twice, as the kernels take them, or nil unless the taps
// are a weighted mean.
func fixedTaps[T grid.Float](taps []T) (fixed []int16) {
	var total float64
	var before int
	for _, tap := range taps {
		total += float64(tap)
		if tap < 0 || total > 2 {
			return nil
		}
		rounded := int(math.Round(total * (1 << 15)))
		fixed, before = append(fixed, int16(before-rounded), int16(before-rounded)), rounded
	}
	if before != 1<<15 {
		return nil
	}
	return fixed
}

// A blur is the fixed-point form of a filter.
type blur struct {
	set          isa.Set
	down, across []int16
	jobs         sync.Pool
}

// newBlur returns nil unless the flipped taps blur a picture.
func newBlur[T grid.Float](set isa.Set, taps [][]T) *blur {
	if len(taps) != 2 || len(taps[0])+len(taps[1]) > maxBlurTaps {
		return nil
	}
	b := &blur{set: set, down: fixedTaps(taps[0]), across: fixedTaps(taps[1])}
	if b.down == nil || b.across == nil {
		return nil
	}
	for len(b.down) < 2*3 { // asm.BlurColumns takes at least three
		b.down = append(b.down, 0, 0)
	}
	b.jobs.New = func() any { return &blurJob{blur: b} }
	return b
}

// A raster is the 8-bit samples of a picture.
type raster struct {
	pix             []byte
	stride, samples int  // in a row, and in a pixel
	straight        bool // not premultiplied
}

// rasterOf returns the zero raster for the types that have none.
func rasterOf(img image.Image) raster {
	switch img := img.(type) {
	case *image.Gray:
		return raster{img.Pix, img.Stride, 1, false}
	case *image.RGBA:
		return raster{img.Pix, img.Stride, 4, false}
	case *image.NRGBA:
		return raster{img.Pix, img.Stride, 4, true}
	}
	return raster{}
}

// opaque reports whether the given rows of pixels of four samples are.
func (r raster) opaque(rows, width int) bool {
	const alphas = 0xff000000_ff000000
	for y := range rows {
		row, all := r.pix[y*r.stride:][:4*width], uint64(alphas)
		for ; len(row) >= 32; row = row[32:] {
			all &= binary.LittleEndian.Uint64(row) & binary.LittleEndian.Uint64(row[8:]) &
				binary.LittleEndian.Uint64(row[16:]) & binary.LittleEndian.Uint64(row[24:])
		}
		for len(row) > 0 && row[3] == 255 {
			row = row[4:]
		}
		if all != alphas || len(row) > 0 {
			return false
		}
	}
	return true
}

// A blurJob is one call of apply. A task is a range of rows.
type blurJob struct {
	*blur
	dst, src      raster
	rows, columns axis
	solid         bool // the edge Zero must not reach alpha
	detached      []byte
}

// apply blurs src into dst, if their types and sizes allow, and reports whether it
// has. All four samples of a colour are filtered alike, which is right where they
// are premultiplied or opaque.
func (b *blur) apply(dst, src raster, rows, columns axis, threads int) (done bool) {
	if src.samples == 0 || dst.samples != src.samples || min(columns.in, columns.out)*src.samples < 8*isa.Lanes[float32](b.set) {
		return false
	}
	straight, zeros := src.straight || dst.straight, src.samples == 4 && (rows.edge == Zero || columns.edge == Zero)
	opaque := (straight || zeros) && src.opaque(rows.in, columns.in)
	if straight && !opaque {
		return false
	}
	j := b.jobs.Get().(*blurJob)
	if num.Overlap(dst.pix, src.pix) {
		j.detached = append(j.detached[:0], src.pix...)
		src.pix = j.detached
	}
	j.dst, j.src, j.rows, j.columns, j.solid = dst, src, rows, columns, zeros && opaque
	par.Run(threads, num.CeilDiv(rows.out, blurTask), j)
	j.dst, j.src = raster{}, raster{}
	b.jobs.Put(j)
	return true
}

// Do filters down the columns straight from the picture, into a few whole lines with
// room for their margins, and from those along the rows into the result.
func (j *blurJob) Do(_, task int) {
	const line = cacheLine / 2
	samples, reach := j.src.samples, len(j.down)/2+blurRows-1
	width, lead, length := j.columns.in*samples, j.columns.lead*samples, (j.columns.out+j.columns.taps-1)*samples
	start := num.RoundUp(lead, line) // what asm.BlurColumns writes starts on a cache line
	stride := num.RoundUp(start-lead+length, line)
	buffer, border := scratch.Get[int16](blurRows*stride), scratch.Get[byte](reach*width)
	defer buffer.Release()
	defer border.Release()
	lines := buffer.Data[start-lead:]
	for y, end := task*blurTask, min((task+1)*blurTask, j.rows.out); y < end; y += blurRows {
		if top := y - j.rows.lead; top >= 0 && top+reach <= j.rows.in {
			asm.BlurColumns(j.set, lines[lead:], j.src.pix[top*j.src.stride:], j.down, width, stride, j.src.stride)
		} else {
			for i := range reach {
				if row, from := border.Data[i*width:][:width], j.rows.edge.source(top+i, j.rows.in); from < 0 {
					clear(row)
				} else {
					copy(row, j.src.pix[from*j.src.stride:])
				}
			}
			asm.BlurColumns(j.set, lines[lead:], border.Data, j.down, width, stride, width)
		}
		rows := min(blurRows, end-y)
		for r := range rows {
			line := lines[r*stride:][:length]
			extend(j.columns.edge, line[:lead], line[lead:][:width], -j.columns.lead, samples)
			extend(j.columns.edge, line[lead+width:], line[lead:][:width], j.columns.in, samples)
		}
		asm.BlurRows(j.set, j.dst.pix[y*j.dst.stride:], lines, j.across, samples, rows, j.columns.out*samples, j.dst.stride, stride)
		for r := 0; r < rows && j.solid; r++ {
			j.restoreAlpha(y + r)
		}
	}
}

// restoreAlpha makes the pixels of a row opaque whose taps reach outside the picture.
func (j *blurJob) restoreAlpha(y int) {
	row := j.dst.pix[y*j.dst.stride:]
	from, to := j.columns.inside(0, j.columns.out)
	if first, end := j.rows.inside(y, y+1); first == end {
		to = from
	}
	for _, outside := range [...][2]int{{0, from}, {to, j.columns.out}} {
		for x := outside[0]; x < outside[1]; x++ {
			row[4*x+3] = 255
		}
	}
}
