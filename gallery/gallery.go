// Package gallery keeps items together with all that it takes to search and
// classify by them: the model, the names and labels, the index and the
// classifier. A [Gallery] takes raw items and prepares them as its model says.
// It may start empty, grows and shrinks while it is searched, and is saved as
// one file.
package gallery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"unicode/utf8"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/engine/search"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/model"
)

// Options are the settings of a gallery. The first two are saved with it.
type Options struct {
	// Classifier is "nn" or "ridge". The default is "ridge" for mkmmd, unless
	// Neighbors is set, and otherwise "nn".
	Classifier string
	// Neighbors is how many of the nearest items vote in "nn"; 0 means 1.
	Neighbors int
	// Threads limits the cores of each call; 0 means GOMAXPROCS.
	Threads int
	// Progress, if not nil, is told how far each long step of a call is.
	Progress func(done, total int64)
}

// An Entry is an item with its name and its label. Names need not differ, and
// labels are needed only to classify.
type Entry[T grid.Float] struct {
	Item        grid.Grid[T]
	Name, Label string
}

// A Match is an item of the gallery, and its distance from a query.
type Match struct {
	// Index counts the items from 0, in the order in which they were added or
	// read. A removed item leaves a gap until the gallery is saved and opened.
	Index       int
	Name, Label string
	Distance    float64
}

// A Gallery is safe for concurrent use. Searches take no lock, and each sees the
// items as they were at one moment. Make one with [New] or [Open].
type Gallery[T grid.Float] struct {
	model    model.Model
	distance metric.Distance[T]
	options  Options

	current atomic.Pointer[snapshot[T]]

	writing sync.Mutex // held while the next snapshot is made; guards named
	named   map[string][]*record[T]

	saving sync.Mutex // guards files
	files  files[T]
}

// New returns an empty gallery. The model must be complete, as [model.Read] and
// tune.Fit return it; for imed, ged, ed and dtw the name alone will do.
func New[T grid.Float](m model.Model, o Options) (*Gallery[T], error) {
	distance, err := model.NewDistance[T](m, o.Threads)
	if err != nil {
		return nil, err
	}
	if o.Neighbors < 0 {
		return nil, fmt.Errorf("%d neighbours cannot vote: give 1 or more", o.Neighbors)
	}
	if o.Classifier, err = catalog.Lookup(m.Metric).ChooseClassifier(o.Classifier, o.Neighbors); err != nil {
		return nil, err
	}
	g := &Gallery[T]{model: m.WithDefaults(), distance: distance, options: o, named: map[string][]*record[T]{}}
	g.current.Store(new(snapshot[T]).next())
	return g, nil
}

var errZero = errors.New("the gallery is a zero value: make it with gallery.New or gallery.Open")

// Model returns the gallery's model, which must not be changed.
func (g *Gallery[T]) Model() model.Model { return g.model }

// Options returns the gallery's options, with the classifier that it uses.
func (g *Gallery[T]) Options() Options { return g.options }

// Len returns the number of items.
func (g *Gallery[T]) Len() int {
	if s := g.current.Load(); s != nil {
		return s.count
	}
	return 0
}

// Entries lists the items in order. They are prepared, and must not be changed.
func (g *Gallery[T]) Entries() (entries []Entry[T]) {
	if s := g.current.Load(); s != nil {
		for _, r := range s.records() {
			entries = append(entries, r.Entry)
		}
	}
	return entries
}

// Add adds copies of all the entries at once, or none of them. The cost does not
// grow with the gallery. A bad item is a [grid.ItemError] with its index.
func (g *Gallery[T]) Add(ctx context.Context, entries ...Entry[T]) error {
	items := make([]grid.Grid[T], len(entries))
	for i, e := range entries {
		if !utf8.ValidString(e.Name) || !utf8.ValidString(e.Label) {
			return &grid.ItemError{Index: i, Err: fmt.Errorf("its name %q or its label %q is not UTF-8: rename it", e.Name, e.Label)}
		}
		items[i] = e.Item
	}
	items, err := g.prepare(items, 0)
	if err != nil {
		return err
	}
	entries = slices.Clone(entries)
	for i, item := range items {
		if &item.Data[0] == &entries[i].Item.Data[0] { // The caller may fill its buffer again.
			item = grid.Convert[T](item)
		}
		entries[i].Item = item
	}
	_, err = g.insert(ctx, entries, nil)
	return err
}

// Remove removes every item that has one of the names, and returns how many there
// were. On average the cost does not grow with the gallery.
func (g *Gallery[T]) Remove(names ...string) int {
	g.writing.Lock()
	defer g.writing.Unlock()
	var records []*record[T]
	for _, name := range names {
		records = append(records, g.named[name]...)
		delete(g.named, name)
	}
	return g.remove(records)
}

// Nearest returns the k items nearest to query, or all if there are fewer, in
// ascending distance. Of two equally near, the one added first comes first.
func (g *Gallery[T]) Nearest(ctx context.Context, query grid.Grid[T], k int) ([]Match, error) {
	return only(g.NearestEach(ctx, []grid.Grid[T]{query}, k))
}

// NearestEach is [Gallery.Nearest] for many queries, which it serves faster.
func (g *Gallery[T]) NearestEach(ctx context.Context, queries []grid.Grid[T], k int) ([][]Match, error) {
	if k < 1 {
		return nil, fmt.Errorf("k is %d: it must be 1 or more", k)
	}
	return g.find(ctx, g.current.Load(), queries, search.Nearest(k))
}

// Within returns the items at most radius from query, in ascending distance.
func (g *Gallery[T]) Within(ctx context.Context, query grid.Grid[T], radius float64) ([]Match, error) {
	return only(g.WithinEach(ctx, []grid.Grid[T]{query}, radius))
}

// WithinEach is [Gallery.Within] for many queries, which it serves faster.
func (g *Gallery[T]) WithinEach(ctx context.Context, queries []grid.Grid[T], radius float64) ([][]Match, error) {
	if !(radius >= 0) {
		return nil, fmt.Errorf("the radius is %v: it must be 0 or more", radius)
	}
	return g.find(ctx, g.current.Load(), queries, search.Within(radius))
}

func only(matches [][]Match, err error) ([]Match, error) {
	if err != nil {
		return nil, err
	}
	return matches[0], nil
}

func (g *Gallery[T]) find(ctx context.Context, s *snapshot[T], queries []grid.Grid[T], goal search.Goal) ([][]Match, error) {
	queries, err := g.prepare(queries, 1)
	if err != nil {
		return nil, err
	}
	found, err := search.Find(ctx, s.parts(s.runs), queries, goal, g.searching())
	if err != nil {
		return nil, err
	}
	matches := make([][]Match, len(found))
	for q, neighbors := range found {
		for _, n := range neighbors {
			r := s.record(n.Index)
			matches[q] = append(matches[q], Match{r.index, r.Name, r.Label, n.Distance})
		}
	}
	return matches, nil
}

// prepare returns raw items as the metric is to see them. As in package pairwise,
// an error calls the gallery's items argument 0, and queries argument 1.
func (g *Gallery[T]) prepare(items []grid.Grid[T], arg int) ([]grid.Grid[T], error) {
	if g.distance == nil {
		return nil, errZero
	}
	prepared, err := model.Prepare(g.model.Preparation, items)
	if refused, ok := errors.AsType[*grid.ItemError](err); ok {
		refused.Arg = arg
	}
	return prepared, err
}

func (g *Gallery[T]) searching() search.Options {
	return search.Options{Threads: g.options.Threads, Progress: g.options.Progress}
}
