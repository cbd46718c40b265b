package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/simdist/simdist/gen/internal/vec"
)

// probes applies every operation of the language once. testdata/probe knows what
// each must give, in this order.
var probes = []vec.Kernel{{
	Name: "Vectors", Params: "dst, src []T, c T, narrow []float32, ints []int", Result: "int",
	Body: func(b *vec.Builder) {
		dst, src, ints := b.Slice("dst"), b.Slice("src"), b.Slice("ints")
		put := func(vectors ...vec.Vec) {
			for _, v := range vectors {
				b.Store(dst, v)
				b.Advance(dst, vec.N(b.Lanes))
			}
		}
		row := func(i int) vec.Vec { return b.Load(src.At(i * b.Lanes)) }
		x, y, z := row(0), row(1), row(2)
		for _, op := range []func(x, y vec.Vec) vec.Vec{b.Add, b.Sub, b.Mul, b.Div, b.Min, b.Max} {
			put(op(x, y), op(row(0), y), op(x, b.Broadcast(src.At(1))))
		}
		for _, op := range []func(x, y, z vec.Vec) vec.Vec{b.FMA, b.FNMA, b.FMS} {
			put(op(x, y, z), op(row(0), y, z), op(x, row(1), z), op(x, y, row(2)))
			put(op(row(0), row(1), row(2)), op(b.Add(x, b.Zero()), y, z), op(x, y, b.Add(z, b.Zero())))
		}
		put(b.Sqrt(b.Abs(x)), b.Scalar("c"), b.Const(2.5), b.Table(func(i int) float64 { return float64(i) }))
		put(b.ShiftLeft(b.Const(1.5), 1))
		put(b.Select(b.Less(x, y), x, z), b.Sum(x, y), b.Reverse(x))
		put(b.FMSA(x, y, z), b.LoadEvens(src.At(1)))
		put(b.Interleave(x, y))
		put(b.Deinterleave(x, y))
		for k := 1; k < b.Lanes; k *= 2 {
			put(b.Exchange(x, y, k))
			put(b.Swap(x, k), b.ReverseBlocks(x, k))
		}
		for k := range b.Lanes + 1 {
			put(b.Slide(x, y, k))
		}
		put(b.SlideParts(x, b.Load(src.At(16/b.LaneSize)), 1))
		rows := make([]vec.Vec, b.Lanes)
		for i := range rows {
			rows[i] = row(i)
		}
		put(b.Transpose(rows)...)
		for n := -1; n <= b.Lanes+1; n++ {
			tail := b.Tail(vec.N(n))
			put(b.LoadTail(src, tail), y)
			b.StoreTail(dst.At(-b.Lanes), x, tail)
		}
		three := b.LoadInt(ints.At(1))
		b.Prefetch(src.Index(three).At(1 << 20))
		put(b.Load(src.Index(b.SubInt(b.MulInt(b.MulInt(three, three), vec.N(2)), three)).At(-1)))
		b.Store(b.Slice("narrow"), x)
		put(b.Load(b.Slice("narrow")))
		b.IfElse(vec.Equal(three, vec.N(3)), func() { b.StoreFirst(dst, x) }, func() { b.StoreFirst(dst, y) })
		b.ReturnInt(b.Bits(b.Less(x, y)))
	},
}}

// TestOperations generates the probes into testdata/probe, through an overlay,
// and runs that package's test on them.
func TestOperations(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds a test binary")
	}
	files, err := generate("probe", probes)
	if err != nil {
		t.Fatal(err)
	}
	folder, replace := t.TempDir(), map[string]string{}
	for name := range files {
		replace[filepath.Join("testdata", "probe", name)] = filepath.Join(folder, name)
	}
	if files["overlay.json"], err = json.Marshal(map[string]map[string]string{"Replace": replace}); err != nil {
		t.Fatal(err)
	}
	if err := write(folder, files); err != nil {
		t.Fatal(err)
	}
	run := func(t *testing.T, arch string, flags ...string) {
		t.Helper()
		args := append([]string{"test", "./testdata/probe", "-vet=off", "-overlay", filepath.Join(folder, "overlay.json")}, flags...)
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Env = append(os.Environ(), "GOARCH="+arch)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	}
	t.Run("native", func(t *testing.T) { run(t, runtime.GOARCH) })
	t.Run("emulated NEON", func(t *testing.T) {
		if _, err := exec.LookPath("qemu-aarch64"); err != nil {
			t.Skip("qemu-aarch64 is not installed")
		}
		run(t, "arm64", "-exec", "qemu-aarch64")
	})
}
