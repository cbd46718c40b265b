package x86

import (
	avo "github.com/mmcloughlin/avo/x86"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

// A pair is an operation in single and in double precision.
type pair struct{ single, double opcode }

var arithmetic = map[vec.Op]struct {
	pair
	commutes bool
}{
	vec.OpAdd: {pair{avo.VADDPS, avo.VADDPD}, true},
	vec.OpSub: {pair{avo.VSUBPS, avo.VSUBPD}, false},
	vec.OpMul: {pair{avo.VMULPS, avo.VMULPD}, true},
	vec.OpDiv: {pair{avo.VDIVPS, avo.VDIVPD}, false},
	vec.OpMin: {pair{avo.VMINPS, avo.VMINPD}, true},
	vec.OpMax: {pair{avo.VMAXPS, avo.VMAXPD}, true},
	vec.OpAnd: {pair{avo.VANDPS, avo.VANDPD}, true},
}

// The forms of a fused operation are named for the places, in Intel's order, of
// the two factors and the term. The first place is also the destination.
type fused struct{ f132, f213, f231 pair }

var fusedOps = map[vec.Op]fused{
	vec.OpFMA: {
		pair{avo.VFMADD132PS, avo.VFMADD132PD}, pair{avo.VFMADD213PS, avo.VFMADD213PD}, pair{avo.VFMADD231PS, avo.VFMADD231PD},
	},
	vec.OpFNMA: {
		pair{avo.VFNMADD132PS, avo.VFNMADD132PD}, pair{avo.VFNMADD213PS, avo.VFNMADD213PD}, pair{avo.VFNMADD231PS, avo.VFNMADD231PD},
	},
	vec.OpFMS: {
		pair{avo.VFMSUB132PS, avo.VFMSUB132PD}, pair{avo.VFMSUB213PS, avo.VFMSUB213PD}, pair{avo.VFMSUB231PS, avo.VFMSUB231PD},
	},
	vec.OpFMSA: {
		pair{avo.VFMADDSUB132PS, avo.VFMADDSUB132PD}, pair{avo.VFMADDSUB213PS, avo.VFMADDSUB213PD}, pair{avo.VFMADDSUB231PS, avo.VFMADDSUB231PD},
	},
}

func (m *machine) Compute(op vec.Op, x ...ir.Reg) ir.Reg {
	if op == vec.OpSqrt {
		return m.apply(m.typed(avo.VSQRTPS, avo.VSQRTPD), noImm, x[0])
	}
	if forms, ok := fusedOps[op]; ok {
		return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: x, Foldable: []int{0, 1, 2}, Emit: func(in *ir.Inst) {
			m.putFused(in, forms)
		}})
	}
	a := arithmetic[op]
	return m.Add(ir.Inst{
		Dst: m.New(ir.Vector), Src: x, Foldable: pick(a.commutes, []int{0, 1}, []int{1}),
		Emit: func(in *ir.Inst) {
			left, right := 0, 1
			if in.Src[left].Class == ir.None {
				left, right = right, left
			}
			m.putFolded(in, m.typed(a.single, a.double), m.source(in, right), m.source(in, left), m.reg(in.Dst))
		},
	})
}

// putFused takes the form that overwrites whichever operand shares the
// destination's register, and copies one there if none does.
func (m *machine) putFused(in *ir.Inst, forms fused) {
	const term = 2
	x, y := 0, 1 // x is a factor in a register: the destination's, if either is
	if in.Src[x].Class == ir.None || in.Src[y] == in.Dst {
		x, y = y, x
	}
	put := func(form pair, third, second int) {
		m.putFolded(in, m.typed(form.single, form.double), m.source(in, third), m.source(in, second), m.reg(in.Dst))
	}
	if in.Src[term] == in.Dst {
		put(forms.f231, y, x)
		return
	}
	if in.Src[x] != in.Dst {
		m.put(avo.VMOVAPS, m.source(in, x), m.reg(in.Dst))
	}
	if in.Src[y].Class == ir.None {
		put(forms.f132, y, term)
	} else {
		put(forms.f213, term, y)
	}
}

func (m *machine) ShiftLeft(x ir.Reg, bits int) ir.Reg {
	return m.apply(m.typed(avo.VPSLLD, avo.VPSLLQ), bits, x)
}

func (m *machine) Less(x, y ir.Reg) ir.Reg {
	const lessOrderedQuiet = 0x11
	return m.Add(ir.Inst{
		Dst: m.mask(), Src: []ir.Reg{y, x}, Foldable: []int{0},
		Emit: m.plain(m.typed(avo.VCMPPS, avo.VCMPPD), lessOrderedQuiet),
	})
}

func (m *machine) Select(mask, x, y ir.Reg) ir.Reg {
	if m.wide {
		return m.apply(m.typed(avo.VBLENDMPS, avo.VBLENDMPD), noImm, x, y, mask)
	}
	return m.apply(m.typed(quaternary(avo.VBLENDVPS), quaternary(avo.VBLENDVPD)), noImm, mask, x, y)
}

func (m *machine) Bits(mask ir.Reg) ir.Reg {
	op := pick(m.wide, binaryOp(avo.KMOVW), m.typed(binaryOp(avo.VMOVMSKPS), binaryOp(avo.VMOVMSKPD)))
	return m.Add(ir.Inst{Dst: m.New(ir.Int), Src: []ir.Reg{mask}, Emit: func(in *ir.Inst) {
		m.put(op, m.reg(in.Src[0]), low32(in.Dst))
	}})
}
