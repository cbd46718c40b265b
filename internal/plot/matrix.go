package plot

import (
	"cmp"
	"errors"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"
	gonum "gonum.org/v1/plot"
	"gonum.org/v1/plot/text"
)

// A Matrix is a heat map of distances.
type Matrix struct {
	Title         string
	Measure       string // the label of the colour bar
	Values        mat.Matrix
	Rows, Columns Items
}

// Items describes the rows or the columns of a matrix. Any field may be empty.
type Items struct {
	Title string
	// Names are shown if all of them fit.
	Names []string
	// Groups holds each item's cluster or label. The items of a group are drawn
	// side by side: numbers in their order, and then words as they first appear.
	Groups []string
}

const (
	matrixSide = 340 // points
	nameRoom   = 110 // the widest name, in points
	mostNames  = 40  // that fit along a side
)

func (m Matrix) layout() (*page, error) {
	if m.Values == nil {
		return nil, errors.New("the matrix has no values")
	}
	n, k := m.Values.Dims()
	rank := rankGroups(slices.Concat(m.Rows.Groups, m.Columns.Groups))
	rows, rowErr := m.Rows.arrange(n, rank)
	columns, columnErr := m.Columns.arrange(k, rank)
	if err := cmp.Or(rowErr, columnErr); err != nil {
		return nil, err
	}
	turned := widest(columns.ticks)+3 > matrixSide/float64(len(columns.ticks))
	below := float64(axisRoom)
	if turned {
		below += widest(columns.ticks) - tickSize/2
	}
	b := box{30 + widest(rows.ticks), titleRoom, matrixSide, matrixSide}
	p := &page{title: m.Title, width: b.left + b.width + barRoom, height: b.bottom() + below}
	heat := p.panel(b, cells(0, k), cells(0, n))
	heat.Y.Scale = gonum.InvertedScale{Normalizer: gonum.LinearScale{}}
	heat.X.Label.Text, heat.X.Tick.Marker = columns.title, columns.ticks
	heat.yLabel, heat.Y.Tick.Marker = rows.title, rows.ticks
	if turned {
		label := &heat.X.Tick.Label
		label.Rotation, label.XAlign, label.YAlign = math.Pi/2, text.XRight, text.YCenter
		for i := range columns.ticks {
			columns.ticks[i].Label += "\u00a0\u00a0" // gonum leaves turned labels no gap
		}
	}
	f := newField(n, k, func(i, j int) float64 { return m.Values.At(rows.order[i], columns.order[j]) })
	colours := newRamp(f.values)
	heat.heat(f, colours)
	for _, y := range rows.borders {
		heat.rule(heat.X.Min, y, heat.X.Max, y, color.White, 0.6)
	}
	for _, x := range columns.borders {
		heat.rule(x, heat.Y.Min, x, heat.Y.Max, color.White, 0.6)
	}
	p.colourBar(b, colours, cmp.Or(m.Measure, "distance"))
	return p, nil
}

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

// An arrangement is one axis of a heat map.
type arrangement struct {
	title   string
	order   []int     // the item at each place
	borders []float64 // between groups
	ticks   gonum.ConstantTicks
}

func (s Items) arrange(n int, rank map[string]int) (arrangement, error) {
	if n == 0 || len(s.Names) != 0 && len(s.Names) != n || len(s.Groups) != 0 && len(s.Groups) != n {
		return arrangement{}, fmt.Errorf("%d names and %d groups for %d items", len(s.Names), len(s.Groups), n)
	}
	a := arrangement{title: fit(cmp.Or(s.Title, "item"), labelSize, matrixSide), order: make([]int, n)}
	for i := range a.order {
		a.order[i] = i
	}
	if len(s.Groups) > 0 {
		slices.SortStableFunc(a.order, func(i, j int) int { return rank[s.Groups[i]] - rank[s.Groups[j]] })
	}
	switch {
	case len(s.Names) > 0 && n <= mostNames:
		for place, item := range a.order {
			name := s.Names[item]
			if len(s.Groups) > 0 {
				name += " (" + s.Groups[item] + ")"
			}
			a.mark(float64(place), name)
		}
	case len(s.Groups) == 0:
		for _, tick := range (roundTicks{most: 8, whole: true}).Ticks(0, float64(n-1)) {
			a.mark(tick.Value, tick.Label)
		}
	}
	a.divide(s.Groups)
	return a, nil
}

// divide finds the borders of the groups, and names them unless the items have
// been named.
func (a *arrangement) divide(groups []string) {
	named, spacing := len(a.ticks) > 0, float64(len(groups))/mostNames
	start := 0
	for end := 1; end <= len(groups); end++ {
		group := groups[a.order[start]]
		if end < len(groups) && groups[a.order[end]] == group {
			continue
		}
		middle := float64(start+end-1) / 2
		if !named && (len(a.ticks) == 0 || middle-a.ticks[len(a.ticks)-1].Value >= spacing) {
			a.mark(middle, group)
		}
		if start > 0 {
			a.borders = append(a.borders, float64(start)-0.5)
		}
		start = end
	}
	if len(a.borders) > 2*mostNames {
		a.borders = nil // they would hide the cells
	}
}

func (a *arrangement) mark(place float64, label string) {
	a.ticks = append(a.ticks, gonum.Tick{Value: place, Label: fit(label, tickSize, nameRoom)})
}
