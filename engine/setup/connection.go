package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"postern/engine/registry"
)

// serverName is postern's name in a client's configuration, and so in its permission rules.
const serverName = "postern"

// Connection is what a client needs to know to start postern and to guard it.
type Connection struct {
	Program       string // postern's executable, absolute
	Registry      *registry.Registry
	ReadOnlyTools []string
	Project       *Project // nil to connect for all of the user's work
}

// Project narrows postern for the work in one folder.
type Project struct {
	Dir  string // absolute
	Only string // a selector
	Cwd  string // the default directory on its servers; may be empty
}

// Plan is what connecting would do. Nothing is written until Apply.
type Plan struct {
	Edits []Edit
	Notes []string // what the operator must do or know besides
}

// Plan works out the changes for the named clients. A project always gets Claude Code's .mcp.json.
func (c Connection) Plan(names []string) (*Plan, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	applications, err := os.UserConfigDir()
	if err != nil {
		return nil, err
	}
	state, err := registry.StatePath()
	if err != nil {
		return nil, err
	}
	p := &planner{Connection: c, home: home, applications: applications, state: state}
	for _, word := range append(p.arguments(), c.Program, state) {
		if strings.Contains(word, "${") {
			return nil, fmt.Errorf("%q has ${ in it, which clients would replace with a variable; write the value itself", word)
		}
	}
	if c.Project != nil {
		if err := p.addProject(); err != nil {
			return nil, err
		}
		names = append([]string{"claude-code"}, names...)
	}
	added := map[string]bool{}
	for _, name := range names {
		client, err := findClient(name)
		if err != nil {
			return nil, err
		}
		if !added[client.name] {
			if err := client.add(p); err != nil {
				return nil, err
			}
		}
		added[client.name] = true
	}
	return &p.plan, nil
}

type planner struct {
	Connection
	home, applications, state string
	plan                      Plan
}

func (p *planner) edit(edit Edit) { p.plan.Edits = append(p.plan.Edits, edit) }

func (p *planner) note(format string, args ...any) {
	p.plan.Notes = append(p.plan.Notes, fmt.Sprintf(format, args...))
}

// place returns where a client's file is: within the project if there is one, or else the user's own.
func (p *planner) place(inProject, forUser string) string {
	if p.Project != nil {
		return filepath.Join(p.Project.Dir, filepath.FromSlash(inProject))
	}
	return forUser
}

func (p *planner) arguments() []string {
	args := []string{"serve"}
	if p.Project != nil {
		args = append(args, "--only", p.Project.Only)
		if p.Project.Cwd != "" {
			args = append(args, "--cwd", p.Project.Cwd)
		}
	}
	// Clients start servers with few of the user's variables, so nothing is left to them.
	return append(args, "--registry", p.Registry.Path)
}

// environment names the state folder if a variable chose it, so that the server and the
// operator's commands share one audit trail.
func (p *planner) environment() map[string]string {
	if os.Getenv("POSTERN_STATE_DIR") == "" && os.Getenv("XDG_STATE_HOME") == "" {
		return nil
	}
	return map[string]string{"POSTERN_STATE_DIR": p.state}
}

// guarded returns globs for what the agent's own tools must not read or change.
func (p *planner) guarded() []string {
	globs := globsFor(p.Registry.Path, "")
	for _, dir := range append([]string{p.state}, p.Registry.PolicyDirs...) {
		globs = append(globs, globsFor(dir, "/**")...)
	}
	return globs
}

// globsFor covers a path both as it is written and with its symbolic links followed.
func globsFor(path, suffix string) []string {
	escape := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`)
	return slices.Compact([]string{
		escape.Replace(filepath.ToSlash(path)) + suffix,
		escape.Replace(filepath.ToSlash(realPath(path))) + suffix,
	})
}

// realPath follows the symbolic links in as much of an absolute path as exists.
func realPath(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); errors.Is(err, os.ErrNotExist) && parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}
