//go:build real

package faults

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

// outcome follows a result to its end on one server, and has all of its stdout.
func outcome(agent *testagent.Agent, server string, answer result.Entry) result.Entry {
	for answer.Status == result.Running {
		before := answer.Stdout
		answer = agent.One("job", args{"server": server, "id": answer.Job, "cursor": answer.Cursor})
		answer.Stdout = before + answer.Stdout
	}
	return answer
}

// logIn tries until it fits within a test's short limits.
func logIn(t *testing.T, agent *testagent.Agent, servers string) {
	t.Helper()
	testagent.Eventually(t, "postern has logged in", func() bool {
		return strings.HasPrefix(agent.Call("inspect", args{"server": servers, "command": "true"}).Text, "exit=0")
	})
}

func TestRealATimeoutLongerThanEveryOtherLimitHolds(t *testing.T) {
	t.Parallel()
	entry := testbed.OpenSSH(t).As("sudoer").Entry(dev)
	agent := testagent.Start(t, testbed.Registry(t, fmt.Sprintf("limits: {callSeconds: 2, connectSeconds: 3}\nservers: {a: %[1]s, b: %[1]s}", entry)))
	logIn(t, agent, "a,b")
	var started []result.Entry
	for _, call := range []args{{"server": "a"}, {"server": "a,b", "sudo": true}} {
		call["command"], call["timeout"] = "sleep 10; echo late", 90 // silent for over three times connectSeconds
		started = append(started, agent.JSON("exec", call).Results...)
	}
	ends := 0
	for _, answer := range started {
		for _, server := range answer.Servers {
			if got := outcome(agent, server, answer); answer.Status == result.Running && got.Status == result.OK && got.Stdout == "late\n" {
				ends++
			}
		}
	}
	if ends != 3 {
		t.Errorf("%d of these came to their end: %+v", ends, started)
	}
}

func TestRealCallsAndJobsGetPastAFrozenLink(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	relay := testbed.NewRelay(t, host.Port, 0)
	agent := testagent.Start(t, testbed.Registry(t, "limits: connectSeconds: 3\nservers: box: "+host.Via(relay).Entry(dev)))
	logIn(t, agent, "box")
	job := agent.One("exec", args{"command": "until test -e go; do sleep 0.1; done; echo kept", "detach": true})
	relay.Freeze()
	if got := agent.One("inspect", args{"command": "echo first"}); got.Status != result.Lost && got.Stdout != "first\n" {
		t.Errorf("got %+v", got)
	}
	testagent.Expect(t, agent.Call("exec", args{"command": "touch go"}).Text, "exit=0")
	if got := outcome(agent, "box", job); got.Status != result.OK || got.Stdout != "kept\n" {
		t.Errorf("got %+v", got)
	}
}

func TestRealANewGroupAppliesAfterTheHintedLogin(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	host.Root(t, "groupadd crew; echo private >/srv/plan; chgrp crew /srv/plan; chmod 640 /srv/plan")
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+host.As("sudoer").Entry(dev)))
	const look = "id -nG; cat /srv/plan"
	testagent.Expect(t, agent.Call("exec", args{"command": "usermod -aG crew sudoer", "sudo": true}).Text, "exit=0", `"fresh":true`)
	testagent.Expect(t, agent.Call("exec", args{"command": look, "fresh": true}).Text, "exit=0", "crew", "private")
	testagent.Expect(t, agent.Call("inspect", args{"command": look}).Text, "exit=0", "crew", "private")
}

func TestRealValuesAreTheDatabasesOwnInAnyZone(t *testing.T) {
	t.Parallel()
	host := testbed.Databases(t)
	registry := testbed.Registry(t, fmt.Sprintf(`servers: box: %s
		databases: app: {server: "box", engine: "postgres", runAs: "postgres", port: %d}`, host.As("sudoer").Entry(""), host.StartPostgres(t)))
	inBerlin := testagent.Wrapper(t, "env", "TZ=Europe/Berlin", program(t))
	// Berlin's clocks skipped this hour.
	const sql = "SELECT 9007199254740993123, 0.10000000000000000001, timestamp '2024-03-31 02:30:00'"
	reply := testagent.Spawn(t, inBerlin, registry, t.TempDir()).Call("db", args{"sql": sql, "json": true})
	testagent.Expect(t, reply.Text, `["9007199254740993123","0.10000000000000000001","2024-03-31 02:30:00"]`)
}

func TestRealALargeFileTravelsInFlatMemory(t *testing.T) {
	t.Parallel()
	const size = 200 << 20
	local := t.TempDir()
	file, err := os.Create(filepath.Join(local, "sent"))
	must(t, err)
	sent, received := sha256.New(), sha256.New()
	_, err = io.CopyN(io.MultiWriter(file, sent), rand.NewChaCha8([32]byte{}), size)
	must(t, err)
	must(t, file.Close())

	registry := testbed.Registry(t, fmt.Sprintf("localRoots: [%q]\nservers: box: %s", local, testbed.OpenSSH(t).Entry(dev)))
	agent := testagent.Spawn(t, program(t), registry, t.TempDir())
	for _, call := range []args{{"direction": "up", "local": "sent"}, {"direction": "down", "local": "received"}} {
		call["remote"] = "copy"
		if got := outcome(agent, "box", agent.One("transfer", call)); got.Status != result.OK || len(got.Stdout) > 500 {
			t.Fatalf("got %+v", got)
		}
	}
	file, err = os.Open(filepath.Join(local, "received"))
	must(t, err)
	defer file.Close()
	if _, err := io.Copy(received, file); err != nil || string(received.Sum(nil)) != string(sent.Sum(nil)) {
		t.Errorf("the file came back changed: %v", err)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", agent.PID))
	must(t, err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes int
	if _, err := fmt.Sscan(peak, &kilobytes); err != nil || kilobytes<<10 > size*3/4 {
		t.Errorf("postern took %d kB: %v", kilobytes, err)
	}
}
