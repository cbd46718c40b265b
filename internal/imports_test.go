package internal

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/internal/base/testkit"
)

const module = "github.com/simdist/simdist/"

// floors lists the module from the top, as docs/architecture.md does. An entry is a
// package with all below its folder. A package imports only its own entry and later floors.
var floors = [][]string{
	{"cmd", "bench", "fuzz", "gen"},
	{"internal/app"},
	{"gallery"},
	{"dataset", "tune"},
	{"model"},
	{"pairwise", "ridge", "matrixprofile"},
	{"tdml", "kdiff"},
	{"metric"},
	{"internal/engine"},
	{"conv"},
	{"internal/signal/circular"},
	{"fft"},
	{"grid"},
	{"internal/signal/pixel"},
	{"asm"},
	{"internal/base"},
}

// public lists the packages whose names are promised.
var public = slices.DeleteFunc(slices.Concat(floors[1:]...), func(entry string) bool { return strings.HasPrefix(entry, "internal/") })

// floorOf returns the floor and the entry of a package, or −1.
func floorOf(name string) (int, string) {
	for floor, entries := range floors {
		for _, entry := range entries {
			if name == entry || strings.HasPrefix(name, entry+"/") {
				return floor, entry
			}
		}
	}
	return -1, ""
}

// list runs go list at the module's root.
func list(t *testing.T, args ...string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs the go command")
	}
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
	cmd.Dir = testkit.Root(t)
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestImportsPointDown(t *testing.T) {
	for line := range strings.Lines(list(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...")) {
		paths := strings.Fields(line)
		if strings.HasSuffix(paths[0], "test") { // It serves tests, which may use any floor.
			continue
		}
		name := strings.TrimPrefix(paths[0], module)
		floor, entry := floorOf(name)
		if floor < 0 && name != "internal" {
			t.Errorf("%s is on no floor", name)
		}
		for _, path := range paths[1:] {
			if imported, ours := strings.CutPrefix(path, module); ours {
				if below, other := floorOf(imported); below <= floor && other != entry {
					t.Errorf("%s imports %s, which is not below it", name, imported)
				}
			}
		}
	}
}

func TestTheNumericPackagesAreLight(t *testing.T) {
	light := []string{module, "gonum.org/v1/gonum/", "golang.org/x/sys/"}
	for _, name := range public {
		if name == "dataset" || name == "gallery" { // They read files, and ask how much memory is left.
			continue
		}
		for path := range strings.FieldsSeq(list(t, "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", module+name)) {
			if !slices.ContainsFunc(light, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
				t.Errorf("%s imports %s; it may use only the standard library, x/sys and gonum", name, path)
			}
		}
	}
}
