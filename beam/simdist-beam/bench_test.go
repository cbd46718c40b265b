package main

import (
	"fmt"
	"io"
	"reflect"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
)

// BenchmarkTile times all that a worker does for a tile off the diagonal, on
// series of 1,000 in blocks of the default size, and counts the bytes that it
// reads and emits. The costs in docs/large.md follow from it.
func BenchmarkTile(b *testing.B) {
	for _, c := range []struct {
		model model.Model
		block int
	}{{kdiffModel, 256}, {model.Model{Metric: "imed"}, 2048}} {
		for _, k := range []int{0, 10} {
			name := c.model.Metric + map[int]string{0: "/matrix", 10: "/nearest"}[k]
			b.Run(name+"/float64", func(b *testing.B) { benchmarkTile[float64](b, c.model, c.block, k) })
			b.Run(name+"/float32", func(b *testing.B) { benchmarkTile[float32](b, c.model, c.block, k) })
		}
	}
}

func benchmarkTile[T grid.Float](b *testing.B, m model.Model, block, k int) {
	ctx, files := b.Context(), newBucket(m)
	files.objects["series.npy"] = npy(noise(1, 2*block, 1000))
	o := files.options(b, "series.npy", "out.npy", "--block", fmt.Sprint(block))
	o.search, o.k, o.float32 = k > 0, k, reflect.TypeFor[T]().Bits() == 32
	j := must(stage[T](ctx, o))

	var emitted counter
	pieces, lists := encodeTo[piece](&emitted), encodeTo[shortlists](&emitted)
	for b.Loop() {
		var err error
		if k > 0 {
			err = findNeighbors[T](ctx, j, tile{0, block}, lists)
		} else {
			err = measure[T](ctx, j, tile{0, block}, pieces)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	size := func(name string) float64 { return float64(len(files.objects[files.key(name)])) }
	b.ReportMetric((size(j.rowsFile(0))+size(j.columnsFile(block)))/1e6, "MB-read")
	b.ReportMetric(float64(emitted)/float64(b.N)/1e6, "MB-emitted")
}

// encodeTo returns an emitter that encodes its values as Beam does for a shuffle.
func encodeTo[V any](w io.Writer) func(int, V) {
	encoder := beam.NewElementEncoder(reflect.TypeFor[V]())
	return func(_ int, value V) { must(0, encoder.Encode(value, w)) }
}

type counter int64

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}
