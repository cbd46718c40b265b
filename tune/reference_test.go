package tune

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/ridge"
)

// This file does what the package does, slowly, from the definitions. It takes
// single distances from package model and the solver from package ridge, which
// have references of their own.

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

// plainSpacing is the median distance from a window of a series to its tenth
// nearest in the same series.
func plainSpacing(items []grid.Grid[float64], length int, znorm bool) float64 {
	var tenths []float64
	for _, item := range items {
		var windows [][]float64
		for start := range len(item.Data) - length + 1 {
			w := slices.Clone(item.Data[start:][:length])
			if mean, deviation := stat.PopMeanStdDev(w, nil); znorm {
				floats.AddConst(-mean, w)
				floats.Scale(1/deviation, w)
			}
			windows = append(windows, w)
		}
		for _, u := range windows {
			var distances []float64
			for _, v := range windows {
				distances = append(distances, floats.Distance(u, v, 2))
			}
			slices.Sort(distances)
			tenths = append(tenths, distances[10]) // the window itself comes first
		}
	}
	slices.Sort(tenths)
	return (tenths[(len(tenths)-1)/2] + tenths[len(tenths)/2]) / 2
}

// plainGrid lists the settings for series of 20 values.
func plainGrid(name string, items []grid.Grid[float64]) (settings []model.Parameters) {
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
			spacing := plainSpacing(items, window[0], znorm)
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

// plainOrder is negative if a is the better.
func plainOrder(a, b Score) int {
	if gain := a.LOO + a.MAP - b.LOO - b.MAP; math.Abs(gain) > 1e-9 {
		return cmp.Compare(0, gain)
	}
	return cmp.Compare(b.Margin, a.Margin)
}

func plainSearch(name string, settings []model.Parameters, items []grid.Grid[float64], labels []string) (best model.Parameters, top Score) {
	for _, p := range settings {
		s := plainScore(plainMatrix(model.Model{Metric: name, Parameters: p}, items), labels)
		if plainOrder(s, top) < 0 {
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

func plainRidgeErrors(t *testing.T, matrix [][]float64, labels []string, s split) (wrong int) {
	training := mat.NewSymDense(len(s.train), nil)
	for a, i := range s.train {
		for b, j := range s.train {
			training.SetSym(a, b, matrix[i][j])
		}
	}
	classifier := must(ridge.Fit(t.Context(), training, pick(labels, s.train), ridge.Options{}))
	for _, item := range s.test {
		if class, _, _ := classifier.Predict(pick(matrix[item], s.train)); class != labels[item] {
			wrong++
		}
	}
	return wrong
}

func plainMeanSquare(matrix [][]float64) float64 {
	all, n := slices.Concat(matrix...), len(matrix)
	return floats.Dot(all, all) / float64(n*(n-1))
}

// plainTerms weighs settings of MMD on the training items.
func plainTerms(settings []model.Parameters, train []grid.Grid[float64]) (p model.Parameters) {
	for _, s := range settings {
		mean := plainMeanSquare(plainMatrix(model.Model{Metric: "mmd", Parameters: s}, train))
		p.Terms = append(p.Terms, model.Term{Window: s.Window, ZNorm: *s.ZNorm, Bandwidth: *s.Bandwidth, Reach: s.Reach, Weight: 1 / mean / float64(len(settings))})
	}
	return p
}

func plainDefaultTerms(items []grid.Grid[float64]) model.Parameters {
	var settings []model.Parameters
	for bandwidths := range slices.Chunk(plainGrid("mmd", items), 6) {
		settings = append(settings, bandwidths[0])
	}
	return plainTerms(settings, items)
}

// plainTunedTerms takes the spacings from all the items, and the rest from the
// training items.
func plainTunedTerms(items, train []grid.Grid[float64], labels []string) model.Parameters {
	var best []model.Parameters
	for bandwidths := range slices.Chunk(plainGrid("mmd", items), 6) {
		var settings []model.Parameters
		for _, reach := range [][]int{nil, {15}, {5}, {2}, {1}} {
			for _, p := range bandwidths {
				p.Reach = reach
				settings = append(settings, p)
			}
		}
		p, _ := plainSearch("mmd", settings, train, labels)
		best = append(best, p)
	}
	score := func(p model.Parameters) Score {
		return plainScore(plainMatrix(model.Model{Metric: "mmd", Parameters: p}, train), labels)
	}
	slices.SortStableFunc(best, func(a, b model.Parameters) int { return plainOrder(score(a), score(b)) })
	return plainTerms(best[:4], train)
}

func nearScore(got, want Score) bool {
	return testkit.Near(got.LOO, want.LOO, 0, 1e-12) && testkit.Near(got.MAP, want.MAP, 0, 1e-12) &&
		testkit.Near(got.Margin, want.Margin, 1e-6, 0)
}
