package kernels

import (
	"math"
	"slices"

	"github.com/simdist/simdist/gen/internal/vec"
)

// A complexBuilder treats each two lanes as a complex number, real part first.
// That is how callers store them, so no pass has to convert, and a butterfly
// needs half the registers that separate parts would.
type complexBuilder struct {
	*vec.Builder
	walk []string // the names of the integers in the parameter walk, if there is one
}

// Int returns an integer of the walk, or else a parameter.
func (b complexBuilder) Int(name string) vec.Int {
	if i := slices.Index(b.walk, name); i >= 0 {
		return b.LoadInt(b.Slice("walk").At(i))
	}
	return b.Builder.Int(name)
}

// numbers returns how many complex numbers a vector holds.
func (b complexBuilder) numbers() int { return b.Lanes / 2 }

// parts returns re in the even lanes and im in the odd ones.
func (b complexBuilder) parts(re, im float64) vec.Vec {
	return b.Table(func(i int) float64 { return [...]float64{re, im}[i%2] })
}

// quarterTurn returns q such that q·Swap(x, 1) is sign·i·x. It is all that
// tells a forward butterfly from an inverse one.
func (b complexBuilder) quarterTurn() vec.Vec { return b.Mul(b.Scalar("sign"), b.parts(-1, 1)) }

// times returns x·w, where part spreads the real or imaginary parts of w.
func (b complexBuilder) times(x vec.Vec, part func(vec.Ptr) vec.Vec, w vec.Ptr) vec.Vec {
	cross := b.Mul(b.Swap(x, 1), part(w.At(1)))
	return b.FMSA(x, part(w), cross)
}

// transposeNumbers returns the columns of a square matrix of complex numbers.
func (b complexBuilder) transposeNumbers(rows []vec.Vec) []vec.Vec {
	rows = slices.Clone(rows)
	for k := 1; k < len(rows); k *= 2 {
		for i := range rows {
			if i&k == 0 {
				rows[i], rows[i+k] = b.Exchange(rows[i], rows[i+k], 2*k)
			}
		}
	}
	return rows
}

// dft returns the transform of x.
//
// With C[k] = Σ x[j]·cos(2πjk/n) and S[k] likewise, the values k and n − k are
// C[k] ± sign·i·S[k]. C and S have real coefficients, so that only these last
// steps have to swap parts.
func (b complexBuilder) dft(x []vec.Vec, quarter vec.Vec) []vec.Vec {
	y := make([]vec.Vec, len(x))
	for k, h := range b.harmonics(x) {
		b.outputs(len(x), k, h, quarter, func(k int, v vec.Vec) { y[k] = v })
	}
	return y
}

// A harmonic is C[k] and S[k]. S has no value where it is 0, at k = 0 and n/2.
type harmonic struct{ cos, sin vec.Vec }

// outputs hands put the values k and n − k of a transform.
func (b complexBuilder) outputs(n, k int, h harmonic, quarter vec.Vec, put func(k int, y vec.Vec)) {
	if k == 0 || 2*k == n {
		put(k, h.cos)
		return
	}
	plus, minus := b.conjugates(h.cos, h.sin, quarter)
	put(k, plus)
	put(n-k, minus)
}

// conjugates returns cos ± sign·i·sin.
func (b complexBuilder) conjugates(cos, sin, quarter vec.Vec) (plus, minus vec.Vec) {
	turned := b.Swap(sin, 1)
	return b.FMA(turned, quarter, cos), b.FNMA(turned, quarter, cos)
}

// harmonics returns the harmonics up to n/2, where n is odd or a power of two.
// It is the transform of real data, by radix 2.
func (b complexBuilder) harmonics(x []vec.Vec) []harmonic {
	n := len(x)
	if n%2 == 1 {
		return b.oddHarmonics(x)
	}
	var halves [2][]vec.Vec
	for j, v := range x {
		halves[j%2] = append(halves[j%2], v)
	}
	even, odd, h := b.harmonics(halves[0]), b.harmonics(halves[1]), make([]harmonic, n/2+1)
	for k := range even {
		h[k], h[n/2-k] = b.joinHalves(n, k, even[k], odd[k])
	}
	return h
}

// joinHalves returns the harmonics k and n/2 − k, from those of the even and the
// odd inputs. The twiddle's cosine is factored out, so that every product fuses
// with a sum.
func (b complexBuilder) joinHalves(n, k int, even, odd harmonic) (low, high harmonic) {
	switch {
	case k == 0:
		return harmonic{cos: b.Add(even.cos, odd.cos)}, harmonic{cos: b.Sub(even.cos, odd.cos)}
	case 4*k == n:
		return harmonic{even.cos, odd.cos}, harmonic{even.cos, odd.cos}
	}
	s, c := rootOfUnity(k, n)
	var u, v vec.Vec
	if 8*k == n {
		u, v = b.Sub(odd.cos, odd.sin), b.Add(odd.sin, odd.cos)
	} else {
		tan := b.Const(s / c)
		u, v = b.FNMA(odd.sin, tan, odd.cos), b.FMA(odd.cos, tan, odd.sin)
	}
	factor := b.Const(c)
	low.cos, high.cos = b.FMA(u, factor, even.cos), b.FNMA(u, factor, even.cos)
	low.sin, high.sin = b.FMA(v, factor, even.sin), b.FMS(v, factor, even.sin)
	return low, high
}

func (b complexBuilder) oddHarmonics(x []vec.Vec) []harmonic {
	n := len(x)
	sums, differences := make([]vec.Vec, n/2+1), make([]vec.Vec, n/2+1)
	sums[0] = x[0]
	for j := 1; j <= n/2; j++ {
		sums[j], differences[j] = b.Add(x[j], x[n-j]), b.Sub(x[j], x[n-j])
	}
	all := []harmonic{{cos: b.Combine(b.Add, sums)}}
	for k := 1; k <= n/2; k++ {
		s, c := rootOfUnity(k, n)
		h := harmonic{b.FMA(sums[1], b.Const(c), x[0]), b.Mul(differences[1], b.Const(s))}
		for j := 2; j <= n/2; j++ {
			s, c := rootOfUnity(j*k%n, n)
			h = harmonic{b.FMA(sums[j], b.Const(c), h.cos), b.FMA(differences[j], b.Const(s), h.sin)}
		}
		all = append(all, h)
	}
	return all
}

// rootOfUnity returns the sine and cosine of 2πk/n, for k < n. They are spelt
// out since math.Sincos may differ in the last bit between architectures, and
// the generated files must not.
func rootOfUnity(k, n int) (sin, cos float64) {
	if 2*k > n {
		sin, cos = rootOfUnity(n-k, n)
		return -sin, cos
	}
	root := map[float64][2]float64{
		1.0 / 3:  {0.86602540378443864676, -0.5},
		1.0 / 5:  {0.95105651629515357212, 0.30901699437494742410},
		2.0 / 5:  {0.58778525229247312917, -0.80901699437494742410},
		1.0 / 7:  {0.78183148246802980871, 0.62348980185873353053},
		2.0 / 7:  {0.97492791218182360702, -0.22252093395631440429},
		3.0 / 7:  {0.43388373911755812048, -0.90096886790241912624},
		1.0 / 16: {0.38268343236508977173, 0.92387953251128675613},
		2.0 / 16: {math.Sqrt2 / 2, math.Sqrt2 / 2},
		3.0 / 16: {0.92387953251128675613, 0.38268343236508977173},
	}[float64(k)/float64(n)]
	return root[0], root[1]
}

// strided walks over vectors that lie a variable distance apart, with one
// integer operation for each two.
type strided struct{ once, twice vec.Int }

func (b complexBuilder) stride(once vec.Int) strided { return strided{once, b.AddInt(once, once)} }

func (b complexBuilder) eachLeg(start vec.Ptr, s strided, n int, visit func(k int, p vec.Ptr)) {
	p := b.CopyPtr(start)
	for k := range n {
		if k%2 == 1 {
			visit(k, p.Index(s.once))
			continue
		}
		if k > 0 {
			b.Advance(p, s.twice)
		}
		visit(k, p)
	}
}

func (b complexBuilder) loadLegs(start vec.Ptr, s strided, n int) []vec.Vec {
	x := make([]vec.Vec, n)
	b.eachLeg(start, s, n, func(k int, p vec.Ptr) { x[k] = b.Load(p) })
	return x
}

// count runs body for 0, step, 2·step and so on below a parameter, and at least
// once. The limit takes no register meanwhile.
func (b complexBuilder) count(limit string, step int, body func(i vec.Int)) {
	i, end := b.CopyInt(vec.N(0)), b.Int(limit)
	b.DoWhile(vec.Less(i, end), func() {
		body(i)
		b.Increase(i, vec.N(step))
		b.SetInt(end, b.Int(limit))
	})
}

// cover is count for steps that must end within a length of at least one step:
// the last is moved back to overlap its neighbour.
func (b complexBuilder) cover(length string, step int, body func(i vec.Int)) {
	b.count(length, step, func(i vec.Int) {
		last := b.AddInt(b.Int(length), vec.N(-step))
		b.If(vec.Less(last, i), func() { b.SetInt(i, last) })
		body(i)
	})
}

// choose runs body for the one of cases that a parameter equals.
func (b complexBuilder) choose(name string, cases []int, body func(value int)) {
	if len(cases) == 1 {
		body(cases[0])
		return
	}
	b.IfElse(vec.Equal(b.Int(name), vec.N(cases[0])), func() { body(cases[0]) }, func() { b.choose(name, cases[1:], body) })
}

// eachRadix is choose among the radices whose butterflies fit the registers.
func (b complexBuilder) eachRadix(radices []int, body func(radix int)) {
	b.choose("radix", slices.DeleteFunc(radices, func(radix int) bool { return radix >= b.Registers }), body)
}
