package gate

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/registry"
)

// The verdicts.
const (
	Allow = "allow"
	Ask   = "ask"
	Deny  = "deny"
)

// The effects, mildest first.
const (
	EffectRead        = "read"
	EffectChange      = "change"
	EffectDestructive = "destructive"
	EffectWipe        = "wipe"
)

// Ruling is the policy's answer to a call.
type Ruling struct {
	Decisions []Decision // one for each server, in the order given
	Hints     []Hint
	Batch     int   // servers at a time; 0 is all at once
	Route     Route // where a person may approve what asks
}

// Decision is the answer for one server. If any server refuses a changing command, no decision has a Permit,
// though the others keep the verdict "allow".
type Decision struct {
	Server          *registry.Server
	Verdict, Effect string
	Reasons         []Reason
	Permit          *Permit
}

// Rules names the rule of each reason.
func (d Decision) Rules() (names []string) {
	for _, reason := range d.Reasons {
		names = append(names, reason.Rule)
	}
	return names
}

// Judge decides a call for each server, without touching the network. An error is bad input or a fault in the
// policy, and then nothing may run.
func (g *Gate) Judge(ctx context.Context, call Call, servers []*registry.Server) (*Ruling, error) {
	h, err := g.hear(ctx, call, servers)
	if err != nil {
		return nil, err
	}
	defer h.close()

	raised, err := h.gather(h.asMade())
	if err == nil {
		err = h.addLocks(raised)
	}
	if err == nil {
		err = h.addStepUp(raised)
	}
	if err != nil {
		return nil, err
	}
	ruling, withheld, err := h.rule(raised)
	if err != nil {
		return nil, err
	}
	for i := range ruling.Decisions {
		if decision := &ruling.Decisions[i]; decision.Verdict == Allow && !withheld {
			reading := h.parties[i].reading
			plan, err := h.planConfinement(h.parties[i], h.asMade())
			if err != nil {
				return nil, err
			}
			decision.Permit = &Permit{
				gate: g, registry: h.visible(), server: decision.Server, command: h.call.Command, typed: h.asMade().typed,
				effect: reading.effect, private: reading.private, trails: reading.Trails, waits: reading.Waits, simple: reading.simple,
				confinement: plan.Confinement,
			}
		}
	}
	if ruling.Hints, err = h.suggest(ruling); err != nil {
		return nil, err
	}
	return ruling, nil
}

// hearing is one call while it is being judged.
type hearing struct {
	session
	gate    *Gate
	call    Call
	access  *Access // nil for a local caller
	judged  Command
	parties []party

	actions, commands int // given to Rego so far
}

// party is one server in a hearing.
type party struct {
	server  *registry.Server
	host    *host
	reading *reading
}

// use is a tool with its arguments. A hint's suggestion is judged as another use of the same facts.
type use struct {
	tool    string
	typed   []string
	command *Command
}

func (h *hearing) asMade() use {
	if h.call.Typed == nil {
		return use{h.call.Tool, nil, &h.judged}
	}
	return use{h.call.Tool, h.call.Typed.Words, &h.judged}
}

// hear checks a call and reads its script once for each distinct setting. The caller closes the hearing.
func (g *Gate) hear(ctx context.Context, call Call, servers []*registry.Server) (*hearing, error) {
	if err := call.validate(); err != nil {
		return nil, err
	}
	if len(servers) == 0 {
		return nil, errors.New("no server is selected; name one")
	}
	if call.Time.IsZero() {
		call.Time = time.Now()
	}
	call.Command.Env = slices.Clone(call.Command.Env)

	var access *Access
	if call.User != nil {
		var err error
		if access, err = g.Access(ctx, call.User); err != nil {
			return nil, err
		}
	}
	h := &hearing{session: newSession(ctx), gate: g, call: call, access: access, judged: call.Judged(), parties: make([]party, len(servers))}
	if err := h.seat(servers); err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

func (h *hearing) seat(servers []*registry.Server) error {
	readings := map[setting]*reading{}
	var last *reading
	for i, server := range servers {
		host, err := h.gate.host(server)
		if err != nil {
			return err
		}
		setting := h.call.Command.settingOn(server)
		if readings[setting] == nil {
			if last, err = h.read(setting, last); err != nil {
				return err
			}
			readings[setting] = last
		}
		if host.policy.hasEntries || h.gate.site != nil {
			if err := h.describeCommands(readings[setting]); err != nil {
				return err
			}
		}
		h.parties[i] = party{server, host, readings[setting]}
	}
	return nil
}

// gather collects each server's objections to a use.
func (h *hearing) gather(u use) ([]objections, error) {
	raised := make([]objections, len(h.parties))
	shared := map[sharedQuestion]objections{}
	for i, p := range h.parties {
		var err error
		if raised[i], err = h.objectionsOf(p, u, shared); err != nil {
			return nil, err
		}
		plan, err := h.planConfinement(p, u)
		if err != nil {
			return nil, err
		}
		own, err := h.callerObjections(p, u)
		if err != nil {
			return nil, err
		}
		raised[i] = own.plus(raised[i].plus(plan.objections))
	}
	return raised, nil
}

// rule has Rego turn objections into verdicts.
func (h *hearing) rule(raised []objections) (ruling *Ruling, withheld bool, err error) {
	ruling = &Ruling{Decisions: make([]Decision, len(h.parties))}
	tallies := make([]*ast.Term, len(h.parties))
	for i, p := range h.parties {
		ruling.Decisions[i] = Decision{Server: p.server, Effect: p.reading.effect, Reasons: slices.Clip(raised[i].reasons)}
		tallies[i] = object(
			text("tier", p.server.Tier), text("effect", p.reading.effect), flag("denied", raised[i].denied), flag("asked", raised[i].asked),
			text("approval", string(h.call.Approved[p.server.Name])),
		)
	}
	input := object(
		has("servers", ast.ArrayTerm(tallies...)), number("batch", h.call.Batch), texts("approve_at_terminal", h.gate.registry.ApproveAtTerminal),
		flag("second_person", h.access != nil && h.gate.registry.Gateway.SecondPerson),
	)
	answer, err := h.recall(h.gate.rules.ruling, input)
	if err != nil {
		return nil, false, err
	}
	withheld, ok := ruling.read(answer)
	if !ok {
		return nil, false, misshapen("a verdict for each server", answer)
	}
	ruling.Route, err = h.route(ruling, input)
	return ruling, withheld, err
}

func (r *Ruling) read(answer *ast.Term) (withheld, ok bool) {
	verdicts, hasVerdicts := member[*ast.Array](answer, "verdicts")
	held, hasHeld := member[ast.Boolean](answer, "withheld")
	batch, hasBatch := integer(answer.Get(key("batch")))
	if !hasVerdicts || !hasHeld || !hasBatch || verdicts.Len() != len(r.Decisions) {
		return false, false
	}
	r.Batch = batch
	for i := range r.Decisions {
		if r.Decisions[i].Verdict, ok = oneOf(verdicts.Elem(i), Allow, Ask, Deny); !ok {
			return false, false
		}
	}
	return bool(held), true
}

// sharedQuestion is all that a host policy's objections to a use depend on.
type sharedQuestion struct {
	reading *reading
	policy  *hostPolicy
}

func (h *hearing) objectionsOf(p party, u use, shared map[sharedQuestion]objections) (objections, error) {
	question := sharedQuestion{p.reading, p.host.policy}
	own, ok := shared[question]
	if !ok {
		ask := h.ask
		if p.reading.effect == EffectRead && !p.reading.exposes && !p.host.policy.hasEntries {
			ask = h.recall // the input holds none of the script's text
		}
		answer, err := ask(h.gate.rules.host, h.hostInput(p, u))
		if err == nil {
			own, err = readObjections(answer, "")
		}
		if err != nil {
			return objections{}, err
		}
		shared[question] = own
	}
	address, err := p.host.address()
	if err != nil || h.gate.site == nil {
		return address.plus(own), err
	}
	site, err := h.gate.site.objections(h.session, h.siteInput(p, u))
	return address.plus(own).plus(site), err
}

func (h *hearing) hostInput(p party, u use) *ast.Term {
	fields := []field{text("tool", u.tool), p.host.policy.input, p.reading.changes, p.reading.secrets}
	if p.host.policy.hasEntries {
		fields = append(fields, callField(u.command, p.reading, u.typed), p.reading.shell)
	}
	if u.connects() {
		fields = append(fields, u.endpointField())
	}
	return object(fields...)
}

func (h *hearing) siteInput(p party, u use) *ast.Term {
	return object(
		serverField(p.server), text("tool", u.tool), text("caller", h.call.Caller), h.siteUserField(), timeField(h.call.Time),
		callField(u.command, p.reading, u.typed), p.reading.shell,
		text("effect", p.reading.effect), p.reading.changes,
	)
}
