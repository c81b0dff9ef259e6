package gate

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/shell"
)

// reading is what a script does in one setting, whichever server that is on.
type reading struct {
	analysed
	cwd              string
	moved            bool
	effect           string
	effectsInput     *ast.Term
	actions          field
	changes, secrets field
	exposes          bool        // there are secrets
	shell            field       // built only for entries and the operator's rules
	jobFiles         *objections // nil until they have been asked for

	// These describe the text that runs, which for a typed call is not the text that is judged.
	private bool
	simple  []string
}

const (
	// maxFacts bounds the actions that one call gives to Rego, and likewise the commands, each of which takes some
	// kilobytes there. A megabyte of ordinary script has fewer.
	maxFacts = 60_000

	// changeWeight is how many facts a change counts as, since Rego grades it and words an objection to it.
	changeWeight = 3
)

var errTooManyFacts = fmt.Errorf("the command has more than %d parts or paths, or %d changes, to judge; "+
	"use a loop or a wildcard, or send it in several calls", maxFacts, maxFacts/changeWeight)

func weight(actions []shell.Action) (total int) {
	for i := range actions {
		switch actions[i].Kind {
		case shell.KindRead, shell.KindList, shell.KindEncode:
			total++
		default:
			total += changeWeight
		}
	}
	return total
}

// read takes the previous reading, if there is one, because servers that differ only in variables that the script
// does not use can share it.
func (h *hearing) read(s setting, previous *reading) (*reading, error) {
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
	if h.call.Typed != nil {
		facts.Actions = append(facts.Actions, h.call.Typed.Actions...)
	}
	r := &reading{analysed: analysed{h.judged.Script, facts}, cwd: s.cwd, moved: s.moved}
	contained := h.call.Typed != nil && h.call.Typed.Contained
	if h.call.Command.Script != h.judged.Script && !contained {
		if facts, err = h.gate.analyze(h.call.Command.script(s)); err != nil {
			return nil, err
		}
	}
	if r.private = facts.Private; !contained {
		r.simple = facts.Simple
	}
	if previous != nil && r.sameFacts(previous) {
		return previous, nil
	}
	if h.actions += weight(r.Actions); h.actions > maxFacts {
		return nil, errTooManyFacts
	}
	return r, h.grade(r)
}

func (r *reading) sameFacts(other *reading) bool {
	return r.cwd == other.cwd && r.moved == other.moved && r.private == other.private &&
		slices.Equal(r.simple, other.simple) && reflect.DeepEqual(r.Facts, other.Facts)
}

// grade asks Rego for the effects of a reading's actions.
func (h *hearing) grade(r *reading) error {
	r.actions = r.actionsField()
	r.effectsInput = object(has("shell", object(r.actions)), flag("health_check", h.asMade().connects()))
	ask := h.ask
	if len(r.Actions) == 0 {
		ask = h.recall
	}
	summary, err := ask(h.gate.rules.effects, r.effectsInput)
	if err != nil {
		return err
	}
	effect, hasEffect := readEffect(summary.Get(key("effect")))
	changes, hasChanges := member[*ast.Array](summary, "changes")
	secrets, hasSecrets := member[*ast.Array](summary, "secrets")
	if !hasEffect || !hasChanges || !hasSecrets {
		return misshapen("an effect, changes and secrets", summary)
	}
	r.effect, r.changes, r.secrets = effect, has("changes", ast.NewTerm(changes)), has("secrets", ast.NewTerm(secrets))
	r.exposes = secrets.Len() > 0
	return nil
}

func readEffect(term *ast.Term) (string, bool) {
	return oneOf(term, EffectRead, EffectChange, EffectDestructive, EffectWipe)
}

// describeCommands builds the costly part of the input.
func (h *hearing) describeCommands(r *reading) error {
	if r.shell != (field{}) {
		return nil
	}
	if h.commands += len(r.Commands); h.commands > maxFacts {
		return errTooManyFacts
	}
	r.shell = has("shell", object(text("cwd", r.cwd), r.commandsField(), r.actions))
	return nil
}
