package app

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/gallery"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/resume"
	"github.com/simdist/simdist/pairwise"
)

// JournalAfter is how long a search runs before it is worth a journal.
var JournalAfter = 300 * time.Millisecond

// Pair returns the distance between the items of a run that has two.
func (r *Run[T]) Pair(ctx context.Context) (d float64, err error) {
	a, b := r.Sets[0].Items[0], r.Sets[1].Items[0]
	if long, ok := r.Distance.(interface {
		DistanceContext(ctx context.Context, a, b grid.Grid[T]) (float64, error)
	}); ok {
		d, err = long.DistanceContext(ctx, a, b)
	} else {
		d, err = r.Distance.Distance(a, b)
	}
	return d, r.Annotate(err)
}

// Matrix returns the distances within the first set.
func (r *Run[T]) Matrix(ctx context.Context) (*mat.SymDense, error) {
	m, err := pairwise.Matrix(ctx, r.Distance, r.Sets[0].Items, pairwise.WithProgress(r.Progress("measuring")))
	return m, r.Annotate(err)
}

// WriteMatrix writes the distances within the only set, or between the two, to
// an .npy, and goes on from where an earlier run was stopped.
func (r *Run[T]) WriteMatrix(ctx context.Context, path string) error {
	job, err := r.job("measuring", r.Sets[0].Items, itemsOf(r.Sets[1:]))
	if err != nil {
		return err
	}
	return r.Annotate(job.Matrix(ctx, path))
}

// job returns the work of measuring from each of rows to each of columns.
func (r *Run[T]) job(title string, rows, columns []grid.Grid[T]) (resume.Job[T], error) {
	identity := sha256.New() // A model can be as large as its items.
	fmt.Fprintln(identity, Version())
	err := r.Result.Model.Write(identity)
	return resume.Job[T]{
		Distance: r.Distance, Rows: rows, Columns: columns,
		Identity: identity.Sum(nil), Progress: r.Progress(title), Note: r.Note,
	}, err
}

// SearchNeed is what it takes to hold k neighbours for each query.
func (r *Run[T]) SearchNeed(k int) Need {
	const each = 2 * 16 // bytes, in a list and in the journal that restores it
	queries := len(r.Last().Items)
	return Need{
		each * float64(queries) * float64(k), fmt.Sprintf("find %d neighbours for each of %d items", k, queries),
		"lower -k, or write all the distances with 'simdist matrix'",
	}
}

// Candidates cuts k down to the items that a search can find, with a note.
func (r *Run[T]) Candidates(k int) (int, error) {
	set, noun := r.Sets[0], "item"
	n := len(set.Items)
	if len(r.Sets) == 1 {
		n, noun = n-1, "other item"
	}
	if n == 0 {
		return 0, fmt.Errorf("%s has only one item, and so no neighbours: name a set of several", set.Path)
	}
	if k > n {
		r.Note("-k is %d, but %s has only %s", k, set.Path, Count(n, noun))
	}
	return min(k, n), nil
}

// Index returns the first set, ready for searching.
func (r *Run[T]) Index(ctx context.Context) (*pairwise.Index[T], error) {
	index, err := pairwise.NewIndex(ctx, r.Distance, r.Sets[0].Items, pairwise.WithSharedItems(), pairwise.WithProgress(r.Progress("preparing")))
	return index, r.Annotate(err)
}

// A Goal says which neighbours a search is after: the K nearest, those within a
// distance, or as many of those as K allows.
type Goal struct {
	K      int
	Within *float64
}

// Search finds neighbours in the first set for each item of the second, or in a
// run of one set for each of its items among the others. It hands the lists to
// emit in order, as they become known.
func (r *Run[T]) Search(ctx context.Context, goal Goal, emit func(first int, found [][]pairwise.Neighbor) error) error {
	var found [][]pairwise.Neighbor
	var err error
	switch {
	case len(r.Sets) == 2 && r.Gallery != nil:
		found, err = r.searchGallery(ctx, goal)
	case len(r.Sets) == 2 && goal.Within == nil:
		return r.searchResumably(ctx, goal.K, emit)
	default:
		found, err = r.searchIndex(ctx, goal)
	}
	if err != nil {
		return r.Annotate(err)
	}
	for i, list := range found {
		if goal.Within != nil && goal.K > 0 { // They were sought by their number.
			found[i] = slices.DeleteFunc(list, func(n pairwise.Neighbor) bool { return n.Distance > *goal.Within })
		}
	}
	return emit(0, found)
}

func (r *Run[T]) searchIndex(ctx context.Context, goal Goal) ([][]pairwise.Neighbor, error) {
	index, err := r.Index(ctx)
	if err != nil {
		return nil, err
	}
	progress := pairwise.WithProgress(r.Progress("searching"))
	switch {
	case len(r.Sets) == 1 && goal.K > 0:
		return index.NearestOthers(ctx, goal.K, progress)
	case len(r.Sets) == 1:
		return index.WithinOthers(ctx, *goal.Within, progress)
	case goal.K > 0:
		return index.NearestEach(ctx, r.Last().Items, goal.K, progress)
	}
	return index.WithinEach(ctx, r.Last().Items, *goal.Within, progress)
}

func (r *Run[T]) searchGallery(ctx context.Context, goal Goal) (found [][]pairwise.Neighbor, err error) {
	var matches [][]gallery.Match
	if r.report = r.Progress("searching"); goal.K > 0 {
		matches, err = r.Gallery.NearestEach(ctx, r.raw, goal.K)
	} else {
		matches, err = r.Gallery.WithinEach(ctx, r.raw, *goal.Within)
	}
	found = make([][]pairwise.Neighbor, len(matches))
	for q, list := range matches {
		for _, m := range list {
			found[q] = append(found[q], pairwise.Neighbor{Index: m.Index, Distance: m.Distance})
		}
	}
	return found, err
}

// searchResumably goes on from where an earlier run was stopped.
func (r *Run[T]) searchResumably(ctx context.Context, k int, emit func(first int, found [][]pairwise.Neighbor) error) error {
	job, err := r.job("searching", r.Last().Items, r.Sets[0].Items)
	if err != nil {
		return err
	}
	cache := resume.Cache{After: JournalAfter}
	if folder, err := os.UserCacheDir(); err == nil {
		cache.Folder = filepath.Join(folder, "simdist")
	}
	return r.Annotate(job.Nearest(ctx, cache, k, emit))
}
