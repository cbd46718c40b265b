package main

import (
	"bufio"
	"bytes"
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
	"unicode/utf8"

	"github.com/simdist/simdist/internal/base/atomicfile"
)

// A result is what a command prints: its fields under --json, else its text.
type result interface {
	// text may separate cells by tabs, which are then aligned.
	text(w io.Writer)
}

func (a *app) print(r result) error {
	if a.json {
		text, err := marshal(r)
		if err == nil {
			_, err = a.stdout.Write(append(text, '\n'))
		}
		return err
	}
	out := bufio.NewWriter(a.stdout)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	r.text(table)
	if err := table.Flush(); err != nil {
		return err
	}
	return out.Flush()
}

// marshal is [json.Marshal] that leaves <, > and & in names as they are.
func marshal(v any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(text.Bytes()), err
}

// row prints a line of a table.
func row(w io.Writer, cells ...string) { fmt.Fprintln(w, join(cells, "\t", printable)) }

// printable quotes a name from a file that could break a line or steer a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) || !utf8.ValidString(name) {
		return strconv.Quote(name)
	}
	return name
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
		if folder := atomicfile.Holder(path, a.inputs...); folder != "" {
			a.warn("%s will lie in the input folder %s, where a later run may read it as items", path, folder)
		}
		a.outputs = append(a.outputs, filepath.Clean(path))
	}
	return nil
}

// write makes a file that appears whole or not at all.
func (a *app) write(ctx context.Context, path string, content func(io.Writer) error) error {
	a.writing.Lock()
	defer a.writing.Unlock()
	return atomicfile.Write(ctx, path, content)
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
