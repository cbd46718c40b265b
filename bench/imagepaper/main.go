// Command imagepaper repeats the experiments of Sun, Feng and Wang, "On the
// translation-invariance of image distance metric" (2015). It draws the pictures
// and prints the tables of docs/image-paper.md, but for the one with a support
// vector machine, which svm.py prints.
//
//	go run ./bench/imagepaper [-data FOLDER] [-yale FOLDER] [-images FOLDER] [-splits N] [filters] [times] [faces]
//
// It also prints the tables of docs/accuracy.md on faces and on the USPS digits:
//
//	go run ./bench/imagepaper [ridge] [usps]
package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"io/fs"
	"log"
	"os"

	"github.com/simdist/simdist/bench/internal/experiment"
)

// A lab is what the experiments share.
type lab struct {
	out                io.Writer
	data, yale, images string // folders
	splits             int
}

func main() {
	log.SetFlags(0)
	l := lab{out: os.Stdout}
	flag.StringVar(&l.data, "data", "../shared/data", "the `folder` of the public data")
	flag.StringVar(&l.yale, "yale", "", "a `folder` of the Yale faces, with a subfolder for each person")
	flag.StringVar(&l.images, "images", "docs/images", "the `folder` to draw in")
	flag.IntVar(&l.splits, "splits", 20, "how many times each set of faces is split")
	flag.Parse()
	if err := l.run(context.Background(), flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (l lab) run(ctx context.Context, chosen []string) error {
	return experiment.Run(ctx, chosen, []experiment.Experiment{
		{Name: "filters", Run: l.filters}, {Name: "times", Run: l.times}, {Name: "faces", Run: l.faces},
		{Name: "ridge", Run: l.ridge}, {Name: "usps", Run: l.usps},
	})
}

// absent reports, and logs, that optional data is missing.
func absent(path string) bool {
	_, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		log.Printf("skipping %s, which is absent (see -data)", path)
		return true
	}
	return false
}
