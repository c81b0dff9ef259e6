//go:build real

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

// installShop starts a service that checks its config, as real ones do.
const installShop = `cat >/usr/local/bin/shopd <<'END'
#!/bin/sh
grep -Eqx 'workers=[0-9]+' /etc/shop.conf || { echo 'workers must be a number' >&2; exit 78; }
[ "$1" = -t ] || exec sleep infinity
END
chmod +x /usr/local/bin/shopd
echo workers=%s >/etc/shop.conf
printf '[Service]\nExecStart=/usr/local/bin/shopd\n' >/etc/systemd/system/shop.service
systemctl daemon-reload
systemctl start shop`

// shopFleet starts five web servers, of which the third is broken, and a database. It returns their ssh_config.
func shopFleet(t *testing.T) (sshConfig string) {
	t.Helper()
	add := func(name string, host *testbed.Host) {
		sshConfig += fmt.Sprintf("Host %s\n  HostName 127.0.0.1\n  Port %d\n  User sudoer\n  IdentityFile %s\n", name, host.Port, host.KeyFile)
	}
	for i, workers := range []string{"4", "4", "four", "4", "4"} {
		host := testbed.Systemd(t)
		host.Root(t, fmt.Sprintf(installShop, workers))
		add(fmt.Sprint("web-", i+1), host)
	}
	db := testbed.Databases(t)
	db.Root(t, `sqlite3 /srv/shop.db 'CREATE TABLE orders (id); INSERT INTO orders VALUES (7)'`)
	add("db-1", db)
	return sshConfig
}

func TestRealAFirstDayFromAnSSHConfig(t *testing.T) {
	t.Parallel()
	type args = testagent.Args
	home := t.TempDir()
	must(t, os.Mkdir(filepath.Join(home, ".ssh"), 0o700))
	must(t, os.WriteFile(filepath.Join(home, ".ssh/config"), []byte(shopFleet(t)), 0o600))
	operator := desk{t, filepath.Join(home, "registry.cue"), t.TempDir()}
	operator.run(0, "read-only servers: 6", "init", "--allow-non-tailnet")
	operator.run(0, "6 of 6 servers ready", "doctor")

	agent := testagent.Spawn(t, program(t), operator.registry, operator.state)
	call := func(tool string, given args, phrases ...string) string {
		t.Helper()
		text := agent.Call(tool, given).Text
		testagent.Expect(t, text, phrases...)
		return text
	}
	call("health", args{"server": "web-3"}, "failed units: shop.service", "UNKNOWN logs", "set sudo", "!Pass -q")
	call("service", args{"server": "web-3", "target": "shop"}, "status 78", "sudo may show more")
	call("logs", args{"server": "web-3", "target": "shop", "sudo": true}, "workers must be a number")
	mend := func(workers string) args {
		return args{"server": "web-3", "path": "/etc/shop.conf", "old": "four", "new": workers, "validate": "shopd -t", "sudo": true}
	}
	call("write", mend("4"), "status=denied", "the operator widens its policy")

	written, err := os.ReadFile(operator.registry)
	must(t, err)
	dumps := t.TempDir()
	widened := strings.ReplaceAll(string(written), `"readonly"`, `"full"`) +
		fmt.Sprintf("databases: shop: {server: \"db-1\", engine: \"sqlite\", path: \"/srv/shop.db\"}\nlocalRoots: [%q]\n", dumps)
	must(t, os.WriteFile(operator.registry, []byte(widened), 0o600))
	call("write", mend("4x"), "rolled back", "workers must be a number")
	call("write", mend("4"), "validate passed", "+workers=4", "!4x")
	call("service", args{"server": "web-*", "action": "restart", "target": "shop", "sudo": true, "batch": 3}, "on web-{1..5}", "active (running)", "!exit=1")

	// The command that the CLI suggests works as it stands.
	started := operator.run(0, "status=running", "exec", "db-1", "--detach", "--", "sleep 0.5; echo built | tee app")
	_, pickUp, _ := strings.Cut(started, "for the rest, postern ")
	operator.run(0, "built\n", strings.Fields(strings.ReplaceAll(pickUp, "'", ""))...)
	call("db", args{"action": "dump", "local": dumps}, "exit=0", "dumped shop to "+dumps)

	remove := args{"server": "db-1", "command": "rm -v app", "reason": "stale"}
	id := regexp.MustCompile(`postern approve (\w+)`).FindStringSubmatch(call("exec", remove, "status=needs_approval"))
	if id == nil {
		t.Fatal("the result does not say how to approve")
	}
	operator.atTerminal("y\n", "approved", "approve", id[1])
	call("exec", remove, "exit=0", "removed 'app'")
}
