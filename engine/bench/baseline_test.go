//go:build real

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"

	"postern/engine/testbed"
)

// openSSH runs commands with OpenSSH's client, logging in for each.
func openSSH(b *testing.B, host *testbed.Host, options ...string) func(command string) {
	sshArgs := append(options, host.SSHArgs(b)...)
	return func(command string) {
		if output, err := exec.Command("ssh", append(sshArgs[:len(sshArgs):len(sshArgs)], command)...).CombinedOutput(); err != nil {
			b.Errorf("ssh: %v\n%s", err, output)
		}
	}
}

// controlMaster is openSSH over a connection that is already up.
func controlMaster(b *testing.B, host *testbed.Host) func(command string) {
	return openSSH(b, host, "-o", startMaster(b, host))
}

// startMaster logs in, and returns the option with which ssh joins that connection.
func startMaster(b *testing.B, host *testbed.Host) string {
	control := []string{"-o", "ControlPath=" + filepath.Join(b.TempDir(), "c")}
	must(b, exec.Command("ssh", append(append([]string{"-MNf"}, control...), host.SSHArgs(b)...)...).Run())
	b.Cleanup(func() { _ = exec.Command("ssh", append(control, "-O", "exit", "host")...).Run() })
	return control[1]
}

func dial(b *testing.B, host *testbed.Host) *ssh.Client {
	key, err := os.ReadFile(host.KeyFile)
	must(b, err)
	signer, err := ssh.ParsePrivateKey(key)
	must(b, err)
	client, err := ssh.Dial("tcp", host.Addr(), &ssh.ClientConfig{
		User: host.User, Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)}, HostKeyCallback: ssh.FixedHostKey(host.HostKey),
	})
	must(b, err)
	b.Cleanup(func() { client.Close() })
	return client
}

// bareClient opens a session for each command on a kept connection, and does nothing else.
func bareClient(b *testing.B, host *testbed.Host) func(command string) {
	client := dial(b, host)
	return func(command string) {
		session, err := client.NewSession()
		must(b, err)
		defer session.Close()
		_, err = session.Output(command)
		must(b, err)
	}
}

// everywhere runs a command through all the clients at once.
func everywhere(clients []func(string), command string) func() {
	return func() {
		var all sync.WaitGroup
		for _, client := range clients {
			all.Go(func() { client(command) })
		}
		all.Wait()
	}
}
