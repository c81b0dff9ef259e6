package server_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"postern/engine/testagent"
)

const open = `policy: "full", askBefore: "nothing"`

func TestALockStopsChangesButNotReadsOrStoppingAJob(t *testing.T) {
	s := newSite(t, `servers: {box: HOST(`+open+`, tags: ["db"]), other: HOST(`+open+`)}`)
	agent := s.plainAgent()
	job := agent.One("exec", args{"server": "box", "command": "touch made; sleep 600", "detach": true}).Job
	s.lock("tag:db")
	s.says(agent.Call("servers", nil).Text, "locked changes on box: incident 7")
	s.says(agent.Call("exec", count("box")).Text, "status=denied", "[postern] locked:", "incident 7")
	s.says(agent.Call("exec", count("box,other")).Text, "status=denied", "all-or-none")
	s.says(agent.Call("write", args{"server": "box", "path": "count", "content": "x"}).Text, "[postern] locked:")
	s.says(agent.Call("exec", args{"server": "box", "command": "uname"}).Text, "exit=0")
	s.says(agent.Call("job", args{"action": "stop", "id": job}).Text, "status=ok", "confirmed gone")
	s.ran(0)
	s.says(agent.Call("exec", count("other")).Text, "exit=0")
	s.unlock()
	s.says(agent.Call("exec", count("box")).Text, "exit=0")
}

func TestALockStopsARollingChangeBeforeItsNextServer(t *testing.T) {
	s := newSite(t, `servers: {a: HOST(`+open+`), b: HOST(`+open+`), c: HOST(`+open+`)}`)
	_, wait := s.plainAgent().Begin("exec", args{"server": "*", "command": "echo ran >>count; until test -e go -o ! -d ~; do sleep 0.02; done"})
	testagent.Eventually(t, "the first server starts", func() bool { return s.read("count") != "" })
	s.lock("")
	s.must(os.WriteFile(s.path("go"), nil, 0o600))
	s.says(wait().Text, "status=denied on b,c", "[postern] locked:", "exit=0")
	s.ran(1)
}

func TestALockOutranksAnApproval(t *testing.T) {
	s := newSite(t, `servers: {box: HOST(`+asking+`), steps: HOST(policy: "full")}`)
	agent := testagent.StartPrompting(t, s.options, testagent.OldRevision)
	lockAndAccept := func(string) string {
		s.lock("")
		return "accept"
	}
	s.says(agent.Converse("exec", count("box"), lockAndAccept).Text, "status=denied", "[postern] locked:")
	s.unlock()
	step := args{"server": "steps", "path": "count", "content": "x", "validate": "rm -rf cache"}
	s.says(agent.Converse("write", step, lockAndAccept).Text, "status=denied", "[postern] locked:")
	s.unlock()

	s.approve(s.waiting(agent.Converse("exec", count("box"), func(string) string { return "cancel" }), "dismissed"))
	s.lock("box")
	s.says(agent.Converse("exec", count("box"), s.neverAsked).Text, "status=denied", "[postern] locked:")
	s.ran(0)
	s.unlock() // The lock did not use the approval up.
	s.says(agent.Converse("exec", count("box"), s.neverAsked).Text, "exit=0")
}

func TestALockSetWhileAToolLooksStopsItsChange(t *testing.T) {
	bin := t.TempDir() // the whole PATH, so that this machine's systemctl is out of reach
	s := newSite(t, fmt.Sprintf(`servers: box: HOST(%s, confine: "off", env: PATH: %q)`, open, bin))
	s.must(os.WriteFile(filepath.Join(bin, "systemctl"), []byte(`#!/bin/sh
		PATH=/usr/bin:/bin
		[ "$1" = show ] || echo ran >>count
		mkdir -p looking; until test -e go -o ! -d ~; do sleep 0.02; done
		printf '%s\n' Id=app.service LoadState=loaded ActiveState=active SubState=running`), 0o700))
	_, wait := s.plainAgent().Begin("service", args{"action": "restart", "kind": "unit", "target": "app"})
	testagent.Eventually(t, "the tool looks", func() bool {
		_, err := os.Stat(s.path("looking"))
		return err == nil
	})
	s.lock("")
	s.must(os.WriteFile(s.path("go"), nil, 0o600))
	s.says(wait().Text, "status=denied", "[postern] locked:")
	s.ran(0)
}
