// Package seed gives the fuzz targets of the binary formats their first inputs.
package seed

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/simdist/simdist/internal/base/testkit"
)

// Files adds the files in dataset/testdata that have one of the extensions.
func Files(f *testing.F, extensions ...string) {
	for _, extension := range extensions {
		paths, _ := filepath.Glob(filepath.Join(testkit.Root(f), "dataset", "testdata", "*", "*"+extension))
		if len(paths) == 0 {
			f.Fatalf("no seeds end in %s", extension)
		}
		for _, path := range paths {
			data, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(data)
		}
	}
}
