package gate

import "testing"

func TestHealthConnectsOnlyToLoopbackAndListedEndpoints(t *testing.T) {
	t.Parallel()
	g := load(t, `servers: [_]: {host: "100.64.0.1", endpoints: ["DB.internal:5432", "https://api.internal/up"]}
servers: {ro: {}, full: {policy: "full", askBefore: "nothing"}, closed: {policy: "restricted"}}`)
	for _, server := range []string{"ro", "full", "closed"} {
		for url, want := range map[string]string{
			"http://localhost:8080/up": "allow", "http://127.0.0.9/": "allow", "https://[::1]/": "allow",
			"https://api.internal/up": "allow", "http://db.internal:5432/any": "allow",
			"https://api.internal/admin": "deny endpoint", "http://api.internal:443/up": "deny endpoint",
			"http://db.internal/": "deny endpoint", "http://169.254.169.254/": "deny endpoint",
			"http://localhost.example.com/": "deny endpoint", "http://127.0.0.1.example.com/": "deny endpoint",
			"http://0.0.0.0/": "deny endpoint",
		} {
			g.expect(t, server, typed("curl -g '"+url+"'", "health", "http", url), want)
		}
		for address, want := range map[string]string{
			"localhost:22": "allow", "db.internal:5432": "allow", "api.internal:443": "allow",
			"db.internal:22": "deny endpoint", "10.0.0.1:22": "deny endpoint", "unreadable": "deny endpoint",
		} {
			g.expect(t, server, typed("nc -z example.com 22", "health", "tcp", address), want)
		}
	}
	g.expect(t, "ro", exec("curl https://api.internal/up"), "deny readonly")
}

func TestServiceEntriesMatchEachTarget(t *testing.T) {
	t.Parallel()
	g := load(t, `servers: [_]: host: "100.64.0.1"
servers: listed: {policy: "restricted", allow: ["tool:service restart a", "tool:service restart b", "sudo tool:service stop a"]}
servers: guarded: {policy: "full", deny: ["tool:service stop db", "tool:service stop queue.service", "systemctl stop web"]}
servers: quiet: deny: ["tool:logs unit vault", "tool:health logs vault", "journalctl -u auth"]`)
	call := func(words ...string) Call { return typed("touch x", append([]string{"service"}, words...)...) }
	g.expect(t, "listed", call("restart", "b", "a.service"), "allow")
	g.expect(t, "listed", call("restart", "a", "c"), "deny restricted")
	g.expect(t, "listed", call("restart"), "deny restricted")
	g.expect(t, "guarded", call("stop", "a", "b"), "allow")
	for _, target := range []string{"db", "db.service", "queue"} {
		g.expect(t, "guarded", call("stop", "a", target), "deny deny-entry")
	}
	g.expect(t, "guarded", exec("systemctl stop web.service"), "deny deny-entry")
	g.expect(t, "quiet", typed("journalctl -u vault.service", "logs", "unit", "vault.service"), "deny deny-entry")
	g.expect(t, "quiet", typed("journalctl -u vault.service", "health", "logs", "vault.service"), "deny deny-entry")
	g.expect(t, "quiet", typed("journalctl -u auth.service", "logs", "unit", "auth.service"), "deny deny-entry")
	g.expect(t, "quiet", typed("journalctl -u web.service", "logs", "unit", "web.service"), "allow")

	// What was allowed with sudo may be looked at without it, but not done.
	g.expect(t, "listed", typed("systemctl show a", "service", "stop", "a"), "allow")
	g.expect(t, "listed", call("stop", "a"), "deny restricted")
}
