package model_test

import (
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/metric"
	"github.com/simdist/simdist/model"
	"github.com/simdist/simdist/pairwise"
)

func TestValidateNamesTheParameter(t *testing.T) {
	for _, c := range []struct {
		metric, name string
		parameters   model.Parameters
	}{
		{"imed", "sigma", model.Parameters{Sigma: []float64{0}}},
		{"imed", "sigma", model.Parameters{Sigma: []float64{1, math.NaN()}}},
		{"ged", "decay", model.Parameters{Decay: []float64{1}}},
		{"tdml", "rule", model.Parameters{Rule: new("")}},
		{"tdml", "rule", model.Parameters{Rule: new("best")}},
		{"tdml", "shrink", model.Parameters{Shrink: new(-1.0)}},
		{"kdiff", "window", model.Parameters{Window: []int{0}}},
		{"kdiff", "bandwidth", model.Parameters{Bandwidth: new(0.0)}},
		{"mmd", "bandwidth", model.Parameters{Bandwidth: new(math.Inf(1))}},
		{"kdiff", "alpha", model.Parameters{Alpha: new(0.0)}},
		{"mpdist", "alpha", model.Parameters{Alpha: new(1.5)}},
		{"mpdist", "taper", model.Parameters{Taper: []float64{0}}},
		{"dtw", "band", model.Parameters{Band: new(-1)}},
		{"mmd", "alpha", model.Parameters{Alpha: new(0.5)}},
		{"kdiff", "witness", model.Parameters{Witness: new("")}},
		{"mmd", "witness", model.Parameters{Witness: new("relative")}},
		{"mmd", "stride", model.Parameters{Stride: []int{0}}},
		{"mmd", "reach", model.Parameters{Reach: []int{3, -1}}},
		{"mpdist", "reach", model.Parameters{Reach: []int{3}}},
		{"mmd", "unsigned", model.Parameters{Unsigned: new(true), ZNorm: new(false)}},
		{"mkmmd", "term", model.Parameters{Terms: []model.Term{}}},
		{"mkmmd", "weight", model.Parameters{Terms: []model.Term{{Window: []int{3}, Bandwidth: 1}}}},
		{"mkmmd", "bandwidth", model.Parameters{Terms: []model.Term{{Window: []int{3}, Weight: 1}}}},
		{"mkmmd", "window", model.Parameters{Terms: []model.Term{{Bandwidth: 1, Weight: 1}}}},
		{"ed", "wrap", model.Parameters{Wrap: []int{-1}}},
		{"ged", "wrap", model.Parameters{Wrap: []int{1, 1}}},
		{"ed", "weights", model.Parameters{Weights: &model.Weights{}}},
		{"imed", "weights", model.Parameters{Weights: &model.Weights{Shape: []int{3}, Values: []float64{1, 2}}}},
		{"imed", "weights", model.Parameters{Weights: &model.Weights{Shape: []int{2}, Values: []float64{1, -2}}}},
		{"ed", "znorm", model.Parameters{ZNorm: new(false)}},
	} {
		err := model.Model{Metric: c.metric, Parameters: c.parameters}.Validate()
		if err == nil || !strings.Contains(err.Error(), c.name) {
			t.Errorf("%s with a bad %s: %v", c.metric, c.name, err)
		}
	}
}

func TestPartialModels(t *testing.T) {
	for name, want := range map[string]struct {
		defaults string
		complete bool
	}{
		"ed":     {`{}`, true},
		"imed":   {`{"sigma":[1]}`, true},
		"ged":    {`{"decay":[0.6]}`, true},
		"tdml":   {`{"rule":"fisher","shrink":0.3}`, false},
		"xnz":    {`{}`, false},
		"kdiff":  {`{"alpha":0.2,"znorm":false}`, false},
		"mmd":    {`{"znorm":false}`, false},
		"mpdist": {`{"alpha":0.05,"znorm":false}`, false},
		"mkmmd":  {`{}`, false},
		"dtw":    {`{}`, true},
	} {
		m := model.Model{Metric: name}
		if err := m.Validate(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if got, err := json.Marshal(m.WithDefaults().Parameters); err != nil || string(got) != want.defaults {
			t.Errorf("%s has the defaults %s (%v), want %s", name, got, err, want.defaults)
		}
		if _, err := model.NewDistance[float32](m, 0); (err == nil) != want.complete {
			t.Errorf("%s: NewDistance: %v", name, err)
		}
		if err := m.Write(io.Discard); (err == nil) != want.complete {
			t.Errorf("%s: Write: %v", name, err)
		}
	}
}

func TestFor(t *testing.T) {
	p := model.Parameters{Sigma: []float64{2}, Window: []int{5}, Alpha: new(0.1), Band: new(0)}
	for name, want := range map[string][]string{"ed": nil, "mmd": {"window"}, "kdiff": {"window", "alpha"}, "dtw": {"band"}} {
		if got := p.For(name).Names(); !slices.Equal(got, want) {
			t.Errorf("%s keeps %v, want %v", name, got, want)
		}
	}
}

func TestPrepare(t *testing.T) {
	values := []float64{1, 3, 5, 7, 10, 10, 30, 30}
	items := []grid.Grid[float64]{{Shape: []int{4}, Channels: 2, Data: slices.Clone(values)}}
	p := model.Preparation{Gray: true, Resize: []int{2}, Scale: true, Deviations: []float64{4}}
	if got, err := model.Prepare(p, items); err != nil || !slices.Equal(got[0].Data, []float64{1, 5}) {
		t.Errorf("got %v (%v), want [1 5]", got, err)
	}
	p = model.Preparation{Scale: true, Deviations: []float64{4, 2}}
	_, err := model.Prepare(p, append(items, grid.Series(values)))
	if place, ok := errors.AsType[*grid.ItemError](err); !ok || place.Index != 1 || !errors.Is(err, grid.ErrShape) {
		t.Errorf("an item with another number of channels: %v", err)
	}
	if !slices.Equal(items[0].Data, values) {
		t.Error("the caller's item has changed")
	}
}

func TestPreparedPicturesOfUnlikeDepthsAreRefused(t *testing.T) {
	m := model.Model{Metric: "ed", Preparation: model.Preparation{Gray: true, Resize: []int{2}, Scale: true, Deviations: []float64{4}}}
	items := []grid.Grid[float64]{grid.New[float64]([]int{4}, 3), grid.New[float64]([]int{4}, 3)}
	items[0].FullScale, items[1].FullScale = 255, 65535
	if _, err := distance(m, items); !errors.Is(err, grid.ErrFullScale) {
		t.Errorf("got %v", err)
	}
}

func TestUnpreparedItemsAreRefused(t *testing.T) {
	raw := []grid.Grid[float64]{grid.New[float64]([]int{8}, 3), grid.New[float64]([]int{8}, 3)}
	given := model.Parameters{Window: []int{2}, Bandwidth: new(1.0), Terms: []model.Term{{Window: []int{2}, Bandwidth: 1, Weight: 1}}}
	for _, name := range model.Metrics() {
		for _, p := range []model.Preparation{{Gray: true}, {Resize: []int{4}}, {Scale: true, Deviations: []float64{1, 2}}} {
			m := model.Model{Metric: name, Parameters: given.For(name), Preparation: p}
			if m.Untrained() {
				continue // what is learned fits one shape anyway
			}
			d, err := model.NewDistance[float64](m, 1)
			if err != nil {
				t.Fatal(err)
			}
			errs := make([]error, 2)
			_, errs[0] = d.Distance(raw[0], raw[1])
			_, errs[1] = pairwise.Matrix(t.Context(), d, raw)
			if linear, ok := d.(metric.Transformer[float64]); ok {
				_, err := linear.Transform(nil, raw[0])
				errs = append(errs, err)
			}
			for _, err := range errs {
				if !errors.Is(err, grid.ErrShape) || !strings.Contains(err.Error(), "model.Prepare") {
					t.Errorf("%s with %+v: %v", name, p, errs)
				}
			}
		}
	}
}
