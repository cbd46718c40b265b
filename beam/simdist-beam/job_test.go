package main

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem/memfs"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
)

var (
	euclidean  = model.Model{Metric: "ed"}
	kdiffModel = model.Model{Metric: "kdiff", Parameters: model.Parameters{Window: []int{32}, Bandwidth: new(3.0)}}
)

// A bucket is a folder of Beam's file system in memory, which stands in for the
// remote ones: a file appears when it is closed, and there are no folders.
type bucket string

func newBucket(m model.Model) bucket {
	b := bucket("memfs://" + rand.Text() + "/")
	memfs.Write(b.name("model.json"), written(m.Write))
	return b
}

func (b bucket) name(file string) string { return string(b) + file }

func (b bucket) list(tb testing.TB, pattern string) []string {
	return must(memfs.New(tb.Context()).List(tb.Context(), b.name(pattern)))
}

func (b bucket) read(tb testing.TB, file string) []byte {
	return written(func(w io.Writer) error { return copyFile(tb.Context(), w, b.name(file)) })
}

func (b bucket) options(set string, block int) options {
	return options{sets: []string{b.name(set)}, model: b.name("model.json"), output: b.name("out.npy"), block: block, runner: direct}
}

// onALine returns items whose Euclidean distances are |i − j|.
func onALine(n int) []grid.Grid[float64] {
	items := make([]grid.Grid[float64], n)
	for i := range items {
		items[i] = grid.Series([]float64{float64(i), 0, 0, 0, 0})
	}
	return items
}

func TestABucketHoldsTheInputsTheWorkAndTheOutput(t *testing.T) {
	const n = 11
	b := newBucket(euclidean)
	memfs.Write(b.name("set/marker/"), nil)
	for i, item := range onALine(n) {
		name := fmt.Sprintf("set/class%d/%s%d.npy", i/4, strings.Repeat("deep/", i/4), i)
		memfs.Write(b.name(name), written(func(w io.Writer) error { return dataset.WriteNPY(w, item) }))
	}
	j := must(stage[float64](t.Context(), b.options("set/", 4)))
	j.Strip = 3 // lower than a block, as in a wide matrix
	must(beam.Run(t.Context(), "direct", j.pipeline()))

	want := dataset.NPYHeader[float64](n, n)
	for i := range n * n {
		want = must(binary.Append(want, binary.LittleEndian, math.Abs(float64(i/n-i%n))))
	}
	if !bytes.Equal(b.read(t, "out.npy"), want) {
		t.Error("the matrix is not |i − j|")
	}
	if left := b.list(t, "out.npy.work-*/*"); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAWorkerNeedsOnlyItsBlocks(t *testing.T) {
	b := newBucket(euclidean)
	memfs.Write(b.name("set.npy"), npy(onALine(5)))
	j := must(stage[float64](t.Context(), b.options("set.npy", 2)))
	memfs.Write(b.name("set.npy"), nil)
	memfs.Write(j.rowsFile(2), []byte("not a block"))

	got := map[int][]byte{}
	emit := func(row int, p piece) { got[row] = p.Data }
	if err := measure[float64](t.Context(), j, tile{0, 4}, emit); err != nil {
		t.Fatal(err)
	}
	if want := must(binary.Append(nil, binary.LittleEndian, []float64{4, 3})); !bytes.Equal(got[0], want) || !bytes.Equal(got[4], want) {
		t.Errorf("got %v, want the distances 4 and 3 in the tile and its mirror", got)
	}
	if err := measure[float64](t.Context(), j, tile{0, 2}, emit); err == nil || !strings.Contains(err.Error(), j.rowsFile(2)) {
		t.Errorf("a damaged block gave %v", err)
	}
}

func TestAFailedWriteKeepsTheOldObject(t *testing.T) {
	b, broken := newBucket(euclidean), errors.New("broken")
	memfs.Write(b.name("out.npy"), []byte("old"))
	err := writeFile(t.Context(), b.name("out.npy"), func(w io.Writer) error {
		must(w.Write(make([]byte, 3<<20)))
		return broken
	})
	if got := b.read(t, "out.npy"); !errors.Is(err, broken) || string(got) != "old" {
		t.Errorf("got %v, and an object of %d bytes", err, len(got))
	}
}

func TestErrorsNameRemoteFilesAsTheUserDoes(t *testing.T) {
	b, items := newBucket(euclidean), onALine(4)
	items[2].Data[1] = math.NaN()
	memfs.Write(b.name("gap.npy"), npy(items))
	memfs.Write(b.name("cut.npy"), npy(items)[:140])
	memfs.Write(b.name("odd/../1.npy"), nil)
	for set, want := range map[string]string{
		"gap.npy":    b.name("gap.npy, item 2"),
		"cut.npy":    b.name("cut.npy"),
		"absent.npy": b.name("absent.npy"),
		"absent/":    "no files",
		"odd":        "end its name in /",
		"odd/":       "rename it",
	} {
		if _, err := stage[float64](t.Context(), b.options(set, 0)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", set, err, want)
		}
	}
}

func TestAMatrixWithNoRoomIsRefused(t *testing.T) {
	for _, c := range []struct {
		job
		fits bool
	}{
		{job{Output: "s3://b/out.npy", Rows: 1e5, Columns: 1e5}, false},
		{job{Output: "s3://b/out.npy", Rows: 1e5, Columns: 1e5, Float32: true}, true},
		{job{Output: "gs://b/out.npy", Rows: 1e6, Columns: 1e6}, false},
		{job{Output: "gs://b/out.csv", Rows: 1e6, Columns: 1e6, K: 10}, true},
		{job{Output: "out.npy", Rows: 1e9, Columns: 1e9}, false},
	} {
		if err := c.checkRoom(); (err == nil) != c.fits { // This only does sums.
			t.Errorf("%+v gave %v", c.job, err)
		}
	}
}

func TestDefaultBlocks(t *testing.T) {
	for _, c := range []struct {
		model      model.Model
		size, want int
	}{{kdiffModel, 1000, 256}, {kdiffModel, 12000, 16}, {kdiffModel, 1e6, 8}, {euclidean, 1000, 2048}, {euclidean, 5, 2048}, {euclidean, 98304, 16}} {
		set := dataset.Set[float64]{Items: slices.Repeat([]grid.Grid[float64]{grid.New[float64]([]int{c.size}, 1)}, 3)}
		if got := defaultBlock(must(model.NewDistance[float64](c.model, 0)), []dataset.Set[float64]{set}); got != c.want {
			t.Errorf("%s on %d values: blocks of %d, want %d", c.model.Metric, c.size, got, c.want)
		}
	}
}
