package neon

import (
	"fmt"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

// bytesToLanes returns the number in byte first + i·step of x in lane i.
func (m *machine) bytesToLanes(x ir.Reg, first, step int) ir.Reg {
	// An index past the table gives a zero, as the upper bytes of a lane need.
	indices := m.Load(m.Constant(vec.Pack(m.lanes(), m.laneSize, func(i int) uint64 { return ^uint64(0xff) | uint64(first+i*step) })))
	return m.word("UCVTF", m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: []ir.Reg{indices, x}, Emit: func(in *ir.Inst) {
		m.put("VTBL", blocks(in.Src[0], 1), "["+blocks(in.Src[1], 1)+"]", blocks(in.Dst, 1))
	}}))
}

// movePixels returns the instruction that moves four bytes for each lane.
func (m *machine) movePixels() string { return map[int]string{4: "FMOVQ", 8: "FMOVD"}[m.laneSize] }

func (m *machine) LoadBytes(a ir.Mem) ir.Reg {
	return m.bytesToLanes(m.Add(ir.Inst{Dst: m.New(ir.Vector), Mem: a, Emit: func(in *ir.Inst) {
		m.put("VLD1R", m.bare(in.Mem), fmt.Sprintf("[%s]", blocks(in.Dst, m.lanes())))
	}}), 0, 1)
}

func (m *machine) LoadPixels(a ir.Mem) (channels [4]ir.Reg) {
	pixels := m.load(m.movePixels(), m.New(ir.Vector), a, scalar)
	for c := range channels {
		channels[c] = m.bytesToLanes(pixels, c, 4)
	}
	return channels
}

// StoreBytes leaves the lower clamp to FCVTAU, which also takes NaN to 0. Each
// byte is then the first of its lane, and two rounds of shuffles join them.
func (m *machine) StoreBytes(a ir.Mem, x [4]ir.Reg, interleaved bool) {
	most := m.Splat(vec.Pack(1, m.laneSize, func(int) uint64 { return vec.BitsOf(255, m.laneSize) }))
	for i := range x {
		x[i] = m.word("FCVTAU", m.Compute(vec.OpMin, x[i], most))
	}
	join, first, second, last := "VUZP1", m.laneSize/2, m.laneSize/4, 1
	if interleaved {
		join, first, second, last = "VTRN1", 1, 2, 4
	}
	packed := m.apply(join, second, m.apply(join, first, x[3], x[2]), m.apply(join, first, x[1], x[0]))
	if m.laneSize == 8 {
		packed = m.apply("VUZP1", last, packed, packed)
	}
	m.store(m.movePixels(), a, packed, scalar)
}
