package remote

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"postern/engine/gate"
	"postern/engine/testbed"
)

// gated prints, waits for the file "go", and ends with more output and a status.
const gated = "echo ran >>runs; echo first; until [ -e go ]; do sleep 0.02; done; seq 30000; printf last >&2; exit 143"

func gatedOutput() string {
	var text strings.Builder
	for i := range 30000 {
		fmt.Fprintln(&text, i+1)
	}
	return "first\n" + text.String()
}

func (b *box) wantJob(report JobReport, state State, status int) {
	b.t.Helper()
	if len(report.Jobs) != 1 || report.Jobs[0].State != state || report.Jobs[0].ExitCode != status {
		b.t.Fatalf("got %+v, want %v with status %d", report.Jobs, state, status)
	}
}

// wantGatedJobWhole lets a gated job end, and checks that it ran once.
func (b *box) wantGatedJobWhole(id string) {
	b.t.Helper()
	b.wantJob(b.query(JobQuery{Action: ListJobs}), Running, -1)
	b.wantOf("touch go", "")
	report := b.query(JobQuery{Action: WaitJob, ID: id, Wait: time.Minute})
	b.wantJob(report, Exited, 143)
	if string(report.Stdout) != gatedOutput() || string(report.Stderr) != "last" || report.Jobs[0].Signal != "" || report.More {
		b.t.Errorf("%+v: %d bytes, and stderr %q", report.Jobs, len(report.Stdout), report.Stderr)
	}
	b.wantOf("cat runs", "ran\n")
}

func (b *box) detach(c gate.Command) string {
	b.t.Helper()
	c.Detach = true
	got := b.do(b.asChange(c))
	if got.State != Running || got.Job == "" || got.Err != nil {
		b.t.Fatalf("%+v", got)
	}
	return got.Job
}

func TestAJobOutlivesItsLink(t *testing.T) {
	inBothShells(t, func(t *testing.T, b *box) {
		c := b.start(b.permit(gate.Command{Script: gated})).until("first")
		b.host.Sim.DropConnections()
		got := c.wait()
		if got.State != Lost || got.Job != c.job.id || got.Cursor != (Cursor{6, 0}) {
			t.Fatalf("%+v", got)
		}
		b.another().wantGatedJobWhole(got.Job)
	})
}

func TestLeavingAndPaging(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	b.put(".bash_profile", "printf noise; printf noise >&2")
	c := b.start(b.permit(gate.Command{Script: gated})).until("first")
	eventually(t, "the host keeps it", c.job.Leave)
	got := c.wait()
	if got.State != Running {
		t.Fatalf("%+v", got)
	}
	b.wantJob(b.query(JobQuery{Action: WaitJob, ID: got.Job, Wait: time.Millisecond}), Running, -1)
	b.wantGatedJobWhole(got.Job)

	text, report := got.stdout, JobReport{Cursor: got.Cursor, More: true}
	for report.More {
		cursor, err := ParseCursor(report.Cursor.String())
		check(t, err)
		report = b.query(JobQuery{Action: PollJob, ID: got.Job, Cursor: cursor, Limit: 56300})
		text += string(report.Stdout)
	}
	again := b.query(JobQuery{Action: PollJob, ID: got.Job, Cursor: report.Cursor})
	if text != gatedOutput() || len(again.Stdout)+len(again.Stderr) > 0 || again.Cursor != report.Cursor {
		t.Errorf("%d bytes in pages, and then %+v", len(text), again)
	}
	for _, file := range append(b.jobFiles(), filepath.Dir(b.jobFiles()[0])) {
		if info, err := os.Stat(file); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v, %v", file, info.Mode(), err)
		}
	}
	if report := b.query(JobQuery{Action: PollJob, ID: "jother"}); len(report.Jobs) != 0 {
		t.Errorf("an unknown id gave %+v", report.Jobs)
	}
}

func TestAJobKeepsItsHeadAndTail(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	const size = 40 << 20
	id := b.detach(gate.Command{Script: fmt.Sprintf("echo head; head -c %d /dev/zero; echo tail; kill -HUP $$", size)})
	report := b.query(JobQuery{Action: WaitJob, ID: id, Wait: time.Minute})
	b.wantJob(report, Exited, 129)
	text := string(report.Stdout)
	if !strings.HasPrefix(text, "head\n") || !strings.HasSuffix(text, "tail\n") || !strings.Contains(text, "were not kept") || len(text) > maxKept ||
		int64(strings.Count(text, "\x00"))+report.Skipped != size || report.Jobs[0].Signal != "HUP" {
		t.Errorf("%d bytes, %d skipped, %+v", len(text), report.Skipped, report.Jobs)
	}
}

func TestADetachedJobGetsAllItsInput(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	for _, stdin := range []string{"short", everyByte(1 << 20)} {
		id := b.detach(gate.Command{Script: "sleep 0.1; cat", Stdin: stdin})
		if report := b.query(JobQuery{Action: WaitJob, ID: id, Wait: time.Minute}); string(report.Stdout) != stdin {
			t.Errorf("%d bytes of %d", len(report.Stdout), len(stdin))
		}
	}
}

func TestInputCutShortNeverEnds(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	c := b.start(b.asChange(gate.Command{Script: "echo ready; until [ -e go ]; do sleep 0.02; done; cat >/dev/null; echo took it for whole", Stdin: everyByte(16 << 20)}))
	c.until("ready")
	b.host.Sim.DropConnections()
	id := c.wait().Job
	b.put("go", "")
	report := b.query(JobQuery{Action: WaitJob, ID: id, Wait: time.Minute})
	if b.wantJob(report, Exited, 143); string(report.Stdout) != "ready\n" || !report.Jobs[0].InputCut {
		t.Errorf("%q, %+v", report.Stdout, report.Jobs)
	}
}

func TestStoppingAJob(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	b.wantJobStopped(gate.Command{})
}

func (b *box) wantJobStopped(c gate.Command) {
	b.t.Helper()
	c.Script = spawner
	id := b.detach(c)
	var output string
	eventually(b.t, "the job is ready", func() bool {
		output = string(b.query(JobQuery{Action: PollJob, ID: id}).Stdout)
		return strings.Contains(output, "ready")
	})
	b.wantJob(b.another().query(JobQuery{Action: StopJob, ID: id}), Stopped, -1)
	c.Script = living(b.t, output)
	b.want(b.asRead(c), "")
}

func TestTheHostEnforcesATimeout(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	b.wantTimeoutEnforced(gate.Command{})
	job := NewJob(NewJobID(), "")
	job.Timeout = time.Second
	if got := b.startJob(b.asChange(gate.Command{Script: "sleep 300"}), job).wait(); got.State != Stopped || got.Job != "" {
		t.Errorf("while attached: %+v", got)
	}
}

func (b *box) wantTimeoutEnforced(c gate.Command) {
	b.t.Helper()
	job, client := NewJob(NewJobID(), ""), b.another()
	job.Timeout, c.Script, c.Detach = 4*time.Second, spawner, true
	client.startJob(b.asChange(c), job).wait()
	client.pool.Close()
	report := b.query(JobQuery{Action: WaitJob, ID: job.id, Wait: time.Minute})
	if b.wantJob(report, Stopped, -1); !report.Jobs[0].TimedOut {
		b.t.Errorf("%+v", report.Jobs)
	}
	c.Script, c.Detach = living(b.t, string(report.Stdout)), false
	b.want(b.asRead(c), "")
}

func TestStreamedInput(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	permit, job := b.asChange(gate.Command{Script: "cat; echo whole"}), NewJob(NewJobID(), "")
	job.Input = iotest.DataErrReader(strings.NewReader(everyByte(3 << 20)))
	if got := b.startJob(permit, job).wait(); got.ExitCode != 0 || got.stdout != everyByte(3<<20)+"whole\n" {
		t.Errorf("%+v, %d bytes", got.Outcome, len(got.stdout))
	}
	job.Input = io.MultiReader(strings.NewReader("half"), iotest.ErrReader(os.ErrPermission))
	if got := b.startJob(permit, job).wait(); !errors.Is(got.Err, os.ErrPermission) || strings.Contains(got.stdout, "whole") {
		t.Errorf("%+v", got)
	}
}

func TestOldJobs(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	bystander := b.start(b.asRead(gate.Command{Script: "echo $$ ready; sleep 300"})).until("ready")
	pid := strings.Fields(bystander.stdout.String())[0]
	b.put(".postern/jobs/A.job", "job jrebooted 1 - -\nlabel make\nleader "+pid+" another-boot/1\n")
	b.wantJob(b.query(JobQuery{Action: StopJob, ID: "jrebooted"}), Lost, -1)
	if len(bystander.outcome) > 0 || bystander.stop().State != Stopped {
		t.Error("the process that took the job's pid was signalled")
	}

	b.put(".postern/jobs/A.1.1000000000000000", "output")
	b.wantJob(b.query(JobQuery{Action: ListJobs}), Lost, -1)
	old := time.Now().AddDate(0, 0, -8)
	check(t, os.Chtimes(filepath.Join(b.host.Sim.Home, ".postern/jobs/A.job"), old, old))
	b.wantOf("touch x", "")
	eventually(t, "it expires", func() bool { return len(b.jobFiles()) == 0 })
}

func TestBadJobArguments(t *testing.T) {
	t.Parallel()
	for _, q := range []JobQuery{{Action: PollJob}, {Action: PollJob, ID: "../x"}, {Action: "kill", ID: "j1"}} {
		if _, err := q.Script(); err == nil {
			t.Errorf("%+v was accepted", q)
		}
	}
	for _, text := range []string{"1", "-1.0", "a.b", "1.2.3", "99999999999999999999.0"} {
		if _, err := ParseCursor(text); err == nil {
			t.Errorf("cursor %q was accepted", text)
		}
	}
}

// stalled is a reader of output that takes nothing until it is closed.
type stalled chan struct{}

func (s stalled) Write(text []byte) (int, error) {
	<-s
	return len(text), nil
}

func TestAJobsEndIsOnRecordWhileItsOutputIsStuck(t *testing.T) {
	t.Parallel()
	b, job, reader := newBox(t, testbed.Sim(t), ""), NewJob(NewJobID(), ""), make(stalled)
	defer close(reader)
	go b.RunJob(t.Context(), b.asChange(gate.Command{Script: "timeout 2 yes; exit 7"}), job, reader, io.Discard)
	eventually(t, "the host keeps it", func() bool { return len(b.jobFiles()) > 1 })
	b.wantJob(b.another().query(JobQuery{Action: WaitJob, ID: job.id, Wait: time.Minute}), Exited, 7)
}
