package gate

import (
	"context"
	"encoding/json"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/registry"
)

// Part is one command that was found in a script.
type Part struct {
	Text   string // printable, and cut short if long
	Depth  int    // the number of wrappers around it
	Effect string // of this command alone, not of those that it wraps
}

// Explain lists the commands that a call would run on a server.
func (g *Gate) Explain(ctx context.Context, call Call, server *registry.Server) ([]Part, error) {
	h, err := g.hear(ctx, call, []*registry.Server{server})
	if err != nil {
		return nil, err
	}
	defer h.close()
	r := h.parties[0].reading
	effects, err := h.ask(g.rules.byCommand, r.effectsInput)
	if err != nil {
		return nil, err
	}
	parts := make([]Part, len(r.Commands))
	for i, command := range r.Commands {
		parts[i] = Part{Text: printable(r.quote(i)), Effect: EffectRead}
		if effect, ok := readEffect(effects.Get(ast.InternedTerm(i))); ok {
			parts[i].Effect = effect
		}
		if command.Parent >= 0 {
			parts[i].Depth = parts[command.Parent].Depth + 1
		}
	}
	return parts, nil
}

// Input is the document that the operator's rules get for a call on a server, as JSON.
func (g *Gate) Input(ctx context.Context, call Call, server *registry.Server) ([]byte, error) {
	h, err := g.hear(ctx, call, []*registry.Server{server})
	if err != nil {
		return nil, err
	}
	defer h.close()
	if err := h.describeCommands(h.parties[0].reading); err != nil {
		return nil, err
	}
	document, err := ast.JSON(h.siteInput(h.parties[0], h.asMade()).Value)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(document, "", "  ")
}
