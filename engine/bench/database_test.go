//go:build real

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func BenchmarkDatabaseDump(b *testing.B) {
	host, local := testbed.Databases(b).As("root"), b.TempDir()
	host.Root(b, `sqlite3 /root/a.db "CREATE TABLE t AS SELECT value, hex(randomblob(20)), printf('%.160c', 'x') FROM generate_series(1, 1000000)"`)
	agent := testagent.Spawn(b, testagent.Build(b), testbed.Registry(b, fmt.Sprintf(`localRoots: [%q], limits: callSeconds: 110
		servers: box: %s, databases: a: {server: "box", engine: "sqlite", path: "a.db"}`, local, host.Entry(""))), b.TempDir())
	file := filepath.Join(local, "a.sql.gz")
	own := timed(succeeds(b, agent, "db", args{"action": "dump", "local": file}))
	byHand := timed(func() { host.Root(b, "sqlite3 /root/a.db .dump | gzip >/dev/null") })
	info, err := os.Stat(file)
	must(b, err)
	show(fmt.Sprintf("a dump of a million rows, %d MB compressed", info.Size()/1e6), own.Seconds(), "s")
	show("  sqlite3 and gzip alone, on the host", byHand.Seconds(), "s")
	atMost(b, "  peak memory", peakMB(b, agent.PID), "MB", 100)
}
