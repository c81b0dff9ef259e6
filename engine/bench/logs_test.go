//go:build real

package bench

import (
	"strings"
	"testing"

	"postern/engine/testbed"
)

func BenchmarkLogs(b *testing.B) {
	host := testbed.Systemd(b)
	host.StartDocker(b)
	host.Root(b, `cd /var/tmp
		lines() { seq "$1" | sed 's/^/2026-01-01T00:00:00Z GET \/a\/request\/that\/was\/served 200 /'; }
		lines 1000 >small.log
		truncate -s 5G huge.log; lines 1000 >>huge.log
		(echo needle; lines 1000000) >long.log
		systemd-run --wait --unit talker sh -c 'seq 1000; sleep 0.3'
		docker run --name api --network none `+testbed.DockerImage+` seq 100000 >/dev/null`)
	near, far := serve(b, host.As("root")), serve(b, distant(b, host.As("root")))

	small, huge := args{"kind": "file", "target": "/var/tmp/small.log"}, args{"target": "/var/tmp/huge.log"}
	t := medians(10, 5, 0, succeeds(b, near, "logs", small), succeeds(b, near, "logs", huge))
	show("logs, the last 100 lines of a small file", ms(t[0]), "ms")
	atMost(b, "  of a 5 GB file, beside that", ratio(t[1], t[0]), "x", 1.2)

	took := timed(func() {
		if text := near.Call("logs", args{"target": "/var/tmp/long.log", "grep": "needle|haystack"}).Text; !strings.HasSuffix(text, "\nneedle") {
			b.Fatal(text)
		}
	})
	show("logs, grep back through a million lines", ms(took), "ms")

	for _, query := range []args{small, {"kind": "unit", "target": "talker"}, {"kind": "container", "target": "api"}} {
		roundTrips(b, "logs of a "+query["kind"].(string), 1, 0, succeeds(b, near, "logs", query), succeeds(b, far, "logs", query))
	}
}
