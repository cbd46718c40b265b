package model

import (
	"slices"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/engine"
	"github.com/simdist/simdist/kdiff"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/tdml"
)

// NewDistance returns the metric of a complete model, for items that have been
// through [Prepare]: it refuses those whose shape or channels show that they
// have not. Its concrete type is that of the metric's own package, so that ed,
// imed, ged, tdml and xnz are each a [metric.Transformer]. Threads limits the
// cores that one long pair uses; 0 means GOMAXPROCS.
func NewDistance[T grid.Float](m Model, threads int) (metric.Distance[T], error) {
	return NewDistanceWithProgress[T](m, threads, nil)
}

// NewDistanceWithProgress is [NewDistance] for long items. A metric whose cost
// grows faster than the items tells progress how far each single pair is.
func NewDistanceWithProgress[T grid.Float](m Model, threads int, progress func(done, total int64)) (metric.Distance[T], error) {
	if err := m.complete(); err != nil {
		return nil, err
	}
	d, err := build[T](m, threads, progress)
	if err != nil {
		return nil, err
	}
	p := m.Preparation
	p.Resize = slices.Clone(p.Resize) // the caller may change the model
	engine.Restrict(d, func(item grid.Grid[T]) error { return checkPrepared(p, item) })
	return d, nil
}

// build needs a known metric that has learned what it must.
func build[T grid.Float](m Model, threads int, progress func(done, total int64)) (metric.Distance[T], error) {
	p := m.WithDefaults().Parameters
	windows := p.KDiffOptions()
	windows.Threads, windows.Progress = threads, progress
	var weights grid.Grid[float64]
	if p.Weights != nil {
		weights = grid.Grid[float64]{Shape: p.Weights.Shape, Channels: 1, Data: p.Weights.Values}
	}
	switch m.Metric {
	case "ed":
		return metric.NewWeightedEuclidean[T](weights) // to which wrap makes no difference
	case "imed":
		return metric.NewIMED[T](metric.IMEDOptions{Sigma: p.Sigma, Weights: weights, Wrap: p.Wrap})
	case "ged":
		return metric.NewGED[T](metric.GEDOptions{Decay: p.Decay, Weights: weights, Wrap: p.Wrap})
	case "tdml":
		return tdml.New[T](*m.Spectrum)
	case "xnz":
		return tdml.NewXNZ[T](*m.Projection)
	case "kdiff":
		return kdiff.New[T](windows)
	case "mmd":
		return kdiff.NewMMD[T](windows)
	case "mkmmd":
		terms := make([]kdiff.Term, len(p.Terms))
		for i, t := range p.Terms {
			terms[i] = kdiff.Term(t)
		}
		return kdiff.NewMKMMD[T](terms, windows)
	case "mpdist":
		return kdiff.NewMPdist[T](windows)
	case "dtw":
		return metric.NewDTW[T](metric.DTWOptions{Band: p.Band})
	}
	panic("model: the metric " + m.Metric + " is named, but never built")
}
