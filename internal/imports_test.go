package internal

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/internal/base/testkit"
)

const module = "github.com/simdist/simdist/"

// layers lists the public packages from the top. A package imports only those
// of later layers.
var layers = [][]string{
	{"dataset"}, {"tune"}, {"model"}, {"pairwise"}, {"tdml", "kdiff"}, {"metric"}, {"conv"}, {"fft"}, {"grid"}, {"asm"},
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
	light := []string{module, "gonum.org/v1/gonum/", "github.com/klauspost/cpuid/", "golang.org/x/sys/"}
	for depth, layer := range layers {
		for _, name := range layer {
			out := list(t, "-deps", "-f", "{{if and .DepOnly (not .Standard)}}{{.ImportPath}}{{end}}", module+name)
			for path := range strings.FieldsSeq(out) {
				if slices.Contains(slices.Concat(layers[:depth+1]...), strings.TrimPrefix(path, module)) {
					t.Errorf("%s imports %s, which is not below it", name, path)
				}
				if depth > 0 && !slices.ContainsFunc(light, func(prefix string) bool { return strings.HasPrefix(path, prefix) }) {
					t.Errorf("%s imports %s; it may use only the standard library, cpuid and gonum", name, path)
				}
			}
		}
	}
}
