//go:build real

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestRealTheGatewayServesUnderItsUnit(t *testing.T) {
	t.Parallel()
	host, port := testbed.Systemd(t), testbed.FreePort(t)
	for name, path := range map[string]string{
		"postern": testagent.Build(t), "unit": "../../.release/postern.service", "sysusers": "../../.release/postern.sysusers",
	} {
		content, err := os.ReadFile(path)
		must(t, err)
		host.Put(t, name, string(content))
	}
	host.Put(t, "registry.cue", "servers: box: "+strings.Replace(host.Entry(`policy: "full", tier: "dev"`), host.KeyFile, "/etc/postern/key", 1))
	host.Put(t, "gateway.env", fmt.Sprintf("POSTERN_AUTH_TOKEN=%s\nPOSTERN_FLAGS=--http %d\n", testagent.Token, port))
	host.Root(t, `cd /fixture
		install postern /usr/bin/postern
		install -m 644 unit /etc/systemd/system/postern.service
		systemd-sysusers - <sysusers
		install -D -m 600 gateway.env /etc/postern/gateway.env
		install -m 644 registry.cue /etc/postern/
		install -m 400 -o postern key /etc/postern/
		systemd-analyze verify /etc/systemd/system/postern.service
		systemctl daemon-reload
		systemd-analyze security --threshold=20 postern.service
		systemctl start postern
		for _ in $(seq 300); do journalctl -u postern | grep -q listening= && exit; sleep 0.1; done
		journalctl -u postern; exit 1`)

	agent := testagent.GatewayAt(t, fmt.Sprint("http://127.0.0.1:", port)).Connect(testagent.Token, testagent.NewRevision)
	testagent.Expect(t, agent.Call("exec", testagent.Args{"command": "touch made && echo done"}).Text, "exit=0", "done")
	confinement := host.Root(t, `pid=$(systemctl show -P MainPID postern); cat /proc/$pid/status; findmnt -N $pid -no OPTIONS /`)
	testagent.Expect(t, confinement, "NoNewPrivs:\t1", "CapBnd:\t0000000000000000", "\nro,")

	// A stop lets a call finish.
	_, reply := agent.Begin("exec", testagent.Args{"command": "touch begun; sleep 1; echo finished"})
	stopped := host.Root(t, `for _ in $(seq 300); do test -e ~tester/begun && break; sleep 0.1; done
		systemctl stop postern; systemctl show -p Result postern
		cd /; runuser -u postern -- postern audit verify`)
	testagent.Expect(t, stopped, "Result=success", "ok: 4 records")
	testagent.Expect(t, reply().Text, "exit=0", "finished")
}
