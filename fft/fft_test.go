package fft_test

import (
	"testing"

	"github.com/simdist/simdist/fft"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/testkit"
)

// agree checks both precisions of both kinds of plan on every instruction set.
func agree(t *testing.T, count int, shape ...int) {
	t.Helper()
	agreeAlong(t, count, shape)
}

func agreeAlong(t *testing.T, count int, shape []int, axes ...int) {
	t.Helper()
	c := newExample(uint64(count), count, shape, axes...)
	for _, set := range isa.Available() {
		restore := isa.Force(set)
		c.check(t, 0)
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

func TestChosenAxes(t *testing.T) {
	for _, shape := range [][]int{{1, 5}, {5, 1}, {2, 2}, {64, 3}, {23, 17}, {20, 70}, {101, 9}} {
		for _, axes := range [][]int{{0}, {1}, {1, 0}} {
			agreeAlong(t, 2, shape, axes...)
		}
	}
	for _, shape := range [][]int{{4, 5, 6}, {3, 16, 1}, {1, 1, 9}, {6, 1, 7}} {
		for _, axes := range [][]int{{0}, {1}, {2}, {0, 1}, {0, 2}, {2, 0}, {1, 2}, {2, 0, 1}} {
			agreeAlong(t, 3, shape, axes...)
		}
	}
	agreeAlong(t, 70, []int{8, 8}, 0, 1) // several blocks of arrays
	if !testing.Short() {
		agreeAlong(t, 1, []int{128, 75}, 0) // several strips
	}
}

// Whole plans reach every kernel of the families, with the caller's slices against
// guard pages and at every alignment.
func FuzzPlans(f *testing.F) {
	for i, n := range []uint16{1, 9, 16, 23, 32, 46, 60, 64, 101, 128, 135, 256} {
		f.Add(uint64(i), n, uint8(i), uint8(0), uint8(i), uint8(i))
		f.Add(uint64(i), n, uint8(0), uint8(i%2), uint8(11*i), uint8(i%2))
	}
	f.Fuzz(func(t *testing.T, seed uint64, columns uint16, rows, planes, count, offset uint8) {
		// Each length is cut to what the ones before leave of a size that the definition can handle.
		shape, room, rng := make([]int, 4), 2500, testkit.Rand(seed)
		for i, n := range []int{int(columns) - 1, int(rows), int(planes), int(count)} {
			shape[3-i] = 1 + max(n, 0)%room
			room /= shape[3-i]
		}
		axes := rng.Perm(3)[:1+rng.IntN(3)]
		c := newExample(seed, shape[0], shape[1:], axes...)
		d := newCosineExample(c, fft.DCTOptions{Type: 2 + rng.IntN(2), Orthonormal: rng.IntN(2) == 0})
		testkit.EachISA(t, func(t *testing.T, _ isa.Set) {
			c.check(t, int(offset%18))
			d.check(t, int(offset%18))
		})
	})
}
