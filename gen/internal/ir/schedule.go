package ir

import "slices"

// Schedule reorders each straight run of code by the critical path (list scheduling:
// Gibbons and Muchnick 1986), as far as limit vector registers allow. A text that
// saves registers goes depth first, and a processor's scheduler then fills with
// instructions that wait for each other.
func (p *Program) Schedule(limit int) {
	pressure := p.Pressure(Vector)
	_, after := p.liveness()
	dying := map[*Inst][]Reg{} // the vectors that an instruction is the last to read
	for i, in := range p.Insts {
		for _, r := range in.reads() {
			if r.Class == Vector && after[i].Bit(r.N) == 0 && !slices.Contains(dying[in], r) {
				dying[in] = append(dying[in], r)
			}
		}
	}
	for start := 0; start < len(p.Insts); start++ {
		n := slices.IndexFunc(p.Insts[start:], func(in *Inst) bool { return in.Kind > Effect })
		run := p.Insts[start : start+n]
		heights := heightsOf(run)
		for i, in := range run {
			for j := i; j > 0 && heights[run[j-1]] < heights[in] && !in.follows(run[j-1]); j-- {
				passed := run[j-1]
				var shared, own []Reg
				for _, r := range dying[in] {
					if slices.Contains(passed.reads(), r) {
						shared = append(shared, r)
					} else {
						own = append(own, r)
					}
				}
				between := pressure[passed] - passed.births() + len(dying[passed]) + in.births() - len(own)
				if between > limit {
					break
				}
				dying[in], dying[passed] = own, append(dying[passed], shared...)
				pressure[in], pressure[passed] = between, pressure[in]
				run[j-1], run[j] = in, passed
			}
		}
		start += n
	}
}

// births returns 1 if in makes a new vector.
func (in *Inst) births() int {
	if in.Dst.Class == Vector && !in.Updates {
		return 1
	}
	return 0
}

// heightsOf returns the length of the longest chain of vector instructions that waits
// for each instruction. A load or a move adds nothing, and so stays with its reader.
func heightsOf(run []*Inst) map[*Inst]int {
	heights, waiting := map[*Inst]int{}, map[Reg]int{}
	for _, in := range slices.Backward(run) {
		if in.Dst.Class != None {
			heights[in] = waiting[in.Dst]
			delete(waiting, in.Dst)
		}
		if in.Kind == Pure && len(in.Src) > 0 {
			heights[in]++
		}
		for _, r := range in.reads() {
			waiting[r] = max(waiting[r], heights[in])
		}
	}
	return heights
}

// follows reports whether in must stay after an earlier instruction.
func (in *Inst) follows(earlier *Inst) bool {
	return in.Kind == Effect || earlier.Kind == Effect && (!in.Mem.Constant() || len(earlier.Src) == 0) ||
		slices.Contains(in.reads(), earlier.Dst) || in.Dst == earlier.Dst || slices.Contains(earlier.reads(), in.Dst)
}
