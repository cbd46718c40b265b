// Opening and saving. Writers of one file take turns under a lock, and each first
// takes in what the others have saved, by a three-way merge.

package gallery

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/atomicfile"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/engine/npy"
)

// files is what a gallery remembers of the files that it has read and written.
type files[T grid.Float] struct {
	seen map[string]digest // by real path, as the gallery last left it
	home string            // the first of them, the only one that is merged with
	base []*record[T]      // the items in home, when it was last seen
}

type digest [sha256.Size]byte

func (f *files[T]) remember(path string, d digest, records []*record[T]) {
	if f.seen == nil {
		f.seen, f.home = map[string]digest{}, path
	}
	if f.seen[path] = d; path == f.home {
		f.base = records
	}
}

// A file is an open gallery file.
type file struct {
	*os.File
	archive *npy.Archive
	size    int64
	real    string // its absolute path, without links
	digest  digest // of its members' sizes and checksums
}

// withFile calls use with the file at path, and names that in an error.
func withFile(path string, use func(file) error) (err error) {
	var f file
	if f.File, err = os.Open(path); err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // only read
	if err = f.list(); err == nil {
		err = use(f)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (f *file) list() error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if f.real, err = filepath.Abs(f.Name()); err == nil {
		f.real, err = filepath.EvalSymlinks(f.real)
	}
	if err != nil {
		return err
	}
	f.size = info.Size()
	if f.archive, err = npy.OpenArchive(f, f.size); err != nil {
		return damaged(cmp.Or(errors.Unwrap(err), err))
	}
	hash := sha256.New()
	for _, member := range f.archive.File {
		fmt.Fprintln(hash, member.Name, member.UncompressedSize64, member.CRC32)
	}
	f.digest = digest(hash.Sum(nil))
	return nil
}

// Open reads a gallery that was saved in the precision T, or returns
// [ErrPrecision]. It does not repeat the costly work: the kernel sums of each item,
// and the ridge classifier. If o sets Classifier or Neighbors, they replace the file's.
func Open[T grid.Float](ctx context.Context, path string, o Options) (g *Gallery[T], err error) {
	err = withFile(path, func(f file) error {
		c, err := read[T](f.archive, f.size)
		if err != nil {
			return err
		}
		if o.Neighbors == 0 && cmp.Or(o.Classifier, c.classifier) == c.classifier {
			o.Classifier, o.Neighbors = c.classifier, c.neighbors
		}
		if g, err = New[T](c.model, o); err != nil {
			return err
		}
		records, err := g.insert(ctx, c.entries, c.sums)
		if err != nil {
			return err
		}
		g.current.Load().learned.ridge = c.ridge
		g.files.remember(f.real, f.digest, records)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return g, nil
}

// Write writes the gallery's file to w. It first fits the ridge classifier, if the
// gallery uses one, so that those who open the file need not.
func (g *Gallery[T]) Write(ctx context.Context, w io.Writer) error {
	s := g.current.Load()
	if s == nil {
		return errZero
	}
	return g.write(ctx, s, w)
}

func (g *Gallery[T]) write(ctx context.Context, s *snapshot[T], w io.Writer) error {
	c := contents[T]{model: g.model, classifier: g.options.Classifier, neighbors: g.options.Neighbors}
	for _, run := range s.runs {
		for i, r := range run.records {
			if !s.holds(r) {
				continue
			}
			c.entries = append(c.entries, r.Entry)
			if sums := run.Saved(i); sums != nil {
				c.sums = append(c.sums, sums)
			}
		}
	}
	if _, err := s.classes(); err == nil && c.classifier == catalog.Ridge {
		c.ridge, _ = g.fitRidge(ctx, s) // The items are saved even without it, and Classify will say why.
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return c.write(w)
}

// Save writes the gallery to path, whole or not at all. Searches and changes may go
// on meanwhile.
//
// Save never drops an item that another writer has saved. If path is the file that
// the gallery was opened from, or first saved to, the gallery takes in the
// additions and removals made there since. Any other file that it did not write
// itself is refused with [fs.ErrExist].
func (g *Gallery[T]) Save(ctx context.Context, path string) error {
	if g.distance == nil {
		return errZero
	}
	g.saving.Lock()
	defer g.saving.Unlock()
	unlock, err := atomicfile.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	err = withFile(path, func(f file) error {
		switch seen, ok := g.files.seen[f.real]; {
		case ok && seen == f.digest:
			return nil
		case f.real == g.files.home:
			return g.takeIn(ctx, f)
		}
		return fmt.Errorf("%w, with items that would be lost: open it and add to that, or remove it first", fs.ErrExist)
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot save over %w", err)
	}
	s := g.current.Load()
	if err := atomicfile.Write(ctx, path, func(w io.Writer) error { return g.write(ctx, s, w) }); err != nil {
		return err
	}
	return withFile(path, func(f file) error {
		g.files.remember(f.real, f.digest, s.records())
		return nil
	})
}

// takeIn makes the changes that lead from g.files.base to the items of f. Items
// are told apart by their contents, and equal ones are counted.
func (g *Gallery[T]) takeIn(ctx context.Context, f file) error {
	theirs, err := read[T](f.archive, f.size)
	if err != nil {
		return err
	}
	var ourModel, theirModel bytes.Buffer
	if err := errors.Join(g.model.Write(&ourModel), theirs.model.Write(&theirModel)); err != nil {
		return err
	}
	if !bytes.Equal(ourModel.Bytes(), theirModel.Bytes()) {
		return fmt.Errorf("%w, and has been replaced by a gallery of another model: save to another file", fs.ErrExist)
	}

	unmatched := map[digest][]*record[T]{}
	for _, r := range g.files.base {
		d := r.digest()
		unmatched[d] = append(unmatched[d], r)
	}
	var kept []*record[T]
	var added contents[T]
	for i, e := range theirs.entries {
		if d := e.digest(); len(unmatched[d]) > 0 {
			kept, unmatched[d] = append(kept, unmatched[d][0]), unmatched[d][1:]
			continue
		}
		e.Item = grid.Convert[T](e.Item) // so that it does not keep all of their values alive
		added.entries = append(added.entries, e)
		if theirs.sums != nil {
			added.sums = append(added.sums, theirs.sums[i])
		}
	}
	records, err := g.insert(ctx, added.entries, added.sums)
	if err != nil {
		return err
	}
	g.files.remember(f.real, f.digest, append(kept, records...))

	g.writing.Lock()
	defer g.writing.Unlock()
	var removed []*record[T]
	for _, records := range unmatched {
		for _, r := range records {
			if at := slices.Index(g.named[r.Name], r); at >= 0 { // unless we have removed it too
				g.named[r.Name] = slices.Delete(g.named[r.Name], at, at+1)
				removed = append(removed, r)
			}
		}
	}
	g.remove(removed)
	return nil
}

func (e Entry[T]) digest() digest {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %s", e.Name, e.Label, e.Item.Describe())
	_ = npy.WriteValues(hash, e.Item.Data) // A hash takes all.
	return digest(hash.Sum(nil))
}
