package gallery_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
)

func Example() {
	ctx := context.Background()
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	path := filepath.Join(folder, "shapes.gallery")

	// Items and queries of any length are brought to 4 values.
	m := model.Model{Metric: "imed", Preparation: model.Preparation{Resize: []int{4}}}
	g, err := gallery.New[float64](m, gallery.Options{})
	if err != nil {
		log.Fatal(err)
	}
	err = g.Add(ctx,
		gallery.Entry[float64]{Item: grid.Series([]float64{0, 1, 2, 3, 4, 5, 6, 7}), Name: "monday", Label: "rising"},
		gallery.Entry[float64]{Item: grid.Series([]float64{7, 5, 2, 0}), Name: "tuesday", Label: "falling"})
	if err != nil {
		log.Fatal(err)
	}
	if err := g.Save(ctx, path); err != nil {
		log.Fatal(err)
	}

	if g, err = gallery.Open[float64](ctx, path, gallery.Options{}); err != nil {
		log.Fatal(err)
	}
	matches, err := g.Nearest(ctx, grid.Series([]float64{6, 6, 5, 3, 2, 1}), 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(matches[0].Name, matches[0].Label, os.RemoveAll(folder))
	// Output: tuesday falling <nil>
}
