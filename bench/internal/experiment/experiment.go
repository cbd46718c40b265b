// Package experiment holds what the commands that repeat the two papers share.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tune"
)

// A Set is labelled items.
type Set = dataset.Set[float64]

// An Experiment prints one table or a few.
type Experiment struct {
	Name string
	Run  func(context.Context) error
}

// Run runs the chosen experiments, or else all. It skips those whose data is absent.
func Run(ctx context.Context, chosen []string, all []Experiment) error {
	var names []string
	for _, e := range all {
		names = append(names, e.Name)
	}
	if len(chosen) == 0 {
		chosen = names
	}
	for _, name := range chosen {
		i := slices.Index(names, name)
		if i < 0 {
			return fmt.Errorf("unknown experiment %q: the experiments are %s", name, strings.Join(names, ", "))
		}
		if err := all[i].Run(ctx); errors.Is(err, fs.ErrNotExist) {
			log.Printf("skipping %s, whose data is absent (see -data): %v", name, err)
		} else if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// Read returns the sets in some files or subfolders of a folder.
func Read(ctx context.Context, o dataset.Options, role dataset.Role, folder string, names ...string) ([]Set, error) {
	var sources []dataset.Source
	for _, name := range names {
		path := filepath.Join(folder, name)
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
		sources = append(sources, dataset.Source{Path: path, Role: role})
	}
	return dataset.Read[float64](ctx, o, sources...)
}

// A Method is a way to classify: a partial model, whether it is tuned, and the
// classifier, where "" is the metric's own.
type Method struct {
	Model      model.Model
	Search     bool
	Classifier string
}

// Errors fits the method to the training set, and counts its errors on the test set.
func (m Method) Errors(ctx context.Context, train, test Set) (wrong int, err error) {
	fitted, err := tune.Fit(ctx, m.Model, train.Items, train.Labels, tune.Options{Search: m.Search})
	if err != nil {
		return 0, err
	}
	g, err := gallery.New[float64](fitted.Model, gallery.Options{Classifier: m.Classifier})
	if err != nil {
		return 0, err
	}
	entries := make([]gallery.Entry[float64], len(train.Items))
	for i, item := range train.Items {
		entries[i] = gallery.Entry[float64]{Item: item, Name: strconv.Itoa(i), Label: train.Labels[i]}
	}
	if err := g.Add(ctx, entries...); err != nil {
		return 0, err
	}
	found, err := g.Classify(ctx, test.Items...)
	for i, class := range found.Predictions {
		if class != test.Labels[i] {
			wrong++
		}
	}
	return wrong, err
}
