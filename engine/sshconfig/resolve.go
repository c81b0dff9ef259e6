package sshconfig

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// volatileLife is how long an answer that rests on `Match exec` or DNS is kept:
// enough for one fan-out to share its bastion's.
const volatileLife = 2 * time.Second

// Overrides are settings that win over the configuration, as on ssh's command
// line. Zero values override nothing.
type Overrides struct {
	User string
	Port int
	// Offline keeps ssh from looking up names and, except on Windows, from running
	// `Match exec` commands, which then count as failed.
	Offline bool
}

// Cache keeps answers until a configuration file changes. The zero value is
// ready, and it is safe for concurrent use.
type Cache struct {
	mu       sync.Mutex
	path     string
	scan     *scan
	revision int
	answers  map[question]*answer
}

type question struct {
	host string
	Overrides
}

type answer struct {
	turn chan struct{} // held to use the fields below
	host *Host
	at   time.Time
}

// Resolve returns the settings that ssh would use for host with the
// configuration at path. As with ssh, the default path brings in the system's
// configuration too. It may run `Match exec` commands and look up names.
// The result is shared: callers must not change it.
func (c *Cache) Resolve(ctx context.Context, path, host string, o Overrides) (*Host, error) {
	path = expandHome(path)
	s, a, err := c.lookup(path, question{host, o})
	if err != nil {
		return nil, err
	}
	select {
	case a.turn <- struct{}{}:
		defer func() { <-a.turn }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if a.host == nil || s.volatile && time.Since(a.at) > volatileLife {
		h, ok := s.withoutSSH(host, o)
		if !ok {
			if h, err = askSSH(ctx, path, host, o); err != nil {
				return nil, err
			}
		}
		a.host, a.at = h, time.Now()
	}
	return a.host, nil
}

// Revision returns a number that changes when the configuration at path does.
// It runs no process.
func (c *Cache) Revision(path string) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err := c.refresh(expandHome(path))
	return c.revision, err
}

func (c *Cache) refresh(path string) error {
	if c.scan != nil && c.path == path && c.scan.current() {
		return nil
	}
	s, err := scanConfig(path, isAccountDefault(path))
	if err != nil {
		return err
	}
	c.path, c.scan, c.answers = path, s, map[question]*answer{}
	c.revision++
	return nil
}

func (c *Cache) lookup(path string, q question) (*scan, *answer, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.refresh(path); err != nil {
		return nil, nil, err
	}
	if c.answers[q] == nil {
		c.answers[q] = &answer{turn: make(chan struct{}, 1)}
	}
	return c.scan, c.answers[q], nil
}

// isAccountDefault reports whether ssh reads path unasked. It goes by the
// account's home, whatever HOME says.
func isAccountDefault(path string) bool {
	account, err := user.Current()
	return err == nil && path == filepath.Join(account.HomeDir, ".ssh", "config")
}

// withoutSSH answers for a host when no line that may apply to it has a bearing
// on Host, which spares a process. A stock system configuration is like that.
func (s *scan) withoutSSH(host string, o Overrides) (*Host, bool) {
	h := defaults(host, o)
	hashSet := false
	for _, b := range s.blocks {
		// After `Match final`, ssh matches again with the name in lower case.
		if b.hosts != nil && !Matches(b.hosts, host) && !Matches(b.hosts, h.HostName) {
			continue
		}
		for _, d := range b.directives {
			switch {
			case d.keyword == "hashknownhosts" && len(d.args) == 1 && len(b.hosts) == 1 && b.hosts[0] == "*":
				if !hashSet {
					h.HashKnownHosts = strings.EqualFold(d.args[0], "yes") || strings.EqualFold(d.args[0], "true")
					hashSet = true
				}
			case !hasNoBearing(d.keyword):
				return nil, false
			}
		}
	}
	return h, true
}

// hasNoBearing lists common keywords that postern does not use. Any other, a
// misspelt one included, is left to ssh.
func hasNoBearing(keyword string) bool {
	switch keyword {
	case "addkeystoagent", "casignaturealgorithms", "ciphers", "compression", "connecttimeout",
		"controlmaster", "controlpath", "controlpersist", "forwardagent", "forwardx11", "forwardx11trusted",
		"gssapiauthentication", "gssapidelegatecredentials", "gssapikexalgorithms",
		"hostbasedacceptedalgorithms", "hostkeyalgorithms", "kexalgorithms", "loglevel", "macs",
		"pubkeyacceptedalgorithms", "requiredrsasize", "sendenv", "serveralivecountmax",
		"serveraliveinterval", "setenv", "tcpkeepalive", "usekeychain", "visualhostkey":
		return true
	}
	return false
}

func askSSH(ctx context.Context, path, host string, o Overrides) (*Host, error) {
	args := []string{"-G", "-T"}
	if !isAccountDefault(path) {
		args = append(args, "-F", path)
	}
	if o.User != "" {
		args = append(args, "-l", o.User)
	}
	if o.Port != 0 {
		args = append(args, "-p", strconv.Itoa(o.Port))
	}
	env := os.Environ()
	if o.Offline {
		// ssh hands those commands to $SHELL, and stops if that is not a program.
		never, _ := exec.LookPath("false")
		args, env = append(args, "-o", "CanonicalizeHostname=no"), append(env, "SHELL="+never)
	}
	cmd := exec.CommandContext(ctx, "ssh", append(args, "--", host)...)
	cmd.Env = env
	var stderr bytes.Buffer
	cmd.Stderr, cmd.WaitDelay = &stderr, 100*time.Millisecond // a `Match exec` child may hold that pipe
	stdout, err := wholeOutput(ctx, cmd)
	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("`ssh -G %s` did not finish; look for a slow `Match exec` in %s: %w", host, path, context.Cause(ctx))
	case errors.Is(err, exec.ErrNotFound):
		return nil, fmt.Errorf("%s has settings for %s, and reading them needs `ssh` on PATH; install OpenSSH's client, or set sshConfig: %q in the registry", path, host, None)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, fmt.Errorf("`ssh -G %s` failed (%w): %s; mend %s", host, err, strings.Join(strings.Fields(stderr.String()), " "), path)
	}
	h, err := parseDump(host, string(stdout))
	if err != nil {
		return nil, fmt.Errorf("ssh_config for %s: %w", host, err)
	}
	return h, nil
}

// wholeOutput runs cmd. Unlike cmd.Output it is not bound by WaitDelay, which on a busy machine would drop settings.
func wholeOutput(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { pipe.Close() })()
	output, err := io.ReadAll(pipe)
	return output, cmp.Or(err, cmd.Wait())
}
