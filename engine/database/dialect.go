// Package database queries and dumps PostgreSQL, MySQL, MariaDB and SQLite through their own clients on the host.
//
// A query meets two walls. The policy judges it as the client command that it stands for (request.go). Then the
// database runs it as one statement in a read-only transaction (sql/*_query.sql), and fence.go stops what such a
// transaction would still allow. The login is found on the host and stays there (host/login.sh).
package database

import (
	"embed"
	"strings"

	"postern/engine/registry"
	"postern/engine/shell"
)

//go:embed host/*.sh sql/*.sql
var sources embed.FS

// dialect is all that differs between engines, beside the files in host/ and sql/ that bear its name.
type dialect struct {
	name string // also its language in package snippet

	// queryWords and dumpWords are the commands that the actions stand for, less the database.
	queryWords, dumpWords []string
	// logins are the variables by which host/login.sh knows this engine's settings.
	logins string
	// decode reads one record of the client's output.
	decode func(record, mark string) (columns []string, cells row, err error)
	// headed is set if the first record's cells are the names of the columns.
	headed bool
	// mostCounted bounds the work of counting rows, from a page's start on. XML is slow to print.
	mostCounted int64
	// dumpEnd starts one of the last lines of a dump that is whole.
	dumpEnd string
}

func dialectOf(db *registry.Database) dialect {
	switch db.Engine {
	case "postgres":
		return dialect{
			name: "postgres", queryWords: []string{"psql", "-c"}, dumpWords: []string{"pg_dump"},
			logins: `d_admin=postgres d_schemes='postgres pgsql postgis' d_prefixes='POSTGRES_ POSTGRESQL_ PG'`,
			decode: decodePostgres, headed: true, mostCounted: 1_000_000, dumpEnd: "-- PostgreSQL database dump complete",
		}
	case registry.SQLite:
		return dialect{
			name: "sqlite", queryWords: []string{"sqlite3", "-readonly", "-cmd"}, dumpWords: []string{"sqlite3", "-readonly", "-cmd", ".dump"},
			decode: decodeSQLite, headed: true, mostCounted: 1_000_000, dumpEnd: "COMMIT;",
		}
	default:
		d := dialect{
			name: "mysql", queryWords: []string{db.Engine, "-e"}, dumpWords: []string{"mysqldump", "--single-transaction"},
			logins: `d_admin=root d_schemes='mysql mariadb' d_prefixes='MARIADB_ MYSQL_ MARIADB_ROOT_ MYSQL_ROOT_ WORDPRESS_DB_'`,
			decode: decodeMySQL, mostCounted: 100_000, dumpEnd: "-- Dump completed",
		}
		if db.Engine == "mariadb" {
			d.dumpWords[0] = "mariadb-dump"
		}
		return d
	}
}

func hostScript(names ...string) string { return shell.Scripts(sources, names...) }

// sqlText returns one of the dialect's texts from sql/, or nothing if it needs none.
func (d dialect) sqlText(name string) string {
	source, _ := sources.ReadFile("sql/" + d.name + "_" + name + ".sql")
	var kept strings.Builder
	for line := range strings.Lines(shell.Compact(string(source))) {
		if !strings.HasPrefix(line, "-- ") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
