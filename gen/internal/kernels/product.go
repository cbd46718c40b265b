package kernels

import "github.com/simdist/simdist/gen/internal/vec"

func init() { register("product", center, screen, squaredDistances, swapCosts) }

var center = vec.Kernel{
	Name:     "Center",
	Doc:      "stores (x[i] − origin[i])·scale in dst[i], for each i in dst, and returns the sum of their squares.",
	Params:   "dst, x, origin []T, scale T",
	Result:   "T",
	Requires: []string{"len(x) >= len(dst)", "len(origin) >= len(dst)"},
	Body: func(b *vec.Builder) {
		dst, x, origin := b.Slice("dst"), b.Slice("x"), b.Slice("origin")
		scale, sums := b.Scalar("scale"), b.Zeros(4)
		b.Sweep(b.Len("dst"), len(sums), []vec.Ptr{dst, x, origin}, func(k int, tail vec.Tail) {
			at := k * b.Lanes
			v := b.Mul(b.Sub(b.LoadTail(x.At(at), tail), b.LoadTail(origin.At(at), tail)), scale)
			b.StoreTail(dst.At(at), v, tail)
			b.Accumulate(sums[k], v, v)
		})
		b.Return(b.Sum(sums...))
	},
}

// The tile of Screen: 24 sums fill 32 registers, and half of its rows 16.
const screenRows, screenVectors = 8, 3

var screen = vec.Kernel{
	Name: "Screen",
	Doc: `multiplies n = len(least) queries, 1 or 8, by a panel of w = 3·lanes items:

	out[i·w+j] = start[i·stride+j] + Σₖ queries[k·n+i]·g(k, j)

and stores the minimum of row i in least[i]. The word panel[m·w+j] holds two
values: g(2m, j) is the word itself, and g(2m+1, j) has the word's low 16 bits as
its high ones. start may be out. No result may be NaN.`,
	Params:   "out, least, start []float32, stride int, queries, panel []float32",
	LaneSize: 4,
	Requires: []string{
		"len(least) == 1 || len(least) == 8",
		"len(out) >= len(least)*3*lanes",
		"stride == 0 || stride == 3*lanes",
		"len(start) >= (len(least)-1)*stride+3*lanes",
		"len(queries) >= len(panel)/(3*lanes)*2*len(least)",
	},
	Body: func(b *vec.Builder) {
		b.IfElse(vec.Equal(b.Len("least"), vec.N(1)), func() { screenTile(b, 0, 1, 1) }, func() {
			rows := screenRows * b.Registers / 32
			for first := 0; first < screenRows; first += rows {
				screenTile(b, first, rows, screenRows)
			}
		})
	},
}

// screenTile computes the given rows of Screen, of n in all.
func screenTile(b *vec.Builder, first, rows, n int) {
	width := screenVectors * b.Lanes
	queries, panel, sums := b.Slice("queries"), b.Slice("panel"), b.Zeros(rows*screenVectors)
	b.Chunks(b.Len("panel"), width, func() {
		words := loadVectors(b, panel, screenVectors)
		multiply := func(k int) {
			for i := range rows {
				q := b.Broadcast(queries.At(k*n + first + i))
				for v, g := range words {
					b.Accumulate(sums[i*screenVectors+v], q, g)
				}
			}
		}
		multiply(0)
		for v := range words {
			words[v] = b.ShiftLeft(words[v], 16)
		}
		multiply(1)
		if n == 1 {
			// One query waits on memory, and the hardware does not fetch across pages.
			for at := 0; at < width; at += 16 {
				b.Prefetch(panel.At(1024 + at))
			}
		}
		b.Advance(queries, vec.N(2*n))
		b.Advance(panel, vec.N(width))
	})
	out, least, start, stride := b.Slice("out"), b.Slice("least"), b.Slice("start"), b.Int("stride")
	if first > 0 {
		b.Advance(start, b.MulInt(stride, vec.N(first)))
	}
	for i := range rows {
		row := make([]vec.Vec, screenVectors)
		for v := range row {
			row[v] = b.Add(sums[i*screenVectors+v], b.Load(start.At(v*b.Lanes)))
			b.Store(out.At((first+i)*width+v*b.Lanes), row[v])
		}
		b.StoreFirst(least.At(first+i), b.Reduce(b.Min, b.Combine(b.Min, row)))
		b.Advance(start, stride)
	}
}

func loadVectors(b *vec.Builder, p vec.Ptr, n int) []vec.Vec {
	vectors := make([]vec.Vec, n)
	for v := range vectors {
		vectors[v] = b.Load(p.At(v * b.Lanes))
	}
	return vectors
}

var squaredDistances = vec.Kernel{
	Name: "SquaredDistances",
	Doc: `compares the items of two panels of width w = max(2·lanes, 4):

	dst[i·w+j] = Σₖ (rows[k·w+i] − columns[k·w+j])²

for each row i of dst, which has a multiple of 4. Every sum is taken in the order
of k, so it does not depend on where its two items stand.`,
	Params: "dst, rows, columns []T",
	Requires: []string{
		"len(dst)%(4*max(2*lanes, 4)) == 0",
		"len(rows) >= len(columns)-max(2*lanes, 4)+len(dst)/max(2*lanes, 4)",
	},
	Body: func(b *vec.Builder) {
		const height, vectors = 4, 2
		width := vectors * b.Lanes
		dst, group := b.Slice("dst"), b.Slice("rows")
		b.Chunks(b.Len("dst"), height*width, func() {
			rows, columns, sums := b.CopyPtr(group), b.Slice("columns"), b.Zeros(height*vectors)
			b.Chunks(b.Len("columns"), width, func() {
				ys := loadVectors(b, columns, vectors)
				for i := range height {
					x := b.Broadcast(rows.At(i))
					for v, y := range ys {
						difference := b.Sub(x, y)
						b.Accumulate(sums[i*vectors+v], difference, difference)
					}
				}
				b.Advance(rows, vec.N(width))
				b.Advance(columns, vec.N(width))
			})
			for v, sum := range sums {
				b.Store(dst.At(v*b.Lanes), sum)
			}
			b.Advance(dst, vec.N(height*width))
			b.Advance(group, vec.N(height))
		})
	},
}

var swapCosts = vec.Kernel{
	Name: "SwapCosts",
	Doc: `weighs 32 candidates for medoid. For each i in owner, in order, and with
d = strip[32i+c] and kept = min(d, near[i]), it adds kept to joined[c], and
min(d, far[i]) − kept to losses[32·owner[i]+c]. No value may be NaN.`,
	Params:   "joined, losses, strip, near, far []float64, owner []int",
	LaneSize: 8,
	Requires: []string{
		"len(joined) >= 32", "len(strip) >= 32*len(owner)", "len(near) >= len(owner)", "len(far) >= len(owner)",
		"allBelow(owner, len(losses)/32)",
	},
	Body: func(b *vec.Builder) {
		const width = 32
		joined, losses, strip := b.Slice("joined"), b.Slice("losses"), b.Slice("strip")
		near, far, owner := b.Slice("near"), b.Slice("far"), b.Slice("owner")
		sums := loadVectors(b, joined, width/b.Lanes)
		b.Chunks(b.Len("owner"), 1, func() {
			loss := b.CopyPtr(losses.Index(b.MulInt(b.LoadInt(owner), vec.N(width))))
			first, second := b.Broadcast(near), b.Broadcast(far)
			for v, sum := range sums {
				at := v * b.Lanes
				d := b.Load(strip.At(at))
				kept := b.Min(d, first)
				b.Set(sum, b.Add(sum, kept))
				b.Store(loss.At(at), b.Add(b.Sub(b.Min(d, second), kept), b.Load(loss.At(at))))
			}
			b.Advance(strip, vec.N(width))
			for _, p := range []vec.Ptr{near, far, owner} {
				b.Advance(p, vec.N(1))
			}
		})
		for v, sum := range sums {
			b.Store(joined.At(v*b.Lanes), sum)
		}
	},
}
