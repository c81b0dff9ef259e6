package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"postern/engine/catalogue"
	"postern/engine/registry"
	"postern/engine/shell"
)

// TryHint tries a rule's examples against that rule alone, whatever the policy would say to the suggested calls.
func (g *Gate) TryHint(ctx context.Context, rule *HintRule) error {
	var faults []error
	for i, example := range slices.Concat(rule.Match, rule.NoMatch) {
		faults = append(faults, g.tryHint(ctx, rule, example, i < len(rule.Match)))
	}
	return errors.Join(faults...)
}

func (g *Gate) tryHint(ctx context.Context, rule *HintRule, example HintExample, mustMatch bool) error {
	s, err := g.suggestionFor(ctx, rule, example)
	switch {
	case err != nil:
		return err
	case s == nil && mustMatch:
		return fmt.Errorf("%q does not match", example.Command)
	case s == nil:
		return nil
	case !mustMatch:
		return fmt.Errorf("%q matches", example.Command)
	}
	got, _ := json.Marshal(s.arguments)
	if want, _ := json.Marshal(example.Call); string(got) != string(want) {
		return fmt.Errorf("%q gives the call %s, not %s", example.Command, got, want)
	}
	return nil
}

func (g *Gate) suggestionFor(ctx context.Context, rule *HintRule, example HintExample) (*suggestion, error) {
	call := example.AsCall()
	call.Recent = Recent{Servers: example.Earlier, Job: example.Job}
	h, err := g.hear(ctx, call, plainServer())
	if err != nil {
		return nil, err
	}
	defer h.close()
	for _, c := range h.candidates() {
		if c.rule != rule {
			continue
		}
		c.subject.databases = example.Databases
		if s, err := h.match(c); s != nil || err != nil {
			return s, err
		}
	}
	return nil, nil
}

// TryExample checks that a catalogue entry's example has the effect that it claims.
func (g *Gate) TryExample(ctx context.Context, example catalogue.Example) error {
	h, err := g.hear(ctx, Request{Command: example.Command}.AsCall(), plainServer())
	if err != nil {
		return fmt.Errorf("%q: %w", example.Command, err)
	}
	defer h.close()
	r := h.parties[0].reading
	if r.effect == example.Effect {
		return nil
	}
	var found strings.Builder
	for _, action := range r.Actions {
		fmt.Fprintf(&found, "; %s", strings.Join(strings.Fields(action.Kind+" "+action.Path+" "+action.Detail), " "))
	}
	return fmt.Errorf("%q is %s, not %s%s", example.Command, r.effect, example.Effect, found.String())
}

// plainServer is where examples are judged: bash, in the login user's home.
func plainServer() []*registry.Server {
	return []*registry.Server{{Policy: "full", Shell: shell.DialectBash}}
}
