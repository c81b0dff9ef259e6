//go:build real

package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
	"postern/engine/tools"
)

func TestRealDeniedCallNeverReachesSSHD(t *testing.T) {
	host := testbed.OpenSSH(t)
	agent := testagent.Spawn(t, program(t), testbed.Registry(t, "servers: box: "+host.Entry("")), t.TempDir())
	if got := agent.One("exec", testagent.Args{"command": "touch made"}); got.Status != result.Denied {
		t.Fatalf("got %+v", got)
	}
	if log := host.Log(); strings.Contains(log, "Connection") {
		t.Errorf("sshd saw the denied call:\n%s", log)
	}
	// The same log does show an allowed call, as the only connection.
	got := agent.One("inspect", testagent.Args{"command": "whoami"})
	if got.Stdout != "tester\n" || strings.Count(host.Log(), "Connection from") != 1 {
		t.Errorf("got %+v\n%s", got, host.Log())
	}
}

func TestRealInspectorListsAndCallsTheTools(t *testing.T) {
	host := testbed.OpenSSH(t)
	registry := testbed.Registry(t, "servers: box: "+host.Entry(`policy: "full"`))
	state := t.TempDir()
	inspector := func(args ...string) []byte {
		t.Helper()
		cmd := testagent.Command(filepath.Join(testbed.Image(t, "node"), "bin/node"), registry, state,
			append([]string{filepath.Join(testbed.Image(t, "inspector"), "node_modules/.bin/mcp-inspector"), "--cli", program(t), "serve", "-e", "POSTERN_REGISTRY=" + registry, "-e", "POSTERN_STATE_DIR=" + state}, args...)...)
		output, err := cmd.Output()
		if failure, ok := err.(*exec.ExitError); ok { //nolint:errorlint // Output does not wrap
			t.Fatalf("%v\n%s\n%s", err, output, failure.Stderr)
		} else if err != nil {
			t.Fatal(err)
		}
		return output
	}
	var list struct{ Tools []struct{ Name string } }
	if output := inspector("--method", "tools/list"); json.Unmarshal(output, &list) != nil || len(list.Tools) != len(tools.All()) {
		t.Errorf("tools/list gave %s", output)
	}
	for _, c := range []struct{ tool, arg, want string }{
		{"servers", "server=box", "policy=full"},
		{"inspect", "command=whoami", `stdout:\ntester`},
		{"exec", "command=touch made && ls", `stdout:\nmade`},
	} {
		if output := inspector("--method", "tools/call", "--tool-name", c.tool, "--tool-arg", c.arg); !strings.Contains(string(output), c.want) {
			t.Errorf("%s gave %s", c.tool, output)
		}
	}
}
