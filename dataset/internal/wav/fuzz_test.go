package wav

import (
	"testing"

	"github.com/simdist/simdist/dataset/internal/seed"
)

func FuzzDecode(f *testing.F) {
	seed.Files(f, ".wav")
	f.Fuzz(func(t *testing.T, data []byte) {
		if g, _, err := Decode[float32](data); err == nil && (g.Validate() != nil || len(g.Data) > len(data)) {
			t.Fatalf("%d bytes give %s", len(data), g.Describe())
		}
	})
}
