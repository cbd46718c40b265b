package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tdml"
)

// blame puts an error of the library in the user's terms: it names the file in
// place of an index, and adds the flag that helps. The call that failed took
// the sets as its arguments, in order.
func (s *setup[T]) blame(err error) error {
	arg := 0
	if item, ok := errors.AsType[*grid.ItemError](err); ok {
		arg = min(item.Arg, len(s.sets)-1)
	}
	return s.blameIn(s.fit.Model, err, s.sets[arg:])
}

// blameIn is blame for a call that took the items of sets as one list.
func (s *setup[T]) blameIn(m model.Model, err error, sets []dataset.Set[T]) error {
	if errors.Is(err, tdml.ErrClasses) {
		return fmt.Errorf("%s: %w", sets[0].Path, err)
	}
	item, ok := errors.AsType[*grid.ItemError](err)
	if !ok {
		return err
	}
	i := max(item.Index, 0)
	for len(sets) > 1 && i >= len(sets[0].Items) {
		i, sets = i-len(sets[0].Items), sets[1:]
	}
	err = fmt.Errorf("%s: %w", sets[0].Where(i), item.Err)
	if cure := s.cure(m, err, sets[0].Items[i]); cure != "" {
		return fmt.Errorf("%w\n%s", err, cure)
	}
	return err
}

func (s *setup[T]) cure(m model.Model, err error, item grid.Grid[T]) string {
	first, learned := s.sets[0].Items[0], learnedShape(m)
	switch {
	case errors.Is(err, grid.ErrMissing) && m.Uses("window"):
		return "A shorter --window may fit between the gaps."
	case errors.Is(err, grid.ErrMissing):
		return "Fill the gaps, or use --metric kdiff, mmd or mpdist, which leave them out."
	case !errors.Is(err, grid.ErrShape):
		return ""
	case s.modelPath != "" && learned != nil && !slices.Equal(learned, item.Shape):
		return fmt.Sprintf("The model %s was learned on items of %s: --resize %[2]s brings others to that shape.",
			s.modelPath, shapeText(learned))
	case item.NumChannels() != first.NumChannels():
		return "Use --gray to average the channels, --columns to pick them from a table, or --channels to mark them in an array."
	case len(item.Shape) != len(first.Shape):
		return "No metric compares items of different axes, nor can --resize: see --channels for arrays and --shape for tables."
	case m.Uses("window") && slices.Equal(item.Shape, first.Shape) || m.Uses("window") && len(item.Shape) == 1:
		return "Give a --window that fits in every item."
	case m.Uses("window"):
		return "Give a --window that fits in every item, or --resize them."
	case !slices.Equal(item.Shape, first.Shape):
		return fmt.Sprintf("Bring the items to one shape, as with --resize %s, or use --metric kdiff, mmd or mpdist, which take any sizes.",
			shapeText(first.Shape))
	}
	return ""
}

func learnedShape(m model.Model) []int {
	switch {
	case m.Spectrum != nil:
		return m.Spectrum.Shape
	case m.Projection != nil:
		return m.Projection.Shape
	}
	return nil
}
