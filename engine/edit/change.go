// Package edit changes one file on a host so that nothing is lost: it reads the file, works out the new content
// here, and has the host swap it in, validate it, and keep the old version for undo.
package edit

import (
	"embed"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/hostpath"
	"postern/engine/shell"
)

//go:embed host/*.sh
var hostFiles embed.FS

const (
	// largestFile bounds a file before and after a change, since both are held in memory and one in the history.
	largestFile = 32 << 20
	// longestValidation is in seconds. It stays below the age at which host/stage.sh takes a lock for abandoned.
	longestValidation = 300
	// longestCommand is below what Linux allows one argument.
	longestCommand = 100 << 10
)

// Change is one use of the write tool, as the caller wrote it.
type Change struct {
	Path, Content, Old, New string
	Empty, Undo             bool
	Validate, Mode          string
	Sudo, DryRun            bool
}

// Request completes a request with the change.
func (c Change) Request(request engine.Request) (_ engine.Request, err error) {
	if err := c.checkForm(); err != nil {
		return request, err
	}
	if c.Path, err = hostpath.Clean(c.Path); err != nil {
		return request, err
	}
	if c.Mode, err = cleanMode(c.Mode); err != nil {
		return request, err
	}
	if strings.TrimSpace(c.Validate) == "" {
		c.Validate = ""
	}
	action := hostpath.Action{Build: c.commit, Perform: c.perform}
	if c.DryRun {
		action.Build = c.rehearsal
	} else {
		rehearsal := c
		rehearsal.DryRun = true
		preview := hostpath.Action{Build: rehearsal.rehearsal, Perform: rehearsal.perform}.On(c.Path, request)
		request.Foresee, request.Preview = c.foresee, &preview
	}
	return action.On(c.Path, request), nil
}

func (c Change) checkForm() error {
	edits := c.Old != "" || c.New != ""
	switch {
	case c.Undo && (c.Content != "" || edits || c.Empty || c.Mode != ""), c.Content != "" && edits:
		return errors.New("give only one of: content; old and new; undo (which takes no mode)")
	case c.Old == "" && c.New != "":
		return errors.New("new needs old, the exact text to replace; to write the whole file, pass content")
	case c.Old != "" && c.New == "" && !c.Empty:
		return errors.New("old needs new; to delete that text, pass empty: true")
	case c.Old != "" && c.Old == c.New:
		return errors.New("old and new are the same, so there is nothing to change")
	case strings.HasSuffix(c.Path, "/"):
		return errors.New("path ends in /, so it names a folder; add the file's name")
	case c.Content == "" && !edits && !c.Empty && c.Mode != "":
		return errors.New("mode goes with content, or old and new; to change only the mode, run chmod with exec")
	case c.Content == "" && !edits && !c.Undo && !c.Empty:
		return errors.New("write needs content, or old and new, or undo; to make the file empty, pass empty: true")
	case len(c.Content) > largestFile:
		return errTooLarge
	case len(c.Validate) > longestCommand || strings.ContainsRune(c.Validate, 0):
		return fmt.Errorf("validate has a NUL or is over %d KiB; name a short command, such as nginx -t", longestCommand>>10)
	}
	return nil
}

var errTooLarge = fmt.Errorf("the new content is over %d MiB; send a file of that size with transfer", largestFile>>20)

// cleanMode spells a mode as stat's %a does.
func cleanMode(mode string) (string, error) {
	if mode == "" {
		return "", nil
	}
	digits := strings.TrimPrefix(strings.TrimSpace(mode), "0o")
	bits, err := strconv.ParseUint(digits, 8, 12)
	if err != nil || len(digits) < 3 {
		return "", fmt.Errorf(`mode must be three or four octal digits, such as "644" or "0600", not %.20q`, mode)
	}
	return strconv.FormatUint(bits, 8), nil
}

func (c Change) words(file string) []string {
	words := []string{"write", hostpath.Text(file)}
	if c.Mode != "" {
		words = append(words, "mode", c.Mode)
	}
	return words
}

// commit is the call that changes the file.
func (c Change) commit(file string) (gate.Command, *gate.Typed) {
	standsFor := "tee " + hostpath.Word(file)
	if c.Mode != "" {
		standsFor += "; chmod " + c.Mode + " " + hostpath.Word(file)
	}
	mountName := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`).Replace(path.Base(file))
	script := c.prelude(file) + fmt.Sprintf("p_mode=%s p_validate=%s p_patience=%d p_mount_name=%s\n",
		c.Mode, shell.Quote(c.Validate), longestValidation, shell.Quote(mountName)) +
		shell.Scripts(hostFiles, "target", "history", "stage", "commit")
	return gate.Command{Script: script, Sudo: c.Sudo}, &gate.Typed{Words: c.words(file), StandsFor: standsFor, Contained: true}
}

// rehearsal is the call of a dry run, which only reads.
func (c Change) rehearsal(file string) (gate.Command, *gate.Typed) {
	command, typed := c.fetch(file)
	typed.Words = c.words(file)
	return command, typed
}

// fetch is the call that reads the file. A diff or a failed match tells what is in it, so the policy is asked
// whether the caller could read it with the files tool.
func (c Change) fetch(file string) (gate.Command, *gate.Typed) {
	scripts := []string{"target", "fetch"}
	if c.Undo {
		scripts = []string{"target", "history", "fetch"}
	}
	return gate.Command{Script: c.prelude(file) + shell.Scripts(hostFiles, scripts...), Sudo: c.Sudo},
		&gate.Typed{Words: []string{"files", "read", hostpath.Text(file)}, StandsFor: "cat " + hostpath.Word(file), Contained: true}
}

// removal is what undoing a file's creation stands for. It is only judged: commit does the work.
func (c Change) removal(file string) (gate.Command, *gate.Typed) {
	return gate.Command{Script: "true", Sudo: c.Sudo}, &gate.Typed{Words: c.words(file), StandsFor: "rm " + hostpath.Word(file)}
}

// validation is only judged too: commit runs the same text, so that it can roll back without the link.
func (c Change) validation() gate.Command { return gate.Command{Script: c.Validate, Sudo: c.Sudo} }

func (c Change) prelude(file string) string {
	undo := ""
	if c.Undo {
		undo = "1"
	}
	return hostpath.Locate(file, c.Sudo) + fmt.Sprintf("p_largest=%d p_undo=%s\n", largestFile, undo)
}
