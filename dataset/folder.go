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
	commonest := slices.MaxFunc([]format{pictureFormat, npyFormat, tableFormat, tsFormat}, func(a, b format) int { return counts[a] - counts[b] })
	f.skipped = f.remove(func(e entry) bool { return e.family() != commonest })
	if len(f.entries) == 0 {
		return nil, errors.New("the folder holds no pictures, .npy or .npz arrays, or .csv, .tsv or .txt tables")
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

func (r *reader[T]) readFolder(ctx context.Context, in input) (Set[T], error) {
	f := in.folder
	parts := make([]Set[T], len(f.entries))
	read := func(i int, room []T) (err error) {
		parts[i], err = r.readFile(ctx, Source{f.path(f.entries[i].name), AsItem}, f.entries[i].format, room)
		return err
	}
	// The first file alone, since the others may follow its layout.
	err := read(0, nil)
	if err == nil {
		// Runs of files keep the workers from faulting in the same pages.
		n := len(parts) - 1
		room, run := r.rooms(parts[0], n), 1+n/(4*par.Workers(r.Threads, n))
		err = par.For(ctx, r.Threads, (n+run-1)/run, func(worker, task int) error {
			for i := task * run; i < min((task+1)*run, n); i++ {
				if err := cmp.Or(ctx.Err(), read(i+1, room(worker, i))); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err == nil {
		err = sameDepth(parts)
	}
	if err != nil {
		return Set[T]{}, err
	}
	s := Set[T]{Path: in.Path, Bits: parts[0].Bits, single: parts[0].single, labelSource: "subfolders"}
	for i, part := range parts {
		name := f.entries[i].name
		s.Items, s.Files, s.Names = append(s.Items, part.Items[0]), append(s.Files, part.Path), append(s.Names, name)
		if part.Times != nil {
			s.Times = append(append(s.Times, make([]Times, len(parts)-len(s.Times))...)[:i], part.Times[0])[:len(parts)]
		}
		s.transparent = append(s.transparent, part.transparent...)
		if class, _, nested := strings.Cut(name, "/"); nested {
			s.Labels = append(s.Labels, norm.NFC.String(class)) // macOS decomposes accents
		}
	}
	s.Notes = mergeNotes(parts, func(part Set[T]) []string { return part.Notes })
	s.Warnings = mergeNotes(parts, func(part Set[T]) []string { return part.Warnings })
	if details := parts[0].details; details != nil {
		s.details = []string{"in " + s.Names[0] + ", " + strings.Join(details, ", ")}
	}
	if f.skipped != nil {
		s.details = append(s.details, "skipped "+andOthers(f.skipped))
	}
	if f.note != "" {
		s.notef("%s", f.note)
	}
	return s, nil
}
