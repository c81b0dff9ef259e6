package gateway_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"postern/engine"
	"postern/engine/audit"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

var (
	expect     = testagent.Expect
	eventually = testagent.Eventually
	revisions  = []string{testagent.NewRevision, testagent.OldRevision, testagent.LegacySSE}
)

// The named tokens of a team.
const (
	deployerToken = "the-token-of-deployer-0123"
	testerToken   = "the-token-of-tester-0123"
)

// site is a gateway in front of one host, which is the server "box".
type site struct {
	*testing.T
	*testagent.Gateway
	host    *testbed.Host
	options engine.Options
}

// newSite takes the server's fields, and the rest of the registry.
func newSite(t *testing.T, fields, rest string) *site {
	t.Helper()
	t.Parallel()
	s := &site{T: t, host: testbed.Sim(t)}
	s.options = engine.Options{Registry: testbed.Registry(t, "servers: box: "+s.host.Entry(fields)+"\n"+rest), StateDir: t.TempDir()}
	s.Gateway = s.replica()
	return s
}

const (
	open   = `policy: "full", tier: "dev"`
	asking = `policy: "full", tier: "dev", askBefore: "change"`
	// In a team, deployer may do anything, and tester may look.
	team = `gateway: tokens: {deployer: token: command: ["echo", "` + deployerToken + `"], tester: token: command: ["echo", "` + testerToken + `"]}
		roles: admin: {users: ["token:deployer"], tools: ["*"], servers: ["*"], effect: "wipe"}
		roles: reader: {users: ["token:tester"], tools: ["servers", "inspect"], servers: ["*"]}`
)

func (s *site) replica() *testagent.Gateway { return testagent.StartGateway(s.T, s.options) }

func eachRevision(t *testing.T, fields, rest string, test func(s *site, revision string)) {
	t.Parallel()
	for _, revision := range revisions {
		t.Run(revision, func(t *testing.T) { test(newSite(t, fields, rest), revision) })
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// count is a change that shows how often it ran.
func count() args { return args{"server": "box", "command": "echo ran >>count"} }

// held is count, which then waits for release.
func held() args {
	return args{"server": "box", "command": "echo ran >>count; until test -e go; do sleep 0.05; done; echo finished"}
}

func (s *site) release() { must(s, os.WriteFile(filepath.Join(s.host.Sim.Home, "go"), nil, 0o600)) }

func (s *site) runs() int {
	content, _ := os.ReadFile(filepath.Join(s.host.Sim.Home, "count"))
	return strings.Count(string(content), "\n")
}

func (s *site) ran(times int) {
	s.Helper()
	if s.runs() != times {
		s.Errorf("the command ran %d times, want %d", s.runs(), times)
	}
}

func (s *site) awaitRuns(times int) {
	s.Helper()
	eventually(s, "the command runs", func() bool { return s.runs() >= times })
}

func (s *site) lockUser(subject string) {
	store, err := audit.Open(s.StateDir, "")
	must(s, err)
	defer store.Close()
	must(s, store.Lock(audit.Lock{ID: audit.NewID(), User: subject, By: "operator"}, time.Now()))
}

// countCall is count as a whole request of the new revision, for callHeaders.
const countCall = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"exec","arguments":{"server":"box","command":"echo ran >>count"},` +
	`"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}}`

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}}`

// oldCall is count in a session.
func oldCall(id int) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"exec","arguments":{"server":"box","command":"echo ran >>count"}}}`, id)
}

func bearer(token string) string { return "Authorization: Bearer " + token }

// response is one as text: the status, the headers and the body.
type response struct {
	text   string
	header http.Header
}

// send makes a request with headers written as "Name: value".
func send(t testing.TB, method, url, body string, headers ...string) response {
	t.Helper()
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	must(t, err)
	for _, header := range append([]string{"Content-Type: application/json", "Accept: application/json, text/event-stream"}, headers...) {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host, request.Close = cmp.Or(request.Header.Get("Host"), request.Host), true
	reply, err := http.DefaultClient.Do(request)
	must(t, err)
	defer reply.Body.Close()
	var text strings.Builder
	fmt.Fprintf(&text, "status %d\n", reply.StatusCode)
	must(t, reply.Header.Write(&text))
	_, err = io.Copy(&text, reply.Body)
	must(t, err)
	return response{text.String(), reply.Header}
}

// post sends countCall.
func (s *site) post(headers ...string) string {
	s.Helper()
	return send(s, "POST", s.URL+"/mcp", countCall, append(headers, "Mcp-Protocol-Version: 2026-07-28", "Mcp-Method: tools/call", "Mcp-Name: exec")...).text
}

func (s *site) get(path string, headers ...string) string {
	s.Helper()
	return send(s, "GET", s.URL+path, "", headers...).text
}

// session opens one, and returns its header.
func (s *site) session(token string) string {
	s.Helper()
	return "Mcp-Session-Id: " + send(s, "POST", s.URL+"/mcp", initialize, bearer(token)).header.Get("Mcp-Session-Id")
}
