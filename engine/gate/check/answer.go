// Package check judges commands for a person or a script, without dialling: one at a time, in batches, and as
// the operator's policy tests.
package check

import (
	"context"
	"slices"
	"time"

	"postern/engine/gate"
	"postern/engine/identity"
	"postern/engine/registry"
)

// Checker judges requests for a selection of servers.
type Checker struct {
	Gate    *gate.Gate
	Servers []*registry.Server
	Caller  string
	User    *identity.User // nil for a local caller
	Time    time.Time      // the zero value is now
}

// Answer is the outcome for the whole selection: its strictest verdict, its worst effect and every reason.
type Answer struct {
	Verdict string        `json:"verdict"`
	Effect  string        `json:"effect"`
	Reasons []gate.Reason `json:"reasons"`
	Hints   []gate.Hint   `json:"hints"`
}

// RuleInvalid is the reason given when a request cannot be judged at all.
const RuleInvalid = "invalid"

// Answer judges a request. One that cannot be judged would not run, so it is answered with a denial.
func (c *Checker) Answer(ctx context.Context, request gate.Request) Answer {
	ruling, err := c.Gate.Judge(ctx, c.call(request), c.Servers)
	if err != nil {
		return invalid(err.Error())
	}
	answer := Answer{gate.Allow, gate.EffectRead, []gate.Reason{}, append([]gate.Hint{}, ruling.Hints...)}
	seen := map[gate.Reason]bool{}
	for _, decision := range ruling.Decisions {
		answer.Verdict = later(answer.Verdict, decision.Verdict, gate.Allow, gate.Ask, gate.Deny)
		answer.Effect = later(answer.Effect, decision.Effect,
			gate.EffectRead, gate.EffectChange, gate.EffectDestructive, gate.EffectWipe)
		for _, reason := range decision.Reasons {
			if !seen[reason] {
				answer.Reasons, seen[reason] = append(answer.Reasons, reason), true
			}
		}
	}
	return answer
}

// Input is what the operator's Rego gets for a request on the first server, as JSON.
func (c *Checker) Input(ctx context.Context, request gate.Request) ([]byte, error) {
	return c.Gate.Input(ctx, c.call(request), c.Servers[0])
}

func (c *Checker) call(request gate.Request) gate.Call {
	call := request.AsCall()
	call.Caller, call.User, call.Time = c.Caller, c.User, c.Time
	if c.Caller == "" && c.User != nil {
		call.Caller = c.User.Caller()
	}
	return call
}

// invalid has the effect of any other text that hides what it runs.
func invalid(message string) Answer {
	return Answer{gate.Deny, gate.EffectDestructive, []gate.Reason{{Rule: RuleInvalid, Message: message, Command: -1}}, []gate.Hint{}}
}

func later(a, b string, order ...string) string {
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}
