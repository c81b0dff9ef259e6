//go:build real

package bench

import (
	"bufio"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"io"
	"math/rand/v2"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"postern/engine/audit"
	"postern/engine/output"
	"postern/engine/result"
	"postern/engine/testagent"
	"postern/engine/testbed"
)

const (
	trailCalls   = 500_000 // of two records each
	trailServers = 50
	trailDays    = 300
)

// aCall gives the records of the nth call. One in ten is a change, and no two of those are alike.
func aCall(n int, now time.Time) (decision, outcome audit.Record) {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	server, effect, tool := fmt.Sprint("web-", random.IntN(trailServers)), "read", "inspect"
	command := fmt.Sprintf([]string{
		"journalctl -u app%d --since -1h | grep -c ERROR", "tail -n 50 /var/log/app/worker-%d.log", "df -h /srv/%d && uptime",
	}[random.IntN(3)], random.IntN(1000))
	if n%10 == 0 {
		effect, tool, command = "change", "exec", fmt.Sprintf("cd /srv/app && ./deploy.sh build-%d", n)
	}
	id := sha256.Sum256(fmt.Append(nil, n))
	decision = audit.Record{
		Time: now.Add(-trailDays * 24 * time.Hour / trailCalls * time.Duration(trailCalls-n)), Call: base32.StdEncoding.EncodeToString(id[:])[:26],
		Caller: fmt.Sprintf("user%d/codex", random.IntN(20)), Tool: tool, Summary: command,
	}
	outcome = decision
	decision.Decision = &audit.Decision{
		Arguments: result.Encode(args{"command": command, "server": server}), Judged: audit.Judged{Tool: tool, Command: command},
		Revision: "0123456789abcdef", Verdicts: []audit.Verdict{{Server: server, Verdict: "allow", Effect: effect}},
	}
	outcome.Outcomes = []audit.Outcome{{Server: server, Status: "ok", DurationMS: random.Int64N(500)}}
	return decision, outcome
}

func fillTrail(b *testing.B, store *audit.Store) {
	const writers = 200
	var writing errgroup.Group
	now := time.Now()
	var calls atomic.Int64
	for range writers {
		writing.Go(func() (err error) {
			for n := calls.Add(1); n <= trailCalls && err == nil; n = calls.Add(1) {
				decision, outcome := aCall(int(n), now)
				if err = store.Append(decision); err == nil {
					err = store.Append(outcome)
				}
			}
			return err
		})
	}
	must(b, writing.Wait())
}

func BenchmarkAMillionRecordsInSQLite(b *testing.B) { aMillionRecords(b, "") }

func BenchmarkAMillionRecordsInPostgreSQL(b *testing.B) {
	server := testbed.NewStore(b)
	aMillionRecords(b, server.URL(server.DatabasePort))
}

func aMillionRecords(b *testing.B, url string) {
	program, stateDir := testagent.Build(b), b.TempDir()
	var servers strings.Builder
	for i := range trailServers {
		fmt.Fprintf(&servers, "servers: \"web-%d\": {host: \"127.0.0.1\", allowNonTailnet: true, %s}\n", i, dev)
	}
	registry := testbed.Registry(b, servers.String())
	postern := func(words string) *exec.Cmd {
		return testagent.Command(program, registry, stateDir, append(strings.Fields(words), "--store="+url)...)
	}
	store, err := audit.Open(stateDir, url)
	must(b, err)
	defer store.Close()
	show("writing them, from 200 callers", timed(func() { fillTrail(b, store) }).Seconds(), "s")

	old, _ := aCall(7, time.Now())
	var peak float64
	for _, c := range []struct{ words, want string }{
		{"audit head", "1000000:"},
		{"audit", "1000000  "},
		{"audit --server web-7 --effect change", "allow change on web-7"},
		{"audit --since 1d", "build-500000"},
		{"audit --verdict deny", "no records match"},
		{"audit --call " + old.Call[:8], old.Summary},
		{"audit --grep BUILD-12340", "build-12340"},
		{"audit verify", "ok: 1000000 records"},
		{"audit stats", "calls: 500000"},
		{"audit --last 0", "1000000  "},
		{"audit export", `"seq":1000000`},
		{"policy replay", "0 of 500000 decisions"},
	} {
		cmd, printed := postern(c.words), &output.Tail{Limit: 32 << 10}
		cmd.Stdout, cmd.Stderr = printed, printed
		var err error
		var memory float64
		took := timed(func() { memory, err = runForPeakMB(cmd) })
		if err != nil || !strings.Contains(printed.String(), c.want) {
			b.Fatalf("%s: %v\n%.1000s", c.words, err, printed)
		}
		cpu := cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		show("postern "+c.words, ms(took), fmt.Sprintf("ms, %.0f of CPU, %.0f MB", ms(cpu), memory))
		peak = max(peak, memory)
	}
	atMost(b, "the most memory that any of them held", peak, "MB", 150)
	timeFollow(b, store, postern("audit follow --last 1"))
	timePruning(b, store)
}

// runForPeakMB watches the process, since the peak that wait reports starts from that of its parent.
func runForPeakMB(cmd *exec.Cmd) (peak float64, err error) {
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	for tick := time.Tick(2 * time.Millisecond); ; {
		select {
		case err := <-ended:
			return peak, err
		case <-tick:
			now, _ := readPeakMB(cmd.Process.Pid) // it may just have ended
			peak = max(peak, now)
		}
	}
}

func timeFollow(b *testing.B, store *audit.Store, cmd *exec.Cmd) {
	output, err := cmd.StdoutPipe()
	must(b, err)
	lines := bufio.NewReader(output)
	after := func(cause func() error) float64 {
		return ms(timed(func() {
			must(b, cause())
			_, err := lines.ReadString('\n')
			must(b, err)
		}))
	}
	show("postern audit follow, to its first line", after(cmd.Start), "ms")
	show("  from a new record to its line", after(func() error { return store.Append(audit.Record{Time: time.Now()}) }), "ms")
	must(b, cmd.Process.Signal(syscall.SIGTERM))
	_, _ = io.Copy(io.Discard, lines)
	must(b, cmd.Wait())
}

func timePruning(b *testing.B, store *audit.Store) {
	pruned := make(chan error, 1)
	start := time.Now()
	go func() {
		pruned <- store.Prune(start, audit.Retention{Age: trailDays / 2 * 24 * time.Hour, Bytes: 1 << 30})
	}()
	var longest time.Duration
	for ; len(pruned) == 0; time.Sleep(time.Millisecond) {
		longest = max(longest, timed(func() { must(b, store.Append(audit.Record{Time: time.Now()})) }))
	}
	must(b, <-pruned)
	show("pruning half of them", ms(time.Since(start)), "ms")
	show("  the longest that a call's record waited meanwhile", ms(longest), "ms")
	verified, err := store.Verify(b.Context(), audit.Head{})
	if must(b, err); verified.Pruned < trailCalls*9/10 {
		b.Fatalf("after pruning: %+v", verified)
	}
}
