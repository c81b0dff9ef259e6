package registry_test

import (
	"strings"
	"testing"

	"postern/engine/registry"
)

const fleet = `
limits: maxHosts: 4
servers: {
	"web-1": {host: "100.64.0.1", aliases: ["w1"], tags: ["web", "EU"]}
	"web-2": {host: "Web2.example.ts.net", tags: ["web"], jump: "gate"}
	"web-10": {host: "fd7a:115c:a1e0::a", tags: ["web", "eu"]}
	"db-01": {host: "100.64.0.9", tags: ["db"]}
	gate: {host: "100.64.0.9", port: 2222}
}
networks: {
	lab: {cidr: "100.64.0.0/16", user: "lab", policy: "full"}
	vault: {cidr: "100.64.7.0/24", policy: "restricted"}
}
databases: {app: {server: "w1", engine: "postgres"}, main: {server: "db-01", engine: "mysql"}}
`

// outcome is the selected names, or the error.
func outcome(reg *registry.Registry, server string, tags ...string) string {
	servers, err := reg.Select(server, tags)
	if err != nil {
		return "error: " + err.Error()
	}
	var names []string
	for _, server := range servers {
		names = append(names, server.Name)
	}
	return strings.Join(names, " ")
}

func TestSelect(t *testing.T) {
	t.Parallel()
	reg := parse(t, "r.cue", fleet)
	for _, test := range []struct{ server, tags, want string }{
		{" W1 , web-1,", "", "web-1"},
		{"WEB-*", "", "web-1 web-2 web-10"},
		{"web-[!1]", "", "web-2"},
		{"web-{1..2},db-{01..01}", "", "db-01 web-1 web-2"},
		{"web-{1..2,10}", "", "web-1 web-2 web-10"},
		{"", "web, eu", "web-1 web-10"},
		{"web-?", "eu", "web-1"},
		{"tag:db,w1", "", "db-01 web-1"},
		{"::ffff:100.64.0.1", "", "web-1"},
		{"[FD7A:115C:A1E0:0::A]", "", "web-10"},
		{"web2.example.ts.net.", "", "web-2"},
		{"100.64.3.{4..5}", "", "100.64.3.4 100.64.3.5"},
	} {
		if got := outcome(reg, test.server, test.tags); got != test.want {
			t.Errorf("%q %q: got %s, want %s", test.server, test.tags, got, test.want)
		}
	}
}

func TestSelectRefuses(t *testing.T) {
	t.Parallel()
	reg := parse(t, "r.cue", fleet)
	for _, test := range []struct{ server, tags, want string }{
		{" , ", "", "no server was selected"},
		{"wbe-1", "", `did you mean "web-1"?`},
		{"web-1,nope", "", `unknown server "nope"`},
		{"web", "", "that is a tag"},
		{"lab", "", "select an address in 100.64.0.0/16"},
		{"x*", "", "no server's name matches"},
		{"web-[", "", "not a valid glob"},
		{"web-{1..3}", "", `unknown server "web-3"`},
		{"web-{1..", "", "do not pair up"},
		{"w{1..9999999999}", "", "too many names"},
		{strings.Repeat("{a,b}", 40), "", "too many names"},
		{strings.Repeat("x", 1<<20), "", "longer than"},
		{"", "wbe", "unknown tag"},
		{"", "web,db", "none of those servers carries"},
		{"*", "", "limits.maxHosts allows 4"},
		{"100.64.0.9", "", "several servers are at"},
		{"100.65.0.1", "", "not the address of a server or within a network"},
		{"100.64.3.04", "", "unknown server"},
		{"other.example.ts.net", "", "unknown server"},
	} {
		if got := outcome(reg, test.server, test.tags); !strings.HasPrefix(got, "error: ") || !strings.Contains(got, test.want) {
			t.Errorf("%.40q %q: got %s, want %s", test.server, test.tags, got, test.want)
		}
	}
}

func TestAnAddressGetsTheStrictestClaimOnIt(t *testing.T) {
	t.Parallel()
	reg := parse(t, "r.cue", fleet)
	for address, want := range map[string]string{"100.64.3.4": "full", "100.64.7.4": "restricted", "100.64.0.1": "readonly"} {
		servers, err := reg.Select(address, nil)
		if err != nil || servers[0].Policy != want || servers[0].Host != address {
			t.Errorf("%s: got %v, %v; want the policy %s", address, servers, err, want)
		}
	}
}

func TestOnly(t *testing.T) {
	t.Parallel()
	reg := parse(t, "r.cue", fleet)
	narrow, err := reg.Only("tag:web, lab")
	if err != nil {
		t.Fatal(err)
	}
	if got := outcome(narrow, "*,100.64.3.4"); got != "100.64.3.4 web-1 web-2 web-10" {
		t.Errorf("got %s", got)
	}
	// The last two lie within lab, but belong to servers and a network that were left out.
	for _, hidden := range []string{"gate", "db-*", "tag:db", "100.64.0.9", "100.64.7.4"} {
		if got := outcome(narrow, hidden); !strings.HasPrefix(got, "error: ") || strings.Contains(got, "db-01") {
			t.Errorf("%s: got %s", hidden, got)
		}
	}
	if _, ok := narrow.Hop("gate"); !ok || len(narrow.Databases) != 1 || narrow.Databases["app"].Server != "web-1" || len(reg.Servers) != 5 {
		t.Errorf("got %s", asJSON(t, narrow))
	}
	single, err := reg.Only("w1")
	if err != nil || outcome(single, "") != "web-1" {
		t.Errorf("one server needs no selection: %v", err)
	}
	if _, err := reg.Only(" "); err == nil {
		t.Error("an empty selector was taken")
	}
}

func TestSelectsTakesPartsThatNameNothing(t *testing.T) {
	server := &registry.Server{Name: "Web-2", Host: "100.64.0.2", Aliases: []string{"W2"}, Tags: []string{"eu"}}
	for selector, want := range map[string]bool{
		"": true, "gone,web-2": true, "web-*": true, "web-{1..3}": true, "w2": true, "tag:EU": true, "100.64.0.2": true,
		"web-[!2]": false, "web": false, "tag:us": false, "100.64.0.20": false,
	} {
		if got := registry.Selects(selector)(server); got != want {
			t.Errorf("%q: got %v", selector, got)
		}
	}
}
