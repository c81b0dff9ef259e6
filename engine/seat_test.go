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
			user := person("deployer", "ops")
			user.Expires = time.Now().Add(c.token)
			job := m.as(user).expect(result.Running, "exec", args{"command": "touch made; " + gated, "detach": true}).Job
			awaitOpen(t, host, 0)
			release(t, host)
			if got := m.as(person("deployer", "ops")).expect(result.Failed, "job", args{"id": job}); got.Stdout != "early\nlate\n" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAnEndlessReadDoesNotKeepASessionsConnection(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	m := newTeam(t, shortCalls+"gateway: sessionSeconds: 5\nservers: box: "+host.Entry(dev)+"\n"+everything)
	deployer := m.as(person("deployer", "ops"))
	job := deployer.expect(result.Running, "inspect", args{"command": gated, "timeout": 86400}).Job
	mentions(t, m.as(person("outsider", "ops")).text("job", args{"action": "stop", "id": job}), "no job has this id")
	awaitOpen(t, host, 0)
	deployer.expect(result.TimedOut, "job", args{"id": job}, "session-ended")
}

func TestSessionsAreBounded(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	m := newTeam(t, "gateway: limits: sessions: 1\nservers: box: "+host.Entry(dev)+"\n"+everything)
	deployer, tester := m.as(person("deployer", "ops")), m.as(person("tester", "ops"))
	deployer.expect(result.OK, "inspect", args{"command": "true"})
	done := make(chan result.Entry)
	go func() { done <- tester.one("exec", args{"command": "touch made; " + gated}) }()
	testagent.Eventually(t, "tester is at work", func() bool { return exists(host, "made") })
	awaitOpen(t, host, 1)
	mentions(t, deployer.text("inspect", args{"command": "true"}), "gateway.limits.sessions")
	release(t, host)
	if got := <-done; got.ExitCode != 3 {
		t.Errorf("got %+v", got)
	}
	deployer.expect(result.OK, "inspect", args{"command": "true"})
}

func TestOneCallersChangeRenewsAnothersShells(t *testing.T) {
	t.Parallel()
	m := newTeam(t, "servers: box: "+testbed.Sim(t).Entry(dev)+"\n"+everything)
	deployer := m.as(person("deployer", "ops"))
	for range 2 {
		deployer.expect(result.Failed, "inspect", args{"command": "printenv STAGE"})
	}
	m.as(person("tester", "ops")).expect(result.OK, "exec", args{"command": "echo export STAGE=two >> ~/.bash_profile"})
	deployer.expect(result.OK, "inspect", args{"command": "printenv STAGE"})
}

func TestLockingAUserStopsTheirCallsInEveryProcess(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	m := newTeam(t, "servers: box: "+host.Entry(dev)+"\n"+everything+`roles: guard: {groups: ["guard"], servers: ["*"], lock: true}`)
	deployer, tester, guard := m.as(person("deployer", "ops")), m.as(person("tester", "ops")), m.replica().as(person("warden", "guard"))

	var calls sync.WaitGroup
	reading := make(chan struct{}, 100)
	watcher := deployer
	watcher.client.Progress = func(string) { reading <- struct{}{} }
	for caller, command := range map[*member]string{&watcher: gated, &deployer: "touch made; " + gated} {
		calls.Go(func() { caller.expect(result.TimedOut, "exec", args{"command": command}, "locked") }) // so confirmed gone
	}
	<-reading
	testagent.Eventually(t, "the change runs", func() bool { return exists(host, "made") })
	lock, err := guard.Lock(t.Context(), audit.Lock{User: "DEPLOYER", Reason: "stolen laptop"})
	if err != nil {
		t.Fatal(err)
	}
	mentions(t, deployer.text("servers", nil), "locked your access", "stolen laptop")
	calls.Wait()
	awaitOpen(t, host, 0)
	renamed := person("deployer", "ops")
	renamed.Name = "renamed"
	if _, err := m.For(renamed); !errors.Is(err, engine.ErrLocked) {
		t.Errorf("under a new name: %v", err)
	}
	tester.expect(result.OK, "exec", args{"command": "touch testers"})

	if err := guard.Unlock(t.Context(), lock.ID); err != nil {
		t.Fatal(err)
	}
	deployer.expect(result.OK, "inspect", args{"command": "true"})
}
