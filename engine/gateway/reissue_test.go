package gateway_test

import (
	"strings"
	"testing"

	"postern/engine/testagent"
)

func TestAReissueGetsTheResultOnAnyReplica(t *testing.T) {
	eachRevision(t, open, "", func(s *site, revision string) {
		first, second := s.Connect(testagent.Token, revision), s.replica().Connect(testagent.Token, revision)
		first.Begin("exec", held())
		s.awaitRuns(1)
		must(s, first.Close())
		_, wait := second.Begin("exec", held())
		s.release()
		expect(s, wait().Text, "exit=0", "finished", "nothing ran again")
		s.ran(1)
		expect(s, second.Call("exec", held()).Text, "exit=0", "!nothing ran again")
		s.ran(2)
	})
}

func TestEqualCallsWithOneTokenAndOneIDAllRun(t *testing.T) {
	eachRevision(t, open, "", func(s *site, revision string) {
		var waits []func() testagent.Reply
		for _, replica := range []*testagent.Gateway{s.Gateway, s.Gateway, s.replica()} {
			_, wait := replica.Connect(testagent.Token, revision).Begin("exec", held())
			waits = append(waits, wait)
		}
		s.awaitRuns(3)
		s.release()
		for _, wait := range waits {
			expect(s, wait().Text, "exit=0", "!nothing ran again")
		}
		expect(s, s.Connect(testagent.Token, revision).Call("exec", held()).Text, "exit=0")
		s.ran(4)
	})
}

func TestClosingTheResponseCancelsAndALateReissueRunsNothing(t *testing.T) {
	s := newSite(t, open, team)
	first := s.Connect(deployerToken, testagent.NewRevision)
	call := held()
	call["json"] = true
	first.Begin("exec", call)
	s.awaitRuns(1)
	must(t, first.Close())
	eventually(t, "the call ends", func() bool { return strings.Contains(s.get("/metrics"), "postern_tool_calls_in_progress 0") })
	s.release()
	expect(t, s.Connect(testerToken, testagent.NewRevision).Call("exec", call).Text, "role", "!nothing ran again")
	envelope := s.Connect(deployerToken, testagent.NewRevision).JSON("exec", call)
	if len(envelope.Results) != 1 || envelope.Results[0].Stdout != "" || len(envelope.Notices) != 1 {
		t.Errorf("got %+v", envelope)
	}
	s.ran(1)
}

func TestAReissuedAnswerToAPromptGetsTheResult(t *testing.T) {
	s := newSite(t, asking, "")
	first := s.ConnectPrompting(testagent.Token, testagent.NewRevision)
	_, _, state := first.Round("exec", held(), "", "")
	first.Send("tools/call", args{"name": "exec", "arguments": held(), "requestState": state, "inputResponses": args{"approval": args{"action": "accept"}}})
	s.awaitRuns(1)
	must(t, first.Close())
	eventually(t, "the break is seen", func() bool { return strings.Contains(s.get("/metrics"), "postern_tool_calls_in_progress 0") })
	reply, _, _ := s.replica().ConnectPrompting(testagent.Token, testagent.NewRevision).Round("exec", held(), state, "accept")
	expect(t, reply.Text, "nothing ran again")
	s.ran(1)
}

func TestACopyOfADeliveredRequestIsKnownByItsKeyOrSession(t *testing.T) {
	s := newSite(t, open, "")
	token := bearer(testagent.Token)
	expect(t, s.post(token, "Idempotency-Key: a"), "exit=0", "!nothing ran again")
	expect(t, s.post(token, "Idempotency-Key: a"), "exit=0", "nothing ran again", `"resultType":"complete"`)
	expect(t, s.post(token, "Idempotency-Key: b"), "exit=0", "!nothing ran again")
	s.ran(2)
	session := s.session(testagent.Token)
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(2), session, token).text, "exit=0", "!nothing ran again")
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(2), session, token).text, "exit=0", "nothing ran again")
	expect(t, send(t, "POST", s.URL+"/mcp", "["+oldCall(3)+","+oldCall(4)+"]", session, token).text, `"id":3`, `"id":4`, "!nothing ran again")
	s.ran(5)
}

func TestARefusalIsNotKeptForItsKey(t *testing.T) {
	s := newSite(t, asking, "")
	for range 2 {
		expect(t, s.post(bearer(testagent.Token), "Idempotency-Key: a"), "needs_approval", "!nothing ran again")
	}
}
