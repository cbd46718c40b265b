package gallery

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/ridge"
)

type (
	item  = grid.Grid[float64]
	entry = Entry[float64]
)

var (
	euclidean = model.Model{Metric: "ed"}
	mmd       = model.Model{Metric: "mmd", Parameters: model.Parameters{Window: []int{4}, Bandwidth: new(1.5)}}
)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wave returns entry i of a set of three classes.
func wave(i, length int) entry {
	values := make([]float64, length)
	for p := range values {
		values[p] = float64((p*(i%3+1)+i/3)%7) / 4
	}
	return entry{grid.Series(values), fmt.Sprint("wave ", i), string(rune('a' + i%3))}
}

// waves returns the entries from first up to end, of several lengths if ragged.
func waves(first, end int, ragged bool) (entries []entry) {
	for i := first; i < end; i++ {
		length := 24
		if ragged {
			length += i % 5
		}
		entries = append(entries, wave(i, length))
	}
	return entries
}

func filled(t testing.TB, m model.Model, o Options, entries ...entry) *Gallery[float64] {
	t.Helper()
	g := must(New[float64](m, o))
	check(t, g.Add(t.Context(), entries...))
	return g
}

func names(g *Gallery[float64]) (names []string) {
	for _, e := range g.Entries() {
		names = append(names, e.Name)
	}
	return names
}

// ranked is the search by brute force. An entry with no item has been removed.
func ranked(d metric.Distance[float64], entries []entry, query item) (all []Match) {
	for i, e := range entries {
		if e.Item.Data != nil {
			all = append(all, Match{i, e.Name, e.Label, must(d.Distance(query, e.Item))})
		}
	}
	slices.SortStableFunc(all, func(a, b Match) int { return cmp.Compare(a.Distance, b.Distance) })
	return all
}

func sameMatches(t *testing.T, got, want []Match) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g, w Match) bool {
		near := testkit.Near(g.Distance, w.Distance, 1e-9, 1e-6)
		g.Distance = w.Distance
		return near && g == w
	}) {
		t.Fatalf("got  %v\nwant %v", got, want)
	}
}

func TestAnyChangesLeaveTheSearchExact(t *testing.T) {
	for _, m := range []model.Model{euclidean, {Metric: "imed"}, {Metric: "dtw"}, mmd} {
		t.Run(m.Metric, func(t *testing.T) {
			rng, g, d := testkit.Rand(1), filled(t, m, Options{}), must(model.NewDistance[float64](m, 1))
			noise := func() item { return grid.Series(testkit.Normal[float64](rng, 12)) }
			pool := []item{noise(), noise()} // which are added often, and tie
			var entries []entry
			for range 120 {
				if rng.IntN(3) > 0 {
					before := len(entries)
					for range 1 + rng.IntN(4) {
						entries = append(entries, entry{append(pool, noise(), noise())[rng.IntN(4)], fmt.Sprint(rng.IntN(12)), "x"})
					}
					check(t, g.Add(t.Context(), entries[before:]...))
				} else {
					name, want := fmt.Sprint(rng.IntN(12)), 0
					for i, e := range entries {
						if e.Name == name {
							entries[i], want = entry{}, want+1
						}
					}
					if got := g.Remove(name, name); got != want {
						t.Fatalf("removed %d, want %d", got, want)
					}
				}
				query := noise()
				want := ranked(d, entries, query)
				sameMatches(t, must(g.Nearest(t.Context(), query, 5)), want[:min(5, len(want))])
				sameMatches(t, must(g.Within(t.Context(), query, math.Inf(1))), want)
				if g.Len() != len(want) {
					t.Fatalf("Len is %d, want %d", g.Len(), len(want))
				}
			}
		})
	}
}

func TestItemsAndQueriesAreRaw(t *testing.T) {
	m := model.Model{Metric: "ed", Preparation: model.Preparation{Resize: []int{2}, Scale: true, Deviations: []float64{2}}}
	g := filled(t, m, Options{}, entry{Item: grid.Series([]float64{5, 7, 8, 8})})
	sameMatches(t, must(g.Nearest(t.Context(), grid.Series(make([]float64, 6)), 1)), []Match{{Distance: 5}}) // (6, 8) / 2

	buffer := []float64{3, 4}
	g = filled(t, euclidean, Options{}, entry{Item: grid.Series(buffer)})
	clear(buffer)
	sameMatches(t, must(g.Nearest(t.Context(), grid.Series(buffer), 1)), []Match{{Distance: 5}})
}

func TestABadItemAddsNothing(t *testing.T) {
	scaled := func(fullScale float64) entry {
		e := wave(0, 24)
		e.Item.FullScale = fullScale
		return e
	}
	g := filled(t, euclidean, Options{}, scaled(0))
	check(t, g.Add(t.Context(), scaled(255)))
	gap := wave(1, 24)
	gap.Item.Data[3] = math.NaN()
	for want, bad := range map[string]entry{"shape": wave(1, 25), "missing": gap, "65535": scaled(65535), "UTF-8": {Name: "\xff"}, "no axes": {}} {
		err := g.Add(t.Context(), wave(2, 24), bad)
		if refused, ok := errors.AsType[*grid.ItemError](err); !ok || refused.Index != 1 || !strings.Contains(err.Error(), want) || g.Len() != 2 {
			t.Errorf("got %v and %d items, want %q", err, g.Len(), want)
		}
	}
	g.Remove("wave 0")
	check(t, g.Add(t.Context(), wave(1, 25))) // An emptied gallery takes any shape.
}

func TestTheZeroValueNamesItsConstructor(t *testing.T) {
	var g Gallery[float64]
	_, nearestErr := g.Nearest(t.Context(), wave(0, 9).Item, 1)
	_, classifyErr := g.Classify(t.Context())
	for _, err := range []error{nearestErr, classifyErr, g.Add(t.Context(), wave(0, 9)), g.Save(t.Context(), "unused"), g.Write(t.Context(), nil)} {
		if err == nil || !strings.Contains(err.Error(), "gallery.New") {
			t.Errorf("got %v", err)
		}
	}
	if g.Len() != 0 || g.Remove("a") != 0 || g.Entries() != nil {
		t.Error("it is not empty")
	}
}

func TestTheNearestVote(t *testing.T) {
	at := func(x float64, label string) entry { return entry{grid.Series([]float64{x}), label, label} }
	g := filled(t, euclidean, Options{Neighbors: 3})
	if _, err := g.Classify(t.Context(), at(0, "").Item); err == nil || !strings.Contains(err.Error(), "empty") {
		t.Errorf("an empty gallery gave %v", err)
	}
	check(t, g.Add(t.Context(), at(1, "near"), at(2, "common"), at(3, "common"), at(9, "far"), at(8, "")))
	if _, err := g.Classify(t.Context(), at(0, "").Item); err == nil || !strings.Contains(err.Error(), "item 4") {
		t.Errorf("an item with no label gave %v", err)
	}
	g.Remove("")
	c := must(g.Classify(t.Context(), at(0, "").Item))
	if got := fmt.Sprintf("%v %v %.2f", c.Predictions, c.Classes, c.Scores); got != "[common] [common far near] [[0.67 0.00 0.33]]" {
		t.Error(got)
	}
}

// ridgeScores classifies by MMD without a gallery.
func ridgeScores(t *testing.T, entries []entry, query item) []float64 {
	d := must(kdiff.NewMMD[float64](kdiff.Options{Window: []int{4}, Bandwidth: 1.5}))
	within, across, labels := mat.NewSymDense(len(entries), nil), []float64{}, []string{}
	for i, e := range entries {
		across, labels = append(across, must(d.Distance(query, e.Item))), append(labels, e.Label)
		for j := range i {
			within.SetSym(i, j, must(d.Distance(e.Item, entries[j].Item)))
		}
	}
	_, scores, err := must(ridge.Fit(t.Context(), within, labels, ridge.Options{})).Predict(across)
	check(t, err)
	return scores
}

func sameScores(t *testing.T, g *Gallery[float64], entries []entry) {
	t.Helper()
	query := wave(40, 30).Item
	got, want := must(g.Classify(t.Context(), query)).Scores[0], ridgeScores(t, entries, query)
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return testkit.Near(a, b, 0, 1e-6) }) {
		t.Errorf("the scores are %v, want %v", got, want)
	}
}

func TestRidgeFollowsTheChanges(t *testing.T) {
	entries := waves(0, 14, true)
	g := filled(t, mmd, Options{Classifier: "ridge"}, entries[:9]...)
	sameScores(t, g, entries[:9])
	check(t, g.Add(t.Context(), entries[9:]...))
	sameScores(t, g, entries)
	g.Remove(entries[0].Name)
	sameScores(t, g, entries[1:])
	if _, err := New[float64](model.Model{Metric: "dtw"}, Options{Classifier: "ridge"}); err == nil {
		t.Error("ridge is accepted with dtw")
	}
}

// The writers add and remove items in pairs, so a search must never see half of one.
func TestEachSearchSeesOneState(t *testing.T) {
	g, path := filled(t, euclidean, Options{}, waves(0, 2, false)...), t.TempDir()+"/g"
	var writers, readers sync.WaitGroup
	for w := range 2 {
		writers.Go(func() {
			for i := range 150 {
				pair := waves(i, i+2, false)
				pair[0].Name, pair[1].Name = fmt.Sprint(w, i), fmt.Sprint(w, i)
				if err := g.Add(t.Context(), pair...); err != nil {
					t.Error(err)
				}
				g.Remove(fmt.Sprint(w, i-5))
				if i%50 == 0 {
					if err := g.Save(t.Context(), path); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	done := make(chan struct{})
	for range 2 {
		readers.Go(func() {
			for query := wave(0, 24).Item; ; {
				seen := map[string]int{}
				for _, m := range must(g.Within(t.Context(), query, 1e9)) {
					seen[m.Name]++
				}
				for name, n := range seen {
					if n != 2 && !strings.HasPrefix(name, "wave") {
						t.Errorf("a search saw %d of the pair %q", n, name)
					}
				}
				must(g.Classify(t.Context(), query))
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}
	writers.Wait()
	close(done)
	readers.Wait()
	if g.Len() != 22 {
		t.Errorf("%d items are left, want 22", g.Len())
	}
}

func TestSegmentsStayFewAndRemovedItemsGo(t *testing.T) {
	g := filled(t, euclidean, Options{})
	for i := range 1000 {
		check(t, g.Add(t.Context(), wave(i, 8)))
	}
	if runs := len(g.current.Load().runs); runs != 6 { // 1000 is 1111101000 in binary.
		t.Errorf("there are %d segments", runs)
	}
	for i := range 990 {
		g.Remove(wave(i, 8).Name)
	}
	held := 0
	for _, run := range g.current.Load().runs {
		held += len(run.records)
	}
	if held >= 20 {
		t.Errorf("%d items are held for 10", held)
	}
}

// BenchmarkChange adds an item and removes one, in galleries of several sizes.
func BenchmarkChange(b *testing.B) {
	for _, n := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			entries := make([]entry, n)
			for i := range entries {
				entries[i] = wave(i, 256)
			}
			g := filled(b, model.Model{Metric: "imed"}, Options{Threads: 1}, entries...)
			for i := 0; b.Loop(); i++ {
				g.Remove(entries[i%n].Name)
				check(b, g.Add(b.Context(), entries[i%n]))
			}
		})
	}
}
