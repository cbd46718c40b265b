// The blocked, left-looking Cholesky factorisation A = UᵀU (Golub and Van Loan,
// "Matrix Computations", section 4.2), with the two triangular solves. All but
// O(n²) of the work is in the GEMM kernel. The order of each sum depends on n
// alone.

package ridge

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/par"
)

const (
	// width is the columns of a panel, and the side of a tile: whole vectors on
	// every instruction set, and 32 kB for the tile that a product is stored in.
	width = 64
	tile  = width * width
	// depth is the rows of a panel in one product. Both factors then take 256 kB,
	// which stays in the second-level cache.
	depth = 256
)

var errIndefinite = errors.New("the kernel of these distances is not positive definite")

// A panels value is a matrix in strips of width columns, each of them row-major,
// so that the kernel reads it without packing. Sizes are padded to whole tiles.
type panels [][]float64

func newRectangle(rows, columns int) (m panels) {
	for range num.CeilDiv(columns, width) {
		m = append(m, make([]float64, num.CeilDiv(rows, width)*tile))
	}
	return m
}

// newTriangle returns the tiles of the identity on and above its diagonal.
func newTriangle(n int) (m panels) {
	for k := range num.CeilDiv(n, width) {
		m = append(m, make([]float64, (k+1)*tile))
	}
	for i := range len(m) * width {
		*m.at(i, i) = 1
	}
	return m
}

func (m panels) at(row, column int) *float64 { return &m[column/width][row*width+column%width] }

func (m panels) clone() (c panels) {
	for _, panel := range m {
		c = append(c, slices.Clone(panel))
	}
	return c
}

// factor overwrites the triangle a with the U of a + shift·I, and the rectangle
// b with U⁻ᵀb. To the elimination, b is just more columns of a.
func factor(ctx context.Context, a panels, shift float64, b panels, threads int, progress func(done, total int64)) error {
	set, columns := isa.Selected(), slices.Concat(a, b)
	products := make([][tile]float64, par.Workers(threads, len(columns)))
	stride := len(a)*width + 8 // a line more, so that the rows of lower share no cache set
	lower := make([]float64, width*stride)
	for k, pivots := range a {
		// Row k of the tiles of U is the solution of
		// U[k,k]ᵀ·U[k,j] = A[k,j] − Σ U[i,k]ᵀ·U[i,j] over i < k.
		above := k * width
		update := func(panel, product []float64) (result []float64) {
			result = panel[k*tile:][:tile]
			for first := 0; first < above; first += depth {
				asm.GEMM(set, product, lower[first:], panel[first*width:], width, min(depth, above-first), width, width, stride, width)
				asm.Sub(set, result, result, product)
			}
			return result
		}
		for i := range k {
			asm.Transpose(set, lower[i*width:], pivots[i*tile:], width, width, stride, width)
		}
		diagonal := update(pivots, products[0][:])
		if err := factorTile(set, diagonal, shift); err != nil {
			return err
		}
		asm.Transpose(set, lower[above:], diagonal, width, width, stride, width)
		rest := columns[k+1:]
		err := par.For(ctx, len(products), len(rest), func(worker, j int) error {
			x, sum := update(rest[j], products[worker][:]), products[worker][:width]
			for i := range width {
				row := lower[i*stride+above:]
				solveRow(set, x[i*width:][:width], row[:i], x, row[i], sum)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if progress != nil {
			// Row k costs k(n − k) products, whose integral is in proportion to k²(3n − 2k).
			done, n := int64(k+1), int64(len(a))
			progress(done*done*(3*n-2*done), n*n*n)
		}
	}
	return nil
}

// factorTile is the unblocked factorisation, by outer products.
func factorTile(set isa.Set, a []float64, shift float64) error {
	for i := range width {
		row := a[i*width:][:width]
		pivot := row[i] + shift
		if !(pivot > 0) {
			return errIndefinite
		}
		row[i] = math.Sqrt(pivot)
		for j := i + 1; j < width; j++ {
			row[j] /= row[i]
		}
		for j := i + 1; j < width; j++ {
			asm.AddScaled(set, a[j*width+j:(j+1)*width], row[j:], -row[j])
		}
	}
	return nil
}

// solveRow is one step of a substitution: x = (x − Σ weights[r]·solved[r]) / pivot,
// where x and each solved[r] are rows of a panel. sum is scratch.
func solveRow(set isa.Set, x, weights, solved []float64, pivot float64, sum []float64) {
	if len(weights) > 0 {
		asm.GEMM(set, sum, weights, solved, 1, len(weights), width, width, len(weights), width)
		asm.Sub(set, x, x, sum)
	}
	inverse := 1 / pivot
	for j := range x {
		x[j] *= inverse
	}
}

// substituteBack overwrites b with u⁻¹b.
func substituteBack(u, b panels) {
	set, product := isa.Selected(), make([]float64, tile)
	for _, panel := range b {
		for k, pivots := range slices.Backward(u) {
			x, diagonal := panel[k*tile:][:tile], pivots[k*tile:]
			for i := width - 1; i >= 0; i-- {
				row := diagonal[i*width:][:width]
				solveRow(set, x[i*width:][:width], row[i+1:], x[(i+1)*width:], row[i], product[:width])
			}
			for i := range k {
				asm.GEMM(set, product, pivots[i*tile:], x, width, width, width, width, width, width)
				asm.Sub(set, panel[i*tile:][:tile], panel[i*tile:], product)
			}
		}
	}
}
