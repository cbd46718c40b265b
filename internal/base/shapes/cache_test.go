package shapes

import (
	"sync"
	"sync/atomic"
	"testing"
)

func TestAShapeIsMadeOnceWhileItIsRecent(t *testing.T) {
	var made atomic.Int32
	c := Cache[int]{Make: func(shape []int, channels int) (int, error) {
		made.Add(1)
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
	if made.Load() != 2 {
		t.Errorf("two shapes were made %d times", made.Load())
	}
	for n := range capacity {
		get(100+n, 1)
	}
	if get(5, 1); made.Load() != capacity+3 {
		t.Errorf("%d were made, want %d: the oldest shape should have been dropped", made.Load(), capacity+3)
	}
}

// If one shape blocks another, this ends in a deadlock.
func TestASlowShapeBlocksNoOther(t *testing.T) {
	started, other := make(chan bool), make(chan int)
	c := Cache[int]{Make: func(_ []int, channels int) (int, error) {
		if channels == 1 {
			close(started)
			return <-other, nil
		}
		return channels, nil
	}}
	go func() {
		<-started
		quick, _ := c.Get(nil, 2)
		other <- quick
	}()
	if got, err := c.Get(nil, 1); got != 2 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}
