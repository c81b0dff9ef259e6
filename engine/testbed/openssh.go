package testbed

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/crypto/ssh"
)

// SSHArgs returns the options and destination with which OpenSSH's own client
// reaches the host, reading none of the user's files.
func (h *Host) SSHArgs(t testing.TB) []string {
	t.Helper()
	knownHosts := filepath.Join(t.TempDir(), "known_hosts")
	must(t, os.WriteFile(knownHosts, append([]byte("testbed "), ssh.MarshalAuthorizedKey(h.HostKey)...), 0o600))
	return []string{
		"-F", "none", "-i", h.KeyFile, "-p", strconv.Itoa(h.Port),
		"-o", "BatchMode=yes", "-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none",
		"-o", "HostKeyAlias=testbed", "-o", "UserKnownHostsFile=" + knownHosts,
		h.User + "@127.0.0.1",
	}
}
