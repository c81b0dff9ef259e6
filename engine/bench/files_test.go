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

// A call's round trips are what the link adds to its time on loopback, since the host's own work is in both.
func BenchmarkFilesOnA40msLink(b *testing.B) {
	host := testbed.OpenSSH(b)
	host.Root(b, "cd ~tester; { seq 100; echo edit 0; } | tee near >far; chown tester: near far")
	var reads, lists, edits []func()
	for i, agent := range []*testagent.Agent{serve(b, host), serve(b, distant(b, host))} {
		name, n := []string{"near", "far"}[i], 0
		edit := func() {
			n++
			succeeds(b, agent, "write", args{"path": name, "old": "edit " + strconv.Itoa(n-1), "new": "edit " + strconv.Itoa(n)})()
		}
		edit()
		reads, edits = append(reads, succeeds(b, agent, "files", args{"path": name})), append(edits, edit)
		lists = append(lists, succeeds(b, agent, "files", args{"action": "list", "path": "/etc"}))
	}
	for _, c := range []struct {
		what   string
		calls  []func()
		pause  time.Duration
		target float64
	}{{"a small read", reads, 0, 1.1}, {"a list of /etc", lists, 0, 1.1}, {"an edit after a pause", edits, 300 * time.Millisecond, 2.2}} {
		t := medians(10, 2, c.pause, c.calls...)
		near, far := t[0], t[1]
		show(c.what+" on a 40 ms link", ms(far), "ms")
		show("  on loopback", ms(near), "ms")
		atMost(b, "  the difference", ratio(far-near, roundTrip), "round trips", c.target)
	}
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
