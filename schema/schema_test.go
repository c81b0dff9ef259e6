package schema_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/parser"

	"postern/engine/datafile"
	"postern/schema"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// evaluate leaves a registry to CUE and the real schema, with none of postern's own checks.
func evaluate(t *testing.T, text string) error {
	t.Helper()
	files := func(text string) []*ast.File {
		file, err := parser.ParseFile("registry.cue", text)
		if err != nil {
			t.Fatal(err)
		}
		return []*ast.File{file}
	}
	imported := &build.Instance{ImportPath: datafile.SchemaImport, PkgName: "schema", Files: files(read(t, "registry.cue"))}
	instance := &build.Instance{PkgName: "registry", Files: files(text), Imports: []*build.Instance{imported}}
	return cuecontext.New().BuildInstance(instance).Validate(cue.Concrete(true))
}

func TestTheSchemaAloneRejectsMisspeltFields(t *testing.T) {
	t.Parallel()
	example := read(t, "../registry.cue")
	if err := evaluate(t, example); err != nil {
		t.Fatal(err)
	}
	for _, field := range []string{"requireTailnet:", "identityFile:", "cidr:", "container:"} {
		if err := evaluate(t, strings.Replace(example, field, "x"+field, 1)); err == nil || !strings.Contains(err.Error(), "not allowed") {
			t.Errorf("x%s got %v", field, err)
		}
	}
}

func TestEveryEntryOfALongSectionIsChecked(t *testing.T) {
	t.Parallel()
	const servers = 401
	for _, bad := range []int{-1, 0, 199, 200, servers - 1} {
		text := "servers:\n"
		for i := range servers {
			port := 22
			if i == bad {
				port = 0
			}
			text += fmt.Sprintf("  s%d: {host: h, port: %d}\n", i, port)
		}
		var read struct{ Servers map[string]struct{ Port int } }
		document, err := schema.Check("r.yaml", []byte(text), schema.Definition{File: "registry.cue", Name: "#Registry"}, &read)
		if err != nil || len(read.Servers) != servers {
			t.Fatal(err, len(read.Servers))
		}
		if err := document.Err(); (err != nil) != (bad >= 0) || err != nil && !strings.Contains(err.Error(), fmt.Sprintf("s%d.port", bad)) {
			t.Errorf("with server %d wrong: %v", bad, err)
		}
	}
}

func TestCheckKeepsTheValidParts(t *testing.T) {
	t.Parallel()
	var limits struct{ CallSeconds, MaxHosts int }
	document, err := schema.Check("limits.yaml", []byte("callSeconds: '30'\nmaxHosts: many\n"),
		schema.Definition{File: "registry.cue", Name: "#Limits"}, &limits)
	if err != nil {
		t.Fatal(err)
	}
	const want = `limits.yaml:2: maxHosts: "many" is not valid here; write a whole number from 1 to 100000`
	if limits.CallSeconds != 30 || limits.MaxHosts != 0 || document.Error() != want {
		t.Errorf("got %+v and %v", limits, document.Err())
	}
}
