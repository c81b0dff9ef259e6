package engine

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/redact"
	"postern/engine/registry"
	"postern/engine/result"
)

const (
	// A longer text is abridged, so that a few calls cannot push the rest of the trail out.
	longestRecorded = 1 << 20
	// longestUnjudged is for input that the policy would not take, often because of its size.
	longestUnjudged = 64 << 10
	abridgedLetters = 4 << 10
	summaryLetters  = 100
	// outcomeWait is how long a result waits for a database that is away. The record follows when that is back.
	outcomeWait = 2 * time.Second
)

func (e *Engine) auditStore() (store *audit.Store, err error) {
	e.trailMu.Lock()
	defer e.trailMu.Unlock()
	if e.trail == nil {
		e.trail, err = audit.Open(e.options.StateDir, e.options.Store)
	}
	return e.trail, err
}

// record is the one way by which a call's records reach the trail.
func (f *fanOut) record(record audit.Record) error {
	store, err := f.engine.auditStore()
	if err != nil {
		return err
	}
	record.Call, record.Caller, record.Tool, record.Summary = f.id, f.call.Caller, f.call.Tool, f.summary()
	if record.Subject = f.engine.subject(); f.call.recorded != nil {
		f.call.recorded.Store(true)
	}
	if record.Outcomes != nil {
		return store.Deliver(f.engine.lifetime, record)
	}
	return store.Append(record)
}

func (f *fanOut) summary() string { return opening(f.label(), summaryLetters) }

// opening is the start of a text. It is masked before it is cut, since half a secret would not be recognised.
func opening(text string, letters int) string {
	if len(text) <= letters {
		return text
	}
	text = redact.String(text[:min(len(text), longestUnjudged)])
	if start := fmt.Sprintf("%.*s", letters, text); start != text {
		return start + "…"
	}
	return text
}

// decision describes a call for the trail, with no text longer than limit.
func (f *fanOut) decision(call gate.Call, limit int) *audit.Decision {
	d := &audit.Decision{Step: f.ruling != nil, DryRun: f.request.DryRun}
	if f.config != nil {
		d.Revision = f.config.gate.Revision()
	}
	abridge := func(text string) string {
		if len(text) <= limit {
			return text
		}
		d.Abridged = true
		return fmt.Sprintf("%s [%d bytes in all, sha256 %x]", opening(text, abridgedLetters), len(text), sha256.Sum256([]byte(text)))
	}
	abridgeList := func(items []string) []string {
		if joined := strings.Join(items, " "); len(joined) > limit {
			return []string{abridge(joined)}
		}
		return items
	}
	arguments := maps.Clone(f.call.Arguments)
	for name, value := range arguments {
		switch value := value.(type) {
		case string:
			arguments[name] = abridge(value)
		case []string:
			arguments[name] = abridgeList(value)
		}
	}
	d.Arguments = result.Encode(arguments)

	c := call.Command
	d.Judged = audit.Judged{Tool: call.Tool, User: call.User, Cwd: abridge(c.Cwd), Container: abridge(c.Container), Sudo: c.Sudo, PTY: c.PTY, Detach: c.Detach}
	if call.Typed != nil {
		d.Judged.Command, d.Judged.Words = abridge(call.Typed.StandsFor), abridgeList(call.Typed.Words)
		for _, a := range call.Typed.Actions {
			d.Judged.Actions = append(d.Judged.Actions, audit.Action{
				Kind: a.Kind, Path: a.Path, PathKnown: a.PathKnown, Recursive: a.Recursive, Host: a.Host, Detail: a.Detail,
			})
		}
	} else {
		d.Judged.Command, d.Judged.Stdin, d.Judged.Env = abridge(c.Script), abridge(c.Stdin), abridgeList(c.Env)
	}
	return d
}

// recordFault stores that a call could not be judged. Nothing runs, so the fault matters more than its record.
func (f *fanOut) recordFault(call gate.Call, fault error) {
	d := f.decision(call, longestUnjudged)
	d.Error = result.Shorten(fault.Error())
	if err := f.record(audit.Record{Time: call.Time, Decision: d}); err != nil {
		f.engine.options.Log.Error("a refused call was not recorded", "call", f.id, "error", err)
	}
}

// recordRuling waits for the disk if a change is about to run, or an approval has been used. For a plain command it
// leaves that wait to f.synced, so that the disk and the hosts get ready at the same time.
func (f *fanOut) recordRuling(call gate.Call, ruling *gate.Ruling, granted map[string]grant, again bool) error {
	d := f.decision(call, longestRecorded)
	d.Again = again
	for _, decision := range ruling.Decisions {
		verdict := audit.Verdict{
			Server: decision.Server.Name, Verdict: decision.Verdict, Effect: decision.Effect, Rules: decision.Rules(),
		}
		if g := granted[verdict.Server]; verdict.Verdict == gate.Allow {
			verdict.Approval, verdict.Approver = g.id, g.approver
		}
		d.Verdicts = append(d.Verdicts, verdict)
	}
	for _, hint := range ruling.Hints {
		d.Hints = append(d.Hints, audit.Hint{Rule: hint.Rule, Tool: hint.Tool})
	}
	if err := f.record(audit.Record{Time: call.Time, Decision: d}); err != nil {
		return unrecorded(err)
	}
	switch changes := permitsChange(ruling) && !d.DryRun; {
	case len(granted) > 0 || changes && f.request.Perform != nil:
		return f.engine.syncTrail()
	case changes:
		f.synced = sync.OnceValue(f.engine.syncTrail)
		go f.synced() //nolint:errcheck // whoever waits for it gets the error
	}
	return nil
}

func (e *Engine) syncTrail() error {
	store, err := e.auditStore()
	if err == nil {
		err = store.Sync()
	}
	if err != nil {
		return unrecorded(err)
	}
	return nil
}

func unrecorded(err error) error {
	return fmt.Errorf("nothing ran, because the call could not be recorded: %w", err)
}

// recordOutcomes stores how a call ended. Only a replica holds up the result for that, since the others outlive it,
// and its end must take no record of what a caller was told.
func (f *fanOut) recordOutcomes(answers []result.Answer) {
	record := audit.Record{Time: time.Now()}
	for _, a := range answers {
		record.Outcomes = append(record.Outcomes, audit.Outcome{
			Server: a.Servers[0], Status: string(a.Status), ExitCode: a.ExitCode, Signal: a.Signal,
			DurationMS: a.Duration.Milliseconds(), Rules: rules(a.Reasons),
		})
	}
	isReplica, recorded := f.engine.options.Store != "", make(chan struct{})
	f.engine.background.Go(func() {
		if !isReplica {
			// The reply goes first, and so does the decision of a call that follows at once.
			time.Sleep(time.Millisecond)
		}
		defer f.engine.outputs.Prune(f.config.registry.Limits.StoredBytes)
		err := f.record(record)
		if close(recorded); err != nil {
			f.engine.options.Log.Error("the outcome of a call was not recorded", "call", f.id, "error", err)
		} else if err := f.engine.pruneTrail(f.config.registry.Limits); err != nil {
			f.engine.options.Log.Error("the audit trail was not pruned", "error", err)
		}
	})
	if isReplica {
		select {
		case <-recorded:
		case <-time.After(outcomeWait):
		}
	}
}

func (e *Engine) pruneTrail(limits registry.Limits) error {
	store, err := e.auditStore()
	if err != nil {
		return err
	}
	return store.Prune(time.Now(), audit.Retention{Age: time.Duration(limits.AuditDays) * 24 * time.Hour, Bytes: limits.AuditBytes})
}

func rules(reasons []result.Reason) (names []string) {
	for _, reason := range reasons {
		names = append(names, reason.Rule)
	}
	return names
}
