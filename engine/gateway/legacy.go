package gateway

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine/reissue"
	"postern/engine/server"
)

// This file is the HTTP+SSE transport of 2024-11-05. The SDK's ties no message to the request that brought it, and so
// to no user.

const (
	// recheckEvery is how soon a stream ends after its token has expired or been withdrawn, or its user has been locked.
	recheckEvery = time.Second
	// keepAliveEvery keeps proxies from closing a quiet stream.
	keepAliveEvery = 15 * time.Second
)

// streams are the open ones, by id.
type streams struct{ sync.Map }

// stream is a session's GET response. It implements mcp.Transport and mcp.Connection.
type stream struct {
	subject  string
	gone     context.Context
	end      context.CancelFunc
	incoming chan jsonrpc.Message
	outgoing chan jsonrpc.Message

	mu      sync.Mutex
	pending []func() // for each request without a response, what frees its slot
}

// expect takes one of the caller's slots until a response has been sent, so that a client who reads none can pile up few.
func (s *stream) expect(slots *server.Slots) bool {
	if !slots.Take() {
		return false
	}
	stop := context.AfterFunc(s.gone, slots.Release)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, func() {
		if stop() {
			slots.Release()
		}
	})
	return true
}

func (s *stream) responded() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.pending) > 0 {
		s.pending[0]()
		s.pending = s.pending[1:]
	}
}

func (s *stream) busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.pending) > 0
}

func (p *protocol) legacy(w http.ResponseWriter, r *http.Request, a admission) {
	switch r.Method {
	case http.MethodGet:
		p.openStream(w, r, a)
	case http.MethodPost:
		p.postToStream(w, r, a)
	default:
		w.Header().Set("Allow", "GET, POST")
		http.Error(w, "GET a stream here, and POST to the address that it names", http.StatusMethodNotAllowed)
	}
}

func (p *protocol) openStream(w http.ResponseWriter, r *http.Request, a admission) {
	s := &stream{subject: a.user.Subject, incoming: make(chan jsonrpc.Message), outgoing: make(chan jsonrpc.Message)}
	s.gone, s.end = context.WithCancel(r.Context())
	defer s.end()
	if _, err := p.server.Connect(s.gone, s, nil); err != nil {
		p.refuse(w, r, err)
		return
	}
	id := rand.Text()
	p.streams.Store(id, s)
	defer p.streams.Delete(id)

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	send := func(format string, args ...any) {
		_, _ = fmt.Fprintf(w, format, args...) // Flush fails too
		if http.NewResponseController(w).Flush() != nil {
			s.end()
		}
	}
	send("event: endpoint\ndata: /sse?sessionid=%s\n\n", id)
	recheck, keepAlive := time.NewTicker(recheckEvery), time.NewTicker(keepAliveEvery)
	for draining := p.draining.Done(); s.gone.Err() == nil && (draining != nil || s.busy()); {
		select {
		case message := <-s.outgoing:
			data, err := jsonrpc.EncodeMessage(message)
			if err != nil || !p.stillAdmitted(r) {
				return
			}
			send("event: message\ndata: %s\n\n", data)
			if _, ok := message.(*jsonrpc.Response); ok {
				s.responded()
			}
		case <-recheck.C:
			if !p.stillAdmitted(r) {
				return
			}
		case <-keepAlive.C:
			send(": keep-alive\n\n")
		case <-draining:
			draining = nil
		case <-s.gone.Done():
		}
	}
}

func (g *gateway) stillAdmitted(r *http.Request) bool {
	user, err := g.auth.Request(r)
	if err == nil {
		_, err = g.engine.For(user)
	}
	return err == nil
}

func (p *protocol) postToStream(w http.ResponseWriter, r *http.Request, a admission) {
	id := r.URL.Query().Get("sessionid")
	found, _ := p.streams.Load(id)
	s, _ := found.(*stream)
	if s == nil || s.subject != a.user.Subject {
		http.Error(w, "you have no such session; GET /sse to open one, or POST to /mcp for Streamable HTTP", http.StatusNotFound)
		return
	}
	body, _, ok := p.readBody(w, r, a)
	if !ok {
		return
	}
	message, err := jsonrpc.DecodeMessage(body)
	if err != nil {
		http.Error(w, "the body is not one JSON-RPC message", http.StatusBadRequest)
		return
	}
	if request, ok := message.(*jsonrpc.Request); ok {
		x := p.exchange(r, a, reissue.Request{Gone: s.gone, GoneCancels: true})
		if x.Request.Key == "" {
			x.Request.Key = fingerprint(id, body)
		}
		if request.Extra = (&mcp.RequestExtra{TokenInfo: x.TokenInfo()}); request.IsCall() && !s.expect(&a.caller.requests) {
			tooMany(w, tooManyOpen)
			return
		}
	}
	select {
	case s.incoming <- message:
		w.WriteHeader(http.StatusAccepted)
	case <-s.gone.Done():
		http.Error(w, "the session has ended, so nothing ran; GET /sse to open another", http.StatusNotFound)
	}
}

func (s *stream) Connect(context.Context) (mcp.Connection, error) { return s, nil }

// SupportsProtocolVersion tells the SDK that newer revisions do not have this transport.
func (s *stream) SupportsProtocolVersion(version string) bool { return version < firstStateless }

func (s *stream) SessionID() string { return "" }

func (s *stream) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-s.incoming:
		return message, nil
	case <-s.gone.Done():
		return nil, io.EOF
	}
}

func (s *stream) Write(_ context.Context, message jsonrpc.Message) error {
	select {
	case s.outgoing <- message:
		return nil
	case <-s.gone.Done():
		return io.EOF
	}
}

func (s *stream) Close() error {
	s.end()
	return nil
}
