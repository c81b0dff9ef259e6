// Package server offers the tools over the Model Context Protocol.
package server

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine"
	"postern/engine/identity"
	"postern/engine/result"
	"postern/engine/tools"
	"postern/engine/version"
)

// maxCalls bounds a local client's calls in progress, since the SDK does not.
const maxCalls = 256

// New returns an MCP server for the given tools. A gateway gives no engine, since each of its requests brings an Exchange.
func New(e *engine.Engine, offered []tools.Tool, log *slog.Logger) *mcp.Server {
	offers := &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}
	if e == nil {
		// The SDK answers prompts/list, with none, whatever we declare. MCP's conformance suite for HTTP wants the two to agree.
		offers.Prompts = &mcp.PromptCapabilities{}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "postern", Version: version.String()}, &mcp.ServerOptions{
		Instructions: tools.Instructions,
		Capabilities: offers,
	})
	server.AddReceivingMiddleware(listGranted, recordUnknown)
	calls, open := &Slots{}, &rounds{waiting: map[string]waiter{}}
	calls.SetLimit(maxCalls)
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
	calls  *Slots
	rounds *rounds
}

// toolCall is a request's call, as parsed.
type toolCall struct {
	caller string
	tool   tools.Tool
	values tools.Values
	state  string // of the prompt that it answers
}

// outcome is a request's reply, with what a gateway needs to know of it.
type outcome struct {
	reply      *mcp.CallToolResult
	ranNothing bool // for certain
	challenge  *identity.Challenge
}

func refusal(values tools.Values, message string) outcome {
	return outcome{reply: failure(values, message), ranNothing: true}
}

// handle turns every failure into a tool result, which a model can read and act on.
func (h handler) handle(ctx context.Context, request *mcp.CallToolRequest) (reply *mcp.CallToolResult, _ error) {
	defer h.survive(nil, &reply)
	c := toolCall{tool: h.tool, state: request.Params.RequestState}
	x := ExchangeOf(request)
	if x == nil {
		c.caller = engine.LocalCaller(clientName(request))
	} else {
		h.engine, h.calls, c.caller = x.Engine, x.Calls, fmt.Sprintf("%q/%s", x.Subject, clientName(request))
	}
	var err error
	if c.values, err = h.tool.Parse(request.Params.Arguments); err != nil {
		h.engine.RecordRefusal(engine.Call{Tool: h.tool.Name}, err)
		return failure(c.values, err.Error()), nil
	}
	if x == nil {
		return h.converse(ctx, request, c).reply, nil
	}
	return x.carry(ctx, c, func(ctx context.Context) outcome { return h.converse(ctx, request, c) }), nil
}

// converse runs a call, with prompts of whichever kind the client has.
func (h handler) converse(ctx context.Context, request *mcp.CallToolRequest, c toolCall) outcome {
	call := engine.Call{Caller: c.caller, Progress: progress(ctx, request)}
	id := sameness{c.caller, c.tool.Name, c.values}
	run := func(ctx context.Context, call engine.Call) outcome { return h.run(ctx, call, c.values) }
	switch {
	case c.state != "" || len(request.Params.InputResponses) > 0:
		if done, ok := h.rounds.resume(ctx, id, request.Params, call.Progress); ok {
			return done
		}
		message := "this answer belongs to no open prompt for this call, so it ran nothing; make the call afresh to be asked again"
		if ExchangeOf(request) != nil {
			message += ". If this keeps happening, the answer is reaching another replica of the gateway than the one that asked: " +
				"leave the prompt unanswered, have the call approved on the gateway's page, and then repeat it"
		}
		return refusal(c.values, message)
	case canPrompt(request) && asksInRounds(request):
		return h.rounds.begin(ctx, id, call, run)
	case canPrompt(request):
		call.Ask = elicit(request.Session)
	}
	return run(ctx, call)
}

func (h handler) run(ctx context.Context, call engine.Call, values tools.Values) (done outcome) {
	defer h.survive(values, &done.reply)
	if !h.calls.Take() {
		return refusal(values, fmt.Sprintf("%d calls are already in progress, which is the limit; "+
			"wait for some, or address many servers in one call", h.calls.limit.Load()))
	}
	defer h.calls.Release()

	var challenge atomic.Pointer[identity.Challenge]
	call.StepUp = func(c identity.Challenge) { challenge.Store(&c) }
	answer, err := h.tool.Call(ctx, h.engine, call, values)
	switch {
	case err != nil:
		return refusal(values, err.Error())
	case values.WantsJSON():
		done.reply = structured(answer.JSON(), !answer.CarriedOut())
	default:
		done.reply = plain(answer.Text(), !answer.CarriedOut())
	}
	if report, ok := answer.(*result.Report); ok && !report.CarriedOut() {
		done.ranNothing = !slices.ContainsFunc(report.Answers, func(a result.Answer) bool { return a.Status == result.Lost })
	}
	if done.ranNothing { // since a client meets a challenge by sending the whole request again
		done.challenge = challenge.Load()
	}
	return done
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

// clientName is the one that the client gives itself.
func clientName(request *mcp.CallToolRequest) string {
	if info := request.ClientInfo(); info != nil && info.Name != "" {
		return fmt.Sprintf("%.64s", info.Name)
	}
	return "mcp"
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
