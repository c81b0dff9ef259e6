package engine_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

// fleet makes web-1 to web-n, all on one host, where $N tells them apart.
func fleet(t *testing.T, n int, fields, more string) (*testbed.Host, *testagent.Agent) {
	t.Helper()
	host := testbed.Sim(t)
	for i := 1; i <= n; i++ {
		more += fmt.Sprintf("\nservers: \"web-%d\": %s", i, host.Entry(fmt.Sprintf(`tags: ["web"], env: n: "%d", %s`, i, fields)))
	}
	return host, testagent.Start(t, testbed.Registry(t, more))
}

// muteHost accepts connections and says nothing.
func muteHost(t *testing.T) (*testbed.Host, net.Listener) {
	t.Helper()
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { silent.Close() })
	mute := testbed.Sim(t)
	mute.Port = silent.Addr().(*net.TCPAddr).Port
	return mute, silent
}

func summary(envelope result.Envelope) (lines []string) {
	for _, entry := range envelope.Results {
		lines = append(lines, string(entry.Status)+" "+result.Ranges(entry.Servers))
	}
	return lines
}

func TestRollingChanges(t *testing.T) {
	t.Parallel()
	const failOnTwo = `echo $n >>ran; test $n != 2`
	for name, c := range map[string]struct {
		fields string
		args   args
		want   []string
		ran    int
	}{
		"prod goes one at a time": {prod, args{}, []string{"failed web-2", "skipped web-{3..6}", "ok web-1"}, 2},
		"a batch runs whole":      {prod, args{"batch": 3}, []string{"failed web-2", "skipped web-{4..6}", "ok web-1,web-3"}, 3},
		"failures are tolerated":  {prod, args{"max_failures": 2}, []string{"failed web-2", "ok web-1,web-{3..6}"}, 6},
		"dev goes all at once":    {dev, args{}, []string{"failed web-2", "ok web-1,web-{3..6}"}, 6},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host, agent := fleet(t, 6, c.fields, "")
			c.args["tags"], c.args["command"] = "web", failOnTwo
			got := summary(agent.JSON("exec", c.args))
			ran, _ := os.ReadFile(filepath.Join(host.Sim.Home, "ran"))
			if !slices.Equal(got, c.want) || len(strings.Fields(string(ran))) != c.ran {
				t.Errorf("got %q after running on %q; want %q", got, ran, c.want)
			}
		})
	}
}

// logIn comes before a test of turns, since a slow login would lend its turn to the next server.
func logIn(agent *testagent.Agent) { agent.Call("inspect", args{"server": "*", "command": "true"}) }

func TestConcurrencyIsBoundedAndASlowHostHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	// web-1 keeps one of the two slots until the other five have passed through the second, alone.
	_, agent := fleet(t, 6, dev, "limits: concurrency: 2")
	logIn(agent)
	got := summary(agent.JSON("exec", args{"server": "web-*", "timeout": 20, "command": `
		if test $n = 1; then until test -e done-6; do sleep 0.02; done; exit; fi
		mkdir slot && sleep 0.05 && rmdir slot && touch done-$n`}))
	if want := []string{"ok web-{1..6}"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachServerHasItsOwnVerdictAndFate(t *testing.T) {
	t.Parallel()
	mute, silent := muteHost(t)
	_, agent := fleet(t, 3, "", fmt.Sprintf("limits: connectSeconds: 40\nservers: {mute: %s, strict: %s}",
		mute.Entry(""), mute.Entry(`policy: "restricted"`)))

	_, wait := agent.Begin("inspect", args{"server": "*", "command": "echo same"})
	testagent.Eventually(t, "the live servers are done", func() bool { return slices.Contains(agent.Progress(), "3 of 4 servers done") })
	silent.Close()
	reply := wait()
	mentions(t, reply.Text, "status=unreachable", "status=denied", "on web-{1..3} (3 servers)\nstdout:\nsame")
	if reply.IsError || !strings.HasPrefix(reply.Text, "status=unreachable") {
		t.Errorf("isError %v:\n%s", reply.IsError, reply.Text)
	}
}

func TestACallIsCappedAtMaxHosts(t *testing.T) {
	t.Parallel()
	host, agent := fleet(t, 4, "", "limits: maxHosts: 3")
	mentions(t, agent.Call("inspect", args{"tags": []string{"web"}, "command": "true"}).Text, "error:", "maxHosts")
	if n := host.Sim.Connections(); n != 0 {
		t.Errorf("%d connections, want none", n)
	}
}

func TestDeadHostsHoldUpNoOthersAndAreShownOnce(t *testing.T) {
	t.Parallel()
	mute, silent := muteHost(t)
	more := "limits: {concurrency: 2, connectSeconds: 40}"
	for i := 1; i <= 4; i++ {
		more += fmt.Sprintf("\nservers: \"dead-%d\": %s", i, mute.Entry(dev))
	}
	host, agent := fleet(t, 2, dev, more)

	_, wait := agent.Begin("exec", args{"server": "*", "command": "touch ran-$n", "timeout": 35})
	testagent.Eventually(t, "the live servers run while the dead ones are still being dialled", func() bool {
		ran, _ := filepath.Glob(filepath.Join(host.Sim.Home, "ran-*"))
		return len(ran) == 2
	})
	silent.Close()
	mentions(t, wait().Text, "on web-1,web-2 (2 servers)")
	mentions(t, agent.Call("inspect", args{"server": "*", "command": "true"}).Text, "on dead-{1..4} (4 servers)", "that is for dead-1;")
}

func TestACancellationStartsNoQueuedServer(t *testing.T) {
	t.Parallel()
	host, agent := fleet(t, 3, dev, "limits: concurrency: 1")
	logIn(agent)
	ran := func() string {
		text, _ := os.ReadFile(filepath.Join(host.Sim.Home, "ran"))
		return string(text)
	}
	id, wait := agent.Begin("exec", args{"server": "*", "command": "echo $n >>ran; sleep 600"})
	testagent.Eventually(t, "the first server starts", func() bool { return ran() != "" })
	agent.Notify("notifications/cancelled", args{"requestId": id})
	if mentions(t, wait().Text, "status=skipped on web-2,web-3"); ran() != "1\n" {
		t.Errorf("it ran on %q", ran())
	}
}

func TestWaitingForAJobTakesNoTurns(t *testing.T) {
	t.Parallel()
	host, agent := fleet(t, 3, dev, waitingCalls+"limits: {concurrency: 1, maxHosts: 3}\nservers: other: "+testbed.Sim(t).Entry(""))
	id := agent.One("exec", args{"server": "web-*", "command": "until test -e go -o ! -d ~; do sleep 0.05; done", "detach": true}).Job
	defer release(t, host)
	if got, want := summary(agent.JSON("job", args{"id": id})), []string{"running web-{1..3}"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	mentions(t, agent.Call("job", args{"id": id, "server": []string{"other"}}).Text, "not here, but on web-{1..3}")
	mentions(t, agent.Call("job", nil).Text, "give server or tags")
}
