package service

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"postern/engine"
	"postern/engine/gate"
	"postern/engine/output"
	"postern/engine/result"
	"postern/engine/workload"
)

// turn is an order on one server.
type turn struct {
	Order
	visit     *engine.Visit
	permitted map[step]*engine.Visit // so that a repeated step is judged and recorded once

	assumed bool     // the names are units, and Docker could not say whether they are containers too
	project *project // of a Compose order, once it is known
}

// step is a command that only reads.
type step struct {
	text        string
	env         string
	sudo, fresh bool
}

// reading is what a step gave.
type reading struct {
	stdout, stderr string
	result.Answer
}

// longestLook bounds a step, so that a hung daemon does not hang the call.
const longestLook = 15 * time.Second

func (t *turn) stepCall(s step) (gate.Command, *gate.Typed) {
	return gate.Command{Script: s.text, Env: strings.Fields(s.env), Cwd: t.composeFolder(), Sudo: s.sudo, Fresh: s.fresh},
		&gate.Typed{Words: t.words(t.names), StandsFor: s.text}
}

func (t *turn) permit(ctx context.Context, s step) (refusal result.Answer, allowed bool) {
	if t.permitted[s] == nil {
		command, typed := t.stepCall(s)
		t.permitted[s], refusal = t.visit.Then(ctx, command, typed)
	}
	return refusal, t.permitted[s] != nil
}

// glance is read for a step that is not worth a refusal in the trail, or a person's approval.
func (t *turn) glance(ctx context.Context, s step) reading {
	if command, typed := t.stepCall(s); !t.visit.Allows(ctx, command, typed) {
		return reading{Answer: t.visit.Answer(result.Denied)}
	}
	return t.read(ctx, s, longestLook)
}

func (t *turn) read(ctx context.Context, s step, limit time.Duration) reading {
	if refusal, allowed := t.permit(ctx, s); !allowed {
		return reading{Answer: refusal}
	}
	var r reading
	if r.stdout, r.stderr, r.Answer = t.permitted[s].Read(ctx, limit); r.Status == result.TimedOut && ctx.Err() == nil {
		program, _, _ := strings.Cut(s.text, " ")
		r.Reasons = []result.Reason{{Rule: "no-answer", Message: program + " did not answer within " + limit.String() + ", and may be hung"}}
	}
	return r
}

// failure is the answer for a step that gave nothing to go on.
func (t *turn) failure(r *reading) result.Answer {
	_, _ = io.WriteString(t.visit.Stderr, r.stderr) // a caller that has gone needs no answer
	answer := r.Answer
	if answer.Status == result.OK {
		answer = t.visit.Verdict(false)
		answer.Note("state", "the host's answer could not be understood")
	}
	advise(&answer, r.stderr)
	return answer
}

func advise(answer *result.Answer, said string) {
	if advice := workload.Advice(said); advice != "" {
		answer.Note("advice", advice)
	}
}

func (t *turn) refuse(rule, message string) *result.Answer {
	answer := t.visit.Verdict(false)
	answer.Note(rule, message)
	return &answer
}

func (t *turn) perform(ctx context.Context) result.Answer {
	judgedAs := t.Kind
	before, refusal := t.prepare(ctx)
	switch {
	case refusal != nil:
		return *refusal
	case t.reads():
		return t.conclude(ctx, t.visit.Verdict(true), t.assess(ctx, before))
	}

	actor := t.visit
	if names := t.realNames(before); !slices.Equal(names, t.names) || judgedAs == "" && t.Kind != kindUnit {
		command, typed := t.call(t.Kind, names)
		var refusal result.Answer
		if actor, refusal = t.visit.Then(ctx, command, typed); actor == nil {
			return refusal
		}
	}
	answer := t.act(ctx, actor)
	if !answer.Exited() {
		return answer
	}
	after, failed := t.await(ctx, answer.Status == result.OK)
	switch {
	case failed != nil && answer.Status == result.OK:
		answer = t.failure(failed)
		answer.Status, answer.ExitCode = result.Failed, 1
		answer.Note("unverified", t.Action+" itself succeeded, so do not repeat it, but the state afterwards could not be read")
		return answer
	case failed != nil:
		return answer
	}
	return t.conclude(ctx, answer, after)
}

// act runs the action. Its stdout only repeats the names.
func (t *turn) act(ctx context.Context, actor *engine.Visit) result.Answer {
	said := &output.Tail{Limit: 4096}
	answer := actor.Run(ctx, nil, io.Discard, io.MultiWriter(t.visit.Stderr, said))
	if answer.Status == result.Failed {
		advise(&answer, said.String())
	}
	return answer
}

// realNames sees through a unit's alias and a container's id.
func (t *turn) realNames(states []workload.State) []string {
	names := slices.Clone(t.names)
	for i, state := range states {
		switch name := state.Run().Name; {
		case t.Kind == kindContainer:
			names[i] = name
		case t.Kind == kindUnit && name != workload.FullUnitName(names[i]):
			names[i] = strings.TrimSuffix(name, ".service")
		}
	}
	return names
}
