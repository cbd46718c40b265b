package num

import (
	"math"
	"testing"
)

func TestPrecisions(t *testing.T) {
	if Epsilon[float32]() != float64(math.Nextafter32(1, 2)-1) || Epsilon[float64]() != math.Nextafter(1, 2)-1 {
		t.Errorf("the epsilons are %v and %v", Epsilon[float32](), Epsilon[float64]())
	}
	if math.Float32bits(SmallestNormal[float32]()) != 1<<23 || math.Float64bits(SmallestNormal[float64]()) != 1<<52 {
		t.Errorf("the smallest normal numbers are %v and %v", SmallestNormal[float32](), SmallestNormal[float64]())
	}
}

func TestWholeNumbers(t *testing.T) {
	for _, c := range []struct{ n, up, mod int }{{0, 0, 0}, {1, 4, 3}, {4, 4, 0}, {7, 8, 1}} {
		if up, mod := RoundUp(c.n, 4), Mod(-c.n, 4); up != c.up || mod != c.mod {
			t.Errorf("%d rounds up to %d, and its negative is %d modulo 4; want %d and %d", c.n, up, mod, c.up, c.mod)
		}
	}
}
