package main

import (
	"errors"
	"math"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/conv"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/metric"
	"gonum.org/v1/gonum/mat"
)

// An algorithm stores IMED's transform of an image, at σ = 1, in dst.
type algorithm[T grid.Float] func(dst, image grid.Grid[T]) error

// mostDense is the most pixels that Algorithm 1 is tried on. At 384x256 its
// matrix would take 36 GiB in float32.
const mostDense = 1024

// algorithms returns the paper's four, for one thread. The first is nil for
// images that are too large for it.
func algorithms[T grid.Float](rows, columns int) (all [4]algorithm[T], err error) {
	imed, err := metric.NewIMED[T](metric.IMEDOptions{})
	if err != nil {
		return all, err
	}
	taps, err := imed.TemplateTaps(0)
	if err != nil {
		return all, err
	}
	square, err := conv.NewFilter(conv.Options{Threads: 1}, outer[T](taps))
	if err != nil {
		return all, err
	}
	into := func(transform func([]T, grid.Grid[T]) (grid.Grid[T], error)) algorithm[T] {
		return func(dst, image grid.Grid[T]) error {
			_, err := transform(dst.Data, image)
			return err
		}
	}
	all = [4]algorithm[T]{nil, into(imed.Transform), square.Apply, into(imed.Template)}
	if rows*columns <= mostDense {
		all[0], err = dense[T](rows, columns)
	}
	return all, err
}

// dense returns Algorithm 1, the product with G^½ as a whole. It runs on the
// same vector instructions as the others.
func dense[T grid.Float](rows, columns int) (algorithm[T], error) {
	n := rows * columns
	g := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			g.SetSym(i, j, gaussian(float64(i/columns-j/columns))*gaussian(float64(i%columns-j%columns)))
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(g, true) {
		return nil, errors.New("the eigenvalues of G did not converge")
	}
	var vectors, scaled, product mat.Dense
	eigen.VectorsTo(&vectors)
	values := eigen.Values(nil)
	scaled.Apply(func(_, j int, v float64) float64 { return v * math.Sqrt(values[j]) }, &vectors)
	product.Mul(&scaled, vectors.T())
	root, set := grid.Convert[T](grid.Series(product.RawMatrix().Data)).Data, isa.Selected()
	return func(dst, image grid.Grid[T]) error {
		for i := range dst.Data {
			dst.Data[i] = asm.Dot(set, image.Data, root[i*n:])
		}
		return nil
	}, nil
}
