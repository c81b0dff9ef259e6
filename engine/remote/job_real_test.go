//go:build real

package remote

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"postern/engine/gate"
	"postern/engine/testbed"
)

func TestRealAJobOutlivesACutLink(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	relay := testbed.NewRelay(t, host.Port, 0)
	b := newBox(t, host.Via(relay), "")
	c := b.start(b.permit(gate.Command{Script: gated})).until("first")
	relay.Cut()
	got := c.wait()
	if got.State != Lost {
		t.Fatalf("%+v", got)
	}
	b.wantGatedJobWhole(got.Job)
}

// The test runs itself again, as the client to be killed.
func TestRealAJobOutlivesAKilledClient(t *testing.T) {
	t.Parallel()
	if port, keyFile, isClient := strings.Cut(os.Getenv("JOB_TEST_HOST"), " "); isClient {
		number, err := strconv.Atoi(port)
		check(t, err)
		b := newBox(t, &testbed.Host{Port: number, User: "tester", KeyFile: keyFile}, "")
		b.RunJob(t.Context(), b.permit(gate.Command{Script: gated}), NewJob("jkilled", ""), os.Stdout, io.Discard)
		return
	}
	host := testbed.OpenSSH(t)
	client := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	client.Env = append(os.Environ(), "JOB_TEST_HOST="+strconv.Itoa(host.Port)+" "+host.KeyFile, "TMPDIR="+t.TempDir())
	output, err := client.StdoutPipe()
	check(t, err)
	check(t, client.Start())
	line, _ := bufio.NewReader(output).ReadString('\n')
	check(t, client.Process.Kill())
	if _ = client.Wait(); line != "first\n" {
		t.Fatalf("the client printed %q", line)
	}
	newBox(t, host, "").wantGatedJobWhole("jkilled")
}

func TestRealNothingIsLeftBehind(t *testing.T) {
	t.Parallel()
	host := testbed.OpenSSH(t)
	b := newBox(t, host, "")
	for range 10 {
		for _, permit := range b.bothWays(gate.Command{Script: "echo ok"}) {
			b.want(permit, "ok\n")
		}
	}
	b.Close()
	b.pool.Close()
	eventually(t, "no process or file is left", func() bool {
		return host.Root(t, "pgrep -u tester || true; find /home/tester/.postern /tmp /var/tmp /dev/shm -type f -user tester") == ""
	})
}
