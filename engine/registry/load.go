package registry

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"postern/engine/datafile"
	"postern/engine/sshconfig"
	"postern/schema"
)

// Load reads a registry in CUE, JSON or YAML. The error lists every problem with its line and remedy.
func Load(path string) (*Registry, error) {
	path, err := absolute(path, "")
	if err != nil {
		return nil, err
	}
	data, err := datafile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no registry at %s; run `postern init` to write one, or name yours with --registry", path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the registry: %w", err)
	}
	return Parse(path, data)
}

// Parse is Load for a registry that is in memory and belongs at the absolute path given.
func Parse(path string, data []byte) (*Registry, error) {
	r := &Registry{
		Path:           path,
		Files:          []string{path},
		RequireTailnet: true,
		Redact:         true,
		SSHConfig:      "~/.ssh/config",
		KnownHosts:     "~/.ssh/known_hosts",
		Limits: Limits{
			OutputBytes: 8192, CallSeconds: 45, ConnectSeconds: 10, Concurrency: 64, MaxHosts: 500, StoredBytes: 64 << 20,
			ApprovalSeconds: 900, AuditDays: 365, AuditBytes: 1 << 30,
		},
		Gateway:    defaultGateway(),
		entryLines: map[entryKey]int{},
		Servers:    map[string]*Server{},
		Networks:   map[string]*Network{},
		Databases:  map[string]*Database{},
	}
	document, err := schema.Check(path, data, schema.Definition{File: "registry.cue", Name: "#Registry"}, r)
	if err != nil {
		return nil, err
	}
	l := loader{Registry: r, document: document}
	l.sshAliases = sync.OnceValue(func() []string {
		aliases, _ := sshconfig.Aliases(r.SSHConfig) // if it cannot be read, it vouches for no name
		return aliases
	})
	l.complete()
	slices.Sort(r.Private)
	r.Private = slices.Compact(r.Private)
	l.check()
	if err := document.Err(); err != nil {
		return nil, err
	}
	return r, nil
}

type entryKey struct{ server, text string }

// Where returns file:line for an allow or deny entry of a server or network. The policy, not the
// registry, knows whether an entry is valid.
func (r *Registry) Where(server *Server, entry string) string {
	if line, ok := r.entryLines[entryKey{server.Name, entry}]; ok {
		return fmt.Sprintf("%s:%d", r.Path, line)
	}
	return r.Path
}

// loader finishes a decoded registry. A value that the schema refused has been reported and left
// empty, so empty values are passed over here.
type loader struct {
	*Registry
	document   *schema.Document
	sshAliases func() []string
}

// complete fills in names and defaults, and makes local paths absolute.
func (l loader) complete() {
	if strings.EqualFold(l.SSHConfig, "none") {
		l.SSHConfig = "none"
	} else {
		l.makeAbsolute(&l.SSHConfig, datafile.Path{"sshConfig"})
	}
	l.makeAbsolute(&l.KnownHosts, datafile.Path{"knownHosts"})
	for i := range l.LocalRoots {
		l.makeAbsolute(&l.LocalRoots[i], datafile.Path{"localRoots"}.Item(i))
	}
	for i := range l.PolicyDirs {
		l.makeAbsolute(&l.PolicyDirs[i], datafile.Path{"policyDirs"}.Item(i))
	}
	for name, server := range l.Servers {
		l.Servers[name] = cmp.Or(server, &Server{})
		l.completeServer(l.Servers[name], datafile.Path{"servers", name})
	}
	for name, network := range l.Networks {
		l.Networks[name] = cmp.Or(network, &Network{})
		l.completeServer(&l.Networks[name].Server, datafile.Path{"networks", name})
	}
	for name, database := range l.Databases {
		l.Databases[name] = cmp.Or(database, &Database{})
		l.completeDatabase(l.Databases[name], datafile.Path{"databases", name})
	}
	l.completeGateway()
}

func (l loader) completeServer(s *Server, path datafile.Path) {
	s.Name = path[1]
	s.Tier = cmp.Or(s.Tier, "prod")
	s.Policy = cmp.Or(s.Policy, "readonly")
	s.Shell = cmp.Or(s.Shell, "bash")
	s.Confine = cmp.Or(s.Confine, "auto")
	if s.Tier == "dev" {
		s.AskBefore = cmp.Or(s.AskBefore, "wipe")
	}
	s.AskBefore = cmp.Or(s.AskBefore, "destructive")
	for field, entries := range map[string][]string{"allow": s.Allow, "deny": s.Deny} {
		for i, entry := range entries {
			l.entryLines[entryKey{s.Name, entry}] = l.document.Line(path.Field(field).Item(i))
		}
	}
	l.makeAbsolute(&s.IdentityFile, path.Field("identityFile"))
	l.notePrivate(s.IdentityFile)
	l.noteFilesIn(strings.Fields(s.ProxyCommand))
	l.completeSecret(s.SudoPassword, path.Field("sudoPassword"))
}

func (l loader) completeSecret(secret *Secret, path datafile.Path) {
	if secret == nil {
		return
	}
	l.makeAbsolute(&secret.File, path)
	// A bare program name is looked up in PATH; a relative path must not depend on where postern starts.
	if len(secret.Command) > 0 && strings.Contains(filepath.ToSlash(secret.Command[0]), "/") {
		l.makeAbsolute(&secret.Command[0], path)
		l.notePrivate(secret.Command[0])
	}
	l.notePrivate(secret.File)
	l.noteFilesIn(secret.Command)
}

func (l loader) notePrivate(file string) {
	if file != "" {
		l.Private = append(l.Private, file)
	}
}

// noteFilesIn notes the words of a local command that are files, such as a script or what it decrypts.
func (l loader) noteFilesIn(words []string) {
	for _, word := range words {
		if file, err := absolute(strings.Trim(word, `"'`), ""); err == nil {
			if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
				l.notePrivate(file)
			}
		}
	}
}

func (l loader) makeAbsolute(local *string, path datafile.Path) {
	if *local == "" {
		return
	}
	expanded, err := absolute(*local, filepath.Dir(l.Path))
	if err != nil {
		l.document.Problem(path, "%v; write the whole path", err)
	}
	*local = expanded
}
