// Package markdown prints the tables that the experiments hand to the docs.
package markdown

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// Table starts a table under a title. All columns but the first are aligned to
// the right.
func Table(w io.Writer, title string, headings ...string) {
	fmt.Fprintf(w, "\n%s\n\n", title)
	Row(w, headings[0], headings[1:]...)
	Row(w, "---", slices.Repeat([]string{"---:"}, len(headings)-1)...)
}

// Row adds a row to a table.
func Row(w io.Writer, name string, cells ...string) {
	fmt.Fprintf(w, "| %s | %s |\n", name, strings.Join(cells, " | "))
}
