package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/simdist/simdist/dataset"
	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/model"
)

// Model returns the model that the flags describe, which is partial unless it
// comes from --model, once it is sure that the outputs can be written.
func (r *Request) Model(ctx context.Context, outputs ...string) (m model.Model, err error) {
	if r.ModelPath != "" {
		if other := slices.DeleteFunc(r.Given(), func(name string) bool { return name == "model" }); len(other) > 0 {
			return m, Usagef("--model sets the metric and its parameters, so --%s cannot go with it", other[0])
		}
		m, err = r.Load()
	} else {
		name := cmp.Or(r.Metric, defaultMetric)
		if r.WeightsPath != "" && !(model.Model{Metric: name}).Uses("weights") {
			return m, Usagef("%s does not use --weights", name)
		}
		m, err = r.Named(ctx, name, r.Parameters)
	}
	if err != nil {
		return m, err
	}
	return m, r.Reserve(outputs...)
}

// Named returns a model of the metric, with the preparation that the flags ask
// for, and with their weights if it takes any.
func (r *Request) Named(ctx context.Context, name string, p model.Parameters) (m model.Model, err error) {
	m = model.Model{Metric: name, Parameters: p, Preparation: model.Preparation{Gray: r.Input.Gray, Resize: r.Input.Resize, Scale: r.Scale}}
	if err := m.Validate(); err != nil || r.WeightsPath == "" || !m.Uses("weights") {
		return m, Usage(err)
	}
	if m.Parameters.Weights, err = r.readWeights(ctx); err != nil {
		return m, fmt.Errorf("--weights: %w", err)
	}
	if err := m.Validate(); err != nil {
		return m, fmt.Errorf("--weights %s: %w", r.WeightsPath, err)
	}
	return m, nil
}

// readWeights reads a value for each position, and shapes them as the items are.
func (r *Request) readWeights(ctx context.Context) (*model.Weights, error) {
	if err := r.Protect(r.WeightsPath); err != nil {
		return nil, err
	}
	sets, err := dataset.Read[float64](ctx, dataset.Options{Decimal: r.Input.Decimal}, dataset.Source{Path: r.WeightsPath})
	if err != nil {
		return nil, err
	}
	w := sets[0].Items[0]
	switch {
	case w.NumChannels() > 1 && len(w.Shape) == 1: // A table's columns are an axis.
		w = grid.Grid[float64]{Shape: []int{w.Shape[0], w.Channels}, Data: w.Data}
	case w.NumChannels() > 1:
		w, err = grid.Gray(w)
	}
	if folded := (grid.Grid[float64]{Shape: r.Input.Shape, Data: w.Data}); folded.Validate() == nil {
		w = folded
	}
	// A negative weight must reach the metric's check, and not vanish in a mean.
	if err == nil && r.Input.Resize != nil && slices.Min(w.Data) >= 0 {
		w, err = grid.Resize(w, r.Input.Resize)
	}
	return &model.Weights{Shape: w.Shape, Values: w.Data}, err
}

// Load reads --model.
func (r *Request) Load() (model.Model, error) {
	if err := r.Protect(r.ModelPath); err != nil {
		return model.Model{}, err
	}
	file, err := os.Open(r.ModelPath)
	if err != nil {
		return model.Model{}, fmt.Errorf("cannot read the model: %w", err)
	}
	defer file.Close() //nolint:errcheck // it was only read
	m, err := model.Read(file)
	if err != nil {
		return m, fmt.Errorf("%s: %w", r.ModelPath, err)
	}
	return r.Adopt(m, r.ModelPath)
}

// Adopt takes a complete model from the named file for this request. The flags
// may add to its preparation, but not contradict it.
func (r *Request) Adopt(m model.Model, path string) (model.Model, error) {
	r.ModelPath = path
	p, resize := &m.Preparation, r.Input.Resize
	if p.Resize == nil {
		p.Resize = resize
	} else if resize != nil && !slices.Equal(resize, p.Resize) {
		return m, fmt.Errorf("%s resizes its items to %s, not %s: leave --resize out", path, Shape(p.Resize), Shape(resize))
	}
	p.Gray = p.Gray || r.Input.Gray
	return m, nil
}
