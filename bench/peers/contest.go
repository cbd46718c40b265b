package main

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
)

// A job is one side of a contest, set up and run once.
type job struct {
	name   string
	result []float64
	time   func(calls int) (seconds float64, err error)
}

// goJob makes a job of run, and of the result that it leaves behind.
func goJob(run func() error, result func() []float64) (job, error) {
	if err := run(); err != nil {
		return job{}, err
	}
	return job{result: result(), time: func(calls int) (float64, error) {
		start := time.Now()
		for range calls {
			if err := run(); err != nil {
				return 0, err
			}
		}
		return time.Since(start).Seconds(), nil
	}}, nil
}

const (
	turn       = 0.03 // the seconds that a job runs for at a time, at least
	rounds     = 9
	slowRounds = 3 // where a round takes more than a second
)

// contest runs the jobs in turn, and returns the seconds that each took for a
// call in each round.
func contest(jobs ...job) ([][]float64, error) {
	runtime.GC()
	times, calls := make([][]float64, len(jobs)), slices.Repeat([]int{1}, len(jobs))
	for round, start := 0, time.Now(); round < rounds; round++ {
		if round == slowRounds && time.Since(start) > slowRounds*time.Second {
			break
		}
		for i, j := range jobs {
			seconds, err := j.time(calls[i])
			for err == nil && seconds < turn/2 {
				calls[i] = int(float64(calls[i]) * min(100, math.Ceil(turn/seconds)))
				seconds, err = j.time(calls[i])
			}
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], seconds/float64(calls[i]))
		}
	}
	return times, nil
}

// seconds returns the median time of a call of one job alone.
func seconds(j job, err error) (float64, error) {
	if err != nil {
		return 0, err
	}
	times, err := contest(j)
	if err != nil {
		return 0, err
	}
	return median(times[0]), nil
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// medianRatio pairs the rounds, so that a slow spell of the machine cancels.
func medianRatio(a, b []float64) float64 { return median(floats.DivTo(make([]float64, len(a)), a, b)) }

// same requires two results to differ by at most a share of the largest value.
func same(ours, peer []float64, tolerance float64) error {
	if len(ours) != len(peer) {
		return fmt.Errorf("we give %d values, and the peer %d", len(ours), len(peer))
	}
	gap, size := floats.Distance(ours, peer, math.Inf(1)), floats.Norm(peer, math.Inf(1))
	if floats.HasNaN(ours) || floats.HasNaN(peer) || gap > tolerance*size {
		return fmt.Errorf("the results differ by %g, in values of up to %g", gap, size)
	}
	return nil
}
