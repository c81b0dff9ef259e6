//go:build real

package health_test

import (
	"fmt"
	"net"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestRealUnitsAndContainers(t *testing.T) {
	t.Parallel()
	host := testbed.Systemd(t)
	host.StartDocker(t)
	host.Root(t, `systemd-run -q --unit steady sleep 600
		systemd-run -q --unit looping -p Restart=always -p RestartSec=0 -p StartLimitIntervalSec=0 sh -c 'sleep 1; exit 1'
		systemd-run -q --wait --unit broken -p SyslogLevel=err sh -c 'echo out of cheese; exit 3' || true
		run() { docker run -d --network none --stop-timeout 0 "$@"; }
		run --name api `+testbed.DockerImage+` sleep 600
		run --name sick --health-cmd false --health-interval 300ms --health-retries 1 `+testbed.DockerImage+` sleep 600
		run --name gone `+testbed.DockerImage+` sh -c 'exit 4'
		until [ "$(systemctl show -P NRestarts looping)" -gt 0 ] && docker ps | grep -q unhealthy; do sleep 0.1; done
		journalctl --sync`)
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+host.Entry("")+"\nservers: admin: "+host.As("sudoer").Entry("")+
		"\nservers: locked: "+host.As("sudopass").Entry("")+"\nservers: closed: "+host.As("root").Entry(`policy: "restricted", shell: "sh"`)))
	check := func(server, name, target string, phrases ...string) {
		t.Helper()
		expect(t, agent, args{"server": server, "check": name, "target": target}, phrases...)
	}

	for _, server := range []string{"box", "closed"} {
		check(server, "unit", "steady", "exit=0", "steady.service: active (running)", "since 20")
		check(server, "unit", "steady,broken,nothing", "exit=1", "broken.service: failed (failed)", "status 3", "nothing.service: no such unit")
		check(server, "unit", "looping", "exit=1", "automatic restarts")
		check(server, "failed", "", "exit=1", "broken.service")
		check(server, "container", "api", "exit=0", "api: running")
		check(server, "container", "nothing api sick gone", "exit=1", "not healthy: nothing, sick, gone", "running (unhealthy)", "exit code 4")
		check(server, "containers", "", "exit=1", "unhealthy or restarting: sick", "api: Up", "gone: Exited (4)")
	}
	check("closed", "stats", "api", "exit=0", "api: CPU", "pids 1")
	check("closed", "", "", "exit=1", "PASS uptime", "FAIL failed", "FAIL containers", "!logs", "!cheese")
	check("box", "logs", "", "exit=1", "set sudo")
	check("admin", "", "", "UNKNOWN containers: the account may not use Docker; set sudo")
	expect(t, agent, args{"server": "admin", "sudo": true}, "FAIL containers", "PASS logs", "out of cheese")
	expect(t, agent, args{"server": "admin", "sudo": true, "check": "logs", "target": "broken"}, "exit=0", "out of cheese", "!steady")
	expect(t, agent, args{"server": "locked", "sudo": true, "check": "mem"}, "nothing ran", "password", "!FAIL")

	host.Root(t, `systemd-run -q --unit late -p ExecStartPre='/bin/sleep 1' --no-block sleep 600`)
	expect(t, agent, args{"server": "box", "check": "unit", "target": "late", "timeout": 30}, "exit=0", "active (running)")
}

func TestRealHangsDoNotHangTheSummary(t *testing.T) {
	t.Parallel()
	daemon, err := net.Listen("tcp", "127.0.0.1:0") // which never answers
	if err != nil {
		t.Fatal(err)
	}
	defer daemon.Close()
	host := testbed.OpenSSH(t)
	host.StartDocker(t)
	host.Root(t, `mknod /dev/fuse c 10 229; mkdir '/mnt/dead 1'; exec 3<>/dev/fuse
		mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0,allow_other dead '/mnt/dead 1'
		sleep 600 >/dev/null 2>&1 &`)
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+host.Entry(fmt.Sprintf(`env: DOCKER_HOST: "tcp://%s"`, daemon.Addr()))))
	expect(t, agent, args{}, "exit=1", "PASS uptime", "FAIL disk: no answer from /mnt/dead 1,", "  /: ", "FAIL containers: docker did not answer")
	expect(t, agent, args{"check": "ping"}, "exit=0")
}

func TestRealBusybox(t *testing.T) {
	t.Parallel()
	var followed atomic.Int32
	server := httptest.NewServer(site(&followed))
	defer server.Close()
	agent := testagent.Start(t, testbed.Registry(t, "servers: box: "+testbed.Dropbear(t).Entry(`shell: "sh"`)))
	expect(t, agent, args{}, "PASS uptime: up ", "CPUs", " mem: ", "PASS disk", "  /: ", "!containers", "!failed")
	expect(t, agent, args{"check": "http", "target": server.URL + "/up"}, "exit=0", "all well")
	expect(t, agent, args{"check": "http", "target": server.URL + "/moved"}, "exit=1", "302")
	expect(t, agent, args{"check": "http", "target": "https://" + server.Listener.Addr().String()}, "exit=1", "https needs curl")
	expect(t, agent, args{"check": "tcp", "target": server.Listener.Addr().String()}, "exit=0")
	expect(t, agent, args{"check": "tcp", "target": fmt.Sprint("127.0.0.1:", testbed.FreePort(t))}, "exit=1", "refused")
	if followed.Load() > 0 {
		t.Error("a redirect was followed")
	}
}
