package app

import (
	"fmt"
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/capacity"
	"github.com/simdist/simdist/model"
)

// A Need is memory that a command will take beside its items and its metric.
type Need struct {
	Bytes float64
	// For completes "cannot ...", and Cure says how to need less.
	For, Cure string
}

// Admit adds up what the costliest of the models and the command will need, and
// refuses a call that memory cannot hold with the cure of its largest part. It
// also tells the console what would make the models faster.
func (r *Run[T]) Admit(models []model.Model, needs ...Need) error {
	r.Shortcuts(r.shortcuts(models...)...)
	var own Need
	for _, m := range models {
		if bytes := r.footprint(m); bytes >= own.Bytes {
			own = Need{bytes, fmt.Sprintf("measure items of %s under %s", largest(itemsOf(r.Sets)).Describe(), m.Metric), Enumerate(r.smaller(m), "or") + " would need less"}
		}
	}
	return admit(append(needs, own)...)
}

// Copies is the need of a step, named by a verb, that takes so many times the
// run's values in double precision.
func (r *Run[T]) Copies(times float64, verb string) Need {
	items := itemsOf(r.Sets)
	return Need{times * 8 * values(items), verb + " items of " + largest(items).Describe(), Enumerate(r.smaller(r.asked), "or") + " would need less"}
}

func values[T grid.Float](items []grid.Grid[T]) (n float64) {
	for _, item := range items {
		n += float64(len(item.Data))
	}
	return n
}

func admit(needs ...Need) error {
	var sum float64
	var most Need
	for _, need := range needs {
		if sum += need.Bytes; need.Bytes >= most.Bytes {
			most = need
		}
	}
	if err := capacity.Memory(sum); err != nil {
		return fmt.Errorf("cannot %s: %w; %s", most.For, err, most.Cure)
	}
	return nil
}

func largest[T grid.Float](items []grid.Grid[T]) grid.Grid[T] {
	return slices.MaxFunc(items, func(a, b grid.Grid[T]) int { return len(a.Data) - len(b.Data) })
}

func (r *Run[T]) footprint(m model.Model) float64 { return 0 }

const windowCopies = 8
