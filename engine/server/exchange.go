package server

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine"
	"postern/engine/identity"
	"postern/engine/reissue"
	"postern/engine/result"
)

// Exchange is what a gateway knows of the HTTP request that carries a message. Each message has its own, so a session
// holds no authority.
type Exchange struct {
	Subject string
	Engine  *engine.Engine // that user's handle
	Calls   *Slots         // that user's

	Guard *reissue.Guard
	// Request lacks only its Call.
	Request reissue.Request
	// Scope sets the call apart from equal ones with another Scope.
	Scope string

	// Answered is told of each tool call just before its reply is written.
	Answered func(Answer)
}

// Answer describes how a tool call ended.
type Answer struct {
	Tool      string
	Took      time.Duration
	IsError   bool
	Repeat    bool                // it got an earlier request's result
	Challenge *identity.Challenge // the sign-in that would have let it run
}

const exchangeKey = "exchange"

// TokenInfo wraps the exchange in the one thing that the SDK hands from an HTTP request to a message's handler.
// The SDK ties a session to its UserID.
func (x *Exchange) TokenInfo() *auth.TokenInfo {
	return &auth.TokenInfo{UserID: x.Subject, Extra: map[string]any{exchangeKey: x}}
}

// ExchangeOf returns nil for a message that did not come through a gateway.
func ExchangeOf(request mcp.Request) *Exchange {
	extra := request.GetExtra()
	if extra == nil || extra.TokenInfo == nil {
		return nil
	}
	x, _ := extra.TokenInfo.Extra[exchangeKey].(*Exchange)
	return x
}

// listGranted leaves out of tools/list what the caller's roles do not grant.
func listGranted(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		reply, err := next(ctx, method, request)
		list, _ := reply.(*mcp.ListToolsResult)
		x := ExchangeOf(request)
		if err != nil || list == nil || x == nil {
			return reply, err
		}
		grants, err := x.Engine.Grants(ctx)
		if err != nil {
			return nil, err
		}
		list.Tools = slices.DeleteFunc(list.Tools, func(tool *mcp.Tool) bool { return !grants.HasTool(tool.Name) })
		list.CacheScope = "private"
		return list, nil
	}
}

// recordUnknown puts a gateway caller's call of a tool that does not exist in the audit trail.
func recordUnknown(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		reply, err := next(ctx, method, request)
		if call, ok := request.(*mcp.CallToolRequest); ok && err != nil && ExchangeOf(request) != nil {
			ExchangeOf(request).Engine.RecordRefusal(engine.Call{Tool: call.Params.Name}, err)
		}
		return reply, err
	}
}

// carry does the work of a request, unless that only repeats another.
func (x *Exchange) carry(ctx context.Context, c toolCall, work func(context.Context) outcome) *mcp.CallToolResult {
	started := time.Now()
	var done outcome
	var earlier []byte
	if c.tool.ReadOnly {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(x.Request.Gone, cancel)()
		done = work(ctx)
	} else {
		request := x.Request
		request.Call = string(result.Encode([]any{c.caller, x.Scope, c.tool.Name, c.values, c.state}))
		var err error
		earlier, err = x.Guard.Do(ctx, request, func(ctx context.Context) func() []byte {
			if done = work(ctx); done.ranNothing {
				return nil
			}
			return func() []byte { return result.Encode(done.reply) }
		})
		if earlier != nil {
			done.reply, err = repeated(earlier)
		}
		if err != nil {
			done.reply = failure(c.values, err.Error())
		}
	}
	x.Answered(Answer{Tool: c.tool.Name, Took: time.Since(started), IsError: done.reply.IsError, Repeat: earlier != nil, Challenge: done.challenge})
	return done.reply
}

const repeatNotice = "this request repeats one whose answer may not have arrived, so nothing ran again, and this is that one's result; " +
	"a further call runs it anew"

// repeated is an earlier request's reply, marked as such.
func repeated(encoded []byte) (*mcp.CallToolResult, error) {
	var reply mcp.CallToolResult
	if err := json.Unmarshal(encoded, &reply); err != nil || len(reply.Content) == 0 {
		return &mcp.CallToolResult{InputRequests: reply.InputRequests, RequestState: reply.RequestState}, err
	}
	text := reply.Content[0].(*mcp.TextContent).Text
	if reply.StructuredContent == nil {
		return plain(text+"\n"+result.Notice(repeatNotice), reply.IsError), nil
	}
	var fields map[string]json.RawMessage
	var envelope result.Envelope
	if err := errors.Join(json.Unmarshal([]byte(text), &fields), json.Unmarshal([]byte(text), &envelope)); err != nil {
		return nil, err
	}
	fields["notices"] = result.Encode(append(envelope.Notices, repeatNotice))
	return structured(result.Encode(fields), reply.IsError), nil
}
