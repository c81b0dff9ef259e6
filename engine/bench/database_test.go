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

func BenchmarkDatabaseQueries(b *testing.B) {
	host := testbed.Databases(b).As("root")
	port := host.StartPostgres(b)
	host.StartMariaDB(b)
	host.Root(b, "sqlite3 /root/a.db 'CREATE TABLE t (a)'")
	program := testagent.Build(b)
	start := func(host *testbed.Host) *testagent.Agent {
		return spawn(b, program, testbed.Registry(b, fmt.Sprintf(`servers: box: %s, databases: {
			postgres: {server: "box", engine: "postgres", runAs: "postgres", port: %d}
			mariadb: {server: "box", engine: "mariadb"}
			sqlite: {server: "box", engine: "sqlite", path: "a.db"}}`, host.Entry(""), port)))
	}
	near, far := start(host), start(distant(b, host))
	for _, name := range []string{"postgres", "mariadb", "sqlite"} {
		query := args{"database": name, "sql": "SELECT 1"}
		roundTrips(b, "a query to "+name, 1, 0, succeeds(b, near, "db", query), succeeds(b, far, "db", query))
	}
}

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
	show("a page of the million rows, counted", timed(succeeds(b, agent, "db", args{"sql": "SELECT * FROM t"})).Seconds(), "s")
	atMost(b, "  peak memory", peakMB(b, agent.PID), "MB", 100)
}
