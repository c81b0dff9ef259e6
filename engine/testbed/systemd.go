//go:build real

package testbed

import (
	_ "embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

//go:embed systemd.sh
var systemdScript string

// Systemd boots a container with systemd as its process 1, and with the sshd and
// accounts of OpenSSH. It has its own journal and boot id. A reboot inside
// restarts the container alone, on the same port and with the same files.
func Systemd(t testing.TB, sshdConfig ...string) *Host {
	t.Helper()
	image := Image(t, "debian")
	h := newOpenSSHHost(t, sshdConfig)
	h.nested = true
	args := append([]string{"-c", systemdScript, "systemd", image, h.dir}, newCgroups(t, filepath.Base(h.dir))...)
	h.start(t, exec.Command("bash", args...), sshdListening)
	return h
}

// enterSystemd leads from the namespaces around the container into it.
const enterSystemd = `exec nsenter --target "$(pgrep --oldest --exact systemd)" --all --root --wd "$@"`

// newCgroups makes a cgroup below this process's own in each hierarchy in which
// systemd tracks processes.
func newCgroups(t testing.TB, name string) []string {
	t.Helper()
	own, err := os.ReadFile("/proc/self/cgroup")
	must(t, err)
	mounts := map[string]string{"name=systemd": "/sys/fs/cgroup/systemd", "": "/sys/fs/cgroup/unified"}
	if _, err := os.Stat("/sys/fs/cgroup/cgroup.procs"); err == nil {
		mounts = map[string]string{"": "/sys/fs/cgroup"}
	}
	var cgroups []string
	for line := range strings.Lines(string(own)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if mount, ok := mounts[fields[1]]; ok {
			cgroup := filepath.Join(mount, fields[2], name)
			must(t, os.Mkdir(cgroup, 0o700))
			t.Cleanup(func() { removeCgroup(t, cgroup) })
			cgroups = append(cgroups, cgroup)
		}
	}
	return cgroups
}

func removeCgroup(t testing.TB, root string) {
	t.Helper()
	var dirs []string
	must(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			dirs = append(dirs, path)
		}
		return err
	}))
	for _, dir := range slices.Backward(dirs) {
		if err := syscall.Rmdir(dir); err != nil {
			t.Logf("leaving the cgroup %s: %v", dir, err)
		}
	}
}
