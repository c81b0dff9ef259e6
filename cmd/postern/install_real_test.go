//go:build real

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

const packagedVersion = "1.2.3-rc.1"

// runIn runs a program in a folder, and returns its output.
func runIn(t *testing.T, dir string, words ...string) string {
	t.Helper()
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", words, err, output)
	}
	return string(output)
}

// portableRegistry names the host with a key that stands beside the registry.
func portableRegistry(host *testbed.Host) string {
	return fmt.Sprintf(`servers: box: {host: "127.0.0.1", port: %d, user: "tester", identityFile: "key", allowNonTailnet: true}`+"\n", host.Port)
}

func wantServed(t *testing.T, agent *testagent.Agent) {
	t.Helper()
	testagent.Expect(t, agent.Call("inspect", testagent.Args{"command": "whoami"}).Text, "exit=0", "stdout:\ntester")
	testagent.Expect(t, agent.Call("exec", testagent.Args{"command": "touch made"}).Text, "status=denied")
}

func TestRealPackages(t *testing.T) {
	t.Parallel()
	host, dist, staged := testbed.Systemd(t), t.TempDir(), t.TempDir()
	host.StartDocker(t)
	// Without -trimpath, the packages that are already compiled will do.
	runIn(t, "../..", "make", "dist", "docker", "install", "RELEASE_FLAGS=", "VERSION=v"+packagedVersion, "BIN="+t.TempDir(),
		"DIST="+dist, "TARGETS=linux/"+runtime.GOARCH, "DOCKER="+strings.Join(host.DockerCommand(), " "), "DESTDIR="+staged, "PREFIX=/opt/my tools")

	t.Run("install", func(t *testing.T) {
		prefix := staged + "/opt/my tools"
		testagent.Expect(t, runIn(t, "/", prefix+"/bin/postern", "version"), "postern "+packagedVersion)
		runIn(t, prefix, "bash", "-n", "share/bash-completion/completions/postern")
		runIn(t, "../..", "make", "uninstall", "DESTDIR="+staged, "PREFIX=/opt/my tools")
		if left := runIn(t, staged, "find", ".", "-type", "f"); left != "" {
			t.Errorf("uninstall left %s", left)
		}
	})
	t.Run("archive", func(t *testing.T) {
		name := "postern_" + packagedVersion + "_linux_" + runtime.GOARCH
		testagent.Expect(t, runIn(t, dist, "sha256sum", "-c", "SHA256SUMS"), name+".tar.gz: OK", ".deb: OK")
		testagent.Expect(t, runIn(t, dist, "sh", "-ec", "tar -xf $0.tar.gz; cd $0; ./postern version; cat LICENSE THIRD-PARTY-NOTICES", name),
			"postern "+packagedVersion, "The postern authors", "github.com/open-policy-agent/opa@", "go.yaml.in/yaml/v3@", ": NOTICE", "The Go standard library")
	})
	t.Run("image", func(t *testing.T) { imageServes(t, host) })
	t.Run("deb", func(t *testing.T) {
		debServes(t, host, filepath.Join(dist, "postern_"+packagedVersion+"_"+runtime.GOARCH+".deb"))
	})
}

func debServes(t *testing.T, host *testbed.Host, path string) {
	deb, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	host.Put(t, "postern.deb", string(deb))
	host.Put(t, "registry.cue", portableRegistry(host))
	testagent.Expect(t, host.Root(t, `dpkg -i /fixture/postern.deb; dpkg --verify postern; dpkg-query -W postern
		systemctl is-enabled postern || true
		install -d -o tester /home/tester/.config /home/tester/.config/postern
		install -o tester -m 600 /fixture/registry.cue /fixture/key /home/tester/.config/postern
		cd /home/tester
		runuser -u tester -- postern demo
		runuser -u tester -- fish -c 'complete -C "postern insp"'
		zsh -fc 'autoload compinit; compinit -D; echo zsh has $_comps[postern]'`),
		"postern\t1.2.3~rc.1", "\ndisabled\n", "--- postern hints ---", "\ninspect\t", "zsh has _postern")

	overSSH := testagent.Wrapper(t, append(append([]string{"ssh"}, host.SSHArgs(t)...), "postern")...)
	agent := testagent.Spawn(t, overSSH, testbed.Registry(t, ""), t.TempDir())
	wantServed(t, agent)
	if err := agent.Close(); err != nil {
		t.Error(err)
	}

	port := testbed.FreePort(t)
	host.Put(t, "gateway.env", fmt.Sprintf("POSTERN_FLAGS=--http %d\nPOSTERN_AUTH_TOKEN=%s\n", port, testagent.Token))
	host.Root(t, fmt.Sprintf(`install -d /etc/postern
		install -o postern -m 600 /fixture/registry.cue /fixture/key /fixture/gateway.env /etc/postern
		systemctl enable --now postern
		timeout 60 sh -c 'until busybox wget -qO- http://127.0.0.1:%d/healthz; do sleep 0.1; done'
		dpkg --purge postern
		test ! -e /usr/bin/postern -a ! -L /etc/systemd/system/multi-user.target.wants/postern.service -a -f /etc/postern/registry.cue
		if systemctl is-active postern; then exit 1; fi`, port))
}

// imageServes runs the image as .release/server.json tells a client to.
func imageServes(t *testing.T, host *testbed.Host) {
	const owner = "1000"
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "registry.cue"), []byte(portableRegistry(host)), 0o600); err != nil {
		t.Fatal(err)
	}
	runIn(t, folder, "cp", host.KeyFile, "key")
	runIn(t, folder, "chown", "-R", owner, ".")

	var listing struct {
		Name     string
		Packages []struct {
			RuntimeArguments []struct{ Name, Value string }
		}
	}
	text, err := os.ReadFile("../../.release/server.json")
	if err != nil || json.Unmarshal(text, &listing) != nil {
		t.Fatalf("server.json: %v", err)
	}
	docker := func(words ...string) []string { return append(host.DockerCommand(), words...) }
	run := docker("run", "--rm", "-i", "--network=host", "--read-only", "--cap-drop=all", "-e", "POSTERN_AUTH_TOKEN")
	for _, argument := range listing.Packages[0].RuntimeArguments {
		run = append(run, argument.Name, strings.NewReplacer("{folder}", folder, "{uid}", owner).Replace(argument.Value))
	}
	inImage := testagent.Wrapper(t, append(run, "postern")...)

	agent := testagent.Spawn(t, inImage, testbed.Registry(t, ""), t.TempDir())
	wantServed(t, agent)
	if err := agent.Close(); err != nil {
		t.Error(err)
	}
	gateway := testagent.SpawnGateway(t, inImage, testbed.Registry(t, ""), t.TempDir())
	wantServed(t, gateway.Connect(testagent.Token, testagent.NewRevision))
	if err := gateway.Stop(); err != nil {
		t.Errorf("as process 1, the gateway did not end well on SIGTERM: %v\n%s", err, gateway.Logged())
	}
	// A later container has the first one's trail, and the host key that it met.
	testagent.Expect(t, runIn(t, "/", inImage, "audit"), "postern/test", "whoami")
	testagent.Expect(t, runIn(t, "/", docker("run", "--rm", "--network=none", "-v", "postern:/kept", testbed.DockerImage, "cat", "/kept/.ssh/known_hosts")...),
		"ssh-ed25519")
	testagent.Expect(t, runIn(t, "/", docker("inspect", "--format", "{{.Config.User}} {{.Config.Labels}}", "postern")...),
		"65532:65532 ", "io.modelcontextprotocol.server.name:"+listing.Name, packagedVersion)
	testagent.Expect(t, runIn(t, "/", docker("run", "--rm", "--network=none", "postern", "audit", "verify")...), "0 records")
}
