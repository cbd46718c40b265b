package tdml_test

import (
	"path/filepath"
	"testing"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/tdml"
)

// The files in testdata are synthetic, and the values expected of them were
// worked out by brute force, outside this module.

func read(t *testing.T, name string, role dataset.Role) dataset.Set[float64] {
	t.Helper()
	return must(dataset.Read[float64](t.Context(), dataset.Options{}, dataset.Source{Path: filepath.Join("testdata", name), Role: role}))[0]
}

func fixture(t *testing.T, name string) (set dataset.Set[float64], a, b grid.Grid[float64]) {
	t.Helper()
	return read(t, name+".npz", dataset.AsLabeledSet), read(t, name+"_a.npy", dataset.AsItem).Items[0], read(t, name+"_b.npy", dataset.AsItem).Items[0]
}

func TestKnownDistances(t *testing.T) {
	testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
		for _, c := range []struct {
			name    string
			options tdml.Options
			want    float64
		}{
			{"29", tdml.Options{}, 7.128335133142743},
			{"8x16", tdml.Options{}, 13.222267063662276},
			{"7x11", tdml.Options{}, 9.92360412452246},
			{"6x30", tdml.Options{}, 18.1391327447437},
			{"3x5x4", tdml.Options{}, 15.36287437017695},
			{"3x5x4", tdml.Options{Rule: tdml.Ratio}, 14.990482686042348},
			{"3x5x4", tdml.Options{Shrink: new(2.0)}, 15.32997306176006},
		} {
			set, a, b := fixture(t, c.name)
			m := must(tdml.New[float64](must(tdml.Learn(t.Context(), set.Items, set.Labels, c.options))))
			closeTo(t, c.name, []float64{must(m.Distance(a, b))}, []float64{c.want}, 1e-12)
		}
	})
}

func TestKnownTransformAndXNZ(t *testing.T) {
	set, a, b := fixture(t, "3x5x4")
	m := must(tdml.New[float64](must(tdml.Learn(t.Context(), set.Items, set.Labels, tdml.Options{}))))
	closeTo(t, "transform", must(m.Transform(nil, a)).Data, read(t, "transformed.npy", dataset.AsItem).Items[0].Data, 1e-12)

	xnz := must(tdml.NewXNZ[float64](must(tdml.LearnXNZ(t.Context(), set.Items, set.Labels, tdml.XNZOptions{}))))
	closeTo(t, "xnz", []float64{must(xnz.Distance(a, b))}, []float64{1.4242623132034624}, 1e-9)
}
