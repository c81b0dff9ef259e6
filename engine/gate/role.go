package gate

import (
	"slices"
	"strings"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/identity"
	"postern/engine/registry"
	"postern/engine/shell"
)

// This file adds the objections that only a gateway's caller meets.

// RuleStepUp is the rule by which an old or weak sign-in denies.
const RuleStepUp = "step-up"

// visible is the registry as the caller knows it.
func (h *hearing) visible() *registry.Registry {
	if h.access == nil {
		return h.gate.registry
	}
	return h.access.Registry
}

// callerObjections is what the caller's roles, and the other callers' privacy, have against a use on one server.
func (h *hearing) callerObjections(p party, u use) (objections, error) {
	if h.access == nil || h.access.unlimited {
		return objections{}, nil
	}
	roles, err := h.roleObjections(p, u)
	if err != nil {
		return objections{}, err
	}
	files, err := h.jobFileObjections(p.reading)
	return roles.plus(files), err
}

// roleQuestion is all that Rego is told when it weighs a call against roles. The input is made from it alone, so an
// answer cannot be kept under less than it depends on.
type roleQuestion struct {
	tool, effect string
	step         bool
	roles        []*registry.Role // the caller's that cover the server
}

func (q roleQuestion) key() []byte {
	key := appendText(appendText(append(make([]byte, 0, 64), boolByte(q.step)), q.tool), q.effect)
	for _, role := range q.roles {
		key = appendText(key, role.Name)
	}
	return key
}

func (h *hearing) roleObjections(p party, u use) (objections, error) {
	q := roleQuestion{u.tool, p.reading.effect, h.call.Step, h.access.rolesOn(p.server)}
	key := q.key()
	if raised, known := h.access.answers.get(key); known {
		return raised, nil
	}
	raised, err := h.objections(h.access.rules.roles, object(text("tool", q.tool), text("effect", q.effect), flag("step", q.step), rolesField(q.roles)))
	if err == nil {
		h.access.answers.keep(key, raised)
	}
	return raised, err
}

// jobFileObjections is asked once for a reading. Most name only single files far from postern's, and are spared it.
func (h *hearing) jobFileObjections(r *reading) (objections, error) {
	if r.jobFiles == nil {
		var raised objections
		if slices.ContainsFunc(r.Actions, func(action shell.Action) bool {
			return action.Recursive || strings.ContainsAny(action.Path, "*?[") || strings.Contains(action.Path, "postern")
		}) {
			var err error
			if raised, err = h.objections(h.access.rules.jobFiles, r.effectsInput); err != nil {
				return objections{}, err
			}
		}
		r.jobFiles = &raised
	}
	return *r.jobFiles, nil
}

// addStepUp asks for a better sign-in only where that would help. Reads need none, and are spared the question.
func (h *hearing) addStepUp(raised []objections) error {
	if h.access == nil {
		return nil
	}
	type question struct{ tier, effect string }
	answers := map[question]objections{}
	for i, p := range h.parties {
		if p.reading.effect == EffectRead || raised[i].denied {
			continue
		}
		q := question{p.server.Tier, p.reading.effect}
		if _, known := answers[q]; !known {
			answer, err := h.objections(h.access.rules.signIn, object(append(h.gate.signInFields(h.call.User, h.call.Time),
				text("tier", q.tier), text("effect", q.effect), texts("typed", h.asMade().typed))...))
			if err != nil {
				return err
			}
			answers[q] = answer
		}
		raised[i] = answers[q].plus(raised[i])
	}
	return nil
}

// Challenge is the sign-in that rule step-up wants.
func (g *Gate) Challenge() identity.Challenge {
	settings := &g.registry.Gateway
	return identity.Challenge{
		MaxAge: time.Duration(settings.RecentSignInSeconds) * time.Second, ACR: settings.StrongSignIn.ACR, AMR: settings.StrongSignIn.AMR,
	}
}

func (g *Gate) signInFields(user *identity.User, now time.Time) []field {
	wanted := g.Challenge()
	return []field{
		userField(user), has("now_ns", ast.InternedTerm(now.UnixNano())),
		has("wanted", object(number("seconds", int(wanted.MaxAge.Seconds())), texts("acr", wanted.ACR), texts("amr", wanted.AMR))),
	}
}

// siteUserField is the caller for the operator's rules. A local one has every field, empty, so that no rule is
// undefined for them by accident.
func (h *hearing) siteUserField() field {
	if h.access == nil {
		return userField(&identity.User{}, texts("roles", nil))
	}
	return userField(h.call.User, texts("roles", h.access.Roles))
}
