//go:build (amd64 || arm64) && !purego && !noasm

package isa

import (
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

func detect() []Set {
	if runtime.GOARCH == "arm64" {
		return []Set{{NEON}} // Go itself requires it.
	}
	if !cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2, cpuid.FMA3) {
		return nil
	}
	if !cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL, cpuid.BMI2) {
		return []Set{{AVX2}}
	}
	return []Set{{AVX2}, {AVX512}}
}
