package main

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/resume"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tune"
)

// A setup is where every measuring command starts from: a complete metric, and
// the inputs as that metric is to see them.
type setup[T grid.Float] struct {
	*job
	sets     []dataset.Set[T] // an ITEM is a set of one
	fit      tune.Result
	distance metric.Distance[T]
}

// setUpItems is for the commands that take single items. They all count towards
// the defaults.
func setUpItems[T grid.Float](ctx context.Context, j *job, m model.Model, paths []string) (*setup[T], error) {
	switch {
	case m.Untrained():
		return nil, usagef("%s learns from labelled items, and this call has none: run 'simdist learn SET --metric %[1]s -o MODEL', then give --model MODEL", m.Metric)
	case j.tune:
		return nil, usagef("--tune needs labelled items, and this call has none: run 'simdist learn SET --metric %s -o MODEL', then give --model MODEL", m.Metric)
	}
	s, err := read[T](ctx, j, m.Preparation, dataset.AsItem, dataset.AsItem, paths)
	if err != nil {
		return nil, err
	}
	return s, s.complete(ctx, m, s.sets)
}

// setUpSets is for the commands that take sets. The first is the training set,
// and is read with labels if role or the metric needs them. Unless it is nil,
// admit may refuse the sets by their sizes, before any work is done on them.
func setUpSets[T grid.Float](ctx context.Context, j *job, m model.Model, role dataset.Role, paths []string, admit func(first, last int) error) (*setup[T], error) {
	if j.needsLabels(m) {
		role = dataset.AsLabeledSet
	}
	s, err := read[T](ctx, j, m.Preparation, role, dataset.AsSet, paths)
	if err == nil && admit != nil {
		err = admit(len(s.sets[0].Items), len(s.sets[len(s.sets)-1].Items))
	}
	if err != nil {
		return nil, err
	}
	return s, s.complete(ctx, m, s.sets[:1])
}

func (j *job) needsLabels(m model.Model) bool { return m.Untrained() || j.tune && len(open(m)) > 0 }

// read reads the inputs of a command, and says what it took each for.
func read[T grid.Float](ctx context.Context, j *job, p model.Preparation, first, rest dataset.Role, paths []string) (*setup[T], error) {
	options := j.input
	options.Gray, options.Resize = p.Gray, p.Resize // while reading, so that no item is kept at full size
	if err := options.Validate(); err != nil {
		return nil, usage(err)
	}
	if first == dataset.AsLabeledSet && options.Labels == "none" {
		return nil, usagef("this call needs the labels of %s: leave --labels none out", paths[0])
	}
	sources := make([]dataset.Source, len(paths))
	for i, path := range paths {
		sources[i] = dataset.Source{Path: path, Role: rest}
	}
	sources[0].Role = first
	sets, err := dataset.Read[T](ctx, options, sources...)
	if err != nil {
		return nil, err
	}
	var notes, warnings []string
	for _, set := range sets {
		j.say("%s: %s", set.Path, set.Summary)
		notes, warnings = append(notes, set.Notes...), append(warnings, set.Warnings...)
	}
	for i, note := range notes {
		if !slices.Contains(notes[:i], note) {
			j.note("%s", note)
		}
	}
	for _, warning := range slices.Compact(warnings) {
		j.warn("%s", warning)
	}
	return &setup[T]{job: j, sets: sets}, nil
}

// complete fits m to the items of the training sets, prepares all the sets and
// makes the distance.
func (s *setup[T]) complete(ctx context.Context, m model.Model, training []dataset.Set[T]) (err error) {
	s.fit, err = tune.Fit(ctx, m, itemsOf(training), training[0].Labels,
		tune.Options{Search: s.tune && len(open(m)) > 0, Progress: s.progress("fitting " + m.Metric)})
	if err != nil {
		return s.blameIn(m, err, training)
	}
	s.report(m)
	m = s.fit.Model
	for i := range s.sets {
		if s.sets[i].Items, err = model.Prepare(m.Preparation, s.sets[i].Items); err != nil {
			return s.blameIn(m, err, s.sets[i:])
		}
	}
	if s.distance, err = model.NewDistance[T](m, 0); err != nil {
		return err
	}
	advise(ctx, s.console, m, itemsOf(s.sets))
	return nil
}

// report says what was made of the model that was asked for.
func (s *setup[T]) report(asked model.Model) {
	m, line := s.fit.Model, "metric: "
	if s.fit.Settings > 0 {
		line = "tuned on " + count(s.fit.Items, "item") + ": "
	} else if s.flags.Changed("tune") && s.tune {
		s.note("--tune has no parameter of %s left to pick", asked.Metric)
	}
	s.say("%s", strings.TrimSpace(line+m.Metric+" "+flagsFor(m, exact)))
}

func (s *setup[T]) setting() setting { return s.describe(s.fit.Model) }

// resumable returns the work of measuring from each of rows to each of columns.
func (s *setup[T]) resumable(title string, rows, columns []grid.Grid[T]) (resume.Job[T], error) {
	identity := bytes.NewBufferString(version())
	err := s.fit.Model.Write(identity)
	return resume.Job[T]{
		Distance: s.distance, Rows: rows, Columns: columns,
		Identity: identity.Bytes(), Progress: s.progress(title), Note: s.note,
	}, err
}

func itemsOf[T grid.Float](sets []dataset.Set[T]) []grid.Grid[T] {
	if len(sets) == 1 {
		return sets[0].Items
	}
	var items []grid.Grid[T]
	for _, set := range sets {
		items = append(items, set.Items...)
	}
	return items
}
