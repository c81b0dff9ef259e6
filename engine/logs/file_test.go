package logs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"postern/engine/audit"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

// fileCases also run on real hosts, which have other shells and awks.
var fileCases = map[string]func(box){
	"filter then limit": func(b box) {
		b.run(`seq 5000 | sed 's/^/some filler to make this wider than one window, line /; 40s/filler/needle/' >f.log`)
		last := b.page(args{"target": "f.log", "lines": 20})
		b.expect("the end", last.lines(), seq(4981, 1, 5000))
		if !last.More || !strings.Contains(last.Reasons[0].Message, "the newest 20 lines. Repeat the call with cursor "+last.Older) {
			b.Errorf("%+v", last.Reasons)
		}
		b.expect("the one match", b.page(args{"target": "~/f.log", "lines": 20, "grep": `(?i)\bNEEDLE\b`}).lines(), "40")
		all, _ := b.back(args{"target": "f.log", "lines": 17, "grep": ` \d*00$`})
		b.expect("all matches", all, seq(100, 100, 5000))
	},

	// Only a line that was cut ends in a dot.
	"far back": func(b box) {
		b.run(`seq 21000 | awk 'BEGIN { while (length(dots) < 986) dots = dots "." }
			{ printf "%s%s %6d\n", ($1 == 3 || $1 == 9828 ? "needle" : "filler"), dots, $1 }' >far.log`)
		all, cursor := b.back(args{"target": "far.log", "grep": `^needle|\.$`})
		b.expect("the matches", all, "3 9828")
		b.run(`echo 21001 >>far.log`)
		all, _ = b.follow(args{"target": "far.log"}, cursor)
		b.expect("what follows", all, "21001")
	},

	"pages fit and meet": func(b box) {
		b.run(`seq 300 | awk '{ s = ""; for (i = 0; i < $1 % 60; i++) s = s "\"\033\377é"; print "exit=0 " s " " $1 }' >w.log`)
		all, _ := b.back(args{"target": "w.log", "lines": 1000})
		b.expect("JSON", all, seq(1, 1, 300))
		if text := b.agent.Call("logs", args{"target": "w.log", "lines": 1000}).Text; strings.Contains(text, "[postern] cut") {
			b.Error(text)
		}
	},

	"rotation": func(b box) {
		query := args{"target": "r.log", "lines": 40}
		b.run(`: >r.log`)
		_, cursor := b.back(query)
		for _, step := range [][2]string{
			{`seq 1 50 >>r.log`, seq(1, 1, 50)},
			{`true`, ""},
			{`mv r.log r.log.1; seq 51 60 >>r.log.1`, seq(51, 1, 60)},
			{`seq 61 70 >r.log`, seq(61, 1, 70)},
			// copytruncate, and the file is longer than before by the time it is read
			{`seq 71 80 >>r.log; mv r.log.1 r.log.2; cp r.log r.log.1; : >r.log; seq 81 150 >>r.log`, seq(71, 1, 150)},
			{`seq 151 160 >>r.log; gzip r.log.2 r.log.1 r.log; mv r.log.2.gz r.log.10.gz; mv r.log.1.gz r.log.9.gz
				mv r.log.gz r.log.2.gz; seq 161 170 >r.log.1; seq 171 180 >r.log; ln -s /etc/passwd r.log.3`, seq(151, 1, 180)},
		} {
			b.run(step[0])
			var lines []string
			lines, cursor = b.follow(query, cursor)
			b.expect(step[0], lines, step[1])
		}
		first := b.page(with(query, "lines", 5))
		b.run(`mv r.log.1 r.log.1.tmp; mv r.log.2.gz r.log.4.gz; mv r.log.1.tmp r.log.2; mv r.log r.log.1; echo 181 >r.log`)
		older, _ := b.back(with(query, "cursor", first.Older))
		b.expect("back across a rotation", append(older, first.lines()...), seq(1, 1, 180))
		b.expect("a packed file", b.page(args{"target": "r.log.9.gz", "lines": 3}).lines(), "78 79 80")

		b.run(`rm r.log.*; echo 999 >r.log`)
		if got := b.page(with(query, "cursor", cursor)); !got.says("gap") || got.Stdout != "999\n" {
			b.Errorf("%+v", got)
		}
		b.refuses(with(query, "cursor", first.Older), "rotated away")
		b.run(`echo 2 >d.log-20270102; echo 1 >d.log-20261231; gzip d.log-20261231; echo 3 >d.log; echo junk >bad.log.gz`)
		b.expect("dated", b.page(args{"target": "d.log"}).lines(), "1 2 3")
		b.refuses(args{"target": "bad.log.gz"}, "gzip")
	},

	"odd lines": func(b box) {
		b.run(`printf 'one\r\n\ntwo\nthr' >o.log`)
		first := b.page(args{"target": "o.log"})
		if first.Stdout != "one\n\ntwo\nthr\n" || !first.says("unfinished") {
			b.Errorf("%+v", first)
		}
		lines, cursor := b.follow(args{"target": "o.log"}, first.Cursor)
		b.expect("half a line", lines, "")
		b.run(`echo ee >>o.log; head -c 100000 /dev/zero | tr '\0' x >>o.log; printf '\nfour\n' >>o.log`)
		lines, _ = b.follow(args{"target": "o.log"}, cursor)
		if len(lines) != 3 || lines[0] != "three" || !strings.HasSuffix(lines[1], "x[...]") || lines[2] != "four" {
			b.Errorf("%.50q", lines)
		}
		all, _ := b.back(args{"target": "o.log", "grep": "^(one|two|four)$"})
		b.expect("round a long line", all, "one two four")

		b.run(`dd of=s.log bs=1 seek=5000000000 count=0 2>/dev/null; seq 100 >>s.log
			head -c 70000 /dev/zero >z.log; seq 3 >>z.log`)
		end := b.page(args{"target": "s.log"})
		if b.expect("5 GB", end.lines(), seq(1, 1, 100)); strings.Contains(end.Reasons[0].Message, "could search") {
			b.Error("it read on through the NULs")
		}
		b.expect("after NULs", b.page(args{"target": "z.log"}).lines(), "1 2 3")
	},

	"times": func(b box) {
		start := time.Now().Add(-10 * time.Hour).Truncate(time.Hour).In(time.FixedZone("", -5*3600)) // the server's TZ
		at := func(hour int) time.Time { return start.Add(time.Duration(hour) * time.Hour) }
		for _, format := range []func(time.Time) string{
			func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
			func(t time.Time) string { return t.Format("[INFO] 2006-01-02 15:04:05,000") },
			func(t time.Time) string { return t.Format("2006/01/02 15:04:05") },
			func(t time.Time) string { return t.Format(time.Stamp) },
			func(t time.Time) string { return t.Format("[Mon Jan 02 15:04:05.000000 2006]") },
			func(t time.Time) string {
				return "::1 - - " + t.In(time.FixedZone("", 19800)).Format("[02/Jan/2006:15:04:05 -0700]")
			},
			func(t time.Time) string { return fmt.Sprintf(`{"born":"1999-01-01T00:00:00Z","ts":%d}`, t.UnixMilli()) },
		} {
			var text strings.Builder
			for hour := range 6 {
				fmt.Fprintf(&text, "%s %d\n  trace of %[2]d\n", format(at(hour)), hour)
			}
			b.run("cat >t.log <<'E'\n" + text.String() + "E")
			query := args{"target": "t.log", "since": at(2).Format(time.RFC3339), "until": at(3).Format(time.DateTime)}
			b.expect(format(start), b.page(query).lines(), "2 2 3 3")
		}
		b.expect("relative", b.page(args{"target": "t.log", "since": time.Since(at(4).Add(30 * time.Minute)).Truncate(time.Second).String()}).lines(), "5 5")
		b.expect("nothing that new", b.page(args{"target": "t.log", "since": "5 minutes ago"}).lines(), "")

		b.run(`seq 0 39999 | awk '{ printf "2026-03-01T%02d:%02d:%02dZ line %d\n", $1 / 7200, $1 / 120 % 60, $1 / 2 % 60, $1 }' >big.log; seq 9 >none.log`)
		query := args{"target": "big.log", "lines": 7, "since": "2026-03-01T00:10:00Z", "until": "2026-03-01T00:10:09Z"}
		all, cursor := b.back(query)
		b.expect("equal times, far from the end", all, seq(1200, 1, 1219))
		all, _ = b.follow(with(query, "until", "2026-03-01T00:10:14Z"), cursor)
		b.expect("on from there", all, seq(1220, 1, 1229))
		b.refuses(args{"target": "none.log", "since": "yesterday"}, "no timestamp")
	},

	"patterns": func(b box) {
		lines := []string{"a.b", "axb", "aéb", `c:\tmp [x] ^-`, "ÉTÉ", "500 x", "x5001", "{2}", "a\tb", "$(id)"}
		b.run("cat >p.log <<'E'\n" + strings.Join(lines, "\n") + "\nE")
		for _, pattern := range []string{
			`a\.b`, `^a.b$`, `\\t|\[x\]`, `[\^\]-]`, `(?i)été`, `\b5\d{2}\b`, `\{2}`, `a\sb`, `^[^a-c]+$`, `\$\(id\)`, `(^|\s)x`, `a(|é)b`, `\B00`,
		} {
			want := ""
			for _, line := range lines {
				if regexp.MustCompile(pattern).MatchString(line) {
					want += line + "\n"
				}
			}
			if got := b.page(args{"target": "p.log", "grep": pattern}).Stdout; got != want || want == "" {
				b.Errorf("%s: got %q, want %q", pattern, got, want)
			}
		}
	},
}

func tryFiles(t *testing.T, host *testbed.Host, fields string) {
	t.Helper()
	agent := on(t, host, anything+`env: TZ: "EST5", `+fields).agent
	for name, test := range fileCases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(box{t, agent})
		})
	}
}

func TestFiles(t *testing.T) {
	t.Parallel()
	tryFiles(t, testbed.Sim(t), "")
}

func TestNothingEscapesThePolicy(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	on(t, host, anything).run(`mkdir -p .ssh; echo hidden | tee .ssh/id_rsa private >/dev/null; echo open >public`)
	if err := os.Symlink(".ssh/id_rsa", filepath.Join(host.Sim.Home, "key.log")); err != nil {
		t.Fatal(err)
	}

	// Detection asks these, and must not reach this machine's own.
	on(t, host, anything).run(`mkdir bin; for name in docker docker-compose systemctl journalctl; do ln -s /bin/false bin/$name; done`)
	alone := `env: PATH: "` + host.Sim.Home + `/bin:/usr/bin:/bin", `
	b := on(t, host, alone)
	if got := b.page(args{"target": "public"}); got.Kind != "file" || got.Stdout != "open\n" {
		t.Errorf("%+v", got)
	}
	b.refuses(args{"target": "~/.ssh/id_rsa"}, "key-material")
	b.refuses(args{"target": "key.log"}, "key-material")
	b.refuses(args{"target": "absent"}, "is named absent")
	b.refuses(args{"target": "/tmp"}, "not a regular file")
	b.refuses(args{"target": "$(touch made).log"}, "no such file")

	b = on(t, host, alone+`policy: "restricted", allow: ["tool:logs unit *", "tool:logs file public"]`)
	b.expect("a later guess", b.page(args{"target": "public"}).lines(), "open")
	store, err := audit.Open(b.agent.StateDir, "")
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for record, err := range store.Records(t.Context(), audit.Filter{}, 0) {
		if err != nil || record.Decision != nil && record.Decision.Verdicts[0].Verdict != "allow" {
			t.Errorf("the call was allowed, but the trail has %+v, %v", record.Decision, err)
		}
	}
	b.refuses(args{"target": "private"}, "`tool:logs file private` matches no allow entry")
	on(t, host, alone+`deny: ["tail private"]`).refuses(args{"target": "private"}, "deny-entry")
	on(t, host, `shell: "none"`).refuses(args{"kind": "system"}, "needs a shell")
}

func TestBadCallsDialNothing(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	b := on(t, host, "")
	for want, query := range map[string]args{
		"is not a time":        {"target": "a.log", "since": "last tuesday"},
		"put a backslash":      {"target": "a.log", "grep": "("},
		"repeats too much":     {"target": "a.log", "grep": `\w{999}`},
		"cursor is damaged":    {"target": "a.log", "cursor": "1; id"},
		"no wildcard":          {"kind": "unit", "target": "ssh*"},
		"one container's":      {"kind": "container", "target": "--help"},
		"needs a target":       {"kind": "file"},
		"takes no target":      {"kind": "system", "target": "sshd"},
		"no stored output has": {"kind": "output", "target": "../audit.db"},
	} {
		b.refuses(query, want)
	}
	if n := host.Sim.Connections(); n != 0 {
		t.Errorf("%d connections", n)
	}
}

func TestAFleetsEqualAnswersAreShownOnce(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	on(t, host, anything).run(`seq 500 | sed 's/$/ and some text to fill the page/' >a.log`)
	b := box{t, testagent.Start(t, testbed.Registry(t, fmt.Sprintf("servers: {a: %s, b: %[1]s, c: %[1]s, d: %[1]s}", host.Entry(""))))}
	if got := b.page(args{"server": "*", "target": "a.log", "grep": "^7 "}); len(got.Servers) != 4 || got.Cursor != "" {
		t.Errorf("%+v", got)
	}
	cursor := b.page(args{"server": "a,b", "target": "a.log"}).Cursor
	b.refuses(args{"server": "a,b", "target": "a.log", "cursor": cursor}, "select just that server")
	b.refuses(args{"server": "a", "target": "b.log", "cursor": cursor}, "from another log")
}

func TestACutResultSaysHowToReadTheWhole(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	b := on(t, host, anything)
	text := b.agent.Call("exec", args{"command": `seq 3000; yes é | head -n 40000 | tr -d '\n'; echo needle; printf end`}).Text
	call := regexp.MustCompile(`logs\(\{"kind":"output","target":"(\w+)"\}\)`).FindStringSubmatch(text)
	if call == nil || strings.Contains(text, b.agent.StateDir) {
		t.Fatal(text)
	}
	host.Sim.Close()
	long := strings.Repeat("é", 40000) + "needle\n"
	for grep, want := range map[string]string{
		"": strings.ReplaceAll(seq(1, 1, 3000), " ", "\n") + "\n" + long + "end", `^\d000$|needle`: "1000\n2000\n3000\n" + long,
	} {
		query := args{"target": call[1], "grep": grep}
		got := b.page(query)
		whole := got.Stdout
		for ; got.More; whole += got.Stdout {
			got = b.page(with(query, "cursor", got.Cursor))
		}
		if whole != want {
			t.Errorf("grep %q: got %d bytes, want %d", grep, len(whole), len(want))
		}
	}
	first := b.page(args{"target": call[1], "lines": 2, "grep": "00$"})
	b.expect("by lines", append(first.lines(), b.page(args{"target": call[1], "lines": 1, "grep": "00$", "cursor": first.Cursor}).lines()...), "100 200 300")
}

func TestSecretsAreMaskedOnEveryPage(t *testing.T) {
	t.Parallel()
	host := testbed.Sim(t)
	key, err := os.ReadFile(host.KeyFile)
	if err != nil {
		t.Fatal(err)
	}
	b := on(t, host, anything)
	b.run("cat >a.log <<'E'\n" + string(key) + `E
		seq 300 | sed 's/^/password=x9q7 token=k2j8 /' >b.log
		(head -c 20000 /dev/zero | tr '\0' .; echo ' password=x9q7') >c.log`)
	for lines := 1; lines <= 4; lines++ {
		all, _ := b.back(args{"target": "a.log", "lines": lines})
		for _, line := range strings.Split(string(key), "\n") {
			if len(line) >= 64 && slices.Contains(all, line) {
				t.Errorf("pages of %d show %s", lines, line)
			}
		}
	}
	all, _ := b.back(args{"target": "b.log", "lines": 300})
	b.expect("lines that masks make longer", all, seq(1, 1, 300))
	id := regexp.MustCompile(`"target":"(\w+)"`).FindStringSubmatch(b.agent.Call("logs", args{"target": "c.log"}).Text)[1]
	if strings.Contains(all[0], "x9q7") || b.page(args{"target": id, "grep": "x9q7"}).Stdout != "" {
		t.Error("the password is shown or stored")
	}
}
