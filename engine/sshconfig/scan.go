// Package sshconfig reads the user's OpenSSH configuration. OpenSSH is the
// specification, so a host's settings come from `ssh -G`; the files themselves
// are only scanned, to list aliases and to tell when ssh need not be asked.
package sshconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// None is the path that stands for no configuration at all.
const None = "none"

const (
	maxIncludeDepth = 16 // as in OpenSSH
	maxFiles        = 10_000
	maxFileBytes    = 16 << 20
)

// directive is one line of a configuration file.
type directive struct {
	keyword string // lower case
	args    []string
}

// block is a run of directives under one Host or Match line.
type block struct {
	// hosts holds the patterns of the Host line. It is nil under a Match line
	// and at the top of a file, where any host may be meant.
	hosts      []string
	directives []directive
}

// scan is a configuration with its includes read.
type scan struct {
	blocks []*block
	files  map[string]fs.FileInfo // nil for a file that is missing
	globs  map[string][]string
	reads  int
	// volatile is set when ssh's answer may change although no file does.
	volatile bool
}

// Aliases returns the concrete names on the Host lines of the file at path and
// of those that it includes, in order. It runs no process.
func Aliases(path string) ([]string, error) {
	groups, err := AliasGroups(path)
	return slices.Concat(groups...), err
}

// AliasGroups is Aliases, grouped by the Host line on which each first appears.
func AliasGroups(path string) ([][]string, error) {
	s, err := scanConfig(path, false)
	if err != nil {
		return nil, err
	}
	var groups [][]string
	seen := map[string]bool{}
	for _, b := range s.blocks {
		var group []string
		for _, name := range b.hosts {
			if name != "" && !seen[name] && !strings.ContainsAny(name, "*?!") {
				seen[name] = true
				group = append(group, name)
			}
		}
		if group != nil {
			groups = append(groups, group)
		}
	}
	return groups, nil
}

// DefaultPath returns the place of the user's own configuration.
func DefaultPath() string { return expandHome("~/.ssh/config") }

func systemDir() string {
	if runtime.GOOS == "windows" {
		return filepath.Join(os.Getenv("ProgramData"), "ssh")
	}
	return "/etc/ssh"
}

func scanConfig(path string, withSystem bool) (*scan, error) {
	s := &scan{files: map[string]fs.FileInfo{}, globs: map[string][]string{}}
	if path == None {
		return s, nil
	}
	path = expandHome(path)
	if err := s.read(path, expandHome("~/.ssh"), nil, 0); err != nil {
		return nil, err
	}
	if s.files[path] == nil && path != DefaultPath() {
		return nil, fmt.Errorf("ssh_config %s does not exist; correct sshConfig in the registry, or set it to %q", path, None)
	}
	if withSystem {
		return s, s.read(filepath.Join(systemDir(), "ssh_config"), systemDir(), nil, 0)
	}
	return s, nil
}

// read adds one file, whose first lines are under the patterns hosts. Relative
// includes count from base, not from the including file.
func (s *scan) read(path, base string, hosts []string, depth int) error {
	if s.reads++; depth > maxIncludeDepth || s.reads > maxFiles {
		return fmt.Errorf("ssh_config %s: too many nested Include lines; look for a file that includes itself", path)
	}
	info, err := os.Stat(path)
	s.files[path] = info
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	if err == nil && info.Size() > maxFileBytes {
		return fmt.Errorf("ssh_config %s is over %d MiB; check that it is the right file", path, maxFileBytes>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("reading ssh_config: %w", err)
	}
	text := string(data)
	if strings.HasPrefix(text, "\ufeff") || strings.Contains(text, "\x00") {
		return fmt.Errorf("ssh_config %s has a byte-order mark or is UTF-16, which ssh rejects; save it as plain UTF-8", path)
	}
	current := s.open(hosts)
	for line := range strings.Lines(text) {
		d := parseLine(line)
		switch d.keyword {
		case "":
		case "host":
			current = s.open(d.args)
		case "match":
			current = s.open(nil)
			s.volatile = s.volatile || slices.ContainsFunc(d.args, dependsOnTheMoment)
		case "include":
			if err := s.include(d.args, base, current.hosts, depth+1); err != nil {
				return err
			}
			current = s.open(current.hosts)
		default:
			s.volatile = s.volatile || d.keyword == "canonicalizehostname"
			current.directives = append(current.directives, d)
		}
	}
	return nil
}

func dependsOnTheMoment(criterion string) bool {
	criterion = strings.ToLower(strings.TrimPrefix(criterion, "!"))
	return strings.HasPrefix(criterion, "exec") || strings.HasPrefix(criterion, "localnetwork")
}

func (s *scan) open(hosts []string) *block {
	b := &block{hosts: hosts}
	s.blocks = append(s.blocks, b)
	return b
}

func (s *scan) include(patterns []string, base string, hosts []string, depth int) error {
	for _, pattern := range patterns {
		if strings.ContainsAny(pattern, "%$") {
			// Newer versions of ssh expand these for each host, so only ssh
			// knows what is included.
			s.open(hosts).directives = []directive{{keyword: "include"}}
			s.volatile = true
		}
		if pattern = expandHome(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join(base, pattern)
		}
		s.globs[pattern] = glob(pattern)
		for _, path := range s.globs[pattern] {
			if err := s.read(path, base, hosts, depth); err != nil {
				return err
			}
		}
	}
	return nil
}

// glob follows glob(3), where a wildcard skips hidden files such as an editor's
// swap file, and a malformed pattern matches nothing.
func glob(pattern string) []string {
	paths, _ := filepath.Glob(strings.ReplaceAll(pattern, "[!", "[^"))
	hidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	if hidden(pattern) {
		return paths
	}
	return slices.DeleteFunc(paths, hidden)
}

// current reports whether scanning again would read the same text.
func (s *scan) current() bool {
	for path, before := range s.files {
		if now, _ := os.Stat(path); !Unchanged(before, now) {
			return false
		}
	}
	for pattern, before := range s.globs {
		if !slices.Equal(before, glob(pattern)) {
			return false
		}
	}
	return true
}

// Unchanged reports whether two looks at a path saw the same file with the same
// contents. Nil stands for a missing file.
func Unchanged(before, now fs.FileInfo) bool {
	if before == nil || now == nil {
		return before == nil && now == nil
	}
	return os.SameFile(before, now) && before.Size() == now.Size() && before.ModTime().Equal(now.ModTime())
}

// parseLine splits a line into its keyword and arguments, as ssh does.
func parseLine(line string) directive {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line, " \t=")
	if end < 0 {
		end = len(line)
	}
	if strings.HasPrefix(line, "#") {
		return directive{}
	}
	d := directive{keyword: strings.ToLower(line[:end])}
	rest := strings.TrimPrefix(strings.TrimLeft(line[end:], " \t"), "=")
	for {
		if rest = strings.TrimLeft(rest, " \t"); rest == "" || rest[0] == '#' {
			return d
		}
		var arg string
		arg, rest = cutArgument(rest)
		d.args = append(d.args, arg)
	}
}

func cutArgument(text string) (arg, rest string) {
	var word []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && (strings.IndexByte(`'"\`, text[i+1]) >= 0 || quote == 0 && text[i+1] == ' '):
			i++
			word = append(word, text[i])
		case quote == 0 && (c == ' ' || c == '\t'):
			return string(word), text[i:]
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		default:
			word = append(word, c)
		}
	}
	return string(word), ""
}
