package matrixprofile_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/matrixprofile"
)

// pulse returns n values of a wave with the period 25.
func pulse(n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = math.Pow(math.Sin(math.Pi*float64(i%25)/25), 4)
	}
	return values
}

// The beat that is missing is the discord.
func ExampleSelfJoin() {
	recording := grid.Series(pulse(500))
	clear(recording.Data[300:325])
	window, err := matrixprofile.DefaultWindow(recording)
	if err != nil {
		log.Fatal(err)
	}
	profile, err := matrixprofile.SelfJoin(context.Background(), recording, matrixprofile.Options{Window: window})
	if err != nil {
		log.Fatal(err)
	}
	odd := profile.Discords(1)[0]
	fmt.Println(window, odd.Start[0] < 325 && odd.End[0] > 300)
	// Output: [25] true
}

func ExampleFind() {
	pattern := grid.Series([]float64{1, 3, 2})
	recording := grid.Series([]float64{5, 5, 10, 30, 20, 0, 0, 1, 3, 2, 9})
	found, err := matrixprofile.Find(context.Background(), pattern, []grid.Grid[float64]{recording}, matrixprofile.FindOptions{K: 2, ZNorm: true})
	if err != nil {
		log.Fatal(err)
	}
	for _, m := range found {
		fmt.Println(m.Start, m.End, m.Distance)
	}
	// Output:
	// [2] [5] 0
	// [7] [10] 0
}

// A service raises an alarm once the newest window is like nothing in a healthy recording.
func ExampleScorer() {
	scorer, err := matrixprofile.NewScorer(grid.Series(pulse(200)), matrixprofile.Options{Window: []int{25}})
	if err != nil {
		log.Fatal(err)
	}
	stream := pulse(100)
	stream[70] += 2
	for step, v := range stream {
		if distance, _ := scorer.Push(v); distance > 1 {
			fmt.Println("alarm at step", step)
			break
		}
	}
	// Output: alarm at step 70
}
