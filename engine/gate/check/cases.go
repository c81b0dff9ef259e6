package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"postern/engine/gate"
	"postern/engine/registry"
	"postern/schema"
)

// Outcome is the result of one policy test.
type Outcome struct {
	File, Name string
	Err        error // nil if it passed
}

// policyCase is described by schema/cases.cue.
type policyCase struct {
	gate.Request
	Person
	Server, Caller, Time  string
	Verdict, Effect, Rule string
}

const defaultCaseTime = "2027-01-06T12:00:00Z"

// Test runs all the tests in the registry's policyDirs: the cases in *_test.yaml, and the examples of the
// operator's catalogue entries and hints. The error is for a file that cannot be read.
func Test(ctx context.Context, reg *registry.Registry, g *gate.Gate) ([]Outcome, error) {
	var outcomes []Outcome
	for _, path := range g.CaseFiles() {
		var file struct{ Cases map[string]policyCase }
		if err := schema.Validate(path, schema.Definition{File: "cases.cue", Name: "#Cases"}, &file); err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(file.Cases)) {
			outcomes = append(outcomes, Outcome{path, name, file.Cases[name].run(ctx, reg, g)})
		}
	}
	examples, err := g.Catalogue().Examples()
	if err != nil {
		return nil, err
	}
	for _, example := range examples {
		if !example.Builtin {
			outcomes = append(outcomes, Outcome{example.File, example.Program, g.TryExample(ctx, example)})
		}
	}
	for _, rule := range g.HintRules() {
		if !rule.Builtin {
			outcomes = append(outcomes, Outcome{rule.File, rule.Name, g.TryHint(ctx, rule)})
		}
	}
	return outcomes, nil
}

func (c policyCase) run(ctx context.Context, reg *registry.Registry, g *gate.Gate) error {
	at, err := ParseTime(cmp.Or(c.Time, defaultCaseTime))
	if err != nil {
		return err
	}
	servers, err := reg.Select(c.Server, nil)
	if err != nil {
		return err
	}
	user, err := c.Identity(reg, at)
	if err != nil {
		return err
	}
	var faults []error
	for _, server := range servers {
		checker := Checker{Gate: g, Servers: []*registry.Server{server}, Caller: c.Caller, User: user, Time: at}
		if err := c.compare(checker.Answer(ctx, c.Request)); err != nil {
			faults = append(faults, fmt.Errorf("on %s, %q %w", server.Name, c.Command, err))
		}
	}
	return errors.Join(faults...)
}

func (c policyCase) compare(answer Answer) error {
	var because strings.Builder
	var rules []string
	for _, reason := range answer.Reasons {
		fmt.Fprintf(&because, "\n%s: %s", reason.Rule, reason.Message)
		rules = append(rules, reason.Rule)
	}
	switch {
	// A case that wants a denial must not pass because its command has a typo or a rule crashed.
	case slices.Contains(rules, RuleInvalid) && c.Rule != RuleInvalid:
		return fmt.Errorf("cannot be judged%s", &because)
	case answer.Verdict != c.Verdict:
		return fmt.Errorf("gets %s, not %s%s", answer.Verdict, c.Verdict, &because)
	case c.Effect != "" && answer.Effect != c.Effect:
		return fmt.Errorf("is %s, not %s%s", answer.Effect, c.Effect, &because)
	case c.Rule != "" && !slices.Contains(rules, c.Rule):
		return fmt.Errorf("meets no objection from %s%s", c.Rule, &because)
	}
	return nil
}

// ParseTime reads the time at which to judge a call.
func ParseTime(text string) (time.Time, error) {
	at, err := time.Parse(time.RFC3339, text)
	if err != nil {
		return at, fmt.Errorf("%q is not a time with its zone; write it as 2027-01-08T17:00:00Z or 2027-01-08T18:00:00+01:00", text)
	}
	return at, nil
}
