package gate

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"postern/engine/registry"
	"postern/engine/shell"
)

// suggestion is the call that a hint rule gave.
type suggestion struct {
	rule      *HintRule
	tool      string
	arguments map[string]any
}

func (s *suggestion) text(name string) string {
	if value, ok := s.arguments[name]; ok {
		return fmt.Sprint(value)
	}
	return ""
}

// asCall is the suggestion as the gate will see it when it is made.
func (s *suggestion) asCall(original Call) Call {
	env, _ := s.arguments["env"].([]string)
	call := Call{Tool: s.tool, Caller: original.Caller, User: original.User, Time: original.Time, Command: Command{
		Script: s.text("command"), Stdin: s.text("stdin"), Env: env, Cwd: s.text("cwd"), Container: s.text("container"),
		Sudo: s.arguments["sudo"] == true, PTY: s.arguments["pty"] == true,
		Fresh: s.arguments["fresh"] == true, Detach: s.arguments["detach"] == true,
	}}
	if !runsShellText(s.tool) {
		call.Command.Script = original.Command.Script // in place of the tool's own, which is not judged
		call.Typed = &Typed{Words: s.words(), StandsFor: original.Command.Script}
	}
	return call
}

func (s *suggestion) words() []string {
	words := []string{s.tool}
	for _, name := range s.rule.JudgedAs {
		if value := s.text(name); value != "" {
			words = append(words, value)
		}
	}
	return words
}

// standsFor fills the rule's template in. A path in the home stays one.
func (s *suggestion) standsFor() string {
	words := strings.Fields(s.rule.StandsFor)
	for i, word := range words {
		if name, ok := strings.CutPrefix(word, "{"); ok {
			value := s.text(strings.TrimSuffix(name, "}"))
			if words[i] = shell.Quote(value); value == "" {
				words[i] = ""
			} else if below, inHome := strings.CutPrefix(value, "~/"); inHome {
				words[i] = "~/" + shell.Quote(below)
			}
		}
	}
	return strings.Join(words, " ")
}

// wouldPass reports whether a suggestion meets no objection that makes it useless. A tool that asks before a change
// is still the better tool, but a read that has to be approved gains nothing.
func (h *hearing) wouldPass(s *suggestion) (bool, error) {
	call := s.asCall(h.call)
	if call.needsShell() && slices.ContainsFunc(h.parties, func(p party) bool { return p.server.Shell == shell.DialectNone }) {
		return false, nil
	}
	if !h.hasFactsOf(&call) || s.arguments["server"] != nil {
		if s.rule.StandsFor != "" && call.Typed != nil {
			call.Typed.StandsFor = s.standsFor()
		}
		again, ok := h.hearAnew(call, s.text("server"))
		if !ok {
			return false, nil
		}
		defer again.close()
		h = again
	}
	suggested := use{tool: call.Tool, command: &call.Command}
	if call.Typed != nil {
		suggested.typed = call.Typed.Words
	}
	return h.passes(suggested)
}

func (h *hearing) passes(u use) (bool, error) {
	for _, p := range h.parties {
		if own, err := h.callerObjections(p, u); own.denied || err != nil {
			return false, err
		}
	}
	// For a plain read, all that a host's rules are told of the call is its tool.
	plain, tool := h.isPlainRead() && !u.connects(), []byte(u.tool)
	if plain && !slices.ContainsFunc(h.parties, func(p party) bool { passed, _ := p.host.hintable.get(tool); return !passed }) {
		return true, nil
	}
	raised, err := h.gather(u)
	for i, against := range raised {
		if against.denied || against.asked && h.parties[i].reading.effect == EffectRead {
			return false, nil
		}
		if plain {
			h.parties[i].host.hintable.keep(tool, true)
		}
	}
	if err != nil || !u.command.Detach || len(h.parties) == 1 {
		return err == nil, err
	}
	// A change that must go a few servers at a time cannot be detached.
	ruling, _, err := h.rule(raised)
	return err == nil && ruling.Batch == 0, err
}

func (c *Call) needsShell() bool {
	command := &c.Command
	return c.Typed != nil || command.Cwd+command.Container != "" || command.Sudo || command.Detach || len(command.Env) > 0
}

// hearAnew fails for a call that is not valid, and so is no use as a hint.
func (h *hearing) hearAnew(call Call, selector string) (*hearing, bool) {
	var servers []*registry.Server
	for _, p := range h.parties {
		servers = append(servers, p.server)
	}
	var err error
	if selector != "" {
		if servers, err = h.visible().Select(selector, nil); err != nil {
			return nil, false
		}
	}
	again, err := h.gate.hear(h.ctx, call, servers)
	return again, err == nil
}

// hasFactsOf reports whether the facts in hand serve for judging another call. They do if it is the same command, and
// if it is a typed tool's way of doing a plain read.
func (h *hearing) hasFactsOf(call *Call) bool {
	if a, b := &call.Command, &h.judged; call.Typed == nil {
		return a.Script == b.Script && a.Cwd == b.Cwd && a.Container == b.Container && a.Sudo == b.Sudo &&
			a.Stdin == b.Stdin && a.PTY == b.PTY && slices.Equal(a.Env, b.Env)
	}
	return h.isPlainRead()
}

// isPlainRead holds for a read of nothing secret, on servers that have no rule about particular commands.
func (h *hearing) isPlainRead() bool {
	return h.gate.site == nil && !slices.ContainsFunc(h.parties, func(p party) bool {
		return p.host.policy.hasEntries || p.reading.effect != EffectRead || p.reading.exposes
	})
}

// joinObjects writes one JSON object with the fields of first, and then those of second.
func joinObjects(first, second map[string]any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_, _ = encoder.Encode(first), encoder.Encode(second) // plain values, and a Builder does not fail
	if len(second) == 0 {
		return strings.TrimSuffix(out.String(), "\n{}\n")
	}
	return strings.TrimSpace(strings.Replace(out.String(), "}\n{", ",", 1))
}
