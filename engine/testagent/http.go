package testagent

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
)

// LegacySSE stands for a revision, to choose the HTTP+SSE transport.
const LegacySSE = "2024-11-05"

// Connect returns a client of the gateway with connections of its own. A refusal by HTTP reaches it as a JSON-RPC error
// whose code is the status, and Close breaks its connections.
func (g *Gateway) Connect(token, revision string) *Agent {
	g.t.Helper()
	return g.connect(token, revision, Args{})
}

// ConnectPrompting is Connect for a client that shows prompts.
func (g *Gateway) ConnectPrompting(token, revision string) *Agent {
	g.t.Helper()
	return g.connect(token, revision, Args{"elicitation": Args{}})
}

func (g *Gateway) connect(token, revision string, offers Args) *Agent {
	g.t.Helper()
	messages, sink := io.Pipe()
	c := &carrier{client: &http.Client{Transport: &http.Transport{}}, url: g.URL + "/mcp", sink: sink, header: http.Header{
		"Authorization": {"Bearer " + token}, "Mcp-Protocol-Version": {revision},
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}}
	c.ctx, c.cut = context.WithCancel(context.Background())
	a := connect(g.t, g.StateDir, c, messages, func() error { return nil })
	a.PID = g.PID
	if a.carrier = c; revision == LegacySSE {
		if err := c.openStream(g.URL); err != nil {
			g.t.Fatal(err)
		}
	}
	a.greet(revision, offers)
	return a
}

// SetHeader changes a header of the requests to a gateway from now on.
func (a *Agent) SetHeader(name, value string) {
	a.carrier.mu.Lock()
	defer a.carrier.mu.Unlock()
	a.carrier.header.Set(name, value)
}

// Ended reports whether the server has exited, or the stream of the HTTP+SSE transport has ended.
func (a *Agent) Ended() bool { return len(a.exited) > 0 }

// carrier posts each line that is written to it, and writes the messages that come back as lines.
type carrier struct {
	client *http.Client
	url    string
	ctx    context.Context
	cut    context.CancelFunc
	sink   *io.PipeWriter

	mu     sync.Mutex
	header http.Header
}

func (c *carrier) do(method, url string, body []byte, more ...string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(c.ctx, method, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	request.Header = c.header.Clone()
	c.mu.Unlock()
	for i := 0; i < len(more); i += 2 {
		if more[i+1] != "" {
			request.Header.Set(more[i], more[i+1])
		}
	}
	return c.client.Do(request)
}

func (c *carrier) openStream(base string) error {
	response, err := c.do(http.MethodGet, base+"/sse", nil)
	if err != nil {
		return err
	}
	events := bufio.NewReader(response.Body)
	first, err := nextEvent(events)
	if err != nil {
		return fmt.Errorf("no stream: %s", response.Status)
	}
	c.url = base + strings.TrimSpace(first)
	go func() {
		defer response.Body.Close()
		c.sink.CloseWithError(c.relay(events))
	}()
	return nil
}

func nextEvent(events *bufio.Reader) (string, error) {
	for {
		line, err := events.ReadString('\n')
		if data, ok := strings.CutPrefix(line, "data: "); ok || err != nil {
			return data, err
		}
	}
}

// relay passes on a stream's messages, and returns why it ended.
func (c *carrier) relay(events *bufio.Reader) error {
	for {
		data, err := nextEvent(events)
		if err != nil {
			return err
		}
		_, _ = io.WriteString(c.sink, data) // after Close nobody reads
	}
}

type outgoing struct {
	ID     int
	Method string
	Params struct{ Name string }
}

func (c *carrier) Write(line []byte) (int, error) {
	var message outgoing
	if err := json.Unmarshal(line, &message); err != nil {
		return 0, err
	}
	if message.ID == 0 || message.Method == "" {
		return len(line), c.post(message, line)
	}
	go func(line []byte) {
		if err := c.post(message, line); err != nil {
			c.fail(message.ID, -1, err.Error())
		}
	}(bytes.Clone(line))
	return len(line), nil
}

func (c *carrier) post(message outgoing, line []byte) error {
	response, err := c.do(http.MethodPost, c.url, line, "Mcp-Method", message.Method, "Mcp-Name", message.Params.Name)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if session := response.Header.Get("Mcp-Session-Id"); session != "" {
		c.mu.Lock()
		c.header.Set("Mcp-Session-Id", session)
		c.mu.Unlock()
	}
	if response.StatusCode >= http.StatusBadRequest {
		body, err := io.ReadAll(response.Body)
		c.fail(message.ID, response.StatusCode, response.Header.Get("WWW-Authenticate")+"\n"+string(body))
		return err
	}
	if err := c.relay(bufio.NewReader(response.Body)); err != io.EOF { //nolint:errorlint // readers do not wrap it
		return err
	}
	return nil
}

func (c *carrier) fail(id, code int, message string) {
	_ = json.NewEncoder(c.sink).Encode(Args{"jsonrpc": "2.0", "id": id, "error": Args{"code": code, "message": message}})
}

func (c *carrier) Close() error {
	c.sink.Close()
	c.cut()
	c.client.CloseIdleConnections()
	return nil
}
