package engine

import (
	"context"
	"fmt"
	"time"

	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/result"
)

func (e *Engine) auditStore() (store *audit.Store, err error) {
	e.trailMu.Lock()
	defer e.trailMu.Unlock()
	if e.trail == nil {
		e.trail, err = audit.Open(e.options.StateDir)
	}
	return e.trail, err
}

func (e *Engine) record(record audit.Record, durable bool) error {
	store, err := e.auditStore()
	if err != nil {
		return err
	}
	return store.Append(record, durable)
}

// judge asks the policy and records its ruling, or the failure to reach one. It
// waits for the disk if a change is about to run.
func (f *fanOut) judge(ctx context.Context, call gate.Call, servers []*registry.Server) (*gate.Ruling, error) {
	ruling, judgeErr := f.config.gate.Judge(ctx, call, servers)
	decision := &audit.Decision{Caller: call.Caller, Tool: f.call.Tool, Arguments: f.call.Arguments, Revision: f.config.gate.Revision()}
	if call.Typed != nil {
		decision.StandsFor = call.Typed.StandsFor
	}
	changes := false
	if judgeErr != nil {
		// Input that was refused for its size must not fill the store either.
		if decision.Error = result.Shorten(judgeErr.Error()); len(decision.Arguments) > largestRefusedArguments {
			decision.Arguments = fmt.Appendf(nil, `{"omitted_bytes":%d}`, len(decision.Arguments))
		}
	} else {
		for _, d := range ruling.Decisions {
			changes = changes || d.Permit != nil && d.Effect != gate.EffectRead
			decision.Verdicts = append(decision.Verdicts, audit.Verdict{
				Server: d.Server.Name, Verdict: d.Verdict, Effect: d.Effect, Rules: rules(reasons(d.Reasons)),
			})
		}
		for _, hint := range ruling.Hints {
			decision.Hints = append(decision.Hints, hint.Rule)
		}
	}
	err := f.engine.record(audit.Record{Time: call.Time, Call: f.id, Decision: decision}, changes && !f.request.DryRun)
	if err != nil && judgeErr == nil {
		return nil, fmt.Errorf("nothing ran, because the call could not be recorded: %w", err)
	}
	return ruling, judgeErr
}

const largestRefusedArguments = 64 << 10

// recordOutcomes stores how a call ended, without holding up its result.
func (e *Engine) recordOutcomes(id string, answers []result.Answer) {
	record := audit.Record{Time: time.Now(), Call: id}
	for _, a := range answers {
		record.Outcomes = append(record.Outcomes, audit.Outcome{
			Server: a.Servers[0], Status: string(a.Status), ExitCode: a.ExitCode, Signal: a.Signal,
			DurationMS: a.Duration.Milliseconds(), Rules: rules(a.Reasons),
		})
	}
	e.background.Go(func() {
		if err := e.record(record, false); err != nil {
			e.options.Log.Error("the outcome of a call was not recorded", "call", id, "error", err)
		}
	})
}

func rules(reasons []result.Reason) (names []string) {
	for _, reason := range reasons {
		names = append(names, reason.Rule)
	}
	return names
}
