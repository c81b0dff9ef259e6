package engine_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

const (
	shortCalls = "limits: callSeconds: 3\n"
	// waitingCalls leave a wait for a job two seconds to get its answer back.
	waitingCalls = "limits: callSeconds: 6\n"
	// gated prints a line, waits for the file "go", and prints another.
	gated = "echo early; until test -e go -o ! -d ~; do sleep 0.05; done; echo late; echo warning >&2; exit 3"
)

func release(t *testing.T, host *testbed.Host) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(host.Sim.Home, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

// finish waits for a job, and returns its last result with all the output since the cursor.
func finish(agent *testagent.Agent, job result.Entry) result.Entry {
	var stdout, stderr string
	for job.Status == result.Running {
		job = agent.One("job", args{"id": job.Job, "cursor": job.Cursor})
		stdout, stderr = stdout+job.Stdout, stderr+job.Stderr
	}
	job.Stdout, job.Stderr = stdout, stderr
	return job
}

func TestACommandThatOutlastsItsCallGoesOnAsAJob(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ fields, command string }{
		"a read on a read-only host": {"", gated},
		"a change":                   {dev, "touch made; " + gated},
		"on a restricted host":       {`policy: "restricted", allow: ["bash gated.sh"]`, "bash gated.sh"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := testbed.Sim(t)
			if err := os.WriteFile(filepath.Join(host.Sim.Home, "gated.sh"), []byte(gated), 0o600); err != nil {
				t.Fatal(err)
			}
			agent := testagent.Start(t, testbed.Registry(t, waitingCalls+"servers: box: "+host.Entry(c.fields)))
			first := agent.One("exec", args{"command": c.command})
			if first.Status != result.Running || first.Job == "" {
				t.Fatalf("got %+v", first)
			}
			mentions(t, agent.Call("job", nil).Text, first.Job+"  running")
			mentions(t, agent.Call("job", args{"id": first.Job, "timeout": 300}).Text, "status=running", "rather than 5m0s", `job({"action":"wait"`)

			release(t, host)
			rest := finish(agent, first)
			if first.Stdout+rest.Stdout != "early\nlate\n" || rest.Stderr != "warning\n" || rest.ExitCode != 3 {
				t.Errorf("got %+v, then %+v", first, rest)
			}
			if again := agent.One("job", args{"action": "poll", "id": first.Job, "grep": "^l"}); again.Stdout != "late\n" || again.ExitCode != 3 {
				t.Errorf("from the start, filtered: %+v", again)
			}
		})
	}
}

func TestADetachedJobOutlivesPostern(t *testing.T) {
	t.Parallel()
	host, other := testbed.Sim(t), testbed.Sim(t)
	registry := testbed.Registry(t, fmt.Sprintf("servers: {box: %s, other: %s}", host.Entry(dev), other.Entry("")))
	agent := testagent.Start(t, registry)
	job := agent.One("exec", args{"server": "box", "command": "echo once >>ran; " + gated, "detach": true})
	if err := agent.Close(); err != nil || job.Status != result.Running {
		t.Fatalf("%v, %+v", err, job)
	}

	agent = testagent.Start(t, registry)
	mentions(t, agent.Call("job", args{"action": "list", "json": true}).Text, `"id":"`+job.Job+`","state":"running"`)
	release(t, host)
	job.Cursor = ""
	got := finish(agent, job)
	if ran, _ := os.ReadFile(filepath.Join(host.Sim.Home, "ran")); got.Stdout != "early\nlate\n" || got.ExitCode != 3 || string(ran) != "once\n" {
		t.Errorf("got %+v after running %q", got, ran)
	}
	if reply := agent.Call("job", args{"id": "jnosuchjob"}); !reply.IsError || !strings.Contains(reply.Text, "no job has this id") {
		t.Errorf("got %+v", reply)
	}
}

func TestJobsEndByStopOrTimeout(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ fields, command string }{
		"a read":   {"", "sleep 600"},
		"a change": {dev, "touch made; sleep 600"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agent := testagent.Start(t, testbed.Registry(t, shortCalls+"servers: box: "+testbed.Sim(t).Entry(c.fields)))
			timed := agent.One("exec", args{"command": c.command, "timeout": 5})
			job := agent.One("exec", args{"command": c.command})
			agent.One("job", args{"action": "stop", "id": job.Job})
			for rule, job := range map[string]result.Entry{"timeout": timed, "stopped": job} {
				if got := finish(agent, job); got.Status != result.TimedOut || got.Reasons[0].Rule != rule {
					t.Errorf("want %s, got %+v", rule, got)
				}
			}
		})
	}
}

func TestStoppingAHostsJobIsAChange(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	agent := testagent.Start(t, testbed.Registry(t, fmt.Sprintf("servers: {box: %s, ro: %s}", host.Entry(dev), host.Entry(""))))
	job := agent.One("exec", args{"server": "box", "command": "touch made; " + gated, "detach": true})
	if got := agent.One("job", args{"server": "ro", "action": "stop", "id": job.Job}); got.Status != result.Denied {
		t.Errorf("got %+v", got)
	}
	if got := agent.One("job", args{"action": "stop", "id": job.Job}); got.Status != result.OK {
		t.Errorf("got %+v", got)
	}
}

func TestARollingChangeNeverOverlaps(t *testing.T) {
	t.Parallel()
	host, agent := fleet(t, 3, prod, shortCalls)
	mentions(t, agent.Call("exec", args{"tags": "web", "command": "touch made", "detach": true}).Text, "error:", "set batch to 3")
	envelope := agent.JSON("exec", args{"tags": "web", "command": "touch made; " + gated})
	if got := strings.Join(summary(envelope), "; "); got != "running web-1; skipped web-2,web-3" {
		t.Errorf("got %s", got)
	}
	release(t, host)
	finish(agent, envelope.Results[0])
}

func TestAChangeThatStartsAfterItsCallKeepsItsLastWord(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	relay := testbed.NewRelay(t, host.Port, 600*time.Millisecond) // logging in takes several round trips
	agent := testagent.Start(t, testbed.Registry(t, "limits: {callSeconds: 2, connectSeconds: 60}\nservers: box: "+host.Via(relay).Entry(dev)))
	first := agent.One("exec", args{"command": "touch made; printf 'last word'"})
	if last := finish(agent, first); first.Status != result.Running || last.Status != result.OK || first.Stdout+last.Stdout != "last word" {
		t.Errorf("got %+v, then %+v", first, last)
	}
}

func TestAChangeThatStartsAfterItsCallIsFollowedOnItsHost(t *testing.T) {
	t.Parallel()
	for _, then := range []string{"detached", "cut", "stopped"} {
		t.Run(then, func(t *testing.T) {
			t.Parallel()
			host := testbed.Sim(t)
			relay := testbed.NewRelay(t, host.Port, 600*time.Millisecond)
			agent := testagent.Start(t, testbed.Registry(t, "limits: {callSeconds: 2, connectSeconds: 60}\nservers: box: "+host.Via(relay).Entry(dev)))
			job := agent.One("exec", args{"command": "touch made; " + gated, "detach": then != "cut"})
			relay.Delay(0)
			poll := func(action string) result.Entry { return agent.One("job", args{"action": action, "id": job.Job}) }
			testagent.Eventually(t, "it has printed", func() bool { return poll("poll").Stdout == "early\n" })
			switch then {
			case "stopped":
				testagent.Eventually(t, "it is stopped", func() bool { return poll("stop").Status == result.OK })
				return
			case "cut":
				relay.Cut()
			}
			release(t, host)
			testagent.Eventually(t, "its end is seen", func() bool {
				got := poll("wait")
				return got.ExitCode == 3 && got.Stdout == "early\nlate\n"
			})
		})
	}
}

func TestACursorPastTheEndIsSaidToBe(t *testing.T) {
	t.Parallel()
	const digits = "until test -e go -o ! -d ~; do sleep 0.05; done; echo 0123456789"
	for _, command := range []string{digits, "touch made; " + digits} {
		host := testbed.Sim(t)
		agent := testagent.Start(t, testbed.Registry(t, shortCalls+"servers: box: "+host.Entry(dev)))
		job := agent.One("exec", args{"command": command})
		release(t, host)
		finish(agent, job)
		for cursor, want := range map[string]string{"8.0": "89\n", "11.0": "", "12.0": "past", "30.0": "past", "11.1": "past", "150.0": "past", "99999.0": "past"} {
			got := agent.One("job", args{"id": job.Job, "cursor": cursor})
			if len(got.Reasons) > 0 && got.Reasons[0].Rule == "bad-cursor" {
				got.Stdout += "past"
			}
			if got.Status != result.OK || got.Stdout != want {
				t.Errorf("%s, from %s: want %q, got %+v", command, cursor, want, got)
			}
		}
	}
}
