package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/simdist/simdist/gen/internal/kernels"
	"github.com/simdist/simdist/gen/internal/vec"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	made := map[string]bool{}
	for family, texts := range kernels.Families {
		files, err := generate(family, texts)
		if err != nil {
			t.Fatal(err)
		}
		for name, want := range files {
			made[name] = true
			if got, err := os.ReadFile(filepath.Join("..", "asm", name)); err != nil || !bytes.Equal(got, want) {
				t.Errorf("asm/%s is stale: run go generate ./...", name)
			}
		}
	}
	for _, path := range generated(t, "*_gen_*") {
		if !made[filepath.Base(path)] {
			t.Errorf("no family makes %s: delete it", path)
		}
	}
}

func generated(t *testing.T, pattern string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("..", "asm", pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files %s in asm (%v)", pattern, err)
	}
	return paths
}

// Avo labels code on Y16 and up as AVX, so look at the operands themselves.
func TestAVX2UsesNothingOfAVX512(t *testing.T) {
	foreign := regexp.MustCompile(`\b([XY](1[6-9]|[23]\d)|Z\d+|K\d|BCST)\b`)
	for _, path := range generated(t, "*_amd64.s") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for function := range strings.SplitSeq(string(text), "\n// func ") {
			name, body, _ := strings.Cut(function, "(")
			body, _, _ = strings.Cut(body, "\nDATA")
			if strings.Contains(name, "AVX2") && (foreign.MatchString(body) || strings.Contains(body, "AVX512")) {
				t.Errorf("%s needs AVX-512", name)
			}
		}
	}
}

func TestTooManyRegistersAreRefused(t *testing.T) {
	holding := func(n int) []vec.Kernel {
		return []vec.Kernel{{Name: "Hold", Params: "x []T", Result: "T", Body: func(b *vec.Builder) {
			b.Return(b.Sum(b.Zeros(n)...))
		}}}
	}
	if _, err := generate("test", holding(16)); err != nil {
		t.Errorf("16 live vectors: %v", err)
	}
	if _, err := generate("test", holding(17)); err == nil || !strings.Contains(err.Error(), "holdAVX2F32") {
		t.Errorf("17 live vectors gave %v, want an error for AVX2", err)
	}
}

func TestUnsetValuesAreRefused(t *testing.T) {
	_, err := generate("test", []vec.Kernel{{Name: "Unset", Params: "n int, c T", Result: "T", Body: func(b *vec.Builder) {
		var x vec.Vec
		b.If(vec.Positive(b.Int("n")), func() { x = b.Scalar("c") })
		b.Return(x)
	}}})
	if err == nil {
		t.Error("a value that only one path sets was accepted")
	}
}
