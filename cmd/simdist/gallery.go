package main

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app"
	"github.com/simdist/simdist/internal/base/atomicfile"
	"github.com/simdist/simdist/internal/base/catalog"
)

type galleryJob struct {
	job
	classifier
	output, add string
}

type galleryResult struct {
	setting
	Classifier string `json:"classifier"`
	Output     string `json:"output"`
	Items      int    `json:"items"`
	Added      int    `json:"added"`
}

func newGallery(a *program) *cobra.Command {
	j := &galleryJob{job: newJob(a)}
	cmd := &cobra.Command{
		Use:   "gallery SET -o FILE | --add FILE",
		Short: "Save a set with its metric and classifier, or add to one",
		Long: `Save the items of SET, their names and labels, the metric and the classifier as
one file, which then stands for the first SET of nearest and classify. --add puts
more items into such a file; several programs may do so at once.`,
		Example: `  simdist gallery faces/ --metric tdml --resize 28x23 -o faces.gallery
  simdist gallery newcomers/ --add faces.gallery
  simdist classify faces.gallery unknown/`,
		Args: arguments(1, 1),
		RunE: a.action(either(a, j, runGallery[float32], runGallery[float64])),
	}
	addFlags(cmd, ownFlags, func(f *pflag.FlagSet) {
		f.VarP(app.Plain(&j.output, "FILE", app.ParsePath), "output", "o", "the gallery to write, such as faces.gallery")
		f.Var(app.Plain(&j.add, "FILE", app.ParsePath), "add", "the gallery to add the items to")
		j.define(f)
	})
	j.addFlags(cmd)
	return cmd
}

func runGallery[T grid.Float](ctx context.Context, j *galleryJob, args []string) (err error) {
	var s *app.Run[T]
	switch {
	case (j.output == "") == (j.add == ""):
		return app.Usagef("give either -o (--output), for a new gallery, or --add, for one that exists")
	case j.add != "" && j.classifier != (classifier{}):
		return app.Usagef("the gallery %s has its own classifier, so --classifier and -k cannot go with --add", j.add)
	case j.add != "":
		s, err = growGallery[T](ctx, j, args[0])
	default:
		s, err = makeGallery[T](ctx, j, args[0])
	}
	if err != nil {
		return err
	}
	return j.print(galleryResult{j.describe(s.Result.Model), s.Gallery.Options().Classifier, cmp.Or(j.output, j.add), s.Gallery.Len(), len(s.Last().Items)})
}

func makeGallery[T grid.Float](ctx context.Context, j *galleryJob, path string) (*app.Run[T], error) {
	m, err := j.Model(ctx, j.output)
	if err != nil {
		return nil, err
	}
	if _, err := j.under(m); err != nil {
		return nil, err
	}
	role := dataset.AsSet
	if j.name == catalog.Ridge || j.k > 0 {
		role = dataset.AsLabeledSet
	}
	s, err := app.ReadSets[T](ctx, j.Request, m, role, path)
	if err != nil {
		return nil, err
	}
	g, err := s.NewGallery(ctx, gallery.Options{Classifier: j.name, Neighbors: j.k})
	if err != nil {
		return nil, err
	}
	unlock, err := atomicfile.Lock(ctx, j.output) // as those who add to it do
	if err != nil {
		return nil, err
	}
	defer unlock()
	return s, j.Write(ctx, j.output, func(w io.Writer) error { return g.Write(ctx, w) })
}

func growGallery[T grid.Float](ctx context.Context, j *galleryJob, path string) (*app.Run[T], error) {
	s, err := app.OpenGallery[T](ctx, j.Request, j.add, gallery.Options{}, j.add)
	if err != nil {
		return nil, err
	}
	source := dataset.Source{Path: path, Role: dataset.AsSet}
	if s.Sets[0].Labels != nil { // One item without a label would end its use as a classifier.
		source.Role = dataset.AsLabeledSet
	}
	if err := s.ReadBeside(ctx, source); err != nil {
		return nil, err
	}
	if source.Role == dataset.AsLabeledSet && s.Last().Labels == nil {
		return nil, fmt.Errorf("the items of %s have labels, and %s has none: put it in a folder, in a subfolder named for its class, and add that folder", j.add, path)
	}
	if err := s.AddLast(ctx); err != nil {
		return nil, err
	}
	return s, j.Finish(func() error { return s.Gallery.Save(ctx, j.add) })
}

func (r galleryResult) text(w io.Writer) {
	if r.Added == r.Items {
		fmt.Fprintf(w, "wrote %s to %s\n", app.Count(r.Items, "item"), r.Output)
	} else {
		fmt.Fprintf(w, "added %s to %s, which now has %d\n", app.Count(r.Added, "item"), r.Output, r.Items)
	}
}
