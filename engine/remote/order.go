package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/shell"
)

// order is a permitted command and what is needed to run it.
type order struct {
	gate.Command
	dialect  dialect
	words    []string // the script, if it is one plain command
	password string
	timeout  time.Duration // 0 for none
	input    io.Reader     // in place of Stdin
	reads    bool          // it changes nothing
	reusable bool          // and cannot tell that its shell is shared
	waits    bool          // it may be silent for long
	trails   bool          // its output may go on after its end

	confinement gate.Confinement
	// fallback is set once a confined shell has ended before it read the request. A
	// plain one then shows whether the profile is to blame.
	fallback bool
}

const (
	// maxInline is the input that fits in any pipe, so that writing it never blocks.
	maxInline = 32 << 10
	// maxArgument is below the 128 KiB that Linux allows one argument.
	maxArgument = 100 << 10
	// maxTyped is the longest line that a terminal accepts.
	maxTyped = 4095
)

func newOrder(ctx context.Context, permit *gate.Permit, input io.Reader) (*order, error) {
	o := &order{
		Command: permit.Command(), dialect: dialectOf(permit.Server()), words: permit.Simple(),
		reads: permit.Effect() == gate.EffectRead, reusable: permit.Reusable(), input: input,
		trails: permit.Trails(), waits: permit.Waits(), confinement: permit.Confinement(),
	}
	err := o.check()
	if err == nil && o.Sudo {
		o.password, err = sudoPassword(ctx, permit.Server())
	}
	return o, err
}

func dialectOf(server *registry.Server) dialect { return cmp.Or(dialect(server.Shell), bash) }

func sudoPassword(ctx context.Context, server *registry.Server) (string, error) {
	if server.SudoPassword == nil {
		return "", nil
	}
	password, err := server.SudoPassword.Resolve(ctx)
	if err != nil {
		return "", fmt.Errorf("sudoPassword: %w", err)
	}
	if strings.ContainsAny(password, "\x00\n") {
		return "", errors.New("sudoPassword holds more than one line; make its source give the password alone")
	}
	return password, nil
}

// check refuses what could not be delivered intact.
func (o *order) check() error {
	switch {
	case strings.Contains(o.Script, "\x00"):
		return errors.New("the command holds a NUL byte, which no shell can run; send binary data on stdin")
	case o.dialect == shell.DialectNone && (o.Cwd != "" || len(o.Env) > 0 || o.Sudo || o.Container != "" || o.Detach):
		return errors.New(`cwd, env, sudo, container and detach need a shell, and this server has shell: "none"; leave them out`)
	case o.input != nil && (o.Stdin != "" || o.PTY || o.Detach):
		return errors.New("streamed input cannot be combined with stdin, pty or detach")
	case !o.PTY:
		return nil
	case o.Detach:
		return errors.New("a command on a terminal ends with its connection, so it cannot be detached; leave out pty or detach")
	case o.nested() && len(o.innerCode(newMarkers())) > maxArgument:
		return errors.New("with pty, a script for sudo or a container is limited to 100 KiB; leave out pty")
	}
	for line := range strings.Lines(o.Stdin) {
		if len(line) > maxTyped {
			return fmt.Errorf("a terminal takes lines of up to %d bytes, and stdin has a longer one; leave out pty", maxTyped)
		}
	}
	return nil
}

// bounded is ctx with the order's timeout, counted from now.
func (o *order) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.timeout <= 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, o.timeout)
}

// nested reports whether the script is for a second shell, behind sudo or docker.
func (o *order) nested() bool { return o.Sudo || o.Container != "" }

// model is the shell to ask for, on a host with this hindrance. A read that must
// be confined asks the host each time, and the host's answer is what refuses it.
func (o *order) model(hindrance wall) model {
	m := model{kind: o.kind(), confined: o.confinement.Wanted && !o.fallback}.given(hindrance)
	m.watched = o.waits && m.kind == single
	m.confined = m.confined || o.confinement.Required && !o.fallback
	return m
}

func (o *order) kind() kind {
	size := len(o.Stdin)
	if o.nested() {
		size += len(o.Script) + len(strings.Join(o.Env, ""))
	}
	switch {
	case o.dialect == shell.DialectNone:
		return plain
	case o.PTY:
		return terminal
	case o.input != nil:
		return single
	case !o.reads || o.Detach:
		return kept
	case o.reusable && !o.waits && (size == 0 || o.dialect == bash && size < maxInline/2):
		return shared
	default:
		return single
	}
}
