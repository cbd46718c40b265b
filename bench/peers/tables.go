package main

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/cpuid/v2"
	"gonum.org/v1/gonum/stat"

	"github.com/simdist/simdist/bench/internal/markdown"
)

func (r *report) tables(works []work) []byte {
	m := new(bytes.Buffer)
	fmt.Fprintf(m, "%s (family %d, model %d), %d cores, %s.\n",
		cpuid.CPU.BrandName, cpuid.CPU.Family, cpuid.CPU.Model, runtime.NumCPU(), runtime.Version())
	markdown.Table(m, "### Peaks of one thread", "set", "float64 GFLOP/s", "GB/s read from memory")
	for _, s := range oneThread() {
		markdown.Row(m, s.set.String(), digits(2*r.Peaks[s.set.String()].Operations/1e9), digits(r.Peaks[s.set.String()].Bytes/1e9))
	}
	var goPeers []work
	for len(works) > 0 {
		n := max(slices.IndexFunc(works, func(w work) bool { return w.group != works[0].group }), 0)
		if n == 0 {
			n = len(works)
		}
		switch group := works[:n]; {
		case !group[0].fourier:
			r.threadedTable(m, group)
		case group[0].peer.native == nil:
			r.fourierTable(m, group)
		default:
			goPeers = append(goPeers, group...)
		}
		works = works[n:]
	}
	r.goTable(m, goPeers)
	markdown.Table(m, "### Whole commands", "simdist …", "one thread", "two")
	for _, t := range r.Commands {
		markdown.Row(m, "`"+t.Command+"`", duration(t.Seconds[0]), duration(t.Seconds[1]))
	}
	markdown.Table(m, "### How cost grows", "work", "for each", "n: nanoseconds")
	for _, c := range r.Curves {
		points := make([]string, len(c.Sizes))
		for i, n := range c.Sizes {
			points[i] = fmt.Sprintf("%d: %s", n, digits(c.Nanoseconds[i]))
		}
		markdown.Row(m, c.Name, c.Unit, strings.Join(points, " · "))
	}
	return m.Bytes()
}

func oneThread() []setting { return settings()[:len(settings())-1] }

// across returns a cell for each setting of one thread.
func across(cell func(s setting) string) (cells []string) {
	for _, s := range oneThread() {
		cells = append(cells, cell(s))
	}
	return cells
}

func (r *report) threadedTable(m io.Writer, works []work) {
	markdown.Table(m, "### "+works[0].group, slices.Concat([]string{"work", "type", "our time", "peer", "target"},
		across(func(s setting) string { return s.set.String() }), []string{"two threads", "gain from two"})...)
	for _, w := range works {
		for _, precision := range precisions {
			first, two := r.find(w, precision, settings()[0]), r.find(w, precision, setting{widest(), 2})
			if first.Seconds > 0 {
				markdown.Row(m, w.name, slices.Concat([]string{precision, duration(first.Seconds), first.Peer, times(first.Target)},
					across(func(s setting) string { return r.find(w, precision, s).cell() }),
					[]string{times(two.Ratio), times(two.SpeedUp)})...)
			}
		}
	}
}

func (r *report) fourierTable(m io.Writer, works []work) {
	complexNames := map[string]string{double: "complex128", single: "complex64"}
	headings, means := []string{"work"}, []string{}
	for _, precision := range precisions {
		headings = slices.Concat(headings, []string{complexNames[precision]}, across(func(s setting) string { return s.set.String() }))
		means = slices.Concat(means, []string{""}, across(func(s setting) string {
			return result{Ratio: r.meanRatio(works, precision, s), Target: 1}.cell()
		}))
	}
	markdown.Table(m, fmt.Sprintf("### %s, against %s (target %s)", works[0].group, r.find(works[0], double, settings()[0]).Peer, times(works[0].target)), headings...)
	for _, w := range works {
		var cells []string
		for _, precision := range precisions {
			cells = slices.Concat(cells, []string{duration(r.find(w, precision, settings()[0]).Seconds)},
				across(func(s setting) string { return r.find(w, precision, s).cell() }))
		}
		markdown.Row(m, w.name, cells...)
	}
	if works[0].group == powersOfTwo {
		markdown.Row(m, "geometric mean (target 1×)", means...)
	}
}

func (r *report) meanRatio(works []work, precision string, s setting) float64 {
	var ratios []float64
	for _, w := range works {
		ratios = append(ratios, r.find(w, precision, s).Ratio)
	}
	return stat.GeometricMean(ratios, nil)
}

// goTable has a row for each size, and columns for each Go peer.
func (r *report) goTable(m io.Writer, works []work) {
	headings, rows := []string{"work"}, [][]string{}
	for i, w := range works {
		if i == 0 || w.group != works[i-1].group {
			headings = append(headings, across(func(s setting) string {
				return fmt.Sprintf("%s (target %s), %v", r.find(w, double, s).Peer, times(w.target), s.set)
			})...)
		}
		at := slices.IndexFunc(rows, func(row []string) bool { return row[0] == w.name })
		if at < 0 {
			at, rows = len(rows), append(rows, []string{w.name})
		}
		rows[at] = append(rows[at], across(func(s setting) string { return r.find(w, double, s).cell() })...)
	}
	markdown.Table(m, "### FFT in complex128, against Go libraries", headings...)
	for _, row := range rows {
		markdown.Row(m, row[0], row[1:]...)
	}
}

// cell returns the ratio, in bold if it misses the target, and the share of the peak.
func (r result) cell() string {
	text := times(r.Ratio)
	if r.Ratio > 0 && r.Ratio < r.Target {
		text = "**" + text + "**"
	}
	if share := max(r.Arithmetic, r.Bandwidth); share > 0 {
		text += fmt.Sprintf(" (%.0f%%)", 100*share)
	}
	return text
}

func times(ratio float64) string {
	if ratio > 0 {
		return digits(ratio) + "×"
	}
	return "–"
}

// digits rounds to three significant figures.
func digits(x float64) string {
	if x >= 1000 {
		return strconv.FormatFloat(math.Round(x), 'f', 0, 64)
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

func duration(seconds float64) string {
	for _, unit := range []string{"s", "ms", "µs"} {
		if seconds >= 1 {
			return digits(seconds) + " " + unit
		}
		seconds *= 1000
	}
	return digits(seconds) + " ns"
}
