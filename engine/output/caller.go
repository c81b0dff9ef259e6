package output

import (
	"os"
	"path/filepath"
	"strings"
)

// This file keeps the outputs of a gateway's callers apart, and notes beside each which servers it came from.

const sourcesSuffix = ".from"

// Of is the store of one gateway caller, whose key is a file's name. No other store's ids open anything in it, and an
// output opens only while sees holds for the servers that it came from.
func (s *Store) Of(key string, sees func(servers []string) bool) *Store {
	return &Store{dir: filepath.Join(s.callersDir(), key), root: s, sees: sees}
}

func (s *Store) callersDir() string { return s.dir + "-by-caller" }

// From is the store for what these servers have said.
func (s *Store) From(servers ...string) *Store {
	if s.root == nil {
		return s
	}
	return &Store{dir: s.dir, root: s.root, sees: s.sees, sources: strings.Join(servers, "\n")}
}

func (s *Store) noteSources(id string) error {
	if s.root == nil {
		return nil
	}
	return os.WriteFile(s.Path(id)+sourcesSuffix, []byte(s.sources), 0o600)
}

func (s *Store) mayShow(id string) bool {
	if s.root == nil {
		return true
	}
	sources, err := os.ReadFile(s.Path(id) + sourcesSuffix)
	return err == nil && len(sources) > 0 && s.sees(strings.Fields(string(sources)))
}
