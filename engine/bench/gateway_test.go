//go:build real

package bench

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

var (
	overHTTP = flag.String("http", "", "call the tools through a gateway, as a client of this protocol `revision`")
	loadTime = flag.Duration("load", time.Minute, "how long the 100 callers keep calling")
)

// spawn starts postern for one client, on stdio or as the -http flag says.
func spawn(b *testing.B, program, registry string) *testagent.Agent {
	if *overHTTP == "" {
		return testagent.Spawn(b, program, registry, b.TempDir())
	}
	return testagent.SpawnGateway(b, program, registry, b.TempDir()).Connect(testagent.Token, *overHTTP)
}

// signedInGateway lets anyone of the group ops do anything on the host, and returns a way to get such a token.
func signedInGateway(b *testing.B, program string, host *testbed.Host) (*testagent.Gateway, func(user string) string) {
	provider := testbed.OIDC(b)
	registry := testbed.Registry(b, "servers: box: "+host.Entry(dev)+"\n"+provider.Registry("https://ops.example.test")+
		`roles: ops: {groups: ["ops"], tools: ["*"], servers: ["*"], effect: "change"}`)
	return testagent.SpawnGateway(b, program, registry, b.TempDir()), func(user string) string {
		return provider.Token(b, testbed.Grant{User: user, Groups: []string{"ops"}})
	}
}

func BenchmarkHTTPBesideStdio(b *testing.B) {
	host, program := testbed.OpenSSH(b), testagent.Build(b)
	gateway, signIn := signedInGateway(b, program, host)
	revisions := []string{testagent.NewRevision, testagent.OldRevision}
	agents := []*testagent.Agent{testagent.Spawn(b, program, testbed.Registry(b, "servers: box: "+host.Entry(dev)), b.TempDir())}
	for _, revision := range revisions {
		agents = append(agents, gateway.Connect(signIn("deployer"), revision))
	}
	for _, tool := range []string{"inspect", "exec"} {
		var calls []func()
		for i, agent := range agents {
			calls = append(calls, succeeds(b, agent, tool, args{"command": "uname -r"}))
			calls[i]()
		}
		t := medians(20, 50, 0, calls...)
		show(tool+" `uname -r` on stdio", ms(t[0]), "ms")
		for i, revision := range revisions {
			atMost(b, "  added by HTTP and an OIDC token, revision "+revision, ms(t[i+1]-t[0]), "ms", 1)
		}
		for i, transport := range append([]string{"stdio"}, revisions...) {
			const times = 300
			before := timeOnCPU(agents[i].PID)
			medians(1, times, 0, calls[i])
			show("  postern's CPU time for a call, "+transport, ms(timeOnCPU(agents[i].PID)-before)/times, "ms")
		}
	}
}

// timeOnCPU is that of all of a process's threads, which a busy machine changes far less than it does a call's time.
func timeOnCPU(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, thread := range threads {
		var ran time.Duration
		text, _ := os.ReadFile(thread) // it may have ended
		_, _ = fmt.Sscan(string(text), &ran)
		total += ran
	}
	return total
}

func BenchmarkAHundredCallers(b *testing.B) {
	const callers = 100
	for _, users := range []int{callers, 1} {
		gateway, signIn := signedInGateway(b, testagent.Build(b), testbed.OpenSSH(b))
		var tokens []string
		for i := range users {
			tokens = append(tokens, signIn(fmt.Sprint("user-", i)))
		}
		var agents []*testagent.Agent
		for i := range callers {
			agents = append(agents, gateway.Connect(tokens[i%users], []string{testagent.NewRevision, testagent.OldRevision, testagent.LegacySSE}[i%3]))
		}
		times, failures := make([][]time.Duration, callers), make([][]string, callers)
		var busy sync.WaitGroup
		started := time.Now()
		for i, agent := range agents {
			busy.Go(func() { times[i], failures[i] = keepCalling(agent, i, started.Add(*loadTime)) })
		}
		busy.Wait()
		all, failed := slices.Concat(times...), slices.Concat(failures...)
		show(fmt.Sprintf("%d callers with %d tokens, for %s", callers, users, *loadTime), float64(len(all))/time.Since(started).Seconds(), "calls/s")
		show("  median call", ms(median(all)), "ms")
		show("  slowest call", ms(slices.Max(all)), "ms")
		show("  peak memory", peakMB(b, gateway.PID), "MB")
		atMost(b, "  errors", float64(len(failed)), "", 0)
		if len(failed) > 0 {
			b.Logf("the first: %.2000s", failed[0])
		}
		must(b, gateway.Stop())
	}
}

// keepCalling makes calls with no pause, one in ten a change, and checks that each gets its own output.
func keepCalling(agent *testagent.Agent, caller int, until time.Time) (times []time.Duration, failures []string) {
	for n := 0; time.Now().Before(until); n++ {
		mark := fmt.Sprintf("call-%d-%d.", caller, n)
		tool, command := "inspect", "echo "+mark
		if n%10 == 9 {
			tool, command = "exec", "touch stamp; "+command
		}
		var response testagent.Response
		times = append(times, timed(func() {
			response = agent.Request("tools/call", args{"name": tool, "arguments": args{"command": command}})
		}))
		if text := string(response.Result); !strings.Contains(text, `"text":"exit=0`) || !strings.Contains(text, mark) {
			failures = append(failures, fmt.Sprintf("%s %+v", text, response.Error))
		}
	}
	return times, failures
}
