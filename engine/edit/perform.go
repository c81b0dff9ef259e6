package edit

import (
	"cmp"
	"context"
	"io"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/hostpath"
	"postern/engine/result"
	"postern/engine/shell"
)

// mostEvents bounds what host/commit.sh prints.
const mostEvents = 4 << 10

// foresee judges the steps that the change cannot do without: its validation, and an edit's reading.
func (c Change) foresee(ctx context.Context, visit *engine.Visit) (result.Answer, bool) {
	if c.Validate != "" {
		if next, refusal := visit.Then(ctx, c.validation(), nil); next == nil {
			refusal.Note("validate", "the file was not touched, because the validate command may not run")
			return refusal, true
		}
	}
	// A reading that is plainly allowed is recorded when it runs.
	if command, typed := c.fetch(c.Path); c.Old != "" && !visit.Allows(ctx, command, typed) {
		reading, refusal := c.permitReading(ctx, visit, c.Path)
		return refusal, reading == nil
	}
	return result.Answer{}, false
}

func (c Change) permitReading(ctx context.Context, visit *engine.Visit, file string) (*engine.Visit, result.Answer) {
	command, typed := c.fetch(file)
	reading, refusal := visit.Then(ctx, command, typed)
	if reading == nil {
		refusal.Note("read", "an edit or a diff shows what is in the file, so it needs leave to read it; whole content can be written without")
	}
	return reading, refusal
}

func (c Change) perform(ctx context.Context, visit *engine.Visit, file string) result.Answer {
	if c.DryRun {
		return c.rehearse(ctx, visit, file)
	}
	end, err := takeTurn(ctx, place{visit.Server().Name, file})
	if err != nil {
		return visit.Answer(result.Skipped, result.Reason{Rule: "cancelled", Message: "not started: " + err.Error()})
	}
	defer end()

	if command, typed := c.fetch(file); c.Old == "" && !visit.Allows(ctx, command, typed) {
		answer, done := c.send(ctx, visit, file, c.blindOrder())
		if done {
			answer.Note("no-diff", "the policy does not let you read this file, so no diff is shown")
		}
		return answer
	}
	r, answer := c.prepare(ctx, visit, file)
	if answer.Status != result.OK {
		return answer
	}
	if r.changesNothing() && !c.Undo {
		answer.Note("unchanged", "the file is like that already, so nothing was written or run")
		answer.Fields = result.Encode(fields{Path: hostpath.Show(file)})
		return answer
	}
	if !r.after.exists() {
		command, typed := c.removal(file)
		if next, refusal := visit.Then(ctx, command, typed); next == nil {
			refusal.Note("undo", "the last write created the file, so undo would delete it")
			return refusal
		}
	}
	answer, done := c.send(ctx, visit, file, c.orderFor(r))
	if done {
		r.show(visit, file, &answer)
	}
	return answer
}

// prepare reads the file and works out its next version. The answer is OK if that went well.
func (c Change) prepare(ctx context.Context, visit *engine.Visit, file string) (revision, result.Answer) {
	reading, refusal := c.permitReading(ctx, visit, file)
	if reading == nil {
		return revision{}, refusal
	}
	var f fetched
	answer, err := reading.Consume(ctx, reading.Stderr, func(output io.Reader) (err error) {
		f, err = readFetched(output)
		return err
	})
	if err == nil && answer.Status != result.OK {
		answer.Note(untouched.Rule, untouched.Message)
		return revision{}, answer
	}
	var r revision
	if err == nil {
		r, err = c.revise(f)
	}
	if err != nil {
		answer = visit.Answer(result.Failed, result.Reason{Rule: "edit", Message: err.Error()}, untouched)
		answer.ExitCode = 1
	}
	return r, answer
}

// send has the host carry an order out, and reports whether it did.
func (c Change) send(ctx context.Context, visit *engine.Visit, file string, o order) (result.Answer, bool) {
	dialect := cmp.Or(visit.Server().Shell, shell.DialectBash)
	events, answer := visit.WithStdin(o.text(dialect)).Collect(ctx, mostEvents)
	done := c.explain(&answer, file, string(events))
	return answer, done
}

// rehearse shows the diff, with the strictest verdict that the real call's steps would get.
func (c Change) rehearse(ctx context.Context, visit *engine.Visit, file string) result.Answer {
	command, typed := c.commit(file)
	ruling := visit.Would(ctx, command, typed)
	if c.Validate != "" {
		ruling = stricter(ruling, visit.Would(ctx, c.validation(), nil))
	}
	if ruling.Status == result.Denied {
		return ruling
	}
	r, answer := c.prepare(ctx, visit, file)
	if answer.Status != result.OK {
		return answer
	}
	if !r.after.exists() {
		command, typed := c.removal(file)
		ruling = stricter(ruling, visit.Would(ctx, command, typed))
	}
	if answer.Verdict = ruling.Verdict; ruling.Verdict != gate.Allow {
		answer.Reasons = append(answer.Reasons, ruling.Reasons...)
	}
	if r.changesNothing() {
		answer.Note("unchanged", "the file is like that already")
	}
	answer.Note("dry-run", "nothing was written or run")
	answer.Fields = result.Encode(fields{Path: hostpath.Show(file)})
	r.show(visit, file, &answer)
	return answer
}

func stricter(a, b result.Answer) result.Answer {
	if a.Status == result.Denied || b.Verdict == gate.Allow {
		return a
	}
	return b
}
