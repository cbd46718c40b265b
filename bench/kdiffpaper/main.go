// Command kdiffpaper repeats the experiments of Das, Mhaskar and Cloninger,
// "Kernel distance measures for time series, random fields and other
// structured data" (2021), and prints the tables of docs/kdiff-paper.md:
//
//	go run ./bench/kdiffpaper [-data FOLDER] [-seeds N] [synthetic] [digits] [sample] [archives]
//
// It also prints those of docs/accuracy.md that use MK-MMD:
//
//	go run ./bench/kdiffpaper [-python PROGRAM] [-sets PATTERN] [ucr] [unsigned]
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/simdist/simdist/bench/internal/experiment"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tune"
)

type set = experiment.Set

// A lab is what the experiments share.
type lab struct {
	out    io.Writer
	data   string // the folder of the public data
	seeds  int    // how many times a set is drawn
	sets   string // a pattern for the names of the UCR sets
	python string // a Python that has aeon, or ""
}

func main() {
	log.SetFlags(0)
	l := lab{out: os.Stdout}
	flag.StringVar(&l.data, "data", "../shared/data", "the `folder` of the public data")
	flag.IntVar(&l.seeds, "seeds", 5, "how many times each synthetic or blended set is drawn")
	flag.StringVar(&l.sets, "sets", "*", "ucr: a `pattern` for the names of the sets")
	flag.StringVar(&l.python, "python", "", "ucr: a Python `program` that has aeon, to run MiniRocket too")
	flag.Parse()
	if err := l.run(context.Background(), flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (l lab) run(ctx context.Context, chosen []string) error {
	if l.seeds < 1 {
		return fmt.Errorf("-seeds is %d: it must be 1 or more", l.seeds)
	}
	return experiment.Run(ctx, chosen, []experiment.Experiment{
		{Name: "synthetic", Run: l.synthetic}, {Name: "digits", Run: l.digits}, {Name: "sample", Run: l.sample},
		{Name: "archives", Run: l.archives}, {Name: "ucr", Run: l.ucr}, {Name: "unsigned", Run: l.unsigned},
	})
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
