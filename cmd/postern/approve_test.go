package main

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/creack/pty"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

// desk runs postern as the operator would, a process for each command.
type desk struct {
	*testing.T
	registry, state string
}

func newDesk(t *testing.T, fields string) desk {
	t.Parallel()
	return desk{t, testbed.Registry(t, "servers: box: "+testbed.Sim(t).Entry(fields)), t.TempDir()}
}

func (d desk) run(status int, want string, args ...string) string {
	d.Helper()
	cmd := testagent.Command(program(d.T), d.registry, d.state, args...)
	cmd.Stdin = strings.NewReader("yes\n")
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(output), want) {
		d.Fatalf("%q: %v; want status %d and %q in:\n%s", args, cmd.ProcessState, status, want, output)
	}
	return string(output)
}

func (d desk) atTerminal(typed, want string, args ...string) {
	d.Helper()
	cmd := testagent.Command(program(d.T), d.registry, d.state, args...)
	terminal, err := pty.Start(cmd)
	if err != nil {
		d.Fatal(err)
	}
	defer terminal.Close()
	if _, err := io.WriteString(terminal, typed); err != nil {
		d.Fatal(err)
	}
	screen, _ := io.ReadAll(terminal) // which ends with an error when the terminal is hung up
	if err := cmd.Wait(); err != nil || !strings.Contains(string(screen), want) {
		d.Fatalf("%q: %v; want %q in:\n%s", args, err, want, screen)
	}
}

func TestApproveAtATerminal(t *testing.T) {
	d := newDesk(t, `policy: "full"`)
	call := []string{"exec", "box", "--reason", "stale\x1b[2J", "--", "rm -rf build && echo removed"}
	id := regexp.MustCompile(`approval=(\w+)`).FindStringSubmatch(d.run(126, "status=needs_approval", call...))[1]
	d.run(2, "needs a terminal", "approve", id)
	d.atTerminal("\n", "| stale⟨U+001B⟩[2J", "approve")
	d.run(0, id, "approve", "--list")
	d.atTerminal("y\n", "approved: have the agent repeat", "approve", id)
	d.run(126, "approval-differs: request "+id, "exec", "box", "--reason", "reworded", "--", call[len(call)-1])
	d.atTerminal("no\n", "| reworded", "approve")
	d.run(0, "removed\n", call...)
	testagent.Expect(t, d.run(126, "status=needs_approval", call...), "!approval-differs")
	d.atTerminal("no\n", "refused", "approve")
	d.run(126, "the operator refused", call...)
	d.run(0, "/terminal, on box", "audit", "--verdict", "allow")
}

func TestALockReachesARunningServer(t *testing.T) {
	d := newDesk(t, `policy: "full"`)
	agent := testagent.Spawn(t, program(t), d.registry, d.state)
	change := func(want string) {
		t.Helper()
		if text := agent.Call("exec", testagent.Args{"command": "touch made"}).Text; !strings.Contains(text, want) {
			t.Fatalf("want %q in:\n%s", want, text)
		}
	}
	change("exit=0")
	d.run(0, "on b* until ", "lock", "b*", "--for", "1h", "--reason", "failover")
	change("Z: failover")
	d.run(0, "lifted lock", "unlock", "b*")
	change("exit=0")
}
