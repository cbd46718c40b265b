package main

import (
	"errors"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"gonum.org/v1/gonum/floats"
)

func TestAlgorithmsAgreeInPairs(t *testing.T) {
	shape := []int{6, 9}
	all, err := algorithms[float64](shape[0], shape[1])
	if err != nil {
		t.Fatal(err)
	}
	image := grid.Grid[float64]{Shape: shape, Data: testkit.Normal[float64](testkit.Rand(1), 54)}
	var results [len(all)]grid.Grid[float64]
	for a, transform := range all {
		results[a] = grid.New[float64](shape, 1)
		if err := transform(results[a], image); err != nil {
			t.Fatal(err)
		}
	}
	for a := 0; a < len(all); a += 2 {
		if floats.Norm(results[a].Data, 2) == 0 || !floats.EqualApprox(results[a].Data, results[a+1].Data, 1e-12) {
			t.Errorf("Algorithms %d and %d differ", a+1, a+2)
		}
	}
}

func TestFigureHasTheFiltersSpectrum(t *testing.T) {
	s, err := circular("", 1, func(k float64) float64 { return 1 - 0.75*math.Abs(k) })
	if err != nil {
		t.Fatal(err)
	}
	for k, got := range s.Weights.Data[:period] {
		if want := 1.5 * (1 + 0.5*math.Cos(2*math.Pi*float64(k)/period)); !testkit.Near(got, want, 1e-12, 0) {
			t.Errorf("weight %d is %v, want %v", k, got, want)
		}
	}
}

// Each person is a wave of its own under faint noise, so none can be mistaken.
func TestFacesTakeAFolder(t *testing.T) {
	folder, rng := t.TempDir(), testkit.Rand(1)
	for i := range 9 {
		person := filepath.Join(folder, strconv.Itoa(i%3))
		picture := []byte("P5 30 40 255\n")
		for k := range 30 * 40 {
			picture = append(picture, byte(120+100*math.Sin(float64(k/30*(1+i%3))/5)+4*rng.Float64()))
		}
		if err := errors.Join(os.MkdirAll(person, 0o700), os.WriteFile(filepath.Join(person, strconv.Itoa(i)+".pgm"), picture, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := (lab{out: &out, data: t.TempDir(), yale: folder, splits: 2}).faces(t.Context()); err != nil {
		t.Fatal(err)
	}
	if want := "| Yale |" + strings.Repeat(" 100.0 ± 0.0 |", 5) + "\n"; !strings.Contains(out.String(), want) {
		t.Errorf("no row %q in:\n%s", want, &out)
	}
}

func TestFiltersPrintThePapersTemplate(t *testing.T) {
	var out strings.Builder
	l := lab{out: &out, images: t.TempDir()}
	if err := l.run(t.Context(), []string{"filters"}); err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(out.String(), "0.0029 0.1198 0.3046 0.1198 0.0029") {
		t.Errorf("no middle row of the paper's table in:\n%s", &out)
	}
	if _, err := os.Stat(filepath.Join(l.images, "image-filters.png")); err != nil {
		t.Error(err)
	}
	if err := (lab{out: io.Discard}).run(t.Context(), []string{"figure"}); err == nil {
		t.Error("an unknown experiment was run")
	}
}
