package engine

import (
	"context"
	"maps"
	"slices"
	"time"

	"postern/engine/approval"
	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/redact"
	"postern/engine/registry"
	"postern/engine/result"
)

// This file is the route by way of the operator: a call leaves a request in the store, `postern approve` answers
// it, and the repeated call collects the answer.

// collectAnswer looks, once, for a request that an earlier try of this call left.
func (f *fanOut) collectAnswer() error {
	c := &f.consent
	if c.binding != "" {
		return nil
	}
	store, err := f.engine.auditStore()
	if err != nil {
		return unrecorded(err)
	}
	binding := f.question(c.steps).Binding(f.config.gate.Revision())
	request, err := store.Take(binding, time.Now())
	if err != nil {
		return unrecorded(err)
	}
	c.binding, c.grants, c.changed = binding, map[string]grant{}, map[string]bool{}
	c.replies, c.stopped = map[string]approval.Reply{}, map[string]approval.Reply{}
	if request == nil {
		return nil
	}
	c.done, c.refused = request.Done, request.State == audit.Refused
	if request.Review != nil {
		c.diffs = request.Review.Diffs
	}
	if request.AnsweredBy != nil { // a lock takes back what its user has approved
		locks, err := f.engine.storedLocks()
		if err != nil || lockOn(request.AnsweredBy, locks) != nil {
			return err
		}
	}
	if request.State == audit.Approved {
		for _, key := range request.Grants {
			c.grants[key] = grant{request.ID, request.Approver, gate.RouteTerminal}
		}
	}
	return nil
}

func (f *fanOut) withdrawRequest() error {
	store, err := f.engine.auditStore()
	if err == nil {
		err = store.Withdraw(f.consent.binding)
	}
	if err != nil {
		return unrecorded(err)
	}
	return nil
}

// isWaiting reports whether a server stopped for an approval that the operator could still give.
func (c *consent) isWaiting(server string) bool {
	reply, stopped := c.stopped[server]
	return stopped && !reply.Final() && reply != approval.Outdated
}

// leaveRequest ends the call's asking. If servers still wait, it files one request for all, and gives them its id.
func (f *fanOut) leaveRequest(ctx context.Context, answers []result.Answer) {
	c := &f.consent
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = true
	var waiting []int
	for i, answer := range answers {
		untouched := answer.Status == result.Skipped || answer.Status == result.Denied || answer.Status == result.Unreachable
		if server := answer.Servers[0]; c.isWaiting(server) {
			waiting = append(waiting, i)
		} else if untouched {
			delete(c.changed, server)
		}
	}
	if len(waiting) == 0 {
		return
	}
	if f.engine.user != nil && f.request.Preview != nil && c.diffs == nil {
		c.diffs = f.preview(ctx)
	}
	id, err := f.fileRequest()
	for _, i := range waiting {
		f.pointToOperator(&answers[i], c.stopped[answers[i].Servers[0]], id, err)
	}
}

func (f *fanOut) pointToOperator(answer *result.Answer, reply approval.Reply, id string, err error) {
	if err != nil {
		answer.Note("approval-"+string(reply), "nothing ran, and no request could be left for the operator: "+err.Error())
		return
	}
	if earlier := f.consent.nearMiss; earlier != "" {
		answer.Note("approval-differs", "request "+earlier+" was approved, but does not cover this call: an argument differs "+
			"(reason counts too), or the registry or policy has changed since. If it is an argument, repeat the call exactly as it was")
	}
	answer.Approval, answer.Reasons = id, append(answer.Reasons, reply.Reason(id, f.approvalPage(id)))
}

// fileRequest asks for every step that has needed approval so far, since the repeated call comes to each again.
func (f *fanOut) fileRequest() (id string, err error) {
	c := &f.consent
	store, err := f.engine.auditStore()
	if err != nil {
		return "", err
	}
	question := f.question(c.steps)
	done := slices.DeleteFunc(slices.Collect(maps.Keys(c.changed)), c.isWaiting)
	question.Done = slices.SortedFunc(slices.Values(slices.Concat(c.done, done)), registry.CompareNames)
	request := audit.Request{
		ID: audit.NewID(), Binding: c.binding, Call: f.id, Caller: f.call.Caller, Tool: f.call.Tool, Summary: redact.String(f.summary()),
		Servers: slices.DeleteFunc(slices.SortedFunc(maps.Keys(c.stopped), registry.CompareNames), func(s string) bool { return !c.isWaiting(s) }),
		Asked:   time.Now(), Lifetime: f.approvalLifetime(), Prompt: question.Prompt(), Done: question.Done,
	}
	for _, step := range c.steps {
		request.Grants = slices.AppendSeq(request.Grants, maps.Values(step.Grants()))
	}
	if user := f.engine.user; user != nil {
		request.Subject, request.Names, request.Review = user.Subject, user.Names(), f.review(question)
	}
	c.nearMiss, _ = store.ApprovedLike(&request) // it only explains; if the store is at fault, File says so
	id, err = store.File(request)
	// A repeat of a call that is already waiting gets the earlier request's id.
	if tell := f.engine.onRequest.Load(); tell != nil && err == nil && id == request.ID {
		(*tell)(&request)
	}
	return id, err
}

// OnRequest has tell called once for each new request for approval. The call waits for it to return.
func (e *Engine) OnRequest(tell func(*audit.Request)) { e.onRequest.Store(&tell) }
