// Peers runs each piece of simdist's work beside the fastest other code for it,
// checks that the two agree, and writes the ratios of their times as tables and
// a chart. docs/performance.md gives the method. From the project's root:
//
//	go run -C bench/peers . -python DIR/bin/python -opencv DIR2/bin/python -o OUT
//
// The environment files beside it list the Python peers. One that is not
// installed is reported as missing.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
)

var (
	interpreter = flag.String("python", "python3", "the Python of environment.yml")
	opencv      = flag.String("opencv", "python3", "the Python of environment-opencv.yml")
	dataFolder  = flag.String("data", "../../../shared/data", "the folder of the optional public data")
	output      = flag.String("o", "out", "the folder for the results; a partial run updates those in it")
	only        = flag.String("run", "", `a pattern for what to run, matched against "SET THREADS GROUP: WORK", "commands" and "growth"`)
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) (err error) {
	pattern, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	data, err := filepath.Abs(*dataFolder)
	if err != nil {
		return err
	}
	r, err := openReport(*output)
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "simdist-peers")
	if err != nil {
		return err
	}
	works := slices.Concat(imageWorks(), seriesWorks(), collectionWorks(ctx, data), fourierWorks())
	defer func() { err = errors.Join(err, r.write(*output, works), os.RemoveAll(folder)) }()
	for _, s := range settings() {
		chosen := slices.DeleteFunc(slices.Clone(works), func(w work) bool {
			return w.serial && s.threads > 1 || !pattern.MatchString(fmt.Sprintf("%v %d %s: %s", s.set, s.threads, w.group, w.name))
		})
		if err := compareAll(ctx, r, s, chosen, folder); err != nil {
			return err
		}
	}
	if pattern.MatchString("growth") {
		if r.Curves, err = measureGrowth(ctx); err != nil {
			return err
		}
	}
	if pattern.MatchString("commands") {
		r.Commands, err = timeCommands(ctx, folder, data)
	}
	return err
}

// compareAll runs the works in one setting, and records the results.
func compareAll(ctx context.Context, r *report, s setting, works []work, folder string) (err error) {
	if len(works) == 0 {
		return nil
	}
	running := map[string]*python{}
	defer func() {
		for _, p := range running {
			err = errors.Join(err, p.close())
		}
	}()
	b := bench{setting: s, python: func(function string) (p *python, err error) {
		path := *interpreter
		if function == "opencv" {
			path = *opencv
		}
		if p = running[path]; p == nil {
			if p, err = startPython(ctx, path, folder, s); err == nil {
				running[path] = p
			}
		}
		return p, err
	}}
	if b.peaks, err = measurePeaks(s.set); err != nil {
		return err
	}
	r.Peaks[s.set.String()] = b.peaks
	for _, w := range works {
		results, err := b.compare(ctx, w)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		for _, result := range results {
			r.record(result)
			log.Printf("%-6v %d  %-42s %s  %9s  %6.2f× %s", s.set, s.threads, w.name, result.Precision,
				duration(result.Seconds), result.Ratio, result.Peer)
		}
	}
	return nil
}
