// Package kernels holds the one text of each kernel, in the language of package
// vec.
package kernels

import "github.com/simdist/simdist/gen/internal/vec"

// Families holds the kernels by family. A family FAMILY is generated into
// asm/FAMILY_gen_*, and its scalar twins are in asm/FAMILY.go.
var Families = map[string][]vec.Kernel{}

// register adds kernels to a family. Each file calls it from init.
func register(family string, kernels ...vec.Kernel) {
	Families[family] = append(Families[family], kernels...)
}
