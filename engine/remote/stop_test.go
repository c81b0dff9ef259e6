package remote

import (
	"strconv"
	"strings"
	"sync"
	"testing"

	"postern/engine/gate"
	"postern/engine/testbed"
)

// spawner starts children in every way that leaves the shell's process group or
// its care. It prints their pids, and then "ready".
const spawner = `
	say='echo $$; exec sleep 300'
	{
		sh -c "$say" &
		(sh -c "$say" &)
		(timeout 300 sh -c "$say" &)
		setsid sh -c "$say" &
		(set -m 2>/dev/null; sh -c "$say" &) 2>/dev/null
		sh -c "trap '' TERM; $say" &
		wait
	} | { for i in 1 2 3 4 5 6; do read -r pid; echo $pid; done; echo ready; cat; }
`

// living is a script that prints those of a spawner's children that still run.
func living(t testing.TB, output string) string {
	t.Helper()
	pids := strings.Fields(strings.TrimSuffix(output, "ready\n"))
	for _, pid := range pids {
		if _, err := strconv.Atoi(pid); err != nil || len(pids) != 6 {
			t.Fatalf("the spawner printed %q", output)
		}
	}
	return "for pid in " + strings.Join(pids, " ") + "; do grep -s '^State:.[^Z]' /proc/$pid/status; done; true"
}

// wantStopped runs the spawner as c says, stops it, and looks for survivors.
func (b *box) wantStopped(as func(gate.Command) *gate.Permit, c gate.Command) {
	b.t.Helper()
	c.Script = spawner
	running := b.start(as(c)).until("ready")
	c.Script = living(b.t, running.stdout.String())
	if alive := b.do(b.asRead(c)).stdout; strings.Count(alive, "\n") != 6 {
		b.t.Errorf("before the stop: %q", alive)
	}
	if got := running.stop(); got.State != Stopped || !strings.Contains(got.stdout, "ready\n") {
		b.t.Errorf("%+v", got)
	}
	b.want(b.asRead(c), "")
}

func TestStopEndsTheWholeTree(t *testing.T) {
	inBothShells(t, func(t *testing.T, b *box) {
		var both sync.WaitGroup
		both.Go(func() { b.wantStopped(b.asRead, gate.Command{}) })
		b.wantStopped(b.asChange, gate.Command{})
		both.Wait()
		eventually(t, "no job is left", func() bool { return len(b.jobFiles()) == 0 })
	})
}

func TestStopLetsACommandTidyUp(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	permit := b.asChange(gate.Command{Script: "trap 'sleep 0.1; echo tidied; exit' TERM; echo ready; while :; do sleep 0.05; done"})
	if got := b.start(permit).until("ready").stop(); got.State != Stopped || got.stdout != "ready\ntidied\n" {
		t.Errorf("%+v", got)
	}
}

func TestStopDuringTheProfile(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	b.put(".bash_profile", "mkdir -p .postern/jobs; touch .postern/jobs/seen; sleep 300")
	c := b.start(b.asRead(gate.Command{Script: "echo ran"}))
	eventually(t, "the profile runs", func() bool { return len(b.jobFiles()) > 0 })
	if got := c.stop(); got.State != Stopped || got.stdout != "" {
		t.Errorf("%+v", got)
	}
}

func TestCloseStopsReadsAndLeavesChanges(t *testing.T) {
	t.Parallel()
	b := newBox(t, testbed.Sim(t), "")
	command := gate.Command{Script: "echo $$ ready; sleep 300"}
	read, change := b.start(b.asRead(command)).until("ready"), b.start(b.asChange(command)).until("ready")
	b.Close()
	if got := read.wait(); got.State != Stopped {
		t.Errorf("the read: %+v", got)
	}
	got := change.wait()
	if got.State != Running {
		t.Fatalf("the change: %+v", got)
	}
	b.wantFailure(b.asRead(command), Unreachable, "shutting down")
	next := b.another()
	next.wantJob(next.query(JobQuery{Action: PollJob, ID: got.Job}), Running, -1)
	next.wantJob(next.query(JobQuery{Action: StopJob, ID: got.Job}), Stopped, -1)
}
