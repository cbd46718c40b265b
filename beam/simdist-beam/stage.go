package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"path/filepath"
	"strings"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/atomicfile"
	"github.com/simdist/simdist/internal/base/capacity"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/model"
)

// stripEntries bounds the memory of a worker that gathers rows of the matrix.
const stripEntries = 1 << 23

// stage reads and checks the inputs, before any worker is paid for, and cuts
// them into blocks in a new work folder.
func stage[T grid.Float](ctx context.Context, o options) (j job, err error) {
	j = job{Output: o.output, Symmetric: len(o.sets) == 1, K: o.k, Float32: o.float32}
	if isLocal(o.output) {
		if err := atomicfile.Check(o.output, o.inputs()...); err != nil {
			return j, err
		}
		if info, err := os.Stat(o.output); err == nil && info.IsDir() {
			return j, fmt.Errorf("cannot write %s: it is a folder", o.output)
		}
		if j.Output, err = filepath.Abs(o.output); err != nil {
			return j, err
		}
	}
	m, err := readModel(ctx, o.model)
	if err != nil {
		return j, fmt.Errorf("cannot read the model: %w", err)
	}
	distance, err := model.NewDistance[T](m, 0)
	if err != nil {
		return j, fmt.Errorf("%s: %w", o.model, err)
	}
	sets, err := readSets(ctx, o, m.Preparation, distance)
	if err != nil {
		return j, err
	}
	rows, columns := sets[0], sets[len(sets)-1]
	if o.k > 0 {
		rows, columns = columns, rows // The queries are named second.
	}
	j.Rows, j.Columns = len(rows.Items), len(columns.Items)
	j.Block = min(cmp.Or(o.block, defaultBlock(distance, sets)), max(j.Rows, j.Columns))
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
	err = writeFile(ctx, j.modelFile(), m.Write)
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
	if j.K > 0 {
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

// readSets returns the sets as the distance is to see them.
func readSets[T grid.Float](ctx context.Context, o options, p model.Preparation, d metric.Distance[T]) (sets []dataset.Set[T], err error) {
	dir, err := os.MkdirTemp("", "simdist-beam")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	var sources []dataset.Source
	var renames []string
	for i, name := range o.sets {
		local, err := fetch(ctx, name, filepath.Join(dir, fmt.Sprint(i)))
		if err != nil {
			return nil, err
		}
		sources = append(sources, dataset.Source{Path: local, Role: dataset.AsSet})
		if local != name {
			renames = append(renames, local, strings.TrimSuffix(name, "/"))
		}
	}
	asNamed := strings.NewReplacer(renames...).Replace // The user knows nothing of the copies.

	o.input.Gray, o.input.Resize = p.Gray, p.Resize // while reading, so that no item is kept at full size
	if sets, err = dataset.Read[T](ctx, o.input, sources...); err != nil {
		return nil, errors.New(asNamed(err.Error()))
	}
	for s, set := range sets {
		say.Printf("%s: %s", o.sets[s], set.Summary)
		for _, note := range set.Notes {
			say.Print("note: ", asNamed(note))
		}
		for i := range set.Items {
			if err := prepare(&set.Items[i], &sets[0].Items[0], p, d); err != nil {
				return nil, fmt.Errorf("%s: %w", asNamed(set.Where(i)), err)
			}
		}
	}
	return sets, nil
}

// prepare changes item in place, and checks it against the first, which may be itself.
func prepare[T grid.Float](item, first *grid.Grid[T], p model.Preparation, d metric.Distance[T]) error {
	prepared, err := model.Prepare(p, []grid.Grid[T]{*item})
	if refused, ok := errors.AsType[*grid.ItemError](err); ok {
		return refused.Err
	} else if err != nil {
		return err
	}
	*item = prepared[0]
	return engine.Check[T](d, *item, *first)
}
