//go:build real

package database_test

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"postern/engine"
	"postern/engine/database"
	"postern/engine/result"
	"postern/engine/testagent"
)

var engines = []string{"postgres", "container", "mariadb", "sqlite"}

// in puts a statement in an engine's own quotes.
func in(engine, sql string) string {
	if engine == "mariadb" {
		return strings.ReplaceAll(sql, `"`, "`")
	}
	return sql
}

func TestRealDatabases(t *testing.T) {
	f := startFleet(t)
	agent := testagent.Start(t, f.registry)
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			t.Run("values", func(t *testing.T) { valuesAreExact(t, agent, engine) })
			t.Run("pages", func(t *testing.T) { pagesCoverEveryRow(t, agent, engine) })
			t.Run("reads", func(t *testing.T) { ordinaryReadsPass(t, agent, engine) })
			t.Run("dump", func(t *testing.T) { f.dumpRestoresToEqualData(t, agent, engine) })
		})
	}
	for name, test := range map[string]func(*testing.T, *testagent.Agent){
		"logins": f.everyLoginWorks, "time limit": f.queriesHaveATimeLimit, "second wall": f.secondWallHoldsAlone,
		"lossy dump": f.aDumpThatWouldLoseTextIsRefused, "awkward values": f.awkwardValuesComeBackExactly,
		"awkward statements": sqliteGetsItsStatementWhole, "many rows": sqliteCountsManyRows,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, agent)
		})
	}
}

func valuesAreExact(t *testing.T, agent *testagent.Agent, engine string) {
	binary := map[string]string{"postgres": `\\x00ff0a`, "container": `\\x00ff0a`, "mariadb": "0x00FF0A", "sqlite": "X'00ff0a'"}[engine]
	got := query(t, agent, engine, in(engine, `SELECT * FROM "stock-items" WHERE id > 5`))
	wantRows(t, got, `[["9223372036854775807","two\nlines\tand a tab","12345678901234567890.123456789012345678","2024-03-31 02:30:00","`+binary+`"]]`)
	if columns := strings.Join(got.Columns, " "); columns != "id note price last_update data" || *got.RowCount != 1 {
		t.Errorf("columns %q and %d rows", columns, *got.RowCount)
	}
	three := in(engine, `SELECT note FROM "stock-items" WHERE id < 5 ORDER BY id`)
	wantRows(t, query(t, agent, engine, three), `[[""],[null],["NULL"]]`)
	wantText(t, agent.Call("db", args{"database": engine, "sql": three}).Text, "stdout:\nnote\n\"\"\nNULL\n\"NULL\"", "3 rows")
	wantRows(t, query(t, agent, engine, in(engine, `SELECT note FROM "stock-items" WHERE note LIKE '%$5%';`)), `[["costs $5 <&> \"é😀\""]]`)
	wantRows(t, query(t, agent, engine, "-- saved on Windows\r\nSELECT 'a\r\n.b;''\n\n' AS x, 0.1 AS x, ''\r\n"), `[["a\r\n.b;'\n\n","0.1",""]]`)
	wantRows(t, query(t, agent, engine, "SELECT ''"), `[[""]]`)
	if none := query(t, agent, engine, "SELECT n FROM numbers WHERE n < 0"); *none.RowCount != 0 || len(none.Rows) != 0 {
		t.Error(none.text)
	}
	switch engine {
	case "mariadb":
		wantRows(t, query(t, agent, engine, `SELECT concat('a', char(1 USING utf8mb4), '\n  </row>\n\\'), ' />\nb'`), `[["a\u0001\n  </row>\n\\"," />\nb"]]`)
	case "sqlite":
		wantRows(t, query(t, agent, engine, `SELECT 1e20, 100.0, 0.1 + 0.2, CAST(X'61ff' AS text)`), `[["1.0e+20","100.0","0.30000000000000004","\"a\\xff\""]]`)
		wantRows(t, query(t, agent, engine, `SELECT 'a''"\' || char(0, 10, 233), 2`), `[["a'\"\\\u0000\né","2"]]`)
		wantRows(t, query(t, agent, engine, `SELECT 'a' UNION ALL SELECT 'b' || char(0)`), `[["a"],["b\u0000"]]`)
		wantRows(t, query(t, agent, engine, `SELECT CAST(2.5 AS real) UNION ALL SELECT 5`), `[["2.5"],["5"]]`)
		if twice := query(t, agent, engine, "SELECT n, n FROM numbers"); strings.Join(twice.Columns, " ") != "n n" {
			t.Error(twice.Columns)
		}
	default:
		if none := query(t, agent, engine, "SELECT FROM numbers WHERE n < 4"); *none.RowCount != 3 {
			t.Error(none.text)
		}
	}
	const keyLine = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW"
	key := "SELECT '-----BEGIN OPENSSH PRIVATE KEY-----\n" + keyLine + "\n-----END OPENSSH PRIVATE KEY-----' AS k, 'after' AS a"
	for _, json := range []bool{false, true} {
		text := agent.Call("db", args{"database": engine, "sql": key, "json": json}).Text
		if wantText(t, text, "after"); strings.Contains(text, keyLine) {
			t.Errorf("a key was not masked: %s", text)
		}
	}
	failed := call(t, agent, args{"database": engine, "sql": "SELECT missing FROM numbers"})
	if failed.Status != result.Failed || !strings.Contains(failed.Stderr, "missing") || failed.Rows != nil {
		t.Error(failed.text)
	}
}

func pagesCoverEveryRow(t *testing.T, agent *testagent.Agent, engine string) {
	next := 1
	for cursor, more := "", true; more; {
		page := call(t, agent, args{"database": engine, "sql": "SELECT n, 'a mask is longer than password=abcd' AS t FROM numbers ORDER BY n", "cursor": cursor})
		if page.Status != result.OK || *page.RowCount != 700 || len(page.text) > result.DefaultBytes || page.Cursor != "" && len(page.Rows) < 50 {
			t.Fatal(page.text)
		}
		for _, row := range page.Rows {
			if *row[0] != strconv.Itoa(next) {
				t.Fatalf("row %d is %s", next, *row[0])
			}
			next++
		}
		cursor, more = page.Cursor, page.Cursor != ""
	}
	if next != 701 {
		t.Errorf("the pages had %d rows", next-1)
	}
	text := agent.Call("db", args{"database": engine, "sql": "SELECT n FROM numbers"}).Text
	if wantText(t, text, "rows 1 to 216 of 700", "\n108\n"); strings.Count(text, "\n") > result.DefaultLines {
		t.Error(text)
	}
	if engine == "container" {
		return
	}
	endless := query(t, agent, engine, "SELECT a.n FROM numbers a, numbers b, numbers c")
	if wantText(t, endless.text, "of more than 100000"); endless.RowCount != nil || endless.Stderr != "" {
		t.Error(endless.text)
	}
	repeat := map[string]string{"sqlite": "SELECT hex(zeroblob(%d / 2))"}[engine]
	if repeat == "" {
		repeat = "SELECT repeat('0', %d)"
	}
	if long := query(t, agent, engine, fmt.Sprintf(repeat, 100_000)); long.StdoutID == "" || *long.RowCount != 1 {
		t.Errorf("a long row was not stored: %.500s", long.text)
	}
}

func ordinaryReadsPass(t *testing.T, agent *testagent.Agent, engine string) {
	wantRows(t, query(t, agent, engine, `WITH a AS (WITH b AS (SELECT n FROM numbers WHERE n < 4) SELECT n FROM b)
		SELECT sum(n) OVER (ORDER BY n ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM a ORDER BY 1`), `[["1"],["3"],["5"]]`)
	for _, sql := range map[string][]string{
		"postgres": {
			"SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY n) FROM numbers", "EXPLAIN ANALYZE TABLE numbers", "SHOW data_directory",
			"SELECT state FROM pg_stat_activity WHERE query NOT LIKE '%pg_reload_conf()%'", "SELECT pg_size_pretty(pg_relation_size('numbers'))",
		},
		"mariadb": {"EXPLAIN SELECT * FROM numbers", "SHOW TABLES", "SHOW CREATE TABLE numbers", "DESCRIBE numbers", "SHOW PROCESSLIST", "(SELECT 1)"},
		"sqlite":  {"EXPLAIN QUERY PLAN SELECT * FROM numbers", "EXPLAIN SELECT 1", "PRAGMA table_info(numbers)", "SELECT json_extract('[1]', '$[0]')"},
	}[engine] {
		if got := query(t, agent, engine, sql); len(got.Rows) == 0 {
			t.Errorf("%s: %s", sql, got.text)
		}
	}
	schema := agent.Call("db", args{"database": engine, "action": "schema"}).Text
	wantText(t, strings.ToLower(schema), "exit=0", "table\tkind\tcolumns\tkeys\n", "stock-items", "note text, price", "primary key (id)", "not null", "references")
}

func (f *fleet) dumpRestoresToEqualData(t *testing.T, agent *testagent.Agent, engine string) {
	got := call(t, agent, args{"database": engine, "action": "dump", "local": f.local})
	dump, err := os.ReadFile(got.Local)
	if got.Status != result.OK || err != nil {
		t.Fatal(got.text, err)
	}
	f.Put(t, engine+".gz", string(dump))
	var restore, original, restored string
	switch engine {
	case "mariadb":
		const client = "mariadb --no-defaults --default-character-set=utf8mb4 --binary-as-hex "
		f.Root(t, client+"-e 'CREATE DATABASE restored'")
		restore, original, restored = client+"restored", client+"shop -e", client+"restored -e"
	case "sqlite":
		restore, original, restored = "sqlite3 /tmp/restored", "runuser -u tester -- sqlite3 -init /dev/null -cmd '.timeout 5000' -quote '/home/tester/the shop.db'", "sqlite3 -quote /tmp/restored"
		defer func() { wantText(t, f.Root(t, restored+" 'PRAGMA user_version'"), "7") }()
	default:
		f.Root(t, f.postgres+"-c 'CREATE DATABASE restored_"+engine+"'")
		restore, original, restored = f.postgres+"restored_"+engine, f.postgres+"shop -P null=- -c", f.postgres+"restored_"+engine+" -P null=- -c"
	}
	f.Root(t, "zcat /fixture/"+engine+".gz >/tmp/"+engine+".sql; "+restore+" </tmp/"+engine+".sql")
	for _, table := range []string{`"stock-items"`, "numbers"} {
		all := " '" + in(engine, "SELECT * FROM "+table+" ORDER BY 1") + "'"
		if want, have := f.Root(t, original+all), f.Root(t, restored+all); have != want || len(want) < 100 {
			t.Errorf("%s was restored as\n%s\nfrom\n%s", table, have, want)
		}
	}
}

func (f *fleet) aDumpThatWouldLoseTextIsRefused(t *testing.T, agent *testagent.Agent) {
	text := agent.Call("db", args{"database": "sqlite-nul", "action": "dump", "local": f.local}).Text
	wantText(t, text, "holds a NUL, in: it's;", "no dump was kept")
}

func (f *fleet) everyLoginWorks(t *testing.T, agent *testagent.Agent) {
	for _, name := range []string{"container-file", "peer", "mysql-peer", "sqlite-owner", "mariadb-busybox", "sqlite-busybox"} {
		sudo := name == "mysql-peer"
		got := call(t, agent, args{"database": name, "sql": "SELECT n, 'é' FROM numbers", "sudo": sudo})
		if got.Status != result.OK || *got.RowCount != 700 || *got.Rows[0][1] != "é" || got.Stderr != "" {
			t.Errorf("%s: %s", name, got.text)
		}
		got = call(t, agent, args{"database": name, "action": "dump", "local": f.local, "sudo": sudo})
		if got.Status != result.OK || !strings.Contains(gunzip(t, got.Local), "9223372036854775807") {
			t.Errorf("%s: %s", name, got.text)
		}
	}
	wrong := call(t, agent, args{"database": "wrong-password"})
	if wantText(t, wrong.Stderr, "password authentication failed"); strings.Contains(wrong.text, "s3cr3t") {
		t.Error(wrong.text)
	}
	query(t, agent, "postgres", "SELECT 1")
	query(t, agent, "sqlite", "SELECT 1")
	if ran := f.Root(t, "ls /tmp"); strings.Contains(ran, "rc-ran") {
		t.Errorf("a client's start-up file ran: %s", ran)
	}
	err := filepath.WalkDir(agent.StateDir, func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte("s3cr3t")) {
			return fmt.Errorf("%s holds the password", path)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
}

func (f *fleet) queriesHaveATimeLimit(t *testing.T, agent *testagent.Agent) {
	const endless = "SELECT sum(a.n + b.n + c.n + d.n) FROM numbers a, numbers b, numbers c, numbers d"
	for name, message := range map[string]string{
		"postgres-quick": "statement timeout", "mariadb-quick": "max_statement_time", "sqlite-quick": "time limit of 1 s",
	} {
		_, wait := agent.Begin("db", args{"database": name, "sql": endless})
		if processes := f.Root(t, "sleep 0.6; ps -eo args ww"); strings.Contains(processes, "s3cr3t") ||
			strings.Contains(processes, "numbers d") {
			t.Errorf("the password or the statement is in the process list:\n%s", processes)
		}
		text := wait().Text
		if wantText(t, text, message); strings.HasPrefix(text, "exit=0") {
			t.Error(text)
		}
	}
}

// secondWallHoldsAlone shows the policy a harmless statement, and sends a superuser's session another.
func (f *fleet) secondWallHoldsAlone(t *testing.T, agent *testagent.Agent) {
	e := engine.New(engine.Options{Registry: f.registry, StateDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)})
	defer e.Close()
	reg, _, err := e.Registry()
	if err != nil {
		t.Fatal(err)
	}
	for name, refusals := range map[string]map[string]string{
		"postgres": {
			"UPDATE numbers SET n = 0 RETURNING n":                        "read-only transaction",
			"WITH d AS (DELETE FROM numbers RETURNING n) SELECT * FROM d": "read-only transaction",
			"SELECT nextval('counter')":                                   "read-only transaction",
			"SELECT 1; COMMIT; DELETE FROM numbers":                       "multi-query",
			"SELECT 1 \\! touch /tmp/breach":                              "syntax error",
			"COPY numbers TO PROGRAM 'touch /tmp/breach'":                 "as cursor",
			"ALTER SYSTEM SET work_mem = '5MB'":                           "as cursor",
			"SELECT lo_export(1, '/tmp/breach')":                          "calls lo_export",
			"VALUES (1), (pg_reload_conf()::int)":                         "calls pg_reload_conf",
			`SELECT U&"pg_read_fil\0065"('PG_VERSION')`:                   "calls pg_read_file",
			"SELECT * FROM peek":                                          "calls pg_read_file",
		},
		"mariadb": {
			"SELECT nextval(counter)":                "READ ONLY transaction",
			"SELECT 1; DELETE FROM numbers":          "SQL syntax",
			"SELECT 1 \\! touch /tmp/breach":         "SQL syntax",
			"SELECT 1 INTO/**/OUTFILE '/tmp/breach'": "not-a-query",
			"SELECT `load_file` ('/etc/hosts')":      "not-a-query",
			"/* */ SET GLOBAL max_connections = 99":  "not-a-query",
			"/*!DROP TABLE numbers*/ -- \nSELECT 1":  "not-a-query",
		},
		"sqlite": {
			"WITH x AS (SELECT 1) DELETE FROM numbers":     "readonly database",
			"PRAGMA user_version = 1":                      "readonly database",
			"SELECT writefile('/tmp/breach', 'x')":         "safe mode",
			"SELECT readfile('/etc/hosts')":                "safe mode",
			"SELECT 1\n.shell touch /tmp/breach":           "syntax error",
			"SELECT 1\ngo\n.shell touch /tmp/breach":       "syntax error",
			"SELECT 1 --\n /\n.shell touch /tmp/breach":    "syntax error",
			"-- SELECT\n.shell touch /tmp/breach":          "not-a-query",
			"SELECT 1;\n.shell touch /tmp/breach":          "not-a-query",
			"SELECT 1; PRAGMA query_only = OFF":            "not-a-query",
			"VACUUM INTO '/tmp/breach'":                    "not-a-query",
			"SELECT data FROM 'fsdir' WHERE path = '/tmp'": "not-a-query",
		},
	} {
		target, paging := database.Target{Database: reg.Databases[name]}, database.Paging{Room: result.DefaultBytes}
		harmless, _ := target.Query("SELECT 1", paging)
		for sql, cause := range refusals {
			request, err := target.Query(sql, paging)
			if err != nil {
				t.Fatal(err)
			}
			request.Typed = harmless.Typed
			report, err := e.Run(context.Background(), engine.Call{Tool: "db", Caller: "test"}, request)
			if err != nil {
				t.Fatal(err)
			}
			if text := string(report.JSON()); report.Answers[0].Status != result.Failed || !strings.Contains(text, cause) {
				t.Errorf("%s on %s: want a failure with %q, got %s", sql, name, cause, text)
			}
		}
		wantRows(t, query(t, agent, name, "SELECT sum(n) FROM numbers"), `[["245350"]]`)
	}
	f.Root(t, "test ! -e /tmp/breach")
}
