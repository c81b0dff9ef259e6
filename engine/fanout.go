package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"postern/engine/gate"
	"postern/engine/link"
	"postern/engine/registry"
	"postern/engine/remote"
	"postern/engine/result"
)

// fanOut carries one ruling out on its servers.
type fanOut struct {
	engine    *Engine
	seat      *seat
	config    *config
	call      Call
	request   Request
	id, jobID string // for the audit trail, and for whatever outlasts the call
	deadline  time.Time
	judged    gate.Call
	ruling    *gate.Ruling // nil while the call itself is being judged
	consent   consent
	synced    func() error // if set, waits until the ruling's record is on disk; no command may start before that

	progress *progress
	late     chan struct{} // closed at the deadline, unless the caller is unbounded

	mu       sync.Mutex
	failures int
}

// run returns an answer for each decision, in order.
func (f *fanOut) run(ctx context.Context) []result.Answer {
	answers := make([]result.Answer, len(f.ruling.Decisions))
	var permitted []int
	for i, decision := range f.ruling.Decisions {
		if decision.Permit == nil || f.request.DryRun {
			answers[i] = f.withheld(decision)
		} else {
			permitted = append(permitted, i)
		}
	}
	if len(permitted) == 0 || !f.foresee(ctx, permitted, answers) {
		return answers
	}

	if !f.call.Unbounded {
		f.late = make(chan struct{})
		defer time.AfterFunc(time.Until(f.deadline), func() { close(f.late) }).Stop()
	}
	f.progress = startProgress(f.call.Progress, len(permitted))
	defer f.progress.stop()

	batchSize := len(permitted)
	if f.ruling.Batch > 0 {
		batchSize = f.ruling.Batch
	}
	slots := make(chan struct{}, f.concurrency())
	for batch := range slices.Chunk(permitted, batchSize) {
		var running sync.WaitGroup
		// Whether a server in a rolling batch runs must not depend on how soon its neighbour failed.
		failedBefore := f.failed(0)
		for n, i := range batch {
			turn := takeTurn(slots)
			if f.ruling.Batch == 0 {
				failedBefore = f.failed(0)
			}
			permit := f.ruling.Decisions[i].Permit
			if reason, stop := f.whyStop(ctx, failedBefore); stop {
				answers[i] = withoutOutput(permit.Server(), result.Skipped, reason)
				turn.end()
				continue
			}
			if refusal, locked := f.lockedOut(ctx, permit); locked {
				answers[i] = refusal
				turn.end()
				continue
			}
			work := func() {
				ctx := ctx
				if len(batch) > cap(slots) {
					ctx = link.WithStaller(ctx, turn)
				}
				if answers[i] = f.visit(ctx, permit); answers[i].Status != result.OK && answers[i].Status != result.Running {
					f.failed(1)
				}
				f.progress.finished()
				turn.end()
			}
			if n == len(batch)-1 {
				work() // spares the usual call, to one server, a goroutine
			} else {
				running.Go(work)
			}
		}
		running.Wait()
	}
	return answers
}

// foresee reports whether every permitted server allows the request's further steps. If not, it gives each its answer.
func (f *fanOut) foresee(ctx context.Context, permitted []int, answers []result.Answer) bool {
	if f.request.Foresee == nil {
		return true
	}
	var judging errgroup.Group // so that the audit trail's writes are shared
	judging.SetLimit(f.concurrency())
	var anyRefused atomic.Bool
	for _, i := range permitted {
		judging.Go(func() error {
			decision := f.ruling.Decisions[i]
			refusal, refused := f.request.Foresee(ctx, &Visit{fan: f, permit: decision.Permit})
			if refused {
				newScreen(f.config.registry, io.Discard, io.Discard).finish(&refusal)
				answers[i] = refusal
				anyRefused.Store(true)
			}
			return nil
		})
	}
	_ = judging.Wait() // none fails
	for _, i := range permitted {
		if decision := f.ruling.Decisions[i]; anyRefused.Load() && answers[i].Status == "" {
			decision.Permit = nil
			answers[i] = notRun(decision, false)
		}
	}
	return !anyRefused.Load()
}

// concurrency is how many servers may be at work. Waiting for a job is no work, and in turns it would outlast the call.
func (f *fanOut) concurrency() int {
	if query := f.request.Follows; query != nil && query.Action == remote.WaitJob {
		return len(f.ruling.Decisions)
	}
	return f.config.registry.Limits.Concurrency
}

// failed adds to the count of servers that have failed, and returns it.
func (f *fanOut) failed(more int) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.failures += more
	return f.failures
}

// whyStop says why no further server may start, if that is so.
func (f *fanOut) whyStop(ctx context.Context, failures int) (result.Reason, bool) {
	if cause := context.Cause(ctx); errors.Is(cause, ErrLocked) {
		return result.Reason{Rule: gate.RuleLocked, Message: "not started: " + cause.Error()}, true
	} else if cause != nil {
		return result.Reason{Rule: "cancelled", Message: "not started, because the call was cancelled"}, true
	}
	if f.consent.abandoned.Load() {
		return result.Reason{Rule: "call-limit", Message: "not started, because a prompt used up the call's time; repeat the call"}, true
	}
	if f.late != nil && !time.Now().Before(f.deadline) {
		return result.Reason{Rule: "call-limit", Message: fmt.Sprintf("not started within the call's %d s; once the others "+
			"are done, repeat the call for these servers", f.config.registry.Limits.CallSeconds)}, true
	}
	limit := f.request.MaxFailures
	if limit == 0 && f.ruling.Batch > 0 {
		limit = 1
	}
	if limit > 0 && failures >= limit {
		return result.Reason{Rule: "max-failures", Message: fmt.Sprintf(
			"not started, because max_failures (%d) was reached; mend the failure, then repeat the call for these servers", limit)}, true
	}
	return result.Reason{}, false
}

// notRun puts a decision that runs nothing in the caller's terms.
func notRun(decision gate.Decision, dryRun bool) result.Answer {
	answer := withoutOutput(decision.Server, result.Skipped, reasons(decision.Reasons)...)
	answer.Effect = decision.Effect
	switch {
	case decision.Verdict == "deny":
		answer.Status = result.Denied
	case decision.Verdict == "ask":
		answer.Status = result.NeedsApproval
	case decision.Permit == nil:
		answer.Note("all-or-none", "allowed here, but a change that any selected server refuses runs on none; select only the servers that allow it")
	default:
		answer.Note("dry-run", "this call would be allowed; nothing ran")
	}
	if dryRun {
		answer.Verdict = decision.Verdict
	}
	return answer
}

func withoutOutput(server *registry.Server, status result.Status, reasons ...result.Reason) result.Answer {
	return result.Answer{Servers: []string{server.Name}, Status: status, ExitCode: result.NoExitCode, Reasons: reasons}
}

func reasons(from []gate.Reason) (converted []result.Reason) {
	for _, reason := range from {
		converted = append(converted, result.Reason{Rule: reason.Rule, Message: reason.Message})
	}
	return converted
}
