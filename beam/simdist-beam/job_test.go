package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
)

var (
	euclidean  = model.Model{Metric: "ed"}
	kdiffModel = model.Model{Metric: "kdiff", Parameters: model.Parameters{Window: []int{32}, Bandwidth: new(3.0)}}
)

// onALine returns items whose Euclidean distances are |i − j|.
func onALine(n int) []grid.Grid[float64] {
	items := make([]grid.Grid[float64], n)
	for i := range items {
		items[i] = grid.Series([]float64{float64(i), 0, 0, 0, 0})
	}
	return items
}

// lineMatrix returns the file of their distances.
func lineMatrix(n int) []byte {
	file := dataset.NPYHeader[float64](n, n)
	for i := range n * n {
		file = must(binary.Append(file, binary.LittleEndian, math.Abs(float64(i/n-i%n))))
	}
	return file
}

func TestABucketHoldsTheInputsTheWorkAndTheOutput(t *testing.T) {
	const n = 11
	b := newBucket(euclidean)
	b.objects["set/marker/"] = nil
	for i, item := range onALine(n) {
		name := fmt.Sprintf("set/class%d/%s%d.npy", i/4, strings.Repeat("deep/", i/4), i)
		b.objects[name] = written(func(w io.Writer) error { return dataset.WriteNPY(w, item) })
	}
	j := must(stage[float64](t.Context(), b.options(t, "set/", "out.npy", "--block", "4")))
	j.Strip = 3 // lower than a block, as in a wide matrix
	must(beam.Run(t.Context(), "direct", j.pipeline()))

	if !bytes.Equal(b.objects["out.npy"], lineMatrix(n)) {
		t.Error("the matrix is not |i − j|")
	}
	if left := must(list(t.Context(), b.name("out.npy.work-*/*"))); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestAWorkerNeedsOnlyItsBlocks(t *testing.T) {
	b := newBucket(euclidean)
	b.objects["set.npy"] = npy(onALine(5))
	j := must(stage[float64](t.Context(), b.options(t, "set.npy", "out.npy", "--block", "2")))
	b.objects["set.npy"] = nil
	b.objects[b.key(j.rowsFile(2))] = []byte("not a block")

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

func TestErrorsNameRemoteFilesAsTheUserDoes(t *testing.T) {
	b, items := newBucket(euclidean), onALine(4)
	items[2].Data[1] = math.NaN()
	b.objects["gap.npy"] = npy(items)
	b.objects["cut.npy"] = npy(items)[:140]
	b.objects["odd/../1.npy"] = nil
	for set, want := range map[string]string{
		"gap.npy":    b.name("gap.npy, item 2"),
		"cut.npy":    b.name("cut.npy"),
		"absent.npy": b.name("absent.npy"),
		"absent/":    "no files",
		"odd":        "end its name in /",
		"odd/":       "rename it",
	} {
		if _, err := stage[float64](t.Context(), b.options(t, set, "out.npy")); err == nil || !strings.Contains(err.Error(), want) {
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
		{job{Output: "gs://b/out.csv", Rows: 1e6, Columns: 1e6, Search: &goal{K: 10}}, true},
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
