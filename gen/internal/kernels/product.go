package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// A panel holds w = 3·lanes vectors, with value k of vector j at k·w + j.

func init() { register("product", panelProduct, panelNorms, panelRoots, rowDistances) }

const (
	panelVectors = 3
	// panelRun is how many terms a sum takes in registers. So much of two panels stays in L1: 12 kB on AVX2,
	// and 24 on AVX-512.
	panelRun = 64
)

// panelRows is asm.PanelRows: the most rows that divide a panel in both
// precisions, and whose sums leave four registers for the operands. That gives
// 12, 24 and 18 sums, where 2 ports × 4 cycles need 8 (16 with 4 ports).
func panelRows(b *vec.Builder) int {
	return map[int]int{16: 6, 32: 4, 64: 8}[b.Lanes*b.LaneSize]
}

func loadVectors(b *vec.Builder, p vec.Ptr, n int) []vec.Vec {
	vectors := make([]vec.Vec, n)
	for v := range vectors {
		vectors[v] = b.Load(p.At(v * b.Lanes))
	}
	return vectors
}

// outerProduct adds to each row of sums its element at p times the columns.
func outerProduct(b *vec.Builder, sums []vec.Vec, p vec.Ptr, columns []vec.Vec) {
	for i := range len(sums) / len(columns) {
		x := b.Broadcast(p.At(i))
		for v, y := range columns {
			b.Accumulate(sums[i*len(columns)+v], x, y)
		}
	}
}

// takeUpTo takes at most limit from the variable left, and returns what it took.
func takeUpTo(b *vec.Builder, left vec.Int, limit int) vec.Int {
	n := b.CopyInt(left)
	b.If(vec.AtLeast(n, vec.N(limit)), func() { b.SetInt(n, vec.N(limit)) })
	b.SetInt(left, b.SubInt(left, n))
	return n
}

var panelProduct = vec.Kernel{
	Name: "PanelProduct",
	Doc: `multiplies two panels of width w = 3·lanes:

	dst[i·w+j] += scale · Σₖ rows[k·w+i]·columns[k·w+j]

for each row i of dst, which has a multiple of [PanelRows]. A sum is taken in the
order of k, and moves to dst after each 64 terms. So it does not depend on
where its two vectors stand, or on which of them is the row.`,
	Params: "dst, rows, columns []T, scale T",
	Requires: []string{
		"len(dst)%(PanelRows(set)*3*lanes) == 0", "len(columns)%(3*lanes) == 0",
		"len(rows) >= len(columns)-3*lanes+len(dst)/(3*lanes)",
	},
	Body: func(b *vec.Builder) {
		const unroll = 4
		height, width := panelRows(b), panelVectors*b.Lanes
		rows, columns, left := b.Slice("rows"), b.Slice("columns"), b.Len("columns")
		b.While(vec.Positive(left), func() {
			run, dst, group := takeUpTo(b, left, panelRun*width), b.Slice("dst"), b.CopyPtr(rows)
			b.Advance(rows, run)
			// The groups of rows share the fetching of the next run.
			ahead := []vec.Ptr{b.CopyPtr(rows), b.CopyPtr(columns.Index(run))}
			b.Chunks(b.Len("dst"), height*width, func() {
				x, y, n, sums := b.CopyPtr(group), b.CopyPtr(columns), b.CopyInt(run), b.Zeros(height*panelVectors)
				for _, steps := range []int{unroll, 1} {
					b.Chunks(n, steps*width, func() {
						for k := range steps {
							outerProduct(b, sums, x.At(k*width), loadVectors(b, y.At(k*width), panelVectors))
						}
						b.Advance(x, vec.N(steps*width))
						b.Advance(y, vec.N(steps*width))
						for _, p := range ahead {
							for at := 0; steps > 1 && at < steps*height; at += 64 / b.LaneSize {
								b.Prefetch(p.At(at))
							}
							b.Advance(p, vec.N(steps*height))
						}
					})
				}
				scale := b.Scalar("scale")
				for v, sum := range sums {
					b.Store(dst.At(v*b.Lanes), b.FMA(sum, scale, b.Load(dst.At(v*b.Lanes))))
				}
				b.Advance(dst, vec.N(height*width))
				b.Advance(group, vec.N(height))
			})
			b.Advance(columns, run)
		})
	},
}

var panelNorms = vec.Kernel{
	Name: "PanelNorms",
	Doc: `stores the squared norm of each vector of a panel of width len(norms). It adds
in the order of [PanelProduct], and stores the total of all the partial sums in
partials: that bounds the rounding of such a sum.`,
	Params:   "norms, partials []float64, panel []T",
	LaneSize: 8,
	Requires: []string{"len(norms) > 0 && len(norms)%(3*lanes) == 0", "len(partials) >= len(norms)", "len(panel)%len(norms) == 0"},
	Body: func(b *vec.Builder) {
		norms, partials, first, width := b.Slice("norms"), b.Slice("partials"), b.Slice("panel"), b.Len("norms")
		b.Chunks(b.Len("norms"), panelVectors*b.Lanes, func() {
			totals, bounds, panel, left := b.Zeros(panelVectors), b.Zeros(panelVectors), b.CopyPtr(first), b.Len("panel")
			b.While(vec.Positive(left), func() {
				sums, end := b.Zeros(panelVectors), b.SubInt(left, b.MulInt(width, vec.N(panelRun)))
				b.If(vec.Less(end, vec.N(0)), func() { b.SetInt(end, vec.N(0)) })
				b.DoWhile(vec.Less(end, left), func() {
					for v, x := range loadVectors(b, panel, panelVectors) {
						b.Accumulate(sums[v], x, x)
						b.Set(bounds[v], b.Add(bounds[v], sums[v]))
					}
					b.Advance(panel, width)
					b.SetInt(left, b.SubInt(left, width))
				})
				for v, sum := range sums {
					b.Set(totals[v], b.Add(totals[v], sum))
					b.Set(bounds[v], b.Add(bounds[v], totals[v]))
				}
			})
			for v := range panelVectors {
				b.Store(norms.At(v*b.Lanes), totals[v])
				b.Store(partials.At(v*b.Lanes), bounds[v])
			}
			for _, p := range []vec.Ptr{norms, partials, first} {
				b.Advance(p, vec.N(panelVectors*b.Lanes))
			}
		})
	},
}

var panelRoots = vec.Kernel{
	Name: "PanelRoots",
	Doc: `turns products into distances. With w = len(columnNorms) and

	square = (rowNorms[i] + columnNorms[j]) + sums[i·w+j]

it stores √square in dst[i·stride+j] if square > rowLimits[i] + columnLimits[j],
and −1 otherwise. It returns the least of 0 and what it stored.`,
	Params:   "dst []float64, stride int, sums []T, rowNorms, rowLimits, columnNorms, columnLimits []float64",
	Result:   "float64",
	LaneSize: 8,
	Requires: []string{
		"len(columnNorms)%(3*lanes) == 0", "holds(len(dst), len(rowNorms), len(columnNorms), stride)",
		"len(sums) >= len(rowNorms)*len(columnNorms)", "len(rowLimits) >= len(rowNorms)", "len(columnLimits) >= len(columnNorms)",
	},
	Body: func(b *vec.Builder) {
		row, sums, rowNorms, rowLimits := b.Slice("dst"), b.Slice("sums"), b.Slice("rowNorms"), b.Slice("rowLimits")
		least, refused := b.Zero(), b.Const(-1)
		b.Chunks(b.Len("rowNorms"), 1, func() {
			norm, limit := b.Broadcast(rowNorms), b.Broadcast(rowLimits)
			dst, norms, limits := b.CopyPtr(row), b.Slice("columnNorms"), b.Slice("columnLimits")
			b.Chunks(b.Len("columnNorms"), panelVectors*b.Lanes, func() {
				for at := 0; at < panelVectors*b.Lanes; at += b.Lanes {
					square := b.Add(b.Add(norm, b.Load(norms.At(at))), b.Load(sums.At(at)))
					root := b.Select(b.Less(b.Add(limit, b.Load(limits.At(at))), square), b.Sqrt(square), refused)
					b.Store(dst.At(at), root)
					b.Set(least, b.Min(least, root))
				}
				for _, p := range []vec.Ptr{dst, sums, norms, limits} {
					b.Advance(p, vec.N(panelVectors*b.Lanes))
				}
			})
			b.Advance(row, b.Int("stride"))
			b.Advance(rowNorms, vec.N(1))
			b.Advance(rowLimits, vec.N(1))
		})
		b.Return(b.Reduce(b.Min, least))
	},
}

var rowDistances = vec.Kernel{
	Name: "RowDistances",
	Doc: `compares one vector of a panel of width w = 3·lanes with all of another:

	dst[j] = Σₖ (row[k·w] − columns[k·w+j])²

The even and the odd terms are added apart, each in the order of k.`,
	Params:   "dst, row, columns []T",
	Requires: []string{"len(dst) >= 3*lanes", "len(columns)%(3*lanes) == 0", "len(row) > len(columns)-3*lanes"},
	Body: func(b *vec.Builder) {
		width := panelVectors * b.Lanes
		row, columns, left, sums := b.Slice("row"), b.Slice("columns"), b.Len("columns"), b.Zeros(2*panelVectors)
		for _, steps := range []int{2, 1} {
			b.Chunks(left, steps*width, func() {
				for k := range steps {
					x := b.Broadcast(row.At(k * width))
					for v := range panelVectors {
						difference := b.Sub(x, b.Load(columns.At(k*width+v*b.Lanes)))
						b.Accumulate(sums[k*panelVectors+v], difference, difference)
					}
				}
				b.Advance(row, vec.N(steps*width))
				b.Advance(columns, vec.N(steps*width))
			})
		}
		dst := b.Slice("dst")
		for v := range panelVectors {
			b.Store(dst.At(v*b.Lanes), b.Add(sums[v], sums[panelVectors+v]))
		}
	},
}
