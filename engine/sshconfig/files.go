package sshconfig

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Files returns the files of the configuration at path, and the keys and lists of host keys that it names for any
// host. It runs no process.
func Files(path string) ([]string, error) {
	s, err := scanConfig(path, false)
	if err != nil {
		return nil, err
	}
	files := slices.Collect(maps.Keys(s.files))
	for _, b := range s.blocks {
		for _, d := range b.directives {
			switch d.keyword {
			case "identityfile", "certificatefile", "userknownhostsfile", "globalknownhostsfile", "revokedhostkeys":
				for _, arg := range d.args {
					files = append(files, forAnyHost(arg)...)
				}
			}
		}
	}
	return files, nil
}

// forAnyHost returns the files that a path with tokens can stand for.
func forAnyHost(path string) []string {
	if strings.EqualFold(path, "none") {
		return nil
	}
	tokens := []string{"%%", "%", "%d", expandHome("~")}
	for _, letter := range "CLhijklnpru" {
		tokens = append(tokens, "%"+string(letter), "*")
	}
	path = expandHome(os.ExpandEnv(strings.NewReplacer(tokens...).Replace(path)))
	matches, _ := filepath.Glob(path)
	return append(matches, path)
}
