package database_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

// stubbed is a simulated host whose database clients are scripts in the test.
type stubbed struct {
	*testbed.Host
	agent *testagent.Agent
	local string
}

func stub(t *testing.T, server, databases string) *stubbed {
	t.Helper()
	s := &stubbed{Host: testbed.Sim(t), local: t.TempDir()}
	s.put(t, ".profile", "PATH=$HOME:$PATH\n")
	entry := s.Entry(server)
	s.agent = testagent.Start(t, testbed.Registry(t, fmt.Sprintf("localRoots: [%q]\nservers: box: %s\ndatabases: {%s}", s.local, entry, databases)))
	return s
}

// put writes a file in the host's home.
func (s *stubbed) put(t *testing.T, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(s.Sim.Home, name), []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
}

const threeEngines = `pg: {server: "box", engine: "postgres"}, my: {server: "box", engine: "mysql"}, lite: {server: "box", engine: "sqlite", path: "a.db"}`

func TestOnlyOneReadingStatementPassesOnAnyPolicy(t *testing.T) {
	t.Parallel()
	for _, policy := range []string{`policy: "readonly"`, `policy: "full", askBefore: "nothing"`, `policy: "restricted", allow: ["tool:db ..."]`} {
		s := stub(t, policy, threeEngines)
		for database, statements := range map[string][]string{
			"pg": {
				"UPDATE t SET a = 1 WHERE b = 2", "SELECT 1; SELECT 2", `\dt`, "COMMIT", "SET search_path = x", "SELECT pg_read_file('/etc/hosts')",
				"SELECT pg_terminate_backend(1)", "WITH d AS (DELETE FROM t RETURNING 1) SELECT 1", "COPY t TO PROGRAM 'true'", "-- nothing",
			},
			"my":   {"SELECT 1 INTO OUTFILE '/dev/null'", "SELECT load_file('/etc/hosts')", `SELECT 1\G`, "use other", "SET @a = 1", "DROP TABLE t"},
			"lite": {".tables", "ATTACH 'b.db' AS b", "SELECT readfile('/etc/hosts')", "SELECT 1; SELECT 2", "PRAGMA journal_mode = off"},
		} {
			for _, sql := range statements {
				if got := call(t, s.agent, args{"database": database, "sql": sql}); got.Status != result.Denied {
					t.Errorf("%s with %s: %s", sql, policy, got.text)
				}
			}
		}
		if s.Sim.Connections() != 0 {
			t.Error("a refused query dialled the host")
		}
	}
}

func TestEntriesNameTheActionAndTheDatabase(t *testing.T) {
	t.Parallel()
	const databases = `app: {server: "box", engine: "postgres", container: "app-db"}`
	s := stub(t, `policy: "restricted", allow: ["tool:db schema app"]`, databases)
	s.put(t, "docker", "#!/bin/sh\necho 'no such container' >&2; exit 1\n")
	wantText(t, s.agent.Call("db", args{}).Text, "no such container")
	wantText(t, s.agent.Call("db", args{"sql": "SELECT 1"}).Text, "`tool:db query app` matches no allow entry")
	wantText(t, s.agent.Call("db", args{"sudo": true}).Text, "`sudo tool:db schema app` matches no allow entry")

	s = stub(t, `policy: "full", deny: ["pg_dump ..."]`, databases)
	wantText(t, s.agent.Call("db", args{"action": "dump", "local": s.local}).Text, "deny entry `pg_dump ...`")
	s = stub(t, `shell: "none"`, `app: {server: "box", engine: "postgres"}`)
	wantText(t, s.agent.Call("db", args{}).Text, "needs a shell")
}

func TestBadCallsSayWhatToDo(t *testing.T) {
	t.Parallel()
	s := stub(t, "", threeEngines+`, nowhere: {server: "box", engine: "sqlite"}`)
	for want, arguments := range map[string]args{
		"give database as one of: lite, my, nowhere, pg": {"sql": "SELECT 1"},
		`named "gp"; give one of: lite, my, nowhere, pg`: {"database": "gp"},
		"query needs sql":        {"database": "pg", "action": "query"},
		"dump takes no sql":      {"database": "pg", "action": "dump", "sql": "SELECT 1"},
		"only a dump goes":       {"database": "pg", "sql": "SELECT 1", "local": "rows.txt"},
		"not one that db gave":   {"database": "pg", "cursor": "-1"},
		"over 100 KiB":           {"database": "pg", "sql": "SELECT " + strings.Repeat("1", 200_000)},
		"operator adds its path": {"database": "nowhere"},
		"localRoots":             {"database": "pg", "action": "dump", "local": filepath.Join(t.TempDir(), "x.gz")},
	} {
		reply := s.agent.Call("db", arguments)
		if wantText(t, reply.Text, want); !reply.IsError {
			t.Errorf("%v is no error", arguments)
		}
	}
}

func TestABadDumpNeverReplacesAGoodOne(t *testing.T) {
	t.Parallel()
	const whole = "CREATE TABLE t (password text); -- password=hunter2\n-- PostgreSQL database dump complete\n--\n\n"
	s := stub(t, `shell: "sh"`, `app: {server: "box", engine: "postgres"}`)
	local := filepath.Join(s.local, "app.sql.gz")
	s.put(t, "whole", whole)
	s.put(t, "pg_dump", "#!/bin/sh\ncat whole\n")
	if got := call(t, s.agent, args{"action": "dump", "local": local}); got.Status != result.OK || gunzip(t, local) != whole {
		t.Fatal(got.text)
	}
	wantText(t, s.agent.Call("db", args{"action": "dump", "local": local}).Text, "set overwrite")

	const realGzip = `PATH=${PATH#*:} gzip "$@"`
	for _, fault := range []struct{ dumper, gzip, want string }{
		{"head -n 1 whole; echo 'lost the server' >&2; exit 2", realGzip, "lost the server"},
		{"cat whole; exit 3", realGzip, "exit=3"},
		{"head -n 1 whole", realGzip, "not whole"},
		{"cat whole whole | head -n 5", realGzip, "not whole"},
		{"cat whole", realGzip + "; exit 4", "exit=4"},
		{"cat whole", realGzip + " | head -c 40", "not whole"},
		{"cat whole", "cat; sleep 600", "invalid header"},
	} {
		s.put(t, "pg_dump", "#!/bin/sh\n"+fault.dumper+"\n")
		s.put(t, "gzip", "#!/bin/sh\n"+fault.gzip+"\n")
		text := s.agent.Call("db", args{"action": "dump", "local": local, "overwrite": true}).Text
		wantText(t, text, fault.want, "no dump was kept")
		if left, _ := os.ReadDir(s.local); gunzip(t, local) != whole || len(left) != 1 {
			t.Fatalf("after %+v the folder has %v", fault, left)
		}
	}
}

func TestADumpIsCompressedHereIfTheHostHasNoGzip(t *testing.T) {
	t.Parallel()
	s := stub(t, `env: PATH: "."`, `app: {server: "box", engine: "postgres"}`)
	s.put(t, "cat", "#!/bin/sh\nPATH=/usr/bin:/bin cat\n")
	s.put(t, "pg_dump", "#!/bin/sh\nPATH=/usr/bin:/bin seq 100000; echo '-- PostgreSQL database dump complete'\n")
	got := call(t, s.agent, args{"action": "dump", "local": s.local + "/new/"})
	if got.Status != result.OK || !strings.HasSuffix(got.Local, ".sql.gz") || !strings.Contains(gunzip(t, got.Local), "\n100000\n") {
		t.Fatal(got.text)
	}
}

func TestEnvFilesAreReadAsData(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "sh"} {
		s := stub(t, fmt.Sprintf("shell: %q", shell), `pg: {server: "box", engine: "postgres", envFile: ".env"}
			other: {server: "box", engine: "postgres", envFile: "~/.env", user: "other"}
			my: {server: "box", engine: "mariadb", envFile: ".env"}`)
		s.put(t, "secret", "from a file\n")
		// Each client fails, after saying how it was told to log in.
		for _, client := range []string{"psql", "mariadb"} {
			s.put(t, client, "#!/bin/sh\nfor word; do case $word in --host=* | --port=* | --user* | --dbname=* | [a-z]*) printf '%s ' \"$word\" ;; esac; done >&2\n"+
				"printf '[%s]' \"$PGPASSWORD$MYSQL_PWD\" >&2; exit 1\n")
		}
		const plain = "--host=localhost --username=app --dbname=shop "
		for _, c := range []struct{ database, file, want string }{
			{"pg", "DB_USER=app\nDB_NAME=shop\nDB_PASSWORD=a#b=c # comment", plain + "[a#b=c]"},
			{"pg", "\uFEFFexport DB_USER = app \r\n\r\n# DB_NAME=x\r\n  DB_NAME='shop'\r\nDB_PASSWORD=\"a \\\"b\\\\ #c\" # d\r\n", plain + `[a "b\ #c]`},
			{"pg", "DB_USER=app\nDB_NAME=shop\nDB_PASSWORD=$(touch ran)`touch ran`\ntouch ran\n$(touch ran)=1\nA=${B:-$(touch ran)}\n", plain + "[$(touch ran)`touch ran`]"},
			{"pg", "DB_USER=old\nDB_USER=app\nDB_NAME=shop\nDB_PASSWORD_FILE=secret\nKEY=\"one\nDB_USER=inner\nthree\"\n", plain + "[from a file]"},
			{"pg", "U=app\nDATABASE_URL=\"postgres://${U}:p%40ss@w@[::1]:${P:-6432}/shop?x=1\"\n", "--host=::1 --port=6432 --username=app --dbname=shop [p@ss@w]"},
			{"pg", "DATABASE_URL=mysql://a:b@c/d\nPOSTGRES_PASSWORD=p\n", "--host=localhost --username=postgres [p]"},
			{"other", "DB_USER=app\nDB_PASSWORD=not-theirs\nDB_HOST=localhost:6432\n", "--host=localhost --port=6432 --username=other []"},
			{"my", "MYSQL_ROOT_PASSWORD=r\nMYSQL_USER=app\nMYSQL_PASSWORD=p\nMYSQL_DATABASE=shop\n", "--user=app shop [p]"},
			{"my", "MYSQL_ROOT_PASSWORD=r\nMYSQL_ROOT_HOST=%\nMYSQL_DATABASE=shop\nMYSQL_PORT=3307\n", "--host=127.0.0.1 --port=3307 --user=root shop [r]"},
			{"my", "DB_NAME=--tee=ran\n", "the database name that was found is a connection string or starts with a dash; give database in the registry\n"},
			{"pg", "TOKEN=x\n", "the env file .env has no settings for this engine, such as DATABASE_URL or DB_USER and DB_PASSWORD; mend envFile in the registry\n"},
		} {
			s.put(t, ".env", c.file)
			if got := call(t, s.agent, args{"database": c.database, "sql": "SELECT 1"}); got.Stderr != c.want {
				t.Errorf("%s read %q as\n%s, not\n%s", shell, c.file, got.Stderr, c.want)
			}
		}
		if _, err := os.Stat(filepath.Join(s.Sim.Home, "ran")); err == nil {
			t.Error("part of an env file was run")
		}
	}
}

func TestASQLiteFileIsJudgedWhereItResolves(t *testing.T) {
	t.Parallel()
	s := stub(t, "", `lite: {server: "box", engine: "sqlite", path: "a.db"}`)
	s.put(t, "server.key", "")
	if err := os.Symlink("server.key", filepath.Join(s.Sim.Home, "a.db")); err != nil {
		t.Fatal(err)
	}
	wantText(t, s.agent.Call("db", args{}).Text, "key-material", "resolves to")
}

func TestHintsNameTheRegisteredDatabase(t *testing.T) {
	t.Parallel()
	s := stub(t, "", `app: {server: "box", engine: "postgres", container: "app-db"}`)
	for command, want := range map[string]string{
		"docker exec app-db psql -c 'select 1'": `db({"server":"box","action":"query","database":"app","sql":"select 1"})`,
		"docker exec app-db pg_dump > app.sql":  `db({"server":"box","action":"dump","database":"app"})`,
	} {
		wantText(t, s.agent.Call("exec", args{"command": command, "dry_run": true}).Text, want)
	}
}

func TestALongDumpGoesOnAsAJob(t *testing.T) {
	t.Parallel()
	s := stub(t, "", `app: {server: "box", engine: "postgres"}}, limits: {callSeconds: 1`)
	s.put(t, "pg_dump", "#!/bin/sh\nuntil [ -e go ]; do sleep 0.05; done; echo '-- PostgreSQL database dump complete'\n")
	running := call(t, s.agent, args{"action": "dump", "local": s.local})
	if running.Status != result.Running {
		t.Fatal(running.text)
	}
	s.put(t, "go", "")
	var text string
	testagent.Eventually(t, "the dump ends", func() bool {
		text = s.agent.Call("job", args{"id": running.Job}).Text
		return !strings.Contains(text, "running")
	})
	wantText(t, text, "exit=0", s.local)
}
