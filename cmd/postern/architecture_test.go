package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestImportsFollowTheArchitecture(t *testing.T) {
	t.Parallel()
	tree := os.DirFS("../..")
	page, err := fs.ReadFile(tree, "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| package | job |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	var order []string
	for _, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(table, -1) {
		order = append(order, strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune("|`, ", r) })...)
	}

	found := map[string]bool{}
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (entry.Name()[0] == '.' || entry.Name() == "testdata"):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		found[path.Dir(name)] = true
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "postern/")
			if ours && slices.Index(order, imported) < slices.Index(order, path.Dir(name)) {
				t.Errorf("%s imports %s, which does not come after it in docs/architecture.md", name, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range order {
		if !found[name] {
			t.Errorf("docs/architecture.md lists %s, which is no package or is listed twice", name)
		}
		delete(found, name)
	}
	for name := range found {
		t.Errorf("docs/architecture.md does not list %s", name)
	}
}
