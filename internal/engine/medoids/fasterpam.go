package medoids

// FasterPAM (Schubert and Rousseeuw, "Fast and Eager k-Medoids Clustering", 2021),
// with two departures. It takes the best swap among a strip of 32 candidates, not
// the first that helps, so that they fill the vector registers. And it keeps the
// best of several descents, which share their passes over the matrix.

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/base/isa"
	"github.com/simdist/simdist/internal/base/num"
	"github.com/simdist/simdist/internal/base/scratch"
	"github.com/simdist/simdist/internal/engine"
)

// fasterPAM returns the best medoids that several descents reach. Each starts
// from its own medoids and at its own strip of the matrix: if they met the
// candidates in one order, they would end alike.
func fasterPAM(ctx context.Context, t Table, k, threads int) ([]int, error) {
	// A descent holds k columns. All together take 64 MB, or half of the matrix.
	starts := min(max(max(1<<23/t.n, t.n/2)/k, 1), 16)
	descents := make([]*descent, starts)
	err := engine.EachSpan(ctx, threads, starts, num.CeilDiv(starts, min(threads, starts)), func(span engine.Span) error {
		for i := span.Start; i < span.End; i++ {
			descents[i] = newDescent(t, rand.New(rand.NewPCG(uint64(i), 0)).Perm(t.n)[:k])
			descents[i].first = i * max(t.n/stripWidth/(2*starts), 1)
		}
		return descend(ctx, t, descents[span.Start:span.End])
	})
	if err != nil {
		return nil, err
	}
	descents = slices.DeleteFunc(descents, func(d *descent) bool { return d.merged })
	return slices.MinFunc(descents, compareDescents).sortedMedoids(), nil
}

// descend goes round the strips until no descent can improve. Reading a strip
// costs several times more than weighing it, so they go in step and share each.
func descend(ctx context.Context, t Table, descents []*descent) error {
	var active []*descent
	strips, started := num.CeilDiv(t.n, stripWidth), 0
	for step := descents[0].first; (started < len(descents) || len(active) > 0) && ctx.Err() == nil; step++ {
		if started < len(descents) && descents[started].first == step {
			active = append(active, descents[started])
			started++
		}
		columns := engine.NthSpan(step%strips, stripWidth, t.n)
		t.eachPiece(columns, func(rows engine.Span, piece []float64) {
			for _, d := range active {
				asm.SwapCosts(d.set, d.joined, d.losses, piece, d.near[rows.Start:], d.far[rows.Start:], d.owner[rows.Start:rows.End])
			}
		})
		for _, d := range active {
			d.improve(columns)
		}
		// Descents with the same medoids have the same future, so one is enough.
		for _, d := range active {
			d.merged = d.idle == 0 && slices.ContainsFunc(descents[:started], func(other *descent) bool {
				return other != d && !other.merged && compareDescents(d, other) == 0
			})
		}
		active = slices.DeleteFunc(active, func(d *descent) bool { return d.merged || d.idle >= strips })
	}
	return ctx.Err()
}

// A descent is one run of FasterPAM. Its course depends on the set of its
// medoids, and not on their order.
type descent struct {
	set     isa.Set
	table   Table
	medoids []int
	cost    float64
	first   int  // the step at which it starts
	idle    int  // strips since the last swap
	merged  bool // another descent goes on in its place

	distances []float64 // from item i to medoid m, at i·k + m
	// Each item's nearest and second nearest medoid, as indices into medoids,
	// and its distances to them.
	owner, backup []int
	near, far     []float64
	// For each candidate of a strip: the cost if it joined the medoids and, in
	// row m, how much more if medoid m then left.
	joined, losses []float64
}

func newDescent(t Table, medoids []int) *descent {
	k := len(medoids)
	d := &descent{
		set: isa.Selected(), table: t, medoids: medoids, distances: make([]float64, t.n*k),
		owner: make([]int, t.n), backup: make([]int, t.n),
		near: make([]float64, t.n), far: make([]float64, t.n),
		joined: scratch.Aligned[float64](stripWidth), losses: scratch.Aligned[float64](k * stripWidth),
	}
	for i := range t.n {
		for m, medoid := range medoids {
			d.distances[i*k+m] = t.at(i, medoid)
		}
		d.rank(i)
		d.cost += d.near[i]
	}
	return d
}

func (d *descent) sortedMedoids() []int { return slices.Sorted(slices.Values(d.medoids)) }

func compareDescents(a, b *descent) int {
	if a.cost != b.cost {
		return cmp.Compare(a.cost, b.cost)
	}
	return slices.Compare(a.sortedMedoids(), b.sortedMedoids())
}

// rank finds the two nearest medoids of item i.
func (d *descent) rank(i int) {
	owner, backup, near, far := 0, 0, math.Inf(1), math.Inf(1)
	for m, distance := range d.distances[i*len(d.medoids):][:len(d.medoids)] {
		switch {
		case distance >= far:
		case distance < near:
			owner, backup, near, far = m, owner, distance, near
		default:
			backup, far = m, distance
		}
	}
	d.owner[i], d.backup[i], d.near[i], d.far[i] = owner, backup, near, far
}

// improve makes the best swap with an item of columns, if one lowers the cost.
func (d *descent) improve(columns engine.Span) {
	// A gain within the rounding of the sums could make the descent cycle.
	least, out, in := d.cost*(1-float64(d.table.n)*0x1p-51), -1, -1
	for m, medoid := range d.medoids {
		for c, loss := range d.losses[m*stripWidth:][:columns.Len()] {
			if cost := d.joined[c] + loss; cost < least || cost == least && out >= 0 && medoid < d.medoids[out] {
				least, out, in = cost, m, c
			}
		}
	}
	clear(d.joined)
	clear(d.losses)
	if d.idle++; out >= 0 {
		d.swap(out, columns.Start+in)
	}
}

// swap makes item medoid m.
func (d *descent) swap(m, item int) {
	d.medoids[m], d.cost, d.idle = item, 0, 0
	k := len(d.medoids)
	// With no branch to wait for, the cache misses of this loop overlap.
	for i := range d.table.n {
		d.distances[i*k+m] = d.table.at(i, item)
	}
	for i := range d.table.n {
		if d.owner[i] == m || d.backup[i] == m || d.distances[i*k+m] < d.far[i] {
			d.rank(i)
		}
		d.cost += d.near[i]
	}
}
