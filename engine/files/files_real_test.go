//go:build real

package files_test

import (
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/shell"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestRealUserlands(t *testing.T) {
	t.Parallel()
	for dialect, start := range map[string]func(testing.TB) *testbed.Host{
		"bash": func(t testing.TB) *testbed.Host { return testbed.OpenSSH(t).As("sudoer") }, "sh": testbed.Dropbear,
	} {
		t.Run(dialect, func(t *testing.T) {
			t.Parallel()
			host := start(t)
			script := `mkdir /tmp/top /tmp/many /tmp/d; cd /tmp; mkdir -m 700 d/closed; mkdir -m 744 d/dim; echo secret | tee d/dim/f >d/closed/f
				seq 300000 >long; mkfifo fifo; ln -s long d/link; (cd many; seq 100000 109999 | xargs touch); cd top`
			for _, name := range oddNames {
				script += strings.ReplaceAll("\nmkdir ./N; printf %s N >./N/N", "N", shell.Quote(name))
			}
			host.Root(t, script+"\nmkdir /tmp/odd; cd /tmp/odd; "+oddEntries+"\nmkdir /tmp/shut; cd /tmp/shut; seq 9 | xargs mkdir -m 700")
			agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+host.Entry(`shell: "`+dialect+`"`)))

			expectOddNames(t, agent, "/tmp/top")
			expectOddEntries(t, agent, "/tmp/odd")
			if a := call(t, agent, args{"path": "/tmp/shut", "action": "find"}); a.Total != 9 || strings.Count(a.Stderr, "denied") != 3 {
				t.Errorf("%+v", a)
			}
			expectText(t, agent, args{"path": "/tmp/long", "offset": 150000, "limit": 2}, "exit=0", "stdout:\n150000\n150001")
			expectText(t, agent, args{"path": "/tmp/long", "cursor": "150000.3", "limit": 1}, "exit=0", "stdout:\n0000")
			expectText(t, agent, args{"path": "/tmp/fifo"}, "exit=1", "fifo")
			expectText(t, agent, args{"path": "/proc/mounts"}, "exit=0", "/proc proc")
			expectText(t, agent, args{"path": "~root/none", "action": "stat"}, "resolves to /root/none")
			expectText(t, agent, args{"path": "/tmp/d/closed/f"}, "exit=1", "permission denied; try sudo")
			expectText(t, agent, args{"path": "/tmp/d/closed/f", "action": "stat"}, "exit=1", "permission denied")
			expectText(t, agent, args{"path": "/tmp/d", "action": "find"}, "exit=0", "not everything could be searched", "/tmp/d/link -> long")
			if a := call(t, agent, args{"path": "/tmp/many", "action": "find", "offset": 9_999}); a.Total != 10_000 || a.Incomplete ||
				len(a.Entries) != 2 || a.Entries[1].Path != "/tmp/many/109999" || a.Entries[1].Owner != "root" {
				t.Errorf("%+v", a)
			}
			if dialect == "sh" {
				return
			}
			expectText(t, agent, args{"path": "/tmp/d/closed/f", "sudo": true}, "exit=0", "stdout:\nsecret")
			expectText(t, agent, args{"path": "~/.profile", "action": "stat", "sudo": true}, "sudoer:sudoer")
			host.Root(t, "ln -s /etc/shadow /tmp/notes")
			if a := call(t, agent, args{"path": "/tmp/notes", "sudo": true}); a.Status != result.Denied || a.Stdout != "" {
				t.Errorf("%+v", a)
			}
		})
	}
}
