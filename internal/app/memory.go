package app

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/capacity"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/model"
)

// A Need is memory that a command will take beside its items and its metric.
type Need struct {
	Bytes float64
	// For completes "cannot ...", and Cure says how to need less.
	For, Cure string
}

// checkMemory is a variable so that tests can stand in a small machine.
var checkMemory = capacity.Memory

// Admit adds up what the costliest of the models and the command will need, and
// refuses a call that memory cannot hold, with the cure of its largest part. It
// also tells the console what would make the models faster.
func (r *Run[T]) Admit(models []model.Model, needs ...Need) error {
	r.Shortcuts(r.shortcuts(models...)...)
	var own Need
	for _, m := range models {
		if need := r.needOf(max(r.fitting(m), r.measuring(m)), m, "apply "+m.Metric+" to"); need.Bytes >= own.Bytes {
			own = need
		}
	}
	return admit(append(needs, own)...)
}

func admit(needs ...Need) error {
	var sum float64
	var most Need
	for _, need := range needs {
		if sum += need.Bytes; need.Bytes >= most.Bytes {
			most = need
		}
	}
	if err := checkMemory(sum); err != nil {
		return fmt.Errorf("cannot %s: %w; %s", most.For, err, most.Cure)
	}
	return nil
}

// Copies is the need of a step, named by a verb, that takes so many times the
// memory of the run's items.
func (r *Run[T]) Copies(times float64, verb string) Need {
	all, _ := total(itemsOf(r.Sets), size)
	return r.needOf(times*all, r.asked, verb)
}

func (r *Run[T]) needOf(bytes float64, m model.Model, verb string) Need {
	items := itemsOf(r.Sets)
	need := Need{bytes, verb + " " + Count(len(items), "item"), Enumerate(append(r.smaller(m), "fewer items"), "or") + " would need less"}
	if len(items) > 0 {
		need.For += " of " + slices.MaxFunc(items, func(a, b grid.Grid[T]) int { return len(a.Data) - len(b.Data) }).Describe()
	}
	return need
}

// The factors below are peaks of resident memory, measured with the collector
// running often, and rounded up.

// fitting returns the bytes that completing m takes beside the items.
func (r *Run[T]) fitting(m model.Model) float64 {
	training := itemsOf(r.Sets[:r.training])
	all, largest := total(training, size)
	n, double := float64(len(training)), 8/float64(num.SizeOf[T]())
	switch {
	case m.Untrained() && m.Metric == "xnz":
		// The centred items, the basis in three forms, and the eigenproblems.
		return double*(all+3*largest*float64(len(Classes(r.Sets[0].Labels)))) + 6*8*n*n
	case m.Untrained():
		return 8 * double * largest * float64(runtime.GOMAXPROCS(0)) // spectra and their sums
	case r.searches(m):
		const sample = 256 // the most items that a search scores
		return 4 * min(all, sample*largest)
	}
	return 0
}

// measuring returns the bytes that m takes to measure the items: their scaled
// copies, what it keeps of each, and each thread's room to work in.
func (r *Run[T]) measuring(m model.Model) (bytes float64) {
	items, kind := itemsOf(r.Sets), catalog.Lookup(m.Metric)
	all, largest := total(items, size)
	if m.Preparation.Scale && r.prepared < len(r.Sets) {
		bytes = all
	}
	kept, threads := all, float64(min(runtime.GOMAXPROCS(0), len(items)))
	if r.Distance != nil && engine.Of(r.Distance).Footprint != nil {
		kept, largest = total(items, engine.Of(r.Distance).Footprint)
	}
	switch {
	case r.onePair && kind.Linear && !kind.Learned:
		return bytes + largest // It filters the difference as it goes.
	case r.Tiled:
		const budget = 256e6 // of pairwise.Tiles
		kept = min(kept, budget)
	}
	return bytes + kept + threads*largest
}

func size[T grid.Float](item grid.Grid[T]) float64 {
	return float64(len(item.Data)) * float64(num.SizeOf[T]())
}

func total[T grid.Float](items []grid.Grid[T], of func(grid.Grid[T]) float64) (sum, largest float64) {
	for _, item := range items {
		bytes := of(item)
		sum, largest = sum+bytes, max(largest, bytes)
	}
	return sum, largest
}
