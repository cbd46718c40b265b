package dataset

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/dataset/internal/table"
	"github.com/simdist/simdist/dataset/internal/uea"
	"github.com/simdist/simdist/grid"
)

// archiveName matches the names of the UCR archive, whose labels come first.
var archiveName = regexp.MustCompile(`_(TRAIN|TEST)(\.|$)`)

var decimalMarks = map[string]byte{"point": '.', ".": '.', "comma": ',', ",": ','}

func (r *reader[T]) readTable(ctx context.Context, s *Set[T], role Role, f *file, data []byte) error {
	text, err := cell.Text(data)
	if err != nil {
		return err
	}
	o := table.Options{
		Columns: r.Columns, Missing: r.Missing, Labels: r.Labels, Items: r.Items, Header: r.Header, Time: r.Time, ID: r.ID,
		Decimal: decimalMarks[r.Decimal], Set: role != AsItem, Required: role == AsLabeledSet, First: r.first, Threads: r.Threads,
		Progress: func(bytes int) { f.advance(int64(bytes)) },
	}
	if name := archiveName.FindStringSubmatch(filepath.Base(s.Path)); name != nil {
		o.Archive = name[1]
	}
	if r.Shape != nil {
		o.Fold = positions(r.Shape)
	}
	t, err := table.Decide(ctx, text, o)
	if err != nil {
		return err
	}
	result, err := table.Parse[T](t)
	if err != nil {
		return err
	}
	for _, times := range result.Times {
		s.Times = append(s.Times, Times{times.Name, times.Values, times.Dated, times.Text})
		s.kept = float64(len(text) + 8*len(times.Values))
	}
	if r.first == nil {
		r.first = result.Layout
	}
	s.Items, s.Labels, s.Names, s.lines = result.Items, result.Labels, result.Names, result.Lines
	s.labelSource, s.details = result.LabelSource, result.Details
	for _, note := range result.Notes {
		s.notef("%s", note)
	}
	if result.Warning != "" {
		s.Warnings = []string{s.Path + ": " + result.Warning}
	}
	return nil
}

func readTS[T grid.Float](s *Set[T], role Role, data []byte) error {
	text, err := cell.Text(data)
	if err != nil {
		return err
	}
	f, err := uea.Parse[T](text)
	if err != nil {
		return err
	}
	if role == AsItem && len(f.Items) > 1 {
		return fmt.Errorf("the file is a set of %d series, and one item is needed here", len(f.Items))
	}
	s.Items, s.Labels, s.lines, s.labelSource = f.Items, f.Labels, f.Lines, "the last field"
	return nil
}
