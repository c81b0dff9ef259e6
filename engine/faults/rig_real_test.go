//go:build real

package faults

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

// accounts name the servers too. Each has its own home, jobs and link.
var accounts = []string{"tester", "sudoer", "dash", "zsh"}

// rig is one sshd, a relay for each server, and the postern that is running.
type rig struct {
	t                 *testing.T
	host              *testbed.Host
	relays            map[string]*testbed.Relay
	program, registry string
	state, local, tmp string
	healing           sync.WaitGroup // faults that end by themselves

	replacing sync.RWMutex
	postern   *postern
}

func newRig(t *testing.T) *rig {
	r := &rig{
		t: t, relays: map[string]*testbed.Relay{}, program: program(t), state: t.TempDir(), local: t.TempDir(), tmp: t.TempDir(),
		// Without ClientAliveInterval, sshd would keep the sessions of a frozen link for hours.
		host: testbed.OpenSSH(t, "ClientAliveInterval 2", "ClientAliveCountMax 2", "LogLevel INFO"),
	}
	body := fmt.Sprintf("localRoots: [%q]\nlimits: {callSeconds: 3, connectSeconds: 3, outputBytes: 1Mi}\n", r.local)
	for _, account := range accounts {
		r.relays[account] = testbed.NewRelay(t, r.host.Port, 0)
		body += fmt.Sprintf("servers: %s: %s\n", account, r.host.As(account).Via(r.relays[account]).Entry(`policy: "full", tier: "dev"`))
		r.host.Root(t, fmt.Sprintf(`cd /home/%[1]s; mkdir made stock; : >ledger
			for lines in %[2]d %[3]d; do seq -f '%[1]s %%.0f' $lines >stock/$lines; done
			chown -R %[1]s: .`, account, fewLines, manyLines))
	}
	r.host.Root(t, "touch /run/before")
	must(t, os.Mkdir(filepath.Join(r.local, "up"), 0o700))
	r.registry = testbed.Registry(t, body)
	r.postern = r.start()
	t.Cleanup(func() { r.postern.kill() })
	return r
}

// postern is one life of `postern serve`, with the SDK's client on its stdio.
type postern struct {
	*mcp.ClientSession
	cmd    *exec.Cmd
	stderr bytes.Buffer // may be read once it has ended
	doomed chan struct{}
	ending sync.Once
}

func (r *rig) start() *postern {
	p := &postern{cmd: testagent.Command(r.program, r.registry, r.state, "serve"), doomed: make(chan struct{})}
	p.cmd.Env, p.cmd.Stderr = append(p.cmd.Env, "TMPDIR="+r.tmp), &p.stderr
	stdin, err := p.cmd.StdinPipe()
	must(r.t, err)
	stdout, err := p.cmd.StdoutPipe()
	must(r.t, err)
	must(r.t, p.cmd.Start())
	client := mcp.NewClient(&mcp.Implementation{Name: "faults", Version: "1"}, nil)
	p.ClientSession, err = client.Connect(r.t.Context(), &mcp.IOTransport{Reader: stdout, Writer: stdin}, nil)
	must(r.t, err)
	return p
}

func (p *postern) kill() { p.end(syscall.SIGKILL) }

// quit ends it, and returns its log and then the stacks of its goroutines.
func (p *postern) quit() string {
	p.end(syscall.SIGQUIT)
	return p.stderr.String()
}

func (p *postern) end(signal syscall.Signal) {
	p.ending.Do(func() {
		close(p.doomed)
		_ = p.cmd.Process.Signal(signal) // it may have crashed, which its calls report
		_ = p.cmd.Wait()                 // that it was signalled
	})
}

func (p *postern) ended() bool {
	select {
	case <-p.doomed:
		return true
	default:
		return false
	}
}

func (r *rig) current() *postern {
	r.replacing.RLock()
	defer r.replacing.RUnlock()
	return r.postern
}

func (r *rig) replacePostern(end func(*postern)) {
	r.replacing.Lock()
	defer r.replacing.Unlock()
	end(r.postern)
	if log := r.postern.stderr.String(); strings.Contains(log, "level=ERROR") {
		r.t.Errorf("postern logged an error:\n%s", log)
	}
	r.postern = r.start()
}

type fault struct {
	name   string
	strike func(*rig, *testbed.Relay)
}

var faults = []fault{
	{"link cut", func(_ *rig, link *testbed.Relay) { link.Cut() }},
	{"link cut twice", func(r *rig, link *testbed.Relay) {
		link.Cut()
		r.after(60*time.Millisecond, link.Cut) // about when the next login is under way
	}},
	{"link frozen", func(_ *rig, link *testbed.Relay) { link.Freeze() }},
	{"link slow", func(r *rig, link *testbed.Relay) {
		link.Delay(300 * time.Millisecond)
		r.after(2*time.Second, func() { link.Delay(0) })
	}},
	{"link slow, then cut", func(r *rig, link *testbed.Relay) {
		link.Delay(400 * time.Millisecond)
		r.after(500*time.Millisecond, func() {
			link.Cut()
			link.Delay(0)
		})
	}},
	{"sshd restarted", func(r *rig, _ *testbed.Relay) { r.host.Root(r.t, restartSSHD) }},
}

func (r *rig) after(delay time.Duration, act func()) {
	r.healing.Go(func() {
		time.Sleep(delay)
		act()
	})
}

// restartSSHD kills the container's listener and the two processes of each of its connections.
const restartSSHD = `
listener=$(cat /run/sshd.pid)
monitors=$(ps -o pid= --ppid $listener | xargs)
kill -KILL $listener $monitors $(ps -o pid= --ppid "$listener $monitors" | grep -vw "$listener") 2>/dev/null || :
rm /run/sshd.pid
until [ -s /run/sshd.pid ]; do
	/usr/sbin/sshd -f /fixture/sshd_config -E /fixture/log
	for pause in 0.02 0.05 0.1 0.5 1 2; do [ -s /run/sshd.pid ] || sleep $pause; done
done`
