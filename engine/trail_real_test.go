//go:build real

package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestRealNoChangeStartsUntilItsRecordIsOnDisk(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	// The disk takes a second, which is ample for a host that did not wait, and then fails.
	onBadDisk := testagent.Wrapper(t, "strace", "-fqq", "--seccomp-bpf", "-o", os.DevNull, "-e", "trace=fdatasync",
		"-e", "inject=fdatasync:error=EIO:delay_enter=1s", testagent.Build(t))
	registry := testbed.Registry(t, "servers: box: "+host.Entry(dev))
	for tool, call := range map[string][]args{
		"exec":  {{"command": "touch made"}, {"command": "touch made", "pty": true}},
		"write": {{"path": "made", "content": "text"}},
	} {
		for _, arguments := range call {
			agent := testagent.Spawn(t, onBadDisk, registry, filepath.Join(t.TempDir(), "state"))
			mentions(t, agent.Call("inspect", args{"command": "true"}).Text, "exit=0")
			mentions(t, agent.Call(tool, arguments).Text, "nothing ran", "input/output error")
			mentions(t, agent.Call("inspect", args{"command": "test -e made"}).Text, "exit=1")
		}
	}
}
