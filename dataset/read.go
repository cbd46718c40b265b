package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/dataset/internal/table"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/par"
)

// Read returns a set for each source. Sources that will be compared belong in
// one call, which makes them agree: a later table follows the headings and the
// labels of the first, grey pictures are repeated to meet colour ones, and 8
// bits beside 16 are refused. A later array or table that fits the first set
// only as one item is a set of that one.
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
	failures := make([]error, len(sources))
	err := par.For(ctx, threads, len(inputs), func(_, i int) error {
		sets[i], failures[i] = r.read(ctx, inputs[i])
		if i > 0 && inputs[i].isArray() { // it may yet do as one item
			return nil
		}
		return failures[i]
	})
	if err != nil {
		return nil, err
	}
	for i := range sets {
		if i > 0 && (failures[i] != nil || !sets[i].fits(sets[0])) {
			if one, ok := r.readOne(ctx, inputs[i]); ok && one.fits(sets[0]) {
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
	if err := reconcile(sets); err != nil {
		return nil, err
	}
	if idle := idleFlags(o, inputs); idle != nil {
		sets[0].notef("%s: no effect on this kind of file", strings.Join(idle, ", "))
	}
	return sets, nil
}

// idleFlags returns the flags that were given and apply to none of the inputs.
func idleFlags(o Options, inputs []input) (idle []string) {
	has := func(formats ...format) bool {
		return slices.ContainsFunc(inputs, func(in input) bool { return slices.Contains(formats, in.format) })
	}
	tables, folds := has(tableFormat), o.Shape != nil && has(tableFormat, tsFormat, npyFormat, npzFormat)
	for flag, unused := range map[string]bool{
		"--channels": o.Channels != "" && !folds && !has(npyFormat, npzFormat),
		"--columns":  o.Columns != nil && !tables,
		"--decimal":  o.Decimal != "" && !tables,
		"--header":   o.Header != "" && !tables,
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
}

func (r *reader[T]) read(ctx context.Context, in input) (Set[T], error) {
	if in.folder != nil {
		return r.readFolder(ctx, in)
	}
	return r.readFile(ctx, in.Source, in.format, nil)
}

// readFile reads one file and prepares its items. A picture may use the room.
func (r *reader[T]) readFile(ctx context.Context, source Source, f format, room []T) (Set[T], error) {
	s := Set[T]{Path: source.Path, Files: []string{source.Path}}
	var err error
	switch f {
	case pictureFormat:
		err = readPicture(&s, room)
	case npyFormat, npzFormat:
		err = r.readArrays(&s, source.Role, f)
	case tableFormat:
		err = r.readTable(ctx, &s, source.Role)
	case tsFormat:
		err = readTS(&s, source.Role)
	}
	if err != nil {
		return s, inFile(s.Path, err)
	}
	s.single = !slices.ContainsFunc(s.Items, func(item grid.Grid[T]) bool { return len(item.Data) > 1 })
	return s, r.prepare(&s, f)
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
	s.Opened = s.Files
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
		return fmt.Errorf("%s: the item has no label in %s, though others have: give it one, or use --labels none", s.Where(i), s.labelSource)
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

// readOne reads as one item a file that was to be a set, if it can be that too.
func (r *reader[T]) readOne(ctx context.Context, in input) (Set[T], bool) {
	info, err := os.Stat(in.Path)
	if err != nil || !info.Mode().IsRegular() || in.Role != AsSet || !in.isArray() && in.format != tableFormat {
		return Set[T]{}, false
	}
	one, err := r.readFile(ctx, Source{in.Path, AsItem}, in.format, nil)
	return one, err == nil
}
