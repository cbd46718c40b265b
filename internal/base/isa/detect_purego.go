//go:build !(amd64 || arm64) || purego || noasm

package isa

func detect() []Set { return nil }
