//go:build real

package remote

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"postern/engine/gate"
	"postern/engine/testbed"
)

func TestRealASilentReadEndsWithItsConnection(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	relay := testbed.NewRelay(t, host.Port, 0)
	b := newBox(t, host.Via(relay).As("sudoer"), "")
	running := func(args string) int { return strings.Count(host.Root(t, "ps -e -o args="), args+"\n") }
	host.Root(t, "mkfifo -m 644 /tmp/fifo")
	var calls []*call
	for i, c := range []gate.Command{{Script: "cat /tmp/fifo"}, {Script: "set -u; cat /tmp/fifo"}, {Script: "cat /tmp/fifo; true", Sudo: true}} {
		calls = append(calls, b.start(b.permit(c)))
		eventually(t, fmt.Sprint(i+1, " tethers are watching"), func() bool { return running("sleep 1") == i+1 })
	}
	if n := running("cat /tmp/fifo"); n != len(calls) {
		t.Fatalf("%d reads are running", n)
	}
	relay.Cut()
	for _, c := range calls {
		if got := c.wait(); got.State != Lost {
			t.Errorf("%+v", got)
		}
	}
	eventually(t, "the reads and their tethers have gone", func() bool { return running("cat /tmp/fifo")+running("sleep 1") == 0 })
}

func TestRealAReadThatWaitsEndsWithAConnectionThatGoesAtOnce(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	relay := testbed.NewRelay(t, host.Port, 0)
	b := newBox(t, host.Via(relay), "")
	for _, script := range []string{"sleep 612", "tail -f /etc/hosts"} {
		c := b.start(b.permit(gate.Command{Script: "echo ready; " + script})).until("ready")
		relay.Cut()
		c.wait()
		eventually(t, script+" has gone", func() bool { return host.Root(t, "ps -u tester -o args= || :") == "" })
	}
}

func TestRealATimeoutStartsWithTheCommand(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.OpenSSH(t, "MaxSessions 1"), "")
	b.wantOf("true", "")
	first := b.start(b.permit(gate.Command{Script: "echo ready; sleep 3"})).until("ready")
	job := NewJob(NewJobID(), "")
	job.Timeout = 5500 * time.Millisecond
	if got := b.startJob(b.permit(gate.Command{Script: "sleep 3; echo whole"}), job).wait(); got.State != Exited || got.stdout != "whole\n" {
		t.Errorf("%+v", got)
	}
	first.wait()
}
