package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/identity"
	"postern/engine/result"
)

// This file makes an engine into one gateway caller's own.

// ErrSessionEnded is why a user whose token has expired can do nothing.
var ErrSessionEnded = errors.New("the sign-in has expired; sign in again")

// Grants is what a caller is offered.
type Grants = gate.Grants

// For returns a handle through which a gateway's caller uses the engine. It is cheap, needs no closing, and shows only
// what the user's roles grant. The error may wrap ErrLocked or ErrSessionEnded.
func (e *Engine) For(user identity.User) (*Engine, error) {
	if err := user.Check(); err != nil {
		return nil, err
	}
	handle := &Engine{core: e.core, user: &user}
	handle.outputs = e.shared.Of(user.Key(), handle.sees)
	err := handle.checkStanding()
	if errors.Is(err, ErrLocked) {
		handle.RecordRefusal(Call{Tool: "gateway"}, err)
	}
	if err != nil {
		return nil, err
	}
	return handle, nil
}

// sees reports whether the caller's roles still grant all of some servers.
func (e *Engine) sees(servers []string) bool {
	reg, _, err := e.Registry()
	if err == nil {
		_, err = reg.Match(strings.Join(servers, ","), nil)
	}
	return err == nil
}

// User is the gateway caller whose handle this is, or nil.
func (e *Engine) User() *identity.User { return e.user }

// checkStanding is done for every action, since a handle may be kept for as long as a stream is open.
func (e *Engine) checkStanding() error {
	if !e.user.Expires.IsZero() && !time.Now().Before(e.user.Expires) {
		return ErrSessionEnded
	}
	locks, err := e.storedLocks()
	if err != nil {
		return err
	}
	return lockOn(e.user, locks)
}

// configuration is what is in force for this caller, with a notice while the files on disk are broken.
func (e *Engine) configuration() (*config, []string, error) {
	whole, notices, err := e.config.current()
	if e.user == nil {
		return whole, notices, err
	}
	// What is wrong with a file names other callers' servers and the gateway's folders.
	if err != nil {
		e.options.Log.Error("the registry or policy does not load", "error", err)
		return nil, nil, errors.New("the gateway's registry or policy does not load; the operator can see why with `postern vet`")
	}
	if notices != nil {
		notices = []string{"the last good registry and policy stay in force until the operator mends an edit; `postern vet` shows what is wrong"}
	}
	access, err := whole.gate.Access(context.Background(), e.user)
	if err != nil {
		return nil, nil, err
	}
	return &config{registry: access.Registry, gate: whole.gate, grants: access.Grants}, notices, nil
}

// Grants tells what the caller's roles offer. The local caller has every tool, and no page.
func (e *Engine) Grants(context.Context) (Grants, error) {
	if e.user == nil {
		return Grants{Tools: []string{"*"}}, nil
	}
	config, _, err := e.configuration()
	if err != nil {
		return Grants{}, err
	}
	return config.grants, nil
}

// Attend has a tool answer a call. For a gateway's caller it first checks their standing and that the tool is granted,
// and it records the call if that never reaches the policy. After an error, the tool's answer must not be given out.
func (e *Engine) Attend(call Call, tool func(Call) error) error {
	if e.user == nil {
		return tool(call)
	}
	call.Caller, call.recorded = e.user.Caller(), new(atomic.Bool)
	err := e.admit(call.Tool)
	if err == nil {
		err = tool(call)
	}
	if call.recorded.Load() {
		return err
	}
	if failure := e.recordUnjudged(call, err); failure != nil && err == nil {
		return unrecorded(failure)
	}
	return err
}

// runInSession is Run for a gateway's caller.
func (e *Engine) runInSession(ctx context.Context, call Call, request Request) (report *result.Report, err error) {
	if call.recorded == nil {
		err = e.Attend(call, func(call Call) error {
			report, err = e.runInSession(ctx, call, request)
			return err
		})
		return report, err
	}
	config, notices, err := e.configuration()
	if err != nil {
		return nil, err
	}
	if request.Follows == nil && e.seats.workOf(e.user.Subject) >= mostWork {
		return nil, fmt.Errorf("nothing ran, because you have %d commands in progress; wait for some, or stop them with job", mostWork)
	}
	seat, err := e.takeSeat(&config.registry.Gateway, time.Now())
	if err != nil {
		return nil, err
	}
	defer seat.release()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer bind(seat.ctx, cancel)()

	report, err = e.run(ctx, seat, config, notices, call, request)
	if err == nil && call.StepUp != nil && !request.DryRun && wantsStepUp(report.Answers) {
		call.StepUp(config.gate.Challenge())
	}
	return report, err
}

// wantsStepUp holds only if nothing ran, since a client that has signed in again sends the whole call again.
func wantsStepUp(answers []result.Answer) (wanted bool) {
	for _, answer := range answers {
		if answer.Status != result.Denied && answer.Status != result.Skipped && answer.Status != result.NeedsApproval {
			return false
		}
		wanted = wanted || answer.Status == result.Denied && slices.Contains(rules(answer.Reasons), gate.RuleStepUp)
	}
	return wanted
}

// subject is that of a gateway's caller, or "" for the local one.
func (e *Engine) subject() string {
	if e.user == nil {
		return ""
	}
	return e.user.Subject
}

func (e *Engine) admit(tool string) error {
	if err := e.checkStanding(); err != nil {
		return err
	}
	config, _, err := e.configuration()
	switch {
	case err != nil:
		return err
	case len(config.grants.Tools) == 0:
		return fmt.Errorf("refused by rule role: you (%s) hold no role, so nothing is granted; the operator adds one under roles in the registry", e.user.Caller())
	case !config.grants.HasTool(tool):
		return fmt.Errorf("refused by rule role: no role of yours grants %s; the operator sets roles in the registry", tool)
	}
	return nil
}

// RecordRefusal puts a gateway caller's call in the trail that was turned away before any tool saw it.
func (e *Engine) RecordRefusal(call Call, refusal error) {
	if e.user != nil {
		call.Caller, call.Tool = e.user.Caller(), opening(call.Tool, summaryLetters)
		_ = e.recordUnjudged(call, refusal) // it is logged, and nothing ran
	}
}

// recordUnjudged stores a call that the policy did not rule on: it was refused before that, or needed no server.
func (e *Engine) recordUnjudged(call Call, refusal error) error {
	if refusal != nil && e.isNotedEnough(refusal) {
		return nil
	}
	f := e.newFanOut(e.config.last(), call, Request{})
	d := f.decision(gate.Call{Tool: call.Tool, User: e.user}, abridgedLetters)
	if len(d.Arguments) > longestUnjudged { // they may be of any shape, and from someone who holds no role
		d.Arguments, d.Abridged = []byte("{}"), true
	}
	if refusal != nil {
		d.Error = result.Shorten(refusal.Error())
	}
	err := f.record(audit.Record{Time: time.Now(), Decision: d})
	if err != nil {
		e.options.Log.Error("a call was not recorded", "tool", call.Tool, "error", err)
	}
	return err
}

// mostTriesNoted is how many refusals the trail takes in a minute from one user who holds no role.
const mostTriesNoted = 30

// isNotedEnough keeps those who may do nothing from pushing the rest of the trail out. Anyone with an account at the
// provider can be one of them.
func (e *Engine) isNotedEnough(refusal error) bool {
	allowed := int64(1)
	if !errors.Is(refusal, ErrLocked) {
		if config, _, err := e.configuration(); err != nil || len(config.grants.Tools) > 0 {
			return false
		}
		allowed = mostTriesNoted
	}
	tries, known := e.turnedAway.LoadOrStore(e.user.Subject, new(atomic.Int64))
	if !known {
		time.AfterFunc(time.Minute, func() { e.turnedAway.Delete(e.user.Subject) })
	}
	return tries.(*atomic.Int64).Add(1) > allowed
}

// ServedAt says where the gateway listens. Results point there for approvals, unless the registry has gateway.url.
func (e *Engine) ServedAt(url string) {
	e.servedAt.Store(&url)
	e.config.rememberFaults()
}
