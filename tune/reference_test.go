package tune

import (
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/model"
)

// This file does what the package does, slowly, from the definitions.

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

// waves returns noisy series of three classes that no setting tells apart
// perfectly.
func waves(count, length int, seed uint64) (items []grid.Grid[float64], labels []string) {
	rng := testkit.Rand(seed)
	for i := range count {
		values, phase := testkit.Normal[float64](rng, length), rng.Float64()
		for t := range values {
			values[t] += math.Sin(0.3*float64(t*(1+i%3)) + phase)
		}
		items, labels = append(items, grid.Series(values)), append(labels, strconv.Itoa(i%3))
	}
	return items, labels
}

func plainMatrix(m model.Model, items []grid.Grid[float64]) [][]float64 {
	d := must(model.NewDistance[float64](m, 1))
	matrix := slices.Collect(slices.Chunk(make([]float64, len(items)*len(items)), len(items)))
	for i := range items {
		for j := range i {
			matrix[i][j] = must(d.Distance(items[i], items[j]))
			matrix[j][i] = matrix[i][j]
		}
	}
	return matrix
}

func plainScore(matrix [][]float64, labels []string) Score {
	var s Score
	scored, least, greatest := 0.0, math.Inf(1), 0.0
	for i, row := range matrix {
		var same, other []float64
		for j, d := range row {
			if labels[j] != labels[i] {
				other = append(other, d)
			} else if j != i {
				same = append(same, d)
			}
		}
		if same == nil {
			continue
		}
		scored++
		slices.Sort(same)
		if same[0] < slices.Min(other) {
			s.LOO++
		}
		for k, w := range same {
			ahead := slices.DeleteFunc(slices.Clone(other), func(d float64) bool { return d > w })
			s.MAP += float64(k+1) / float64(k+1+len(ahead)) / float64(len(same))
		}
		least, greatest = min(least, slices.Min(other)), max(greatest, slices.Max(same))
	}
	if least == 0 && greatest == 0 {
		least, greatest = 1, 1
	}
	return Score{s.LOO / scored, s.MAP / scored, min(2, least/greatest)}
}

// plainGrid lists the settings for series of 20 values.
func plainGrid(t *testing.T, name string, items []grid.Grid[float64]) (settings []model.Parameters) {
	switch name {
	case "imed":
		for _, sigma := range []float64{0.5, 0.75, 1, 1.5, 2, 3, 4} {
			settings = append(settings, model.Parameters{Sigma: []float64{sigma}})
		}
		return settings
	case "ged":
		for _, decay := range []float64{0.2, 0.4, 0.6, 0.8, 0.9} {
			settings = append(settings, model.Parameters{Decay: []float64{decay}})
		}
		return settings
	case "dtw":
		for _, band := range []int{0, 1, 2, 4, 20} {
			settings = append(settings, model.Parameters{Band: &band})
		}
		return settings
	}
	for _, znorm := range []bool{false, true} {
		for _, window := range [][]int{{3}, {5}, {10}} {
			spacing := must(kdiff.Spacing(t.Context(), items, kdiff.Options{Window: window, ZNorm: znorm}))
			for b, multiple := range []float64{0.5, 1, 2, 4, 8, 16} {
				for a, alpha := range []float64{0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 0.9} {
					if name == "kdiff" || name == "mmd" && a == 0 || name == "mpdist" && b == 0 {
						p := model.Parameters{ZNorm: &znorm, Window: window, Bandwidth: new(multiple * spacing), Alpha: &alpha, Witness: new("absolute")}
						settings = append(settings, p.For(name))
					}
				}
			}
		}
	}
	return settings
}

func plainSearch(name string, settings []model.Parameters, items []grid.Grid[float64], labels []string) (best model.Parameters, top Score) {
	for _, p := range settings {
		s := plainScore(plainMatrix(model.Model{Metric: name, Parameters: p}, items), labels)
		if gain := s.LOO + s.MAP - top.LOO - top.MAP; gain > 1e-9 || gain > -1e-9 && s.Margin > top.Margin {
			best, top = p, s
		}
	}
	return best, top
}

func plainErrors(matrix [][]float64, labels []string, s split) (wrong int) {
	for _, item := range s.test {
		if row := pick(matrix[item], s.train); labels[s.train[slices.Index(row, slices.Min(row))]] != labels[item] {
			wrong++
		}
	}
	return wrong
}

func nearScore(got, want Score) bool {
	return testkit.Near(got.LOO, want.LOO, 0, 1e-12) && testkit.Near(got.MAP, want.MAP, 0, 1e-12) &&
		testkit.Near(got.Margin, want.Margin, 1e-6, 0)
}
