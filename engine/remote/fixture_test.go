package remote

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"postern/engine/gate"
	"postern/engine/link"
	"postern/engine/registry"
	"postern/engine/testbed"
)

// box is a server on which everything is allowed, and a Runner for it.
type box struct {
	t      testing.TB
	host   *testbed.Host
	gate   *gate.Gate
	server *registry.Server
	pool   *link.Pool
	shared *sync.Map // the permits from asRead
	*Runner
}

func newBox(t testing.TB, host *testbed.Host, fields string) *box {
	t.Helper()
	return newBoxWithCatalogue(t, host, fields, "")
}

// newBoxWithCatalogue adds the operator's own entries.
func newBoxWithCatalogue(t testing.TB, host *testbed.Host, fields, entries string) *box {
	t.Helper()
	dirs := ""
	if entries != "" {
		dir := t.TempDir()
		check(t, os.Mkdir(filepath.Join(dir, "catalogue"), 0o700))
		check(t, os.WriteFile(filepath.Join(dir, "catalogue", "own.yaml"), []byte(entries), 0o600))
		dirs = fmt.Sprintf("policyDirs: [%q]\n", dir)
	}
	reg, err := registry.Load(testbed.Registry(t, dirs+"servers: box: "+host.Entry(`policy: "full", askBefore: "nothing", `+fields)))
	check(t, err)
	g, err := gate.Load(reg)
	check(t, err)
	return (&box{t: t, host: host, gate: g, server: reg.Servers["box"], shared: new(sync.Map)}).another()
}

// another is the same server as a second postern process sees it.
func (b box) another() *box {
	b.pool = link.NewPool(link.Options{})
	b.Runner = NewRunner(b.pool, nil)
	b.t.Cleanup(b.pool.Close)
	b.t.Cleanup(b.Close)
	return &b
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (b *box) judge(call gate.Call) *gate.Permit {
	b.t.Helper()
	ruling, err := b.gate.Judge(b.t.Context(), call, []*registry.Server{b.server})
	check(b.t, err)
	if ruling.Decisions[0].Permit == nil {
		b.t.Fatalf("%.200s: %+v", call.Command.Script, ruling.Decisions[0].Reasons)
	}
	return ruling.Decisions[0].Permit
}

func (b *box) permit(c gate.Command) *gate.Permit {
	b.t.Helper()
	return b.judge(gate.Call{Tool: "exec", Command: c})
}

// asRead permits any script as a read, and has it run in a shared shell even if
// it could tell.
func (b *box) asRead(c gate.Command) *gate.Permit {
	b.t.Helper()
	permit := b.judge(gate.Call{Tool: "logs", Command: c, Typed: &gate.Typed{Words: []string{"logs"}, StandsFor: "true"}})
	b.shared.Store(permit, true)
	return permit
}

// asChange permits any script as a change, so that it is kept as a job.
func (b *box) asChange(c gate.Command) *gate.Permit {
	b.t.Helper()
	return b.judge(gate.Call{Tool: "service", Command: c, Typed: &gate.Typed{Words: []string{"service"}, StandsFor: "touch x"}})
}

// bothWays gives the permits for a shared shell and for a kept one.
func (b *box) bothWays(c gate.Command) []*gate.Permit {
	return []*gate.Permit{b.asRead(c), b.asChange(c)}
}

type result struct {
	Outcome
	stdout, stderr string
}

// watched is a writer that a test can read while a command runs.
type watched struct {
	mu   sync.Mutex
	text strings.Builder
}

func (w *watched) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.Write(text)
}

func (w *watched) String() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.text.String()
}

// call is a command under way.
type call struct {
	t              testing.TB
	job            *Job
	cancel         context.CancelFunc
	stdout, stderr watched
	outcome        chan Outcome
}

func (b *box) start(permit *gate.Permit) *call { return b.startJob(permit, NewJob(NewJobID(), "")) }

func (b *box) startJob(permit *gate.Permit, job *Job) *call {
	ctx, cancel := context.WithTimeout(b.t.Context(), 2*time.Minute)
	c := &call{t: b.t, job: job, cancel: cancel, outcome: make(chan Outcome, 1)}
	go func() {
		if _, forced := b.shared.Load(permit); !forced {
			c.outcome <- b.RunJob(ctx, permit, c.job, &c.stdout, &c.stderr)
			return
		}
		o, err := newOrder(ctx, permit, nil)
		if err != nil {
			b.t.Error(err)
		}
		o.reusable = true
		c.outcome <- b.carryOut(ctx, permit, o, c.job, &sink{writers: [2]io.Writer{&c.stdout, &c.stderr}})
	}()
	return c
}

// until waits for the command to print a text.
func (c *call) until(text string) *call {
	c.t.Helper()
	eventually(c.t, "the command prints "+text, func() bool { return strings.Contains(c.stdout.String(), text) || len(c.outcome) > 0 })
	return c
}

func (c *call) wait() result {
	defer c.cancel()
	return result{<-c.outcome, c.stdout.String(), c.stderr.String()}
}

func (c *call) stop() result {
	c.cancel()
	return c.wait()
}

func (b *box) do(permit *gate.Permit) result { return b.start(permit).wait() }

func (b *box) run(script string) result {
	b.t.Helper()
	return b.do(b.permit(gate.Command{Script: script}))
}

// want expects success with exactly this output.
func (b *box) want(permit *gate.Permit, stdout string) {
	b.t.Helper()
	if got := b.do(permit); got.State != Exited || got.ExitCode != 0 || got.Err != nil || got.stdout != stdout || got.stderr != "" {
		b.t.Errorf("%s %.200q:\n%+v, stdout %.300q, stderr %.300q\nwant %.300q",
			permit.Effect(), permit.Command().Script, got.Outcome, got.stdout, got.stderr, stdout)
	}
}

func (b *box) wantOf(script, stdout string) {
	b.t.Helper()
	b.want(b.permit(gate.Command{Script: script}), stdout)
}

// wantFailure expects an error that names its cause, and no output.
func (b *box) wantFailure(permit *gate.Permit, state State, cause string) {
	b.t.Helper()
	if got := b.do(permit); got.State != state || got.ExitCode == 0 || got.Err == nil || !strings.Contains(got.Err.Error(), cause) || got.stdout != "" {
		b.t.Errorf("%+v: %+v\nwant %v because of %q", permit.Command(), got, state, cause)
	}
}

func (b *box) query(q JobQuery) JobReport {
	b.t.Helper()
	code, err := q.Script()
	check(b.t, err)
	report := b.QueryJobs(b.t.Context(), b.asRead(gate.Command{Script: code}), q)
	check(b.t, report.Outcome.Err)
	return report
}

// put writes a file in a simulated host's home.
func (b *box) put(name, content string) {
	b.t.Helper()
	path := filepath.Join(b.host.Sim.Home, name)
	check(b.t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(b.t, os.WriteFile(path, []byte(content), 0o700))
}

// jobFiles lists what a simulated host keeps.
func (b *box) jobFiles() []string {
	files, _ := filepath.Glob(filepath.Join(b.host.Sim.Home, ".postern/jobs/*")) // the pattern is valid
	return files
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// inBothShells runs a test on a simulated host for each dialect.
func inBothShells(t *testing.T, test func(*testing.T, *box)) {
	t.Parallel()
	for _, name := range []string{"bash", "sh"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newBox(t, testbed.Sim(t), `shell: "`+name+`"`))
		})
	}
}

func everyByte(n int) string {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(i + i>>8)
	}
	return string(data)
}
