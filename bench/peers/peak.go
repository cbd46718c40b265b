package main

import (
	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
)

// peaks are what one thread can do in a second, with one instruction set.
type peaks struct {
	Operations float64 // float64 multiply-adds; float32 has twice as many
	Bytes      float64 // read from memory
}

func measurePeaks(set isa.Set) (peaks, error) {
	const n, size = 1 << 14, 1 << 27 // a gibibyte is past any cache
	arithmetic, err := seconds(goJob(func() error { asm.Peak(set, n, 0.5); return nil }, noResult))
	if err != nil {
		return peaks{}, err
	}
	memory := make([]float64, size)
	for i := range memory {
		memory[i] = 1 // untouched pages are all one page
	}
	reading, err := seconds(goJob(func() error { asm.Finite(set, memory); return nil }, noResult))
	return peaks{float64(n*asm.PeakOperations[float64](set)) / arithmetic, 8 * size / reading}, err
}

func noResult() []float64 { return nil }

// share fills in how much of the peaks a result reached.
func (p peaks) share(w work, r *result) {
	if w.operations != nil {
		r.Arithmetic = w.operations(*r) / r.Seconds / p.Operations
	}
	r.Bandwidth = w.bytes / r.Seconds / p.Bytes
}
