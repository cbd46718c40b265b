package main

import (
	"flag"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/simdist/simdist/internal/app"
)

var update = flag.Bool("update", false, "add new commands, flags and fields to testdata/interface.txt")

var results = map[string]any{
	"demo": demoResult{}, "dist": distResult{}, "matrix": matrixResult{}, "nearest": nearestResult{},
	"classify": classifyResult{}, "cluster": clusterResult{}, "learn": learnResult{}, "transform": transformResult{},
	"compare": compareResult{}, "explain": explainResult{}, "cpu": cpuResult{},
	"find": findResult{}, "profile": profileResult{}, "outliers": outliersResult{}, "test": testResult{}, "gallery": galleryResult{},
}

// promises lists what a script may rely on, a line each.
func promises() (lines []string) {
	root := newRoot(&program{session: app.NewSession(io.Discard)})
	lines = flagPromises("simdist", root.PersistentFlags())
	for _, cmd := range root.Commands() {
		lines = append(lines, cmd.Use)
		lines = append(lines, flagPromises(cmd.Name(), cmd.LocalFlags())...)
		lines = append(lines, fieldPromises(cmd.Name()+" json ", reflect.TypeOf(results[cmd.Name()]))...)
	}
	return lines
}

func flagPromises(command string, flags *pflag.FlagSet) (lines []string) {
	flags.VisitAll(func(f *pflag.Flag) {
		for value := range strings.SplitSeq(f.Value.Type(), "|") {
			lines = append(lines, fmt.Sprintf("%s --%s %s", command, f.Name, value))
		}
		if f.Shorthand != "" {
			lines = append(lines, fmt.Sprintf("%s -%s is --%s", command, f.Shorthand, f.Name))
		}
	})
	return lines
}

func fieldPromises(path string, t reflect.Type) (lines []string) {
	switch t.Kind() {
	case reflect.Pointer:
		return fieldPromises(path, t.Elem())
	case reflect.Slice:
		return fieldPromises(path+"[]", t.Elem())
	case reflect.Struct:
		for _, f := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
				lines = append(lines, fieldPromises(path+"."+name, f.Type)...)
			}
		}
		return lines
	}
	return []string{path + " " + t.Kind().String()}
}

// The record may grow, but a line of it never goes or changes, not even with -update.
func TestTheInterfaceIsKept(t *testing.T) {
	const path = "testdata/interface.txt"
	now := promises()
	recorded := strings.FieldsFunc(load(t, path), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range recorded {
		if !slices.Contains(now, line) {
			t.Errorf("gone or changed: %s", line)
		}
	}
	if *update && !t.Failed() {
		save(t, path, strings.Join(now, "\n")+"\n")
		return
	}
	for _, line := range now {
		if !slices.Contains(recorded, line) {
			t.Errorf("not yet recorded (go test ./cmd/simdist -update): %s", line)
		}
	}
}

func TestTheManualHasEveryFlagAndField(t *testing.T) {
	manual := load(t, "../../docs/command.md")
	for _, line := range promises() {
		words := strings.Fields(line)
		name := words[0]
		switch {
		case len(words) > 1 && words[1] == "json":
			field := strings.Trim(words[2][strings.LastIndex(words[2], ".")+1:], "[]")
			if name = "`" + field + "`"; strings.Contains(words[2], ".parameters.") && strings.Contains(manual, "`--"+field) {
				continue // A parameter has the name of its flag.
			}
		case len(words) > 1 && strings.HasPrefix(words[1], "-"):
			name = words[1]
		}
		if !strings.Contains(manual, name) {
			t.Errorf("docs/command.md lacks %s (%s)", name, line)
		}
	}
}
