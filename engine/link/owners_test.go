package link

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"postern/engine/gate"
)

func wantServersOwn(t *testing.T, err error, part string) {
	t.Helper()
	const rule = "registered-server"
	if refusal, ok := errors.AsType[*gate.Refusal](err); !ok || refusal.Reasons[0].Rule != rule || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want a refusal by %s with %q", err, rule, part)
	}
}

func TestANetworkNeverStandsInForARegisteredServer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	s := w.start(&server{})
	w.names = map[string][]string{"db.example": {"fd7a:115c:a1e0::2", "::ffff:100.64.8.2"}, "gone.example": {}}
	w.as = map[string]string{"100.64.8.3:22": fmt.Sprintf("127.0.0.1:%d", s.port)}
	const config = "Host alias\n HostName %s\nHost 100.64.8.4\n HostName db.example\n"
	w.sshConfig(config, "100.64.8.1")
	w.load(`networks: lab: {cidr: "100.64.8.0/24", identityFile: %q}
servers: {aliased: host: "alias", named: {host: "db.example", port: 2222}, gone: host: "gone.example"}`, w.key.path)

	w.permit("100.64.8.1")
	w.wantEvents()
	wantServersOwn(t, w.failure("100.64.8.1"), "server aliased")
	wantServersOwn(t, w.failure("100.64.8.2"), "server named")
	if got := slices.Sorted(slices.Values(w.seen())); !slices.Equal(got, []string{"lookup db.example", "lookup gone.example"}) {
		t.Errorf("want one look-up for each name and no dial, got %q", got)
	}
	wantServersOwn(t, w.failure("100.64.8.4"), "server named")
	w.connect("100.64.8.3")

	w.sshConfig(config+"# moved\n", "100.64.8.3")
	wantServersOwn(t, w.failure("100.64.8.3"), "server aliased") // although it is connected

	w.reg = must(w.reg.Only("lab"))
	w.gate = must(gate.Load(w.reg))
	wantServersOwn(t, w.failure("100.64.8.2"), "does not offer")
}

func TestANetworkIsClosedWhileAServerCouldBeAnywhere(t *testing.T) {
	t.Parallel()
	for name, registry := range map[string]string{
		"DNS fails":                `networks: lab: cidr: "100.64.8.0/24", servers: db: host: "failing.example"`,
		"a bastion resolves names": `networks: lab: {cidr: "100.64.8.0/24", jump: "100.64.0.1"}, servers: db: {host: "db.ts.net", jump: "100.64.0.1"}`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.names = map[string][]string{"db.ts.net": {}}
			w.load("%s", registry)
			wantServersOwn(t, w.failure("100.64.8.1"), "cannot tell whether")
			if slices.ContainsFunc(w.seen(), func(event string) bool { return strings.HasPrefix(event, "dial") }) {
				t.Errorf("got %q", w.seen())
			}
		})
	}
}
