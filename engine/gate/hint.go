package gate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"
)

// Hint points to a better tool for what a call does.
type Hint struct {
	Rule    string `json:"rule"`
	Tool    string `json:"tool"`
	Why     string `json:"why"`
	Example string `json:"example"` // a ready call: the tool's name, then a JSON object in parentheses
}

// Recent is what the caller did before a call. Only hints depend on it.
type Recent struct {
	Servers []string // others that were sent the same command lately, oldest first
	Job     string   // the last job that it left running on the selected servers
	Heard   []string // the rules that it has been told enough of for now
}

// Hints must leave most of a result's room to its output, and cost little on a huge script.
const (
	maxHints          = 2
	maxHintExample    = 1000
	maxHintCandidates = 200
	maxHintsJudged    = 6
)

// candidate pairs a rule with something that it might match.
type candidate struct {
	rule    *HintRule
	subject *subject
}

// suggest gives the most useful hints whose calls the policy would let through on every selected server.
func (h *hearing) suggest(ruling *Ruling) ([]Hint, error) {
	if h.call.Typed != nil {
		return nil, nil
	}
	refused := slices.ContainsFunc(ruling.Decisions, func(d Decision) bool { return d.Verdict != Allow })
	var hints []Hint
	var tried []candidate
	for _, c := range h.candidates() {
		if len(hints) == maxHints || len(tried) == maxHintsJudged {
			break
		}
		if c.rule.Fallback && len(hints) > 0 || !refused && slices.Contains(h.call.Recent.Heard, c.rule.Name) || c.repeats(tried) {
			continue
		}
		s, err := h.match(c)
		if err != nil {
			return nil, err
		}
		if s == nil {
			continue
		}
		tried = append(tried, c)
		example := h.example(s)
		if len(example) > maxHintExample || slices.ContainsFunc(hints, func(hint Hint) bool { return hint.Example == example }) {
			continue
		}
		if ok, err := h.wouldPass(s); err != nil {
			return nil, err
		} else if ok {
			hints = append(hints, Hint{Rule: c.rule.Name, Tool: s.tool, Why: c.rule.Why, Example: example})
		}
	}
	return hints, nil
}

// repeats reports whether the rule has matched already, or another has sent the same command to the same typed tool.
func (c candidate) repeats(tried []candidate) bool {
	return slices.ContainsFunc(tried, func(earlier candidate) bool {
		return earlier.rule == c.rule || earlier.subject == c.subject && earlier.rule.Tool == c.rule.Tool && c.rule.isTyped()
	})
}

// candidates come in the order of their rules' priority, and then of the script.
func (h *hearing) candidates() []candidate {
	index, r := h.gate.hints, h.parties[0].reading
	var found []candidate
	add := func(command int, lookups ...lookup) {
		var about *subject
		for _, under := range lookups {
			for _, rule := range index.rules[under] {
				if about == nil {
					about = &subject{analysed: r.analysed, call: &h.call, parties: h.parties, index: command, databases: h.visible().Databases}
				}
				found = append(found, candidate{rule, about})
			}
		}
	}
	for i := 0; i < len(r.Commands) && len(found) < maxHintCandidates; i++ {
		command := &r.Commands[i]
		lookups := append(make([]lookup, 0, 4), lookup{"entry", command.Entry}, lookup{"program", command.Program})
		for _, redirect := range command.Redirects {
			lookups = append(lookups, lookup{"redirect", redirect.Op})
		}
		if command.Background {
			lookups = append(lookups, lookup{condition: "background"})
		}
		add(i, lookups...)
	}
	add(-1, lookup{"call", h.call.Tool + " " + r.effect})
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.rule.Priority, a.rule.Priority) })
	return found
}

// match returns the call that a candidate suggests, or nil.
func (h *hearing) match(c candidate) (*suggestion, error) {
	facts, err := json.Marshal(c.subject.facts(c.rule, h.parties[0].reading.effect))
	if err != nil {
		return nil, err
	}
	matches, known := c.rule.answers.get(facts)
	if !known {
		input, err := c.rule.input(facts)
		if err != nil {
			return nil, err
		}
		answer, err := h.ask(h.gate.rules.hints, input)
		if err != nil {
			return nil, err
		}
		holds, ok := answer.Value.(ast.Boolean)
		if !ok {
			return nil, misshapen("whether a hint matches", answer)
		}
		matches = bool(holds)
		c.rule.answers.keep(facts, matches)
	}
	if !matches {
		return nil, nil
	}
	arguments, ok := c.subject.fill(c.rule)
	if !ok {
		return nil, nil
	}
	s := &suggestion{rule: c.rule, tool: c.rule.Tool, arguments: arguments}
	if s.tool == sameTool {
		s.tool = h.call.Tool
	}
	return s, nil
}

// example writes a suggestion as a call, with the selection first.
func (h *hearing) example(s *suggestion) string {
	selection := map[string]any{}
	switch {
	case s.arguments["server"] != nil:
		selection["server"] = s.arguments["server"]
	case h.call.Selector != "":
		selection["server"] = h.call.Selector
	case len(h.call.Tags) == 0:
		names := h.parties[0].server.Name
		for _, p := range h.parties[1:min(len(h.parties), maxHintExample)] {
			names += "," + p.server.Name
		}
		selection["server"] = names
	}
	if len(h.call.Tags) > 0 && s.arguments["server"] == nil {
		selection["tags"] = h.call.Tags
	}
	rest := maps.Clone(s.arguments)
	delete(rest, "server")
	return s.tool + "(" + joinObjects(selection, rest) + ")"
}
