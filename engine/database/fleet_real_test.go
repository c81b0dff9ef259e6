//go:build real

package database_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"postern/engine/testbed"
)

// password has all that a shell, a URL or an env file could trip over.
const password = `s3cr3t $(id) #@:/%41"\x`

// tables is the same in all three dialects, but for the quotes around a name and the form of bytes.
func tables(quote, decimal, bytesType, bytes string) string {
	return fmt.Sprintf(`CREATE TABLE %[1]sstock-items%[1]s (id bigint PRIMARY KEY, note text, price %[2]s, last_update %[5]s, data %[3]s);
INSERT INTO %[1]sstock-items%[1]s VALUES
	(9223372036854775807, 'two
lines	and a tab', '12345678901234567890.123456789012345678', '2024-03-31 02:30:00', %[4]s),
	(2, '', NULL, NULL, NULL), (3, NULL, NULL, NULL, NULL), (4, 'NULL', NULL, NULL, NULL), (5, 'costs $5 <&> "é😀"', NULL, NULL, NULL);
CREATE TABLE numbers (n integer NOT NULL, item bigint, FOREIGN KEY (item) REFERENCES %[1]sstock-items%[1]s (id));
INSERT INTO numbers (n) WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 700) SELECT n FROM s;
`, quote, decimal, bytesType, bytes, map[string]string{`"`: "timestamp", "`": "datetime"}[quote])
}

// fleet is one host with every kind of database, reached in every way.
type fleet struct {
	*testbed.Host
	registry, local string
	postgres        string // runs psql as the administrator
}

func startFleet(t *testing.T) *fleet {
	f := &fleet{Host: testbed.Databases(t), local: t.TempDir()}
	postgresSetup := fmt.Sprintf("CREATE ROLE app SUPERUSER LOGIN PASSWORD '%s'; CREATE DATABASE shop;\n\\c shop\n", password) +
		tables(`"`, "numeric", "bytea", `'\x00ff0a'`) + "CREATE SEQUENCE counter; CREATE VIEW peek AS SELECT pg_read_file('PG_VERSION');"
	var pgPort, myPort int
	var started sync.WaitGroup
	started.Go(func() {
		pgPort = f.StartPostgres(t)
		f.postgres = fmt.Sprintf("cd /; runuser -u postgres -- psql -qAt -v ON_ERROR_STOP=1 -p %d ", pgPort)
		f.Put(t, "pg.sql", postgresSetup)
		f.Root(t, f.postgres+"</fixture/pg.sql")
	})
	started.Go(func() {
		myPort = f.StartMariaDB(t)
		f.Put(t, "my.sql", fmt.Sprintf(`SET sql_mode = NO_BACKSLASH_ESCAPES; CREATE USER app@'%%' IDENTIFIED BY '%s';
			GRANT ALL ON *.* TO app@'%%'; CREATE DATABASE shop; USE shop; CREATE SEQUENCE counter;`, password)+
			tables("`", "decimal(40,18)", "blob", "X'00ff0a'"))
		f.Put(t, "lite.sql", tables(`"`, "text", "blob", "X'00ff0a'")+"PRAGMA user_version = 7; PRAGMA journal_mode = WAL;")
		f.Root(t, `mariadb --default-character-set=utf8mb4 </fixture/my.sql
			runuser -u tester -- sqlite3 '/home/tester/the shop.db' </fixture/lite.sql
			sqlite3 /home/tester/nul.db "CREATE VIRTUAL TABLE f USING fts5(a); CREATE TABLE [it's] (a, [b c]); INSERT INTO [it's] VALUES (1, 'x' || char(0) || 'y')"`)
	})
	f.StartDocker(t)
	f.RunPostgresContainer(t, "shop-db", "-e POSTGRES_USER=app -e POSTGRES_DB=shop -e POSTGRES_PORT=1 -e POSTGRES_PASSWORD_FILE=/tmp/secret", postgresSetup)
	started.Wait()

	secret := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(secret, []byte(password+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	f.Put(t, "secret", password+"\n")
	f.Put(t, "url.env", fmt.Sprintf("DATABASE_URL=postgresql://app:s3cr3t%%20$(id)%%20%%23%%40:%%2F%%2541%%22%%5Cx@127.0.0.1:%d/shop?sslmode=disable\n", pgPort))
	f.Put(t, "app.env", fmt.Sprintf("DB_HOST=127.0.0.1\nDB_PORT=%d\nDB_DATABASE=shop\nDB_USERNAME=app\nDB_PASSWORD='%s'\n", myPort, password))
	// Start-up files that would change what a query means, or run something.
	f.Put(t, "psqlrc", "\\! touch /tmp/psqlrc-ran\n\\x\n\\timing\n")
	f.Put(t, "sqliterc", ".shell touch /tmp/sqliterc-ran\n.timer on\n")
	f.Put(t, "my.cnf", "[client]\ndefault-character-set=gbk\n[mysql]\ntable\nvertical\nhtml\nforce\nsafe-updates\nselect-limit=3\nverbose\nshow-warnings\n"+
		"column-type-info\ndelimiter=//\n[mysqldump]\nno-data\nskip-comments\n")
	f.Root(t, `cd /home/tester; docker exec -i shop-db sh -c 'cat >/tmp/secret' </fixture/secret
		for name in url.env app.env; do install -o tester /fixture/$name $name; done
		for name in psqlrc sqliterc; do install -o tester /fixture/$name .$name; done
		cp /fixture/my.cnf /root/.my.cnf
		printf '[client]\npassword=another\n' >.my.cnf
		echo 'dash ALL=(postgres) NOPASSWD: /usr/bin/psql, /usr/bin/pg_dump' >/etc/sudoers.d/narrow
		echo 'dash ALL=(tester) NOPASSWD: /usr/bin/sqlite3' >>/etc/sudoers.d/narrow
		mkdir /busybox; for name in awk gzip timeout; do ln -s /bin/busybox /busybox/$name; done`)
	f.registry = testbed.Registry(t, fmt.Sprintf(`localRoots: [%[6]q]
		servers: {box: %[1]s, narrow: %[2]s, admin: %[7]s, small: %[8]s}
		databases: {
			postgres: {server: "box", engine: "postgres", envFile: "~/url.env"}
			mariadb: {server: "box", engine: "mariadb", envFile: "app.env"}
			sqlite: {server: "box", engine: "sqlite", path: "~/the shop.db"}
			container: {server: "box", engine: "postgres", container: "shop-db"}
			"container-file": {server: "box", engine: "postgres", container: "shop-db", envFile: "app.env"}
			peer: {server: "narrow", engine: "postgres", runAs: "postgres", port: %[3]d, database: "shop"}
			"mysql-peer": {server: "admin", engine: "mysql", database: "shop"}
			"sqlite-owner": {server: "narrow", engine: "sqlite", runAs: "tester", path: "/home/tester/the shop.db"}
			"mariadb-busybox": {server: "small", engine: "mariadb", envFile: "app.env"}
			"sqlite-busybox": {server: "small", engine: "sqlite", path: "the shop.db"}
			"sqlite-awkward": {server: "box", engine: "sqlite", path: "awkward.db"}
			"sqlite-nul": {server: "box", engine: "sqlite", path: "nul.db"}
			"postgres-quick": {server: "box", engine: "postgres", port: %[3]d, database: "shop", user: "app", password: file: %[5]q, querySeconds: 1}
			"mariadb-quick": {server: "box", engine: "mysql", port: %[4]d, database: "shop", user: "app", password: file: %[5]q, querySeconds: 1}
			"sqlite-quick": {server: "box", engine: "sqlite", path: "the shop.db", querySeconds: 1}
			"wrong-password": {server: "box", engine: "postgres", port: %[3]d, user: "nobody", password: file: %[5]q}
		}`, f.Entry(""), f.As("dash").Entry(`shell: "sh"`), pgPort, myPort, secret, f.local, f.As("sudoer").Entry(""),
		f.Entry(`shell: "sh", env: PATH: "/busybox:/usr/bin"`)))
	return f
}
