package engine_test

import (
	"fmt"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

const otherToken = "token-of-another-caller-of-the-gateway"

// twoReplicas share a state folder, which gives them the same store code as PostgreSQL would.
func twoReplicas(t *testing.T, fields string) (host *testbed.Host, first, second *testagent.Gateway, running func() int) {
	t.Helper()
	host = testbed.Sim(t)
	options := engine.Options{StateDir: t.TempDir(), Registry: testbed.Registry(t, shortCalls+fmt.Sprintf(`
		servers: {box: %s, spare: %[1]s}
		gateway: tokens: other: token: command: ["echo", %q]
		roles: all: {users: ["token", "token:other"], tools: ["*"], servers: ["*"], effect: "change"}`, host.Entry(fields), otherToken))}
	store, err := audit.Open(options.StateDir, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return host, testagent.StartGateway(t, options), testagent.StartGateway(t, options), func() int {
		jobs, err := store.RunningJobs(time.Now())
		if err != nil {
			t.Fatal(err)
		}
		return len(jobs)
	}
}

func connect(gateway *testagent.Gateway) *testagent.Agent {
	return gateway.Connect(testagent.Token, testagent.NewRevision)
}

func TestAJobIsFollowedThroughAnotherReplica(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{"in the replica": gated, "on the host": "touch made; " + gated} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host, first, second, running := twoReplicas(t, dev)
			job, agent := connect(first).One("exec", args{"server": "box", "command": command}), connect(second)
			if job.Status != result.Running || running() != 1 {
				t.Fatalf("got %+v, and %d running", job, running())
			}
			mentions(t, agent.Call("job", args{"server": "box"}).Text, job.Job+"  running")
			stranger := second.Connect(otherToken, testagent.NewRevision)
			mentions(t, stranger.Call("job", args{"server": "box"}).Text, "no jobs")
			mentions(t, stranger.Call("job", args{"action": "stop", "server": "box", "id": job.Job}).Text, "no job has this id")

			release(t, host)
			rest := finish(agent, job)
			if job.Stdout+rest.Stdout != "early\nlate\n" || rest.Stderr != "warning\n" || rest.ExitCode != 3 || running() != 0 {
				t.Errorf("got %+v, then %+v, and %d running", job, rest, running())
			}
			mentions(t, agent.Call("job", args{"server": "box"}).Text, job.Job+"  exit 3")
		})
	}
}

func TestATaskIsStoppedThroughAnotherReplicaOrByItsOwnsShutdown(t *testing.T) {
	t.Parallel()
	_, first, second, running := twoReplicas(t, "")
	jobs, agent := connect(first).JSON("inspect", args{"server": "*", "command": "seq 20000; " + gated}).Results, connect(second)
	var stopped result.Entry
	testagent.Eventually(t, "the other replica has acted", func() bool {
		stopped = agent.One("job", args{"action": "stop", "server": "box", "id": jobs[0].Job})
		return stopped.Status != result.Running
	})
	mentions(t, fmt.Sprint(stopped.Status, stopped.Reasons, stopped.Stdout), "ok[", "the job was stopped", "76132 bytes of earlier output", "20000\nearly\n")
	if err := first.Stop(); err != nil || running() != 0 {
		t.Fatalf("%v, and %d running", err, running())
	}
	mentions(t, agent.Call("job", args{"server": "spare", "id": jobs[0].Job}).Text, "was shut down")
}
