package main

import (
	"bufio"
	"bytes"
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

	"github.com/simdist/simdist/internal/app"
)

// A result is what a command prints: its fields under --json, else its text.
type result interface {
	// text may separate cells by tabs, which are then aligned.
	text(w io.Writer)
}

func (a *program) print(r result) error {
	a.session.Done()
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
func row(w io.Writer, cells ...string) { fmt.Fprintln(w, app.Join(cells, "\t", printable)) }

// printable quotes a name from a file that could break a line or steer a terminal.
func printable(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) || !utf8.ValidString(name) {
		return strconv.Quote(name)
	}
	return name
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

// fileOfType parses a path that must have one of the extensions.
func fileOfType(extensions ...string) func(string) (string, error) {
	return func(path string) (string, error) {
		if !slices.Contains(extensions, extension(path)) {
			return "", fmt.Errorf("the name must end in %s", app.Enumerate(extensions, "or"))
		}
		return path, nil
	}
}

// short prints v for a table.
func short(v float64) string { return strconv.FormatFloat(v, 'g', 6, 64) }

// rough prints v for a picture.
func rough(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64)
	return short(rounded)
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
