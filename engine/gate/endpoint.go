package gate

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"postern/engine/endpoint"
)

// This file gives policy/endpoints.rego its input. Words and entries that cannot be read have no host, so they
// match nothing.

// connects reports a health check that opens a connection from the host.
func (u use) connects() bool {
	return u.tool == "health" && len(u.typed) > 1 && slices.Contains([]string{"http", "tcp"}, u.typed[1])
}

func (u use) endpointField() field {
	parse := endpoint.Parse
	if u.typed[1] == "http" {
		parse = endpoint.ParseURL
	}
	return has("endpoint", endpointTerm(u.typed[len(u.typed)-1], parse))
}

func endpointsField(listed []string) field {
	return list("endpoints", listed, func(written string) *ast.Term { return endpointTerm(written, endpoint.Parse) })
}

func endpointTerm(written string, parse func(string) (endpoint.Endpoint, error)) *ast.Term {
	e, err := parse(written)
	if err != nil {
		return object(text("text", clip(written)))
	}
	return object(text("text", e.String()), text("host", e.Host), number("port", e.Port), flag("url", e.Scheme != ""))
}
