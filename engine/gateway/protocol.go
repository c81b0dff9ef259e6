package gateway

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync/atomic"
	"time"

	sdkauth "github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine/identity"
	"postern/engine/reissue"
	"postern/engine/server"
	"postern/engine/tools"
)

const (
	// firstStateless is the first revision without sessions. In it, closing a response cancels its request.
	firstStateless = "2026-07-28"
	sessionHeader  = "Mcp-Session-Id"
	// longestBatch bounds the lists of messages that the revision of 2025-03-26 allows.
	longestBatch = 32
)

// protocol serves MCP in each of its transports, from one server.
type protocol struct {
	*gateway
	server              *mcp.Server
	stateless, stateful http.Handler
	streams             streams
}

func (g *gateway) newProtocol() *protocol {
	p := &protocol{gateway: g, server: server.New(nil, tools.ForGateway(), g.log)}
	p.server.AddReceivingMiddleware(g.sessions.track)
	handler := func(stateless bool) http.Handler {
		sdk := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return p.server }, &mcp.StreamableHTTPOptions{
			Stateless: stateless, SessionTimeout: time.Duration(g.settings().SessionSeconds) * time.Second,
			// checkHost and readBody do these jobs, by the registry in force.
			DisableLocalhostProtection: true, MaxRequestBodyBytes: -1,
		})
		// Only this middleware can put a TokenInfo where the SDK looks for one.
		return sdkauth.RequireBearerToken(func(ctx context.Context, _ string, _ *http.Request) (*sdkauth.TokenInfo, error) {
			return ctx.Value(exchangeKey{}).(*server.Exchange).TokenInfo(), nil
		}, &sdkauth.RequireBearerTokenOptions{AllowMissingExpiration: true})(sdk)
	}
	p.stateless, p.stateful = handler(true), handler(false)
	return p
}

type exchangeKey struct{}

// streamable serves Streamable HTTP.
func (p *protocol) streamable(w http.ResponseWriter, r *http.Request, a admission) {
	if r.Method != http.MethodPost && r.Method != http.MethodDelete {
		// Whatever we send belongs to a call and goes on its response, so there is no stream to GET.
		w.Header().Set("Allow", "POST, DELETE")
		http.Error(w, "POST MCP messages here; clients of the older SSE transport connect to /sse", http.StatusMethodNotAllowed)
		return
	}
	body, messages, ok := p.readBody(w, r, a)
	if !ok {
		return
	}
	stateless := r.Header.Get("Mcp-Protocol-Version") >= firstStateless
	reply := &replyWriter{ResponseWriter: w, gateway: p.gateway}
	x := p.exchange(r, a, reissue.Request{Gone: r.Context(), GoneCancels: stateless})
	if messages == 1 {
		if session := r.Header.Get(sessionHeader); !stateless && session != "" && x.Request.Key == "" {
			x.Request.Key = fingerprint(session, body)
		}
		x.Answered = func(answer server.Answer) {
			p.metrics.called(answer)
			reply.last.Store(true)
			reply.challenge.Store(answer.Challenge)
		}
	}

	r = r.WithContext(context.WithValue(r.Context(), exchangeKey{}, x))
	r.Body = io.NopCloser(bytes.NewReader(body))
	r.Header.Set("Authorization", "Bearer admitted")
	w.Header().Set("X-Accel-Buffering", "no")
	if stateless {
		p.stateless.ServeHTTP(reply, r)
	} else {
		p.stateful.ServeHTTP(reply, r)
	}
}

// exchange describes a request to the tools. A client that names its requests needs no guessing at which are repeats.
func (g *gateway) exchange(r *http.Request, a admission, request reissue.Request) *server.Exchange {
	request.Key = r.Header.Get("Idempotency-Key")
	return &server.Exchange{
		Subject: a.user.Subject, Engine: a.engine, Calls: &a.caller.calls,
		Guard: g.guard, Request: request, Scope: request.Key, Answered: g.metrics.called,
	}
}

// fingerprint is the same for copies of one request, since a client may not use an id twice in a session.
func fingerprint(session string, body []byte) string {
	return fmt.Sprintf("%s %x", session, sha256.Sum256(body))
}

// readBody also counts the body's messages. If it is not ok, it has answered.
func (g *gateway) readBody(w http.ResponseWriter, r *http.Request, a admission) (body []byte, messages int, ok bool) {
	limit := g.settings().Limits.BodyBytes
	var err error = &http.MaxBytesError{}
	if r.ContentLength <= limit {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, fmt.Sprintf("the request is over %d bytes, so nothing ran; send less in one call, or use the transfer tool", limit),
			http.StatusRequestEntityTooLarge)
		return nil, 0, false
	}
	if err != nil {
		http.Error(w, "the request did not arrive whole, so nothing ran", http.StatusBadRequest)
		return nil, 0, false
	}
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		return body, 1, true
	}
	var batch [longestBatch + 1]json.RawMessage // which drops any further ones
	if json.Unmarshal(body, &batch) != nil || batch[longestBatch] != nil {
		http.Error(w, fmt.Sprintf("a batch is a JSON list of at most %d messages, so nothing ran", longestBatch), http.StatusBadRequest)
		return nil, 0, false
	}
	for batch[messages] != nil {
		messages++
	}
	if !a.caller.rate.AllowN(time.Now(), max(0, messages-1)) {
		tooMany(w, "each message of a batch counts as a request")
		return nil, 0, false
	}
	return body, messages, true
}

// replyWriter turns a reply into a step-up challenge if the call asks for one in time.
type replyWriter struct {
	http.ResponseWriter
	gateway   *gateway
	challenge atomic.Pointer[identity.Challenge]
	last      atomic.Bool // the next message ends the response
	begun     bool
}

func (w *replyWriter) Write(p []byte) (int, error) {
	wanted := w.challenge.Load()
	if w.begun || wanted == nil {
		w.begun = true
		return w.ResponseWriter.Write(p)
	}
	w.begun = true
	w.gateway.stepUp(w, *wanted)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusUnauthorized)
	_, message, _ := bytes.Cut(p, []byte("data: ")) // the SDK writes an event whole
	_, err := w.ResponseWriter.Write(message)
	return len(p), err
}

// Flush lets the last message leave together with the response's end.
func (w *replyWriter) Flush() {
	if !w.last.Load() {
		_ = http.NewResponseController(w.ResponseWriter).Flush() // the request's context tells of a client that has gone
	}
}
