package gate

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"postern/engine/registry"
	"postern/policy"
)

// maxPolicyFile bounds one of the operator's files, far above what anyone writes by hand.
const maxPolicyFile = 4 << 20

// source is a file's name and contents.
type source struct {
	name string
	text []byte
}

// policyFolders is what the registry's policyDirs hold.
type policyFolders struct {
	rego, hints, catalogue []source
	cases                  []string
	watched                []string
}

func readPolicyDirs(dirs []string) (*policyFolders, error) {
	folders := &policyFolders{}
	for _, dir := range dirs {
		if err := folders.read(dir, ""); err != nil {
			return nil, fmt.Errorf("policyDirs: %w; mend that or take %s off the list", err, dir)
		}
	}
	return folders, nil
}

// read follows symbolic links, as a folder that is linked in and then passed over would lose its rules. A loop
// of links ends in the system's error. Top is the first folder below the policy directory.
func (f *policyFolders) read(dir, top string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	f.watched = append(f.watched, dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case info.IsDir() && top == "":
			err = f.read(path, entry.Name())
		case info.IsDir():
			err = f.read(path, top)
		default:
			err = f.add(path, top, info.Size())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *policyFolders) add(path, top string, size int64) error {
	name := strings.ToLower(filepath.Base(path))
	extension := filepath.Ext(name)
	isTest := strings.HasSuffix(strings.TrimSuffix(name, extension), "_test")
	isYAML := extension == ".yaml" || extension == ".yml"

	var list *[]source
	switch {
	case isYAML && isTest:
		f.cases = append(f.cases, path)
		return nil
	case extension == ".rego" && !isTest:
		list = &f.rego
	case isYAML && top == "hints":
		list = &f.hints
	case top == "catalogue":
		list = &f.catalogue
	default:
		return nil
	}
	if size > maxPolicyFile {
		return fmt.Errorf("%s is larger than %d MiB", path, maxPolicyFile>>20)
	}
	text, err := os.ReadFile(path)
	*list = append(*list, source{path, text})
	f.watched = append(f.watched, path)
	return err
}

// embedded reads the files that match a pattern, less Rego tests.
func embedded(files fs.FS, pattern string) ([]source, error) {
	names, err := fs.Glob(files, pattern)
	if err != nil {
		return nil, err
	}
	var sources []source
	for _, name := range names {
		if strings.HasSuffix(name, "_test.rego") {
			continue
		}
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return nil, err
		}
		sources = append(sources, source{name, text})
	}
	return sources, nil
}

// revision hashes contents and not file names, so that copies of one policy agree.
func revision(reg *registry.Registry, folders *policyFolders) (string, error) {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(reg); err != nil {
		return "", err
	}
	rules, err := embedded(policy.Files, "*.rego")
	if err != nil {
		return "", err
	}
	nested, err := embedded(policy.Files, "*/*") // the catalogue and the gateway's rules
	if err != nil {
		return "", err
	}
	for _, sources := range [][]source{rules, nested, folders.rego, folders.catalogue} {
		for _, file := range sources {
			fmt.Fprintln(hash, len(file.text))
			hash.Write(file.text)
		}
	}
	return hex.EncodeToString(hash.Sum(nil)[:8]), nil
}
