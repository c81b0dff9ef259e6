package server

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine/approval"
)

// firstWithRounds is the first protocol revision in which a server asks by ending the request, rather than with a
// request of its own.
const firstWithRounds = "2026-07-28"

// canPrompt reports whether the client shows forms. One that names no mode does.
func canPrompt(request *mcp.CallToolRequest) bool {
	offers := request.ClientCapabilities()
	return offers != nil && offers.Elicitation != nil && (offers.Elicitation.Form != nil || offers.Elicitation.URL == nil)
}

// asksInRounds tells the revisions apart as the SDK does.
func asksInRounds(request *mcp.CallToolRequest) bool {
	session := request.Session.InitializeParams()
	return session == nil || session.ProtocolVersion >= firstWithRounds
}

// form has no field, because some clients take Accept with an unticked box for a refusal.
func form(prompt string) *mcp.ElicitParams {
	return &mcp.ElicitParams{Mode: "form", Message: prompt, RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`)}
}

func replyOf(response mcp.InputResponse) approval.Reply {
	answer, _ := response.(*mcp.ElicitResult)
	switch {
	case answer == nil:
		return approval.CannotAsk
	case answer.Action == "accept":
		return approval.Accepted
	case answer.Action == "decline":
		return approval.Declined
	}
	return approval.Dismissed
}

// elicit asks a client of an older revision. The SDK could do that for InputRequests, but with no time limit, and
// only once in a call.
func elicit(session *mcp.ServerSession) approval.Asker {
	return func(ctx context.Context, prompt string) approval.Reply {
		answer, err := session.Elicit(ctx, form(prompt))
		if err != nil {
			return approval.CannotAsk
		}
		return replyOf(answer)
	}
}
