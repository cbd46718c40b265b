package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
	"github.com/simdist/simdist/internal/base/par"
)

// A folder is the files of a set, in natural order.
type folder struct {
	root    string
	entries []entry
	skipped []string // visible files that are not items
	note    string
}

type entry struct {
	name   string // from the root, with slashes
	format format
}

// family returns the same value for formats that one folder may mix.
func (e entry) family() format {
	if e.format == npzFormat {
		return npyFormat
	}
	return e.format
}

func (e entry) nested() bool { return strings.Contains(e.name, "/") }

func listFolder(root string) (*folder, error) {
	f := &folder{root: root}
	if err := f.walk("", nil); err != nil {
		return nil, err
	}
	counts := map[format]int{}
	for _, e := range f.entries {
		counts[e.family()]++
	}
	commonest := slices.MaxFunc([]format{pictureFormat, npyFormat, soundFormat, tableFormat, tsFormat}, func(a, b format) int { return counts[a] - counts[b] })
	f.skipped = f.remove(func(e entry) bool { return e.family() != commonest })
	if len(f.entries) == 0 {
		for _, name := range f.skipped {
			if err := refuseForeign(name, nil); err != nil {
				return nil, fmt.Errorf("%s: %w", name, err)
			}
		}
		return nil, errors.New("the folder holds no pictures, .npy or .npz arrays, .wav sounds, or .csv, .tsv or .txt tables")
	}
	// Files beside the subfolders would have no label, so the fewer must go.
	nested := 0
	for _, e := range f.entries {
		if e.nested() {
			nested++
		}
	}
	labeled := 2*nested >= len(f.entries)
	if strays := f.remove(func(e entry) bool { return e.nested() != labeled }); strays != nil {
		f.note = fmt.Sprintf("skipped %s: items stand either all in subfolders, which label them, or all in the folder itself", andOthers(strays))
	}
	return f, nil
}

// remove takes out the entries that drop accepts, and returns their names.
func (f *folder) remove(drop func(entry) bool) (names []string) {
	f.entries = slices.DeleteFunc(f.entries, func(e entry) bool {
		if drop(e) {
			names = append(names, e.name)
		}
		return drop(e)
	})
	return names
}

// walk lists the files under dir. It follows links, but not round a loop.
func (f *folder) walk(dir string, parents []fs.FileInfo) error {
	self, err := os.Stat(f.path(dir))
	if err != nil || slices.ContainsFunc(parents, func(parent fs.FileInfo) bool { return os.SameFile(parent, self) }) {
		return err
	}
	children, err := os.ReadDir(f.path(dir))
	if err != nil {
		return err
	}
	slices.SortStableFunc(children, func(a, b fs.DirEntry) int { return naturalOrder(a.Name(), b.Name()) })
	for _, child := range children {
		name, mode := path.Join(dir, child.Name()), child.Type()
		if isHidden(child.Name()) {
			continue
		}
		if mode&fs.ModeSymlink != 0 {
			if target, err := os.Stat(f.path(name)); err == nil {
				mode = target.Mode()
			} else {
				mode = 0 // if it is named as an item, reading it will fail
			}
		}
		switch {
		case mode.IsDir():
			if err := f.walk(name, append(parents, self)); err != nil {
				return err
			}
		case mode.IsRegular() && !isDocument(child.Name()):
			f.entries = append(f.entries, entry{name, formatOf(f.path(name))})
		default:
			f.entries = append(f.entries, entry{name, unknownFormat})
		}
	}
	return nil
}

func (f *folder) path(name string) string { return filepath.Join(f.root, filepath.FromSlash(name)) }

// isHidden knows what operating systems and Office leave behind.
func isHidden(name string) bool {
	return name[0] == '.' || strings.HasPrefix(name, "~$") ||
		slices.Contains([]string{"__macosx", "__pycache__", "@eadir", "$recycle.bin", "thumbs.db", "desktop.ini"}, strings.ToLower(name))
}

// isDocument knows the text files that come with data and are not tables.
func isDocument(name string) bool {
	return slices.Contains([]string{"readme", "license", "licence", "copying", "notes", "citation"}, strings.TrimSuffix(strings.ToLower(name), ".txt"))
}

// naturalOrder compares names with runs of digits as numbers, and without regard
// to case, so that run2 comes before Run10.
func naturalOrder(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	for a != "" && b != "" {
		x, y := strings.TrimLeft(a, "0123456789"), strings.TrimLeft(b, "0123456789")
		order := cmp.Compare(a[0], b[0])
		if len(x) < len(a) && len(y) < len(b) {
			m, n := strings.TrimLeft(a[:len(a)-len(x)], "0"), strings.TrimLeft(b[:len(b)-len(y)], "0")
			order = cmp.Or(len(m)-len(n), strings.Compare(m, n))
		} else if x, y = a[1:], b[1:]; order != 0 && (a[0] == '.' || b[0] == '.') {
			return strings.Index(a[:1]+".", ".") - strings.Index(b[:1]+".", ".") // run.csv before run (2).csv
		}
		if order != 0 {
			return order
		}
		a, b = x, y
	}
	return len(a) - len(b)
}

// subfolders is the source of a folder's labels.
const subfolders = "subfolders"

func (r *reader[T]) readFolder(ctx context.Context, in input) (Set[T], error) {
	f := in.folder
	parts, bad := make([]Set[T], len(f.entries)), make([]error, len(f.entries))
	read := func(i int, room []T) (err error) {
		parts[i], err = r.readFile(ctx, Source{f.path(f.entries[i].name), AsItem}, f.entries[i].format, room)
		switch {
		case err == nil:
			if err = r.prepare(&parts[i], false); err == nil {
				if err = r.reserve(parts[i].bytes()); err != nil {
					err = fmt.Errorf("%s: %w of %d files is %w", f.root, errFolder, len(parts), err)
				}
			}
		case ctx.Err() != nil, errors.Is(err, limit.ErrMemory): // no fault of the file
		case r.SkipBad:
			bad[i], err = err, nil
		default:
			err = fmt.Errorf("%w; --skip-bad leaves out the files that cannot be read", err)
		}
		return cmp.Or(err, ctx.Err())
	}
	// The first good file alone, since the others follow its layout.
	done := 0
	for ; done == 0 || bad[done-1] != nil; done++ {
		if done == len(parts) {
			return Set[T]{}, fmt.Errorf("%s: none of its files can be read: %w", in.Path, bad[0])
		}
		if err := read(done, nil); err != nil {
			return Set[T]{}, err
		}
	}
	if err := r.planFolder(ctx, f, &parts[done-1], f.entries[done:]); err != nil {
		return Set[T]{}, err
	}
	// Runs of files keep the workers from faulting in the same pages.
	n := len(parts) - done
	room, run := rooms(&parts[done-1], n), 1+n/(4*par.Workers(r.Threads, n))
	err := par.For(ctx, r.Threads, (n+run-1)/run, func(_, task int) (err error) {
		for i := task * run; i < min((task+1)*run, n) && err == nil; i++ {
			err = read(done+i, room(i))
		}
		return err
	})
	if err != nil {
		return Set[T]{}, err
	}
	return joinFiles(f, parts, bad)
}

// joinFiles makes one set of the files of a folder that were read.
func joinFiles[T grid.Float](f *folder, all []Set[T], bad []error) (Set[T], error) {
	s, parts := Set[T]{Path: f.root, labelSource: subfolders}, all[:0]
	for i, part := range all {
		if s.Opened = append(s.Opened, part.Path); bad[i] != nil {
			s.Skipped, s.Notes = append(s.Skipped, bad[i]), append(s.Notes, "left out "+bad[i].Error())
			continue
		}
		name := f.entries[i].name
		parts, s.Items, s.Files, s.Names = append(parts, part), append(s.Items, part.Items[0]), append(s.Files, part.Path), append(s.Names, name)
		s.transparent = append(s.transparent, part.transparent...)
		if class, _, nested := strings.Cut(name, "/"); nested {
			s.Labels = append(s.Labels, norm.NFC.String(class)) // macOS decomposes accents
		}
	}
	if slices.ContainsFunc(parts, func(part Set[T]) bool { return part.Times != nil }) {
		s.Times = make([]Times, len(parts))
		for i, part := range parts {
			copy(s.Times[i:], part.Times)
		}
	}
	first := parts[0]
	s.format, s.Bits, s.rate, s.single, s.channels = first.format, first.Bits, first.rate, first.single, first.channels
	s.Notes = append(s.Notes, mergeNotes(parts, func(part Set[T]) []string { return part.Notes })...)
	s.Warnings = mergeNotes(parts, func(part Set[T]) []string { return part.Warnings })
	if len(first.details) > 0 {
		s.details = []string{"in " + s.Names[0] + ", " + strings.Join(first.details, ", ")}
	}
	if f.skipped != nil {
		s.details = append(s.details, "skipped "+andOthers(f.skipped))
	}
	if s.Skipped != nil {
		s.details = append(s.details, "left out "+count(len(s.Skipped), "file that cannot be read", "files that cannot be read"))
	}
	if f.note != "" {
		s.notef("%s", f.note)
	}
	return s, sameScales(parts)
}
