package par_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/simdist/simdist/internal/base/par"
)

func TestEachTaskRunsOnceAndWorkersDoNotShareNumbers(t *testing.T) {
	for _, threads := range []int{0, 1, 3, 200} {
		runs := make([]int, 100)
		busy := make([]atomic.Bool, par.Workers(threads, len(runs)))
		err := par.For(t.Context(), threads, len(runs), func(worker, task int) error {
			if busy[worker].Swap(true) {
				return fmt.Errorf("two goroutines are worker %d", worker)
			}
			runs[task]++
			busy[worker].Store(false)
			return nil
		})
		if err != nil {
			t.Error(err)
		}
		for task, n := range runs {
			if n != 1 {
				t.Errorf("on %d threads task %d ran %d times", threads, task, n)
			}
		}
	}
}

func TestTheLowestFailureWins(t *testing.T) {
	early, late, lateFailed := errors.New("early"), errors.New("late"), make(chan struct{})
	err := par.For(t.Context(), 2, 2, func(_, task int) error {
		if task == 1 {
			close(lateFailed)
			return late
		}
		<-lateFailed
		return early
	})
	if !errors.Is(err, early) {
		t.Errorf("got %v, want the error of task 0", err)
	}
}

func TestCancellingStopsTheRest(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ran := 0
	err := par.For(ctx, 1, 10, func(_, task int) error {
		if ran++; task == 2 {
			cancel()
		}
		return nil
	})
	if !errors.Is(err, context.Canceled) || ran != 3 {
		t.Errorf("got %v after %d tasks, want a cancellation after 3", err, ran)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "slip" {
			t.Errorf("recovered %v, want the task's panic", got)
		}
	}()
	_ = par.For(t.Context(), 4, 50, func(_, task int) error {
		if task == 37 {
			panic("slip")
		}
		return nil
	})
}
