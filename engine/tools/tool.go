// Package tools defines each tool once. Its MCP schema, its CLI flags and its
// reference page all come from that definition.
package tools

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"postern/engine"
	"postern/engine/result"
)

// Tool is something an agent can call.
type Tool struct {
	Name        string
	Title       string
	Description string
	ReadOnly    bool
	Metered     bool     // its progress starts with a percentage, which the CLI draws as a bar
	Positional  []string // the parameters that the CLI takes without a flag, in order
	Example     string   // a CLI call
	Params      []Param

	byLink linkWording // for a tool that moves files
	call   func(context.Context, *engine.Engine, engine.Call, Values) (Result, error)
}

// Result is a tool's answer, in either form.
type Result interface {
	Text() string
	JSON() []byte
	// CarriedOut is false for a call that was refused, or reached no server.
	CarriedOut() bool
}

// All lists the tools in the order that an agent should consider them.
func All() []Tool {
	return []Tool{serversTool(), inspectTool(), execTool(), jobTool(), logsTool(), healthTool(), serviceTool(), filesTool(), writeTool(), transferTool(), dbTool()}
}

// Named returns the tool with a name, which must be one of All's.
func Named(name string) Tool {
	all := All()
	return all[slices.IndexFunc(all, func(t Tool) bool { return t.Name == name })]
}

// Usage is the synopsis of the tool's subcommand.
func (t Tool) Usage() string {
	usage := t.Name
	for _, name := range t.Positional {
		if name == "command" {
			usage += " --"
		}
		usage += " [" + strings.ToUpper(name) + "]"
	}
	return usage
}

// Call carries out a call with arguments from Parse. An error means that the
// call was invalid and nothing ran.
func (t Tool) Call(ctx context.Context, e *engine.Engine, call engine.Call, values Values) (Result, error) {
	call.Tool, call.Arguments = t.Name, values
	var answer Result
	err := e.Attend(call, func(call engine.Call) (err error) {
		answer, err = t.call(ctx, e, call, values)
		return err
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// define completes a tool from its handler, whose argument struct describes the
// parameters in its tags: json, help, and optionally enum, required, piped, plain and short.
func define[Args any, R Result](tool Tool, handler func(context.Context, *engine.Engine, engine.Call, Args) (R, error)) Tool {
	tool.Params = paramsOf(reflect.TypeFor[Args]())
	tool.call = func(ctx context.Context, e *engine.Engine, call engine.Call, values Values) (Result, error) {
		var args Args
		fields := reflect.ValueOf(&args).Elem()
		for _, param := range tool.Params {
			if value, given := values[param.Name]; given {
				fields.FieldByIndex(param.field).Set(reflect.ValueOf(value))
			}
		}
		answer, err := handler(ctx, e, call, args)
		if err != nil {
			return nil, err
		}
		return answer, nil
	}
	return tool
}

// Schema is the tool's input schema: flat, with one type per property, because
// some clients reject a whole server over anything more.
func (t Tool) Schema() json.RawMessage {
	type property struct {
		Type        Type      `json:"type"`
		Description string    `json:"description,omitempty"`
		Enum        []string  `json:"enum,omitempty"`
		Items       *property `json:"items,omitempty"`
	}
	schema := struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required,omitempty"`
	}{Type: "object", Properties: map[string]property{}}
	for _, param := range t.Params {
		p := property{Type: param.Type, Description: param.Help, Enum: param.Enum}
		if param.plain {
			p.Description = ""
		}
		if param.Type == List {
			p.Items = &property{Type: String}
		}
		schema.Properties[param.Name] = p
		if param.Required {
			schema.Required = append(schema.Required, param.Name)
		}
	}
	return result.Encode(schema)
}
