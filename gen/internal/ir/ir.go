// Package ir holds a kernel as a list of machine instructions over virtual
// registers, and gives them real ones.
//
// It knows what each instruction reads and writes, and nothing of what it
// does: that is in the instruction's Emit function, which a back end supplies.
package ir

import "bytes"

// A Class is a register file.
type Class uint8

// The register files. Only AVX-512 has Mask.
const (
	None Class = iota
	Int
	Vector
	Mask
)

func (c Class) String() string { return [...]string{"no", "integer", "vector", "mask"}[c] }

// A Reg is a virtual register until [Program.Allocate], and then the number of
// a real one within its class. The zero Reg is no register.
type Reg struct {
	Class Class
	N     int
}

// A Mem is the address Base + Index·Scale + Offset, in bytes. Without a Base it
// is a place in the program's constants.
type Mem struct {
	Base, Index   Reg
	Scale, Offset int
}

// Constant reports whether m lies in the program's constants.
func (m Mem) Constant() bool { return m.Base.Class == None }

// A Kind tells the passes what they may do with an instruction.
type Kind uint8

// The kinds of instruction.
const (
	Pure      Kind = iota // computes Dst, and is dropped if nothing reads that
	Move                  // copies Src[0] to Dst
	Load                  // loads a whole vector
	Broadcast             // loads one element into every lane
	Effect                // may write memory
	Label
	Branch // goes to Label or on
	Jump
	Return
)

// An Inst is one instruction, or a few that need no register between them.
type Inst struct {
	Kind    Kind
	Dst     Reg
	Updates bool // Dst is read as well
	Src     []Reg
	Mem     Mem
	Label   string
	Op      string // for a back end's own passes, the name of an instruction that they know

	// Foldable lists the places in Src that could be a memory operand. Where
	// [Program.Fold] makes one so, it clears that place and sets Mem and Folded.
	Foldable []int
	Folded   Kind // Load or Broadcast, else Pure

	// Emit writes the instruction, once it has real registers.
	Emit func(*Inst)
}

// reads returns the registers that in reads.
func (in *Inst) reads() []Reg {
	var regs []Reg
	for _, r := range append([]Reg{in.Mem.Base, in.Mem.Index}, in.Src...) {
		if r.Class != None {
			regs = append(regs, r)
		}
	}
	if in.Updates {
		regs = append(regs, in.Dst)
	}
	return regs
}

// A Program is the body of one function.
type Program struct {
	Insts     []*Inst
	Constants []byte
	Reorder   bool // whether it asks for [Program.Schedule]
	registers int
}

// New returns a fresh virtual register.
func (p *Program) New(class Class) Reg {
	p.registers++
	return Reg{class, p.registers - 1}
}

// Add appends an instruction and returns its destination.
func (p *Program) Add(in Inst) Reg {
	p.Insts = append(p.Insts, &in)
	return in.Dst
}

// Constant returns the address of data, which is aligned to its length, a
// power of two.
func (p *Program) Constant(data []byte) Mem {
	size := len(data)
	for offset := 0; offset+size <= len(p.Constants); offset += size {
		if bytes.Equal(p.Constants[offset:offset+size], data) {
			return Mem{Offset: offset}
		}
	}
	p.Constants = append(p.Constants, make([]byte, -len(p.Constants)&(size-1))...)
	p.Constants = append(p.Constants, data...)
	return Mem{Offset: len(p.Constants) - size}
}

// Emit writes every instruction but the moves that allocation made idle.
func (p *Program) Emit() {
	for _, in := range p.Insts {
		if in.Kind != Move || in.Dst != in.Src[0] {
			in.Emit(in)
		}
	}
}
