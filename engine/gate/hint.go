package gate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Hint points to a better tool for what a call does.
type Hint struct {
	Rule    string `json:"rule"`
	Tool    string `json:"tool"`
	Why     string `json:"why"`
	Example string `json:"example"` // a ready call: the tool's name, then a JSON object in parentheses
}

// Hints must leave most of a result's room to its output, and cost little on a huge script.
const (
	maxHints          = 3
	maxHintExample    = 1000
	maxHintCandidates = 200
)

// candidate pairs a rule with the index of a command that it might match, or -1 for the whole call.
type candidate struct {
	rule    *HintRule
	command int
}

// suggestion is a rule that matched, with the arguments that it filled in.
type suggestion struct {
	rule      *HintRule
	arguments map[string]any
}

// suggest gives the hints whose calls the policy would let through on every selected server.
func (h *hearing) suggest() ([]Hint, error) {
	if h.call.Typed != nil {
		return nil, nil
	}
	suggestions, err := h.matchHints(h.candidates())
	if err != nil {
		return nil, err
	}
	var hints []Hint
	for _, fallbacks := range []bool{false, true} {
		for _, s := range suggestions {
			if s.rule.Fallback != fallbacks || len(hints) == maxHints {
				continue
			}
			example := h.example(s)
			if len(example) > maxHintExample || slices.ContainsFunc(hints, func(hint Hint) bool { return hint.Example == example }) {
				continue
			}
			if ok, err := h.wouldPass(s); err != nil {
				return nil, err
			} else if ok {
				hints = append(hints, Hint{Rule: s.rule.Name, Tool: s.rule.Tool, Why: s.rule.Why, Example: example})
			}
		}
		if len(hints) > 0 {
			break
		}
	}
	return hints, nil
}

func (h *hearing) candidates() []candidate {
	index, r := h.gate.hints, h.parties[0].reading
	var found []candidate
	for _, rule := range index.rules[lookup{"call", h.call.Tool + " " + r.effect}] {
		found = append(found, candidate{rule, -1})
	}
	for i := 0; i < len(r.Commands) && len(found) < maxHintCandidates; i++ {
		command := &r.Commands[i]
		lookups := []lookup{{"entry", command.Entry}, {"program", command.Program}}
		for _, redirect := range command.Redirects {
			lookups = append(lookups, lookup{"redirect", redirect.Op})
		}
		if command.Background {
			lookups = append(lookups, lookup{condition: "background"})
		}
		for _, under := range lookups {
			for _, rule := range index.rules[under] {
				if !slices.Contains(found, candidate{rule, i}) {
					found = append(found, candidate{rule, i})
				}
			}
		}
	}
	return found
}

// matchHints gives the first match of each rule.
func (h *hearing) matchHints(candidates []candidate) ([]suggestion, error) {
	if len(candidates) == 0 {
		return nil, nil
	}
	r := h.parties[0].reading
	answer, err := h.ask(h.gate.rules.hints, object(
		text("tool", h.call.Tool), text("effect", r.effect), argumentsField(&h.judged),
		list("candidates", candidates, r.candidateBuilder()),
	))
	if err != nil {
		return nil, err
	}
	matches, ok := answer.Value.(*ast.Array)
	if !ok {
		return nil, misshapen("a list of hints", answer)
	}
	var suggestions []suggestion
	for i := range matches.Len() {
		index, hasIndex := integer(matches.Elem(i).Get(key("candidate")))
		filled, hasArguments := member[ast.Object](matches.Elem(i), "arguments")
		if !hasIndex || !hasArguments || index < 0 || index >= len(candidates) {
			return nil, misshapen("a hint", matches.Elem(i))
		}
		rule := candidates[index].rule
		if slices.ContainsFunc(suggestions, func(s suggestion) bool { return s.rule == rule }) {
			continue
		}
		decoded, err := ast.JSON(filled)
		arguments, ok := decoded.(map[string]any)
		if err != nil || !ok {
			return nil, misshapen("a hint's arguments", matches.Elem(i))
		}
		suggestions = append(suggestions, suggestion{rule, arguments})
	}
	return suggestions, nil
}

// argumentsField has the arguments that the caller set, beside the command.
func argumentsField(c *Command) field {
	var set []field
	for _, argument := range []struct{ name, value string }{{"cwd", c.Cwd}, {"container", c.Container}, {"stdin", c.Stdin}} {
		if argument.value != "" {
			set = append(set, text(argument.name, argument.value))
		}
	}
	for i, on := range []bool{c.Sudo, c.PTY, c.Fresh, c.Detach} {
		if on {
			set = append(set, flag([]string{"sudo", "pty", "fresh", "detach"}[i], true))
		}
	}
	if len(c.Env) > 0 {
		set = append(set, texts("env", c.Env))
	}
	return has("arguments", object(set...))
}

// candidateBuilder describes each command once, however many rules look at it.
func (a analysed) candidateBuilder() func(candidate) *ast.Term {
	described := map[int][]field{}
	return func(c candidate) *ast.Term {
		if described[c.command] == nil {
			described[c.command] = a.candidateFields(c.command)
		}
		return object(append(slices.Clip(described[c.command]), has("rule", c.rule.term))...)
	}
}

func (a analysed) candidateFields(index int) []field {
	if index < 0 {
		return []field{has("text", object(text("script", a.script)))}
	}
	command := &a.Commands[index]
	root, _ := a.root(index)
	alone := root == 0 && !slices.ContainsFunc(a.Commands[1:], isOutermost)
	pieces := []field{text("script", a.script)}
	if !a.isInQuotes(index) {
		pieces = append(pieces, text("command", a.source(command.Span)))
	}
	if rest := a.rest(index); rest != "" {
		pieces = append(pieces, text("rest", rest))
	}
	fields := []field{
		has("command", a.commandTerm(index)), has("text", object(pieces...)), flag("first", root == 0), flag("alone", alone),
	}
	if command.Parent >= 0 {
		fields = append(fields, has("wrapper", a.commandTerm(command.Parent)))
	}
	return fields
}

// rest is the script from where an outermost command hands over: to the command that it wraps, or to what
// follows it after && or ; or a new line. It is empty if there is no such place.
func (a analysed) rest(index int) string {
	command := &a.Commands[index]
	if command.Parent >= 0 || index+1 == len(a.Commands) || strings.TrimSpace(a.script[:command.Span.Start]) != "" {
		return ""
	}
	if next := &a.Commands[index+1]; next.Parent == index {
		if a.isInQuotes(index + 1) {
			return ""
		}
		return a.script[next.Span.Start:]
	}
	after := strings.TrimLeft(a.script[command.Span.End:], " \t")
	for _, separator := range []string{"&&", ";", "\n"} {
		if rest, ok := strings.CutPrefix(after, separator); ok {
			return strings.TrimSpace(rest)
		}
	}
	return ""
}

// wouldPass reports whether a suggestion meets no objection that makes it useless.
// A tool that asks before a change is still the better tool, but a read that has
// to be approved gains nothing.
func (h *hearing) wouldPass(s suggestion) (bool, error) {
	suggested := use{tool: s.rule.Tool, command: &h.judged}
	if !runsShellText(s.rule.Tool) {
		container, _ := s.arguments["container"].(string)
		suggested.command = &Command{Sudo: s.arguments["sudo"] == true, Container: container}
		suggested.typed = []string{s.rule.Tool}
		for _, name := range s.rule.JudgedAs {
			if value, ok := s.arguments[name]; ok {
				suggested.typed = append(suggested.typed, fmt.Sprint(value))
			}
		}
	}
	raised, err := h.gather(suggested)
	for i, against := range raised {
		if against.denied || against.asked && h.parties[i].reading.effect == EffectRead {
			return false, nil
		}
	}
	return err == nil, err
}

// example writes a suggestion as a call, with the selection first.
func (h *hearing) example(s suggestion) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	separator := "{"
	write := func(name string, value any) {
		out.WriteString(separator + `"` + name + `":`)
		_ = encoder.Encode(value) // The values came from JSON, and a Builder does not fail.
		separator = ","
	}
	out.WriteString(s.rule.Tool + "(")
	if h.call.Selector != "" {
		write("server", h.call.Selector)
	}
	if len(h.call.Tags) > 0 {
		write("tags", h.call.Tags)
	} else if h.call.Selector == "" {
		names := make([]string, len(h.parties))
		for i, p := range h.parties {
			names[i] = p.server.Name
		}
		write("server", strings.Join(names, ","))
	}
	for _, name := range slices.Sorted(maps.Keys(s.arguments)) {
		write(name, s.arguments[name])
	}
	return strings.ReplaceAll(out.String(), "\n", "") + "})"
}
