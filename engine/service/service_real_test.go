//go:build real

package service_test

import (
	"fmt"
	"strings"
	"testing"

	"postern/engine"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

const dev = `policy: "full", tier: "dev"`

const units = `cd /etc/systemd/system
	unit() { name=$1; shift; printf '%s\n' '[Install]' WantedBy=multi-user.target '[Service]' "$@" >"$name.service"; }
	for name in app narrow twin guarded roll-1; do unit $name 'ExecStart=/bin/sleep 600' ExecReload=/bin/true; done
	unit crasher 'ExecStart=/bin/sh -c "echo out of cheese; sleep 1; exit 3"'
	unit looper 'ExecStart=/bin/sh -c "sleep 1; exit 3"' Restart=always RestartSec=0
	unit refuser Type=oneshot 'ExecStart=/bin/sh -c "echo bad config; exit 1"'
	unit once Type=oneshot ExecStart=/bin/true
	unit unmet Type=oneshot ExecStart=/bin/true '[Unit]' ConditionPathExists=/nothing
	unit watchdog 'ExecStart=/bin/sleep 600' '[Unit]' FailureAction=reboot
	ln -s guarded.service nickname.service
	systemctl daemon-reload
	systemctl enable -q unmet
	echo 'fish ALL=NOPASSWD: /usr/bin/systemctl restart narrow, /usr/bin/docker restart lone' >/etc/sudoers.d/narrow
	make() { docker create --network none --stop-timeout 0 "$@" >/dev/null; }
	for name in one two twin lone kept asked; do make --name $name ` + testbed.DockerImage + ` sleep 600; done
	make --name dies ` + testbed.DockerImage + ` sh -c 'echo first; echo second >&2; sleep 1; exit 5'
	make --name phoenix --restart always ` + testbed.DockerImage + ` sh -c 'sleep 1; exit 1'
	checked() { make --name $1 --health-interval 300ms --health-retries $2 --health-cmd "$3" ` + testbed.DockerImage + ` sh -c "$4"; }
	checked slow 1000 'test -e /tmp/up' 'sleep 4; touch /tmp/up; sleep 600'
	checked never 1000 false 'sleep 600'
	checked sick 2 'echo no database; false' 'sleep 600'`

// The cases wait far more than they compute, so they all run at once whatever -parallel says.
func together(t *testing.T, cases map[string]func(*testing.T)) {
	done := make(chan bool)
	for name, test := range cases {
		go func() { done <- t.Run(name, test) }()
	}
	for range cases {
		<-done
	}
}

func TestRealServices(t *testing.T) {
	t.Parallel()
	host := testbed.Systemd(t)
	host.StartDocker(t)
	host.Root(t, units)
	root := host.As("root")
	agent := testagent.Start(t, testbed.Registry(t, fmt.Sprintf(`servers: {box: %s, box2: %[1]s, user: %s, ro: %s, narrow: %s, guarded: %s}`,
		root.Entry(dev), host.Entry(dev), host.Entry(""),
		host.As("fish").Entry(`policy: "restricted", allow: ["sudo tool:service restart *"]`),
		root.Entry(dev+`, deny: ["tool:service start guarded", "docker start kept"]`))))
	do := func(t *testing.T, server, action, target string, phrases ...string) {
		t.Helper()
		expect(t, agent, args{"server": server, "action": action, "target": target}, phrases...)
	}

	together(t, map[string]func(*testing.T){
		"a unit's life": func(t *testing.T) {
			do(t, "user", "start", "app", "exit=", "!exit=0", "set sudo", "inactive (dead)")
			do(t, "box", "start", "app", "exit=0", "app.service: active (running), disabled", "!log")
			do(t, "ro", "status", "app", "exit=0", "active (running)", "since")
			expect(t, agent, args{"server": "box", "action": "reload", "target": "app", "wait_timeout": 0.1}, "exit=0")
			do(t, "box", "enable", "app", "exit=0", ", enabled")
			do(t, "box", "disable", "app", "exit=0", ", disabled")
			expect(t, agent, args{"server": "box", "action": "stop", "target": "app.service", "json": true},
				`"status":"ok"`, `"kind":"unit","units":[{"name":"app.service","load":"loaded","active":"inactive"`)
			do(t, "ro", "status", "app", "exit=1", "inactive (dead)")
		},
		"units that fail": func(t *testing.T) {
			do(t, "box", "start", "crasher", "exit=1", "did not stay healthy", "failed (failed)", "status 3", "out of cheese")
			do(t, "box", "start", "looper", "exit=1", "did not stay healthy")
			do(t, "box", "start", "refuser", "exit=1", "bad config")
			do(t, "box", "start", "once", "exit=0", "completed")
			do(t, "box", "start", "unmet", "exit=1", "start condition")
		},
		"refusals": func(t *testing.T) {
			do(t, "box", "restart", "twin", "ambiguous", "set kind")
			do(t, "box", "restart", "nothing", "no unit or container named nothing")
			do(t, "box", "start", "guarded,nothing", "nothing ran: there is no unit named nothing.service")
			do(t, "box", "start", "watchdog", "status=denied", "FailureAction=reboot")
			do(t, "box", "start", "graphical.target", "status=denied")
			do(t, "guarded", "start", "nickname", "status=denied", "deny-entry")
			do(t, "guarded", "start", "kept", "status=denied", "deny-entry")
			do(t, "guarded", "start", host.Root(t, "docker inspect -f '{{.Id}}' kept")[:12], "status=denied", "deny-entry")
			if got := host.Root(t, "systemctl is-active guarded twin watchdog || true; docker inspect -f '{{.State.Status}}' kept twin"); got != "inactive\ninactive\ninactive\ncreated\ncreated\n" {
				t.Errorf("something was started:\n%s", got)
			}
		},
		"narrow sudoers": func(t *testing.T) {
			sudo := args{"server": "narrow", "action": "restart", "sudo": true}
			expect(t, agent, with(sudo, args{"target": "narrow"}), "exit=0", "narrow.service: active (running)", "taken for a unit")
			expect(t, agent, with(sudo, args{"server": "user", "target": "twin"}), "ambiguous")
			expect(t, agent, with(sudo, args{"target": "lone", "kind": "container"}), "exit=1", "restart itself succeeded")
			expect(t, agent, with(sudo, args{"target": "guarded"}), "exit=1", "sudo wants a password")
		},
		"containers": func(t *testing.T) {
			do(t, "user", "restart", "one two", "exit=0", "one: running\ntwo: running")
			do(t, "user", "stop", "one,two", "exit=0", "one: exited")
			do(t, "user", "start", "dies", "exit=1", "exited, exit code 5", "Z first", "Z second")
			do(t, "user", "start", "phoenix", "exit=1", "did not stay healthy")
			do(t, "user", "stop", "phoenix", "exit=0")
		},
		"health checks": func(t *testing.T) {
			do(t, "user", "start", "slow", "exit=0", "slow: running (healthy)")
			do(t, "user", "start", "sick", "exit=1", "running (unhealthy)", "no database")
			expect(t, agent, args{"server": "user", "action": "start", "target": "never", "wait_timeout": 0.5}, "exit=1", "had not settled", "(starting)")
		},
		"batches": func(t *testing.T) {
			host.Root(t, `printf '[Service]\nExecStart=/bin/sh -c "echo >>/tmp/starts; sleep 1; exit 1"\n' >/etc/systemd/system/rolled.service`)
			roll := args{"server": "box,box2", "action": "restart", "kind": "unit", "batch": 1}
			expect(t, agent, with(roll, args{"target": "rolled"}), "exit=1", "status=skipped on box2")
			if starts := host.Root(t, "cat /tmp/starts"); starts != "\n" {
				t.Errorf("it was started %d times", len(starts))
			}
			expect(t, agent, with(roll, args{"target": "roll-1", "wait_timeout": 0.5}), "exit=0", "(2 servers)")
		},
		"one approval for a target of either kind": func(t *testing.T) {
			registry := testbed.Registry(t, "servers: box: "+root.Entry(`policy: "full", askBefore: "change"`))
			prompting := testagent.StartPrompting(t, engine.Options{Registry: registry, StateDir: t.TempDir()}, testagent.NewRevision)
			var prompts []string
			reply := prompting.Converse("service", args{"action": "restart", "target": "asked"}, func(prompt string) string {
				prompts = append(prompts, prompt)
				return "accept"
			})
			testagent.Expect(t, reply.Text, "exit=0", "asked: running")
			testagent.Expect(t, strings.Join(prompts, ""), "| systemctl restart asked", "| docker restart asked", "!further step")
		},
		"compose": func(t *testing.T) { compose(t, host, agent) },
	})
}

func compose(t *testing.T, host *testbed.Host, agent *testagent.Agent) {
	host.Root(t, strings.ReplaceAll(`mkdir '/srv/my shop' /srv/broken
		cat >'/srv/my shop/compose.yaml' <<END
name: shop
services:
  web: {COMMON, command: sleep 600, healthcheck: {test: "true", interval: 300ms}}
  migrate: {COMMON, command: "true"}
  debug: {COMMON, command: "false", profiles: [debug]}
END
		echo 'services: {db: {COMMON, command: sleep 600}, api: {COMMON, command: [sh, -c, "echo no key; sleep 1; exit 2"]}}' >/srv/broken/compose.yaml`,
		"COMMON", `image: "`+testbed.DockerImage+`", network_mode: none, stop_grace_period: 0s, pull_policy: never`))
	shop := args{"server": "user", "cwd": "/srv/my shop"}
	expect(t, agent, with(shop, args{"action": "ps", "server": "ro"}), "exit=1", "web: no such container")
	expect(t, agent, with(shop, args{"action": "up"}), "exit=0", "shop-web-1: running (healthy)", "shop-migrate-1: exited, exit code 0, completed", "!debug")
	expect(t, agent, with(shop, args{"action": "ps", "server": "ro", "json": true}), `"status":"ok"`, `"service":"web"`)
	expect(t, agent, with(shop, args{"action": "pull"}), "exit=0", "shop-web-1: running")
	expect(t, agent, with(shop, args{"action": "restart", "target": "web"}), "exit=0", "shop-web-1: running (healthy)", "!migrate")
	expect(t, agent, with(shop, args{"action": "down"}), "exit=0", "web: no such container")
	expect(t, agent, args{"server": "user", "action": "up", "cwd": "/srv/broken"}, "exit=1", "broken-api-1: exited, exit code 2", "no key")
	expect(t, agent, args{"server": "user", "action": "up", "cwd": "/tmp"}, "exit=1", "folder of the Compose file")
}
