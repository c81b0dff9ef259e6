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

// planQuestion is all that a plan depends on, within one hearing.
type planQuestion struct {
	reading     *reading
	mode, shell string
	typed       bool
	command     *Command
}

// planConfinement asks how a read is to be confined.
func (h *hearing) planConfinement(p party, u use) (confinementPlan, error) {
	if p.reading.effect != EffectRead {
		return confinementPlan{}, nil
	}
	question := planQuestion{p.reading, p.server.Confine, p.server.Shell, u.typed != nil, u.command}
	if plan, ok := h.plans[question]; ok {
		return plan, nil
	}
	answer, err := h.ask(h.gate.rules.confinement, question.input())
	if err != nil {
		return confinementPlan{}, err
	}
	raised, err := readObjections(answer, "")
	if err != nil {
		return confinementPlan{}, err
	}
	run, hasRun := oneOf(answer.Get(key("run")), "unconfined", "confined", "only confined")
	obstacle, hasObstacle := member[ast.String](answer, "obstacle")
	if !hasRun || !hasObstacle {
		return confinementPlan{}, misshapen("a plan for confinement", answer)
	}
	plan := confinementPlan{Confinement{Wanted: run != "unconfined", Required: run == "only confined", Obstacle: string(obstacle)}, raised}
	if h.plans == nil {
		h.plans = map[planQuestion]confinementPlan{}
	}
	h.plans[question] = plan
	return plan, nil
}

func (q planQuestion) input() *ast.Term {
	var arguments []string
	for _, argument := range []struct {
		name  string
		given bool
	}{{"sudo", q.command.Sudo}, {"container", q.command.Container != ""}, {"pty", q.command.PTY}, {"detach", q.command.Detach}} {
		if argument.given {
			arguments = append(arguments, argument.name)
		}
	}
	return object(
		text("confine", q.mode), text("dialect", q.shell), flag("typed", q.typed), texts("arguments", arguments),
		list("needs", q.reading.Needs, func(need shell.Need) *ast.Term {
			return object(text("kind", string(need.Kind)), text("by", need.By), spanField(need.Span))
		}),
	)
}
