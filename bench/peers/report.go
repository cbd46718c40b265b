package main

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
)

// A report is all that was measured. It is kept as results.json.
type report struct {
	Peaks    map[string]peaks
	Results  []result
	Curves   []curve
	Commands []timing
}

func openReport(folder string) (*report, error) {
	r := &report{Peaks: map[string]peaks{}}
	data, err := os.ReadFile(filepath.Join(folder, "results.json"))
	if errors.Is(err, fs.ErrNotExist) {
		return r, os.MkdirAll(folder, 0o755)
	}
	return r, errors.Join(err, json.Unmarshal(data, r))
}

func (r *report) record(fresh result) {
	r.Results = append(slices.DeleteFunc(r.Results, func(old result) bool { return old.key == fresh.key }), fresh)
}

// find returns the zero result for what was not run.
func (r *report) find(w work, precision string, s setting) result {
	for _, found := range r.Results {
		if found.key == newKey(w, precision, s) {
			return found
		}
	}
	return result{}
}

func (r *report) write(folder string, works []work) error {
	data, err := json.MarshalIndent(r, "", " ")
	return errors.Join(err,
		os.WriteFile(filepath.Join(folder, "results.json"), data, 0o644),
		os.WriteFile(filepath.Join(folder, "tables.md"), r.tables(works), 0o644),
		r.chart(filepath.Join(folder, "peers.png"), works))
}

// moduleName returns a Go peer's name with its version.
func moduleName(path string) string {
	name := map[string]string{"gonum.org/v1/gonum": "gonum", "github.com/tphakala/simd": "tphakala/simd"}[path]
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == path {
				return name + " " + module.Version
			}
		}
	}
	return name
}
