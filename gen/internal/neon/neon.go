// Package neon lowers kernels to arm64's Advanced SIMD, in the syntax of Go's
// assembler.
package neon

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/simdist/simdist/gen/internal/ir"
	"github.com/simdist/simdist/gen/internal/vec"
)

// Sets names the instruction sets of this back end.
var Sets = []string{"NEON"}

// Assemble returns the assembly of the kernels, from its #include on.
func Assemble(kernels []vec.Kernel) ([]byte, error) {
	out := bytes.NewBufferString("#include \"textflag.h\"\n")
	for _, k := range kernels {
		for _, v := range k.Variants(Sets[0]) {
			if err := lower(out, v); err != nil {
				return nil, fmt.Errorf("%s: %w", v.Name, err)
			}
		}
	}
	return out.Bytes(), nil
}

func lower(out *bytes.Buffer, v vec.Variant) error {
	m, err := compile(out, v)
	if err != nil {
		return err
	}
	symbol := v.Name + "Constants<>"
	if len(m.Constants) > 0 {
		out.WriteByte('\n')
		for i := 0; i < len(m.Constants); i += 8 {
			fmt.Fprintf(out, "DATA %s+%d(SB)/8, $%#016x\n", symbol, i, binary.LittleEndian.Uint64(m.Constants[i:]))
		}
		fmt.Fprintf(out, "GLOBL %s(SB), RODATA|NOPTR, $%d\n", symbol, len(m.Constants))
	}
	flags := "NOSPLIT"
	if m.frame > vec.MaxUncheckedFrame {
		flags = "0"
	}
	fmt.Fprintf(out, "\n// func %s%s\nTEXT ·%[1]s(SB), %[3]s, $%d-%d\n", v.Name, v.Signature(), flags, m.frame, v.FrameSize)
	if len(m.Constants) > 0 {
		m.put("MOVD", "$"+symbol+"(SB)", constants)
	}
	m.Emit()
	return nil
}

// compile records and improves a variant, and gives it registers. Improvements
// keep values alive for longer, and the allocator may need a few more registers
// than are alive at once, so each attempt leaves it more to spare.
func compile(out *bytes.Buffer, v vec.Variant) (m *machine, err error) {
	for _, spare := range []int{0, 2, 4, 32} {
		m = &machine{Program: new(ir.Program), out: out, laneSize: v.LaneSize}
		vec.Record(v, m.Program, m)
		m.improve(spare)
		if err = m.Allocate(m.Budget()); err == nil {
			break
		}
	}
	return m, err
}

// A machine lowers one function.
type machine struct {
	*ir.Program
	out      *bytes.Buffer
	laneSize int
	frame    int // bytes of local vectors
	tails    int // numbers the labels inside tail accesses
}

// Kernels get R0 to R15 and R19 to R25. R18 belongs to the system, and R27 and
// up to Go.
const (
	temporary = "R16"
	constants = "R26"
	integers  = 23
)

func (*machine) VectorSize() int { return 16 }

func (*machine) Budget() map[ir.Class]int { return map[ir.Class]int{ir.Int: integers, ir.Vector: 32} }

func (m *machine) lanes() int { return m.VectorSize() / m.laneSize }

// put writes an instruction.
func (m *machine) put(mnemonic string, operands ...string) {
	line := fmt.Sprintf("\t%-7s %s", mnemonic, strings.Join(operands, ", "))
	fmt.Fprintln(m.out, strings.TrimRight(line, " "))
}

// The spellings of a real register: as an integer, as a scalar or a whole in
// loads and stores, as blocks of some width, and as one lane.
func integer(r ir.Reg) string {
	if r.N >= 16 {
		return fmt.Sprint("R", r.N+3)
	}
	return fmt.Sprint("R", r.N)
}

func scalar(r ir.Reg) string { return fmt.Sprint("F", r.N) }

func blocks(r ir.Reg, width int) string {
	return fmt.Sprintf("V%d.%s%d", r.N, letters[width], 16/width)
}

func (m *machine) lane(r ir.Reg, i int) string {
	return fmt.Sprintf("V%d.%s[%d]", r.N, letters[m.laneSize], i)
}

var letters = map[int]string{1: "B", 2: "H", 4: "S", 8: "D"}

func immediate(value int) string { return fmt.Sprint("$", value) }

// apply appends an instruction over blocks of some width, with its sources in
// the assembler's order, and returns the vector that it makes.
func (m *machine) apply(mnemonic string, width int, src ...ir.Reg) ir.Reg {
	return m.Add(ir.Inst{Dst: m.New(ir.Vector), Src: src, Emit: m.plain(mnemonic, width)})
}

// update is apply for an instruction that also reads its destination, which
// starts as a copy of first.
func (m *machine) update(mnemonic string, width int, first ir.Reg, src ...ir.Reg) ir.Reg {
	dst := m.New(ir.Vector)
	m.Move(dst, first)
	return m.Add(ir.Inst{Op: mnemonic, Dst: dst, Updates: true, Src: src, Emit: m.plain(mnemonic, width)})
}

func (m *machine) plain(mnemonic string, width int, leading ...string) func(*ir.Inst) {
	return func(in *ir.Inst) {
		operands := leading
		for _, r := range in.Src {
			operands = append(operands, blocks(r, width))
		}
		m.put(mnemonic, append(operands, blocks(in.Dst, width))...)
	}
}
