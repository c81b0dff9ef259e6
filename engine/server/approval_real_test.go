//go:build real

package server_test

import (
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestRealApprovalsAndLocks(t *testing.T) {
	t.Parallel()
	s := startSite(t, testbed.OpenSSH(t), oneBox)
	agent := testagent.StartPrompting(t, s.options, testagent.NewRevision)
	call := func(answer func(string) string) testagent.Reply { return agent.Converse("exec", count("box"), answer) }
	var prompts []string
	s.says(call(always("accept", &prompts)).Text, "exit=0")
	s.approve(s.waiting(call(always("cancel", &prompts)), "dismissed"))
	s.lock("box")
	s.says(call(s.neverAsked).Text, "status=denied", "[postern] locked:")
	s.unlock()
	s.says(call(s.neverAsked).Text, "exit=0")
	s.waiting(call(always("cancel", &prompts)), "dismissed")
	if got := s.host.Root(t, "cat /home/tester/count"); got != "ran\nran\n" {
		t.Errorf("count holds %q, want a line for each of the two approvals", got)
	}
}
