package explain_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/app/explain"
	"github.com/simdist/simdist/internal/base/testkit"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/metric"
)

func TestDTWMatchesWhatItAlignsAndNoMore(t *testing.T) {
	a, b := make([]float64, 64), make([]float64, 64)
	for i := range a {
		a[i], b[i] = float64(i), float64(i)
	}
	b[21] += 8 // in the sixth piece of four steps
	d, err := metric.NewDTW[float64](metric.DTWOptions{Band: new(0)})
	if err != nil {
		t.Fatal(err)
	}
	account, err := explain.Of(t.Context(), d, grid.Series(a), grid.Series(b))
	piece := kdiff.Span{Start: []int{20}, End: []int{24}}
	if want := []explain.Part{{A: piece, B: piece, Score: 4}}; err != nil || account.Distance != 8 || !reflect.DeepEqual(account.Differences, want) {
		t.Errorf("got %v, %v and %v, want %v", account.Distance, account.Differences, err, want)
	}
	if len(account.Matches) != 4 || account.Matches[3].Score != 0 {
		t.Errorf("the matches are %v, want four pieces of 0", account.Matches)
	}
}

func TestUnrelatedItemsHaveNoMatch(t *testing.T) {
	rng := testkit.Rand(1)
	a, b := grid.Series(testkit.Normal[float64](rng, 1000)), grid.Series(testkit.Normal[float64](rng, 1000))
	dtw, _ := metric.NewDTW[float64](metric.DTWOptions{})
	imed, _ := metric.NewIMED[float64](metric.IMEDOptions{Sigma: []float64{8}})
	for _, d := range []metric.Distance[float64]{dtw, imed, metric.NewEuclidean[float64]()} {
		if account, err := explain.Of(t.Context(), d, a, b); err != nil || account.Matches != nil || len(account.Differences) != 4 {
			t.Errorf("%T matches %v, and differs in %v (%v)", d, account.Matches, account.Differences, err)
		}
	}
}

func TestALinearMetricFindsTheBlockThatDiffers(t *testing.T) {
	a, b := grid.New[float64]([]int{8, 12}, 2), grid.New[float64]([]int{8, 12}, 2)
	b.Data[(5*12+7)*2+1] = 6
	account, err := explain.Of(t.Context(), metric.NewEuclidean[float64](), a, b)
	block := kdiff.Span{Start: []int{4, 6}, End: []int{6, 9}}
	if want := []explain.Part{{A: block, B: block, Score: 6 / math.Sqrt(6)}}; err != nil || !reflect.DeepEqual(account.Differences, want) {
		t.Errorf("got %v and %v, want %v", account.Differences, err, want)
	}
	if len(account.Matches) != 4 || account.Matches[3].Score != 0 {
		t.Errorf("the matches are %v, want four blocks of 0", account.Matches)
	}
}
