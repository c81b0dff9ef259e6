package gate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"postern/engine/identity"
	"postern/engine/registry"
	"postern/engine/shell"
)

// Command is shell text and everything else that shapes how it runs.
type Command struct {
	Script, Stdin            string
	Env                      []string // NAME=value
	Cwd, Container           string
	Sudo, PTY, Fresh, Detach bool
}

// Call is one use of a tool.
type Call struct {
	Tool, Caller string
	User         *identity.User // nil for a local caller, whom no role limits
	Step         bool           // a further step of a typed tool's call
	Time         time.Time      // the zero value is now
	Command      Command
	Batch        int    // servers at a time, if the caller chose
	Typed        *Typed // nil for exec and inspect

	// The selection as the caller wrote it, for hints to repeat. Without it they list the servers' names.
	Selector string
	Tags     []string
	Recent   Recent

	Approved map[string]Route       // the servers for which a person has approved this call, and where they did
	Locks    func() ([]Lock, error) // gives those in force; nil if none are
}

// Typed describes a call to a tool that builds its own command. The Command's Script, Stdin and Env are then
// postern's own and are not judged; its Cwd, Sudo and Container are.
type Typed struct {
	Words     []string // the tool and its arguments as a tool: entry names them: "service", "restart", "nginx"
	StandsFor string   // the shell text whose facts are judged

	// Otherwise is what the call stands for if its target turns out to be of another kind. That is judged as a further
	// step, but a person is shown both, so that one approval serves.
	Otherwise string

	// Contained vouches that the Script, if it is a read, starts nothing in the background and touches no shell's
	// state beyond what StandsFor does. It is then not analysed, which is costly and takes any path in a variable for
	// a reason not to share a shell.
	Contained bool

	// Actions are facts about the call that the text of StandsFor does not show.
	Actions []shell.Action
}

// maxArgument bounds cwd and container, as PATH_MAX does.
const maxArgument = 4096

// maxEnv bounds the env argument as a whole.
const maxEnv = 1 << 20

func (c *Call) validate() error {
	switch {
	case c.Typed == nil && !runsShellText(c.Tool):
		return fmt.Errorf("tool %q does not take shell text; use exec or inspect", clip(c.Tool))
	case c.Batch < 0:
		return fmt.Errorf("batch is %d; give the number of servers to change at a time, or leave it out", c.Batch)
	case strings.TrimSpace(c.Command.Script) == "":
		return errors.New("the command is empty; give the shell text to run")
	case c.Typed != nil && (len(c.Typed.Words) == 0 || c.Typed.Words[0] != c.Tool || c.Typed.StandsFor == ""):
		return fmt.Errorf("the %s call does not say what it stands for", c.Tool)
	}
	return c.Command.validate()
}

func (c *Command) validate() error {
	if len(c.Cwd) > maxArgument || strings.ContainsFunc(c.Cwd, unicode.IsControl) {
		return fmt.Errorf("cwd %q has a control character or is over %d bytes; give a directory such as /srv/app",
			clip(c.Cwd), maxArgument)
	}
	if len(c.Container) > maxArgument || !isContainerName(c.Container) {
		return fmt.Errorf("container %q is not a container's name or id, which has letters, digits and _.- and "+
			"starts with a letter or digit; `docker ps` lists them", clip(c.Container))
	}
	size := 0
	for i, variable := range c.Env {
		// The item may be a secret, so it is named by its place.
		name, _, found := strings.Cut(variable, "=")
		if !found || !syntax.ValidName(name) || strings.ContainsRune(variable, 0) {
			return fmt.Errorf("env item %d is not NAME=value; a name has letters, digits and _ and does not start "+
				"with a digit, and a value has no NUL", i+1)
		}
		if size += len(variable); size > maxEnv {
			return errors.New("env is over 1 MiB; send large values on stdin")
		}
	}
	return nil
}

func isContainerName(name string) bool {
	for i, r := range name {
		alphanumeric := r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if !alphanumeric && (i == 0 || !strings.ContainsRune("_.-", r)) {
			return false
		}
	}
	return true
}

// setting is all about a server that shapes the facts of a call.
type setting struct {
	dialect, cwd string
	hostEnv      string // the server's own variables, each ended by a NUL
	moved        bool   // the caller chose a directory other than the server's own
}

// settingOn leaves the server's cwd and env out of a container, as they describe the host.
func (c *Command) settingOn(server *registry.Server) setting {
	if c.Container != "" {
		return setting{dialect: shell.DialectSh, cwd: c.Cwd, moved: c.Cwd != ""}
	}
	cwd := within(server.Cwd, c.Cwd)
	s := setting{dialect: server.Shell, cwd: cwd, moved: cwd != server.Cwd}
	if len(server.Env) > 0 {
		for _, name := range slices.Sorted(maps.Keys(server.Env)) {
			s.hostEnv += name + "=" + server.Env[name] + "\x00"
		}
	}
	return s
}

// within counts a directory from another. Either may be empty.
func within(base, dir string) string {
	switch {
	case dir == "":
		return base
	case base != "" && dir[0] != '/' && dir[0] != '~':
		return strings.TrimSuffix(base, "/") + "/" + dir
	}
	return dir
}

func (s setting) variables() []string {
	if s.hostEnv == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(s.hostEnv, "\x00"), "\x00")
}

// on is the command as it runs on a server.
func (c Command) on(server *registry.Server) Command {
	s := c.settingOn(server)
	c.Cwd, c.Env = s.cwd, append(s.variables(), c.Env...)
	return c
}

// script is the command as the analysis takes it.
func (c *Command) script(s setting) shell.Script {
	return shell.Script{
		Text: c.Script, Dialect: s.dialect, Cwd: s.cwd, HostEnv: s.variables(),
		Env: c.Env, Stdin: c.Stdin, Sudo: c.Sudo, Container: c.Container,
	}
}

// Judged is the part of the call that the caller controls.
func (c *Call) Judged() Command {
	command := c.Command
	if c.Typed != nil {
		command.Script, command.Stdin, command.Env = c.Typed.StandsFor, "", nil
	}
	return command
}

// Dir is the directory in which the command starts on a server, or "" for the default.
func (c Command) Dir(server *registry.Server) string { return c.settingOn(server).cwd }
