package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/simdist/simdist/internal/atomicfile"
)

// A result is what a command prints: its fields under --json, else its text.
type result interface {
	// text may separate cells by tabs, which are then aligned.
	text(w io.Writer)
}

func (a *app) print(r result) error {
	out := bufio.NewWriter(a.stdout)
	if a.json {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(r); err != nil {
			return err
		}
		return out.Flush()
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	r.text(table)
	if err := table.Flush(); err != nil {
		return err
	}
	return out.Flush()
}

// row prints a line of a table. Names come from files, so a cell that could
// break the line or steer a terminal is quoted.
func row(w io.Writer, cells ...string) {
	for i, cell := range cells {
		if strings.ContainsFunc(cell, unicode.IsControl) {
			cells[i] = strconv.Quote(cell)
		}
	}
	fmt.Fprintln(w, strings.Join(cells, "\t"))
}

// reserve refuses, before any work is done, an output that is an input, is
// named twice or cannot be written. An empty path is no output.
func (a *app) reserve(paths ...string) error {
	for _, path := range paths {
		if path == "" {
			continue
		}
		if slices.Contains(a.outputs, filepath.Clean(path)) {
			return usagef("%s is named for two outputs: give each its own file", path)
		}
		if err := atomicfile.Check(path, a.inputs...); err != nil {
			return err
		}
		a.outputs = append(a.outputs, filepath.Clean(path))
	}
	return nil
}

// write makes a file that appears whole or not at all.
func (a *app) write(ctx context.Context, path string, content func(io.Writer) error) error {
	a.writing.Lock()
	defer a.writing.Unlock()
	return atomicfile.WriteContext(ctx, path, content)
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// fileOfType parses a path that must have one of the extensions.
func fileOfType(extensions ...string) func(string) (string, error) {
	return func(path string) (string, error) {
		if !slices.Contains(extensions, extension(path)) {
			return "", fmt.Errorf("the name must end in %s", enumerate(extensions, "or"))
		}
		return path, nil
	}
}

// exact prints the fewest digits that read back as v.
func exact(v float64) string { return strconv.FormatFloat(v, 'g', -1, 64) }

// short prints v for a table.
func short(v float64) string { return strconv.FormatFloat(v, 'g', 6, 64) }

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

// count returns "1 item" or "3 items".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// enumerate returns "a, b or c".
func enumerate(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

func join[E any](values []E, separator string, format func(E) string) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = format(v)
	}
	return strings.Join(texts, separator)
}

func shapeText(shape []int) string { return join(shape, "x", strconv.Itoa) }
