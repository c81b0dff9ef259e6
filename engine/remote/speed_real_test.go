//go:build real

package remote

import (
	"io"
	"os"
	"slices"
	"testing"
	"time"

	"golang.org/x/crypto/ssh"

	"postern/engine/gate"
	"postern/engine/testbed"
)

// timed returns a function that runs a script and says how long it took.
func (b *box) timed(script string) func() time.Duration {
	permit := b.permit(gate.Command{Script: script})
	return func() time.Duration {
		start := time.Now()
		if got := b.Run(b.t.Context(), permit, io.Discard, io.Discard); got.ExitCode != 0 {
			b.t.Fatalf("%+v", got)
		}
		return time.Since(start)
	}
}

// reportMedians runs the steps in turn, so that they share the machine's noise.
func reportMedians(b *testing.B, names []string, steps ...func() time.Duration) {
	times := make([][]time.Duration, len(steps))
	for b.Loop() {
		for i, step := range steps {
			times[i] = append(times[i], step())
		}
	}
	for i, name := range names {
		slices.Sort(times[i])
		b.ReportMetric(times[i][len(times[i])/2].Seconds()*1000, name+"-ms")
		b.ReportMetric(times[i][0].Seconds()*1000, name+"-best-ms")
	}
}

func BenchmarkLoopback(b *testing.B) {
	host := testbed.OpenSSH(b)
	key, err := os.ReadFile(host.KeyFile)
	check(b, err)
	signer, err := ssh.ParsePrivateKey(key)
	check(b, err)
	client, err := ssh.Dial("tcp", host.Addr(), &ssh.ClientConfig{
		User: host.User, Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)}, HostKeyCallback: ssh.FixedHostKey(host.HostKey),
	})
	check(b, err)
	defer client.Close()
	server := newBox(b, host, "")
	reportMedians(b, []string{"session", "read", "unconfined", "pipeline"}, func() time.Duration {
		start := time.Now()
		session, err := client.NewSession()
		check(b, err)
		check(b, session.Run("uname -r"))
		return time.Since(start)
	}, server.timed("uname -r"), newBox(b, host, `confine: "off"`).timed("uname -r"), server.timed("uname -r | wc -c"))
}

func BenchmarkSlowLink(b *testing.B) {
	host := testbed.OpenSSH(b)
	server := newBox(b, host.Via(testbed.NewRelay(b, host.Port, 40*time.Millisecond)), "")
	read, change := server.timed("uname -r"), server.timed("touch x")
	id := server.detach(gate.Command{Script: "echo text; sleep 3000"})
	reportMedians(b, []string{"change", "read-after-change", "read", "poll"}, func() time.Duration {
		time.Sleep(300 * time.Millisecond)
		return change()
	}, read, read, func() time.Duration {
		start := time.Now()
		server.query(JobQuery{Action: PollJob, ID: id})
		return time.Since(start)
	})
}

func BenchmarkGigabyte(b *testing.B) {
	server := newBox(b, testbed.OpenSSH(b), "")
	reportMedians(b, []string{"read", "change"}, server.timed("head -c 1G /dev/zero"), server.timed("touch x; head -c 1G /dev/zero"))
}
