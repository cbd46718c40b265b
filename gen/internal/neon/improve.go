package neon

// The passes that make Arm's idioms out of a text written for any machine. Arm's
// cores decode few instructions for each product that they can do (Neoverse N1:
// four for two), and a broadcast or a move takes a product's place in the vector
// units. No pass changes a result.

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"

	"github.com/simdist/simdist/gen/internal/ir"
)

// improve runs the passes. They leave spare registers of each class free.
func (m *machine) improve(spare int) {
	m.shareAddresses(m.room(ir.Int, spare))
	m.shareConstants(m.room(ir.Vector, spare))
	m.reloadConstants()
	elements := m.multiplyByElement()
	room := m.room(ir.Vector, spare)
	m.loadElementsTogether(elements, room)
	m.pair(room)
	m.countDown()
}

// A room is how many more values can be alive after each instruction.
type room map[*ir.Inst]int

func (m *machine) room(class ir.Class, spare int) room {
	r := m.Pressure(class)
	for _, in := range m.Insts {
		r[in] = m.Budget()[class] - spare - r[in]
	}
	return r
}

// take makes room for one more value over some instructions, if it can.
func (r room) take(over []*ir.Inst) bool {
	if slices.ContainsFunc(over, func(in *ir.Inst) bool { return r[in] < 1 }) {
		return false
	}
	for _, in := range over {
		r[in]--
	}
	return true
}

// reach is how many instructions a pass looks ahead: a row of the widest tile.
const reach = 96

// ahead returns instruction i and those after it for as long as they run in a
// straight line, and its address keeps its meaning.
func (m *machine) ahead(i int) []*ir.Inst {
	a, run := m.Insts[i].Mem, m.Insts[i:min(i+reach, len(m.Insts))]
	for j, in := range run {
		if in.Kind > ir.Effect || in.Dst.Class == ir.Int && (in.Dst == a.Base || in.Dst == a.Index) {
			return run[:max(j, 1)]
		}
	}
	return run
}

func sameRegisters(a, b ir.Mem) bool {
	return a.Base == b.Base && a.Index == b.Index && (a.Index.Class == ir.None || a.Scale == b.Scale)
}

// shareAddresses adds an index to its base once for all the accesses that follow.
// An access takes an index or an offset, but not both.
func (m *machine) shareAddresses(r room) {
	for i := 0; i < len(m.Insts); i++ { //nolint:intrange // the list grows
		a, run := m.Insts[i].Mem, m.ahead(i)
		if a.Index.Class == ir.None {
			continue
		}
		last := 0
		for j, in := range run {
			if sameRegisters(in.Mem, a) {
				last = j
			}
		}
		if last == 0 || !r.take(run[:last]) {
			continue
		}
		sum := m.New(ir.Int)
		for _, in := range run {
			if sameRegisters(in.Mem, a) {
				in.Mem = ir.Mem{Base: sum, Offset: in.Mem.Offset}
			}
		}
		a.Offset = 0
		m.Address(sum, a)
		m.move(len(m.Insts)-1, i)
		r[m.Insts[i]] = r[m.Insts[i+1]]
	}
}

// move takes the instruction at one place to another.
func (m *machine) move(from, to int) {
	in := m.Insts[from]
	m.Insts = slices.Insert(slices.Delete(m.Insts, from, from+1), to, in)
}

// shareConstants keeps a constant in its register for the next use. Texts name it
// anew each time, since on x86 it is then an operand in memory.
func (m *machine) shareConstants(r room) {
	reads, writes := m.Counts()
	constant := func(in *ir.Inst) bool { return in.Op == moveVector && in.Mem.Constant() && writes[in.Dst.N] == 1 }
	for i, first := range m.Insts {
		if !constant(first) || reads[first.Dst.N] == 0 {
			continue
		}
		run, last := m.ahead(i), 0
		for j, again := range run {
			if j == 0 || !constant(again) || again.Mem != first.Mem || reads[again.Dst.N] == 0 {
				continue
			}
			if !r.take(run[last:j]) {
				break
			}
			for _, in := range m.Insts[i+j:] {
				for k := range in.Src {
					if in.Src[k] == again.Dst {
						in.Src[k] = first.Dst
					}
				}
			}
			reads[again.Dst.N], last = 0, j
		}
	}
	m.Prune()
}

// reloadConstants loads a constant again in place of copying it, as each step of
// Horner's rule must: FMLA overwrites its term.
func (m *machine) reloadConstants() {
	_, writes := m.Counts()
	loads := map[ir.Reg]*ir.Inst{}
	for _, in := range m.Insts {
		if in.Op == moveVector && in.Mem.Constant() && writes[in.Dst.N] == 1 {
			loads[in.Dst] = in
		}
		if in.Kind == ir.Move && loads[in.Src[0]] != nil {
			dst := in.Dst
			*in = *loads[in.Src[0]]
			in.Dst = dst
		}
	}
	m.Prune()
}

// An element is a value that its readers take from one lane of a register.
type element struct {
	lane    int
	readers []*ir.Inst
}

// multiplyByElement turns each broadcast that is only ever a factor into the load
// of one element, and returns those loads.
func (m *machine) multiplyByElement() map[*ir.Inst]*element {
	reads, writes := m.Counts()
	products := map[ir.Reg][]*ir.Inst{}
	for _, in := range m.Insts {
		if byElement[in.Op] != 0 && in.Src[0] != in.Src[1] {
			for _, factor := range in.Src {
				products[factor] = append(products[factor], in)
			}
		}
	}
	elements := map[*ir.Inst]*element{}
	for _, load := range m.Insts {
		e := &element{readers: products[load.Dst]}
		if load.Kind != ir.Broadcast || writes[load.Dst.N] != 1 || reads[load.Dst.N] != len(e.readers) ||
			slices.ContainsFunc(e.readers, func(in *ir.Inst) bool { return in.Op == "" }) {
			continue
		}
		for _, in := range e.readers {
			op, other := in.Op, in.Src[1-slices.Index(in.Src, load.Dst)]
			in.Op, in.Src = "", []ir.Reg{other, load.Dst} // its other factor must stay whole
			in.Emit = func(in *ir.Inst) {
				m.putWord(encodeByElement(op, m.laneSize, in.Dst.N, in.Src[0].N, in.Src[1].N, e.lane))
			}
		}
		m.widen(load, m.laneSize)
		elements[load] = e
	}
	return elements
}

// widen makes load one of that many bytes.
func (m *machine) widen(load *ir.Inst, size int) {
	load.Op = map[int]string{4: "FMOVS", 8: "FMOVD", 16: moveVector}[size]
	load.Emit = func(in *ir.Inst) {
		if a := in.Mem; a.Index.Class != ir.None && a.Offset == 0 && a.Scale == size {
			m.put(in.Op, fmt.Sprintf("(%s)(%s<<%d)", integer(a.Base), integer(a.Index), bits.TrailingZeros(uint(size))), scalar(in.Dst))
			return
		}
		m.put(in.Op, m.mem(in.Mem), scalar(in.Dst))
	}
}

// loadElementsTogether gives neighbouring elements one load. It reads no byte
// that the text does not.
func (m *machine) loadElementsTogether(elements map[*ir.Inst]*element, r room) {
	for i, first := range m.Insts {
		if elements[first] == nil {
			continue
		}
		run, places := m.ahead(i), map[int]int{} // in run, by offset
		for j, in := range run {
			if elements[in] != nil && sameRegisters(in.Mem, first.Mem) && !conflicts(in, run[:j]) {
				if _, seen := places[in.Mem.Offset]; !seen {
					places[in.Mem.Offset] = j
				}
			}
		}
		group := m.neighbours(places, first.Mem.Offset)
		if len(group) == 1 || !r.take(run[:slices.Max(group)]) {
			continue
		}
		for lane, j := range group {
			e := elements[run[j]]
			e.lane = lane
			for _, in := range e.readers {
				in.Src[1] = first.Dst
			}
			delete(elements, run[j])
		}
		first.Mem.Offset = run[group[0]].Mem.Offset
		m.widen(first, len(group)*m.laneSize)
	}
	m.Prune()
}

// neighbours returns the places of 4, 2 or 1 consecutive elements, up to a vector,
// that begin or end with the one at offset.
func (m *machine) neighbours(places map[int]int, offset int) []int {
	for n := m.lanes(); n > 1; n /= 2 {
		for _, start := range []int{offset, offset - (n-1)*m.laneSize} {
			var group []int
			for lane := range n {
				if j, ok := places[start+lane*m.laneSize]; ok {
					group = append(group, j)
				}
			}
			if len(group) == n {
				return group
			}
		}
	}
	return []int{0}
}

// conflicts reports whether a load or store of at most a vector must not pass the
// given instructions, among which its address keeps its meaning.
func conflicts(access *ir.Inst, others []*ir.Inst) bool {
	stores := access.Kind == ir.Effect
	return slices.ContainsFunc(others, func(in *ir.Inst) bool {
		switch distance := in.Mem.Offset - access.Mem.Offset; {
		case stores && in.Dst == access.Src[0], !stores && (in.Dst == access.Dst || slices.Contains(in.Src, access.Dst)):
			return true
		case access.Mem.Constant(), in.Op == prefetch:
			return false
		case in.Op == moveVector && sameRegisters(in.Mem, access.Mem) && max(distance, -distance) >= 16:
			return false
		}
		return in.Kind == ir.Effect || stores && !in.Mem.Constant()
	})
}

// pair joins the loads of two neighbouring vectors, at the first, and their
// stores, at the second.
func (m *machine) pair(r room) {
	for i := 0; i < len(m.Insts); i++ {
		first, run := m.Insts[i], m.ahead(i)
		if first.Op != moveVector {
			continue
		}
		stores := first.Kind == ir.Effect
		for j := 1; j < len(run); j++ {
			second := run[j]
			moved := map[bool]*ir.Inst{true: first, false: second}[stores]
			low, ok := m.span(first, second)
			if !ok || conflicts(moved, run[1:j]) || !r.take(run[:j]) {
				continue
			}
			m.join(first, second, low)
			if stores {
				m.move(i, i+j-1)
				i--
			} else {
				m.move(i+j, i+1)
			}
			break
		}
	}
}

// span returns where one instruction would start that does both accesses. It
// takes a multiple of 16 in seven bits as its offset.
func (m *machine) span(first, second *ir.Inst) (low int, ok bool) {
	a, b := first.Mem, second.Mem
	if second.Op != moveVector || (first.Kind == ir.Effect) != (second.Kind == ir.Effect) || !sameRegisters(a, b) ||
		first.Kind != ir.Effect && first.Dst == second.Dst {
		return 0, false
	}
	low, ok = min(a.Offset, b.Offset), max(a.Offset, b.Offset)-min(a.Offset, b.Offset) == 16
	if a.Constant() && a == b {
		low, ok = m.Constant(bytes.Repeat(m.Constants[low:low+16], 2)).Offset, true
	}
	return low, ok && low%16 == 0 && -1024 <= low && low < 1024
}

// join has first do both accesses. second stays, to keep its register.
func (m *machine) join(first, second *ir.Inst, low int) {
	lower, upper := first, second
	if second.Mem.Offset < first.Mem.Offset {
		lower, upper = second, first
	}
	first.Op, second.Op, second.Emit = "", "", func(*ir.Inst) {}
	first.Emit = func(in *ir.Inst) {
		a := in.Mem
		a.Offset = low
		if in.Kind == ir.Effect {
			m.put("FSTPQ", fmt.Sprintf("(%s, %s)", scalar(lower.Src[0]), scalar(upper.Src[0])), m.mem(a))
		} else {
			m.put("FLDPQ", m.mem(a), fmt.Sprintf("(%s, %s)", scalar(lower.Dst), scalar(upper.Dst)))
		}
	}
}

// countDown lets a subtraction set the flags for a test that its result is positive.
func (m *machine) countDown() {
	for i, branch := range m.Insts[1:] {
		if step := m.Insts[i]; branch.Op == ifPositive && step.Op == decrease && step.Dst == branch.Src[0] {
			step.Op, branch.Op = "SUBS", ""
			branch.Emit = func(in *ir.Inst) { m.put("BGT", in.Label) }
		}
	}
}
