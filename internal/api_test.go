package internal

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/simdist/simdist/internal/base/testkit"
)

var update = flag.Bool("update", false, "add new exported names to api.txt")

// TestAPIIsKept holds the exported names against api.txt, which has a line for
// each promise. Lines are added by -update, and never removed.
func TestAPIIsKept(t *testing.T) {
	path, current := filepath.Join(testkit.Root(t), "api.txt"), exported(t)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range promised {
		if !slices.Contains(current, line) {
			t.Errorf("this promise is broken: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(path, []byte(strings.Join(current, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range current {
		if !slices.Contains(promised, line) {
			t.Errorf("this is new; to promise it for good, run go test ./internal -update: %s", line)
		}
	}
}

// exported describes every public package, in sorted lines.
func exported(t *testing.T) (lines []string) {
	names, archives := public, map[string]string{}
	args := []string{"-deps", "-export", "-f", "{{.ImportPath}}={{.Export}}"}
	for _, name := range names {
		args = append(args, module+name)
	}
	for line := range strings.Lines(list(t, args...)) {
		path, archive, _ := strings.Cut(strings.TrimSpace(line), "=")
		archives[path] = archive
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(archives[path]) })
	for _, name := range names {
		pkg, err := compiled.Import(module + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, id := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(id); object.Exported() && !isKernel(object) {
				lines = append(lines, describe(object)...)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// isKernel reports whether object takes an instruction set, which users cannot give.
func isKernel(object types.Object) bool {
	f, ok := object.Type().(*types.Signature)
	return ok && f.Params().Len() > 0 && spell(f.Params().At(0).Type()) == "isa.Set"
}

// describe gives each field and method a line, so that adding one breaks no
// promise. An interface has one line, since adding a method to it does.
func describe(object types.Object) []string {
	name := object.Pkg().Name() + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %v", name, spell(object.Type()), object.Val())}
	case *types.TypeName:
		kind, members := spell(object.Type().Underlying()), []string{}
		if fields, ok := object.Type().Underlying().(*types.Struct); ok {
			kind = "struct"
			for field := range fields.Fields() {
				if field.Exported() {
					members = append(members, fmt.Sprintf("%s.%s %s", name, field.Name(), spell(field.Type())))
				}
			}
		}
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			if method.Obj().Exported() {
				members = append(members, fmt.Sprintf("%s.%s %s", name, method.Obj().Name(), spell(method.Type())))
			}
		}
		return append(members, spell(object.Type())+" type "+kind)
	}
	return []string{name + " " + spell(object.Type())}
}

// spell leaves out the names of parameters, which callers do not depend on.
func spell(t types.Type) string {
	f, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, (*types.Package).Name)
	}
	var constraints []string
	for p := range f.TypeParams().TypeParams() {
		constraints = append(constraints, p.String()+" "+spell(p.Constraint()))
	}
	generic := ""
	if constraints != nil {
		generic = "[" + strings.Join(constraints, ", ") + "]"
	}
	unnamed := func(named *types.Tuple) *types.Tuple {
		var all []*types.Var
		for v := range named.Variables() {
			all = append(all, types.NewParam(token.NoPos, nil, "", v.Type()))
		}
		return types.NewTuple(all...)
	}
	plain := types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
	return strings.Replace(types.TypeString(plain, (*types.Package).Name), "func", "func"+generic, 1)
}
