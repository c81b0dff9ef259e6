//go:build real

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func serve(b *testing.B, host *testbed.Host) *testagent.Agent {
	return spawn(b, testagent.Build(b), testbed.Registry(b, "servers: box: "+host.Entry(dev)))
}

func distant(b *testing.B, host *testbed.Host) *testbed.Host {
	return host.Via(testbed.NewRelay(b, host.Port, roundTrip))
}

// beside times one command through postern, the bare client and ControlMaster.
func beside(b *testing.B, host *testbed.Host, tool, command string, rounds, burst int, pause time.Duration) (own, bare time.Duration) {
	call := succeeds(b, serve(b, host), tool, args{"command": command})
	client, master := bareClient(b, host), controlMaster(b, host)
	call()
	t := medians(rounds, burst, pause, call, func() { client(command) }, func() { master(command) })
	show(fmt.Sprintf("%s `%s`", tool, command), ms(t[0]), "ms")
	show("  bare Go client", ms(t[1]), "ms")
	show("  ssh with ControlMaster", ms(t[2]), "ms")
	return t[0], t[1]
}

func keepalive(b *testing.B, host *testbed.Host) func() {
	client := dial(b, host)
	return func() {
		_, _, err := client.SendRequest("keepalive@openssh.com", true, nil)
		must(b, err)
	}
}

func BenchmarkTheLinkItself(b *testing.B) {
	t := medians(1, 21, 0, keepalive(b, distant(b, testbed.OpenSSH(b))))
	show("an SSH keepalive on the 40 ms link", ms(t[0]), "ms")
}

func BenchmarkReadsOnA40msLink(b *testing.B) {
	own, bare := beside(b, distant(b, testbed.OpenSSH(b)), "inspect", "uname -r", 3, 15, 0)
	show("  speed beside the bare client", ratio(bare, own), "x")
	atMost(b, "  reads back to back", ratio(own, roundTrip), "round trips", 1.1)
}

func BenchmarkChangesOnA40msLink(b *testing.B) {
	const pause = 300 * time.Millisecond
	host := distant(b, testbed.OpenSSH(b))
	own, bare := beside(b, host, "exec", "touch stamp", 2, 8, pause)
	show("  speed beside the bare client", ratio(bare, own), "x")
	atMost(b, "  changes 300 ms apart", ratio(own, roundTrip), "round trips", 1.1)

	builtin := succeeds(b, serve(b, host), "exec", args{"command": "echo >stamp"})
	builtin()
	t := medians(2, 8, pause, builtin, keepalive(b, host))
	show("  a change that starts no program", ms(t[0]), "ms")
	show("  an SSH keepalive after the same pause", ms(t[1]), "ms")
}

func BenchmarkReadsOnLoopback(b *testing.B) {
	host := testbed.OpenSSH(b)
	own, bare := beside(b, host, "inspect", "uname -r", 10, 50, 0)
	atLeast(b, "  speed beside the bare client", ratio(bare, own), "x", 1.5)
	own, bare = beside(b, host, "inspect", "grep -v nologin /etc/passwd | cut -d: -f1 | sort", 5, 50, 0)
	show("  speed beside the bare client", ratio(bare, own), "x")
}

func BenchmarkAGigabyteOfOutput(b *testing.B) {
	const command = "yes 'a line of output, as from a log' | head -c 1000000000"
	host := testbed.OpenSSH(b)
	agent := serve(b, host)
	took := timed(func() {
		if text := agent.Call("inspect", args{"command": command}).Text; !strings.Contains(text, "of 1000000000 bytes") {
			b.Fatalf("%.1000s", text)
		}
	})
	show("1 GB of output", took.Seconds(), "s")
	atMost(b, "  peak memory", peakMB(b, agent.PID), "MB", 100)
}

func BenchmarkExit(b *testing.B) {
	agent := serve(b, distant(b, testbed.OpenSSH(b)))
	agent.Begin("inspect", args{"command": "echo started; sleep 600"})
	testagent.Eventually(b, "the command starts", func() bool { return len(agent.Progress()) > 0 })
	atMost(b, "exit after stdin closes, with a command running", timed(func() { must(b, agent.Close()) }).Seconds(), "s", 2)
}
