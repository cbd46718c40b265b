package ir

import "slices"

// Counts returns how often each virtual register is read and written.
func (p *Program) Counts() (reads, writes []int) {
	reads, writes = make([]int, p.registers), make([]int, p.registers)
	for _, in := range p.Insts {
		for _, r := range in.reads() {
			reads[r.N]++
		}
		if in.Dst.Class != None {
			writes[in.Dst.N]++
		}
	}
	return reads, writes
}

// Prune drops the instructions whose results nothing reads, so that a kernel
// pays nothing for the unused half of a shuffle.
func (p *Program) Prune() {
	for before := -1; before != len(p.Insts); {
		before = len(p.Insts)
		reads, _ := p.Counts()
		for _, in := range p.Insts {
			if in.Updates {
				reads[in.Dst.N]--
			}
		}
		p.Insts = slices.DeleteFunc(p.Insts, func(in *Inst) bool {
			return in.Kind < Effect && reads[in.Dst.N] == 0
		})
	}
}

// Fold turns each load that has one reader, in the same straight run of code,
// into a memory operand of that reader. Broadcasts are folded only on request.
func (p *Program) Fold(broadcasts bool) {
	reads, writes := p.Counts()
	for i, load := range p.Insts {
		loads := load.Kind == Load || load.Kind == Broadcast && broadcasts
		if loads && reads[load.Dst.N] == 1 && writes[load.Dst.N] == 1 {
			fold(load, p.Insts[i+1:])
		}
	}
	p.Prune()
}

func fold(load *Inst, rest []*Inst) {
	for _, in := range rest {
		if place := slices.Index(in.Src, load.Dst); place >= 0 {
			if in.Folded == Pure && slices.Contains(in.Foldable, place) {
				in.Src[place], in.Mem, in.Folded = Reg{}, load.Mem, load.Kind
			}
			return
		}
		moved := in.Dst.Class == Int && (in.Dst == load.Mem.Base || in.Dst == load.Mem.Index)
		if moved || in.Kind > Effect || in.Kind == Effect && !load.Mem.Constant() {
			return
		}
	}
}
