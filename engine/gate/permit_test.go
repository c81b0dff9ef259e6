package gate

import (
	"errors"
	"net/netip"
	"testing"
)

const addressed = `
servers: inside: host: "100.64.0.1"
servers: v6: host: "fd7a:115c:a1e0::1"
servers: outside: host: "192.0.2.1"
servers: mapped: host: "::ffff:192.0.2.1"
servers: admitted: {host: "192.0.2.1", allowNonTailnet: true}
servers: alias: host: "box"
servers: behind: {host: "192.0.2.2", jump: "inside"}
networks: lab: cidr: "198.51.100.0/24"
`

func TestLiteralAddressesAreJudgedOffline(t *testing.T) {
	t.Parallel()
	const tailnet, networks = "deny require-tailnet", "deny allowed-networks"
	for settings, want := range map[string]map[string]string{
		"": {
			"inside": "allow", "v6": "allow", "outside": tailnet, "mapped": tailnet, "admitted": "allow", "alias": "allow",
			"behind": tailnet, "198.51.100.7": tailnet,
		},
		"requireTailnet: false":              {"outside": "allow", "198.51.100.7": "allow"},
		`allowedNetworks: ["100.64.0.0/16"]`: {"inside": "allow", "v6": networks, "admitted": networks, "alias": "allow"},
	} {
		g := load(t, addressed+settings)
		for server, outcome := range want {
			g.expect(t, server, exec("uname"), outcome)
		}
	}
}

func TestAdmit(t *testing.T) {
	t.Parallel()
	const tailnet, networks = "require-tailnet", "allowed-networks"
	plain, limited := load(t, addressed), load(t, addressed+`allowedNetworks: ["100.64.0.0/16"]`)
	for _, c := range []struct {
		gate                          *Gate
		server, name, addr, via, want string
	}{
		{plain, "alias", "box", "100.64.0.0", "", ""},
		{plain, "alias", "box", "100.127.255.255", "", ""},
		{plain, "alias", "box", "100.63.255.255", "", tailnet},
		{plain, "alias", "box", "100.128.0.0", "", tailnet},
		{plain, "alias", "box", "127.0.0.1", "", tailnet},
		{plain, "alias", "box", "::ffff:100.64.0.1", "", ""},
		{plain, "alias", "box", "::ffff:192.0.2.1", "", tailnet},
		{plain, "alias", "box", "::100.64.0.1", "", tailnet},
		{plain, "alias", "box", "fd7a:115c:a1e0::1%ts0", "", ""},
		{plain, "alias", "box", "fd7a:115c:a1e1::1", "", tailnet},
		{plain, "alias", "box", "fe80::1%eth0", "", tailnet},
		{plain, "alias", "box.tail1.ts.net", "192.0.2.1", "", tailnet},
		{plain, "alias", "box.tail1.ts.net", "", "", tailnet},
		{plain, "alias", "Box.Tail1.TS.net.", "", "proxy", ""},
		{plain, "alias", "boxts.net", "", "proxy", tailnet},
		{plain, "alias", "box.ts.net.example.com", "", "jump", tailnet},
		{plain, "alias", "box", "", "jump", tailnet},
		{plain, "alias", "100.64.0.9", "", "jump", ""},
		{plain, "alias", "[fd7a:115c:a1e0::9]", "", "jump", ""},
		{plain, "alias", "192.0.2.1", "", "proxy", tailnet},
		{plain, "admitted", "box", "", "jump", ""},
		{limited, "alias", "box", "100.64.9.9", "", ""},
		{limited, "alias", "box", "100.65.0.1", "", networks},
		{limited, "alias", "box.tail1.ts.net", "", "proxy", networks},
		{limited, "admitted", "box", "192.0.2.1", "", networks},
	} {
		// The permit is for another server, so that only the hop's own entry can admit it.
		permit := c.gate.mustJudge(t, "inside", exec("uname")).Decisions[0].Permit
		addr, _ := netip.ParseAddr(c.addr)
		err := permit.Admit(t.Context(), Hop{Server: c.gate.registry.Servers[c.server], Name: c.name, Addr: addr, Via: c.via})
		got := ""
		if refusal, ok := errors.AsType[*Refusal](err); ok {
			got = refusal.Reasons[0].Rule
		} else if err != nil {
			t.Fatal(err)
		}
		if got != c.want {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestProbesPassAnyHostPolicyButNotTheAddressRules(t *testing.T) {
	t.Parallel()
	g := load(t, fleet+`servers: outside: host: "192.0.2.1"`)
	permit, err := g.Probe(g.registry.Servers["closed"], ProbeSudo)
	if err != nil || permit.Command().Script != "true" || !permit.Command().Sudo {
		t.Fatalf("got %+v, %v", permit, err)
	}
	if permit.Admit(t.Context(), Hop{Name: "192.0.2.1"}) == nil {
		t.Error("a probe may dial outside the tailnet")
	}
	if permit, err := g.Probe(g.registry.Servers["outside"], ProbeShell); permit != nil || err == nil {
		t.Errorf("got %+v, %v", permit, err)
	}
}

func TestOnlyATypedCallsStdinCanBeReplaced(t *testing.T) {
	t.Parallel()
	g, call := load(t, addressed), exec("wc -l")
	if fed := g.mustJudge(t, "inside", call).Decisions[0].Permit.WithStdin("text"); fed.Server() != nil {
		t.Error("shell text got stdin that was not judged")
	}
	call.Tool, call.Typed = "files", &Typed{Words: []string{"files"}, StandsFor: "true"}
	if fed := g.mustJudge(t, "inside", call).Decisions[0].Permit.WithStdin("text"); fed.Command().Stdin != "text" {
		t.Errorf("a typed call's command is %+v", fed.Command())
	}
}
