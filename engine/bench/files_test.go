//go:build real

package bench

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func BenchmarkFilesOnA40msLink(b *testing.B) {
	host := testbed.OpenSSH(b)
	host.Root(b, "cd ~tester; { seq 100; echo edit 0; } >file; chown tester: file")
	near, far := serve(b, host), serve(b, distant(b, host))
	read, list := args{"path": "file"}, args{"action": "list", "path": "/etc"}
	roundTrips(b, "a small read", 1, 0, succeeds(b, near, "files", read), succeeds(b, far, "files", read))
	roundTrips(b, "a list of /etc", 1, 0, succeeds(b, near, "files", list), succeeds(b, far, "files", list))
	n := 0
	edit := func(agent *testagent.Agent) func() {
		return func() {
			n++
			succeeds(b, agent, "write", args{"path": "file", "old": "edit " + strconv.Itoa(n-1), "new": "edit " + strconv.Itoa(n)})()
		}
	}
	roundTrips(b, "an edit", 2, 300*time.Millisecond, edit(near), edit(far))
}

func BenchmarkLargeFiles(b *testing.B) {
	host := testbed.OpenSSH(b)
	host.Root(b, `cd ~tester; head -c 300M /dev/zero | tr '\0' x >line; seq 20000000 >lines; seq 3500000 >edited; chown tester: edited
		mkdir many; cd many; seq 100000 | xargs touch`)
	agent := serve(b, host)
	succeeds(b, agent, "files", args{"action": "stat", "path": "~"})()
	for _, c := range []struct {
		what      string
		arguments args
	}{
		{"a page from the middle of a 300 MB line", args{"path": "line", "cursor": "1.150000000"}},
		{"a page at line 19,000,000", args{"path": "lines", "offset": 19_000_000}},
		{"a page from the middle of 100,000 files found", args{"action": "find", "path": "many", "offset": 50_000}},
	} {
		show(c.what, ms(timed(succeeds(b, agent, "files", c.arguments))), "ms")
	}
	atMost(b, "  peak memory", peakMB(b, agent.PID), "MB", 100)
	show("an edit of a 27 MB file", ms(timed(succeeds(b, agent, "write", args{"path": "edited", "old": "\n2000000\n", "new": strings.Repeat("\n", 3)}))), "ms")
	show("  peak memory", peakMB(b, agent.PID), "MB")
}
