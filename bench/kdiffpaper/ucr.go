package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/csv"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/simdist/simdist/bench/internal/experiment"
	"github.com/simdist/simdist/bench/internal/markdown"
	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/model"
)

// A column is one classifier's results, set by set.
type column struct {
	name       string
	accuracies []float64
	seconds    float64 // to train and to test on all the sets; 0 if it was not run here
}

// ucr is our addition to the paper: MK-MMD under the ridge classifier, beside
// the accuracies that others have published.
func (l lab) ucr(ctx context.Context) error {
	names, published, err := l.published()
	if err != nil {
		return err
	}
	columns := []column{{name: "mkmmd"}, {name: "mkmmd, tuned"}}
	for _, name := range names {
		parts, err := experiment.Read(ctx, dataset.Options{}, dataset.AsLabeledSet, filepath.Join(l.data, "ucr"), name+"_TRAIN.tsv", name+"_TEST.tsv")
		if err != nil {
			return err
		}
		for i := range columns {
			c, start := &columns[i], time.Now()
			wrong, err := experiment.Method{Model: model.Model{Metric: "mkmmd"}, Search: i == 1}.Errors(ctx, parts[0], parts[1])
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			c.seconds += time.Since(start).Seconds()
			c.accuracies = append(c.accuracies, 1-float64(wrong)/float64(len(parts[1].Items)))
		}
	}
	if l.python != "" {
		c, err := l.miniRocket(ctx, names)
		if err != nil {
			return fmt.Errorf("MiniRocket, by %s: %s", l.python, err.Error()) // not wrapped, lest it pass for absent data
		}
		columns = append(columns, c)
	}
	l.printColumns(names, append(columns, published...))
	return nil
}

// published returns the chosen sets of ucr_published.csv, and its columns.
func (l lab) published() (names []string, columns []column, err error) {
	file, err := os.Open(filepath.Join(l.data, "ucr_published.csv"))
	if err != nil {
		return nil, nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil || len(rows) == 0 {
		return nil, nil, fmt.Errorf("%s is no table: %w", file.Name(), err)
	}
	for _, name := range rows[0][1:] {
		columns = append(columns, column{name: name})
	}
	for _, row := range rows[1:] {
		if chosen, _ := filepath.Match(l.sets, row[0]); !chosen {
			continue
		}
		names = append(names, row[0])
		for i, cell := range row[1:] {
			accuracy, err := strconv.ParseFloat(cell, 64)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", file.Name(), err)
			}
			columns[i].accuracies = append(columns[i].accuracies, accuracy)
		}
	}
	if names == nil {
		return nil, nil, fmt.Errorf("no set of %s matches -sets %q", file.Name(), l.sets)
	}
	return names, columns, nil
}

//go:embed minirocket.py
var miniRocketScript string

// miniRocket runs aeon's MiniRocket on the same sets, with as many threads.
func (l lab) miniRocket(ctx context.Context, names []string) (column, error) {
	c := column{name: "MiniRocket, run here", accuracies: make([]float64, len(names))}
	arguments := []string{"-c", miniRocketScript, filepath.Join(l.data, "ucr"), strconv.Itoa(runtime.GOMAXPROCS(0))}
	cmd := exec.CommandContext(ctx, l.python, slices.Concat(arguments, names)...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	lines := bytes.NewReader(out)
	for i := 0; i < len(names) && err == nil; i++ {
		var seconds float64
		_, err = fmt.Fscan(lines, &c.accuracies[i], &seconds)
		c.seconds += seconds
	}
	return c, err
}

func (l lab) printColumns(names []string, columns []column) {
	cells := func(cell func(c column) string) (row []string) {
		for _, c := range columns {
			row = append(row, cell(c))
		}
		return row
	}
	percent := func(share float64) string { return fmt.Sprintf("%.1f", 100*share) }
	markdown.Table(l.out, "Percent right on the archive's own split.", append([]string{"set"}, cells(func(c column) string { return c.name })...)...)
	for i, name := range names {
		markdown.Row(l.out, name, cells(func(c column) string { return percent(c.accuracies[i]) })...)
	}
	markdown.Row(l.out, "mean", cells(func(c column) string { return percent(stat.Mean(c.accuracies, nil)) })...)
	markdown.Row(l.out, "seconds", cells(func(c column) string {
		if c.seconds == 0 {
			return ""
		}
		return fmt.Sprintf("%.1f", c.seconds)
	})...)
}
