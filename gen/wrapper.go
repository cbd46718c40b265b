package main

import (
	"bytes"
	"fmt"
	"go/format"
	"slices"
	"strings"

	"github.com/simdist/simdist/gen/internal/vec"
)

// wrappers returns the Go side of the kernels, from its package clause on.
//
// A wrapper switches on the set and the precision, and calls the assembly
// directly: through a table of functions its slices would escape to the heap.
func wrappers(kernels []vec.Kernel, sets []string) ([]byte, error) {
	out := bytes.NewBufferString("package asm\n\nimport \"github.com/simdist/simdist/internal/base/isa\"\n")
	for _, k := range kernels {
		wrapper(out, k, sets)
		for _, set := range sets {
			for _, v := range k.Variants(set) {
				fmt.Fprintf(out, "\n//go:noescape\nfunc %s%s\n", v.Name, v.Signature())
			}
		}
	}
	return format.Source(out.Bytes())
}

func wrapper(out *bytes.Buffer, k vec.Kernel, sets []string) {
	doc := strings.ReplaceAll(k.Name+" "+strings.TrimSpace(k.Doc), "\n", "\n// ")
	typeParams, lane := "", "T"
	if k.Generic() {
		typeParams = "[T float]"
	}
	if k.LaneSize != 0 {
		lane = fmt.Sprint("float", 8*k.LaneSize)
	}
	fmt.Fprintf(out, "\n// %s\nfunc %s%s(set isa.Set, %s) %s {\n", doc, k.Name, typeParams, k.Params, k.Result)
	if slices.ContainsFunc(k.Requires, func(c string) bool { return strings.Contains(c, "lanes") }) {
		fmt.Fprintf(out, "lanes := isa.Lanes[%s](set)\n", lane)
	}
	for _, condition := range k.Requires {
		fmt.Fprintf(out, "if !(%s) {\npanic(%q)\n}\n", condition, "asm."+k.Name+" requires "+condition)
	}
	if len(sets) == 0 {
		fmt.Fprintf(out, "%s\n}\n", call(k, k.Twin(), k.Parameters(), k.Result))
		return
	}
	out.WriteString("switch kind := set.Kind(); {\n")
	for _, set := range slices.Backward(sets) {
		for _, v := range k.Variants(set) {
			condition := "kind == isa." + set
			if k.Generic() && v.TypeSize == 4 {
				condition += " && single[T]()"
			}
			fmt.Fprintf(out, "case %s:\n%s\n", condition, call(k, v.Name, v.Params, v.Result.Type))
		}
	}
	fmt.Fprintf(out, "default:\n%s\n}\n}\n", call(k, k.Twin(), k.Parameters(), k.Result))
}

// call returns the statement that hands the wrapper's arguments to a function
// with the given parameters and result.
func call(k vec.Kernel, name string, params []vec.Param, result string) string {
	args := make([]string, len(params))
	for i, p := range k.Parameters() {
		switch want := params[i].Type; {
		case want == p.Type:
			args[i] = p.Name
		case p.Type == "T":
			args[i] = fmt.Sprintf("%s(%s)", want, p.Name)
		default:
			args[i] = fmt.Sprintf("cast[%s](%s)", want, p.Name)
		}
	}
	expression := fmt.Sprintf("%s(%s)", name, strings.Join(args, ", "))
	switch result {
	case "":
		return expression
	case k.Result:
		return "return " + expression
	}
	return "return T(" + expression + ")"
}
