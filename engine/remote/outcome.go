package remote

import (
	"errors"
	"fmt"
	"strings"
)

// State is how far a command got.
type State int

const (
	// Exited means that it ended by itself. With an Err, a step before it failed.
	Exited State = iota
	// Stopped means that its context ended, and that it is confirmed gone.
	Stopped
	// Unreachable means that it provably never started.
	Unreachable
	// Lost means that it may have run, or may still be running.
	Lost
	// Running means that it goes on as a job, which its host keeps.
	Running
)

func (s State) String() string {
	return [...]string{"exited", "stopped", "unreachable", "lost", "running"}[s]
}

// Outcome is the result of a command, apart from its output.
type Outcome struct {
	State    State
	ExitCode int    // 128 plus the number of Signal if there is one; -1 unless it Exited
	Signal   string // such as "TERM"
	Err      error  // the cause and the next step; it may wrap a *gate.Refusal
	Notes    []string

	// These describe a read that started.
	Confined   bool   // the host's kernel kept it from writing files
	MetWall    bool   // and it complained of a permission, which may have been that one
	Unconfined string // why not, unless the registry asks for no confinement

	// Job is set if the host still keeps the command as a job. Cursor is then
	// the end of the output that has been delivered.
	Job    string
	Cursor Cursor
}

func unreachable(err error) Outcome { return Outcome{State: Unreachable, ExitCode: -1, Err: err} }
func lost(err error) Outcome        { return Outcome{State: Lost, ExitCode: -1, Err: err} }

// whyNotStarted explains a command whose request was read, but which never ran.
// step is the one that said that it failed, if any, and said is the host's text.
func (o *order) whyNotStarted(step, said string) error {
	var cause string
	switch {
	case step == "cwd":
		cause = fmt.Sprintf("cannot enter cwd %q; give a directory that exists and that the account may enter", o.Cwd)
	case step == "env":
		cause = "a variable in env cannot be set, as it is read-only on this host; leave it out"
	case step == "password":
		cause = "sudo did not accept the account with this server's sudoPassword; check the password and the sudoers entry"
	case o.Sudo && o.sudoAdvice(said) != "":
		cause = o.sudoAdvice(said)
	case o.Container != "":
		cause = fmt.Sprintf("`docker exec` could not start sh in container %s; check that it is running and has a shell, "+
			"and that the account may use Docker (or set sudo)", o.Container)
	case o.Sudo:
		cause = "sudo did not start a shell; check that it is installed and that sudoers allows the account one"
	default:
		cause = "the login shell ended before the command"
	}
	return errors.New("nothing ran: " + cause + hostSaid(said))
}

func (o *order) sudoAdvice(said string) string {
	const narrow = "; a sudoers rule for one program matches only a single command of plain words"
	switch {
	case strings.Contains(said, "sudo: a password is required"):
		return "sudo wants a password for this; set sudoPassword for the server in the registry, or allow it in sudoers with NOPASSWD" + narrow
	case strings.Contains(said, "is not allowed to execute"), strings.Contains(said, "is not in the sudoers file"):
		return "sudoers does not allow the account this command" + narrow
	case strings.Contains(said, "not allowed to set the following environment variables"):
		return "sudoers does not let these variables through; add them to env_keep, give the rule SETENV, or leave them out"
	case strings.Contains(said, "must have a tty"):
		return "sudoers has requiretty; call again with pty"
	}
	return ""
}

// hostSaid quotes the end of the host's own text, for an error.
func hostSaid(text string) string {
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return fmt.Sprintf(" (the host said %q)", text[max(0, len(text)-300):])
}

// wantsTerminal has what programs say when they need one.
var wantsTerminal = []string{
	"not a tty", "not a terminal", "must have a tty", "no tty present", "requires a terminal", "from a terminal",
	"terminal is required", "inappropriate ioctl for device", "/dev/tty", "failed tty get", "error opening terminal",
}

// notes advises on a command that ran and failed. said is the end of its stderr.
func (o *order) notes(status int, path, said string) []string {
	lower := strings.ToLower(said)
	switch {
	case status == 0:
		return nil
	case status == 127 && path != "":
		note := "exit 127 usually means that a program was not found; PATH was " + path
		if !o.nested() {
			note += ". It comes from the login profile; lines of ~/.bashrc below its test for an interactive shell do not apply"
		}
		return []string{note + ". Give the program's full path, or set PATH in env"}
	case o.directSudo() && o.sudoAdvice(said) != "":
		return []string{o.sudoAdvice(said)}
	case !o.Sudo && (strings.Contains(said, "sudo: a terminal is required") || strings.Contains(said, "sudo: a password is required")):
		return []string{"sudo inside a command gets no password; leave it out and set the sudo argument, which uses the server's sudoPassword"}
	}
	for _, phrase := range wantsTerminal {
		if !o.PTY && strings.Contains(lower, phrase) {
			return []string{"the command seems to need a terminal; use its non-interactive option, or call exec with pty"}
		}
	}
	return nil
}
