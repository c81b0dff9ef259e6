//go:build real

package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

// largeCall is a call on a large input, and what a person would run on the host to the same end.
type largeCall struct {
	name, tool   string
	arguments    args
	want, byHand string
	mostMB       float64 // the bound on memory, if there is one
}

// BenchmarkTenTimesTheSize gives each call a process of its own on loopback, so that the peak memory is that call's.
func BenchmarkTenTimesTheSize(b *testing.B) {
	program, host := testagent.Build(b), testbed.Databases(b).As("root")
	b.Run("registry", func(b *testing.B) { tenThousandServers(b, program, host) })

	registry := testbed.Registry(b, "servers: box: "+host.Entry(dev)+"\n"+`databases: a: {server: "box", engine: "sqlite", path: "a.db"}`)
	master := controlMaster(b, host)
	for _, input := range largeInputs(b, host) {
		b.Run(input.name, func(b *testing.B) {
			host.Root(b, "mkdir /root/large; cd /root/large; "+input.making)
			defer host.Root(b, "rm -rf /root/large")
			for _, c := range input.calls {
				agent := testagent.Spawn(b, program, registry, b.TempDir())
				succeeds(b, agent, "inspect", args{"command": "true"})()
				own := timed(answers(b, agent, c.tool, c.arguments, c.want))
				theirs := timed(func() { master("cd large; " + c.byHand) })
				show(c.name, ms(own), fmt.Sprintf("ms, %.2fx the speed of ssh with ControlMaster", ratio(theirs, own)))
				if c.mostMB > 0 {
					atMost(b, "  peak memory", peakMB(b, agent.PID), "MB", c.mostMB)
				} else {
					show("  peak memory", peakMB(b, agent.PID), "MB")
				}
				must(b, agent.Close())
			}
		})
	}
}

type largeInput struct {
	name, making string
	calls        []largeCall
}

func largeInputs(b *testing.B, host *testbed.Host) []largeInput {
	var script strings.Builder
	for i := 0; script.Len() < 1<<20-100; i++ {
		fmt.Fprintf(&script, "if [ -e /srv/site-%d/lock ]; then echo 'site %[1]d is locked'; fi\n", i)
	}
	script.WriteString("echo checked\n")
	host.Put(b, "script", script.String())

	return []largeInput{
		{"script", "true", []largeCall{
			{"a script of 1 MiB", "inspect", args{"command": script.String()}, "checked", "bash /fixture/script", 0},
		}},
		{"find", "seq 100 | xargs mkdir; for d in *; do seq -f $d/%g.dat 1000; done | xargs touch", []largeCall{{
			"a page from the middle of 100,000 files found", "files", args{"action": "find", "path": "large", "name": "*.dat", "offset": 50_000}, ".dat",
			"find . -name '*.dat' | sort | sed -n 50000,50100p | xargs ls -ld", 100,
		}}},
		{"file", `head -c 300M /dev/zero | tr '\0' x >line; seq 20000000 >lines; seq 3500000 >edited`, []largeCall{
			{"a page from the middle of a 300 MB line", "files", args{"path": "large/line", "cursor": "1.150000000"}, "xxxx", "tail -c +150000000 line | head -c 8000", 100},
			{"a page at line 19,000,000", "files", args{"path": "large/lines", "offset": 19_000_000}, "19000001", "tail -n +19000000 lines | head -n 200", 100},
			{
				"an edit of a 27 MB file", "write", args{"path": "large/edited", "old": "\n2000000\n", "new": "\n\n\n"}, "-2000000",
				"cp -p edited bak && sed 's/^1000000$//' edited >new && sync bak new && mv new edited && sync . && { diff -u bak edited; true; }", 0,
			},
		}},
		{"log", "{ echo needle; " + requestLog + " 2000000; } >access.log", []largeCall{{
			"grep back through a log of two million lines", "logs", args{"target": "/root/large/access.log", "grep": "needle|haystack"}, "\nneedle",
			"grep -E 'needle|haystack' access.log | tail -n 100", 100,
		}}},
		{"rows", `sqlite3 ../a.db "CREATE TABLE t AS SELECT value, hex(randomblob(20)), printf('%.160c', 'x') FROM generate_series(1, 1000000)"`, []largeCall{{
			"a page of a million rows, counted", "db", args{"sql": "SELECT * FROM t"}, "xxxx", "sqlite3 ../a.db 'SELECT * FROM t LIMIT 50; SELECT count(*) FROM t'", 100,
		}}},
	}
}

func answers(b *testing.B, agent *testagent.Agent, tool string, arguments args, want string) func() {
	return func() {
		if said := byMCP(agent)(b, tool, arguments); !strings.Contains(said, want) {
			b.Fatalf("%s lacks %q:\n%.2000s", tool, want, said)
		}
	}
}

// tenThousandServers are all the one host, under names, tags and policies that differ.
func tenThousandServers(b *testing.B, program string, host *testbed.Host) {
	var body strings.Builder
	for i := range 10_000 {
		fields := fmt.Sprintf(`tags: ["rack-%d", "zone-%d"], policy: "full"`, i/40, i%3)
		if i%4 == 1 {
			fields = fmt.Sprintf(`tags: ["rack-%d"], policy: "restricted", allow: ["systemctl restart app-%d", "uptime"]`, i/40, i%100)
		}
		fmt.Fprintf(&body, "servers: \"node-%d\": %s\n", i, host.Entry(fields))
	}
	registry := testbed.Registry(b, body.String())
	time.Sleep(50 * time.Millisecond) // a registry that has only just been written is read again

	start := time.Now()
	agent := testagent.Spawn(b, program, registry, b.TempDir())
	agent.Request("tools/list", nil)
	show("10,000 servers: start to tools/list", ms(time.Since(start)), "ms")
	answers(b, agent, "exec", args{"server": "node-7000", "command": "docker ps", "dry_run": true}, "allow")()
	show("  start to the first verdict", ms(time.Since(start)), "ms")
	t := medians(5, 3, 0, answers(b, agent, "servers", args{}, "node-0"), succeeds(b, agent, "inspect", args{"server": "node-9000", "command": "uname -r"}))
	show("  servers", ms(t[0]), "ms")
	show("  a call to one", ms(t[1]), "ms")
	show("  peak memory", peakMB(b, agent.PID), "MB")
}
