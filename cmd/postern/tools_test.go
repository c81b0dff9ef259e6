package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

// program is this test binary, which testscript.Main put on PATH as postern.
func program(t *testing.T) string {
	t.Helper()
	path, err := exec.LookPath("postern")
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestToolsAsSubcommands(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	full := host.Entry(`policy: "full", tier: "dev", tags: ["web"]`)
	registry := testbed.Registry(t, fmt.Sprintf("servers: {a: %s, b: %[1]s, ro: %s}", full, host.Entry("")))
	state := t.TempDir()
	for _, c := range []struct {
		args                  []string
		stdin, stdout, stderr string // a leading ~ means "contains"
		status                int
	}{
		{args: []string{"exec", "a", "--", "echo out; echo err >&2; exit 7"}, stdout: "out\n", stderr: "err\n", status: 7},
		{args: []string{"inspect", "ro", "--", "printf", "%s|", "a  b", "$HOME"}, stdout: "a  b|$HOME|"},
		{args: []string{"exec", "a", "--stdin", "-", "--", "cat"}, stdin: "\xff\x00exit=0", stdout: "\xff\x00exit=0"},
		{args: []string{"inspect", "--tags", "web", "--", "echo", "hi"}, stdout: "~on a,b (2 servers)\nstdout:\nhi\n"},
		{args: []string{"inspect", "a", "--json", "--", "false"}, stdout: `~"status":"failed","exit_code":1`, status: 1},
		{args: []string{"exec", "ro", "--", "touch", "made"}, stderr: "~status=denied", status: 126},
		{args: []string{"exec", "a", "echo", "up", "--detach"}, stderr: "~--detach could be postern's or the remote command's", status: 2},
		{args: []string{"exec", "a", "ls", "-l"}, stderr: "~put -- before", status: 2},
		{args: []string{"exec", "nope", "--", "true"}, stderr: "~nope", status: 2},
		{args: []string{"write", "a", "f", "--content", "-"}, stdin: "\xff\r\n", stdout: "~+\xff\r\n", stderr: "~created f"},
		{args: []string{"write", "a", "f", "--content", "-"}, stderr: "~pass empty", status: 2},
		{args: []string{"write", "a", "f", "--content", "caf\xe9"}, stderr: "~not UTF-8", status: 2},
		{args: []string{"exec", "a", "--", "touch", "caf\xe9"}, stderr: "~not UTF-8", status: 2},
		{args: []string{"exec", "a", "--env", "A=caf\xe9", "--", "true"}, stderr: "~not UTF-8", status: 2},
		{args: []string{"files", "ro", "read", "f"}, stdout: "\xff\r\n"},
		{args: []string{"files", "ro", "f"}, stdout: "\xff\r\n"},
		{args: []string{"files", "ro", "raed", "f"}, stderr: "~action must be one of", status: 2},
		{args: []string{"files", "ro", "raed", "--path", "f"}, stderr: "~action must be one of", status: 2},
		{args: []string{"exec", "a", "--timeout", "soon", "--", "true"}, stderr: "~timeout", status: 2},
		{args: []string{"transfer", "ro", "up", "--local", "main.go", "--remote", "f"}, stderr: "~status=denied", status: 126},
		{args: []string{"transfer", "a", "up", "--local", "main.go", "--remote", "g"}, stdout: "~uploaded 1 file"},
		{args: []string{"health", "ro", "tcp", host.Addr()}, stdout: "PASS tcp: " + host.Addr() + " accepts connections\n"},
		{args: []string{"health", "ro", "disk", "/no such"}, stdout: "~FAIL disk", status: 1},
		{args: []string{"service", "ro", "restart", "no-such-unit"}, stderr: "~status=denied", status: 126},
		{args: []string{"servers", "ro"}, stdout: "servers: 1\nro  idle  host=127.0.0.1  tier=prod  policy=readonly  confine=auto\n"},
	} {
		cmd := testagent.Command(program(t), registry, state, c.args...)
		var stdout, stderr bytes.Buffer
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.stdin), &stdout, &stderr
		_ = cmd.Run()
		matches := func(got, want string) bool {
			part, loose := strings.CutPrefix(want, "~")
			return got == want || loose && strings.Contains(got, part)
		}
		// The first call logs the host key that it records.
		logged, rest, _ := strings.Cut(stderr.String(), "\n")
		if !strings.Contains(logged, "SHA256:") {
			rest = stderr.String()
		}
		if cmd.ProcessState.ExitCode() != c.status || !matches(stdout.String(), c.stdout) || !matches(rest, c.stderr) {
			t.Errorf("%q: status %d, stdout %q, stderr %q", c.args, cmd.ProcessState.ExitCode(), &stdout, &stderr)
		}
	}
}

func TestACommandLineCallThatIsCutShort(t *testing.T) {
	t.Parallel()
	const chatter = "until test -e go -o ! -d ~; do echo line; sleep 0.02; done"
	for name, c := range map[string]struct {
		command   string
		interrupt bool // rather than close the pipe
		status    int
		stderr    string
	}{
		"Ctrl-C":                {chatter, true, 130, "confirmed gone"},
		"a read nobody reads":   {chatter, false, 141, ""},
		"a change nobody reads": {chatter + "; touch finished", false, 141, "status=running job="},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := testbed.Sim(t)
			registry := testbed.Registry(t, "servers: box: "+host.Entry(`policy: "full"`))
			cmd := testagent.Command(program(t), registry, t.TempDir(), "exec", "box", "--", c.command)
			var stderr bytes.Buffer
			cmd.Stderr = &stderr
			stdout, _ := cmd.StdoutPipe()
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			if _, _ = stdout.Read(make([]byte, 1)); c.interrupt {
				_ = cmd.Process.Signal(os.Interrupt)
			} else {
				stdout.Close()
			}
			_ = cmd.Wait()
			_, said, _ := strings.Cut(stderr.String(), "\n") // after the host key's line
			if cmd.ProcessState.ExitCode() != c.status || !strings.Contains(said, c.stderr) || c.stderr == "" && said != "" {
				t.Errorf("%v, saying %q", cmd.ProcessState, said)
			}
			if err := os.WriteFile(filepath.Join(host.Sim.Home, "go"), nil, 0o600); err != nil {
				t.Fatal(err)
			}
			if strings.Contains(c.command, "touch") {
				testagent.Eventually(t, "the change finishes", func() bool {
					_, err := os.Stat(filepath.Join(host.Sim.Home, "finished"))
					return err == nil
				})
			}
		})
	}
}

func TestServeExitsWhenStdinClosesDuringACall(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	agent := testagent.Spawn(t, program(t), testbed.Registry(t, "servers: box: "+host.Entry("")), t.TempDir())
	agent.Begin("inspect", testagent.Args{"command": "echo started; sleep 600"})
	testagent.Eventually(t, "the command starts", func() bool { return len(agent.Progress()) > 0 })
	exited := make(chan error)
	go func() { exited <- agent.Close() }()
	select {
	case err := <-exited:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(30 * time.Second): // `make bench` measures how soon
		t.Fatal("the server waits for the command")
	}
}

func TestDemoTouchesNothingOfTheUsers(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	output, err := testagent.Command(program(t), filepath.Join(home, "absent.cue"), filepath.Join(home, "state"), "demo").CombinedOutput()
	if left, _ := os.ReadDir(home); err != nil || len(left) > 0 || !bytes.Contains(output, []byte("postern init")) {
		t.Errorf("%v, leaving %v\n%s", err, left, output)
	}
}
