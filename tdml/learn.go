package tdml

import (
	"context"
	"slices"

	"github.com/simdist/simdist/grid"
	"gonum.org/v1/gonum/floats"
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
	fourier  *fourier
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
	if l.fourier == nil {
		f, err := newFourier(item.Shape, item.NumChannels())
		if err != nil {
			return err
		}
		l.fourier, l.contrast = f, make([]float64, len(item.Data))
	}
	if class, ok := l.classes.add(l.contrast, item, label); ok {
		l.fourier.addPower(l.powers[class], l.contrast)
	} else {
		l.powers = append(l.powers, make([]float64, l.fourier.bins))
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
	within, between = make([]float64, l.fourier.bins), make([]float64, l.fourier.bins)
	for offset := range c.offsets {
		l.fourier.addPower(between, offset)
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
	room := 8 * float64(l.fourier.positions)
	if err := differ(room*offsets, room*contrasts); err != nil {
		return nil, nil, err
	}
	return l.fourier.unfold(within), l.fourier.unfold(between), nil
}
