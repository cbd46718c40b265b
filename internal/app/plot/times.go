package plot

import (
	"cmp"
	"math"
	"slices"
	"time"

	gonum "gonum.org/v1/plot"
)

// Times labels the steps of a series. The zero value counts positions.
type Times struct {
	Name   string
	Dated  bool      // the values are Unix seconds, and are shown in UTC
	Values []float64 // one for each step, rising; NaN where unknown
}

// mostTimes is how many dates fit along the page.
const mostTimes = 6

// label gives a panel its horizontal axis. The steps stay evenly spaced, as the
// metrics see them, and each round time stands at the step that reaches it.
func (t Times) label(p *panel) {
	p.X.Label.Text, p.X.Tick.Marker = "position", roundTicks{most: 8, whole: true}
	if !slices.ContainsFunc(t.Values, finite) {
		return
	}
	span := cover(t.Values)
	round := roundTicks{most: mostTimes, whole: span.length() >= mostTimes}.Ticks(span.low, span.high)
	if t.Dated {
		round = calendarTicks(span)
	}
	var ticks gonum.ConstantTicks
	for _, tick := range round {
		tick.Value = t.position(tick.Value)
		// Several round times may fall into one pause of the recording.
		if last := len(ticks) - 1; last >= 0 && tick.Value-ticks[last].Value < 0.7*(p.X.Max-p.X.Min)/mostTimes {
			ticks = ticks[:last]
		}
		ticks = append(ticks, tick)
	}
	if len(ticks) > 0 {
		p.X.Label.Text, p.X.Tick.Marker = fit(cmp.Or(t.Name, "time"), labelSize, pageWidth/2), ticks
	}
}

// position returns where the series first reaches a time.
func (t Times) position(when float64) float64 {
	i := slices.IndexFunc(t.Values, func(v float64) bool { return v >= when })
	if i <= 0 || !finite(t.Values[i-1]) {
		return float64(max(i, 0))
	}
	return float64(i) - (t.Values[i]-when)/(t.Values[i]-t.Values[i-1])
}

// calendarTicks marks the finest round unit that does not crowd the axis.
func calendarTicks(span interval) (ticks []gonum.Tick) {
	const minute, hour, day, month = 60, 3600, 86400, 30.44 * 86400
	add := func(t time.Time, layout string) {
		if v := float64(t.Unix()) + float64(t.Nanosecond())/1e9; v >= span.low && v <= span.high {
			ticks = append(ticks, gonum.Tick{Value: v, Label: t.UTC().Format(layout)})
		}
	}
	for _, unit := range []struct {
		layout  string
		seconds []float64
	}{
		{"15:04:05.000", []float64{0.001, 0.005, 0.02, 0.1, 0.2, 0.5}},
		{"15:04:05", []float64{1, 2, 5, 10, 15, 30}},
		{"Jan 2 15:04", []float64{minute, 2 * minute, 5 * minute, 10 * minute, 15 * minute, 30 * minute, hour, 2 * hour, 3 * hour, 6 * hour, 12 * hour}},
		{time.DateOnly, []float64{day, 2 * day, 4 * day, 7 * day, 14 * day}},
	} {
		for _, step := range unit.seconds {
			if span.length() <= mostTimes*step {
				for k := range mostTimes + 1 {
					add(time.UnixMilli(int64(math.Round(1000*step*(math.Ceil(span.low/step)+float64(k))))), unit.layout)
				}
				return ticks
			}
		}
	}
	months, layout := 0, "2006-01"
	for _, months = range []int{1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000} {
		if span.length() <= mostTimes*month*float64(months) {
			break
		}
	}
	if months >= 12 {
		layout = "2006"
	}
	first := time.Unix(int64(span.low), 0).UTC()
	start := (12*first.Year() + int(first.Month()) - 1) / months * months
	for k := range mostTimes + 2 {
		add(time.Date(0, time.Month(1+start+k*months), 1, 0, 0, 0, 0, time.UTC), layout)
	}
	return ticks
}
