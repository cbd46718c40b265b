package fft_test

import (
	"testing"

	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/engine/dft"
)

// agree checks both precisions of both kinds of plan on every instruction set.
func agree(t *testing.T, count int, shape ...int) {
	t.Helper()
	c := dft.NewCase(uint64(count), count, shape...)
	for _, set := range isa.Available() {
		restore := isa.Force(set)
		c.Check(t, 0)
		restore()
	}
}

func TestEveryLength(t *testing.T) {
	for n := 1; n <= 256; n++ {
		if !testing.Short() || n <= 64 || n%7 == 0 || n%32 == 0 {
			agree(t, 1, n)
		}
	}
}

func TestLongerLengths(t *testing.T) {
	lengths := []int{360, 500, 512, 625}
	if !testing.Short() {
		lengths = append(lengths, 729, 1000, 1009, 1024, 2*1009, 2048, 2310, 97*32, 4096, 5000)
	}
	for _, n := range lengths {
		agree(t, 1, n)
	}
}

func TestManyRows(t *testing.T) {
	for _, n := range []int{1, 2, 3, 6, 8, 11, 16, 23, 30, 64, 101, 250} {
		for _, count := range []int{0, 2, 7, 8, 9, 35} {
			agree(t, count, n)
		}
	}
	agree(t, 300, 14)
	agree(t, 300, 15)
	agree(t, 300, 16)
}

func TestSeveralAxes(t *testing.T) {
	for rows := 1; rows <= 18; rows++ {
		for columns := 1; columns <= 18; columns++ {
			if !testing.Short() || (rows+columns)%5 == 0 {
				agree(t, 1, rows, columns)
			}
		}
	}
	for _, shape := range [][]int{
		{28, 23}, {101, 9}, {9, 101}, {100, 2}, {100, 3}, {4, 5, 6}, {7, 1, 9}, {1, 1, 1}, {8, 8, 1}, {3, 2, 5, 4},
	} {
		agree(t, 2, shape...)
	}
	if testing.Short() {
		return
	}
	for _, shape := range [][]int{{60, 60}, {162, 37}, {143, 12}, {256, 41}, {101, 70}, {32, 128}, {301, 7}} {
		agree(t, 1, shape...)
	}
}
