package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"postern/engine/gate"
	"postern/engine/output"
	"postern/engine/redact"
	"postern/engine/remote"
	"postern/engine/result"
)

const (
	// captureMemory is shared out among a call's servers, for each end of each stream.
	captureMemory = 8 << 20
	// longestRead ends a read that nobody gave a timeout, such as `tail -f`.
	longestRead = 5 * time.Minute
)

// Why a task's context ends, other than by its call being cancelled.
var (
	errTimeout  = errors.New("timeout")
	errLongRead = errors.New("long read")
	errStopped  = errors.New("stopped")
	errUnread   = errors.New("unread")
)

// task is the work of one visit. It runs apart from its call, so that the call can
// answer in time and leave it going as a job.
type task struct {
	server, label  string
	owner          jobOwner
	started        time.Time
	keepable       bool // it is a plain change, which its host may keep under the same id
	stdout, stderr *output.Capture
	cancel         context.CancelCauseFunc

	done   chan struct{}
	answer result.Answer // set before done is closed
}

// visit returns a server's answer, or by the call's deadline the job that will have it.
func (f *fanOut) visit(ctx context.Context, permit *gate.Permit) result.Answer {
	label := f.label()
	job := remote.NewJob(f.jobID, label)
	job.Timeout, job.Cleared = f.request.Timeout, f.synced
	t := f.start(ctx, permit, label, job)
	defer context.AfterFunc(ctx, func() { t.cancel(whyEnded(ctx)) })()

	select {
	case <-t.done:
	case <-f.late:
		if query := f.request.Follows; query != nil {
			t.cancel(context.Canceled)
			answer := withoutOutput(permit.Server(), result.Running, result.Reason{
				Rule: "call-limit", Message: "the host did not answer within the call's limit, so this is the job's last known state",
			})
			answer.Job, answer.Cursor = query.ID, query.Cursor.String()
			return answer
		}
		// A host that keeps the job needs nothing more from this process.
		if f.request.Perform != nil || !job.Leave() {
			return f.leave(t)
		}
		<-t.done
	}
	answer := t.answer
	answer.Stdout, answer.Stderr = t.stdout.Finish(), t.stderr.Finish()
	return answer
}

// whyEnded passes a lock on from a call to its task. Any other cause is the caller's own, and means a cancellation.
func whyEnded(ctx context.Context) error {
	if cause := context.Cause(ctx); errors.Is(cause, ErrLocked) {
		return cause
	}
	return context.Canceled
}

func (f *fanOut) start(ctx context.Context, permit *gate.Permit, label string, job *remote.Job) *task {
	t := &task{
		server: permit.Server().Name, owner: f.engine.jobOwner(f.call.Caller), label: label, started: time.Now(),
		keepable: f.request.Perform == nil && permit.Effect() != gate.EffectRead,
		stdout:   f.capture(permit.Server().Name), stderr: f.capture(permit.Server().Name), done: make(chan struct{}),
	}
	ctx, t.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	// A plain command's timeout is kept by its job, which knows when the command starts.
	limit, cause := time.Duration(0), errTimeout
	if f.request.Perform != nil {
		limit = f.request.Timeout
	} else if f.request.Timeout == 0 && permit.Effect() == gate.EffectRead && !f.call.Unbounded {
		limit, cause = longestRead, errLongRead
	}

	stdout, stderr := f.progress.watch(t.stdout), f.progress.watch(t.stderr)
	if f.streams() {
		unread := func() {
			if permit.Effect() == gate.EffectRead {
				t.cancel(errUnread)
			} else if f.request.Perform == nil {
				job.Leave()
			}
		}
		stdout, stderr = pipe{f.call.Stdout, unread}, pipe{f.call.Stderr, unread}
	}
	screen := newScreen(f.config.registry, stdout, stderr)
	v := &Visit{Stdout: screen.stdout, Stderr: screen.stderr, fan: f, permit: permit, begun: new(atomic.Bool)}
	release := f.seat.hold(t.server, f.request.Perform == nil && permit.Effect() == gate.EffectRead, t.cancel)
	go func() {
		reserveStack[taskStack](0)
		defer close(t.done)
		defer release()
		defer t.cancel(nil)
		if limit > 0 {
			defer time.AfterFunc(limit, func() { t.cancel(cause) }).Stop()
		}
		t.answer = f.perform(ctx, v, job)
		f.engine.veil(&t.answer)
		if unfinished := t.answer.Status == result.Running || t.answer.Status == result.Lost; unfinished && f.request.Perform == nil {
			screen.pause(&t.answer)
		} else {
			screen.finish(&t.answer)
		}
		if t.answer.Confinement == nil && t.answer.ExitCode != result.NoExitCode && permit.Effect() == gate.EffectRead {
			t.answer.Confinement = &result.Confinement{}
		}
		t.answer.Duration, t.answer.Terminal = time.Since(t.started), permit.Command().PTY
	}()
	return t
}

// pipe passes output to a caller who may stop reading, as `head` does.
type pipe struct {
	to     io.Writer
	unread func()
}

func (p pipe) Write(data []byte) (int, error) {
	if _, err := p.to.Write(data); err != nil {
		p.unread()
	}
	return len(data), nil
}

func (f *fanOut) perform(ctx context.Context, v *Visit, job *remote.Job) (answer result.Answer) {
	defer func() {
		if fault := recover(); fault != nil {
			f.engine.options.Log.Error("panic", "server", v.Server().Name, "value", fault, "stack", string(debug.Stack()))
			answer = v.Answer(result.Lost, result.Reason{
				Rule: "internal", Message: "postern failed while running this, so it may have run; check the host before repeating it",
			})
		}
	}()
	if f.request.Perform != nil {
		return f.request.Perform(ctx, v)
	}
	return v.run(ctx, job, v.Stdout, v.Stderr)
}

// leave makes a task a job of this process, and answers with its output so far.
func (f *fanOut) leave(t *task) result.Answer {
	f.engine.jobs.add(f.engine.jobKey(f.jobID), t)
	f.shareTask(t)
	f.engine.background.Go(func() {
		<-t.done
		f.recordOutcomes([]result.Answer{t.answer})
	})
	stdout, stderr := f.capture(t.server), f.capture(t.server)
	cursor := t.copySince(remote.Cursor{}, stdout, stderr)
	return result.Answer{
		Servers: []string{t.server}, Status: result.Running, ExitCode: result.NoExitCode, Job: f.jobID, Cursor: cursor.String(),
		Stdout: stdout.Finish(), Stderr: stderr.Finish(), Duration: time.Since(t.started), Terminal: f.request.Command.PTY,
	}
}

func (t *task) copySince(from remote.Cursor, stdout, stderr io.Writer) remote.Cursor {
	return remote.Cursor{t.stdout.CopySince(from[0], stdout), t.stderr.CopySince(from[1], stderr)}
}

func (f *fanOut) capture(server string) *output.Capture {
	limits, servers := f.config.registry.Limits, len(f.ruling.Decisions)
	inMemory := min(int(f.call.ResultLimit(limits)), max(result.DefaultBytes, captureMemory/servers))
	return f.engine.outputs.From(server).NewCapture(inMemory, limits.StoredBytes/int64(servers))
}

// streams reports whether output goes straight to the caller.
func (f *fanOut) streams() bool {
	return f.call.Stdout != nil && len(f.ruling.Decisions) == 1 && !f.request.DryRun
}

// label names the call in a list of jobs.
func (f *fanOut) label() string {
	label := f.request.Command.Script
	if f.request.Typed != nil {
		label = strings.Join(f.request.Typed.Words, " ")
	}
	const longest = 1000 // more than any list shows, so that no secret is cut before it is masked
	return redact.String(label[:min(len(label), longest)])
}

// interruption explains why ctx ended.
func (f *fanOut) interruption(ctx context.Context) (rule, cause string) {
	switch err := context.Cause(ctx); {
	case errors.Is(err, errLongRead):
		return "long-read", fmt.Sprintf("a read without a timeout ends after %v", longestRead)
	case errors.Is(err, ErrLocked):
		return gate.RuleLocked, err.Error()
	case errors.Is(err, ErrSessionEnded):
		return "session-ended", "the session in which this read began is over; run it again if you still need it"
	case errors.Is(err, errUnread):
		return "unread", "its output could not be written"
	case errors.Is(err, errStopped):
		return "stopped", "the job was stopped"
	case errors.Is(err, errTimeout) || err == nil && f.request.Timeout > 0: // the host keeps the time too
		return "timeout", fmt.Sprintf("the timeout of %v passed", f.request.Timeout)
	default:
		return "cancelled", "the call was cancelled"
	}
}
