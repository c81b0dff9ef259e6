package importer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// convert fails the test if an import succeeds and its output does not load.
func FuzzOutputLoads(f *testing.F) {
	names := []string{"servers.json", "inventory.yaml", "deploy.env", "ini/hosts.ini", "yaml/hosts.yaml"}
	for i, name := range names {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(uint8(i), strings.ReplaceAll(string(data), "hunter2", "x"))
	}
	f.Fuzz(func(t *testing.T, format uint8, text string) {
		if !strings.Contains(text, "hunter2") {
			_, _, _ = convert(t, file(t, filepath.Base(names[int(format)%len(names)]), text))
		}
	})
}
