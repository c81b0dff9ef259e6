//go:build real

package ca_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"postern/engine/ca"
	"postern/engine/identity"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

type args = testagent.Args

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newCA(t *testing.T) (path string, key ssh.PublicKey) {
	path = filepath.Join(t.TempDir(), ca.FileName)
	key, err := ca.Create(path)
	check(t, err)
	return path, key
}

// printed returns the line of the instructions that starts so.
func printed(key ssh.PublicKey, start string) string {
	return regexp.MustCompile(`(?m)^    (` + start + `.*)$`).FindStringSubmatch(ca.Instructions("", key))[1]
}

// trusting starts an sshd that trusts the CA and nothing else, by the lines that `postern ca` prints.
func trusting(t *testing.T, key ssh.PublicKey) *testbed.Host {
	h := testbed.OpenSSH(t, "AuthorizedKeysFile none", printed(key, "TrustedUserCAKeys"))
	h.Root(t, fmt.Sprintf("echo '%s' >/etc/ssh/postern_ca.pub", printed(key, key.Type())))
	return h
}

// logins returns the client's port of each login that sshd has logged, by key id.
func logins(h *testbed.Host) map[string][]string {
	ports := map[string][]string{}
	for _, login := range regexp.MustCompile(`Accepted publickey for \S+ from \S+ port (\d+) ssh2: \S+ \S+(?: ID (\S+) \(serial)?`).FindAllStringSubmatch(h.Log(), -1) {
		ports[login[2]] = append(ports[login[2]], login[1])
	}
	return ports
}

func connections(t *testing.T, h *testbed.Host) int {
	return strings.Count(h.Root(t, `cat /proc/[0-9]*/cmdline 2>/dev/null || true`), "tester [priv]")
}

const dev = `policy: "full", tier: "dev"`

func TestRealSSHDNamesEachCaller(t *testing.T) {
	t.Parallel()
	path, key := newCA(t)
	bastion, box, stranger := trusting(t, key), trusting(t, key), testbed.OpenSSH(t)
	team := testagent.StartTeam(t, fmt.Sprintf("gateway: ca: key: %q\nservers: {gate: %s, box: %s, stranger: %s}",
		path, bastion.Entry(""), box.Entry(dev+`, jump: "gate"`), stranger.Entry("")))
	deployer, tester := team.As("deployer"), team.As("tester")
	for range 2 {
		for name, agent := range map[string]*testagent.Agent{"deployer": deployer, "tester": tester} {
			got := agent.One("exec", args{"server": "box", "command": `test -t 0 && echo "$SSH_CLIENT"`, "pty": true})
			if ports := logins(box)["postern/token:"+name]; len(ports) != 1 || !strings.Contains(got.Stdout, " "+ports[0]+" ") {
				t.Fatalf("%s got %+v, and sshd logged\n%s", name, got, box.Log())
			}
		}
	}
	if got := logins(bastion); len(got) != 2 || len(got["postern/token:deployer"]) != 1 || len(got["postern/token:tester"]) != 1 {
		t.Errorf("the jump host logged %v", got)
	}

	// It would take the key that the registry names.
	if text := deployer.Call("inspect", args{"server": "stranger", "command": "id"}).Text; !strings.Contains(text, "trust the CA") || len(logins(stranger)) > 0 {
		t.Errorf("%s\n%s", text, stranger.Log())
	}
	stranger.Root(t, fmt.Sprintf("echo '%s' >/etc/ssh/authorized_keys", printed(key, "cert-authority")))
	if got := deployer.One("inspect", args{"server": "stranger", "command": "id"}); got.ExitCode != 0 || logins(stranger)["postern/token:deployer"] == nil {
		t.Errorf("%+v\n%s", got, stranger.Log())
	}

	if got := connections(t, box); got != 2 {
		t.Fatalf("%d connections", got)
	}
	team.Lock("deployer")
	testagent.Eventually(t, "deployer's connections close", func() bool {
		return connections(t, box) == 1 && connections(t, bastion) == 1 && connections(t, stranger) == 0
	})
	if got := tester.One("inspect", args{"server": "box", "command": "id"}); got.ExitCode != 0 || len(logins(box)["postern/token:tester"]) != 1 {
		t.Errorf("tester got %+v\n%s", got, box.Log())
	}
}

func TestRealAgentSignsAndTheSessionEnds(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"ed25519", "rsa"} {
		dir, err := os.MkdirTemp("", "ca") //nolint:usetesting // short enough for a socket
		check(t, err)
		t.Cleanup(func() { os.RemoveAll(dir) })
		path, socket := filepath.Join(dir, "ca"), filepath.Join(dir, "agent")
		agent := exec.CommandContext(t.Context(), "ssh-agent", "-D", "-a", socket)
		check(t, agent.Start())
		t.Cleanup(func() { _ = agent.Wait() })
		check(t, exec.Command("ssh-keygen", "-q", "-t", kind, "-N", "", "-f", path).Run())
		testagent.Eventually(t, "the agent has the key", func() bool { return exec.Command("env", "SSH_AUTH_SOCK="+socket, "ssh-add", path).Run() == nil })
		check(t, os.Remove(path))
		line, _ := os.ReadFile(path + ".pub")
		key, _, _, _, err := ssh.ParseAuthorizedKey(line)
		check(t, err)

		box := trusting(t, key)
		deployer := testagent.StartTeam(t, fmt.Sprintf("gateway: {sessionSeconds: 4, ca: {key: %q, agent: %q}}\nservers: box: %s", path+".pub", socket, box.Entry(""))).As("deployer")
		if got := deployer.One("inspect", args{"server": "box", "command": "id"}); got.ExitCode != 0 || logins(box)["postern/token:deployer"] == nil {
			t.Fatalf("%s: %+v\n%s", kind, got, box.Log())
		}
		testagent.Eventually(t, "the session's connection closes", func() bool { return connections(t, box) == 0 })
	}
}

func TestRealSSHDHoldsACertificateToItsTerms(t *testing.T) {
	t.Parallel()
	path, key := newCA(t)
	data, _ := os.ReadFile(path)
	authority, err := ssh.ParsePrivateKey(data)
	check(t, err)
	box := trusting(t, key)
	id := ca.KeyID(identity.User{Name: "x (serial 1)\nAccepted " + strings.Repeat("é", 200), Subject: strings.Repeat("%s|", 100)})
	dial := func(account string, jump bool, age time.Duration) (*ssh.Client, error) {
		cert, private, err := ca.Issue(authority, ca.Grant{KeyID: id, Account: "tester", Jump: jump, Validity: 5 * time.Minute}, time.Now().Add(-age))
		check(t, err)
		signer, err := ssh.NewCertSigner(cert, private)
		check(t, err)
		client, err := ssh.Dial("tcp", box.Addr(), &ssh.ClientConfig{
			User: account, Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)},
			HostKeyCallback: ssh.FixedHostKey(box.HostKey), HostKeyAlgorithms: []string{box.HostKey.Type()},
		})
		if err == nil {
			t.Cleanup(func() { client.Close() })
		}
		return client, err
	}
	for _, c := range []struct {
		account, logged string
		age             time.Duration
	}{{"tester", "expired", 6 * time.Minute}, {"tester", "not yet valid", -6 * time.Minute}, {"root", "name is not a listed principal", 0}} {
		if _, err := dial(c.account, false, c.age); err == nil {
			t.Errorf("%+v logged in", c)
		}
		testagent.Eventually(t, "sshd logs "+c.logged, func() bool { return strings.Contains(box.Log(), "Certificate invalid: "+c.logged) })
	}
	for jump, age := range map[bool]time.Duration{false: 4 * time.Minute, true: -4 * time.Minute} {
		client, err := dial("tester", jump, age)
		check(t, err)
		session, err := client.NewSession()
		check(t, err)
		_, tunnelErr := client.Dial("tcp", box.Addr())
		if ptyErr := session.RequestPty("dumb", 24, 80, nil); (tunnelErr == nil) != jump || (ptyErr == nil) == jump {
			t.Errorf("jump %v: tunnel %v, terminal %v", jump, tunnelErr, ptyErr)
		}
	}
	if len(logins(box)[id]) != 2 {
		t.Errorf("%s is not whole in\n%s", id, box.Log())
	}
}
