package axial

import "math"

// A Map is a matrix for one axis: a [Toeplitz], a [Band] or a [Recurrence].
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
}

func (t Toeplitz) dims() (out, in int) { return (t.N+len(t.Taps)-2)/t.Step + 1, t.N }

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
		start := j*t.Step - len(t.Taps) + 1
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
		var sum float64
		for k, w := range row.Weights {
			sum += math.Abs(w)
			columns[row.Start+k] += math.Abs(w)
			mostColumn = max(mostColumn, columns[row.Start+k])
		}
		mostRow, roundings = max(mostRow, sum), max(roundings, float64(len(row.Weights)+1))
	}
	return math.Sqrt(mostRow * mostColumn), roundings
}

// A Recurrence is y[i] = x[i] + Decay·y[i−1] over N ≥ 2 values, scaled by
// √(1 − Decay²) but for the last.
type Recurrence struct {
	N     int
	Decay float64
}

func (r Recurrence) dims() (out, in int) { return r.N, r.N }

func (r Recurrence) bounds() (gain, roundings float64) {
	memory := min(float64(r.N), (1+r.Decay)/(1-r.Decay))
	return math.Sqrt(memory), 3*memory + 3
}
