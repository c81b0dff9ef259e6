package remote

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"postern/engine/gate"
	"postern/engine/testbed"
)

func TestNothingStartsUntilItIsCleared(t *testing.T) {
	t.Parallel()
	const script = "echo ran >>runs"
	for name, c := range map[string]struct {
		fields  string
		command gate.Command
		kept    bool
	}{
		"bash":       {"", gate.Command{Script: script}, true},
		"sh":         {`shell: "sh"`, gate.Command{Script: script}, true},
		"long input": {"", gate.Command{Script: script, Stdin: everyByte(1 << 20)}, true},
		"no shell":   {`shell: "none"`, gate.Command{Script: script}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBox(t, testbed.Sim(t), c.fields)
			runs := func() string {
				text, _ := os.ReadFile(filepath.Join(b.host.Sim.Home, "runs"))
				return string(text)
			}
			hold := func(answer error, cancel bool) result {
				job, asked, answered := NewJob(NewJobID(), ""), make(chan struct{}), make(chan struct{})
				job.Cleared = sync.OnceValue(func() error {
					close(asked)
					<-answered
					return answer
				})
				call := b.startJob(b.permit(c.command), job)
				<-asked
				eventually(t, "the host is ready", func() bool { return !c.kept || len(b.jobFiles()) > 0 })
				if b.wantOf("echo meanwhile", "meanwhile\n"); runs() != "" {
					t.Error("it ran before it was cleared")
				}
				if cancel {
					call.cancel()
				}
				close(answered)
				return call.wait()
			}

			refusal := errors.New("bad disk")
			if got := hold(refusal, false); got.State != Unreachable || !errors.Is(got.Err, refusal) || got.Job != "" {
				t.Errorf("%+v", got)
			}
			dropped := func() bool { return len(b.jobFiles()) == 0 }
			eventually(t, "the host has dropped the job", dropped)
			if got := hold(nil, true); got.State != Stopped && got.State != Unreachable {
				t.Errorf("after a cancellation: %+v", got)
			}
			eventually(t, "the host has dropped the cancelled job", dropped)
			if got := hold(nil, false); got.State != Exited || got.ExitCode != 0 || runs() != "ran\n" {
				t.Errorf("%+v, after runs %q", got, runs())
			}
		})
	}
}
