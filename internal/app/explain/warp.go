package explain

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/simdist/simdist/grid"
)

// maxCells bounds the table of moves, at a byte for each pair of steps.
const maxCells = 1 << 29

// The moves by which a path reaches a pair of steps.
const (
	both byte = iota
	onlyA
	onlyB
)

// Warped finds a path that gives the DTW distance of two items which DTW
// accepts. It cuts the path into about 16 pieces, and scores each by the root
// mean square of the distances along it.
func Warped[T grid.Float](ctx context.Context, a, b grid.Grid[T], band *int) (Account, error) {
	n, m := a.Shape[0], b.Shape[0]
	w := warp[T]{a: a.Data, b: b.Data, n: n, m: m, step: len(a.Data) / n, before: n, after: m}
	if band != nil && *band < max(n, m) {
		w.before, w.after = *band+max(n-m, 0), *band+max(m-n, 0)
	}
	if cells := float64(n) * float64(min(m, w.before+w.after+1)); cells > maxCells {
		return Account{}, fmt.Errorf("the alignment of %d steps with %d has %.3g pairs, and the limit is %.3g: give a narrow band, or resize the items",
			n, m, cells, float64(maxCells))
	}
	moves, err := w.moves(ctx)
	if err != nil {
		return Account{}, err
	}
	account := Account{Path: w.trace(moves)}
	parts := make([]Part, min(pieces, len(account.Path)))
	for k := range parts {
		piece := account.Path[k*len(account.Path)/len(parts) : (k+1)*len(account.Path)/len(parts)]
		var sum float64
		for _, pair := range piece {
			sum += w.cost(pair[0], pair[1])
		}
		first, last := piece[0], piece[len(piece)-1]
		parts[k] = Part{steps(a.Shape, first[0], last[0]), steps(b.Shape, first[1], last[1]), math.Sqrt(sum / float64(len(piece)))}
	}
	account.rank(parts)
	return account, nil
}

// steps returns the span of whole steps from first to last.
func steps(shape []int, first, last int) Span {
	span := Span{make([]int, len(shape)), slices.Clone(shape)}
	span.Start[0], span.End[0] = first, last+1
	return span
}

// A warp lets step i of a meet the steps of b from i − before to i + after.
type warp[T grid.Float] struct {
	a, b          []T
	n, m, step    int
	before, after int
}

func (w warp[T]) cost(i, j int) (sum float64) {
	for c, x := range w.a[i*w.step : (i+1)*w.step] {
		d := float64(x) - float64(w.b[j*w.step+c])
		sum += d * d
	}
	return sum
}

// moves returns the best move into each pair, by i and then by j from the start
// of the band.
func (w warp[T]) moves(ctx context.Context) ([][]byte, error) {
	// Column j is at j + 1, after one that stands for "before the start".
	above := slices.Repeat([]float64{math.Inf(1)}, w.m+1)
	current := slices.Clone(above)
	above[0] = 0
	moves := make([][]byte, w.n)
	for i := range moves {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		low, high := max(i-w.before, 0), min(i+w.after, w.m-1)
		moves[i] = make([]byte, high-low+1)
		current[low] = math.Inf(1)
		for j := low; j <= high; j++ {
			// The edges are spelled out so that a path is whole even if its cost overflows.
			best, move := above[j], both
			if i > 0 && (j == 0 || above[j+1] < best) {
				best, move = above[j+1], onlyA
			}
			if j > 0 && (i == 0 || current[j] < best) {
				best, move = current[j], onlyB
			}
			current[j+1], moves[i][j-low] = best+w.cost(i, j), move
		}
		above, current = current, above
	}
	return moves, nil
}

func (w warp[T]) trace(moves [][]byte) [][2]int {
	var path [][2]int
	for i, j := w.n-1, w.m-1; i >= 0; {
		path = append(path, [2]int{i, j})
		switch moves[i][j-max(i-w.before, 0)] {
		case onlyA:
			i--
		case onlyB:
			j--
		default:
			i, j = i-1, j-1
		}
	}
	slices.Reverse(path)
	return path
}
