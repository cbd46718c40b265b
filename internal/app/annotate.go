package app

import (
	"errors"
	"fmt"
	"slices"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/catalog"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tdml"
)

// Annotate puts an error of the library in the user's terms: it names the file in
// place of an index, and adds the flag that helps. The call that failed took
// the sets as its arguments, in order.
func (r *Run[T]) Annotate(err error) error {
	arg := 0
	if item, ok := errors.AsType[*grid.ItemError](err); ok {
		arg = min(item.Arg, len(r.Sets)-1)
	}
	return r.AnnotateIn(r.Result.Model, err, r.Sets[arg:])
}

// AnnotateIn is Annotate for a call that took the items of sets as one list.
func (r *Run[T]) AnnotateIn(m model.Model, err error, sets []dataset.Set[T]) error {
	if errors.Is(err, tdml.ErrClasses) {
		return fmt.Errorf("%s: %w", sets[0].Path, err)
	}
	item, ok := errors.AsType[*grid.ItemError](err)
	if !ok {
		return err
	}
	set, i := locate(sets, max(item.Index, 0))
	err = fmt.Errorf("%s: %w", set.Where(i), item.Err)
	if hint := r.hint(m, err, set.Items[i]); hint != "" {
		return fmt.Errorf("%w\n%s", err, hint)
	}
	return err
}

// locate finds an item of sets that were taken as one list.
func locate[T grid.Float](sets []dataset.Set[T], i int) (dataset.Set[T], int) {
	for len(sets) > 1 && i >= len(sets[0].Items) {
		i, sets = i-len(sets[0].Items), sets[1:]
	}
	return sets[0], i
}

// hint returns the flag that helps with an item that was refused, or "".
func (r *Run[T]) hint(m model.Model, err error, item grid.Grid[T]) string {
	first, learned, fixed := r.Sets[0].Items[0], learnedShape(m), r.fixedWindowsHint(m)
	windowed := "--metric kdiff, mmd or mpdist"
	if len(r.Sets[0].Items) >= catalog.Lookup("mkmmd").MinItems {
		windowed = "--metric mkmmd, kdiff, mmd or mpdist"
	}
	switch {
	case m.Metric == "": // find, which has no metric to change
		return layoutHint(item, first)
	case errors.Is(err, grid.ErrMissing) && fixed != "":
		return fixed
	case errors.Is(err, grid.ErrMissing) && m.Uses("terms"): // Not even its shortest window fits.
		return ""
	case errors.Is(err, grid.ErrMissing) && m.Uses("window"):
		return "A shorter --window may fit between the gaps."
	case errors.Is(err, grid.ErrMissing) && m.Uses("weights"):
		return "Fill the gaps, give those positions the weight 0 with --weights, or use " + windowed + ", which leave them out."
	case errors.Is(err, grid.ErrMissing):
		return "Fill the gaps, or use " + windowed + ", which leave them out."
	case !errors.Is(err, grid.ErrShape):
		return ""
	case r.ModelPath != "" && learned != nil && !slices.Equal(learned, item.Shape):
		return fmt.Sprintf("The metric of %s is for items of %s: --resize %[2]s brings others to that shape.",
			r.ModelPath, Shape(learned))
	case m.Parameters.Weights != nil && item.SameShape(first):
		return "The weights need a value for each position of an item: see --weights, --resize and --channels."
	case layoutHint(item, first) != "":
		return layoutHint(item, first)
	case fixed != "":
		return fixed
	case m.Uses("window") && slices.Equal(item.Shape, first.Shape) || m.Uses("window") && len(item.Shape) == 1:
		return "Give a --window that fits in every item."
	case m.Uses("window"):
		return "Give a --window that fits in every item, or --resize them."
	case !slices.Equal(item.Shape, first.Shape):
		return fmt.Sprintf("Bring the items to one shape, as with --resize %s, or use %s, which take any sizes.", Shape(first.Shape), windowed)
	}
	return ""
}

// fixedWindowsHint is for an item with no room for a window that --window cannot change.
func (r *Run[T]) fixedWindowsHint(m model.Model) string {
	switch {
	case m.Parameters.Terms != nil:
		return "mkmmd takes its windows from the training items: put one like this among them, or use --metric mmd with a shorter --window."
	case r.ModelPath != "" && m.Uses("window"):
		return fmt.Sprintf("The window of %s is fixed: make that file again with a shorter --window.", r.ModelPath)
	}
	return ""
}

// layoutHint is for items that differ in more than their lengths.
func layoutHint[T grid.Float](item, first grid.Grid[T]) string {
	switch {
	case item.NumChannels() != first.NumChannels():
		return "Use --gray to average the channels, --columns to pick them from a table, or --channels to mark them in an array."
	case len(item.Shape) != len(first.Shape):
		return "No metric compares items of different axes, nor can --resize: see --channels for arrays and --shape for tables."
	}
	return ""
}

func learnedShape(m model.Model) []int {
	switch {
	case m.Spectrum != nil:
		return m.Spectrum.Shape
	case m.Projection != nil:
		return m.Projection.Shape
	case m.Parameters.Weights != nil:
		return m.Parameters.Weights.Shape
	}
	return nil
}
