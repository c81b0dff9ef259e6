//go:build real

package bench

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

// operation is a use of a tool, and what a person would type to the same end.
type operation struct {
	name      string // starts with the tool's
	arguments args
	varying   func(b *testing.B, call way) (next func() args) // in place of arguments
	byHand    []string
	want      string  // in postern's answer
	trips     float64 // the target, if there is one
	changes   bool
}

// BenchmarkEveryTool times each tool through stdio and HTTP beside ssh with ControlMaster, and from the command line
// beside a cold ssh. BENCH=EveryTool/plain/write picks one.
func BenchmarkEveryTool(b *testing.B) {
	program := testagent.Build(b)
	b.Run("plain", func(b *testing.B) {
		host := testbed.OpenSSH(b)
		host.Root(b, `cd ~tester; cp /etc/login.defs edited; echo 'edit 0;' >>edited; cp edited by-hand
			`+requestLog+` 20000 >access.log; head -c 300000 /dev/urandom >fetched; seq 50 >nohup.out; chown tester: *`)
		compare(b, program, host, "", plainOperations())
	})
	b.Run("systemd", func(b *testing.B) {
		site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
		defer site.Close()
		host := testbed.Systemd(b).As("root")
		host.StartDocker(b)
		host.Root(b, `systemd-run --unit talker sh -c 'seq 1000; exec sleep 3600'
			docker run -d --network none --stop-timeout 0 --name api `+testbed.DockerImage+` sh -c 'seq 100000; exec sleep 3600'`)
		compare(b, program, host, "", systemdOperations(site.URL))
	})
	b.Run("databases", func(b *testing.B) {
		host := testbed.Databases(b).As("root")
		port := host.StartPostgres(b)
		host.StartMariaDB(b)
		host.Root(b, "sqlite3 /root/a.db 'CREATE TABLE t (a)'")
		compare(b, program, host, fmt.Sprintf(`databases: {
			postgres: {server: "box", engine: "postgres", runAs: "postgres", port: %d}
			mariadb: {server: "box", engine: "mariadb"}
			sqlite: {server: "box", engine: "sqlite", path: "a.db"}}`, port), databaseOperations(port))
	})
}

// requestLog is a command that prints as many lines of a web server's log as its argument says.
const requestLog = `awk 'BEGIN { for (i = 1; i <= ARGV[1]; i++) printf "10.0.%d.%d - - [01/Jan/2026:00:00:00 +0000] \"GET /item/%d HTTP/1.1\" 200 %d\n", i % 7, i % 251, i, i * 37 % 9973 }'`

func plainOperations() []operation {
	const pipeline = "cut -d: -f7 /etc/passwd | sort | uniq -c"
	edits := 0
	return []operation{
		{name: "servers", arguments: args{}, byHand: []string{"ssh", "-G", "HOST"}, want: "box"},
		{name: "inspect", arguments: args{"command": pipeline}, byHand: overSSH(pipeline), want: "/bin/bash", trips: 1},
		{name: "exec", arguments: args{"command": "mkdir -p made && echo done"}, byHand: overSSH("mkdir -p made && echo done"), want: "done", changes: true},
		{name: "job-poll", varying: pollingAJob, byHand: overSSH("kill -0 $PPID && tail -n 100 nohup.out"), want: "49\n50", trips: 1},
		{name: "files-read", arguments: args{"path": "/etc/passwd"}, byHand: overSSH("cat /etc/passwd"), want: "tester", trips: 1},
		{name: "files-list", arguments: args{"action": "list", "path": "/etc"}, byHand: overSSH("ls -lA /etc"), want: "bash.bashrc", trips: 1},
		{
			name: "files-find", arguments: args{"action": "find", "path": "/usr/share", "name": "*.conf"},
			byHand: overSSH("find /usr/share -name '*.conf' -ls | sort -k 11"), want: ".conf", trips: 1,
		},
		{name: "logs-file", arguments: args{"kind": "file", "target": "access.log"}, byHand: overSSH("tail -n 100 access.log"), want: "/item/20000 ", trips: 1},
		{
			name: "write", want: "+edit ", trips: 2, changes: true,
			varying: func(*testing.B, way) func() args {
				return func() args {
					edits++
					return args{"path": "edited", "old": fmt.Sprintf("edit %d;", edits-1), "new": fmt.Sprintf("edit %d;", edits)}
				}
			},
			// One call, although a person would look at the file first.
			byHand: overSSH(`cp -p by-hand by-hand.bak && cp -p by-hand by-hand.new && sed "s/edit [0-9]*;/edit $$;/" by-hand >by-hand.new &&
				sync by-hand.bak by-hand.new && mv by-hand.new by-hand && sync . && { diff -u by-hand.bak by-hand; [ $? = 1 ]; }`),
		},
		{
			name: "transfer-up", arguments: args{"direction": "up", "local": "sent", "remote": "sent", "overwrite": true},
			byHand: []string{"scp", "-p", "sent", "HOST:copied"}, want: "sent", changes: true,
		},
		{
			name: "transfer-down", arguments: args{"direction": "down", "local": "fetched", "remote": "fetched", "overwrite": true},
			byHand: []string{"scp", "-p", "HOST:fetched", "copied"}, want: "fetched",
		},
	}
}

func pollingAJob(b *testing.B, call way) func() args {
	said := call(b, "exec", args{"command": "touch stamp; seq 50; sleep 600", "detach": true})
	id := regexp.MustCompile(`\bj[a-z0-9]{9}\b`).FindString(said)
	time.Sleep(300 * time.Millisecond) // for its output
	return func() args { return args{"action": "poll", "id": id} }
}

func systemdOperations(url string) []operation {
	return []operation{
		{name: "logs-unit", arguments: args{"kind": "unit", "target": "talker"}, byHand: overSSH("journalctl -u talker -n 100"), want: "1000", trips: 1},
		{name: "logs-container", arguments: args{"kind": "container", "target": "api"}, byHand: overSSH("docker logs -t --tail 100 api"), want: "100000", trips: 1},
		{name: "health-ping", arguments: args{"check": "ping"}, byHand: overSSH("uptime"), want: "reachable", trips: 1},
		{name: "health-http", arguments: args{"check": "http", "target": url}, byHand: overSSH("busybox wget -SqO- " + url), want: "200", trips: 1},
		{name: "health-unit", arguments: args{"check": "unit", "target": "talker"}, byHand: overSSH("systemctl status -n 0 talker"), want: "talker", trips: 1},
		{name: "health-container", arguments: args{"check": "container", "target": "api"}, byHand: overSSH("docker inspect -f '{{json .State}}' api"), want: "api", trips: 1},
		{
			name: "health-summary", arguments: args{}, want: "available", trips: 1,
			byHand: overSSH("uptime; free -h; df -h; df -i; systemctl --failed; docker ps -a; journalctl -p err --since -1h -n 10"),
		},
		{
			// A start or a reload would time only the three seconds for which the unit is then watched.
			name: "service-status", arguments: args{"action": "status", "kind": "unit", "target": "talker"},
			byHand: overSSH("systemctl status talker"), want: "talker",
		},
	}
}

func databaseOperations(port int) (all []operation) {
	const query = "SELECT 6 * 7000 AS answer"
	for _, client := range [][2]string{
		{"postgres", fmt.Sprintf("cd / && sudo -u postgres psql -p %d -c", port)}, {"mariadb", "mariadb -e"}, {"sqlite", "sqlite3 -readonly -header a.db"},
	} {
		all = append(all, operation{
			name: "db-" + client[0], arguments: args{"database": client[0], "sql": query},
			byHand: overSSH(client[1] + " '" + query + "'"), want: "42000", trips: 1,
		})
	}
	return all
}

func compare(b *testing.B, program string, host *testbed.Host, more string, operations []operation) {
	folder := b.TempDir()
	must(b, os.WriteFile(filepath.Join(folder, "sent"), []byte(strings.Repeat(rand.Text(), 10_000)), 0o600))
	near, far := newWays(b, program, host, folder, more), newWays(b, program, distant(b, host), folder, more)
	for _, w := range []ways{near, far} {
		w.cli(b, "inspect", args{"command": "true"}) // creates the store, and records the host's key
	}
	fmt.Printf("  %-26s %16s %16s %8s %16s %8s\n", "ms, and speed beside ssh", "stdio", "HTTP", "master", "CLI", "cold")
	for _, o := range operations {
		b.Run(o.name, func(b *testing.B) { o.measure(b, near, far) })
	}
}

func (o operation) measure(b *testing.B, near, far ways) {
	var calls []func()
	for _, w := range []ways{near, far} {
		calls = append(calls, o.through(b, w.stdio), o.through(b, w.http), func() { w.master.run(b, o.byHand) })
	}
	medians(1, 1, 0, calls...) // logs in
	rounds, burst, pause := 3, 3, time.Duration(0)
	if o.changes {
		rounds, burst, pause = 5, 1, 60*time.Millisecond // a turn of all six leaves time for the warm shells to be replaced
	}
	warm := medians(rounds, burst, pause, calls...)
	cold := func(w ways, rounds int) []time.Duration {
		return medians(rounds, 1, 0, o.through(b, w.cli), func() { w.cold.run(b, o.byHand) })
	}
	o.row(b, "loopback", warm[:3], cold(near, 3))
	o.row(b, "40 ms", warm[3:], cold(far, 1)) // nearly all of it is the link's, which does not vary
	if o.trips > 0 {
		// The host's own work is in both times.
		atMost(b, "  added by the link, on stdio", ratio(warm[3]-warm[0], roundTrip), "round trips", o.trips*1.1)
	}
}

// row takes the times of stdio, HTTP and ControlMaster, and those of the command line and a cold ssh.
func (o operation) row(b *testing.B, where string, warm, cold []time.Duration) {
	verdict := "met"
	cell := func(own, theirs time.Duration) string {
		if own > theirs {
			verdict = "MISSED"
			b.Fail()
		}
		return fmt.Sprintf("%8.1f %6.2fx", ms(own), ratio(theirs, own))
	}
	row := fmt.Sprintf("%s %s %8.1f %s %8.1f", cell(warm[0], warm[2]), cell(warm[1], warm[2]), ms(warm[2]), cell(cold[0], cold[1]), ms(cold[1]))
	fmt.Printf("  %-17s %-8s %s  1x: %s\n", o.name, where, row, verdict)
}

func (o operation) through(b *testing.B, call way) func() {
	tool, _, _ := strings.Cut(o.name, "-")
	next := func() args { return o.arguments }
	if o.varying != nil {
		next = o.varying(b, call)
	}
	return func() {
		if said := call(b, tool, next()); !strings.Contains(said, o.want) {
			b.Fatalf("%s lacks %q:\n%.2000s", o.name, o.want, said)
		}
	}
}
