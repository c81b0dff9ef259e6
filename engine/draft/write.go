package draft

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"postern/engine/datafile"
	"postern/engine/registry"
	"postern/schema"
)

const moduleFile = "module: \"registry.local\"\nlanguage: version: \"v0.9.0\"\n"

// Registry returns a settled draft as it would load from path.
func (d *Draft) Registry(path string) (*registry.Registry, error) {
	if !strings.EqualFold(filepath.Ext(path), ".cue") {
		return nil, fmt.Errorf("a new registry is written in CUE, so its name must end in .cue, and %s does not; name another with --registry", path)
	}
	text, err := d.fileText()
	if err != nil {
		return nil, err
	}
	return registry.Parse(path, text)
}

// Write saves a settled draft as a new registry, with the files that let the stock `cue vet` check
// it offline. It replaces no file.
func (d *Draft) Write(path string) error {
	if _, err := d.Registry(path); err != nil {
		return err
	}
	text, err := d.fileText()
	if err != nil {
		return err
	}
	definitions, err := schema.Files.ReadFile("registry.cue")
	if err != nil {
		return err
	}
	if err := Create(path, text, 0o600); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists and was left as it is; name a new file with --registry", path)
	} else if err != nil {
		return err
	}
	// Under cue.mod/pkg, the import is found even in a folder that is already a module of the operator's.
	module := filepath.Join(filepath.Dir(path), "cue.mod")
	for name, content := range map[string][]byte{
		"module.cue": []byte(moduleFile),
		"pkg/" + datafile.SchemaImport + "/registry.cue": definitions,
	} {
		if err := Create(filepath.Join(module, filepath.FromSlash(name)), content, 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// Create writes a new file and the folders above it. If the file exists, the error is fs.ErrExist;
// if writing fails, no part of it stays.
func Create(path string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
