package tdml

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/simdist/simdist/grid"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/signal/circular"
)

// Learn returns the spectrum that tells the classes of items apart, with
// labels[i] the class of items[i]. It needs two classes or more, and two items in
// at least one of them. The weights have a mean of 1.
func Learn[T grid.Float](ctx context.Context, items []grid.Grid[T], labels []string, options Options) (Spectrum, error) {
	learner, err := NewLearner[T](options)
	if err != nil {
		return Spectrum{}, err
	}
	if err := each(ctx, items, labels, learner.Add); err != nil {
		return Spectrum{}, err
	}
	return learner.Spectrum()
}

// A Learner is [Learn] for items that come one at a time, in any order. It
// keeps a mean and a power spectrum for each class, and takes one Fourier
// transform for each item. The zero value has the default options. It is not
// safe for concurrent use.
type Learner[T grid.Float] struct {
	options  Options
	classes  classes[T]
	plan     *circular.Plan[float64]
	powers   [][]float64 // for each class, the power spectra of its contrasts, summed
	contrast []float64
}

// NewLearner returns a learner that has seen no items.
func NewLearner[T grid.Float](options Options) (*Learner[T], error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if options.Shrink != nil {
		options.Shrink = new(*options.Shrink) // the caller may change its own
	}
	return &Learner[T]{options: options}, nil
}

// Add learns from an item, and does not keep it. An item that is refused, for
// its shape or a missing value, leaves the learner as it was.
func (l *Learner[T]) Add(item grid.Grid[T], label string) error {
	if err := l.classes.check(item); err != nil {
		return err
	}
	if l.plan == nil {
		plan, err := circular.NewPlan[float64](slices.Clone(item.Shape))
		if err != nil {
			return err
		}
		l.plan, l.contrast = plan, make([]float64, len(item.Data))
	}
	if class, ok := l.classes.add(l.contrast, item, label); ok {
		l.addPower(l.powers[class], l.contrast)
	} else {
		l.powers = append(l.powers, make([]float64, l.plan.SpectrumLen/2))
	}
	return nil
}

// Spectrum returns what the items so far have taught. More may be added after.
func (l *Learner[T]) Spectrum() (Spectrum, error) {
	within, between, err := l.spectra()
	if err != nil {
		return Spectrum{}, err
	}
	weights, err := l.options.weigh(within, between)
	if err != nil {
		return Spectrum{}, err
	}
	return Spectrum{
		Shape:    slices.Clone(l.classes.first.Shape),
		Channels: l.classes.first.NumChannels(),
		Weights:  weights,
		J0:       floats.Dot(weights, within) / floats.Dot(weights, between),
	}, nil
}

// spectra returns p_w and p_b at every frequency.
func (l *Learner[T]) spectra() (within, between []float64, err error) {
	c := &l.classes
	if err := c.enough(); err != nil {
		return nil, nil, err
	}
	within, between = make([]float64, l.plan.SpectrumLen/2), make([]float64, l.plan.SpectrumLen/2)
	for offset := range c.offsets {
		l.addPower(between, offset)
	}
	offsets, contrasts := floats.Sum(between), 0.0
	withinPairs, betweenPairs := c.pairs()
	floats.Scale(float64(c.total)/betweenPairs, between)
	for class, power := range l.powers {
		floats.AddScaled(within, float64(c.counts[class])/withinPairs, power)
		floats.AddScaled(between, float64(c.total-c.counts[class])/betweenPairs, power)
		contrasts += floats.Sum(power)
	}
	// The factor leaves room for the sums over all frequencies that follow.
	room := 8 * float64(l.plan.Len)
	if err := differ(room*offsets, room*contrasts); err != nil {
		return nil, nil, err
	}
	return l.unfold(within), l.unfold(between), nil
}

// addPower adds |Fx|², summed over channels, to the bins of power.
func (l *Learner[T]) addPower(power, x []float64) {
	plane, spectrum := scratch.Get[float64](l.plan.Len), scratch.Get[float64](l.plan.SpectrumLen)
	defer plane.Release()
	defer spectrum.Release()
	channels := len(x) / l.plan.Len
	for c := range channels {
		circular.CopyEvery(plane.Data, 1, x[c:], channels, l.plan.Len)
		l.plan.Forward(spectrum.Data, plane.Data)
		for bin := range power {
			re, im := spectrum.Data[2*bin], spectrum.Data[2*bin+1]
			power[bin] += re*re + im*im
		}
	}
}

// unfold spreads values by bin over the whole spectrum, with exact symmetry.
func (l *Learner[T]) unfold(bins []float64) []float64 {
	whole := make([]float64, l.plan.Len)
	for bin, k := range l.plan.Frequencies {
		whole[k.Index], whole[k.Mirror] = bins[bin], bins[bin]
	}
	return whole
}
