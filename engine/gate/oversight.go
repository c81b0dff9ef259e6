package gate

import (
	"context"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/registry"
)

// This file gives Rego what people have said: approvals and locks.

// Route is where a person approves a call.
type Route string

// The routes.
const (
	RouteNone         Route = "none" // nothing asks, or approval would let nothing run
	RouteClient       Route = "client"
	RouteTerminal     Route = "terminal"
	RouteSecondPerson Route = "second-person" // on a gateway's page, or at a terminal
)

// RuleLocked is the rule by which a lock denies.
const RuleLocked = "locked"

// Lock is an operator's stop on changes.
type Lock struct {
	Reason string
	Until  time.Time // zero: until it is lifted
	Covers func(*registry.Server) bool
}

// route asks where the call may be approved. Input is that of the ruling.
func (h *hearing) route(ruling *Ruling, input *ast.Term) (Route, error) {
	if !slices.ContainsFunc(ruling.Decisions, func(d Decision) bool { return d.Verdict == Ask }) {
		return RouteNone, nil
	}
	answer, err := h.ask(h.gate.rules.route, input)
	if err != nil {
		return RouteNone, err
	}
	route, ok := oneOf(answer, string(RouteNone), string(RouteClient), string(RouteTerminal), string(RouteSecondPerson))
	if !ok {
		return RouteNone, misshapen("a route for approval", answer)
	}
	return Route(route), nil
}

// addLocks puts the objections of locks before the others. Locks have none to reads, which are spared the look-up.
func (h *hearing) addLocks(raised []objections) error {
	if h.call.Locks == nil || !slices.ContainsFunc(h.parties, func(p party) bool { return p.reading.effect != EffectRead }) {
		return nil
	}
	locks, err := h.call.Locks()
	if err != nil {
		return err
	}
	for i, p := range h.parties {
		locked, err := h.gate.judgeLocks(h.session, locks, p.server, p.reading.effect, h.asMade().typed)
		if err != nil {
			return err
		}
		raised[i] = locked.plus(raised[i])
	}
	return nil
}

func (g *Gate) judgeLocks(s session, locks []Lock, server *registry.Server, effect string, typed []string) (objections, error) {
	locks = slices.DeleteFunc(slices.Clone(locks), func(lock Lock) bool { return !lock.Covers(server) })
	if len(locks) == 0 {
		return objections{}, nil
	}
	return s.objections(g.rules.lock, object(text("effect", effect), texts("typed", typed), list("locks", locks, func(lock Lock) *ast.Term {
		until := ""
		if !lock.Until.IsZero() {
			until = lock.Until.UTC().Format(time.RFC3339)
		}
		return object(text("until", until), text("reason", lock.Reason))
	})))
}

// Holds decides whether the permit still stands under the locks now in force. A refusal is a *Refusal.
func (p *Permit) Holds(ctx context.Context, locks []Lock) error {
	s := newSession(ctx)
	defer s.close()
	return refusal(p.gate.judgeLocks(s, locks, p.server, p.effect, p.typed))
}
