package catalogue

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"postern/schema"
)

var definition = schema.Definition{File: "catalogue.cue", Name: "#Catalogue"}

// loadOperators checks the operator's entries at once, so that a fault shows at load and not in some later call.
func (c *Catalogue) loadOperators(policyDirs []string) error {
	var faults []error
	for _, policyDir := range policyDirs {
		dir := filepath.Join(policyDir, "catalogue")
		items, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			faults = append(faults, err)
		}
		for _, item := range items {
			ext := strings.ToLower(filepath.Ext(item.Name()))
			if (ext == ".yaml" || ext == ".yml") && !strings.HasPrefix(item.Name(), ".") {
				faults = append(faults, c.loadOperatorFile(filepath.Join(dir, item.Name())))
			}
		}
	}
	if err := errors.Join(faults...); err != nil {
		return err
	}
	return c.Verify(slices.DeleteFunc(c.Names(), func(name string) bool { return c.listings[name].file.builtin }))
}

func (c *Catalogue) loadOperatorFile(path string) error {
	var checked map[string]any
	if err := schema.Validate(path, definition, &checked); err != nil {
		return err
	}
	// The entries are compiled from what was checked, not from a second reading of the file.
	text, err := yaml.Marshal(checked)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return c.index(newFile(path, text), slices.Sorted(maps.Keys(checked)))
}
