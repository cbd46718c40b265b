// Package isa names the instruction sets and chooses one at start.
//
// Every kernel in asm takes a [Set]. Only this module can make one, which
// keeps the kernels' signatures free to change.
package isa

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unsafe"
)

// A Set is an instruction set that this process can run. The zero Set is
// plain Go.
type Set struct{ kind Kind }

// A Kind identifies an instruction set, whether or not it can run here.
type Kind uint8

// The instruction sets, by rising vector width.
const (
	Scalar Kind = iota
	NEON
	AVX2
	AVX512
)

var (
	names       = [...]string{Scalar: "scalar", NEON: "neon", AVX2: "avx2", AVX512: "avx512"}
	vectorBytes = [...]int{NEON: 16, AVX2: 32, AVX512: 64}

	available           = append([]Set{{Scalar}}, detect()...)
	selected, errChoice = choose(available, os.Getenv("SIMDIST_ISA"))
)

// Kind returns which instruction set s is.
func (s Set) Kind() Kind { return s.kind }

// String returns the name that SIMDIST_ISA takes.
func (s Set) String() string { return names[s.kind] }

// Lanes returns how many values of type T a vector of s holds: 1 in plain Go.
func Lanes[T float32 | float64](s Set) int {
	return max(vectorBytes[s.kind]/int(unsafe.Sizeof(T(0))), 1)
}

// Available returns the sets that this machine and build can run, the widest
// last.
func Available() []Set { return slices.Clone(available) }

// Selected returns the set to compute with. Plans and metrics read it once,
// when they are made.
func Selected() Set { return selected }

// Err reports a value of SIMDIST_ISA that names no set, and so was ignored.
func Err() error { return errChoice }

// Force selects s until restore is called. It is for tests and measurements,
// and must not run beside other work.
func Force(s Set) (restore func()) {
	previous := selected
	selected = s
	return func() { selected = previous }
}

// choose returns the widest of sets that is no wider than the one named.
func choose(sets []Set, limit string) (Set, error) {
	best := sets[len(sets)-1]
	limit = strings.TrimSpace(limit)
	if limit == "" {
		return best, nil
	}
	most := slices.Index(names[:], strings.ToLower(limit))
	if most < 0 {
		return best, fmt.Errorf("SIMDIST_ISA is %q: set it to one of %s, or unset it", limit, strings.Join(names[:], ", "))
	}
	for _, s := range sets {
		if int(s.kind) <= most {
			best = s
		}
	}
	return best, nil
}
