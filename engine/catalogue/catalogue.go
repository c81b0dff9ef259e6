// Package catalogue knows what programs do with their arguments. Its entries are data, described in
// docs/catalogue.md, and one option parser serves them all.
package catalogue

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// Catalogue is the built-in entries and the operator's. It is safe for concurrent use.
type Catalogue struct {
	listings map[string]*listing
}

// file is one YAML file. Built-in ones are parsed when a program in them is first looked up, to keep start-up short.
type file struct {
	name    string
	builtin bool
	entries func() (map[string]yaml.Node, error)
}

// listing is where a program's entry is written.
type listing struct {
	file *file
	key  string

	once    sync.Once
	program *Program
	err     error
}

// Program is the entry for one program.
type Program struct {
	Builtin bool // the shell has it built in

	catalogue      *Catalogue
	entry          *entry
	above          []*entry // the entries over entry, when the program is like a subcommand of another
	paths, env     []string
	plainVariables bool
	confinable     bool // a built-in entry has been shown to work in a confined shell, or it is the operator's
}

// Load indexes catalogue/*.yaml in builtin, then reads and checks catalogue/*.yaml in each of policyDirs.
func Load(builtin fs.FS, policyDirs []string) (*Catalogue, error) {
	c := &Catalogue{listings: map[string]*listing{}}
	names, err := fs.Glob(builtin, "catalogue/*.yaml")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		text, err := fs.ReadFile(builtin, name)
		if err != nil {
			return nil, err
		}
		f := newFile(name, text)
		f.builtin = true
		if err := c.index(f, topLevelKeys(text)); err != nil {
			return nil, err
		}
	}
	if err := c.loadOperators(policyDirs); err != nil {
		return nil, err
	}
	return c, nil
}

func newFile(name string, text []byte) *file {
	return &file{name: name, entries: sync.OnceValues(func() (entries map[string]yaml.Node, err error) {
		return entries, yaml.Unmarshal(text, &entries)
	})}
}

// topLevelKeys finds the keys of a built-in file without parsing it. A test checks that it finds them all.
func topLevelKeys(text []byte) []string {
	var keys []string
	for line := range bytes.Lines(text) {
		if bytes.ContainsAny(line[:1], " #\n") {
			continue
		}
		end := []byte(":")
		if line[0] == '"' || line[0] == '\'' {
			end, line = line[:1], line[1:]
		}
		key, _, _ := bytes.Cut(line, end)
		keys = append(keys, string(key))
	}
	return keys
}

func isAnchorKey(key string) bool { return strings.HasPrefix(key, "_") }

func (c *Catalogue) index(f *file, keys []string) error {
	for _, key := range slices.DeleteFunc(keys, isAnchorKey) {
		for name := range strings.FieldsSeq(key) {
			if earlier := c.listings[name]; earlier != nil && earlier.file.builtin == f.builtin {
				return fmt.Errorf("%s has an entry in both %s and %s; keep one", name, earlier.file.name, f.name)
			}
			c.listings[name] = &listing{file: f, key: key}
		}
	}
	return nil
}

// Has reports whether there is an entry for the program.
func (c *Catalogue) Has(name string) bool { return c.listings[name] != nil }

// Names lists the programs, sorted.
func (c *Catalogue) Names() []string { return slices.Sorted(maps.Keys(c.listings)) }

// Lookup returns the entry for a program's base name, or nil if there is none.
func (c *Catalogue) Lookup(name string) (*Program, error) {
	l := c.listings[name]
	if l == nil {
		return nil, nil
	}
	l.once.Do(func() {
		if l.program, l.err = c.compileProgram(name, l); l.err != nil {
			l.err = fmt.Errorf("%s: %w", l.file.name, l.err)
		}
	})
	return l.program, l.err
}

func (l *listing) source() (*source, error) {
	entries, err := l.file.entries()
	if err != nil {
		return nil, err
	}
	node, src := entries[l.key], new(source)
	return src, node.Decode(src)
}

func (c *Catalogue) compileProgram(name string, l *listing) (*Program, error) {
	src, err := l.source()
	if err != nil {
		return nil, err
	}
	p := &Program{Builtin: src.Builtin, catalogue: c, env: strings.Fields(src.Env), plainVariables: src.PlainVariables}
	p.confinable = !l.file.builtin || slices.Contains(strings.Fields(src.Confinable), name)
	if p.entry, err = compile(name, src, &entry{}); err != nil {
		return nil, err
	}
	if like := p.entry.like; len(like) > 0 {
		// Checking the source first keeps a cycle from deadlocking in Lookup.
		if target := c.listings[like[0]]; target != nil {
			if targetSrc, err := target.source(); err != nil || targetSrc.Like != "" {
				return nil, errors.Join(err, fmt.Errorf("%s: like must name an entry that has no like itself", name))
			}
		}
		if p.entry, p.above, err = c.resolve(p.entry); err != nil {
			return nil, err
		}
		target, _ := c.Lookup(like[0])
		p.env, p.plainVariables, p.confinable = target.env, target.plainVariables, p.confinable && target.confinable
	}
	p.paths = strings.Fields(src.Paths)
	return p, nil
}

// resolve follows an entry's like, and returns the entries above the one that it names as well.
func (c *Catalogue) resolve(e *entry) (target *entry, above []*entry, err error) {
	if len(e.like) == 0 {
		return e, nil, nil
	}
	program, err := c.Lookup(e.like[0])
	if err != nil {
		return nil, nil, err
	}
	if program != nil {
		target = program.entry
	}
	for _, name := range e.like[1:] {
		if target != nil {
			above, target = append(above, target), target.commands[name]
		}
	}
	if target == nil || len(target.like) > 0 {
		return nil, nil, fmt.Errorf("%s: like must name an entry that exists and has no like itself, not %q", e.name, strings.Join(e.like, " "))
	}
	return target, above, nil
}

var systemDirs = []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/local/bin", "/usr/local/sbin", "/snap/bin"}

// Trusts reports whether a file of the program's name in dir can be taken to be the program.
func (p *Program) Trusts(dir string) bool {
	return slices.Contains(systemDirs, dir) || !strings.Contains(dir, "..") && slices.ContainsFunc(p.paths, func(pattern string) bool {
		matched, _ := path.Match(pattern, dir)
		return matched
	})
}

// Confinable reports whether its reads may run in a confined shell, unless the entry names a need.
func (p *Program) Confinable() bool { return p.confinable }

// Accepts reports whether the entry lists the environment variable as one that cannot make a read change anything.
func (p *Program) Accepts(variable string) bool {
	return slices.ContainsFunc(p.env, func(pattern string) bool { return pattern != "*" && matchStars(pattern, variable) })
}

// AcceptsOthers reports whether the program ignores every variable that is not known to steer some program.
func (p *Program) AcceptsOthers() bool { return slices.Contains(p.env, "*") }
