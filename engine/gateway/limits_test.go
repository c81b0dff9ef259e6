package gateway_test

import (
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"

	"postern/engine/testagent"
)

func TestALargeBodyOrBatchIsRefused(t *testing.T) {
	s := newSite(t, open, "gateway: limits: bodyBytes: 8Ki")
	token, session := bearer(testagent.Token), s.session(testagent.Token)
	padded := oldCall(2) + strings.Repeat(" ", 8<<10)
	expect(t, send(t, "POST", s.URL+"/mcp", padded, token, session).text, "status 413", "8192 bytes")
	chunked, err := (&http.Client{Transport: withToken(testagent.Token)}).Post(s.URL+"/mcp", "application/json", io.MultiReader(strings.NewReader(padded)))
	must(t, err)
	chunked.Body.Close()
	expect(t, chunked.Status, "413")
	expect(t, send(t, "POST", s.URL+"/mcp", "["+strings.Repeat(oldCall(2)+",", 32)+oldCall(3)+"]", token, session).text, "status 400", "at most 32")
	for _, body := range []string{"", "{", "[]", "[null]", "null", strings.Repeat("[", 4000), `{"jsonrpc":"2.0","id":2,"method":"tools/call"}`} {
		expect(t, send(t, "POST", s.URL+"/mcp", body, token, session).text, "status 400")
	}
	s.ran(0)
	expect(t, send(t, "POST", s.URL+"/mcp", padded[:8<<10], token, session).text, "exit=0")
}

func TestEachCallerHasARate(t *testing.T) {
	s := newSite(t, open, team+"\ngateway: limits: requestsPerSecond: 2")
	var refusal string
	eventually(t, "tester is refused", func() bool {
		refusal = s.post(bearer(testerToken))
		return !strings.Contains(refusal, "status 200")
	})
	expect(t, refusal, "status 429", "Retry-After: 1", "2 requests a second")
	expect(t, s.post(bearer(deployerToken)), "exit=0")
}

func TestEachCallerHasSoManyCalls(t *testing.T) {
	s := newSite(t, open, team+"\ngateway: limits: concurrentCalls: 1")
	deployer := s.Connect(deployerToken, testagent.OldRevision)
	id, wait := deployer.Begin("exec", held())
	s.awaitRuns(1)
	expect(t, s.post(bearer(deployerToken)), "1 calls are already in progress")
	expect(t, s.Connect(testerToken, testagent.NewRevision).Call("inspect", args{"command": "true"}).Text, "exit=0")
	deployer.Notify("notifications/cancelled", args{"requestId": id})
	expect(t, wait().Text, "!finished")
	expect(t, s.post(bearer(deployerToken)), "exit=0")
}

func TestEachCallerHasSoManyStreams(t *testing.T) {
	s := newSite(t, open, "gateway: limits: concurrentCalls: 1")
	agent := s.Connect(testagent.Token, testagent.LegacySSE)
	for range 10 {
		eventually(t, "an answered request gives its place back", func() bool { return agent.Request("ping", args{}).Error == nil })
	}
	for range 3 {
		eventually(t, "another stream opens", func() bool {
			stream, err := (&http.Client{Transport: withToken(testagent.Token)}).Get(s.URL + "/sse")
			must(t, err)
			t.Cleanup(func() { stream.Body.Close() })
			return stream.StatusCode == http.StatusOK
		})
	}
	expect(t, s.post(bearer(testagent.Token)), "status 429", "streams open")
	must(t, agent.Close())
	eventually(t, "there is room", func() bool { return strings.Contains(s.post(bearer(testagent.Token)), "exit=0") })
}

func TestStrangersAreSlowedAndCallersAreNot(t *testing.T) {
	s := newSite(t, open, "")
	for tries := 0; !strings.Contains(s.post(bearer("wrong")), "status 429"); tries++ {
		if tries == 5000 {
			t.Fatal("a stranger was never slowed")
		}
	}
	expect(t, s.post(bearer(testagent.Token)), "exit=0")
	expect(t, s.get("/healthz"), "status 200")
}

func TestOneAddressCannotHoldEveryConnection(t *testing.T) {
	s := newSite(t, open, "")
	agent := s.Connect(testagent.Token, testagent.OldRevision)
	var last net.Conn
	for range 513 {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
		must(t, err)
		defer conn.Close()
		last = conn
	}
	_, _ = io.WriteString(last, "GET /healthz HTTP/1.0\r\n\r\n") // it may be closed already
	if answer, _ := io.ReadAll(last); len(answer) > 0 {
		t.Errorf("the last connection was served: %s", answer)
	}
	expect(t, agent.Call("servers", args{}).Text, "box")
}

func TestAHundredClientsShareAToken(t *testing.T) {
	s := newSite(t, open, "")
	var clients sync.WaitGroup
	for i := range 100 {
		agent := s.Connect(testagent.Token, revisions[i%len(revisions)])
		clients.Go(func() {
			for range 3 {
				expect(t, agent.Call("servers", args{}).Text, "box")
			}
		})
	}
	clients.Wait()
}
