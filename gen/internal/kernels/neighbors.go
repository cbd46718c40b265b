package kernels

import (
	"slices"

	"github.com/simdist/simdist/gen/internal/vec"
)

func init() { register("neighbors", center, packBFloat16, candidates, prefetch) }

var prefetch = vec.Kernel{
	Name:   "Prefetch",
	Doc:    "asks for the cache lines of x, and does not wait for them.",
	Params: "x []T",
	Body: func(b *vec.Builder) {
		x, line := b.Slice("x"), 64/b.LaneSize
		b.Chunks(b.Len("x"), line, func() {
			b.Prefetch(x)
			b.Advance(x, vec.N(line))
		})
		b.Prefetch(x)
	},
}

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

var packBFloat16 = vec.Kernel{
	Name: "PackBFloat16",
	Doc: `rounds high[i] and low[i] to 8 significant bits, in place. The low 16 bits
of high[i] then repeat the high ones of low[i], so that it is a word that holds
both. It is rounded with those bits in place, so that no reader need mask them.
Values smaller than 2⁻⁴⁰ are raised to it, and none may exceed 2¹²⁶. It
returns the sum of the squared changes, plus at most 2⁻⁷⁵.`,
	Params:   "high, low []float32",
	Result:   "float32",
	LaneSize: 4,
	Requires: []string{"len(low) >= len(high)"},
	Body: func(b *vec.Builder) {
		high, low := b.Slice("high"), b.Slice("low")
		least, half, lost := b.Const(0x1p-40), b.ConstBits(0x8000), b.Zeros(2)
		// rounded returns the high 16 bits of the value nearest to x that ends in rest.
		rounded := func(x, rest vec.Vec) vec.Vec {
			clamped := b.Select(b.Less(b.Abs(x), least), least, x)
			return b.ShiftRight(b.SubBits(b.AddBits(clamped, half), rest), 16)
		}
		b.Sweep(b.Len("high"), 1, []vec.Ptr{high, low}, func(_ int, tail vec.Tail) {
			replace := func(p vec.Ptr, x, kept, lost vec.Vec) {
				b.StoreTail(p, kept, tail)
				change := b.Sub(kept, x)
				b.Accumulate(lost, change, change)
			}
			x, y := b.LoadTail(high, tail), b.LoadTail(low, tail)
			bits := rounded(y, b.Zero())
			word := b.AddBits(b.ShiftLeft(rounded(x, bits), 16), bits)
			replace(high, x, word, lost[0])
			replace(low, y, b.ShiftLeft(bits, 16), lost[1])
		})
		b.Return(b.Sum(lost...))
	},
}

var candidates = vec.Kernel{
	Name: "Candidates",
	Doc: `multiplies n = len(limits)/2 queries by a panel of w = 3·lanes words from
[PackBFloat16], and keeps the rows that hold a small result. The queries come in
groups of r, which is 1 if n is and otherwise [PanelRows]; in a group, the factors
of query i for the high and the low half of word m are at 2m·r + i and (2m+1)·r + i.

	sum(i, j) = starts[j] + Σₘ (the two halves of panel[m·w+j] times their factors)

For each query i with some sum(i, j) < (limits[2i] + slack)² − limits[2i+1], it
appends its w sums to sums, and i and the set of those j, as bits, to hits. It
returns the number of such queries. A sum is closed after each 128 words.`,
	Params:   "sums []float32, hits []int, queries, limits, starts, panel []float32, slack float32",
	Result:   "int",
	LaneSize: 4,
	Requires: []string{
		"len(limits) == 2 || len(limits)%(2*PanelRows(set)) == 0",
		"len(sums) >= len(limits)/2*3*lanes", "len(hits) >= len(limits)", "len(starts) >= 3*lanes",
		"len(panel)%(3*lanes) == 0", "len(queries) >= len(panel)/(3*lanes)*len(limits)",
	},
	Body: func(b *vec.Builder) {
		found := b.CopyInt(vec.N(0))
		b.IfElse(vec.Equal(b.Len("limits"), vec.N(2)),
			func() { candidateGroups(b, 1, found) },
			func() { candidateGroups(b, panelRows(b), found) })
		b.ReturnInt(found)
	},
}

// candidateGroups goes through the queries of Candidates, so many rows at a time.
func candidateGroups(b *vec.Builder, rows int, found vec.Int) {
	out, hits, queries, limits := b.Slice("sums"), b.Slice("hits"), b.Slice("queries"), b.Slice("limits")
	first := b.CopyInt(vec.N(0))
	b.Chunks(b.Len("limits"), 2*rows, func() {
		sums := bfloat16Product(b, rows, queries, out)
		for i := range rows {
			row := sums[i*panelVectors:][:panelVectors]
			reach := b.Add(b.Scalar("slack"), b.Broadcast(limits.At(2*i)))
			threshold := b.FMS(reach, reach, b.Broadcast(limits.At(2*i+1)))
			b.If(vec.Positive(b.Bits(b.Less(b.Combine(b.Min, row), threshold))), func() {
				set := b.CopyInt(vec.N(0))
				for v, sum := range slices.Backward(row) {
					b.SetInt(set, b.AddInt(b.MulInt(set, vec.N(1<<b.Lanes)), b.Bits(b.Less(sum, threshold))))
					b.Store(out.At(v*b.Lanes), sum)
				}
				b.StoreInt(hits, b.AddInt(first, vec.N(i)))
				b.StoreInt(hits.At(1), set)
				b.Advance(out, vec.N(panelVectors*b.Lanes))
				b.Advance(hits, vec.N(2))
				b.Increase(found, vec.N(1))
			})
		}
		b.Advance(limits, vec.N(2*rows))
		b.Increase(first, vec.N(rows))
	})
}

// bfloat16Product returns the sums of one group, and moves queries past it. The
// sums of closed runs wait in carry.
func bfloat16Product(b *vec.Builder, rows int, queries, carry vec.Ptr) []vec.Vec {
	const run = 128
	width := panelVectors * b.Lanes
	panel, left, sums := b.Slice("panel"), b.Len("panel"), b.Zeros(rows*panelVectors)
	before, stride := b.Slice("starts"), b.CopyInt(vec.N(0))
	b.DoWhile(vec.Positive(left), func() {
		b.Chunks(takeUpTo(b, left, run*width), width, func() {
			words := loadVectors(b, panel, panelVectors)
			outerProduct(b, sums, queries, words)
			for v := range words {
				words[v] = b.ShiftLeft(words[v], 16)
			}
			outerProduct(b, sums, queries.At(rows), words)
			// One query waits on memory, and the hardware does not fetch across pages.
			for at := 0; rows == 1 && at < width; at += 16 {
				b.Prefetch(panel.At(1024 + at))
			}
			b.Advance(queries, vec.N(2*rows))
			b.Advance(panel, vec.N(width))
		})
		for v, sum := range sums {
			b.Set(sum, b.Add(sum, b.Load(before.At(v%panelVectors*b.Lanes))))
			if v%panelVectors == panelVectors-1 {
				b.Advance(before, stride)
			}
		}
		b.If(vec.Positive(left), func() {
			for v, sum := range sums {
				b.Store(carry.At(v*b.Lanes), sum)
				b.Set(sum, b.Zero())
			}
			b.SetPtr(before, carry)
			b.SetInt(stride, vec.N(width))
		})
	})
	return sums
}
