package gate

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/shell"
)

// reading is what a script does in one setting, whichever server that is on.
type reading struct {
	analysed
	setting          setting
	effect           string
	effectsInput     *ast.Term
	actions          field
	changes, secrets field
	shell            field // built on first use

	// These describe the text that runs, which for a typed call is not the text that is judged.
	private bool
	simple  []string
}

func (h *hearing) read(s setting) (*reading, error) {
	facts, err := h.gate.analyze(h.judged.script(s))
	if err != nil {
		return nil, err
	}
	if h.judged.PTY && h.judged.Stdin != "" {
		// A pager, for one, runs what is typed after a "!".
		facts.Actions = append(facts.Actions, shell.Action{
			Kind: shell.KindHidden, Command: -1, Remedy: "leave out pty",
			Detail: "gets stdin as keystrokes at a terminal, where a program may take them for commands",
		})
	}
	r := &reading{analysed: analysed{h.judged.Script, facts}, setting: s}
	if h.call.Command.Script != h.judged.Script {
		if facts, err = h.gate.analyze(h.call.Command.script(s)); err != nil {
			return nil, err
		}
	}
	r.private, r.simple = facts.Private, facts.Simple

	r.actions = r.actionsField()
	r.effectsInput = object(has("shell", object(r.actions)))
	summary, err := h.ask(h.gate.rules.effects, r.effectsInput)
	if err != nil {
		return nil, err
	}
	effect, hasEffect := readEffect(summary.Get(key("effect")))
	changes, hasChanges := member[*ast.Array](summary, "changes")
	secrets, hasSecrets := member[*ast.Array](summary, "secrets")
	if !hasEffect || !hasChanges || !hasSecrets {
		return nil, misshapen("an effect, changes and secrets", summary)
	}
	r.effect, r.changes, r.secrets = effect, has("changes", ast.NewTerm(changes)), has("secrets", ast.NewTerm(secrets))
	return r, nil
}

func readEffect(term *ast.Term) (string, bool) {
	return oneOf(term, EffectRead, EffectChange, EffectDestructive, EffectWipe)
}

func (r *reading) shellField() field {
	if r.shell == (field{}) {
		r.shell = has("shell", object(text("cwd", r.setting.cwd), r.commandsField(), r.actions))
	}
	return r.shell
}
