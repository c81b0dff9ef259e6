//go:build real

package bench

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"postern/engine/testagent"
	"postern/engine/testbed"
)

// copier moves files between a local folder and a host's home, through postern and through OpenSSH's ControlMaster.
// Every copy gets a new name.
type copier struct {
	b       *testing.B
	agent   *testagent.Agent
	local   string
	control string
	copies  int
}

func newCopier(b *testing.B, host *testbed.Host) *copier {
	c := &copier{b: b, local: b.TempDir(), control: startMaster(b, host)}
	registry := testbed.Registry(b, fmt.Sprintf("localRoots: [%q]\nservers: box: %s", c.local, host.Entry(dev)))
	c.agent = testagent.Spawn(b, testagent.Build(b), registry, b.TempDir())
	return c
}

func (c *copier) create(name string, size int64) {
	path := filepath.Join(c.local, name)
	must(c.b, os.MkdirAll(filepath.Dir(path), 0o755))
	file, err := os.Create(path)
	must(c.b, err)
	defer file.Close()
	_, err = io.CopyN(file, rand.Reader, size)
	must(c.b, err)
	must(c.b, file.Sync())
}

func (c *copier) fresh() string {
	c.copies++
	return fmt.Sprintf("copy%d", c.copies)
}

func (c *copier) transfer(direction, local, remote string) {
	succeeds(c.b, c.agent, "transfer", args{"direction": direction, "local": local, "remote": remote})()
}

func (c *copier) postern(direction, name string) func() {
	if direction == "up" {
		return func() { c.transfer("up", name, c.fresh()) }
	}
	return func() { c.transfer("down", c.fresh(), name) }
}

// shell runs a command in which $ssh has the options that join the master, and $to is a new name. With no master,
// the proxy command makes it fail rather than dial.
func (c *copier) shell(command string) func() {
	return func() {
		cmd := exec.Command("bash", "-eo", "pipefail", "-c", command)
		cmd.Dir, cmd.Env = c.local, append(os.Environ(), "ssh=-F none -o ProxyCommand=false -o "+c.control, "to="+c.fresh())
		if output, err := cmd.CombinedOutput(); err != nil {
			c.b.Fatalf("%s: %v\n%s", command, err, output)
		}
	}
}

func (c *copier) scp(direction, name string) func() {
	if direction == "up" {
		return c.shell("scp -qr $ssh " + name + " host:$to")
	}
	return c.shell("scp -qr $ssh host:" + name + " $to")
}

func largeFileBesideScp(b *testing.B, host *testbed.Host, where string, target float64) {
	c := newCopier(b, host)
	c.create("large", 128<<20)
	c.transfer("up", "large", "large")
	for _, direction := range []string{"up", "down"} {
		var own, scp []time.Duration
		for range 3 {
			t := medians(1, 1, 300*time.Millisecond, c.postern(direction, "large"), c.scp(direction, "large"))
			own, scp = append(own, t[0]), append(scp, t[1])
			c.shell("rm -f copy*; ssh $ssh host 'rm -f copy*'")()
		}
		show(fmt.Sprintf("128 MiB %s on %s", direction, where), ms(median(own)), "ms")
		show("  scp with ControlMaster", ms(median(scp)), "ms")
		atLeast(b, "  speed beside it", ratio(median(scp), median(own)), "x", target)
	}
	atMost(b, "  peak memory", peakMB(b, c.agent.PID), "MB", 100)
}

func BenchmarkTransferOnA40msLink(b *testing.B) {
	largeFileBesideScp(b, distant(b, testbed.OpenSSH(b)), "a 40 ms link", 2.5)
}

func BenchmarkTransferOnLoopback(b *testing.B) {
	largeFileBesideScp(b, testbed.OpenSSH(b), "loopback", 1)
}

func BenchmarkTransferOfSmallFiles(b *testing.B) {
	c := newCopier(b, distant(b, testbed.OpenSSH(b)))
	for i := range 100 {
		c.create(fmt.Sprintf("tree/file%d", i), 2048)
	}
	c.transfer("up", "tree", "tree")
	for _, way := range [][2]string{
		{"up", `tar -cf - -C tree . | ssh $ssh host "mkdir $to && tar -xf - -C $to"`},
		{"down", `mkdir $to && ssh $ssh host tar -cf - -C tree . | tar -xf - -C $to`},
	} {
		t := medians(9, 1, 300*time.Millisecond, c.postern(way[0], "tree"), c.shell(way[1]))
		scp := timed(c.scp(way[0], "tree"))
		show(fmt.Sprintf("100 files of 2 KiB %s on a 40 ms link", way[0]), ms(t[0]), "ms")
		show("  scp -r with ControlMaster", ms(scp), "ms")
		atLeast(b, "  speed beside it", ratio(scp, t[0]), "x", 30)
		show("  tar piped through ssh with ControlMaster", ms(t[1]), "ms")
		atLeast(b, "  speed beside it", ratio(t[1], t[0]), "x", 1)
	}
}
