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

func TestThePathCostsTheDTWDistance(t *testing.T) {
	rng := testkit.Rand(1)
	for trial := range 200 {
		n, m, channels := 1+rng.IntN(25), 1+rng.IntN(25), 1+rng.IntN(3)
		a := grid.Grid[float64]{Shape: []int{n}, Channels: channels, Data: testkit.Normal[float64](rng, n*channels)}
		b := grid.Grid[float64]{Shape: []int{m}, Channels: channels, Data: testkit.Normal[float64](rng, m*channels)}
		band := []*int{nil, new(0), new(3), new(math.MaxInt)}[trial%4]
		account, err := explain.Warped(t.Context(), a, b, band)
		if err != nil {
			t.Fatal(err)
		}
		sum, previous := 0.0, [2]int{-1, -1}
		for _, p := range account.Path {
			if i, j := p[0]-previous[0], p[1]-previous[1]; min(i, j) < 0 || max(i, j) != 1 {
				t.Fatalf("the path goes from %v to %v", previous, p)
			}
			for c := range channels {
				gap := a.Data[p[0]*channels+c] - b.Data[p[1]*channels+c]
				sum += gap * gap
			}
			previous = p
		}
		dtw, err := metric.NewDTW[float64](metric.DTWOptions{Band: band})
		if err != nil {
			t.Fatal(err)
		}
		want, err := dtw.Distance(a, b)
		if err != nil || previous != [2]int{n - 1, m - 1} || !testkit.Near(math.Sqrt(sum), want, 1e-12, 0) {
			t.Fatalf("trial %d: the path ends at %v and costs %v, want %v (%v)", trial, previous, math.Sqrt(sum), want, err)
		}
	}
}

func TestAnAlignmentCanBeTooLarge(t *testing.T) {
	long := grid.New[float32]([]int{30_000}, 1)
	if _, err := explain.Warped(t.Context(), long, long, nil); err == nil {
		t.Error("900 million pairs are accepted")
	}
	if account, err := explain.Warped(t.Context(), long, long, new(2)); err != nil || len(account.Path) != 30_000 {
		t.Errorf("with a band: a path of %d, and %v", len(account.Path), err)
	}
}

func TestFilteredFindsTheBlockThatDiffers(t *testing.T) {
	a, b := grid.New[float64]([]int{8, 12}, 2), grid.New[float64]([]int{8, 12}, 2)
	b.Data[(5*12+7)*2+1] = 6
	account, err := explain.Filtered(metric.NewEuclidean[float64](), a, b)
	block := explain.Span{Start: []int{4, 6}, End: []int{6, 9}}
	if want := []explain.Part{{A: block, B: block, Score: 6 / math.Sqrt(6)}}; err != nil || !reflect.DeepEqual(account.Differences, want) {
		t.Errorf("got %v and %v, want %v", account.Differences, err, want)
	}
	if len(account.Matches) != 4 || account.Matches[3].Score != 0 {
		t.Errorf("the matches are %v, want four blocks of 0", account.Matches)
	}
}

func TestWindowsFindsTheWindowThatDiffers(t *testing.T) {
	a, b := grid.Series([]float64{0, 0, 0, 3, 4, 0, 0}), grid.Series(make([]float64, 5))
	d, err := kdiff.NewMPdist[float64](kdiff.Options{Window: []int{2}})
	if err != nil {
		t.Fatal(err)
	}
	account, err := explain.Windows(t.Context(), d, a, b)
	want := []explain.Part{{A: explain.Span{Start: []int{3}, End: []int{5}}, Score: 5}}
	if err != nil || !reflect.DeepEqual(account.Differences, want) {
		t.Errorf("got %v and %v, want %v", account.Differences, err, want)
	}
}
