package gate

import (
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

// planQuestion is the input of a plan. Its key leaves out the places in the script, which only refusals use.
type planQuestion struct {
	mode, dialect                       string
	typed, sudo, container, pty, detach bool
	needs                               []shell.Need
}

func (q planQuestion) key() []byte {
	key := append(make([]byte, 0, 64), boolByte(q.typed), boolByte(q.sudo), boolByte(q.container), boolByte(q.pty), boolByte(q.detach))
	key = appendText(appendText(key, q.mode), q.dialect)
	for _, need := range q.needs {
		key = appendText(appendText(key, string(need.Kind)), need.By)
	}
	return key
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
		needs: p.reading.Needs,
	}
	key := question.key()
	if plan, known := h.gate.plans.get(key); known {
		return plan, nil
	}
	answer, err := h.ask(h.gate.rules.confinement, question.input())
	if err != nil {
		return confinementPlan{}, err
	}
	plan, err := readPlan(answer)
	if err == nil && len(plan.reasons) == 0 {
		h.gate.plans.keep(key, plan)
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

func (q planQuestion) input() *ast.Term {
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
		list("needs", q.needs, func(need shell.Need) *ast.Term {
			return object(text("kind", string(need.Kind)), text("by", need.By), spanField(need.Span))
		}),
	)
}
