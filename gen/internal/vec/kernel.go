// Package vec is the language that kernels are written in: abstract vector
// operations, integers and loops, recorded by a [Builder] and lowered by a
// [Machine].
//
// A kernel's text is an ordinary Go function. It runs once for each instruction
// set and precision, so Go's loops over b.Lanes or b.Registers unroll, and the
// builder's loops are the ones that remain at run time.
package vec

import (
	"fmt"
	"slices"
	"strings"
)

// A Kernel is one inner loop, with its contract.
type Kernel struct {
	// Name is that of the wrapper in asm. Dot's scalar twin is dotScalar.
	Name string
	// Doc is the contract. It follows the name in the wrapper's comment.
	Doc string
	// Params are the Go parameters, as in "dst, x []T, n int". The types are T,
	// float32, float64 and int, and slices of them. A
	// kernel that mentions T is generated for both precisions.
	Params string
	// Result is empty, "int", or the type of a vector's lane.
	Result string
	// LaneSize fixes the bytes in a lane. By default a lane is a T.
	LaneSize int
	// Requires lists Go conditions that keep every access in bounds. The wrapper
	// panics unless they hold. They may mention lanes, which is 1 in plain Go.
	Requires []string
	Body     func(b *Builder)
}

// A Param is a parameter or the result, at its place in the stack frame.
type Param struct {
	Name, Type string
	Offset     int
}

// Size returns the bytes that p takes.
func (p Param) Size() int { return sizeOf(p.Type) }

func sizeOf(goType string) int {
	switch {
	case strings.HasPrefix(goType, "[]"):
		return 24
	case goType == "float32":
		return 4
	case goType == "int16":
		return 2
	case goType == "byte":
		return 1
	}
	return 8
}

// Parameters returns the kernel's parameters with T left as it is.
func (k Kernel) Parameters() []Param {
	var params []Param
	for field := range strings.SplitSeq(k.Params, ",") {
		name, goType, _ := strings.Cut(strings.TrimSpace(field), " ")
		params = append(params, Param{Name: name, Type: goType})
	}
	for i := len(params) - 2; i >= 0; i-- {
		if params[i].Type == "" {
			params[i].Type = params[i+1].Type
		}
	}
	return params
}

// Generic reports whether the kernel has a type parameter.
func (k Kernel) Generic() bool {
	return slices.ContainsFunc(k.Parameters(), func(p Param) bool { return strings.HasSuffix(p.Type, "T") })
}

// Twin returns the name of the scalar twin.
func (k Kernel) Twin() string { return k.stem() + "Scalar" }

// stem returns the name with its first word in lower case: FFTPass gives fftPass.
func (k Kernel) stem() string {
	capitals := len(k.Name) - len(strings.TrimLeft(k.Name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
	if capitals > 1 && capitals < len(k.Name) && k.Name[capitals] >= 'a' {
		capitals--
	}
	return strings.ToLower(k.Name[:capitals]) + k.Name[capitals:]
}

// A Variant is a kernel in one precision for one instruction set: one assembly
// function.
type Variant struct {
	Name      string
	TypeSize  int // the bytes in a T
	LaneSize  int
	Params    []Param
	Result    Param // its Type is empty if there is none
	FrameSize int
	Body      func(b *Builder)
}

// Variants returns the kernel in each of its precisions, for the named
// instruction set.
func (k Kernel) Variants(set string) []Variant {
	if !k.Generic() {
		return []Variant{k.variant(k.stem()+set, k.LaneSize)}
	}
	return []Variant{k.variant(k.stem()+set+"F32", 4), k.variant(k.stem()+set+"F64", 8)}
}

func (k Kernel) variant(name string, typeSize int) Variant {
	v := Variant{Name: name, TypeSize: typeSize, LaneSize: k.LaneSize, Body: k.Body}
	if v.LaneSize == 0 {
		v.LaneSize = typeSize
	}
	place := func(p Param, align int) Param {
		p.Type = strings.Replace(p.Type, "T", fmt.Sprint("float", 8*typeSize), 1)
		align = max(align, min(p.Size(), 8))
		p.Offset = (v.FrameSize + align - 1) / align * align
		v.FrameSize = p.Offset + p.Size()
		return p
	}
	for _, p := range k.Parameters() {
		v.Params = append(v.Params, place(p, 1))
	}
	if k.Result != "" {
		v.Result = place(Param{Name: "ret", Type: k.Result}, 8)
	}
	return v
}

// Signature returns the parameters and result in Go's syntax.
func (v Variant) Signature() string {
	fields := make([]string, len(v.Params))
	for i, p := range v.Params {
		fields[i] = p.Name + " " + p.Type
	}
	return strings.TrimSpace("(" + strings.Join(fields, ", ") + ") " + v.Result.Type)
}
