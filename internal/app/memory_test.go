package app

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/tune"
)

// runOf returns a run of so many pictures of 100x100, which are 80 kB each.
func runOf(m model.Model, items int) *Run[float64] {
	set := dataset.Set[float64]{Path: "set", Items: slices.Repeat([]grid.Grid[float64]{grid.New[float64]([]int{100, 100}, 1)}, items)}
	for i := range items {
		set.Labels = append(set.Labels, strconv.Itoa(i/2))
	}
	return &Run[float64]{Request: &Request{Session: NewSession(io.Discard)}, Sets: []dataset.Set[float64]{set}, Result: tune.Result{Model: m}, asked: m, training: 1}
}

func TestNeedsAreAddedUpBeforeAnyWork(t *testing.T) {
	defer func(check func(float64) error) { checkMemory = check }(checkMemory)
	checkMemory = func(bytes float64) error {
		if bytes > 1e9 {
			return errors.New("1 GB is free")
		}
		return nil
	}
	imed, table := model.Model{Metric: "imed"}, Need{0.7e9, "hold the table", "write an .npy"}
	scaled := model.Model{Metric: "imed", Preparation: model.Preparation{Scale: true}}
	tiled := runOf(imed, 20_000)
	tiled.Tiled = true
	for name, c := range map[string]struct {
		run   *Run[float64]
		needs []Need
		want  string
	}{
		"the metric's copies fit":  {runOf(imed, 7000), nil, "^<nil>$"},
		"the table fits":           {runOf(imed, 10), []Need{table}, "^<nil>$"},
		"both do not":              {runOf(imed, 7000), []Need{table}, "^cannot hold the table: 1 GB is free; write an .npy$"},
		"nor scaled copies":        {runOf(scaled, 7000), nil, "apply imed to 7000 items of 100x100: .*--resize, --float32"},
		"nor the basis of xnz":     {runOf(model.Model{Metric: "xnz"}, 4000), nil, "apply xnz .*--resize"},
		"nor ridge":                {runOf(imed, 10), []Need{RidgeNeed(10_000)}, "ridge .*--classifier nn"},
		"tiles keep only a budget": {tiled, nil, "^<nil>$"},
	} {
		t.Run(name, func(t *testing.T) {
			err := c.run.Admit([]model.Model{c.run.asked}, c.needs...)
			if mention(t, fmt.Sprint(err), c.want); err != nil {
				mention(t, fmt.Sprint(c.run.Fit(t.Context(), c.needs...)), c.want)
			}
		})
	}
}

func TestShortcutsAreFlagsThatTheCallCouldTake(t *testing.T) {
	for want, m := range map[string]model.Model{
		"--stride --reach --resize --float32": {Metric: "kdiff"},
		"--reach --resize --float32":          {Metric: "mmd", Parameters: model.Parameters{Stride: []int{2}}},
		"--band --resize --float32":           {Metric: "dtw"},
	} {
		if got := strings.Join(runOf(m, 1).shortcuts(m), " "); got != want {
			t.Errorf("%s has the shortcuts %q, want %q", m.Metric, got, want)
		}
	}
	saved := runOf(model.Model{Metric: "kdiff", Preparation: model.Preparation{Resize: []int{100, 100}}}, 1)
	saved.ModelPath = "m.json"
	if got := saved.shortcuts(saved.asked); !slices.Equal(got, []string{"--float32"}) {
		t.Errorf("beside --model the shortcuts are %q", got)
	}
}
