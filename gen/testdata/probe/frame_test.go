package asm

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/simdist/simdist/internal/base/isa"
)

func flushedScalar[T float](_, _ T) T      { return 0 }
func reversedScalar[T float](_ []T, _ int) {}
func aliasedScalar[T float](_, _ []T)      {}

func TestFrame(t *testing.T) {
	for _, set := range isa.Available()[1:] {
		probeFrame[float32](t, set)
		probeFrame[float64](t, set)
	}
}

func probeFrame[T float](t *testing.T, set isa.Set) {
	n := isa.Lanes[T](set)
	x := make([]T, 64*n)
	for i := range x {
		x[i] = T(i)
	}
	done := make(chan bool)
	go func() { Reversed(set, x, n*int(unsafe.Sizeof(x[0]))); close(done) }() // on a stack that must grow
	<-done
	for i, got := range x {
		if want := T((63-i/n)*n + i%n); got != want {
			t.Fatalf("%v, %T: value %d is %v after the frame, want %v", set, got, i, got, want)
		}
	}
}

// Each store changes what the next step loads, so no access may pass another.
func TestAliasedAccessesKeepTheirOrder(t *testing.T) {
	for _, set := range isa.Available()[1:] {
		probeAliases[float32](t, set)
		probeAliases[float64](t, set)
	}
}

func probeAliases[T float](t *testing.T, set isa.Set) {
	n := isa.Lanes[T](set)
	got := make([]T, 5*n)
	for i := range got {
		got[i] = T(i*i%5-2) / 2
	}
	want := slices.Clone(got)
	for v := range 4 {
		y := slices.Clone(want)
		for i := range n {
			want[(v+1)*n+i] = y[6] * (1 - (y[0]+y[1]+y[2]+y[3]+y[4]+y[5]+y[7])*y[v*n+i])
		}
	}
	Aliased(set, got[n:], got)
	for i := range got {
		if d := got[i] - want[i]; d*d > 1e-10*want[i]*want[i] {
			t.Fatalf("%v, %T: got %v, want %v", set, d, got, want)
		}
	}
}
