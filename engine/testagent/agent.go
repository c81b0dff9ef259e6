// Package testagent is a scripted MCP client for tests and benchmarks. It speaks
// the protocol by hand, on stdio or to a gateway, so that it can also send what no SDK would.
package testagent

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine/result"
)

// patience turns a hang into a failure.
const patience = 2 * time.Minute

// Args are a tool's arguments.
type Args map[string]any

// Agent is one session with a server.
type Agent struct {
	StateDir string
	PID      int // of a spawned server

	t       testing.TB
	stdin   io.WriteCloser
	exited  chan error
	prompts chan prompt
	meta    Args     // for every request, under the new revision
	carrier *carrier // to a gateway

	mu       sync.Mutex
	lastID   int
	waiting  map[int]chan Response
	progress []string
}

// Response is a JSON-RPC response.
type Response struct {
	Result json.RawMessage
	Error  *struct {
		Code    int
		Message string
	}
}

// Reply is a tool's result.
type Reply struct {
	Text       string
	IsError    bool
	Structured json.RawMessage
}

func connect(t testing.TB, stateDir string, stdin io.WriteCloser, stdout io.Reader, wait func() error) *Agent {
	t.Helper()
	a := &Agent{StateDir: stateDir, t: t, stdin: stdin, exited: make(chan error, 1), waiting: map[int]chan Response{}}
	a.prompts = make(chan prompt, 64)
	go func() {
		a.listen(stdout)
		a.exited <- wait()
		close(a.exited)
	}()
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func clientInfo() Args { return Args{"name": "test", "version": "1"} }

// greet begins a session as a client of the revision does.
func (a *Agent) greet(revision string, offers Args) {
	if revision == NewRevision {
		a.meta = Args{mcp.MetaKeyProtocolVersion: revision, mcp.MetaKeyClientCapabilities: offers, mcp.MetaKeyClientInfo: clientInfo()}
		return
	}
	a.Request("initialize", Args{"protocolVersion": revision, "capabilities": offers, "clientInfo": clientInfo()})
	a.Notify("notifications/initialized", Args{})
}

func (a *Agent) listen(stdout io.Reader) {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, 64<<20)
	for lines.Scan() {
		var message struct {
			JSONRPC string
			ID      int
			Method  string
			Params  struct{ Message string }
			Response
		}
		if err := json.Unmarshal(lines.Bytes(), &message); err != nil || message.JSONRPC != "2.0" {
			a.t.Errorf("the server wrote something other than protocol: %s", lines.Bytes())
		}
		a.mu.Lock()
		if message.Method == "notifications/progress" {
			a.progress = append(a.progress, message.Params.Message)
		} else if message.Method == "elicitation/create" {
			a.prompts <- prompt{message.ID, message.Params.Message}
		} else if waiter, ok := a.waiting[message.ID]; ok {
			delete(a.waiting, message.ID)
			waiter <- message.Response
		}
		a.mu.Unlock()
	}
}

// SendLine sends the line made for the next id, and returns a function that waits for the response.
func (a *Agent) SendLine(line func(id int) string) (id int, wait func() Response) {
	response := make(chan Response, 1)
	a.mu.Lock()
	a.lastID++
	id = a.lastID
	a.waiting[id] = response
	a.mu.Unlock()
	a.write(line(id))
	return id, func() Response {
		a.t.Helper()
		select {
		case r := <-response:
			return r
		case <-time.After(patience):
			a.t.Fatalf("no response to request %d", id)
			panic("unreachable")
		}
	}
}

// write relies on each Write to a pipe being done whole before the next.
func (a *Agent) write(line string) {
	if _, err := io.WriteString(a.stdin, line+"\n"); err != nil {
		a.t.Errorf("writing to the server: %v", err)
	}
}

// Send makes a request, and returns its id and a function that waits for the response.
func (a *Agent) Send(method string, params Args) (int, func() Response) {
	if a.meta != nil {
		meta, _ := params["_meta"].(Args)
		merged := maps.Clone(a.meta)
		maps.Copy(merged, meta)
		params["_meta"] = merged
	}
	return a.SendLine(func(id int) string {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, id, method, result.Encode(params))
	})
}

// Request makes a request and waits for its response.
func (a *Agent) Request(method string, params Args) Response {
	a.t.Helper()
	_, wait := a.Send(method, params)
	return wait()
}

// Notify sends a notification.
func (a *Agent) Notify(method string, params Args) {
	a.write(fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":%s}`, method, result.Encode(params)))
}

// Begin starts a call that asks for progress, and returns its request id and a
// function that waits for the reply.
func (a *Agent) Begin(tool string, args Args) (id int, wait func() Reply) {
	id, response := a.Send("tools/call", Args{"name": tool, "arguments": args, "_meta": Args{"progressToken": "p"}})
	return id, func() Reply { return a.reply(response()) }
}

// Call calls a tool.
func (a *Agent) Call(tool string, args Args) Reply {
	a.t.Helper()
	return a.reply(a.Request("tools/call", Args{"name": tool, "arguments": args}))
}

func (a *Agent) reply(response Response) Reply {
	a.t.Helper()
	var reply struct {
		Content           []struct{ Text string }
		IsError           bool
		StructuredContent json.RawMessage
	}
	if err := json.Unmarshal(response.Result, &reply); err != nil || len(reply.Content) != 1 {
		a.t.Fatalf("want a result with one text block, got %s, error %+v", response.Result, response.Error)
	}
	return Reply{reply.Content[0].Text, reply.IsError, reply.StructuredContent}
}

// JSON calls a tool with json: true.
func (a *Agent) JSON(tool string, args Args) (envelope result.Envelope) {
	a.t.Helper()
	args["json"] = true
	if reply := a.Call(tool, args); json.Unmarshal(reply.Structured, &envelope) != nil {
		a.t.Fatalf("no structured result: %s", reply.Text)
	}
	return envelope
}

// One is JSON for a call that must give a single result.
func (a *Agent) One(tool string, args Args) result.Entry {
	a.t.Helper()
	envelope := a.JSON(tool, args)
	if len(envelope.Results) != 1 {
		a.t.Fatalf("want one result, got %+v", envelope)
	}
	return envelope.Results[0]
}

// Progress returns the progress messages so far.
func (a *Agent) Progress() []string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.progress[:len(a.progress):len(a.progress)]
}

// Close closes the server's stdin, and returns how the server ended.
func (a *Agent) Close() error {
	a.stdin.Close()
	return <-a.exited
}

// Eventually waits until a condition holds.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience / 4); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
