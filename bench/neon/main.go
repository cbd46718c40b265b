// Neon estimates how near the hot loops of the NEON kernels come to the
// floating-point peak of Neoverse N1 and V1. It runs on any machine, since the
// figures come from llvm-mca's model of those cores, with every access in the
// first-level cache. It needs llvm-mca 18 or later.
//
// Usage, at the module's root:
//
//	go run ./bench/neon [-mca PATH] [-v] [KERNEL...]
package main

import (
	"debug/elf"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// hot names the kernels of the products, the convolution rows and the Gaussian sums.
var hot = []string{"PanelProduct", "Candidates", "GEMM", "FilterRow", "FilterColumns", "TileGaussians"}

// A core's peak is one instruction a cycle in each of its vector units.
var cores = []struct {
	name  string
	units int
}{{"neoverse-n1", 2}, {"neoverse-v1", 4}}

func main() {
	log.SetFlags(0)
	mca := flag.String("mca", "llvm-mca", "the `path` of llvm-mca")
	verbose := flag.Bool("v", false, "print each loop")
	flag.Parse()
	kernels := hot
	if flag.NArg() > 0 {
		kernels = flag.Args()
	}
	if err := report(*mca, kernels, *verbose); err != nil {
		log.Fatal("neon: ", err)
	}
}

func report(mca string, kernels []string, verbose bool) error {
	functions, err := build()
	if err != nil {
		return err
	}
	fmt.Println("| routine | instructions | arithmetic | N1 | V1 |\n|---|---|---|---|---|")
	for _, kernel := range kernels {
		found := false
		for _, precision := range []string{"", "F32", "F64"} {
			loop := hottestLoop(functions[strings.ToLower(kernel+"NEON"+precision)])
			if loop == nil {
				continue
			}
			found = true
			fmt.Printf("| %s | %d | %d |", strings.TrimSpace(kernel+" "+precision), len(loop), arithmetic(loop))
			for _, core := range cores {
				took, err := cycles(mca, core.name, loop)
				if err != nil {
					return err
				}
				fmt.Printf(" %.0f%% |", 100*float64(arithmetic(loop))/float64(core.units)/took)
			}
			fmt.Println()
			if verbose {
				fmt.Println(strings.Join(loop, "\n"))
			}
		}
		if !found {
			return fmt.Errorf("no kernel %s has a loop of arithmetic: go doc ./asm lists the kernels", kernel)
		}
	}
	return nil
}

// build returns the arm64 code of the kernels that the fuzz targets link, by their
// names in lower case.
func build() (map[string][]byte, error) {
	folder, err := os.MkdirTemp("", "neon")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // a temporary folder
	path := filepath.Join(folder, "kernels")
	cmd := exec.Command("go", "test", "-c", "-vet=off", "-ldflags=-s=false", "-o", path, "./fuzz")
	cmd.Env, cmd.Stderr = append(os.Environ(), "GOOS=linux", "GOARCH=arm64"), os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	symbols, err := file.Symbols()
	if err != nil {
		return nil, err
	}
	section := file.Section(".text")
	text, err := section.Data()
	if err != nil {
		return nil, err
	}
	functions := map[string][]byte{}
	for _, s := range symbols {
		if _, name, ok := strings.Cut(s.Name, "/asm."); ok && strings.HasSuffix(name, ".abi0") {
			functions[strings.ToLower(strings.TrimSuffix(name, ".abi0"))] = text[s.Value-section.Addr:][:s.Size]
		}
	}
	return functions, nil
}

// hottestLoop returns, in Arm's syntax, the innermost loop with the most
// arithmetic. Texts put the full case first, so no branch inside it is taken
// but those that always are.
func hottestLoop(code []byte) (best []string) {
	lines, targets := make([]string, len(code)/4), map[int]int{}
	for i := range lines {
		inst, _ := arm64asm.Decode(code[4*i:]) // only padding fails, and no loop holds that
		lines[i] = arm64asm.GNUSyntax(inst)
		if inst.Op == arm64asm.B {
			last := slices.Index(inst.Args[:], nil) - 1
			targets[i] = i + int(inst.Args[last].(arm64asm.PCRel))/4
			lines[i] = strings.Fields(lines[i])[0] + " ."
		}
	}
	for end := range lines {
		top, branches := targets[end]
		if !branches || top > end {
			continue
		}
		var loop []string
		i := top
		for ; i < end; i++ {
			target, branches := targets[i]
			if branches && target <= i {
				break
			}
			if loop = append(loop, lines[i]); lines[i] == "b ." {
				i = target - 1
			}
		}
		if i == end && arithmetic(loop) > arithmetic(best) {
			best = slices.Concat(loop, lines[end:end+1])
		}
	}
	return best
}

// computes matches the vector instructions that are no move, load, store or
// shuffle. The shift builds an exponential's exponent.
var computes = regexp.MustCompile(`^(f(ml[as]|mul|add|sub|min|max)|shl) v`)

func arithmetic(loop []string) (n int) {
	for _, line := range loop {
		if computes.MatchString(line) {
			n++
		}
	}
	return n
}

// cycles returns how long one round of a loop takes in the steady state.
func cycles(mca, core string, loop []string) (float64, error) {
	const rounds = 200
	cmd := exec.Command(mca, "-mtriple=aarch64", "-mcpu="+core, fmt.Sprint("-iterations=", rounds), "-all-views=false", "-summary-view")
	cmd.Stdin = strings.NewReader(strings.Join(loop, "\n"))
	out, err := cmd.CombinedOutput()
	total := regexp.MustCompile(`Total Cycles: +(\d+)`).FindSubmatch(out)
	if err != nil {
		return 0, fmt.Errorf("%s: %w\n%s", mca, err, out)
	}
	if total == nil || strings.Contains(string(out), "not a recognized processor") {
		return 0, fmt.Errorf("%s has no model of %s: give a newer one with -mca", mca, core)
	}
	n, err := strconv.Atoi(string(total[1]))
	return float64(n) / rounds, err
}
