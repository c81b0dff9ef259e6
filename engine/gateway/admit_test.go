package gateway_test

import (
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/gateway"
	"postern/engine/testagent"
)

func TestWithoutAGoodTokenNothingRunsOrShows(t *testing.T) {
	s := newSite(t, open, "")
	for _, header := range []string{
		"X-None: x", bearer(""), bearer("wrong"), bearer(testagent.Token + "x"), bearer(testagent.Token[1:]),
		"Authorization: Basic " + testagent.Token, "Authorization: " + testagent.Token, "X-MCP-AUTH: wrong", "Cookie: token=" + testagent.Token,
	} {
		expect(t, s.post(header), "status 401", "Www-Authenticate: Bearer", "!resource_metadata", "!box", "!"+testagent.Token)
		expect(t, s.get("/sse", header), "status 401")
	}
	expect(t, s.get("/mcp?access_token="+testagent.Token), "status 401", "!invalid_token")
	expect(t, s.get("/.well-known/oauth-protected-resource"), "status 404")
	s.ran(0)
	for _, header := range []string{bearer(testagent.Token), "Authorization: bearer  " + testagent.Token, "X-MCP-AUTH: " + testagent.Token} {
		expect(t, s.post(header), "status 200", "exit=0")
	}
	expect(t, s.post("Authorization: Basic of-a-proxy", "X-MCP-AUTH: Bearer "+testagent.Token), "exit=0")
	expect(t, s.get("/mcp", bearer(testagent.Token)), "status 405", "/sse")
}

func TestHostAndOriginAreChecked(t *testing.T) {
	s := newSite(t, open, `gateway: {url: "https://ops.example.test", hosts: ["Inner.example.test"], origins: ["https://app.example.test"]}`)
	own, err := url.Parse(s.URL)
	must(t, err)
	token := bearer(testagent.Token)
	for _, header := range []string{
		"Host: evil.example.test", "Host: localhost.evil.example.test", "Host: ops.example.test.evil.test:" + own.Port(), "Host: 192.0.2.1",
		"Origin: https://evil.example.test", "Origin: null", "Origin: http://app.example.test", "Origin: https://app.example.test:8443", "Origin: http://127.0.0.1:1",
	} {
		expect(t, s.post(token, header), "status 403", "!Access-Control-Allow")
		expect(t, s.get("/sse", token, header), "status 403")
	}
	s.ran(0)
	for _, header := range []string{
		"Host: localhost:" + own.Port(), "Host: [::1]:1", "Host: OPS.example.test", "Host: inner.example.test:443",
		"Origin: " + s.URL, "Origin: https://ops.example.test", "Origin: https://app.example.test:443",
	} {
		expect(t, s.post(token, header), "exit=0")
	}
	expect(t, send(t, "OPTIONS", s.URL+"/mcp", "", "Origin: https://app.example.test", "Access-Control-Request-Headers: authorization").text,
		"status 204", "Access-Control-Allow-Origin: https://app.example.test", "Access-Control-Allow-Headers: authorization")
}

func TestHealthAndMetricsNameNobody(t *testing.T) {
	s := newSite(t, open, team)
	s.post(bearer(deployerToken))
	s.post(bearer(testerToken))
	s.post()
	s.Connect(deployerToken, testagent.NewRevision).Request("tools/call", args{"name": "made-up"})
	expect(t, s.get("/healthz", "Host: probe"), "status 200", "ok")
	expect(t, s.get("/metrics"), `postern_tool_calls_total{tool="exec",outcome="ok"} 1`, `postern_tool_calls_total{tool="exec",outcome="error"} 1`,
		`postern_http_responses_total{code="401"} 1`, "postern_tool_call_seconds_count 2", "!box", "!token:", "!tester", "!made-up")
}

func TestATokenTakenFromTheRegistryEndsAtOnce(t *testing.T) {
	s := newSite(t, open, team)
	stream := s.Connect(deployerToken, testagent.LegacySSE)
	body, err := os.ReadFile(s.options.Registry)
	must(t, err)
	must(t, os.WriteFile(s.options.Registry, []byte(strings.Replace(string(body), deployerToken, "the-next-token-of-deployer", 1)), 0o600))
	expect(t, s.post(bearer(deployerToken)), "status 401")
	eventually(t, "the stream ends", stream.Ended)
	expect(t, s.post(bearer("the-next-token-of-deployer")), "exit=0")
}

func TestABrokenEditLeavesTheGatewayServing(t *testing.T) {
	s := newSite(t, open, team)
	body, err := os.ReadFile(s.options.Registry)
	must(t, err)
	must(t, os.WriteFile(s.options.Registry, []byte(string(body)+"\nmisspelt: 1"), 0o600))
	for range 3 {
		expect(t, s.post(bearer(deployerToken)), "exit=0", "last good registry", "!misspelt")
	}
	must(t, os.WriteFile(s.options.Registry, body, 0o600))
	expect(t, s.post(bearer(deployerToken)), "exit=0", "!last good registry")
}

func TestMetricsNeedATokenWhereOtherMachinesCanAsk(t *testing.T) {
	s := newSite(t, open, team)
	s.Gateway = testagent.StartGatewayWith(t, s.options, gateway.Options{Address: "0", BehindProxy: true})
	expect(t, s.get("/metrics"), "status 401", "!postern_")
	expect(t, s.get("/metrics", bearer(testagent.Token), "Host: scraper"), "status 200", "postern_sessions") // which holds no role
	expect(t, s.Logged(), "set gateway.url")
}

func TestAFaultOfTheStoreIsDescribedOnlyInTheLog(t *testing.T) {
	s := newSite(t, open, "")
	db, err := sql.Open("sqlite", filepath.Join(s.StateDir, "audit.db"))
	must(t, err)
	defer db.Close()
	for _, table := range []string{"records", "claims", "locks"} {
		_, err := db.Exec("PRAGMA busy_timeout = 5000; DROP TABLE " + table)
		must(t, err)
		expect(t, s.post(bearer(testagent.Token)), "nothing ran", "!"+s.StateDir, "!no such table")
	}
	s.ran(0)
	expect(t, s.Logged(), s.StateDir, "no such table")
}
