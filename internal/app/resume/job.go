// Package resume computes matrices and searches so that a process that is
// stopped, however abruptly, loses only the tiles that it was working on.
//
// Finished work is noted in a journal whose name holds a fingerprint of all that
// the result depends on, so that other inputs or parameters never meet it.
package resume

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"unsafe"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/metric"
)

// A Job is the distances from each of Rows to each of Columns.
type Job[T grid.Float] struct {
	Distance metric.Distance[T]
	// Columns is nil for the symmetric matrix of Rows.
	Rows, Columns []grid.Grid[T]
	// Identity holds what else the result depends on: the metric with its
	// parameters, and the version of the program.
	Identity []byte
	// Progress may be nil. Note receives what a user should be told.
	Progress func(done, total int64)
	Note     func(format string, args ...any)
}

// outline sums up the job without reading its values. It covers the instruction
// set too, since sets round differently.
func (j Job[T]) outline(purpose string) string {
	hash := sha256.New()
	fmt.Fprintln(hash, purpose, isa.Selected(), unsafe.Sizeof(T(0)), len(j.Rows), len(j.Columns))
	hash.Write(j.Identity)
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// fingerprint sums up all that the result depends on.
func (j Job[T]) fingerprint(purpose string) string {
	hash := sha256.New()
	fmt.Fprintln(hash, j.outline(purpose))
	for _, items := range [][]grid.Grid[T]{j.Rows, j.Columns} {
		for _, item := range items {
			fmt.Fprintln(hash, item.Describe())
			hash.Write(bytesOf(item.Data))
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// bytesOf views values in the machine's byte order.
func bytesOf[T grid.Float](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(T(0))))
}
