package engine

import (
	"context"
	"time"

	"postern/engine/output"
	"postern/engine/remote"
	"postern/engine/result"
)

// This file serves tools that look at a host, judge what they see, and look again.

// largestReading bounds each stream of a [Visit.Read].
const largestReading = 4 << 20

// Read runs the permitted command for at most limit, and returns both streams for the tool to parse. The caller
// sees neither.
func (v *Visit) Read(ctx context.Context, limit time.Duration) (stdout, stderr string, answer result.Answer) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	out, err := &output.Head{Limit: largestReading, OnFull: cancel}, &output.Head{Limit: largestReading, OnFull: cancel}
	answer = v.Run(ctx, nil, out, err)
	if out.Overflowed() || err.Overflowed() {
		return "", "", v.tooLarge(largestReading)
	}
	return out.String(), err.String(), answer
}

// Reach logs in to the server, unless a connection is open. If it cannot, the answer says why.
func (v *Visit) Reach(ctx context.Context) (answer result.Answer, connected bool) {
	if _, err := v.Connect(ctx); err != nil {
		return v.Describe(ctx, remote.Outcome{State: remote.Unreachable, Err: err}), false
	}
	return answer, true
}

// Verdict starts the answer of a tool that passes or fails what it saw.
func (v *Visit) Verdict(passed bool) result.Answer {
	if passed {
		return v.Answer(result.OK)
	}
	answer := v.Answer(result.Failed)
	answer.ExitCode = 1
	return answer
}

// Pace spaces out the tries of a tool that waits for something. The zero value is ready.
type Pace struct{ pause time.Duration }

// Wait pauses before another try, a little longer each time, but not past the deadline. It returns false if that
// had passed already, or ctx ends. A try that must log in waits longer still, since firewalls commonly lock out an
// address that opens six connections in 30 seconds.
func (p *Pace) Wait(ctx context.Context, deadline time.Time, logsIn bool) bool {
	left := time.Until(deadline)
	if left <= 0 {
		return false
	}
	if logsIn {
		p.pause = min(max(2*p.pause, time.Second), 7*time.Second)
	} else {
		p.pause = min(max(p.pause*3/2, 100*time.Millisecond), time.Second)
	}
	select {
	case <-time.After(min(p.pause, left)):
		return true
	case <-ctx.Done():
		return false
	}
}
