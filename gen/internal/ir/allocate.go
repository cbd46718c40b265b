package ir

import (
	"errors"
	"fmt"
	"slices"
)

// A node is a group of virtual registers that will share a real one.
type node struct {
	merged  *node // the group that took this one in
	clashes []*node
	real    int // -1 until chosen
}

func (n *node) group() *node {
	for n.merged != nil {
		n = n.merged
	}
	return n
}

// Allocate replaces the virtual registers with real ones, of which each class
// has budget[class]. It never spills: a kernel that needs more is an error.
func (p *Program) Allocate(budget map[Class]int) error {
	nodes, err := p.interference()
	if err != nil {
		return err
	}
	p.coalesce(nodes)
	// Taking values in the order of their birth is optimal in straight code.
	for i, in := range p.Insts {
		if in.Dst.Class != None && !choose(in, nodes, budget[in.Dst.Class]) {
			return fmt.Errorf("instruction %d of %d needs more than the %d %v registers",
				i, len(p.Insts), budget[in.Dst.Class], in.Dst.Class)
		}
	}
	rename := func(r *Reg) {
		if r.Class != None {
			r.N = nodes[r.N].group().real
		}
	}
	for _, in := range p.Insts {
		rename(&in.Dst)
		rename(&in.Mem.Base)
		rename(&in.Mem.Index)
		for i := range in.Src {
			rename(&in.Src[i])
		}
	}
	return nil
}

// interference returns a node for each virtual register, which clashes with
// those of its class that hold another value at the same time.
func (p *Program) interference() ([]node, error) {
	entry, after := p.liveness()
	if entry.Sign() != 0 {
		return nil, errors.New("a value is read on a path that does not set it")
	}
	nodes, classes := make([]node, p.registers), make([]Class, p.registers)
	for _, in := range p.Insts {
		if in.Dst.Class != None {
			nodes[in.Dst.N].real, classes[in.Dst.N] = -1, in.Dst.Class
		}
	}
	for i, in := range p.Insts {
		for live := range members(&after[i]) {
			copied := in.Kind == Move && in.Src[0].N == live
			if classes[live] == in.Dst.Class && live != in.Dst.N && !copied {
				a, b := &nodes[live], &nodes[in.Dst.N]
				a.clashes, b.clashes = append(a.clashes, b), append(b.clashes, a)
			}
		}
	}
	return nodes, nil
}

// coalesce gives the two ends of a move one register wherever they do not
// clash. Later moves go first, so that loops win over their set-up.
func (p *Program) coalesce(nodes []node) {
	for _, in := range slices.Backward(p.Insts) {
		if in.Kind != Move {
			continue
		}
		a, b := nodes[in.Dst.N].group(), nodes[in.Src[0].N].group()
		if a != b && !slices.ContainsFunc(a.clashes, func(n *node) bool { return n.group() == b }) {
			b.merged, a.clashes = a, append(a.clashes, b.clashes...)
		}
	}
}

// choose finds a register for the destination of in. It prefers that of a
// source, last first, which saves a fused multiply-add its copy.
func choose(in *Inst, nodes []node, budget int) bool {
	n := nodes[in.Dst.N].group()
	if n.real >= 0 {
		return true
	}
	taken := make([]bool, budget)
	for _, other := range n.clashes {
		if r := other.group().real; r >= 0 {
			taken[r] = true
		}
	}
	for _, src := range slices.Backward(in.Src) {
		if src.Class != in.Dst.Class {
			continue
		}
		if r := nodes[src.N].group().real; r >= 0 && !taken[r] {
			n.real = r
			return true
		}
	}
	n.real = slices.Index(taken, false)
	return n.real >= 0
}
