package kernels

// The butterflies: transforms of a few vectors in registers, as FFTW's codelets
// are (Frigo 1999). A power of two goes by radix 2, an odd length by the sums and
// differences of opposite inputs (Singleton 1969), and a product of coprime
// lengths by the prime-factor algorithm (Good 1958), which needs no twiddles.

import (
	"math"
	"slices"

	"github.com/simdist/simdist/gen/internal/vec"
)

// A codelet emits butterflies of one radix, with the sign of the exponent that
// the parameter sign gives.
type codelet struct {
	complexBuilder
	radix int
	// units[n]·Swap(x, 1) is sign·i·sin(2π/n)·x. They are all that tells a forward
	// butterfly from an inverse one.
	units map[int]vec.Vec
	// Where the registers are too few, excess values wait in the frame.
	excess, slots int
	frame         vec.Ptr
}

// coprime holds the factors of the radices that the prime-factor algorithm takes.
var coprime = map[int][2]int{6: {2, 3}, 10: {2, 5}, 12: {4, 3}, 14: {2, 7}, 15: {3, 5}, 20: {4, 5}}

// codelet prepares, outside any loop, for butterflies beside which the caller
// keeps some registers, and some first vectors of the frame.
func (b complexBuilder) codelet(radix, registers, vectors int) *codelet {
	b.Reorder()
	c := &codelet{complexBuilder: b, radix: radix, units: map[int]vec.Vec{}, slots: vectors}
	for _, n := range []int{3, 4, 5, 7, 9} {
		if radix%n == 0 {
			sin, _ := rootOfUnity(1, n)
			c.units[n] = b.Mul(b.Scalar("sign"), b.parts(-sin, sin))
		}
	}
	if c.excess = max(registers-c.spare(), 0); c.excess > 0 {
		c.frame = b.Local(vectors + radix + 3*c.excess) // for inputs, results halfway, and outputs
	}
	return c
}

// spare returns how many registers a butterfly leaves, beside its values, its
// units, and those that a step works in.
func (c *codelet) spare() int {
	working := 3
	if c.radix%5 == 0 || c.radix%7 == 0 || c.radix == 9 {
		working = 4
	} else if c.radix > c.Registers { // each level of harmonics keeps one waiting
		working = 7
	}
	return c.Registers - c.radix - len(c.units) - working
}

// early returns how many more registers a butterfly takes whose outputs are held.
// One of odd length needs all its inputs until its last two outputs.
func early(radix int) int {
	if factors, composite := coprime[radix]; composite {
		radix = factors[1]
	}
	return radix % 2 * max(radix-3, 0)
}

// A held value is in a register or in the frame, from where it is loaded on demand.
type held func() vec.Vec

func (c *codelet) hold(x vec.Vec, inFrame bool) held {
	if !inFrame {
		return func() vec.Vec { return x }
	}
	slot := c.frame.At(c.slots * c.Lanes)
	c.slots++
	c.Store(slot, x)
	return func() vec.Vec { return c.Load(slot) }
}

// A source gives each input of a butterfly once, and a sink takes each output.
// Both are called in the order that needs the fewest registers, but every input
// comes before any output.
type (
	source func(j int) vec.Vec
	sink   func(k int, y vec.Vec)
)

func (c *codelet) butterfly(in source, out sink) { c.transform(c.radix, in, out) }

// outputs returns the results of a butterfly, each as finish leaves it.
func (c *codelet) outputs(in source, finish func(k int, y vec.Vec) vec.Vec) []held {
	outputs, done := make([]held, c.radix), 0
	c.butterfly(in, func(k int, y vec.Vec) {
		outputs[k] = c.hold(finish(k, y), done < c.excess)
		done++
	})
	return outputs
}

func (c *codelet) transform(n int, in source, out sink) {
	switch factors, composite := coprime[n]; {
	case n == 1:
		out(0, in(0))
	case composite:
		c.primeFactor(factors[0], factors[1], in, out)
	case n%2 == 1:
		c.odd(n, in, out)
	default:
		excess := c.excess * (n / c.radix) // none in a factor of the radix
		c.harmonics(n, excess, in, func(k int, h harmonic) { c.conjugates(n, k, h, c.units[4], out) })
	}
}

// primeFactor takes input q·j₁ + p·j₂ (mod pq) as entry (j₁, j₂) of a matrix, whose
// transform along both axes has output k at (k mod p, k mod q).
func (c *codelet) primeFactor(p, q int, in source, out sink) {
	n := p * q
	matrix, output := make([]held, n), make([]int, n)
	for k := range n {
		output[k%p*q+k%q] = k
	}
	for j2 := range q {
		c.transform(p, func(j1 int) vec.Vec { return in((q*j1 + p*j2) % n) }, func(k1 int, y vec.Vec) {
			matrix[k1*q+j2] = c.hold(y, j2 < q-1 && (p-1-k1)*(q-1)+j2 < c.excess) // made early, and needed late
		})
	}
	for k1 := range p {
		c.transform(q, func(j2 int) vec.Vec { return matrix[k1*q+j2]() }, func(k2 int, y vec.Vec) { out(output[k1*q+k2], y) })
	}
}

// With C = Σ x[j]·cos(2πjk/n) and S likewise, the outputs k and n − k are
// C ± sign·i·S. C and S have real coefficients, so that only this last step has to
// swap parts. S has no value where it is 0, at k = 0 and n/2.
type harmonic struct{ cos, sin vec.Vec }

// conjugates hands out the outputs k and n − k.
func (b complexBuilder) conjugates(n, k int, h harmonic, unit vec.Vec, out sink) {
	if k == 0 || 2*k == n {
		out(k, h.cos)
		return
	}
	swapped := b.Swap(h.sin, 1)
	plus, minus := b.FMA(swapped, unit, h.cos), b.FNMA(swapped, unit, h.cos)
	out(k, plus)
	out(n-k, minus)
}

// odd leaves the factor sin(2π/n) of each S to the unit, which saves a product.
func (c *codelet) odd(n int, in source, out sink) {
	sums, differences := make([]vec.Vec, n/2+1), make([]vec.Vec, n/2+1)
	for j := 1; j <= n/2; j++ {
		x, y := in(j), in(n-j)
		sums[j], differences[j] = c.Add(x, y), c.Sub(x, y)
	}
	sums[0] = in(0)
	out(0, c.Combine(c.Add, sums))
	common, _ := rootOfUnity(1, n)
	for k := 1; k <= n/2; k++ {
		h, sines, output := harmonic{cos: sums[0]}, make([]float64, n/2+1), k
		for j := 1; j <= n/2; j++ {
			sin, cos := rootOfUnity(j*k%n, n)
			h.cos, sines[j] = c.FMA(sums[j], c.Const(cos), h.cos), sin/common
		}
		first, sign := slices.IndexFunc(sines, func(s float64) bool { return math.Abs(s) == 1 }), 1.0
		if first < 0 {
			first, h.sin = 1, c.Mul(differences[1], c.Const(sines[1]))
		} else if h.sin = differences[first]; sines[first] < 0 {
			output, sign = n-k, -1
		}
		for j, sin := range sines {
			if j != first && sin != 0 {
				h.sin = c.FMA(differences[j], c.Const(sign*sin), h.sin)
			}
		}
		c.conjugates(n, output, h, c.units[n], out)
	}
}

// harmonics hands out the harmonics up to n/2 of a power of two, each as soon as it
// is known. It is the transform of real data, by decimation in time. Those of the odd
// inputs wait for those of the even ones, excess values of them in the frame.
func (c *codelet) harmonics(n, excess int, in source, out func(k int, h harmonic)) {
	if n == 1 {
		out(0, harmonic{cos: in(0)})
		return
	}
	odd, kept := make([][2]held, n/4+1), n/2-excess
	hold := func(x vec.Vec) held {
		if x == (vec.Vec{}) {
			return c.hold(x, false)
		}
		kept--
		return c.hold(x, kept < 0) // the last to come are the last to be needed
	}
	c.harmonics(n/2, excess-n/2, func(j int) vec.Vec { return in(2*j + 1) }, func(k int, h harmonic) {
		odd[k] = [2]held{hold(h.cos), hold(h.sin)}
	})
	c.harmonics(n/2, excess-n/2, func(j int) vec.Vec { return in(2 * j) }, func(k int, even harmonic) {
		low, high := c.joinHalves(n, k, even, harmonic{odd[k][0](), odd[k][1]()})
		if out(k, low); 4*k != n {
			out(n/2-k, high)
		}
	})
}

// joinHalves returns the harmonics k and n/2 − k, from those of the even and the
// odd inputs. The twiddle's cosine is factored out, so that every product fuses
// with a sum (Linzer and Feig 1993).
func (c *codelet) joinHalves(n, k int, even, odd harmonic) (low, high harmonic) {
	switch {
	case k == 0:
		return harmonic{cos: c.Add(even.cos, odd.cos)}, harmonic{cos: c.Sub(even.cos, odd.cos)}
	case 4*k == n:
		return harmonic{even.cos, odd.cos}, harmonic{even.cos, odd.cos}
	}
	sin, cos := rootOfUnity(k, n)
	var u, v vec.Vec
	if 8*k == n {
		u, v = c.Sub(odd.cos, odd.sin), c.Add(odd.sin, odd.cos)
	} else {
		tan := c.Const(sin / cos)
		u, v = c.FNMA(odd.sin, tan, odd.cos), c.FMA(odd.cos, tan, odd.sin)
	}
	factor := c.Const(cos)
	low.cos, high.cos = c.FMA(u, factor, even.cos), c.FNMA(u, factor, even.cos)
	low.sin, high.sin = c.FMA(v, factor, even.sin), c.FMS(v, factor, even.sin)
	return low, high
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
		0:        {0, 1},
		1.0 / 3:  {0.86602540378443864676, -0.5},
		1.0 / 4:  {1, 0},
		1.0 / 5:  {0.95105651629515357212, 0.30901699437494742410},
		2.0 / 5:  {0.58778525229247312917, -0.80901699437494742410},
		1.0 / 7:  {0.78183148246802980871, 0.62348980185873353053},
		2.0 / 7:  {0.97492791218182360702, -0.22252093395631440429},
		3.0 / 7:  {0.43388373911755812048, -0.90096886790241912624},
		1.0 / 9:  {0.64278760968653932632, 0.76604444311897803520},
		2.0 / 9:  {0.98480775301220805937, 0.17364817766693034885},
		4.0 / 9:  {0.34202014332566873304, -0.93969262078590838405},
		1.0 / 16: {0.38268343236508977173, 0.92387953251128675613},
		2.0 / 16: {math.Sqrt2 / 2, math.Sqrt2 / 2},
		3.0 / 16: {0.92387953251128675613, 0.38268343236508977173},
		1.0 / 32: {0.19509032201612826785, 0.98078528040323044913},
		3.0 / 32: {0.55557023301960222474, 0.83146961230254523708},
		5.0 / 32: {0.83146961230254523708, 0.55557023301960222474},
		7.0 / 32: {0.98078528040323044913, 0.19509032201612826785},
	}[float64(k)/float64(n)]
	return root[0], root[1]
}
