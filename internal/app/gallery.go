package app

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tune"
)

// Begin starts a call whose first set may be a gallery, which then brings the model.
// The run has no sets until [Run.ReadSets].
func Begin[T grid.Float](ctx context.Context, r *Request, first string, o gallery.Options, outputs ...string) (*Run[T], error) {
	if isGallery(first) {
		return OpenGallery[T](ctx, r, first, o, outputs...)
	}
	m, err := r.Model(ctx, outputs...)
	return &Run[T]{Request: r, Result: tune.Result{Model: m}}, err
}

// isGallery reports whether path is meant as a gallery: it is no folder, and its name
// ends in .gallery or it is a zip whose first member is a gallery's manifest.
func isGallery(path string) bool {
	if strings.EqualFold(filepath.Ext(path), ".gallery") {
		_, err := os.Stat(path)
		return err != nil || isRegular(path)
	}
	if !isRegular(path) {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // only read
	const manifest, nameAt = "gallery.json", 30
	start := make([]byte, nameAt+len(manifest))
	_, _ = io.ReadFull(f, start) // A short file does not match.
	return string(start[:4]) == "PK\x03\x04" && string(start[nameAt:]) == manifest
}

// OpenGallery starts a run whose first set and model are those of a gallery.
func OpenGallery[T grid.Float](ctx context.Context, r *Request, path string, o gallery.Options, outputs ...string) (*Run[T], error) {
	if given := r.Given(); len(given) > 0 {
		return nil, Usagef("the gallery %s has its own metric and parameters, so --%s cannot go with it", path, given[0])
	}
	run := &Run[T]{Request: r, training: 1, prepared: 1, report: r.Progress("opening " + path)}
	asked := o
	if o.Classifier == catalog.Ridge { // Whether the metric allows it is known only once the file is read.
		o = gallery.Options{}
	}
	o.Progress = run.forward
	g, err := gallery.Open[T](ctx, path, o)
	if err == nil && asked.Classifier == catalog.Ridge && g.Options().Classifier != catalog.Ridge {
		if _, err = catalog.Lookup(g.Model().Metric).ChooseClassifier(asked.Classifier, asked.Neighbors); err != nil {
			return nil, Usagef("--classifier: %w", err)
		}
		o.Classifier = catalog.Ridge
		g, err = gallery.Open[T](ctx, path, o)
	}
	if err != nil {
		return nil, err
	}
	set := dataset.Set[T]{Path: path, Files: []string{path}}
	for _, e := range g.Entries() {
		set.Items, set.Names, set.Labels = append(set.Items, e.Item), append(set.Names, e.Name), append(set.Labels, e.Label)
	}
	if slices.Contains(set.Labels, "") {
		set.Labels = nil
	}
	r.Say("%s: a gallery of %s", path, Count(len(set.Items), "item"))
	run.Gallery, run.Sets = g, []dataset.Set[T]{set}
	if run.asked, err = r.Adopt(g.Model(), path); err != nil {
		return nil, err
	}
	run.Result.Model = run.asked
	return run, r.Reserve(outputs...)
}

// ReadSets is the function of that name, for a run that has begun.
func (r *Run[T]) ReadSets(ctx context.Context, role dataset.Role, paths ...string) error {
	switch {
	case r.Gallery == nil:
		read, err := ReadSets[T](ctx, r.Request, r.Result.Model, role, paths...)
		if err == nil {
			*r = *read
		}
		return err
	case r.Gallery.Len() == 0:
		return fmt.Errorf("the gallery %s is empty: add items with 'simdist gallery SET --add %[1]s'", paths[0])
	case role == dataset.AsLabeledSet && r.Sets[0].Labels == nil:
		return fmt.Errorf("the gallery %s has items without a label, and this call needs them: make it from a labelled set", paths[0])
	case len(paths) == 1:
		return nil
	}
	return r.ReadBeside(ctx, dataset.Source{Path: paths[1], Role: dataset.AsSet})
}

// ReadBeside reads a second set to go with the run's gallery. It makes the two agree as
// [dataset.Read] does with two files.
func (r *Run[T]) ReadBeside(ctx context.Context, source dataset.Source) error {
	var like grid.Grid[T]
	if r.Gallery.Len() > 0 {
		like = r.Sets[0].Items[0]
	}
	sets, err := r.readSets(ctx, r.asked, []dataset.Source{source})
	if like.Data != nil && !dataset.IsSet(source.Path) && isRegular(dataset.File(source.Path)) &&
		(err != nil || !fits(sets[0].Items[0], like) || r.holdsChannels(ctx, source.Path, like)) {
		source.Role = dataset.AsItem
		if one, oneErr := r.readSets(ctx, r.asked, []dataset.Source{source}); oneErr == nil && fits(one[0].Items[0], like) {
			sets, err = one, nil
		}
	}
	if err == nil {
		err = r.announce(sets)
	}
	if err != nil {
		return err
	}
	set := sets[0]
	if set.Bits > 0 && like.NumChannels() == 3 && set.Items[0].NumChannels() == 1 {
		r.Note("the grey of %s is repeated to meet the colour of %s, which was made without --gray", set.Path, r.ModelPath)
		for i, item := range set.Items {
			set.Items[i] = inColor(item)
		}
	}
	r.Sets, r.raw = append(r.Sets, set), set.Items
	return nil
}

// fits reports whether an item is of the same form as like. It is not where one query
// has been cut into a set.
func fits[T grid.Float](item, like grid.Grid[T]) bool {
	return len(item.Shape) == len(like.Shape) && item.NumChannels() == like.NumChannels() && (len(item.Data) > 1 || len(like.Data) == 1)
}

// holdsChannels reports whether a table's columns are the channels that a gallery averages.
// As a set, each row would pass for a series, though one far shorter than the gallery's.
func (r *Run[T]) holdsChannels(ctx context.Context, path string, like grid.Grid[T]) bool {
	if !r.asked.Preparation.Gray || r.Input.Items != "" || len(like.Shape) > 1 {
		return false
	}
	raw, err := r.readSets(ctx, model.Model{}, []dataset.Source{{Path: path}})
	return err == nil && raw[0].Items[0].NumChannels() > 1 && 2*raw[0].Items[0].NumChannels() < like.Shape[0]
}

// isRegular reports whether path can be read again, as a pipe cannot.
func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func inColor[T grid.Float](gray grid.Grid[T]) grid.Grid[T] {
	color := grid.New[T](gray.Shape, 3)
	for i := range color.Data {
		color.Data[i] = gray.Data[i/3]
	}
	color.FullScale = gray.FullScale
	return color
}

// NewGallery fits a run of one set, and returns a gallery of that set.
func (r *Run[T]) NewGallery(ctx context.Context, o gallery.Options) (*gallery.Gallery[T], error) {
	r.raw = r.Sets[0].Items
	if err := r.Fit(ctx, r.Copies(1, "keep")); err != nil {
		return nil, err
	}
	o.Progress = r.forward
	g, err := gallery.New[T](r.Result.Model, o)
	if err != nil {
		return nil, err
	}
	r.Gallery = g
	return g, r.AddLast(ctx)
}

// AddLast adds the last set to the run's gallery.
func (r *Run[T]) AddLast(ctx context.Context) error {
	set, entries := r.Last(), make([]gallery.Entry[T], len(r.raw))
	for i, item := range r.raw {
		if entries[i] = (gallery.Entry[T]{Item: item, Name: set.Names[i]}); set.Labels != nil {
			entries[i].Label = set.Labels[i]
		}
	}
	r.report = r.Progress("preparing")
	err := r.AnnotateIn(r.Result.Model, r.Gallery.Add(ctx, entries...), []dataset.Set[T]{set})
	r.report = r.Progress("saving")
	return err
}

// ClassifyByGallery classifies the second set as the run's gallery says.
func (r *Run[T]) ClassifyByGallery(ctx context.Context) (Classification, error) {
	r.report = r.Progress("classifying")
	c, err := r.Gallery.Classify(ctx, r.raw...)
	return c, r.Annotate(err)
}
