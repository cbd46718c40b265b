package pairwise

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/simdist/simdist/asm"
	"github.com/simdist/simdist/internal/isa"
	"github.com/simdist/simdist/internal/scratch"
)

const (
	// candidates is how many items are weighed as new medoids at once.
	candidates = 32
	// starts is how many descents there are. One alone often ends a percent or
	// more above the best.
	starts = 16
)

// fasterPAM returns the best medoids that the descents reach.
func fasterPAM(ctx context.Context, t table, k, threads int) ([]int, error) {
	descents := make([]*descent, starts)
	err := eachSpan(ctx, threads, starts, ceilDiv(starts, min(threads, starts)), func(span Span) error {
		for i := span.Start; i < span.End && ctx.Err() == nil; i++ {
			descents[i] = newDescent(t, spreadMedoids(t, k, rand.New(rand.NewPCG(uint64(i), 0))))
		}
		return descend(ctx, t, slices.Clone(descents[span.Start:span.End]))
	})
	if err != nil {
		return nil, err
	}
	return slices.MinFunc(descents, func(a, b *descent) int { return cmp.Compare(a.cost, b.cost) }).medoids, nil
}

// descend goes round the matrix until no descent can improve. Reading a strip
// costs several times more than weighing it, so they go in step and share each.
func descend(ctx context.Context, t table, active []*descent) error {
	strips, strip := ceilDiv(t.n, candidates), scratch.Aligned[float64](t.n*candidates)
	for step := 0; len(active) > 0 && ctx.Err() == nil; step++ {
		columns := nthSpan(step%strips, candidates, t.n)
		t.strip(strip, candidates, columns)
		for _, d := range active {
			d.improve(strip, columns)
		}
		active = slices.DeleteFunc(active, func(d *descent) bool { return d.idle >= strips })
	}
	return ctx.Err()
}

// spreadMedoids draws k distinct items, each with a chance in proportion to its
// distance from those before it.
func spreadMedoids(t table, k int, rng *rand.Rand) []int {
	medoids := []int{rng.IntN(t.n)}
	nearest := slices.Repeat([]float64{math.Inf(1)}, t.n)
	taken := make([]bool, t.n)
	for len(medoids) < k {
		last, total := medoids[len(medoids)-1], 0.0
		taken[last] = true
		for i := range nearest {
			nearest[i] = min(nearest[i], t.at(i, last))
			total += nearest[i]
		}
		next, left := 0, float64(total*rng.Float64())
		for i := 0; i < t.n && left >= 0; i++ {
			if !taken[i] {
				next, left = i, left-nearest[i]
			}
		}
		medoids = append(medoids, next)
	}
	return medoids
}

// A descent is one run of FasterPAM.
type descent struct {
	set     isa.Set
	table   table
	medoids []int
	cost    float64
	idle    int // strips since the last swap

	// Each item's nearest and second nearest medoid, as indices into medoids,
	// and its distances to them.
	owner, backup []int
	near, far     []float64

	// Row m of sums is what each candidate would cost on top of the last row,
	// if it replaced medoid m rather than joined the medoids.
	sums []float64
}

func newDescent(t table, medoids []int) *descent {
	d := &descent{
		set: isa.Selected(), table: t, medoids: medoids,
		owner: make([]int, t.n), backup: make([]int, t.n),
		near: make([]float64, t.n), far: make([]float64, t.n),
		sums: scratch.Aligned[float64]((len(medoids) + 1) * candidates),
	}
	for i := range t.n {
		d.rank(i)
		d.cost += d.near[i]
	}
	return d
}

// rank finds the two nearest medoids of item i.
func (d *descent) rank(i int) {
	d.near[i], d.far[i] = math.Inf(1), math.Inf(1)
	for m, medoid := range d.medoids {
		d.offer(i, m, d.table.at(i, medoid))
	}
}

func (d *descent) offer(i, m int, distance float64) {
	switch {
	case distance < d.near[i]:
		d.backup[i], d.far[i] = d.owner[i], d.near[i]
		d.owner[i], d.near[i] = m, distance
	case distance < d.far[i]:
		d.backup[i], d.far[i] = m, distance
	}
}

// improve makes the best swap with an item of columns, if one lowers the cost.
func (d *descent) improve(strip []float64, columns Span) {
	clear(d.sums)
	losses, joined := d.sums[:len(d.medoids)*candidates], d.sums[len(d.medoids)*candidates:]
	const step = 1 << 14 // assembly cannot be preempted
	for i := 0; i < d.table.n; i += step {
		asm.SwapCosts(d.set, joined, losses, strip[i*candidates:], d.near[i:], d.far[i:], d.owner[i:min(i+step, d.table.n)])
	}
	// A gain within the rounding of the sums could make the descent cycle.
	least, out, in := d.cost*(1-float64(d.table.n)*0x1p-51), -1, -1
	for m := range d.medoids {
		for c, loss := range losses[m*candidates:][:columns.Len()] {
			if cost := joined[c] + loss; cost < least {
				least, out, in = cost, m, c
			}
		}
	}
	if d.idle++; out >= 0 {
		d.swap(out, columns.Start+in, strip[in:])
	}
}

// swap makes item medoid m; column holds its distances, a row of a strip apart.
func (d *descent) swap(m, item int, column []float64) {
	d.medoids[m], d.cost, d.idle = item, 0, 0
	for i := range d.owner {
		if d.owner[i] == m || d.backup[i] == m {
			d.rank(i)
		} else {
			d.offer(i, m, column[i*candidates])
		}
		d.cost += d.near[i]
	}
}
