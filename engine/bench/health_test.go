//go:build real

package bench

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

// The same check on loopback is the host's own work, so what the link adds to it counts the round trips.
func BenchmarkHealthOnA40msLink(b *testing.B) {
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer site.Close()
	host := testbed.Systemd(b).As("root")
	host.StartDocker(b)
	host.Root(b, "docker run -d --network none --stop-timeout 0 --name api "+testbed.DockerImage+" sleep 3600")
	agent := testagent.Spawn(b, testagent.Build(b),
		testbed.Registry(b, "servers: near: "+host.Entry("")+"\nservers: far: "+distant(b, host).Entry("")), b.TempDir())
	for _, c := range [][3]string{
		{"ping", "ping"}, {"http", "http", site.URL}, {"unit", "unit", "ssh"}, {"container", "container", "api"}, {"summary"},
	} {
		near := succeeds(b, agent, "health", args{"server": "near", "check": c[1], "target": c[2]})
		far := succeeds(b, agent, "health", args{"server": "far", "check": c[1], "target": c[2]})
		near()
		far()
		t := medians(7, 3, 0, far, near)
		show("health "+c[0], ms(t[0]), "ms")
		show("  on loopback", ms(t[1]), "ms")
		atMost(b, "  added by the link", ratio(t[0]-t[1], roundTrip), "round trips", 1.2)
	}
}
