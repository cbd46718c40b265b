package dataset

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"

	"github.com/simdist/simdist/dataset/internal/cell"
	"github.com/simdist/simdist/dataset/internal/table"
	"github.com/simdist/simdist/dataset/internal/uea"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/limit"
)

// archiveName matches the names of the UCR archive, whose labels come first.
var archiveName = regexp.MustCompile(`_(TRAIN|TEST)(\.|$)`)

var decimalMarks = map[string]byte{"point": '.', ".": '.', "comma": ',', ",": ','}

func (r *reader[T]) readTable(ctx context.Context, s *Set[T], role Role) error {
	text, err := readText(s.Path)
	if err != nil {
		return err
	}
	o := table.Options{
		Columns: r.Columns, Missing: r.Missing, Labels: r.Labels, Items: r.Items, Header: r.Header, Time: r.Time, ID: r.ID,
		Decimal: decimalMarks[r.Decimal], Set: role != AsItem, Required: role == AsLabeledSet, First: r.first, Threads: r.Threads,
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

func readTS[T grid.Float](s *Set[T], role Role) error {
	text, err := readText(s.Path)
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

func readText(path string) (string, error) {
	data, err := readAll(path)
	if err != nil {
		return "", err
	}
	return cell.Text(data)
}

// readAll is os.ReadFile up to a limit, which a device might never reach.
func readAll(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // only read
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() > limit.File {
		return nil, fmt.Errorf("a file of %d bytes is above the limit of %d: save it as .npy", info.Size(), limit.File)
	}
	if info.Mode().IsRegular() {
		data, err := limit.Make[byte](int(info.Size()))
		if err == nil {
			_, err = io.ReadFull(f, data)
		}
		return data, err
	}
	data, err := io.ReadAll(io.LimitReader(f, limit.Stream+1))
	if len(data) > limit.Stream {
		return nil, fmt.Errorf("a pipe may hold at most %d bytes: save it to a file", limit.Stream)
	}
	return data, err
}
