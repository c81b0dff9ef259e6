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

// fleet is n hosts on 40 ms links. Each has its own port and connection, and one
// sshd answers for all.
func fleet(b *testing.B, n int) (hosts []*testbed.Host, registry string) {
	sshd := testbed.OpenSSH(b, "MaxStartups 1000")
	var body strings.Builder
	for i := 1; i <= n; i++ {
		hosts = append(hosts, distant(b, sshd))
		fmt.Fprintf(&body, "servers: \"web-%d\": %s\n", i, hosts[i-1].Entry(""))
	}
	return hosts, testbed.Registry(b, body.String())
}

func first(n int) args { return args{"server": fmt.Sprintf("web-{1..%d}", n), "command": "uname -r"} }

func BenchmarkFiftyHosts(b *testing.B) {
	program := testagent.Build(b)
	hosts, registry := fleet(b, 50)
	var cold, warm, bare []func(string)
	for _, host := range hosts {
		cold, warm = append(cold, openSSH(b, host)), append(warm, controlMaster(b, host))
		bare = append(bare, func(command string) { bareClient(b, host)(command) })
	}

	agent := spawn(b, program, registry)
	call := succeeds(b, agent, "inspect", first(50))
	call() // also records the host keys, which ssh has already
	t := medians(11, 1, 200*time.Millisecond, call, everywhere(warm, "uname -r"))
	show("50 warm hosts", ms(t[0]), "ms")
	show("  parallel ssh with ControlMaster", ms(t[1]), "ms")
	atLeast(b, "  speed beside it", ratio(t[1], t[0]), "x", 2)
	extra := len(agent.Call("inspect", first(50)).Text) - len(agent.Call("inspect", first(1)).Text)
	atMost(b, "50 identical answers, beyond one", float64(extra), "bytes", 1000)
	must(b, agent.Close())

	var own, theirs, least []time.Duration
	for range 5 {
		time.Sleep(time.Second) // the last round's sessions are still ending
		own = append(own, timed(func() {
			agent = testagent.Spawn(b, program, registry, agent.StateDir)
			succeeds(b, agent, "inspect", first(50))()
		}))
		must(b, agent.Close())
		time.Sleep(time.Second)
		theirs = append(theirs, timed(everywhere(cold, "uname -r")))
		time.Sleep(time.Second)
		least = append(least, timed(everywhere(bare, "bash -lc 'uname -r'")))
	}
	show("50 cold hosts, from the start of postern", ms(median(own)), "ms")
	show("  bare Go client, already started, with an unconfined login shell", ms(median(least)), "ms")
	show("  parallel cold ssh", ms(median(theirs)), "ms")
	atLeast(b, "  speed beside it", ratio(median(theirs), median(own)), "x", 3)
}

func BenchmarkFiveHundredHosts(b *testing.B) {
	program := testagent.Build(b)
	_, registry := fleet(b, 500)
	agent := spawn(b, program, registry)
	show("500 cold hosts, recording their keys", timed(succeeds(b, agent, "inspect", first(500))).Seconds(), "s")
	t := medians(5, 1, time.Second, succeeds(b, agent, "inspect", first(125)), succeeds(b, agent, "inspect", first(500)))
	show("125 warm hosts", ms(t[0]), "ms")
	show("500 warm hosts", ms(t[1]), "ms")
	atMost(b, "  time per host, beside 125 hosts", ratio(t[1], 4*t[0]), "x", 1.25)
	atMost(b, "  peak memory", peakMB(b, agent.PID), "MB", 300)
}
