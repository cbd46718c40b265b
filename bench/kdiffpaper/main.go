// Command kdiffpaper repeats the experiments of Das, Mhaskar and Cloninger,
// "Kernel distance measures for time series, random fields and other
// structured data" (2021), and classifies the UCR and UEA archives' sets. It
// prints the tables of docs/kdiff-paper.md.
//
//	go run ./bench/kdiffpaper [-data FOLDER] [-seeds N] [synthetic] [digits] [archives]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tune"
)

// A set is labelled items.
type set = dataset.Set[float64]

// A lab is what the experiments share.
type lab struct {
	out   io.Writer
	data  string // the folder of the public data
	seeds int    // how many times a set is drawn
}

func main() {
	log.SetFlags(0)
	l := lab{out: os.Stdout}
	flag.StringVar(&l.data, "data", "../shared/data", "the `folder` of the public data")
	flag.IntVar(&l.seeds, "seeds", 5, "how many times each synthetic or blended set is drawn")
	flag.Parse()
	if err := l.run(context.Background(), flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (l lab) run(ctx context.Context, chosen []string) error {
	names := []string{"synthetic", "digits", "archives"}
	experiments := []func(context.Context) error{l.synthetic, l.digits, l.archives}
	if l.seeds < 1 {
		return fmt.Errorf("-seeds is %d: it must be 1 or more", l.seeds)
	}
	if len(chosen) == 0 {
		chosen = names
	}
	for _, name := range chosen {
		i := slices.Index(names, name)
		if i < 0 {
			return fmt.Errorf("unknown experiment %q: the experiments are %s", name, strings.Join(names, ", "))
		}
		if err := experiments[i](ctx); errors.Is(err, fs.ErrNotExist) {
			log.Printf("skipping %s, whose data is absent (see -data): %v", name, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// paperProtocol tunes on 10 items and clusters the rest, 50 times.
var paperProtocol = tune.Protocol{Task: tune.Cluster, TrainSize: 10, Splits: 50}

var paperModels = []model.Model{{Metric: "kdiff"}, {Metric: "mmd"}, {Metric: "mpdist"}, {Metric: "dtw"}}

// cluster returns, for each model, its errors on the set of each seed.
func (l lab) cluster(ctx context.Context, models []model.Model, draw func(seed uint64) set) ([][]int, error) {
	counts := make([][]int, len(models))
	for seed := uint64(1); seed <= uint64(l.seeds); seed++ {
		s := draw(seed)
		outcomes, err := tune.Compare(ctx, models, s.Items, s.Labels, paperProtocol, tune.Options{Search: true, Seed: seed})
		if err != nil {
			return nil, err
		}
		for i, o := range outcomes {
			counts[i] = append(counts[i], o.Errors)
		}
	}
	return counts, nil
}

// read returns the sets in some files or folders of the data.
func (l lab) read(ctx context.Context, o dataset.Options, role dataset.Role, names ...string) ([]set, error) {
	var sources []dataset.Source
	for _, name := range names {
		path := filepath.Join(l.data, name)
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
		sources = append(sources, dataset.Source{Path: path, Role: role})
	}
	return dataset.Read[float64](ctx, o, sources...)
}

// summaries gives the mean and the range of each list of counts.
func summaries(counts [][]int) []string {
	cells := make([]string, len(counts))
	for i, list := range counts {
		sum := 0
		for _, count := range list {
			sum += count
		}
		cells[i] = fmt.Sprintf("%.0f", float64(sum)/float64(len(list)))
		if low, high := slices.Min(list), slices.Max(list); low < high {
			cells[i] += fmt.Sprintf(" (%d–%d)", low, high)
		}
	}
	return cells
}
