package main

import (
	"context"
	"encoding/binary"
	"io"
	"math"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
)

func init() {
	register.DoFn3x1[context.Context, tile, func(int, piece), error](new(measureTile))
	register.DoFn3x2[context.Context, int, func(*piece) bool, int, error](new(writeStrip))
	register.Emitter2[int, piece]()
	register.Iter1[piece]()
}

// A piece is what a tile holds of a strip, which is a few whole rows of the
// matrix within one block. Its key is the strip's first row.
type piece struct {
	Column, Height int
	Data           []byte // row by row, as the .npy holds it
}

type measureTile struct{ Job job }

// ProcessElement computes a tile, and cuts it into pieces.
func (f *measureTile) ProcessElement(ctx context.Context, t tile, emit func(int, piece)) error {
	if f.Job.Float32 {
		return measure[float32](ctx, f.Job, t, emit)
	}
	return measure[float64](ctx, f.Job, t, emit)
}

func measure[T grid.Float](ctx context.Context, j job, t tile, emit func(int, piece)) error {
	o, err := load[T](ctx, j, t)
	if err != nil {
		return err
	}
	m, err := o.matrix(ctx)
	if err != nil {
		return err
	}
	j.cut(m, t, emit)
	if o.mirrored {
		j.cut(m.T(), tile{t.Column, t.Row}, emit)
	}
	return nil
}

// cut emits the pieces of m, which stands at t.
func (j job) cut(m mat.Matrix, t tile, emit func(int, piece)) {
	rows, columns := m.Dims()
	for first := 0; first < rows; first += j.Strip {
		height := min(j.Strip, rows-first)
		data := make([]byte, 0, height*columns*j.valueBytes())
		for row := first; row < first+height; row++ {
			for column := range columns {
				if d := m.At(row, column); j.Float32 {
					data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(d)))
				} else {
					data = binary.LittleEndian.AppendUint64(data, math.Float64bits(d))
				}
			}
		}
		emit(t.Row+first, piece{t.Column, height, data})
	}
}

type writeStrip struct{ Job job }

// ProcessElement writes a strip as its part of the .npy file, and returns its row.
func (f *writeStrip) ProcessElement(ctx context.Context, row int, next func(*piece) bool) (int, error) {
	j, size := f.Job, f.Job.valueBytes()
	var header, strip []byte
	for p := (piece{}); next(&p); {
		if strip == nil {
			strip = make([]byte, p.Height*j.Columns*size)
		}
		width := len(p.Data) / p.Height
		for i := range p.Height {
			copy(strip[(i*j.Columns+p.Column)*size:], p.Data[i*width:][:width])
		}
	}
	if row == 0 && j.Float32 {
		header = dataset.NPYHeader[float32](j.Rows, j.Columns)
	} else if row == 0 {
		header = dataset.NPYHeader[float64](j.Rows, j.Columns)
	}
	return row, writeFile(ctx, j.partFile(row), func(w io.Writer) error {
		_, err := w.Write(header)
		if err == nil {
			_, err = w.Write(strip)
		}
		return err
	})
}
