// Package energy is the two-sample permutation test of the energy distance
// (Székely and Rizzo, "Testing for Equal Distributions in High Dimension", 2004).
//
// Let z mark with ones the items that an assignment gives to the smaller set, and
// D be the upper triangle of the distances. The sum within that set is zᵀDz, and
// with the items' total distances that gives the other two sums. So each block of D
// is multiplied by the matrix of all the assignments, and then forgotten.
package energy

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/internal/engine/schedule"
)

// A Result is a pairwise.TestResult.
type Result struct {
	Statistic, P float64
	Permuted     []float64
}

const (
	// blockEntries makes blocks of about 512 by 512. Preparing their items is then
	// a few percent of their cost.
	blockEntries = 3 << 17
	// stripPanels is how many panels of assignments stay in L2.
	stripPanels = 4
	// maxBits bounds the memory of the assignments and their sums, at 2 GB.
	maxBits = 1 << 34
)

// Test compares a with b.
func Test[T grid.Float](ctx context.Context, d engine.Distance[T], a, b []grid.Grid[T], permutations int, seed uint64, o engine.Options) (Result, error) {
	if len(a) < 2 || len(b) < 2 {
		return Result{}, fmt.Errorf("the sets have %d and %d items: each needs at least 2", len(a), len(b))
	}
	n := len(a) + len(b)
	if most := maxBits / int64(n+3*64); permutations < 1 || int64(permutations) > most {
		return Result{}, fmt.Errorf("there are %d permutations: with %d items, ask for 1 to %d", permutations, n, most)
	}
	t := newTest(len(a), len(b), permutations, seed)
	job := schedule.Job[T]{Distance: d, Rows: slices.Concat(a, b), Symmetric: true, Options: o}
	err := job.Blocks(ctx, blockEntries, func(r schedule.Region, block []float64) error { return t.add(ctx, r, block, o.Threads) })
	if item, ok := errors.AsType[*grid.ItemError](err); ok && item.Index >= len(a) {
		item.Arg, item.Index = 1, item.Index-len(a)
	}
	if err != nil {
		return Result{}, err
	}
	return t.result()
}

// A test gathers the sums of the observed assignment, which is number 0, and of
// the random ones.
type test struct {
	set          isa.Set
	small, large int
	words        int
	members      []uint64  // a bit for each item, in so many words for each assignment
	within       []float64 // zᵀDz for each assignment
	totals       []float64 // each item's distance to all
}

func newTest(a, b, permutations int, seed uint64) *test {
	n := a + b
	t := &test{set: isa.Selected(), small: min(a, b), large: max(a, b), words: num.CeilDiv(n, 64)}
	t.members, t.within, t.totals = make([]uint64, (permutations+1)*t.words), make([]float64, permutations+1), make([]float64, n)
	mark := func(p, i int) { t.members[p*t.words+i/64] |= 1 << (i % 64) }
	for i := range t.small {
		if a <= b {
			mark(0, i)
		} else {
			mark(0, a+i)
		}
	}
	// Floyd's algorithm draws each subset with the same chance.
	rng := rand.New(rand.NewPCG(seed, 0))
	for p := 1; p <= permutations; p++ {
		for last := t.large; last < n; last++ {
			i := rng.IntN(last + 1)
			if t.z(p, i) != 0 {
				i = last
			}
			mark(p, i)
		}
	}
	return t
}

// z returns 1 if assignment p gives item i to the smaller set, and else 0.
func (t *test) z(p, i int) float64 { return float64(int(t.members[p*t.words+i>>6] >> (i & 63) & 1)) }

// expand stores the z of some items as a panel, with a vector for each of w
// assignments from first on.
func (t *test) expand(panel []float64, items engine.Span, first, w int) {
	clear(panel)
	for p := first; p < min(first+w, len(t.within)); p++ {
		for word := items.Start / 64; word*64 < items.End; word++ {
			for set := t.members[p*t.words+word]; set != 0; set &= set - 1 {
				if i := word*64 + bits.TrailingZeros64(set); items.Start <= i && i < items.End {
					panel[(i-items.Start)*w+p-first] = 1
				}
			}
		}
	}
}

// add takes in a block of D. Every sum is taken in one order, whatever the threads.
func (t *test) add(ctx context.Context, r schedule.Region, block []float64, threads int) error {
	w, height, width := asm.PanelWidth[float64](t.set), r.Rows.Len(), r.Columns.Len()
	columns := scratch.Get[float64](num.RoundUp(width, w) * height) // the block's, in panels
	defer columns.Release()
	clear(columns.Data[width/w*w*height:])
	for i := range height {
		row, sum := block[i*width:][:width], 0.0
		for j, d := range row {
			sum += d
			t.totals[r.Columns.Start+j] += d
		}
		t.totals[r.Rows.Start+i] += sum
		for j := 0; j < width; j += w {
			copy(columns.Data[j*height+i*w:][:w], row[j:])
		}
	}
	// A task holds a few panels of assignments in L2, and streams the block past them.
	return par.For(ctx, threads, num.CeilDiv(len(t.within), stripPanels*w), func(_, task int) error {
		some := engine.NthSpan(task, stripPanels*w, len(t.within))
		padded := num.RoundUp(some.Len(), w)
		memory := scratch.Get[float64](padded*(height+width) + w*w)
		defer memory.Release()
		left, right, products := memory.Data, memory.Data[padded*height:], memory.Data[padded*(height+width):]
		for p := 0; p < padded; p += w {
			t.expand(left[p*height:][:w*height], r.Rows, some.Start+p, w)
			t.expand(right[p*width:][:w*width], r.Columns, some.Start+p, w)
		}
		var sums [stripPanels * 24]float64 // for the widest panels
		for j := 0; j < width; j += w {
			for p := 0; p < padded; p += w {
				clear(products)
				asm.PanelProduct(t.set, products, columns.Data[j*height:][:w*height], left[p*height:][:w*height], 1)
				for c := range min(w, width-j) {
					z, sums := right[p*width+(j+c)*w:][:w], sums[p:][:w]
					for k, product := range products[c*w:][:w] {
						sums[k] += z[k] * product
					}
				}
			}
		}
		for p := range some.Len() {
			t.within[some.Start+p] += sums[p]
		}
		return nil
	})
}

func (t *test) result() (Result, error) {
	all := 0.0
	for _, total := range t.totals {
		all += total / 2
	}
	if !(all <= math.MaxFloat64/4) {
		return Result{}, errors.New("the sum of the distances is too large for a float64: scale the items down")
	}
	m, n := float64(t.small), float64(t.large)
	statistics, size := make([]float64, len(t.within)), 0.0
	for p, within := range t.within {
		between := -2 * within
		for i, total := range t.totals {
			between += t.z(p, i) * total
		}
		terms := [...]float64{2 * between / (m * n), within / (m * (m - 1) / 2), (all - between - within) / (n * (n - 1) / 2)}
		if statistics[p] = terms[0] - terms[1] - terms[2]; p == 0 {
			size = terms[0] + terms[1] + terms[2]
		}
	}
	// Assignments that tie, as those of equal items do, may differ by rounding. The
	// sums hold positive terms, and none goes through more than about m + n additions.
	least, count := statistics[0]-4*(m+n)*num.Epsilon[float64]()*size, 0
	for _, s := range statistics {
		if s >= least {
			count++
		}
	}
	return Result{statistics[0], float64(count) / float64(len(statistics)), statistics[1:]}, nil
}
