package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/dataset/internal/table"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/par"
)

// Read returns a set for each source. Sources that will be compared belong in
// one call, which makes them agree: a later table follows the headings and the
// labels of the first, grey pictures are repeated to meet colour ones, and unlike
// full scales or sample rates are refused. A later array or table that fits the
// first set only as one item is a set of that one.
//
// What would not fit the memory is refused before it is taken. Cancelling ctx
// also ends a wait for a pipe.
func Read[T grid.Float](ctx context.Context, o Options, sources ...Source) ([]Set[T], error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return nil, errors.New("there are no sources to read")
	}
	inputs, threads := make([]input, len(sources)), o.Threads
	for i, source := range sources {
		var err error
		if inputs[i], err = resolve(source); err != nil {
			return nil, inFile(source.Path, err)
		}
		// Later tables need the layout of the first, and a folder uses the threads itself.
		if inputs[i].format == tableFormat || inputs[i].folder != nil {
			threads = 1
		}
	}
	r, sets := &reader[T]{Options: o}, make([]Set[T], len(sources))
	if o.Progress != nil {
		r.meter = &meter{report: o.Progress}
		for _, in := range inputs {
			r.meter.total += in.size()
		}
	}
	failures := make([]error, len(sources))
	err := par.For(ctx, threads, len(inputs), func(_, i int) error {
		sets[i], failures[i] = r.read(ctx, inputs[i])
		failures[i] = r.withCure(failures[i], inputs[i].format)
		if i > 0 && inputs[i].mayBeOne() { // it may yet do as one item
			return nil
		}
		return failures[i]
	})
	if err != nil {
		return nil, err
	}
	for i := range sets {
		if i > 0 && inputs[i].mayBeOne() {
			if one, ok := r.asOne(ctx, inputs[i], sets[i], failures[i], sets[0]); ok {
				sets[i], failures[i] = one, nil
			}
		}
		if failures[i] != nil {
			return nil, failures[i]
		}
		if err := sets[i].finish(inputs[i].Role, o); err != nil {
			return nil, err
		}
	}
	if err := sameScales(sets); err != nil {
		return nil, err
	}
	if err := meetColor(sets); err != nil {
		return nil, err
	}
	if idle := idleFlags(o, inputs); idle != nil {
		sets[0].notef("%s: no effect on this kind of file", strings.Join(idle, ", "))
	}
	if m := r.meter; m != nil && m.done < m.total { // some file has shrunk, or could not be opened
		m.report(m.total, m.total)
	}
	return sets, nil
}

// idleFlags returns the flags that were given and apply to none of the inputs.
func idleFlags(o Options, inputs []input) (idle []string) {
	has := func(formats ...format) bool {
		return slices.ContainsFunc(inputs, func(in input) bool { return slices.Contains(formats, in.format) })
	}
	tables, folds := has(tableFormat), o.Shape != nil && has(tableFormat, tsFormat, soundFormat, npyFormat, npzFormat)
	for flag, unused := range map[string]bool{
		"--channels": o.Channels != "" && !folds && !has(npyFormat, npzFormat),
		"--columns":  o.Columns != nil && !tables,
		"--decimal":  o.Decimal != "" && !tables,
		"--header":   o.Header != "" && !tables,
		"--id":       o.ID != "" && !tables,
		"--time":     o.Time != "" && !tables,
		"--items":    o.Items != "" && !tables,
		"--labels":   o.Labels != "" && o.Labels != "none" && !tables,
		"--shape":    o.Shape != nil && !folds,
	} {
		if unused {
			idle = append(idle, flag)
		}
	}
	slices.Sort(idle)
	return idle
}

// A reader holds what the sources of one call share.
type reader[T grid.Float] struct {
	Options
	first *table.Layout
	meter *meter       // nil if no progress is reported
	taken atomic.Int64 // bytes, by the items of folders
}

func (r *reader[T]) read(ctx context.Context, in input) (Set[T], error) {
	if in.folder != nil {
		return r.readFolder(ctx, in)
	}
	s, err := r.readFile(ctx, in.Source, in.format, nil)
	if err != nil {
		return s, err
	}
	return s, r.prepare(&s, in.Role != AsItem)
}

// readFile reads one file. A picture may use the room.
func (r *reader[T]) readFile(ctx context.Context, source Source, kind format, room []T) (Set[T], error) {
	s := Set[T]{Path: source.Path, Files: []string{File(source.Path)}, format: kind}
	s.Opened = s.Files
	f, err := openFile(ctx, s.Files[0], r.meter)
	if err != nil {
		return s, inFile(s.Path, err)
	}
	defer f.close()
	if err := r.decode(ctx, &s, source.Role, f, room); err != nil {
		return s, inFile(s.Path, cmp.Or(ctx.Err(), err))
	}
	s.channels = s.Items[0].NumChannels()
	s.single = !slices.ContainsFunc(s.Items, func(item grid.Grid[T]) bool { return len(item.Data) > 1 })
	return s, nil
}

func (r *reader[T]) decode(ctx context.Context, s *Set[T], role Role, f *file, room []T) error {
	if s.format == tableFormat { // a pipe shows only now what it holds
		s.format = cmp.Or(formatOfContent(f.data), tableFormat)
	}
	switch s.format {
	case npyFormat:
		return r.readArray(s, role, f)
	case npzFormat:
		return r.readArchive(s, role, f)
	}
	data, err := f.bytes(s.Path)
	switch {
	case err != nil:
		return err
	case s.format == pictureFormat:
		return r.readPicture(s, data, room)
	case s.format == soundFormat:
		return readSound(s, data)
	case s.format == tsFormat:
		return readTS(s, role, data)
	}
	return r.readTable(ctx, s, role, f, data)
}

// inFile puts the path before an error, once.
func inFile(path string, err error) error {
	if e := (*fs.PathError)(nil); errors.As(err, &e) {
		path, err = e.Path, e.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// finish checks the labels, and writes the names and the summary.
func (s *Set[T]) finish(role Role, o Options) error {
	if s.Names == nil {
		s.Names = make([]string, len(s.Items))
	}
	for i, name := range s.Names {
		if name == "" && len(s.Items) == 1 {
			s.Names[i] = filepath.Base(s.Path)
		} else if name == "" {
			s.Names[i] = numberedName(s.Path, i)
		}
	}
	if o.Labels == "none" || role == AsItem || !slices.ContainsFunc(s.Labels, func(label string) bool { return label != "" }) {
		s.Labels = nil
	}
	if i := slices.Index(s.Labels, ""); i >= 0 {
		cure := "use --labels none"
		if role == AsLabeledSet {
			cure = "remove it"
		}
		return fmt.Errorf("%s: the item has no label in %s, though others have: give it one, or %s", s.Where(i), s.labelSource, cure)
	}
	if role == AsLabeledSet && s.labelSource != subfolders && areMeasurements(s.Labels) {
		return fmt.Errorf("%s: the labels in %s are fractions that all differ, so they are values and not classes: "+
			"use --items columns if a table has an item in each column, or --labels if its classes are elsewhere", s.Path, s.labelSource)
	}
	if role == AsLabeledSet && s.Labels == nil {
		return fmt.Errorf("%s: labels are needed, and there are none: give a folder with a subfolder for each class, an .npz with y, or a table with --labels", s.Path)
	}
	if i := slices.IndexFunc(s.Labels, func(label string) bool { return !utf8.ValidString(label) }); i >= 0 {
		s.notef("the label %q is not in UTF-8, and matches only the same bytes; save the file in UTF-8", s.Labels[i])
	}
	s.noteLookalikes()
	if len(s.transparent) > 0 {
		s.Notes = append(s.Notes, andOthers(s.transparent)+": transparent pixels are laid over white")
	}
	s.Summary = s.summarize()
	return nil
}

// areMeasurements reports whether labels are numbers that all differ, and mostly
// fractions, as the first column of a transposed table is.
func areMeasurements(labels []string) bool {
	seen, fractions := map[string]bool{}, 0
	for _, label := range labels {
		v, form := cell.Number(label, '.')
		if form == 0 || seen[label] {
			return false
		}
		if seen[label] = true; v != math.Trunc(v) {
			fractions++
		}
	}
	return len(labels) > 1 && 2*fractions > len(labels)
}

// noteLookalikes notes two classes that a typist may have meant as one.
func (s *Set[T]) noteLookalikes() {
	seen, spellings := map[string]bool{}, map[string]string{}
	for _, label := range s.Labels {
		if seen[label] || utf8.RuneCountInString(label) == 1 { // a and A are two letters
			continue
		}
		key := strings.ToLower(strings.TrimRight(norm.NFKC.String(label), "."))
		if other, ok := spellings[key]; ok {
			s.notef("the labels %s and %s are taken for two classes; spell them alike if they are one", cell.Quote(other), cell.Quote(label))
			return
		}
		seen[label], spellings[key] = true, label
	}
}

func numberedName(path string, i int) string {
	return filepath.Base(path) + "[" + strconv.Itoa(i) + "]"
}

// fits reports whether the items of s are of the same form as those of first. They
// are not where one query has been cut into a set.
func (s Set[T]) fits(first Set[T]) bool {
	a, b := s.Items[0], first.Items[0]
	return len(a.Shape) == len(b.Shape) && a.NumChannels() == b.NumChannels() && (!s.single || first.single)
}

// asOne reads as one item a file that was read as the set s, if it suits first better
// that way. Gray may have hidden that the channels of s are not those of first.
func (r *reader[T]) asOne(ctx context.Context, in input, s Set[T], failure error, first Set[T]) (Set[T], bool) {
	unfit := failure != nil || !s.fits(first)
	if !unfit && s.channels == first.channels {
		return s, false
	}
	if info, err := os.Stat(File(in.Path)); err != nil || !info.Mode().IsRegular() {
		return s, false
	}
	one, err := r.readFile(ctx, Source{in.Path, AsItem}, in.format, nil)
	return one, err == nil && r.prepare(&one, true) == nil && one.fits(first) && (unfit || one.channels == first.channels)
}
