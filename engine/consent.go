package engine

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"postern/engine/approval"
	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/result"
)

// quickestDecline is the least time in which a person could read a prompt and turn it down.
const quickestDecline = time.Second

// consent is what people have said about one call. It lives as long as the call, which makes an approval single-use.
type consent struct {
	abandoned atomic.Bool // a prompt went unanswered, so the caller may be gone

	mu      sync.Mutex // held during a prompt, so that the servers of a fan-out share one
	binding string     // "" until the store has been consulted
	grants  map[string]grant
	refused bool                      // by the operator
	done    []string                  // servers that an earlier try of this call changed
	changed map[string]bool           // servers on which this try may have changed something
	steps   []approval.Step           // the call, then each further step that has asked
	replies map[string]approval.Reply // by step
	stopped map[string]approval.Reply // why each server that lacks approval does
	diffs   []audit.ReviewDiff        // see Request.Preview; those of the request that is waiting, if one is
	ended   bool                      // the call has answered, and only its jobs go on

	nearMiss string // an approved request that the caller probably meant to repeat
}

// grant is a person's approval of one step on one server.
type grant struct {
	id, approver string
	route        gate.Route
}

// judge gets and records the policy's ruling on the call or a further step of it, and seeks approval if it asks.
func (f *fanOut) judge(ctx context.Context, call gate.Call, servers []*registry.Server) (*gate.Ruling, error) {
	ruling, err := f.config.gate.Judge(ctx, call, servers)
	if err == nil && f.ruling == nil {
		err = f.check(ruling)
	}
	if err != nil {
		f.recordFault(call, err)
		return nil, err
	}
	if f.ruling == nil {
		f.consent.steps = []approval.Step{{Call: call, Decisions: slices.Clone(ruling.Decisions)}}
	}
	// A change in steps may be the repeat of a call that stopped halfway for approval.
	mayResume := f.request.Perform != nil && permitsChange(ruling)
	if f.request.DryRun || f.call.isPreview || ruling.Route == gate.RouteNone && !mayResume {
		return ruling, f.recordRuling(call, ruling, nil, false)
	}
	return f.seekApproval(ctx, call, servers, ruling)
}

func permitsChange(ruling *gate.Ruling) bool {
	return slices.ContainsFunc(ruling.Decisions, func(d gate.Decision) bool { return d.Permit != nil && d.Effect != gate.EffectRead })
}

func (f *fanOut) seekApproval(ctx context.Context, call gate.Call, servers []*registry.Server, unapproved *gate.Ruling) (*gate.Ruling, error) {
	c := &f.consent
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := f.collectAnswer(); err != nil {
		return nil, err
	}
	ruling, err := f.ruleWithGrants(ctx, call, servers, false)
	if err != nil || unapproved.Route == gate.RouteNone {
		return ruling, err
	}
	step := f.widen(ctx, call, unapproved)
	reply := approval.Accepted
	if ruling.Route != gate.RouteNone {
		if reply, err = f.replyTo(ctx, step, ruling.Route); err != nil {
			return nil, err
		}
		if reply == approval.Accepted {
			if ruling, err = f.ruleWithGrants(ctx, call, servers, true); err != nil {
				return nil, err
			}
			reply = approval.Outdated // wherever something still asks, it is not what the person was shown
		}
	}
	if f.ruling != nil && !reply.Final() {
		c.remember(step)
	}
	for _, d := range ruling.Decisions {
		if d.Verdict == gate.Ask && ruling.Route != gate.RouteNone {
			c.stopped[d.Server.Name] = reply
		}
	}
	return ruling, nil
}

// ruleWithGrants judges afresh, since a prompt may have taken a while, and tells the policy of the approvals that fit.
func (f *fanOut) ruleWithGrants(ctx context.Context, call gate.Call, servers []*registry.Server, again bool) (*gate.Ruling, error) {
	c := &f.consent
	call.Time = time.Now()
	ruling, err := f.config.gate.Judge(ctx, call, servers)
	if err != nil {
		return nil, err
	}
	granted := map[string]grant{}
	call.Approved = map[string]gate.Route{}
	step := approval.Step{Call: call, Decisions: ruling.Decisions}
	for server, key := range step.Grants() {
		if _, own := c.grants[key]; !own && f.ruling != nil && step.Serves(c.steps[0], server) {
			key = c.steps[0].Grants()[server]
		}
		if g, ok := c.grants[key]; ok {
			granted[server], call.Approved[server] = g, g.route
		}
	}
	if len(granted) > 0 {
		if ruling, err = f.config.gate.Judge(ctx, call, servers); err != nil {
			return nil, err
		}
	}
	for i, d := range ruling.Decisions {
		if slices.Contains(c.done, d.Server.Name) {
			ruling.Decisions[i].Permit = nil
		} else if d.Permit != nil && d.Effect != gate.EffectRead {
			c.changed[d.Server.Name] = true
		}
	}
	return ruling, f.recordRuling(call, ruling, granted, again)
}

// widen judges a further step for all of the call's servers, so that one approval covers them.
func (f *fanOut) widen(ctx context.Context, call gate.Call, own *gate.Ruling) approval.Step {
	step := approval.Step{Call: call, Decisions: own.Decisions}
	if f.ruling == nil || slices.ContainsFunc(f.consent.steps[1:], step.Within) {
		return step
	}
	var servers []*registry.Server
	for _, d := range f.ruling.Decisions {
		if d.Permit != nil {
			servers = append(servers, d.Server)
		}
	}
	if all, err := f.config.gate.Judge(ctx, call, servers); err == nil {
		step.Decisions = slices.DeleteFunc(all.Decisions, func(d gate.Decision) bool { return d.Verdict != gate.Ask })
	}
	return step
}

func (c *consent) remember(step approval.Step) {
	if !slices.ContainsFunc(c.steps[1:], step.Within) {
		c.steps = append(c.steps, step)
	}
}

// replyTo gets the answer about a step, asking at most once. If it is Accepted, the step has its grants.
func (f *fanOut) replyTo(ctx context.Context, step approval.Step, route gate.Route) (approval.Reply, error) {
	c := &f.consent
	if reply, asked := c.replies[step.Digest()]; asked && reply != approval.Accepted {
		return reply, nil
	}
	question := f.question([]approval.Step{step})
	if f.ruling != nil {
		question = f.question([]approval.Step{c.steps[0], step})
	}
	switch {
	case c.refused:
		return approval.Refused, nil
	case route == gate.RouteTerminal:
		return approval.TerminalOnly, nil
	case route == gate.RouteSecondPerson:
		return approval.SecondPerson, nil
	case f.call.Ask == nil || c.ended:
		return approval.CannotAsk, nil
	}
	prompt := question.Prompt()
	if !approval.Fits(prompt) {
		return approval.TooLong, nil
	}

	asked := time.Now()
	reply := f.ask(ctx, prompt)
	c.replies[step.Digest()] = reply
	grants := step.Grants()
	event := &audit.Approval{
		ID: audit.NewID(), Event: string(reply), Servers: slices.SortedFunc(maps.Keys(grants), registry.CompareNames),
		WaitedMS: time.Since(asked).Milliseconds(),
	}
	if reply == approval.Accepted || reply.Final() {
		event.Approver = f.call.Caller
		if err := f.withdrawRequest(); err != nil {
			return "", err
		}
	}
	if err := f.record(audit.Record{Time: time.Now(), Approval: event}); err != nil {
		return "", unrecorded(err)
	}
	if reply == approval.Accepted {
		for _, key := range grants {
			c.grants[key] = grant{event.ID, event.Approver, gate.RouteClient}
		}
	}
	return reply, nil
}

// ask prompts the caller's user, for no longer than leaves time to answer the call.
func (f *fanOut) ask(ctx context.Context, prompt string) approval.Reply {
	ctx, cancel := context.WithTimeout(ctx, f.call.patience(time.Until(f.deadline), f.approvalLifetime()))
	defer cancel()
	defer context.AfterFunc(f.engine.lifetime, cancel)()
	asked := time.Now()
	reply := f.call.Ask(ctx, prompt)
	switch {
	case ctx.Err() != nil:
		f.consent.abandoned.Store(true)
		return approval.Unanswered
	case reply == approval.Declined && time.Since(asked) < quickestDecline:
		return approval.Unseen
	case reply == approval.Accepted:
		if now, _, err := f.engine.config.current(); err != nil || now.gate.Revision() != f.config.gate.Revision() {
			return approval.Outdated
		}
	}
	return reply
}

func (f *fanOut) question(steps []approval.Step) approval.Question {
	arguments := maps.Clone(f.call.Arguments)
	delete(arguments, "json") // which only shapes the result
	return approval.Question{Caller: f.call.Caller, Subject: f.engine.subject(), Tool: f.call.Tool, Arguments: arguments, Steps: steps, Done: f.consent.done}
}

func (f *fanOut) approvalLifetime() time.Duration {
	return time.Duration(f.config.registry.Limits.ApprovalSeconds) * time.Second
}

// withheld is the answer of a server that has no permit, or of a dry run.
func (f *fanOut) withheld(decision gate.Decision) result.Answer {
	c := &f.consent
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.Contains(c.done, decision.Server.Name) {
		return withoutOutput(decision.Server, result.Skipped, result.Reason{
			Rule: "already-run", Message: "this call ran here before it stopped for approval elsewhere, so it was not run again",
		})
	}
	answer := notRun(decision, f.request.DryRun)
	switch reply := c.stopped[decision.Server.Name]; {
	case reply.Final():
		answer.Status, answer.Reasons = result.Denied, append(answer.Reasons, reply.Reason("", ""))
	case reply == approval.Outdated:
		answer.Reasons = append(answer.Reasons, reply.Reason("", ""))
	case f.call.isPreview:
	case reply == "" && decision.Verdict == gate.Ask && f.request.DryRun:
		answer.Note("dry-run", "this call would need a person's approval; nothing ran")
	case reply == "" && decision.Verdict == gate.Ask:
		answer.Note("all-or-none", "nothing ran, and nobody was asked, because another selected server denies this; leave that one out")
	case reply != "" && c.ended:
		id, err := f.fileRequest()
		f.pointToOperator(&answer, reply, id, err)
	}
	return answer
}
