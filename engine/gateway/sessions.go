package gateway

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine/server"
)

// mostSessions bounds those of one caller. Many clients never end theirs, so the oldest makes way for a new one.
const mostSessions = 1000

// sessions are those of the older revisions, by subject and oldest first.
type sessions struct {
	mu   sync.Mutex
	open map[string][]*mcp.ServerSession
}

// track is MCP middleware.
func (s *sessions) track(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		x := server.ExchangeOf(request)
		if x == nil {
			return nil, errors.New("the message was not authenticated")
		}
		reply, err := next(ctx, method, request)
		if method == "initialize" && err == nil {
			s.add(x.Subject, request.GetSession().(*mcp.ServerSession))
		}
		return reply, err
	}
}

func (s *sessions) add(subject string, session *mcp.ServerSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open == nil {
		s.open = map[string][]*mcp.ServerSession{}
	}
	own := append(s.open[subject], session)
	if len(own) > mostSessions {
		go own[0].Close() // which waits for its calls
		own = own[1:]
	}
	s.open[subject] = own
	go func() {
		_ = session.Wait() // its error is that the client went away
		s.mu.Lock()
		defer s.mu.Unlock()
		s.open[subject] = slices.DeleteFunc(s.open[subject], func(other *mcp.ServerSession) bool { return other == session })
		if len(s.open[subject]) == 0 {
			delete(s.open, subject)
		}
	}()
}

func (s *sessions) all() (all []*mcp.ServerSession) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, own := range s.open {
		all = append(all, own...)
	}
	return all
}

// close ends every session, once its calls have returned.
func (s *sessions) close(ctx context.Context) error {
	closed := make(chan struct{})
	go func() {
		for _, session := range s.all() {
			_ = session.Close()
		}
		close(closed)
	}()
	select {
	case <-closed:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
