package main

import (
	"context"
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simdist/simdist/internal/base/isa"
)

//go:embed peers.py
var script string

var errMissing = errors.New("missing")

// A python is an interpreter that runs peers.py for one setting.
type python struct {
	process *exec.Cmd
	in      io.WriteCloser
	out     *json.Decoder
	folder  string // for the arrays
}

// environment gives the peers the setting's threads and instruction set.
func environment(s setting) []string {
	// These two would hold OpenBLAS to a slow kernel.
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_CORETYPE=") || strings.HasPrefix(v, "OPENBLAS_L2_SIZE=")
	})
	for _, library := range []string{"OMP", "OPENBLAS", "MKL", "NUMBA"} {
		env = append(env, fmt.Sprintf("%s_NUM_THREADS=%d", library, s.threads))
	}
	if s.set.Kind() == isa.AVX2 && s.set != widest() {
		env = append(env, "OPENBLAS_CORETYPE=Haswell", "NPY_DISABLE_CPU_FEATURES=X86_V4 AVX512_ICL AVX512_SPR",
			"NUMBA_CPU_NAME=haswell", "NUMBA_CPU_FEATURES=+avx2,+fma", "OPENCV_CPU_DISABLE=AVX512-SKX", "OPENCV_IPP=avx2")
	}
	return env
}

func startPython(ctx context.Context, interpreter, folder string, s setting) (*python, error) {
	process := exec.CommandContext(ctx, interpreter, "-W", "ignore", "-c", script)
	process.Env, process.Stderr = environment(s), os.Stderr
	in, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := exec.CommandContext(ctx, interpreter, "-c", "import numpy").Run(); err != nil {
		return nil, fmt.Errorf("%w: %s with NumPy", errMissing, interpreter)
	}
	return &python{process, in, json.NewDecoder(out), folder}, process.Start()
}

func (p *python) close() error { return errors.Join(p.in.Close(), p.process.Wait()) }

// The messages of peers.py.
type (
	request struct {
		ID      string      `json:"id"`
		Calls   int         `json:"calls,omitzero"`
		Work    string      `json:"work,omitzero"`
		DType   string      `json:"dtype,omitzero"`
		Threads int         `json:"threads,omitzero"`
		Inputs  []arrayFile `json:"inputs,omitzero"`
		Args    arguments   `json:"args,omitzero"`
		Result  string      `json:"result,omitzero"`
	}
	arguments map[string]any
	arrayFile struct {
		Path  string `json:"path"`
		Shape []int  `json:"shape"`
	}
	answer struct {
		Name, Missing string
		Seconds       float64
	}
)

func (p *python) ask(r request) (a answer, err error) {
	if err := json.NewEncoder(p.in).Encode(r); err != nil {
		return a, err
	}
	if err := p.out.Decode(&a); err != nil {
		return a, fmt.Errorf("the peer stopped: %w", err)
	}
	if a.Missing != "" {
		return a, fmt.Errorf("%w: %s", errMissing, a.Missing)
	}
	return a, nil
}

// setUp makes a job of one of the functions in peers.py, in place of the last
// job of that precision.
func (p *python) setUp(w work, precision string, threads int) (job, error) {
	r := request{ID: precision, Work: w.peer.function, DType: precision, Threads: threads, Args: w.peer.args,
		Result: filepath.Join(p.folder, "result")}
	for i, input := range w.inputs() {
		file := arrayFile{filepath.Join(p.folder, fmt.Sprint("input", i)), input.Shape}
		data, err := binary.Append(nil, binary.LittleEndian, input.Data)
		if err := errors.Join(err, os.WriteFile(file.Path, data, 0o600)); err != nil {
			return job{}, err
		}
		r.Inputs = append(r.Inputs, file)
	}
	a, err := p.ask(r)
	if err != nil {
		return job{}, err
	}
	data, err := os.ReadFile(r.Result)
	if err != nil {
		return job{}, err
	}
	j := job{name: a.Name, result: make([]float64, len(data)/8), time: func(calls int) (float64, error) {
		a, err := p.ask(request{ID: r.ID, Calls: calls})
		return a.Seconds, err
	}}
	_, err = binary.Decode(data, binary.LittleEndian, j.result)
	return j, err
}
