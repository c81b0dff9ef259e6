// Package server offers the tools over the Model Context Protocol.
package server

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine"
	"postern/engine/result"
	"postern/engine/tools"
	"postern/engine/version"
)

// maxCalls bounds the calls in progress, since the SDK does not.
const maxCalls = 256

// New returns an MCP server for the given tools.
func New(e *engine.Engine, offered []tools.Tool, log *slog.Logger) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "postern", Version: version.String()}, &mcp.ServerOptions{
		Instructions: tools.Instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	calls, open := make(chan struct{}, maxCalls), &rounds{waiting: map[string]waiter{}}
	for _, tool := range offered {
		server.AddTool(&mcp.Tool{
			Name:        tool.Name,
			Description: tool.Description,
			InputSchema: tool.Schema(),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: tool.ReadOnly},
		}, handler{engine: e, tool: tool, log: log, calls: calls, rounds: open}.handle)
	}
	return server
}

type handler struct {
	engine *engine.Engine
	tool   tools.Tool
	log    *slog.Logger
	calls  chan struct{}
	rounds *rounds
}

// handle turns every failure into a tool result, which a model can read and act on.
func (h handler) handle(ctx context.Context, request *mcp.CallToolRequest) (reply *mcp.CallToolResult, _ error) {
	defer h.survive(nil, &reply)
	values, err := h.tool.Parse(request.Params.Arguments)
	if err != nil {
		return failure(values, err.Error()), nil
	}
	call := engine.Call{Caller: caller(request), Progress: progress(ctx, request)}
	id := identity{call.Caller, h.tool.Name, values}
	run := func(ctx context.Context, call engine.Call) *mcp.CallToolResult { return h.run(ctx, call, values) }
	switch {
	case request.Params.RequestState != "" || len(request.Params.InputResponses) > 0:
		if reply := h.rounds.resume(ctx, id, request.Params, call.Progress); reply != nil {
			return reply, nil
		}
		return failure(values, "this answer belongs to no open prompt for this call, so it ran nothing; "+
			"make the call afresh to be asked again"), nil
	case canPrompt(request) && asksInRounds(request):
		return h.rounds.begin(ctx, id, call, run), nil
	case canPrompt(request):
		call.Ask = elicit(request.Session)
	}
	return run(ctx, call), nil
}

func (h handler) run(ctx context.Context, call engine.Call, values tools.Values) (reply *mcp.CallToolResult) {
	defer h.survive(values, &reply)
	select {
	case h.calls <- struct{}{}:
		defer func() { <-h.calls }()
	default:
		return failure(values, fmt.Sprintf("%d calls are already in progress, which is the limit; "+
			"wait for some, or address many servers in one call", maxCalls))
	}

	answer, err := h.tool.Call(ctx, h.engine, call, values)
	switch {
	case err != nil:
		return failure(values, err.Error())
	case values.WantsJSON():
		return structured(answer.JSON(), !answer.CarriedOut())
	}
	return plain(answer.Text(), !answer.CarriedOut())
}

// survive, when deferred, turns a panic into the reply.
func (h handler) survive(values tools.Values, reply **mcp.CallToolResult) {
	if fault := recover(); fault != nil {
		h.log.Error("panic", "tool", h.tool.Name, "value", fault, "stack", string(debug.Stack()))
		*reply = failure(values, "postern failed inside this call, so it may or may not have run; "+
			"check the host before repeating a change. The details are in the server's log")
	}
}

func failure(values tools.Values, message string) *mcp.CallToolResult {
	message = result.Shorten(message)
	if values.WantsJSON() {
		return structured(result.ErrorJSON(message), true)
	}
	return plain("error: "+result.Plain([]byte(message)), true)
}

func plain(text string, isError bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: isError}
}

// structured repeats the JSON as text, because some clients show only one of the two.
func structured(object json.RawMessage, isError bool) *mcp.CallToolResult {
	reply := plain(string(object), isError)
	reply.StructuredContent = object
	return reply
}

// caller is the local user and the name that the client gives itself.
func caller(request *mcp.CallToolRequest) string {
	client := "mcp"
	if info := request.ClientInfo(); info != nil && info.Name != "" {
		client = fmt.Sprintf("%.64s", info.Name)
	}
	return engine.LocalCaller(client)
}

// progress returns nil unless the client asked for notifications.
func progress(ctx context.Context, request *mcp.CallToolRequest) func(string) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	sent := 0.0
	return func(message string) {
		sent++
		// A client that has gone away loses nothing that the result does not have.
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: sent, Message: message})
	}
}
