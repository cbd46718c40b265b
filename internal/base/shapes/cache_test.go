package shapes

import (
	"sync"
	"testing"
)

func TestAShapeIsMadeOnceWhileItIsRecent(t *testing.T) {
	made := 0
	c := Cache[int]{Make: func(shape []int, channels int) (int, error) {
		made++
		return shape[0] * channels, nil
	}}
	get := func(n, channels int) {
		if got, err := c.Get([]int{n}, channels); err != nil || got != n*channels {
			t.Errorf("shape %d with %d channels gives %d, %v", n, channels, got, err)
		}
	}
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { get(5, 1); get(5, 3) })
	}
	callers.Wait()
	if made != 2 {
		t.Errorf("two shapes were made %d times", made)
	}
	for n := range capacity {
		get(100+n, 1)
	}
	if get(5, 1); made != capacity+3 {
		t.Errorf("%d were made, want %d: the oldest shape should have been dropped", made, capacity+3)
	}
}
