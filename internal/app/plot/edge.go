package plot

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	nameRoom  = 110 // the widest name, in points
	mostNames = 40  // that fit along a side
	markRoom  = 6   // between a tier's labels and what lies inside them
)

// An edge is one axis of a heat map.
type edge struct {
	title   string
	order   []int     // the item at each place
	borders []float64 // between groups
	tiers   []tier    // from the cells outwards
}

// A tier is a row of labels along an edge.
type tier struct {
	marks  []mark
	turned bool // the labels stand across the edge
}

// A mark is a label with a tick, or with a bracket if it has a length.
type mark struct {
	interval
	label string
}

func (m mark) middle() float64 { return (m.low + m.high) / 2 }

// rankGroups gives each group its place, which both axes share.
func rankGroups(groups []string) map[string]int {
	rank := map[string]int{}
	var distinct []string
	for _, group := range groups {
		if _, seen := rank[group]; !seen {
			rank[group], distinct = 0, append(distinct, group)
		}
	}
	number := func(group string) float64 {
		if v, err := strconv.ParseFloat(group, 64); err == nil {
			return v
		}
		return math.Inf(1)
	}
	slices.SortStableFunc(distinct, func(a, b string) int { return cmp.Compare(number(a), number(b)) })
	for place, group := range distinct {
		rank[group] = place
	}
	return rank
}

// arrange lays n items along the left edge or the lower one.
func (s Items) arrange(n int, rank map[string]int, left bool) (edge, error) {
	if n == 0 || len(s.Names) != 0 && len(s.Names) != n || len(s.Groups) != 0 && len(s.Groups) != n {
		return edge{}, fmt.Errorf("%d names and %d groups for %d items", len(s.Names), len(s.Groups), n)
	}
	e := edge{title: fit(cmp.Or(s.Title, "item"), labelSize, matrixSide), order: make([]int, n)}
	for i := range e.order {
		e.order[i] = i
	}
	var items, groups []mark
	if len(s.Groups) > 0 {
		slices.SortStableFunc(e.order, func(i, j int) int { return rank[s.Groups[i]] - rank[s.Groups[j]] })
		groups = e.divide(s.Groups)
	}
	switch {
	case len(s.Names) > 0 && n <= mostNames:
		names := shorten(s.Names)
		for place, item := range e.order {
			items = append(items, mark{interval{float64(place), float64(place)}, names[item]})
		}
	case groups == nil:
		for _, tick := range (roundTicks{most: 8, whole: true}).Ticks(0, float64(n-1)) {
			items = append(items, mark{interval{tick.Value, tick.Value}, tick.Label})
		}
	}
	for _, marks := range [][]mark{items, groups} {
		if marks != nil {
			e.tiers = append(e.tiers, newTier(marks, matrixSide/float64(n), left))
		}
	}
	return e, nil
}

// shorten drops the folder that all the names share, or their file where they
// are like "train.npz[3]".
func shorten(names []string) []string {
	shared := names[0][:strings.LastIndexAny(names[0], `/\[`)+1]
	if slices.ContainsFunc(names, func(name string) bool { return !strings.HasPrefix(name, shared) }) {
		return names
	}
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = name[len(shared):]
		if strings.HasSuffix(shared, "[") {
			index, closed := strings.CutSuffix(short[i], "]")
			if !closed {
				return names
			}
			short[i] = index
		}
	}
	return short
}

// divide returns a mark for each group, and notes the borders between them.
func (e *edge) divide(groups []string) (marks []mark) {
	start := 0
	for end := 1; end <= len(groups); end++ {
		group := groups[e.order[start]]
		if end < len(groups) && groups[e.order[end]] == group {
			continue
		}
		marks = append(marks, mark{cells(start, end-start), group})
		if start > 0 {
			e.borders = append(e.borders, float64(start)-0.5)
		}
		start = end
	}
	if len(e.borders) > 2*mostNames {
		e.borders = nil // they would hide the cells
	}
	return marks
}

// newTier keeps the marks that have room, at cell points to an item, and turns
// the labels if they would touch.
func newTier(marks []mark, cell float64, turned bool) tier {
	t := tier{turned: turned}
	for _, m := range marks {
		room, last := math.Inf(1), mark{}
		if len(t.marks) > 0 {
			last = t.marks[len(t.marks)-1]
			room = cell * (m.middle() - last.middle())
		}
		if room < tickSize {
			continue
		}
		m.label = fit(m.label, tickSize, nameRoom)
		width := textWidth(m.label, tickSize)
		t.turned = t.turned || room < 2+(width+textWidth(last.label, tickSize))/2 || width > cell*m.length()+2*marginRoom
		t.marks = append(t.marks, m)
	}
	return t
}

// depth returns how far a tier reaches out.
func (t tier) depth() float64 {
	if !t.turned {
		return 2*markRoom + tickSize
	}
	width := 0.0
	for _, m := range t.marks {
		width = max(width, textWidth(m.label, tickSize))
	}
	return 2*markRoom + width
}

func (e edge) depth() (depth float64) {
	for _, t := range e.tiers {
		depth += t.depth()
	}
	return depth
}

// draw labels an edge. The function at returns the point that lies out from a
// place on it, and across is the rotation of a label that stands across it.
func (e edge) draw(c draw.Canvas, at func(place, out float64) vg.Point, across float64) {
	line, out := draw.LineStyle{Color: ink, Width: 0.5}, 0.0
	for _, t := range e.tiers {
		label := style(tickSize, text.XCenter, text.YTop)
		if t.turned {
			label.Rotation, label.XAlign, label.YAlign = across, text.XRight, text.YCenter
		}
		for _, m := range t.marks {
			if m.length() == 0 {
				c.StrokeLines(line, []vg.Point{at(m.low, out), at(m.low, out+3)})
			} else {
				inset := min(m.length()/6, float64(len(e.order))*1.5/matrixSide)
				low, high := m.low+inset, m.high-inset
				c.StrokeLines(line, []vg.Point{at(low, out+1.5), at(low, out+3.5), at(high, out+3.5), at(high, out+1.5)})
			}
			write(c, label, at(m.middle(), out+markRoom), m.label)
		}
		out += t.depth()
	}
}
