package gateway_test

import (
	"bufio"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine/testagent"
)

func TestEachRevisionCallsWithProgressAndPrompts(t *testing.T) {
	eachRevision(t, asking, "", func(s *site, revision string) {
		agent := s.ConnectPrompting(testagent.Token, revision)
		_, wait := agent.Begin("inspect", args{"command": "echo started; until test -e go; do sleep 0.05; done"})
		eventually(s, "progress comes", func() bool { return len(agent.Progress()) > 0 })
		s.release()
		expect(s, wait().Text, "exit=0", "started")

		expect(s, agent.Converse("exec", count(), func(string) string { return "cancel" }).Text, "!exit=0")
		s.ran(0)
		expect(s, agent.Converse("exec", count(), func(string) string { return "accept" }).Text, "exit=0")
		s.ran(1)
	})
}

type withToken string

func (token withToken) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("X-MCP-AUTH", string(token))
	return http.DefaultTransport.RoundTrip(r)
}

func TestTheSDKsClientWorksOnEachTransport(t *testing.T) {
	s := newSite(t, open, "")
	client := &http.Client{Transport: withToken(testagent.Token)}
	for _, transport := range []mcp.Transport{
		&mcp.StreamableClientTransport{Endpoint: s.URL + "/mcp", HTTPClient: client},
		&mcp.SSEClientTransport{Endpoint: s.URL + "/sse", HTTPClient: client},
	} {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "sdk"}, nil).Connect(t.Context(), transport, nil)
		must(t, err)
		reply, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "exec", Arguments: count()})
		must(t, err)
		expect(t, reply.Content[0].(*mcp.TextContent).Text, "exit=0")
		must(t, session.Close())
	}
	s.ran(2)
}

func TestToolsAreThoseOfTheRequestsToken(t *testing.T) {
	eachRevision(t, open, team, func(s *site, revision string) {
		list := func(token string) string {
			return string(s.Connect(token, revision).Request("tools/list", args{}).Result)
		}
		expect(s, list(deployerToken), `"name":"exec"`, `"cacheScope":"private"`)
		expect(s, list(testerToken), `"name":"inspect"`, `!"name":"exec"`)
		expect(s, list(testagent.Token), `"tools":[]`)
		expect(s, s.Connect(testerToken, revision).Call("exec", count()).Text, "role")
		s.ran(0)
	})
}

func TestASessionIsItsUsersAloneAndNeedsATokenEachTime(t *testing.T) {
	s := newSite(t, open, team)
	session := s.session(deployerToken)
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(2), session).text, "status 401")
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(2), session, bearer(testerToken)).text, "status 403", "!deployer")
	expect(t, send(t, "DELETE", s.URL+"/mcp", "", session, bearer(testerToken)).text, "status 403")
	s.ran(0)
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(2), session, bearer(deployerToken)).text, "exit=0")
	expect(t, send(t, "DELETE", s.URL+"/mcp", "", session, bearer(deployerToken)).text, "status 204")
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(3), session, bearer(deployerToken)).text, "status 404")
	s.ran(1)
}

func TestAStreamIsItsUsersAlone(t *testing.T) {
	s := newSite(t, open, team)
	stream, err := (&http.Client{Transport: withToken(deployerToken)}).Get(s.URL + "/sse")
	must(t, err)
	defer stream.Body.Close()
	events := bufio.NewScanner(stream.Body)
	events.Scan()
	events.Scan()
	endpoint := s.URL + strings.TrimPrefix(events.Text(), "data: ")
	expect(t, send(t, "POST", endpoint, initialize).text, "status 401")
	expect(t, send(t, "POST", endpoint, initialize, bearer(testerToken)).text, "status 404")
	expect(t, send(t, "POST", endpoint, "{", bearer(deployerToken)).text, "status 400")
	expect(t, send(t, "POST", endpoint, initialize, bearer(deployerToken)).text, "status 202")
}

func TestALockEndsStreamsAndRefusesRequests(t *testing.T) {
	s := newSite(t, open, team)
	deployer, tester, session := s.Connect(deployerToken, testagent.LegacySSE), s.Connect(testerToken, testagent.LegacySSE), s.session(deployerToken)
	s.lockUser("token:deployer")
	eventually(t, "the stream ends", deployer.Ended)
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(2), session, bearer(deployerToken)).text, "status 403", "locked")
	expect(t, tester.Call("inspect", args{"command": "true"}).Text, "exit=0")
	s.ran(0)
}

func TestAnIdleSessionExpires(t *testing.T) {
	s := newSite(t, open, "gateway: sessionSeconds: 1")
	session := s.session(testagent.Token)
	eventually(t, "the session ends", func() bool { return strings.Contains(s.get("/metrics"), "postern_sessions 0") })
	expect(t, send(t, "POST", s.URL+"/mcp", oldCall(2), session, bearer(testagent.Token)).text, "status 404")
}

func TestAnAnswerThatReachesAnotherReplicaRunsNothing(t *testing.T) {
	s := newSite(t, asking, team)
	asker := s.ConnectPrompting(deployerToken, testagent.NewRevision)
	_, _, state := asker.Round("exec", count(), "", "")
	reply, _, _ := s.replica().ConnectPrompting(deployerToken, testagent.NewRevision).Round("exec", count(), state, "accept")
	expect(t, reply.Text, "ran nothing", "another replica", "page")
	reply, _, _ = s.ConnectPrompting(testerToken, testagent.NewRevision).Round("exec", count(), state, "accept")
	expect(t, reply.Text, "ran nothing")
	s.ran(0)
	reply, _, _ = asker.Round("exec", count(), state, "accept")
	expect(t, reply.Text, "exit=0")
}

func TestShutdownLetsCallsFinish(t *testing.T) {
	eachRevision(t, open, "", func(s *site, revision string) {
		_, wait := s.Connect(testagent.Token, revision).Begin("exec", held())
		idle := s.Connect(testagent.Token, testagent.LegacySSE)
		s.awaitRuns(1)
		stopped := make(chan error, 1)
		go func() { stopped <- s.Stop() }()
		eventually(s, "an idle stream ends", idle.Ended)
		s.release()
		expect(s, wait().Text, "exit=0", "finished")
		must(s, <-stopped)
		expect(s, s.Logged(), "!exiting before")
	})
}
