package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"postern/engine/gate"
	"postern/engine/link"
	"postern/engine/output"
	"postern/engine/registry"
	"postern/engine/remote"
	"postern/engine/result"
	"postern/engine/shell"
)

// Visit is a call's turn on one server. A tool's Perform uses it to run what was
// permitted, and writes what the caller should read to Stdout and Stderr.
type Visit struct {
	Stdout, Stderr io.Writer

	fan    *fanOut
	permit *gate.Permit
	begun  *atomic.Bool // whether a change has been sent to this server; shared by the call's steps there
}

// Server is the server being visited.
func (v *Visit) Server() *registry.Server { return v.permit.Server() }

// Registry is the registry under which the call was judged.
func (v *Visit) Registry() *registry.Registry { return v.fan.config.registry }

// Room is this server's share of the result, for tools that page their output.
func (v *Visit) Room() result.Limit {
	return v.fan.call.ResultLimit(v.Registry().Limits).Share(len(v.fan.ruling.Decisions))
}

// Patience is how long a tool may wait for something and still answer within the
// call, at most limit. A Perform that takes longer goes on as a job.
func (v *Visit) Patience(limit time.Duration) time.Duration {
	return v.fan.call.patience(time.Until(v.fan.deadline), limit)
}

// Progress tells a caller who asked for it how the visit is going.
func (v *Visit) Progress(message string) { v.fan.progress.say(message) }

// Answer starts an answer for this server.
func (v *Visit) Answer(status result.Status, reasons ...result.Reason) result.Answer {
	answer := withoutOutput(v.Server(), status, reasons...)
	if status == result.OK {
		answer.ExitCode = 0
	}
	return answer
}

// Run runs the permitted command. Input, if not nil, is streamed to it in place of the command's Stdin.
func (v *Visit) Run(ctx context.Context, input io.Reader, stdout, stderr io.Writer) result.Answer {
	// A tool may look, or wait for a person, long after it was permitted. Once its change has begun, it may finish.
	if v.permit.Effect() != gate.EffectRead && !v.begun.Load() {
		if refusal, locked := v.fan.lockedOut(ctx, v.permit); locked {
			return refusal
		}
		v.begun.Store(true)
	}
	job := remote.NewJob(remote.NewJobID(), v.fan.label())
	job.Input = input
	return v.run(ctx, job, stdout, stderr)
}

func (v *Visit) run(ctx context.Context, job *remote.Job, stdout, stderr io.Writer) result.Answer {
	return v.Describe(ctx, v.fan.seat.runner.RunJob(ctx, v.permit, job, stdout, stderr))
}

// Collect runs the permitted command and returns its stdout, for the tool to
// parse. More than limit bytes is a failure. Its stderr goes to the caller.
func (v *Visit) Collect(ctx context.Context, limit int) ([]byte, result.Answer) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stdout := &output.Head{Limit: limit, OnFull: cancel}
	answer := v.Run(ctx, nil, stdout, v.Stderr)
	if stdout.Overflowed() {
		return nil, v.tooLarge(limit)
	}
	return stdout.Bytes(), answer
}

// Consume runs the permitted command while read takes its stdout. If read fails, the command is stopped and that is the
// error. But if the output only ended early and the command failed, the answer has the better account, and no error.
func (v *Visit) Consume(ctx context.Context, stderr io.Writer, read func(io.Reader) error) (result.Answer, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, stdout := io.Pipe()
	answers := make(chan result.Answer, 1)
	go func() {
		defer stdout.Close()
		answers <- v.Run(ctx, nil, stdout, stderr)
	}()
	err := read(stream)
	early := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if stream.Close(); err != nil && !early {
		cancel()
	}
	answer := <-answers
	if early && answer.Status != result.OK {
		err = nil
	}
	return answer, err
}

func (v *Visit) tooLarge(limit int) result.Answer {
	return v.Answer(result.Failed, result.Reason{
		Rule: "too-large", Message: fmt.Sprintf("the host sent more than %d bytes; ask for less", limit),
	})
}

// Then judges and records a further step on this server. It returns the visit in
// which that step may run, or nil and the answer that says why it may not. It may
// wait while a person is asked. If approval is left to the operator, the call is
// repeated from its start, so a tool calls Then before it changes anything.
func (v *Visit) Then(ctx context.Context, command gate.Command, typed *gate.Typed) (*Visit, result.Answer) {
	ruling, err := v.fan.judge(ctx, v.step(command, typed), []*registry.Server{v.Server()})
	if err != nil {
		return nil, v.Answer(result.Denied, result.Reason{Rule: "invalid", Message: err.Error()})
	}
	decision := ruling.Decisions[0]
	if decision.Permit == nil {
		return nil, v.fan.withheld(decision)
	}
	next := *v
	next.permit = decision.Permit
	return &next, result.Answer{}
}

// Would is the dry run of a further step. It permits nothing, so it is not recorded.
func (v *Visit) Would(ctx context.Context, command gate.Command, typed *gate.Typed) result.Answer {
	ruling, err := v.fan.config.gate.Judge(ctx, v.step(command, typed), []*registry.Server{v.Server()})
	if err != nil {
		return v.Answer(result.Denied, result.Reason{Rule: "invalid", Message: err.Error()})
	}
	return notRun(ruling.Decisions[0], true)
}

// Allows reports whether a step that the tool can do without would be allowed.
func (v *Visit) Allows(ctx context.Context, command gate.Command, typed *gate.Typed) bool {
	return v.Would(ctx, command, typed).Verdict == gate.Allow
}

// LacksShell gives the refusal of a typed tool on a server that cannot run its script.
func (v *Visit) LacksShell() (refusal result.Answer, lacks bool) {
	return v.Answer(result.Denied, result.Reason{
		Rule: "no-shell", Message: `this tool needs a shell on the host, and the server has shell: "none"; use inspect or exec`,
	}), v.Server().Shell == shell.DialectNone
}

// step is judged as a use of the tool that its words name.
func (v *Visit) step(command gate.Command, typed *gate.Typed) gate.Call {
	call := gate.Call{
		Tool: "exec", Caller: v.fan.call.Caller, User: v.fan.engine.user, Step: true, Time: time.Now(),
		Command: command, Typed: typed, Locks: v.fan.engine.locks,
	}
	if typed != nil && len(typed.Words) > 0 {
		call.Tool = typed.Words[0]
	}
	return call
}

// WithStdin is the visit with input for a typed tool's script. Unlike a stream, it travels with the request, and a
// change that has all of it outlives the link.
func (v *Visit) WithStdin(stdin string) *Visit {
	fed := *v
	fed.permit = v.permit.WithStdin(stdin)
	return &fed
}

// Connect returns the server's connection, for a tool that needs channels of its own.
func (v *Visit) Connect(ctx context.Context) (*link.Conn, error) {
	return v.fan.seat.pool.Get(ctx, v.permit)
}

// Outputs is the store for text that does not fit in a result.
func (v *Visit) Outputs() *output.Store { return v.fan.engine.outputs.From(v.Server().Name) }

// Describe puts the outcome of a command, run under ctx, in the caller's terms.
func (v *Visit) Describe(ctx context.Context, outcome remote.Outcome) result.Answer {
	answer := v.Answer(result.Lost)
	refusal, refused := errors.AsType[*gate.Refusal](outcome.Err)
	switch {
	case outcome.State == remote.Exited:
		answer.Status, answer.ExitCode, answer.Signal = result.OK, outcome.ExitCode, outcome.Signal
		if outcome.ExitCode != 0 || outcome.Signal != "" || outcome.Err != nil {
			answer.Status = result.Failed
		}
		if outcome.Err != nil {
			answer.Note("command", outcome.Err.Error())
		}
	case outcome.State == remote.Running:
		answer.Status = result.Running
	case outcome.State == remote.Stopped:
		answer.Status = result.TimedOut
		rule, cause := v.fan.interruption(ctx)
		answer.Note(rule, "stopped, and confirmed gone: "+cause)
	case refused:
		answer.Status, answer.Reasons = result.Denied, reasons(refusal.Reasons)
	case outcome.State == remote.Unreachable:
		answer.Status = result.Unreachable
		answer.Note("not-started", outcome.Err.Error())
	default:
		answer.Note("lost", outcome.Err.Error())
	}
	for _, text := range outcome.Notes {
		answer.Note("note", text)
	}
	switch {
	case outcome.MetWall:
		answer.Confinement = &result.Confinement{Confined: true, Remark: "it could not write files"}
	case outcome.Confined || outcome.Unconfined != "":
		answer.Confinement = &result.Confinement{Confined: outcome.Confined, Remark: outcome.Unconfined}
	}
	if outcome.Job != "" {
		answer.Job, answer.Cursor = outcome.Job, outcome.Cursor.String()
	}
	return answer
}
