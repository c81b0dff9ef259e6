package engine_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

func awaitOpen(t *testing.T, host *testbed.Host, want int) {
	t.Helper()
	testagent.Eventually(t, "the connections have closed", func() bool { return host.Sim.Open() == want })
}

func TestConnectionsEndWithTheSessionAndJobsDoNot(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		gateway string
		token   time.Duration
	}{
		"token": {"{}", 3 * time.Second}, "length": {"sessionSeconds: 2", time.Hour}, "idleness": {"idleSeconds: 1", time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			host := testbed.Sim(t)
			m := newTeam(t, "gateway: "+c.gateway+"\nservers: box: "+host.Entry(dev)+"\n"+everything)
			if err := m.Prepare(); err != nil {
				t.Fatal(err)
			}
			user := person("ann", "ops")
			user.Expires = time.Now().Add(c.token)
			job := m.as(user).expect(result.Running, "exec", args{"command": "touch made; " + gated, "detach": true}).Job
			awaitOpen(t, host, 0)
			release(t, host)
			if got := m.as(person("ann", "ops")).expect(result.Failed, "job", args{"id": job}); got.Stdout != "early\nlate\n" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAnEndlessReadDoesNotKeepASessionsConnection(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	m := newTeam(t, "limits: callSeconds: 1\ngateway: sessionSeconds: 2\nservers: box: "+host.Entry(dev)+"\n"+everything)
	ann := m.as(person("ann", "ops"))
	job := ann.expect(result.Running, "inspect", args{"command": gated, "timeout": 86400}).Job
	mentions(t, m.as(person("eve", "ops")).text("job", args{"action": "stop", "id": job}), "no job has this id")
	awaitOpen(t, host, 0)
	ann.expect(result.TimedOut, "job", args{"id": job}, "session-ended")
}

func TestSessionsAreBounded(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	m := newTeam(t, "gateway: limits: sessions: 1\nservers: box: "+host.Entry(dev)+"\n"+everything)
	ann, bob := m.as(person("ann", "ops")), m.as(person("bob", "ops"))
	ann.expect(result.OK, "inspect", args{"command": "true"})
	done := make(chan result.Entry)
	go func() { done <- bob.one("exec", args{"command": "touch made; " + gated}) }()
	testagent.Eventually(t, "bob is at work", func() bool { return exists(host, "made") })
	awaitOpen(t, host, 1)
	mentions(t, ann.text("inspect", args{"command": "true"}), "gateway.limits.sessions")
	release(t, host)
	if got := <-done; got.ExitCode != 3 {
		t.Errorf("got %+v", got)
	}
	ann.expect(result.OK, "inspect", args{"command": "true"})
}

func TestOneCallersChangeRenewsAnothersShells(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "servers: box: "+testbed.Sim(t).Entry(dev)+"\n"+everything)
	ann := m.as(person("ann", "ops"))
	for range 2 {
		ann.expect(result.Failed, "inspect", args{"command": "printenv STAGE"})
	}
	m.as(person("bob", "ops")).expect(result.OK, "exec", args{"command": "echo export STAGE=two >> ~/.bash_profile"})
	ann.expect(result.OK, "inspect", args{"command": "printenv STAGE"})
}

func TestLockingAUserStopsTheirCallsInEveryProcess(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	m := newTeam(t, "servers: box: "+host.Entry(dev)+"\n"+everything+`roles: guard: {groups: ["guard"], servers: ["*"], lock: true}`)
	ann, bob, guard := m.as(person("ann", "ops")), m.as(person("bob", "ops")), m.replica().as(person("gus", "guard"))

	var calls sync.WaitGroup
	reading := make(chan struct{}, 100)
	watcher := ann
	watcher.client.Progress = func(string) { reading <- struct{}{} }
	for caller, command := range map[*member]string{&watcher: gated, &ann: "touch made; " + gated} {
		calls.Go(func() { caller.expect(result.TimedOut, "exec", args{"command": command}, "locked") }) // so confirmed gone
	}
	<-reading
	testagent.Eventually(t, "the change runs", func() bool { return exists(host, "made") })
	lock, err := guard.Lock(t.Context(), audit.Lock{User: "ANN", Reason: "stolen laptop"})
	if err != nil {
		t.Fatal(err)
	}
	mentions(t, ann.text("servers", nil), "locked your access", "stolen laptop")
	calls.Wait()
	awaitOpen(t, host, 0)
	renamed := person("ann", "ops")
	renamed.Name = "anne"
	if _, err := m.For(renamed); !errors.Is(err, engine.ErrLocked) {
		t.Errorf("under a new name: %v", err)
	}
	bob.expect(result.OK, "exec", args{"command": "touch bobs"})

	if err := guard.Unlock(t.Context(), lock.ID); err != nil {
		t.Fatal(err)
	}
	ann.expect(result.OK, "inspect", args{"command": "true"})
}
