package catalogue

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"postern/schema"
)

const policyDir = "../../policy"

func TestBuiltinFilesFitTheSchema(t *testing.T) {
	paths, _ := filepath.Glob(policyDir + "/catalogue/*.yaml")
	if len(paths) == 0 {
		t.Fatal("no built-in files")
	}
	keyIn := map[string]string{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		keys := topLevelKeys(text)
		for _, key := range keys {
			if other, taken := keyIn[key]; taken {
				t.Errorf("%q is a key of both %s and %s, which opa test cannot merge", key, other, path)
			}
			keyIn[key] = path
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			var parsed map[string]any
			if err := schema.Validate(path, definition, &parsed); err != nil {
				t.Fatal(err)
			}
			if want := slices.Sorted(maps.Keys(parsed)); !slices.Equal(slices.Sorted(slices.Values(keys)), want) {
				t.Errorf("the index found %q, but the file has %q", keys, want)
			}
		})
	}
}

func TestBuiltinEntriesCompile(t *testing.T) {
	t.Parallel()
	c := load(t, os.DirFS(policyDir))
	if err := c.Verify(c.Names()); err != nil {
		t.Error(err)
	}
	examples, err := c.Examples()
	if err != nil {
		t.Fatal(err)
	}
	exemplified := map[string]bool{}
	for _, example := range examples {
		exemplified[c.listings[example.Program].key] = true
	}
	for name, l := range c.listings {
		if !exemplified[l.key] {
			t.Errorf("%s has no examples", name)
		}
	}
}

func load(t testing.TB, builtin fs.FS, policyDirs ...string) *Catalogue {
	t.Helper()
	c, err := Load(builtin, policyDirs)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func BenchmarkLoadAndFirstLookup(b *testing.B) {
	for b.Loop() {
		c := load(b, os.DirFS(policyDir))
		for _, name := range []string{"sudo", "docker", "grep"} {
			if _, err := c.Lookup(name); err != nil {
				b.Fatal(err)
			}
		}
	}
}
