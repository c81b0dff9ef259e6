//go:build real

package testbed

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// DockerImage is the one image that StartDocker provides: busybox and no bash.
const DockerImage = "busybox:testbed"

// dockerScript is process 1 of the engine's namespaces. The engine keeps its
// state in memory and leaves the machine's network alone, and it ends with all
// its containers when stdin closes.
const dockerScript = `set -eu
mount -t proc proc /proc
mount -t tmpfs run /run
[ ! -d /etc/docker ] || mount -t tmpfs etc /etc/docker
cp "$(command -v docker)" "$1/docker"
cp "$2/bin/docker-compose" "$1/docker-compose"
dockerd --data-root /run/data --exec-root /run/exec -H "unix://$1/docker.sock" --group root \
	--bridge=none --iptables=false --ip-forward=false </dev/null &
read -r _`

// StartDocker gives a host from OpenSSH or Systemd a Docker engine of its own,
// with Compose, until the host reboots. Root and tester may use it, and the other
// accounts need sudo. Run containers from DockerImage, with `--network none` or
// `host` (network_mode in a Compose file).
func (h *Host) StartDocker(t testing.TB) {
	t.Helper()
	log, err := os.Create(filepath.Join(h.dir, "docker.log"))
	must(t, err)
	defer log.Close()
	cmd := exec.Command("bash", "-c", dockerScript, "docker", h.dir, Image(t, "compose"))
	cmd.Env = []string{"PATH=/usr/sbin:/usr/bin:/sbin:/bin"} // the docker.io package
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID, Unshareflags: syscall.CLONE_NEWNS}
	cmd.Stdout, cmd.Stderr = log, log
	lifeline, err := cmd.StdinPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		// The engine removes its containers' cgroups, which would outlive it.
		h.Root(t, `docker ps -aq | xargs -r docker rm -f || true`)
		lifeline.Close()
		_ = cmd.Wait() // `read` fails at the end of its input
	})

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		text, err := os.ReadFile(log.Name())
		must(t, err)
		if strings.Contains(string(text), "API listen on") {
			break
		}
		if time.Now().After(deadline) || strings.Contains(string(text), "failed to start daemon") {
			t.Fatalf("dockerd did not start:\n%s", text)
		}
	}
	if output, err := exec.Command("tar", "-C", Image(t, "busybox"), "-cf", filepath.Join(h.dir, "image.tar"), ".").CombinedOutput(); err != nil {
		t.Fatalf("packing the image: %v\n%s", err, output)
	}
	h.Root(t, `touch /run/docker.sock /usr/bin/docker
		mount --bind /fixture/docker.sock /run/docker.sock
		mount --bind /fixture/docker /usr/bin/docker
		install -D /dev/null /usr/lib/docker/cli-plugins/docker-compose
		mount --bind /fixture/docker-compose /usr/lib/docker/cli-plugins/docker-compose
		chgrp tester /run/docker.sock
		docker import /fixture/image.tar `+DockerImage)
}

// DockerCommand is the words with which this machine reaches the engine from StartDocker. The engine sees this
// machine's files.
func (h *Host) DockerCommand() []string {
	return []string{filepath.Join(h.dir, "docker"), "-H", "unix://" + filepath.Join(h.dir, "docker.sock")}
}
