package gate

import (
	"sync"
	"sync/atomic"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/shell"
)

// Confinement is the policy's plan for a read: see policy/confinement.rego.
type Confinement struct {
	Wanted   bool   // it runs confined if the host can do that
	Required bool   // and otherwise not at all
	Obstacle string // why it is not wanted; empty for a typed tool, or if confinement is off
}

type confinementPlan struct {
	Confinement
	objections // of a server that requires what the read cannot have
}

// planQuestion is the input of a plan, less the places in the script, which only refusals use.
type planQuestion struct {
	mode, dialect                       string
	typed, sudo, container, pty, detach bool
	needs                               [shell.MaxNeeds]shell.Need
}

// planCache keeps the plans that refuse nothing, as most reads ask one of a few questions.
type planCache struct {
	plans sync.Map
	count atomic.Int64
}

const maxCachedPlans = 10_000

// planConfinement asks how a read is to be confined.
func (h *hearing) planConfinement(p party, u use) (confinementPlan, error) {
	if p.reading.effect != EffectRead {
		return confinementPlan{}, nil
	}
	question := planQuestion{
		mode: p.server.Confine, dialect: p.server.Shell, typed: u.typed != nil,
		sudo: u.command.Sudo, container: u.command.Container != "", pty: u.command.PTY, detach: u.command.Detach,
	}
	for i, need := range p.reading.Needs {
		question.needs[i] = shell.Need{Kind: need.Kind, By: need.By}
	}
	cache := &h.gate.plans
	if plan, ok := cache.plans.Load(question); ok {
		return plan.(confinementPlan), nil
	}
	answer, err := h.ask(h.gate.rules.confinement, question.input(p.reading.Needs))
	if err != nil {
		return confinementPlan{}, err
	}
	plan, err := readPlan(answer)
	if err == nil && len(plan.reasons) == 0 && cache.count.Add(1) <= maxCachedPlans {
		cache.plans.Store(question, plan)
	}
	return plan, err
}

func readPlan(answer *ast.Term) (confinementPlan, error) {
	run, hasRun := oneOf(answer.Get(key("run")), "unconfined", "confined", "only confined")
	obstacle, hasObstacle := member[ast.String](answer, "obstacle")
	if !hasRun || !hasObstacle {
		return confinementPlan{}, misshapen("a plan for confinement", answer)
	}
	raised, err := readObjections(answer, "")
	return confinementPlan{Confinement{Wanted: run != "unconfined", Required: run == "only confined", Obstacle: string(obstacle)}, raised}, err
}

func (q planQuestion) input(needs []shell.Need) *ast.Term {
	var arguments []string
	for _, argument := range []struct {
		name  string
		given bool
	}{{"sudo", q.sudo}, {"container", q.container}, {"pty", q.pty}, {"detach", q.detach}} {
		if argument.given {
			arguments = append(arguments, argument.name)
		}
	}
	return object(
		text("confine", q.mode), text("dialect", q.dialect), flag("typed", q.typed), texts("arguments", arguments),
		list("needs", needs, func(need shell.Need) *ast.Term {
			return object(text("kind", string(need.Kind)), text("by", need.By), spanField(need.Span))
		}),
	)
}
