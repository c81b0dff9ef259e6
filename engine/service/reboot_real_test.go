//go:build real

package service_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

const bootID = "/proc/sys/kernel/random/boot_id"

// containerBootID stops the test unless the agent's one server is a container, with a boot of its own.
func containerBootID(t *testing.T, agent *testagent.Agent) string {
	t.Helper()
	own, err := os.ReadFile(bootID)
	if err != nil {
		t.Fatal(err)
	}
	got := agent.One("exec", args{"command": "systemd-detect-virt --container; cat " + bootID}).Stdout
	id, isContainer := strings.CutPrefix(got, "systemd-nspawn\n")
	if !isContainer || id == "" || id == string(own) {
		t.Fatalf("the server is not a disposable container, so it must not be rebooted: %q", got)
	}
	return strings.TrimSpace(id)
}

func TestRealReboot(t *testing.T) {
	t.Parallel()
	host := testbed.Systemd(t)
	host.Root(t, `echo 'tester ALL=NOPASSWD: /usr/sbin/reboot' >/etc/sudoers.d/narrow`)
	agent := testagent.Start(t, testbed.Registry(t, fmt.Sprintf("limits: callSeconds: 4\nservers: box: %s", host.Entry(dev))))
	reboot := func(more args) string {
		t.Helper()
		containerBootID(t, agent)
		answer := agent.Call("service", with(args{"kind": "host", "confirm": true, "sudo": true}, more)).Text
		for strings.Contains(answer, "status=running") {
			_, id, _ := strings.Cut(answer, "job=")
			answer = agent.Call("job", args{"id": strings.Fields(id)[0]}).Text
		}
		return answer
	}

	before := containerBootID(t, agent)
	testagent.Expect(t, reboot(args{"sudo": false}), "rebooted=false", "set sudo")
	job := agent.One("exec", args{"command": "touch begun; echo started; trap '' TERM; sleep 600", "detach": true})
	host.Root(t, `until test -e /home/tester/begun; do sleep 0.05; done
		mkdir /etc/systemd/system/ssh.service.d; printf '[Service]\nTimeoutStopSec=1\n' >/etc/systemd/system/ssh.service.d/quick.conf
		systemctl daemon-reload`)

	answer := reboot(nil)
	after := containerBootID(t, agent)
	testagent.Expect(t, answer, "exit=0", "rebooted=true came_back=true downtime=", "was "+before+", is "+after, "systemd: running")
	if after == before {
		t.Error("the boot id has not changed")
	}
	if got := agent.One("job", args{"id": job.Job, "server": "box"}); got.Status != result.Lost || got.Stdout != "started\n" {
		t.Errorf("the job that the reboot ended: %+v", got)
	}
	testagent.Expect(t, agent.Call("job", nil).Text, job.Job+"  lost")

	host.Root(t, `printf '[Service]\nType=oneshot\nExecStart=/bin/sh -c "sleep 1; false"\n[Install]\nWantedBy=multi-user.target\n' >/etc/systemd/system/stale.service
		systemctl enable -q stale`)
	testagent.Expect(t, reboot(nil), "exit=1", "rebooted=true came_back=true", "newly failed units: stale.service")

	host.Root(t, "rm /etc/systemd/system/multi-user.target.wants/ssh.service")
	testagent.Expect(t, reboot(args{"wait_timeout": 6}), "exit=1", "not-back", "came_back=false")
}

func TestRealARebootThatDoesNothingIsNotOne(t *testing.T) {
	t.Parallel()
	host := testbed.Systemd(t)
	host.Root(t, "ln -s /bin/true /usr/local/sbin/reboot")
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+host.As("root").Entry(dev)))
	before := containerBootID(t, agent)
	expect(t, agent, args{"action": "reboot", "confirm": true, "wait_timeout": 0.5, "json": true},
		`"status":"failed"`, "old boot id", `"rebooted":false,"came_back":false,"downtime":0,"boot_id_before":"`+before)
}

// A host that resets sends nothing to close its connections.
func TestRealRebootBehindALinkThatGoesSilent(t *testing.T) {
	t.Parallel()
	host := testbed.Systemd(t)
	host.Root(t, `printf '#!/bin/sh\ntouch /tmp/asked\n' >/usr/local/sbin/reboot; chmod +x /usr/local/sbin/reboot`)
	relay := testbed.NewRelay(t, host.Port, 0)
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+host.As("root").Via(relay).Entry(dev)))
	containerBootID(t, agent)
	_, wait := agent.Begin("service", args{"action": "reboot", "confirm": true})
	host.Root(t, "until test -e /tmp/asked; do sleep 0.1; done; sleep 0.3")
	relay.Freeze()
	host.Root(t, `test "$(systemd-detect-virt --container)" = systemd-nspawn; systemd-run -q --on-active=100ms --timer-property=AccuracySec=1ms systemctl reboot`)
	testagent.Expect(t, wait().Text, "exit=0", "rebooted=true came_back=true")
}
