package axial

import (
	"math"

	"github.com/simdist/simdist/internal/base/num"
)

// A Map is a matrix for one axis: a [Toeplitz], a [Band], a [Recurrence] or a
// [Periodic].
type Map interface {
	// dims returns the length of the axis after and before the map.
	dims() (out, in int)
	// bounds returns a bound on the 2-norm of the matrix of magnitudes, and on
	// the number of roundings that any term of a result goes through.
	bounds() (gain, roundings float64)
}

// A Toeplitz is every Step-th value of the full correlation of N values with
// Taps: y[j] = Σ Taps[k]·x[j·Step + k − (len(Taps)−1)].
type Toeplitz struct {
	N, Step int
	Taps    []float64
	// Valid, with a Step of 1, keeps only the values whose taps all meet x.
	Valid bool
}

// padding returns how many zeros are read at each end.
func (t Toeplitz) padding() int {
	if t.Valid {
		return 0
	}
	return len(t.Taps) - 1
}

func (t Toeplitz) dims() (out, in int) { return (t.N+2*t.padding()-len(t.Taps))/t.Step + 1, t.N }

// bounds uses ‖A‖² ≤ ‖A‖₁·‖A‖∞, as does that of a Band.
func (t Toeplitz) bounds() (gain, roundings float64) {
	var row, column float64
	for phase := range t.Step {
		var sum float64
		for k := phase; k < len(t.Taps); k += t.Step {
			sum += math.Abs(t.Taps[k])
		}
		row, column = row+sum, max(column, sum)
	}
	return math.Sqrt(row * column), float64(min(len(t.Taps), t.N) + 1)
}

// Band returns t row by row.
func (t Toeplitz) Band() Band {
	out, _ := t.dims()
	b := Band{N: t.N, Rows: make([]Row, out)}
	for j := range b.Rows {
		start := j*t.Step - t.padding()
		b.Rows[j] = Row{max(start, 0), t.Taps[max(-start, 0):min(len(t.Taps), t.N-start)]}
	}
	return b
}

// A Band is a matrix of N columns, given by the stretch of each row that is not
// zero. Rows may share their weights.
type Band struct {
	N    int
	Rows []Row
}

// A Row holds the entries from column Start on. It has at least one.
type Row struct {
	Start   int
	Weights []float64
}

func (r Row) end() int { return r.Start + len(r.Weights) }

// Trimmed returns r without the entries at either end that are at most floor in
// magnitude, but for the one in column keep.
func (r Row) Trimmed(floor float64, keep int) Row {
	for r.Start < keep && math.Abs(r.Weights[0]) <= floor {
		r.Start, r.Weights = r.Start+1, r.Weights[1:]
	}
	for r.end()-1 > keep && math.Abs(r.Weights[len(r.Weights)-1]) <= floor {
		r.Weights = r.Weights[:len(r.Weights)-1]
	}
	return r
}

func (b Band) dims() (out, in int) { return len(b.Rows), b.N }

func (b Band) bounds() (gain, roundings float64) {
	var mostRow, mostColumn float64
	columns := make([]float64, b.N)
	for _, row := range b.Rows {
		var sum, terms float64
		for k, w := range row.Weights {
			if w != 0 {
				terms++
			}
			sum += math.Abs(w)
			columns[row.Start+k] += math.Abs(w)
			mostColumn = max(mostColumn, columns[row.Start+k])
		}
		mostRow, roundings = max(mostRow, sum), max(roundings, terms+1)
	}
	return math.Sqrt(mostRow * mostColumn), roundings
}

// A Recurrence is y[i] = x[i] + Decay·y[i−1] over N ≥ 2 values, scaled by
// √(1 − Decay²) but for the last.
type Recurrence struct {
	N     int
	Decay float64

	transposed bool // the first input is left unscaled, and not the last output
	lead       int  // inputs before the N, which stand for all the past of a periodic axis
}

func (r Recurrence) dims() (out, in int) { return r.N, r.N + r.lead }

// bounds takes the gain from the greatest row sum of G = AᵀA, which is Σ r^|k|. A
// term is rounded three times in each step that it is remembered for.
func (r Recurrence) bounds() (gain, roundings float64) {
	whole := (1 + r.Decay) / (1 - r.Decay)
	memory := min(float64(r.N+r.lead), whole)
	if r.lead > 0 {
		return math.Sqrt(whole), 3*memory + 3 + float64(r.lead)
	}
	return math.Sqrt(memory), 3*memory + 3
}

// A Periodic is a Map over N values that repeat: its column j stands for the
// position (j − Lead) mod N. Its rows must repeat with the same period, so that
// the columns in its middle show all that a position takes part in.
type Periodic struct {
	N, Lead int
	Map     Map
}

func (p Periodic) dims() (out, in int) {
	out, _ = p.Map.dims()
	return out, p.N
}

func (p Periodic) bounds() (gain, roundings float64) { return p.Map.bounds() }

// Circulant returns the map y[j] = Σ taps[k]·x[(j + k − lead) mod n], as a dense
// matrix if n is at most dense.
func Circulant(n int, taps []float64, lead, dense int) Map {
	if n > max(dense, 1) {
		if len(taps) > n {
			taps = Wrapped(n, Row{Weights: taps}).Weights
		}
		return Periodic{n, lead, Toeplitz{N: n + len(taps) - 1, Step: 1, Taps: taps, Valid: true}}
	}
	b := Band{N: n}
	for j := range n {
		b.Rows = append(b.Rows, Wrapped(n, Row{j - lead, taps}))
	}
	return b
}

// Wrapped returns a row, which may start anywhere, wound around n columns.
func Wrapped(n int, row Row) Row {
	weights := make([]float64, n)
	for k, w := range row.Weights {
		weights[num.Mod(row.Start+k, n)] += w
	}
	return Row{Weights: weights}
}

// PeriodicRecurrence returns the steady state of a [Recurrence] on n values that
// repeat, all of it scaled. The inputs that it looks back on are those that weigh
// more than eps in all.
func PeriodicRecurrence(n int, decay, eps float64) Map {
	lead := int(min(math.Log(eps*(1-decay))/math.Log(decay)+1, float64(n)))
	return Periodic{n, lead, Recurrence{N: n, Decay: decay, lead: lead}}
}
