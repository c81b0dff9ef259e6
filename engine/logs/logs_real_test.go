//go:build real

package logs_test

import (
	"slices"
	"strings"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestRealFilesOnBusybox(t *testing.T) {
	t.Parallel()
	host := testbed.Dropbear(t)
	tryFiles(t, host, `shell: "sh"`)

	host.Root(t, `mkdir -p /var/log; seq 5 >/var/log/messages`)
	b, query := on(t, host, `shell: "sh", policy: "restricted", allow: ["tool:logs system"]`), args{"lines": 2}
	all, _ := b.back(query)
	b.expect("a system log with no journal", all, "1 2 3 4 5")
}

func TestRealSystemdAndDocker(t *testing.T) {
	t.Parallel()
	host := testbed.Systemd(t)
	host.StartDocker(t)
	agent := on(t, host.As("root"), anything).agent
	t.Run("files", func(t *testing.T) { tryFiles(t, host, "") })
	for name, test := range map[string]func(box, *testbed.Host){"journal": tryJournal, "container": tryContainer, "compose": tryCompose} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(box{t, agent}, host)
		})
	}
}

func tryJournal(b box, host *testbed.Host) {
	say := func(script string) {
		b.run(`systemd-run -q --wait --unit talker -p SyslogIdentifier=talk sh -c '` + script + `; sleep 0.3'; journalctl --sync`)
	}
	query := args{"target": "talker", "grep": `^n \d+$`, "lines": 45}
	say(`seq 200 | sed "s/^/n /"`)
	all, cursor := b.back(query)
	b.expect("back", all, seq(1, 1, 200))
	if got := b.page(query); got.Kind != "unit" || !strings.Contains(all[0], "Z talk[") {
		b.Errorf("%s: %q", got.Kind, all[0])
	}

	between := strings.TrimSpace(b.run(`journalctl --rotate; date +%s.%N`))
	say(`seq 201 300 | sed "s/^/n /"`)
	all, cursor = b.follow(query, cursor)
	b.expect("forward across a rotation", all, seq(201, 1, 300))
	all, _ = b.follow(query, cursor)
	b.expect("nothing new", all, "")
	all, _ = b.back(with(query, "since", between))
	b.expect("since", all, seq(201, 1, 300))
	b.expect("until", b.page(with(with(query, "until", between), "lines", 2)).lines(), "199 200")

	b.run(`logger -t twoline "$(printf 'first\nsecond [s=1]')"; journalctl --sync`)
	if got := b.page(args{"grep": "^second", "since": "10m"}); got.Kind != "system" || !strings.HasSuffix(got.Stdout, ": first\n    second [s=1]\n") {
		b.Errorf("%+v", got)
	}

	b.run(`cd /etc/systemd/system; printf '[Service]\nType=oneshot\nExecStart=/bin/true\n' >real.service; ln -s real.service nick.service
		systemctl daemon-reload; systemctl start real; journalctl --sync`)
	if all, _ := b.back(args{"target": "nick", "grep": "real.service", "lines": 1}); len(all) < 2 {
		b.Errorf("under an alias: %q", all)
	}
	b.refuses(args{"kind": "unit", "target": "misspelt"}, "no unit is named misspelt")

	plain := on(b.T, host.As("sudoer"), "")
	unit := args{"kind": "unit", "target": "talker", "grep": "n 300"}
	if text := plain.agent.Call("logs", unit).Text; !strings.Contains(text, "try sudo: true") {
		b.Error(text)
	}
	b.expect("with sudo", plain.page(with(unit, "sudo", true)).lines(), "300")
	on(b.T, host.As("root"), `policy: "restricted", allow: ["tool:logs container *"]`).
		refuses(args{"target": "talker"}, "`tool:logs unit talker` matches no allow entry")
}

func (b box) awaits(query args, text string) {
	b.Helper()
	testagent.Eventually(b.T, text, func() bool { return strings.Contains(b.page(query).Stdout, text) })
}

func tryContainer(b box, host *testbed.Host) {
	b.run(`docker run -d --name api --network none --log-opt max-size=30k --log-opt max-file=20 ` + testbed.DockerImage + ` sleep 600`)
	say := func(script string) { b.run(`docker exec api sh -c '(` + script + `) >/proc/1/fd/1 2>/proc/1/fd/2'`) }
	query := args{"kind": "container", "target": "api", "lines": 150}
	_, cursor := b.back(query)

	// Both streams at once, whose lines Docker may write out of order.
	say(`seq 1 2 599 & seq 2 2 600 >&2; wait`)
	b.awaits(with(query, "grep", "^(599|600)$"), " 599\n")
	b.awaits(with(query, "grep", "^(599|600)$"), " 600\n")
	forward, cursor := b.follow(query, cursor)
	backward, _ := b.back(query)
	if len(forward) != 600 || !slices.Equal(forward, backward) || len(slices.Compact(slices.Sorted(slices.Values(forward)))) != 600 {
		b.Errorf("%d lines forward, %d back", len(forward), len(backward))
	}

	between := strings.TrimSpace(b.run(`date +%s.%N`))
	say(`seq 601 900; head -c 40000 /dev/zero | tr "\0" x; echo; echo done`)
	b.awaits(query, "done")
	all, _ := b.follow(with(query, "grep", `^\d+$`), cursor)
	b.expect("forward across rotations", all, seq(601, 1, 900))
	if got := b.page(args{"target": "api", "grep": "^41$", "lines": 20}); got.Kind != "container" || len(got.lines()) != 1 {
		b.Errorf("%+v", got)
	}
	b.expect("since", b.page(with(with(query, "since", between), "grep", `00$`)).lines(), "700 800 900")
	b.expect("until", b.page(with(with(query, "until", between), "grep", `^[5-9]00$`)).lines(), "500 600")
	if got := b.page(with(query, "grep", "^x+$")); !got.says("long-line") {
		b.Errorf("%+v", got.Reasons)
	}
	b.refuses(args{"kind": "container", "target": "absent"}, "No such container")

	id := b.run(`docker inspect -f '{{.Id}}' api`)
	b.expect("by id", b.page(args{"target": id[:12], "grep": "^41$"}).lines(), "41")
	b.refuses(args{"kind": "container", "target": id[:4]}, "no container is named")
	on(b.T, host.As("root"), `deny: ["docker logs api"]`).refuses(args{"target": id[:12]}, "deny-entry")
}

func tryCompose(b box, _ *testbed.Host) {
	service := func(numbers string) string {
		return `{image: "` + testbed.DockerImage + `", network_mode: none, command: [sh, -c, "for i in $$(seq ` + numbers + `); do echo $$i; usleep 3000; done"]}`
	}
	b.run(`mkdir /srv/shop; cd /srv/shop; echo 'services: {web: ` + service("60") + `, db: ` + service("101 160") + `}' >compose.yaml; docker compose up`)
	query := args{"kind": "compose", "cwd": "/srv/shop", "lines": 50}
	both := func(what string, lines []string) {
		b.Helper()
		for name, want := range map[string]string{"web": seq(1, 1, 60), "db": seq(101, 1, 160)} {
			b.expect(what, slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return !strings.Contains(line, " shop-"+name+"-1 | ") }), want)
		}
		if !slices.IsSortedFunc(lines, func(a, b string) int { return strings.Compare(a[:24], b[:24]) }) {
			b.Errorf("%s: not in order of time", what)
		}
	}
	all, cursor := b.back(query)
	both("back", all)
	b.run(`cd /srv/shop; docker compose up`)
	all, _ = b.follow(query, cursor)
	both("forward", all)

	if got := b.page(args{"target": "db", "cwd": "/srv/shop", "lines": 1}); got.Kind != "compose" || !strings.HasSuffix(got.Stdout, "| 160\n") {
		b.Errorf("%+v", got)
	}
	b.refuses(args{"kind": "compose", "target": "web"}, "set cwd")
}
