//go:build amd64 && !purego && !noasm

package isa

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"
)

// On macOS before 12.2, package cpu reports no AVX-512.
func TestDetectNeedsEveryFeature(t *testing.T) {
	x := &cpu.X86
	saved := *x
	defer func() { *x = saved }()
	narrow := []*bool{&x.HasAVX, &x.HasAVX2, &x.HasFMA}
	wide := []*bool{&x.HasAVX512, &x.HasAVX512F, &x.HasAVX512DQ, &x.HasAVX512BW, &x.HasAVX512VL, &x.HasBMI2}
	groups := map[string][]*bool{"[]": narrow, "[avx2]": wide, "[avx2 avx512]": {new(bool)}}
	for want, features := range groups {
		for i, missing := range features {
			for _, feature := range append(narrow, wide...) {
				*feature = feature != missing
			}
			if got := fmt.Sprint(detect()); got != want {
				t.Errorf("without feature %d of its group, the sets are %s, want %s", i, got, want)
			}
		}
	}
}

func TestGODEBUG(t *testing.T) {
	if os.Getenv("ISA_TEST_CHILD") != "" {
		fmt.Println("selected", Selected())
		return
	}
	if testing.Short() {
		t.Skip("it starts processes")
	}
	belowAVX512 := available[min(1, len(available)-1)].String()
	for setting, want := range map[string]string{
		"cpu.all=off": "scalar", "cpu.avx2=off": "scalar", "cpu.fma=off": "scalar", "cpu.avx512f=off": belowAVX512,
	} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestGODEBUG$")
		cmd.Env = append(os.Environ(), "ISA_TEST_CHILD=1", "SIMDIST_ISA=", "GODEBUG="+setting)
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "selected "+want+"\n") {
			t.Errorf("GODEBUG=%s gave %q (%v), want %s", setting, out, err, want)
		}
	}
}
