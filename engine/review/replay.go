package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"postern/engine/approval"
	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/registry"
	"postern/engine/result"
	"postern/engine/shell"
)

// What stands in for a verdict that the policy cannot give.
const (
	unknownServer = "unknown-server"
	invalid       = "invalid"
)

// Replayer judges recorded calls again. It dials and records nothing.
type Replayer struct {
	Registry *registry.Registry
	Gate     *gate.Gate
}

// Difference is a recorded decision that would now come out otherwise.
type Difference struct {
	Seq     int64     `json:"seq"`
	Time    time.Time `json:"time"`
	Call    string    `json:"call"`
	Caller  string    `json:"caller"`
	Tool    string    `json:"tool"`
	Command string    `json:"command"`
	Changes []Change  `json:"changes"`
	Inexact bool      `json:"inexact"` // the record is not quite what was judged then
}

// Change is the difference for one server.
type Change struct {
	Server string   `json:"server"`
	Was    string   `json:"was"`
	Now    string   `json:"now"`
	Rules  []string `json:"rules"` // that object now or, if none does, that did
}

// Replayed counts decisions.
type Replayed struct{ Judged, Changed, Inexact int }

// Replay reports each decision that the filter selects and whose verdict would change.
func (p Replayer) Replay(ctx context.Context, store *audit.Store, filter audit.Filter, report func(Difference) error) (count Replayed, _ error) {
	filter.Kind = audit.KindDecision
	judge := func(r audit.Record) *Difference {
		d := r.Decision
		if d == nil || d.Again || d.Error != "" || len(d.Verdicts) == 0 || ctx.Err() != nil {
			return nil
		}
		return &Difference{r.Seq, r.Time, r.Call, r.Caller, r.Tool, d.Judged.Command, p.changes(ctx, &r), r.Redacted || d.Abridged}
	}
	for judged, err := range audit.Convert(ctx, store, filter, 0, false, judge) {
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return count, err
		}
		if judged == nil {
			continue
		}
		if count.Judged++; judged.Inexact {
			count.Inexact++
		}
		if len(judged.Changes) > 0 {
			count.Changed++
			if err := report(*judged); err != nil {
				return count, err
			}
		}
	}
	return count, nil
}

func (p Replayer) changes(ctx context.Context, r *audit.Record) (changes []Change) {
	note := func(v audit.Verdict, now string, rules []string) {
		if v.Approver != "" {
			v.Verdict = gate.Ask // what the policy said before a person did
		}
		if len(rules) == 0 {
			rules = v.Rules
		}
		if now != v.Verdict {
			changes = append(changes, Change{v.Server, v.Verdict, now, append([]string{}, distinct(rules)...)})
		}
	}
	var servers []*registry.Server
	var recorded []audit.Verdict
	locked := map[*registry.Server]bool{}
	for _, v := range r.Decision.Verdicts {
		found, err := p.Registry.Select(v.Server, nil)
		if err != nil {
			if v.Verdict != gate.Deny {
				note(v, unknownServer, nil)
			}
			continue
		}
		servers, recorded = append(servers, found[0]), append(recorded, v)
		locked[found[0]] = slices.Contains(v.Rules, gate.RuleLocked)
	}
	if len(servers) == 0 {
		return changes
	}

	call := callOf(r)
	// A lock is no part of the policy, so those that applied then apply now.
	call.Locks = func() ([]gate.Lock, error) {
		return []gate.Lock{{Covers: func(server *registry.Server) bool { return locked[server] }}}, nil
	}
	ruling, err := p.Gate.Judge(ctx, call, servers)
	for i, v := range recorded {
		if err != nil {
			note(v, invalid, []string{result.Shorten(err.Error())})
			continue
		}
		note(v, ruling.Decisions[i].Verdict, ruling.Decisions[i].Rules())
	}
	return changes
}

func callOf(r *audit.Record) gate.Call {
	j := r.Decision.Judged
	call := gate.Call{Tool: j.Tool, Caller: r.Caller, User: j.User, Step: r.Decision.Step, Time: r.Time, Command: gate.Command{
		Script: j.Command, Stdin: j.Stdin, Env: j.Env, Cwd: j.Cwd, Container: j.Container, Sudo: j.Sudo, PTY: j.PTY, Detach: j.Detach,
	}}
	if len(j.Words) > 0 {
		call.Typed = &gate.Typed{Words: j.Words, StandsFor: j.Command, Contained: true}
		for _, a := range j.Actions {
			call.Typed.Actions = append(call.Typed.Actions, shell.Action{
				Kind: a.Kind, Command: -1, Path: a.Path, PathKnown: a.PathKnown, Recursive: a.Recursive, Host: a.Host, Detail: a.Detail,
			})
		}
	}
	return call
}

// Line shows the difference as a line of the trail is shown.
func (d Difference) Line() string {
	what := approval.Visible(grouped(d.Changes, func(c Change) (string, string) { return c.Server, c.Was + " -> " + c.Now + listed(c.Rules) }))
	if d.Inexact {
		what += " [inexact]"
	}
	return describe(audit.Record{Seq: d.Seq, Time: d.Time, Call: d.Call, Caller: d.Caller, Tool: d.Tool, Summary: fmt.Sprintf("%.200s", d.Command)}, what)
}
