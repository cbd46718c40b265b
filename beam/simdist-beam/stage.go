package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"strings"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/base/capacity"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
)

// stripEntries bounds the memory of a worker that gathers rows of the matrix.
const stripEntries = 1 << 23

// stage reads and checks the inputs, before any worker is paid for, and cuts
// them into blocks in a new work folder.
func stage[T grid.Float](ctx context.Context, o options) (j job, err error) {
	j = job{Output: o.output, Symmetric: len(o.sets) == 1, Others: o.others, Float32: o.float32}
	if isLocal(o.output) {
		if info, err := os.Stat(o.output); err == nil && info.IsDir() {
			return j, fmt.Errorf("cannot write %s: it is a folder", o.output)
		}
		if j.Output, err = filepath.Abs(o.output); err != nil {
			return j, err
		}
	}
	run, err := read[T](ctx, o)
	if err != nil {
		return j, err
	}
	rows, columns := run.Sets[0], run.Last()
	if o.search {
		rows, columns = columns, rows // The queries are named second.
		j.Search = &goal{K: cmp.Or(o.k, len(columns.Items)), Radius: math.MaxFloat64}
		if o.within != nil {
			j.Search.Radius = min(*o.within, math.MaxFloat64) // JSON, which takes the job to the workers, has no infinity.
		}
	}
	j.Rows, j.Columns = len(rows.Items), len(columns.Items)
	j.Block = min(cmp.Or(o.block, defaultBlock(run.Distance, run.Sets)), max(j.Rows, j.Columns))
	j.Strip = max(stripEntries/j.Columns, 1)
	if err := j.checkRoom(); err != nil {
		return j, err
	}

	j.Work = j.Output + ".work-" + rand.Text()[:8]
	if isLocal(j.Work) {
		if err := os.Mkdir(j.Work, 0o777); err != nil {
			return j, err
		}
	}
	err = writeFile(ctx, j.modelFile(), run.Result.Model.Write)
	if err == nil {
		err = writeBlocks(ctx, rows, j.Block, j.rowsFile)
	}
	if err == nil && !j.Symmetric {
		err = writeBlocks(ctx, columns, j.Block, j.columnsFile)
	}
	if err != nil {
		return j, errors.Join(err, removeFolder(context.WithoutCancel(ctx), j.Work))
	}
	return j, nil
}

func writeBlocks[T grid.Float](ctx context.Context, set dataset.Set[T], size int, name func(first int) string) error {
	for first := 0; first < len(set.Items); first += size {
		end := min(first+size, len(set.Items))
		b := block[T]{set.Items[first:end], set.Names[first:end]}
		if err := writeFile(ctx, name(first), b.write); err != nil {
			return err
		}
	}
	return nil
}

// defaultBlock returns a power of two. A linear metric is so cheap that its
// blocks must be large to pay for their reading. The others cost the product of
// two items' sizes, so a fixed number of values keeps a tile under a minute or so.
func defaultBlock[T grid.Float](d metric.Distance[T], sets []dataset.Set[T]) int {
	values := 1 << 18
	if isLinear(d) {
		values = 1 << 21
	}
	meanSize := 1.0
	for _, set := range sets {
		total := 0.0
		for _, item := range set.Items {
			total += float64(len(item.Data))
		}
		meanSize = max(meanSize, total/float64(len(set.Items)))
	}
	items := min(max(uint(float64(values)/meanSize), 8), 2048)
	return 1 << (bits.Len(items) - 1)
}

// largestObject is what a bucket takes. Beam sends an object to S3 in at most
// 10,000 parts of 5 MiB.
var largestObject = map[string]float64{"gs": 5 << 40, "s3": 10000 * 5 << 20}

// checkRoom refuses a matrix that would fail only in the last step.
func (j job) checkRoom() error {
	if j.Search != nil {
		return nil
	}
	bytes := float64(j.Rows) * float64(j.Columns) * float64(j.valueBytes())
	var err error
	if limit, ok := largestObject[scheme(j.Output)]; ok && bytes > limit {
		err = fmt.Errorf("it needs %.0f GB, and an object there holds %.0f GB", bytes/1e9, limit/1e9)
	} else if isLocal(j.Output) {
		err = capacity.Disk(filepath.Dir(j.Output), 2*bytes) // the parts, and the file that joins them
	}
	if err != nil {
		return fmt.Errorf("%s cannot hold %dx%d distances: %w; write elsewhere, halve it with --float32, or use nearest", j.Output, j.Rows, j.Columns, err)
	}
	return nil
}

// read returns the fitted run of a call, from local copies of its inputs.
func read[T grid.Float](ctx context.Context, o options) (run *app.Run[T], err error) {
	dir, err := os.MkdirTemp("", "simdist-beam")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	var renames []string
	for i, name := range o.inputs() {
		local, err := fetch(ctx, *name, filepath.Join(dir, fmt.Sprint(i)))
		if err != nil {
			return nil, err
		}
		if local != *name {
			renames, *name = append(renames, local, strings.TrimSuffix(*name, "/")), local
		}
	}
	asNamed := strings.NewReplacer(renames...) // The user knows nothing of the copies.
	if renames != nil {
		quiet := o.Quiet
		o.Session = app.NewSession(renaming{os.Stderr, asNamed})
		o.Quiet = quiet
	}
	defer o.Done()
	if run, err = fit[T](ctx, o); err != nil && renames != nil && !app.IsUsage(err) {
		err = errors.New(asNamed.Replace(err.Error()))
	}
	return run, err
}

type renaming struct {
	w       io.Writer
	asNamed *strings.Replacer
}

func (r renaming) Write(p []byte) (int, error) {
	_, err := r.asNamed.WriteString(r.w, string(p))
	return len(p), err
}

func fit[T grid.Float](ctx context.Context, o options) (*app.Run[T], error) {
	if isLocal(o.output) {
		if err := errors.Join(o.Protect(o.sets...), o.Reserve(o.output)); err != nil {
			return nil, err
		}
	}
	run, err := app.Begin[T](ctx, o.Request, o.sets[0], gallery.Options{})
	if err == nil {
		err = run.ReadSets(ctx, dataset.AsSet, o.sets...)
	}
	if err == nil {
		err = run.Fit(ctx)
	}
	if err != nil {
		return nil, err
	}
	for arg, set := range run.Sets {
		if err := engine.CheckItems(ctx, run.Distance, set.Items, run.Sets[0].Items[0], arg, 0); err != nil {
			return nil, run.Annotate(err)
		}
	}
	return run, nil
}
