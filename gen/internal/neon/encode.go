package neon

import (
	"fmt"
	"strings"

	"github.com/simdist/simdist/gen/internal/ir"
)

// encodings holds the instructions that Go's assembler lacks, in single
// precision with every register field zero.
var encodings = map[string]uint32{
	"FADD":   0x4e20d400,
	"FSUB":   0x4ea0d400,
	"FMUL":   0x6e20dc00,
	"FDIV":   0x6e20fc00,
	"FMIN":   0x4ea0f400,
	"FMAX":   0x4e20f400,
	"FCMGT":  0x6ea0e400,
	"FSQRT":  0x6ea1f800,
	"FNEG":   0x6ea0f800,
	"UCVTF":  0x6e21d800,
	"FCVTAU": 0x6e21c800,
	"FCVTL":  0x0e217800,
	"FCVTN":  0x0e216800,
}

// encode returns an instruction's word and its text in Arm's syntax. The
// registers are the destination and then the sources.
func encode(mnemonic string, laneSize int, registers ...int) (word uint32, text string) {
	word, arrangement := encodings[mnemonic], "4S"
	if laneSize == 8 {
		word, arrangement = word|1<<22, "2D"
	}
	operands := make([]string, len(registers))
	for i, r := range registers {
		word |= uint32(r) << [...]int{0, 5, 16}[i]
		operands[i] = fmt.Sprintf("V%d.%s", r, arrangement)
		if mnemonic == "FCVTN" && i == 0 || mnemonic == "FCVTL" && i == 1 {
			operands[i] = fmt.Sprintf("V%d.2S", r)
		}
	}
	return word, mnemonic + " " + strings.Join(operands, ", ")
}

// byElement holds the products whose last factor is one lane, as encodings does,
// by the Op of their form for whole vectors.
var byElement = map[string]uint32{"VFMLA": 0x4f801000, "VFMLS": 0x4f805000, "FMUL": 0x4f809000}

// encodeByElement is encode for dst, x and lane i of y.
func encodeByElement(op string, laneSize, dst, x, y, i int) (word uint32, text string) {
	word, arrangement := byElement[op]|uint32(dst|x<<5|y<<16), "4S"
	if laneSize == 8 {
		word, arrangement = word|1<<22|uint32(i)<<11, "2D"
	} else {
		word |= uint32(i/2<<11 | i%2<<21)
	}
	return word, fmt.Sprintf("%s V%d.%s, V%d.%[3]s, V%[5]d.%s[%d]", strings.TrimPrefix(op, "V"), dst, arrangement, x, y, letters[laneSize], i)
}

func (m *machine) putWord(word uint32, text string) {
	m.put("WORD", fmt.Sprintf("$%#08x // %s", word, text))
}

// word appends an encoded instruction, with its sources in Arm's order, and
// returns the vector that it makes.
func (m *machine) word(mnemonic string, src ...ir.Reg) ir.Reg {
	return m.Add(ir.Inst{Op: mnemonic, Dst: m.New(ir.Vector), Src: src, Emit: func(in *ir.Inst) {
		registers := []int{in.Dst.N}
		for _, r := range in.Src {
			registers = append(registers, r.N)
		}
		m.putWord(encode(mnemonic, m.laneSize, registers...))
	}})
}
