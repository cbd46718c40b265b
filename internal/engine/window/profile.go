package window

// The matrix profile (Yeh et al. 2016), and MPdist (Gharghabi et al. 2018), which is a
// quantile of the profiles of two items in each other.

import (
	"context"
	"math"
	"slices"

	"github.com/simdist/simdist/internal/engine/direct"
)

// A Profile has the nearest window in the other item, for each whole window.
type Profile struct {
	Distances []float64
	Nearest   []int // places, or −1 where there is none and the distance is +Inf
}

// Profiles returns the profile of a in b, and that of b in a.
func Profiles(ctx context.Context, a, b *Item, threads int) (ofA, ofB Profile, err error) {
	if order(a, b) > 0 { // the columns should be the longer side
		ofB, ofA, err = Profiles(ctx, b, a, threads)
		return ofA, ofB, err
	}
	j := newJoin(ctx, a, b, threads)
	defer j.release()
	if err = j.find(); err == nil {
		ofA, err = j.profile(0)
	}
	if err == nil {
		ofB, err = j.profile(1)
	}
	return ofA, ofB, err
}

// SelfJoin returns the profile of an item among its own windows that are not trivially near.
func SelfJoin(ctx context.Context, it *Item, threads int) (Profile, error) {
	j := newJoin(ctx, it, nil, threads)
	defer j.release()
	if err := j.find(); err != nil {
		return Profile{}, err
	}
	return j.profile(0)
}

func (j *join) profile(side int) (Profile, error) {
	it := j.items[side]
	p := Profile{j.distances(nil, side), slices.Repeat([]int{-1}, it.count)}
	for _, r := range it.runs {
		for i := range r.count {
			b := &j.best[side][r.slot+i*it.step()]
			switch {
			case b.other == nobody:
			case b.low > math.MaxFloat64:
				return Profile{}, errOverflow
			default:
				p.Nearest[r.first+i] = j.items[1-side].place(b.other)
			}
		}
	}
	return p, nil
}

// distances returns those of a side by number, in the memory of dst.
func (j *join) distances(dst []float64, side int) []float64 {
	it := j.items[side]
	dst = resize(dst, it.count)
	for _, r := range it.runs {
		for i := range r.count {
			dst[r.first+i] = j.best[side][r.slot+i*it.step()].low
		}
	}
	return dst
}

// NearestByPosition is ByPosition for a profile's indices, with −1 for NaN.
func (it *Item) NearestByPosition(nearest []int) []int {
	_, data := spread(&it.layout, nearest, -1)
	return data
}

// mpdists stores the MPdist of two items at each alpha in dst.
func mpdists(ctx context.Context, x, y *Item, threads int, dst []float64) error {
	alphas, positions := x.plan.options.Alphas, x.positions()+y.positions()
	dst = dst[:len(alphas)]
	j := newJoin(ctx, x, y, threads)
	defer j.release()
	m := &j.minima
	if !j.long() {
		if precise, err := j.mpdistsByMinima(dst); precise || err != nil {
			return err
		}
	}
	j.rank = profileRank(alphas[len(alphas)-1], positions, x.count+y.count)
	if err := j.find(); err != nil || j.enoughZeros() {
		clear(dst)
		return err
	}
	m.rows, m.columns = j.distances(m.rows, 0), j.distances(m.columns, 1)
	if profileQuantiles(j.plan.set, dst, m.rows, m.columns, alphas, positions); slices.Contains(dst, math.Inf(1)) {
		return errOverflow
	}
	return nil
}

// mpdistsByMinima takes the quantiles of the least entries, and reports whether those
// are as precise as direct distances.
func (j *join) mpdistsByMinima(dst []float64) (precise bool, err error) {
	znorm, m := j.plan.options.ZNorm, &j.minima
	if j.single = j.single && !znorm; j.producer == panelProducts && !znorm {
		j.producer = panelDifferences
	}
	if err := m.find(j.pass, 1, j.zone, j.threads); err != nil {
		return false, err
	}
	profileQuantiles(j.plan.set, dst, m.rows, m.columns, j.plan.options.Alphas, j.x.positions()+j.y.positions())
	least, bound := dst[0], j.boundFor(1, 0)
	switch {
	case dst[len(dst)-1] > math.MaxFloat64:
	case znorm:
		precise = least > direct.Zero*direct.Zero && bound.most(least)-bound.least(least) < direct.Zero
	default: // no square has underflowed
		precise = least > leastUnscaled || min(j.x.finest, j.y.finest) > leastUnscaled
	}
	for i, square := range dst {
		dst[i] = math.Sqrt(square)
	}
	return precise, nil
}
