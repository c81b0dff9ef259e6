//go:build real

package bench

import (
	"testing"

	"postern/engine/testbed"
)

func BenchmarkLogs(b *testing.B) {
	host := testbed.OpenSSH(b)
	host.Root(b, `cd /var/tmp
		lines() { seq "$1" | sed 's/^/2026-01-01T00:00:00Z GET \/a\/request\/that\/was\/served 200 /'; }
		lines 1000 >small.log
		truncate -s 5G huge.log; lines 1000 >>huge.log`)
	near := serve(b, host)

	small, huge := args{"kind": "file", "target": "/var/tmp/small.log"}, args{"target": "/var/tmp/huge.log"}
	t := medians(10, 5, 0, succeeds(b, near, "logs", small), succeeds(b, near, "logs", huge))
	show("logs, the last 100 lines of a small file", ms(t[0]), "ms")
	atMost(b, "  of a 5 GB file, beside that", ratio(t[1], t[0]), "x", 1.2)
}
