package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/singleflight"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"postern/engine/output"
	"postern/engine/redact"
)

const (
	maxSecretBytes = 64 << 10
	// secretTimeout leaves a person time to unlock a password manager.
	secretTimeout = 30 * time.Second
)

// NoSecret begins the error for a secret that cannot be had.
const NoSecret = "cannot get the secret"

// Resolve fetches the secret: the first line of the variable, the file or the command's output.
// An error never repeats what was read, and from now on the secret is masked wherever it shows.
func (s *Secret) Resolve(ctx context.Context) (string, error) {
	var text, source string
	var err error
	switch {
	case s.Env != "":
		text, source = os.Getenv(s.Env), "the environment variable "+s.Env
	case s.File != "":
		text, err = secretFromFile(s.File)
		source = "the file " + s.File
	case len(s.Command) > 0:
		text, err = sharedSecretFromCommand(ctx, s.Command)
		source = "the command " + s.Command[0]
	default:
		return "", errors.New("the secret names no env, file or command; give one in the registry")
	}
	if err != nil {
		return "", fmt.Errorf(NoSecret+" from %s: %w; mend that, or change the reference in the registry", source, err)
	}
	line, _, _ := strings.Cut(text, "\n")
	if line = strings.TrimSuffix(line, "\r"); line == "" {
		return "", fmt.Errorf(NoSecret+": %s gave an empty secret; set it where postern starts, or change the reference in the registry", source)
	}
	redact.Remember(line)
	return line, nil
}

func secretFromFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSecretBytes))
	if len(data) == maxSecretBytes && !bytes.Contains(data, []byte("\n")) {
		return "", errLongSecret
	}
	return string(data), err
}

// secretCommands are those under way.
var secretCommands singleflight.Group

func commandKey(argv []string) string { return strings.Join(argv, "\x00") }

// sharedSecretFromCommand spares the operator a password manager's prompt for each server of a fan-out.
func sharedSecretFromCommand(ctx context.Context, argv []string) (string, error) {
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case ran := <-secretCommands.DoChan(commandKey(argv), func() (any, error) {
		return secretFromCommand(context.WithoutCancel(ctx), argv)
	}):
		text, _ := ran.Val.(string)
		return text, ran.Err
	}
}

func secretFromCommand(ctx context.Context, argv []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, secretTimeout)
	defer cancel()
	out := output.Head{Limit: maxSecretBytes, OnFull: cancel}
	// Its stderr is dropped: the error reaches the agent, and a password manager may print anything.
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdout = &out
	cmd.WaitDelay = time.Second // a manager may leave its daemon holding the pipe
	switch err := cmd.Run(); {
	case out.Overflowed(): // the command's own error is only that it was stopped
		return "", errLongSecret
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return "", errors.Join(ctx.Err(), err)
	}
	return out.String(), nil
}

var errLongSecret = fmt.Errorf("it gave more than a secret's %d KiB", maxSecretBytes>>10)
