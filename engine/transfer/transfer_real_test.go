//go:build real

package transfer_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

func TestRealBusybox(t *testing.T) {
	t.Parallel()
	newWorld(t, testbed.Dropbear(t), dev+`, shell: "sh"`, "").roundTrip(3 * large)
}

func TestRealOneChannelAndNoSFTP(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t, "MaxSessions 1")
	host.Root(t, "rm /usr/lib/openssh/sftp-server")
	newWorld(t, host.As("fish"), dev, "").roundTrip(3 * large)
}

func TestRealOpenSSH(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	onHost := func(t *testing.T, script, want string) {
		t.Helper()
		testagent.Eventually(t, fmt.Sprintf("`%s` prints %q", script, want), func() bool { return host.Root(t, script) == want })
	}

	t.Run("sudo", func(t *testing.T) {
		password := t.TempDir() + "/password"
		if err := os.WriteFile(password, []byte(testbed.SudoPassword), 0o600); err != nil {
			t.Fatal(err)
		}
		w := newWorld(t, host.As("sudopass"), dev+fmt.Sprintf(", sudoPassword: file: %q", password), "")
		w.roundTrip(2*large, "sudo")
		host.Root(t, "mkdir -m 777 /srv/open; cd /srv/open; echo old >f; chown tester:tty f; chmod 640 f; echo fine >g")
		w.put(w.local+"/f", "new", 0o644)
		w.expect(order("up", "f", "/srv/open/f", "overwrite"), "exit=1", "cannot keep: set sudo")
		w.expect(order("down", "open", "/srv/open"), "exit=1", "downloaded 1 file", "failed: f could not be read")
		w.expect(order("up", "f", "/srv/open/f", "overwrite", "sudo"), "exit=0", "more private")
		onHost(t, "cd /srv/open; stat -c '%U:%G %a' f; cat f; ls -A", "tester:tty 640\nnewf\ng\n")
	})

	t.Run("full disks and mounts", func(t *testing.T) {
		w := newWorld(t, host, dev, "")
		host.Root(t, `mkdir -p /srv/t/small; cd /srv/t; mount -t tmpfs -o size=300k,mode=777 small small
			echo old >small/f; chown -R tester: .; head -c 9000000 /dev/urandom >big`)
		for _, size := range []int{500_000, 3_000_000, 5 * large} {
			w.put(w.local+"/t/small/f", noise(size), 0o644)
			w.expect(order("up", "t/small/f", "/srv/t/small/f", "overwrite"), "exit=1", "could not be stored")
			onHost(t, "cd /srv/t/small; cat f; ls -A", "old\nf\n")
		}
		w.expect(order("up", "t", "/srv/t", "overwrite"), "exit=1", "another file system")

		small := w.local + "/small"
		w.must(os.Mkdir(small, 0o755))
		w.must(syscall.Mount("small", small, "tmpfs", 0, "size=10m"))
		defer syscall.Unmount(small, syscall.MNT_DETACH) //nolint:errcheck // the folder's removal would tell
		w.put(small+"/f", "old", 0o644)
		// The disk fills up after the check for room: each small file takes a whole page.
		host.Root(t, "mkdir /srv/t/many; cd /srv/t/many; for i in $(seq 40); do echo new >$i; done")
		w.put(small+"/many/40", "old", 0o644)
		w.put(small+"/filler", noise(10<<20-20*os.Getpagesize()), 0o644)
		w.expect(order("down", "small/many", "/srv/t/many", "overwrite"), "exit=1", "no space left")
		for _, name := range strings.Fields(names(small + "/many")) {
			if got, _ := os.ReadFile(small + "/many/" + name); strings.HasPrefix(name, ".") || string(got) != "new\n" && string(got) != "old" {
				t.Errorf("%s holds %q", name, got)
			}
		}
		w.expect(order("down", "small/f", "/srv/t/big", "overwrite"), "exit=1", "make room")
		w.holds(small+"/f", "old")
		w.lists(small, "f", "filler", "many")
	})

	program, content := testagent.Build(t), noise(48<<20)
	host.Root(t, "install -d -o tester /srv/cut")
	for _, fault := range []string{"cut link", "killed postern"} {
		t.Run(fault, func(t *testing.T) {
			relay := testbed.NewRelay(t, host.Port, 100*time.Millisecond)
			w, direct := newWorld(t, host.Via(relay), dev, ""), newWorld(t, host, dev, "")
			interrupt := func(call args) {
				agent := testagent.Spawn(t, program, w.registry, t.TempDir())
				agent.Call("inspect", args{"command": "true"})
				relay.Delay(400 * time.Millisecond) // so that progress shows long before the end
				defer relay.Delay(100 * time.Millisecond)
				_, reply := agent.Begin("transfer", call)
				testagent.Eventually(t, "some data has crossed", func() bool {
					progress := agent.Progress()
					return len(progress) > 0 && !strings.HasPrefix(progress[len(progress)-1], "0%")
				})
				if fault == "killed postern" {
					w.must(syscall.Kill(agent.PID, syscall.SIGKILL))
					_ = agent.Close()
					return
				}
				relay.Cut()
				if text := reply().Text; !strings.HasPrefix(text, "status=lost") || !strings.Contains(text, "whole") {
					t.Error(text)
				}
			}
			w.put(w.local+"/f", content, 0o644)
			host.Root(t, "cd /srv/cut; echo old >f; chown tester: f")
			interrupt(order("up", "f", "/srv/cut/f", "overwrite"))
			onHost(t, "cd /srv/cut; head -c 9 f; ls -A", "old\nf\n")

			direct.put(direct.local+"/f", content, 0o644)
			direct.expect(order("up", "f", "/srv/cut/f", "overwrite"), "exit=0")
			onHost(t, "sha256sum </srv/cut/f", fmt.Sprintf("%x  -\n", sha256.Sum256([]byte(content))))

			w.put(w.local+"/f", "old", 0o644)
			interrupt(order("down", "f", "/srv/cut/f", "overwrite"))
			w.holds(w.local+"/f", "old")
			for _, name := range strings.Fields(strings.TrimSuffix(names(w.local), "f")) {
				if info, err := os.Stat(w.local + "/" + name); err != nil || info.Mode() != 0o600 || fault == "cut link" {
					t.Errorf("left %s: %v, %v", name, info, err)
				}
			}
			w.expect(order("down", "f", "/srv/cut/f", "overwrite"), "exit=0")
			w.holds(w.local+"/f", content)
			w.lists(w.local, "f")
		})
	}
}
