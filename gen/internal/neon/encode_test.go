package neon

import (
	"encoding/binary"
	"testing"

	"golang.org/x/arch/arm64/arm64asm"
)

func TestEncodingsDisassembleToTheirComments(t *testing.T) {
	unary := map[string]bool{"FSQRT": true, "FNEG": true, "UCVTF": true, "FCVTAU": true, "FCVTL": true, "FCVTN": true}
	for mnemonic := range encodings {
		for _, laneSize := range []int{4, 8} {
			if laneSize == 4 && mnemonic[:3] == "FCV" {
				continue // conversions are between float64 lanes and float32 memory
			}
			for r := range 32 {
				registers := []int{r, (r + 7) % 32, 31 - r}
				if unary[mnemonic] {
					registers = registers[:2]
				}
				word, text := encode(mnemonic, laneSize, registers...)
				inst, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
				if err != nil || inst.String() != text {
					t.Errorf("%#x is %q (%v), want %q", word, inst, err, text)
				}
			}
		}
	}
}

func TestProductsByElementDisassembleToTheirComments(t *testing.T) {
	for op := range byElement {
		for _, laneSize := range []int{4, 8} {
			for r := range 32 {
				word, text := encodeByElement(op, laneSize, r, (r+7)%32, 31-r, r%(16/laneSize))
				inst, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
				if err != nil || inst.String() != text {
					t.Errorf("%#x is %q (%v), want %q", word, inst, err, text)
				}
			}
		}
	}
}
