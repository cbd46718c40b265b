package ir

import (
	"iter"
	"math/big"
	"math/bits"
)

// members yields the positions of the bits of a set.
func members(set *big.Int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range set.Bits() {
			for w := uint(word); w != 0; w &= w - 1 {
				if !yield(i*bits.UintSize + bits.TrailingZeros(w)) {
					return
				}
			}
		}
	}
}

// liveness returns the registers whose values are still needed on entry, and
// after each instruction.
func (p *Program) liveness() (entry *big.Int, after []big.Int) {
	labels := map[string]int{}
	for i, in := range p.Insts {
		if in.Kind == Label {
			labels[in.Label] = i
		}
	}
	before, after := make([]big.Int, len(p.Insts)+1), make([]big.Int, len(p.Insts))
	for changed := true; changed; {
		changed = false
		for i := len(p.Insts) - 1; i >= 0; i-- {
			in, out := p.Insts[i], &after[i]
			if in.Kind != Jump && in.Kind != Return {
				out.Or(out, &before[i+1])
			}
			if in.Kind == Jump || in.Kind == Branch {
				out.Or(out, &before[labels[in.Label]])
			}
			live := new(big.Int).Set(out)
			if in.Dst.Class != None {
				live.SetBit(live, in.Dst.N, 0)
			}
			for _, r := range in.reads() {
				live.SetBit(live, r.N, 1)
			}
			if live.Cmp(&before[i]) != 0 {
				before[i].Set(live)
				changed = true
			}
		}
	}
	return &before[0], after
}

// Pressure returns how many registers of a class hold a needed value after each
// instruction.
func (p *Program) Pressure(class Class) map[*Inst]int {
	ofClass := new(big.Int)
	for _, in := range p.Insts {
		if in.Dst.Class == class {
			ofClass.SetBit(ofClass, in.Dst.N, 1)
		}
	}
	_, after := p.liveness()
	pressure := map[*Inst]int{}
	for i, in := range p.Insts {
		for range members(after[i].And(&after[i], ofClass)) {
			pressure[in]++
		}
	}
	return pressure
}
