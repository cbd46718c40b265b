// Package dataset reads items and labelled sets from the files that people have,
// and writes results back.
//
// It reads pictures (PNG, JPEG, GIF, BMP, TIFF, WebP, Netpbm), NumPy arrays (.npy,
// .npz), sound (.wav), tables (.csv, .tsv, .txt), the .ts files of the UEA archive,
// and folders of these. Each [Set] says in one line what the file was taken for.
// Where a file could mean two things, an error or a note names
// the place and the flag of the simdist command that settles it; [Options] has
// a field of the same name for each flag.
//
// The rules for each format, and the limits on size, are at
// https://github.com/simdist/simdist/blob/main/docs/formats.md.
package dataset

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// Options say what files leave open, and how items are prepared. The zero value
// takes each file for what it looks like. Shape, Channels, Gray and Resize apply
// in that order.
type Options struct {
	// Channels is "first" or "last" if that axis of an array's items, or of
	// Shape, counts channels.
	Channels string
	// Gray replaces the channels of each item by their mean.
	Gray bool
	// Resize gives every item this shape, by exact area means.
	Resize []int
	// Shape folds the values of each item of a table or an array, row by row.
	Shape []int
	// Columns picks the values of a table, by heading or by number from 1.
	Columns []string
	// Labels is "first", "last", "none", or the heading or number of the column
	// that holds a table's labels.
	Labels string
	// Items is "rows" or "columns": what the items of a table are in a set.
	Items string
	// Decimal is "point" or "comma" (or "." or ","): a table's decimal mark.
	Decimal string
	// Header is "yes" or "no": whether a table's first full row names its columns.
	Header string
	// Time is the heading or number of a table's time column, or "none".
	Time string
	// ID is the heading or number of the column that names a table's items, or
	// "none". The rows that share a name are the steps of one item.
	ID string
	// Missing lists further marks of a missing value, such as "***" or "-999". Numbers
	// apply to every kind of file, and words to tables.
	Missing []string
	// SkipBad leaves out the files of a folder that cannot be read.
	SkipBad bool
	// Progress, if not nil, is told how many bytes of all the sources have been
	// read. One goroutine calls it at a time.
	Progress func(done, total int64)
	// Threads limits the goroutines that read; 0 means GOMAXPROCS.
	Threads int
}

// Validate returns an error if the options are wrong whatever the files hold.
// [Read] calls it.
func (o Options) Validate() error {
	for _, err := range []error{
		oneOf("--channels", o.Channels, "first", "last"),
		oneOf("--items", o.Items, "rows", "columns"),
		oneOf("--decimal", o.Decimal, "point", "comma", ".", ","),
		oneOf("--header", o.Header, "yes", "no"),
		checkShape("--resize", o.Resize),
		checkShape("--shape", o.Shape),
	} {
		if err != nil {
			return err
		}
	}
	for i, name := range o.Columns {
		if number, err := strconv.Atoi(name); strings.TrimSpace(name) == "" || err == nil && number < 0 {
			return fmt.Errorf("--columns takes headings or numbers from 1, not %q", name)
		}
		if slices.Contains(o.Columns[:i], name) {
			return fmt.Errorf("--columns names %q twice", name)
		}
	}
	if o.Channels != "" && len(o.Shape) == 1 {
		return errors.New("--channels needs a --shape with an axis beside that of the channels")
	}
	return nil
}

func oneOf(flag, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return fmt.Errorf("%s must be %s or %s, not %q", flag, allowed[0], allowed[1], value)
}

func checkShape(flag string, shape []int) error {
	if len(shape) > 0 && slices.Min(shape) < 1 {
		return fmt.Errorf("%s needs lengths of 1 or more, not %s", flag, describe(shape))
	}
	if _, err := limit.Count("an item", limit.Item, shape...); err != nil {
		return fmt.Errorf("%s %s: %w", flag, describe(shape), err)
	}
	return nil
}

func describe(shape []int) string { return grid.Grid[float64]{Shape: shape}.Describe() }

// A Role is what a caller wants of a file.
type Role int

// The roles. One file may serve in several: an array of 40x28x28 is a volume as
// an item, and 40 pictures as a set.
const (
	AsItem       Role = iota // one item
	AsSet                    // a collection, with labels if it shows that it has them
	AsLabeledSet             // a collection that must have labels
)

// A Source is a file or a folder, and what it is read as.
type Source struct {
	// Path may pick one array of an archive, as "sets.npz:x_train" does.
	Path string
	Role Role
}

// A Set is what one [Source] holds. An item is a set of one.
type Set[T grid.Float] struct {
	// Path is that of the source.
	Path string
	// Items holds at least one item, with NaN or ±Inf for a missing value. Items
	// may share their Shape, and lie side by side in one array.
	Items []grid.Grid[T]
	// Labels has the class of each item, or is nil. A number in a file is spelled
	// in its shortest form.
	Labels []string
	// Names has a short name for each item: its file within the folder, its
	// identifier or heading in the table, or else as in "train.npz[3]".
	Names []string
	// Times has the times of each item's steps, or is nil if no item has any.
	Times []Times
	// Files has the file of each item of a folder, or else the one file.
	Files []string
	// Opened lists every file that was opened, whether or not it gave an item.
	// No output should replace one of them.
	Opened []string
	// Skipped has the error of each file that [Options.SkipBad] left out.
	Skipped []error
	// Bits is the depth of the pictures, 8 or 16. It is 0 for other kinds of
	// file, and for a TIFF of floats, signed integers or more bits.
	Bits int
	// Summary says what the source was taken for, as in "30 series of 128
	// values, 3 classes from column 1; skipped column 'date'".
	Summary string
	// Notes tell how the files were read where they left room for doubt. Each
	// names its file.
	Notes []string
	// Warnings tell, in the same form, of data that may make distances mislead,
	// such as uneven time steps.
	Warnings []string

	format      format
	rate        int     // of sound, in samples a second
	decoding    float64 // the bytes that a picture took for a moment
	kept        float64 // the bytes of a table that its times hold on to
	lines       []int   // of the items, in a text file
	labelSource string
	single      bool // in the file, each item was a single value
	channels    int  // of the first item, in the file
	details     []string
	transparent []string // the pictures that were laid over white
}

// Times are the times of the steps of a series, from the time column of a table.
// The zero value stands for a series that has none.
type Times struct {
	// Name is the heading of the column.
	Name string
	// Values has the time of each step, or NaN where it is not known.
	Values []float64
	// Dated is true if Values are seconds since 1970 in UTC, as for [time.Unix].
	Dated bool

	text func(step int) string
}

// Text returns the time of a step as the file has it, or "" if it has none.
func (t Times) Text(step int) string {
	if t.text == nil || step < 0 || step >= len(t.Values) {
		return ""
	}
	return t.text(step)
}

// Where returns the file of item i and its place in it, as in "train.csv, line 7".
// It suits the index of a [grid.ItemError].
func (s Set[T]) Where(i int) string {
	switch {
	case len(s.Files) == len(s.Items) && s.Files[0] != File(s.Path):
		return s.Files[i]
	case len(s.Items) == 1:
		return s.Path
	case s.lines != nil:
		return fmt.Sprintf("%s, line %d", s.Path, s.lines[i])
	case i < len(s.Names) && s.Names[i] != numberedName(s.Path, i):
		return fmt.Sprintf("%s, item %s", s.Path, cell.Quote(s.Names[i]))
	}
	return fmt.Sprintf("%s, item %d", s.Path, i)
}

func (s *Set[T]) notef(format string, args ...any) {
	s.Notes = append(s.Notes, s.Path+": "+fmt.Sprintf(format, args...))
}
