package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/simdist/simdist/internal/base/isa"
)

type cpuResult struct {
	Selected  string   `json:"selected"`
	Available []string `json:"available"`
}

func newCPU(a *program) *cobra.Command {
	return &cobra.Command{
		Use:   "cpu",
		Short: "Show the instruction sets of this machine",
		Long: `Show the instruction sets that this machine can run, and the one in use.
SIMDIST_ISA=scalar|avx2|avx512|neon caps the choice.`,
		Example: `  simdist cpu
  SIMDIST_ISA=avx2 simdist cpu --json`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: a.action(func(context.Context, []string) error {
			result := cpuResult{Selected: isa.Selected().String()}
			for _, set := range isa.Available() {
				result.Available = append(result.Available, set.String())
			}
			return a.print(result)
		}),
	}
}

func (r cpuResult) text(w io.Writer) {
	row(w, "selected", r.Selected)
	row(w, "available", strings.Join(r.Available, " "))
}
