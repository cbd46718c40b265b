//go:build (amd64 || arm64) && !purego && !noasm

package isa

import "golang.org/x/sys/cpu"

// detect leaves the probing to package cpu, which also applies GODEBUG's cpu
// settings, and hides AVX-512 on macOS before 12.2, whose signal handlers
// corrupt the mask registers.
func detect() []Set {
	switch x := &cpu.X86; {
	case cpu.ARM64.HasASIMD:
		return []Set{{NEON}}
	case !x.HasAVX || !x.HasAVX2 || !x.HasFMA:
		return nil
	case !x.HasAVX512 || !x.HasAVX512F || !x.HasAVX512DQ || !x.HasAVX512BW || !x.HasAVX512VL || !x.HasBMI2:
		return []Set{{AVX2}}
	}
	return []Set{{AVX2}, {AVX512}}
}
