//go:build real

package bench

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func BenchmarkHealthOnA40msLink(b *testing.B) {
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer site.Close()
	host := testbed.Systemd(b).As("root")
	host.StartDocker(b)
	host.Root(b, "docker run -d --network none --stop-timeout 0 --name api "+testbed.DockerImage+" sleep 3600")
	agent := spawn(b, testagent.Build(b),
		testbed.Registry(b, "servers: near: "+host.Entry("")+"\nservers: far: "+distant(b, host).Entry("")))
	for _, c := range [][3]string{
		{"ping", "ping"}, {"http", "http", site.URL}, {"unit", "unit", "ssh"}, {"container", "container", "api"}, {"summary"},
	} {
		near := succeeds(b, agent, "health", args{"server": "near", "check": c[1], "target": c[2]})
		far := succeeds(b, agent, "health", args{"server": "far", "check": c[1], "target": c[2]})
		roundTrips(b, "health "+c[0], 1, 0, near, far)
	}
}
