package server

import (
	"context"
	"crypto/rand"
	"reflect"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine"
	"postern/engine/approval"
	"postern/engine/tools"
)

const (
	inputName = "approval"
	// keepResult is how long a client may take to come back for the result of a call that stopped waiting for it.
	keepResult = 15 * time.Minute
)

// rounds carries calls across the several requests in which newer clients make them. A call that prompts ends its
// request with InputRequests, and waits where it is for the request that has the answer. So no step runs twice, and
// an answer counts only for the prompt that was sent, while that is open.
type rounds struct {
	mu      sync.Mutex
	waiting map[string]waiter // by RequestState, which is random and good once
}

type waiter struct {
	call  *longCall
	reply chan approval.Reply
	timer *time.Timer
}

// longCall is a call that may outlive the request that began it.
type longCall struct {
	sameness sameness
	cancel   context.CancelFunc
	prompts  chan prompt
	result   chan outcome

	mu       sync.Mutex
	progress func(string) // that of the open request, if any
}

// sameness is what each request of a call must repeat.
type sameness struct {
	caller, tool string
	values       tools.Values
}

type prompt struct {
	text  string
	reply chan approval.Reply
}

// begin starts a call, and returns its result or its first prompt.
func (r *rounds) begin(ctx context.Context, id sameness, call engine.Call, run func(context.Context, engine.Call) outcome) outcome {
	detached, cancel := context.WithCancel(context.WithoutCancel(ctx))
	c := &longCall{sameness: id, cancel: cancel, prompts: make(chan prompt), result: make(chan outcome, 1), progress: call.Progress}
	if call.Ask = c.ask; call.Progress != nil {
		call.Progress = c.tell
	}
	go func() {
		defer cancel()
		c.result <- run(detached, call)
	}()
	return r.attend(ctx, c)
}

// resume passes a client's answer on, and returns the call's result or its next prompt. It returns false if that call
// sent no such prompt, or has had the answer.
func (r *rounds) resume(ctx context.Context, id sameness, params *mcp.CallToolParamsRaw, progress func(string)) (outcome, bool) {
	r.mu.Lock()
	w, ok := r.waiting[params.RequestState]
	if ok = ok && reflect.DeepEqual(w.call.sameness, id); ok {
		delete(r.waiting, params.RequestState)
	}
	r.mu.Unlock()
	if !ok {
		return outcome{}, false
	}
	w.timer.Stop()
	w.call.reportTo(progress)
	w.reply <- replyOf(params.InputResponses[inputName])
	return r.attend(ctx, w.call), true
}

// attend stays with a call for the length of one request.
func (r *rounds) attend(ctx context.Context, c *longCall) outcome {
	defer c.reportTo(nil)
	defer context.AfterFunc(ctx, c.cancel)()
	select {
	case result := <-c.result:
		return result
	case p := <-c.prompts:
		state := rand.Text()
		r.mu.Lock()
		defer r.mu.Unlock()
		r.waiting[state] = waiter{c, p.reply, time.AfterFunc(keepResult, func() { r.forget(state) })}
		return outcome{reply: &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{inputName: form(p.text)}, RequestState: state}}
	}
}

func (r *rounds) forget(state string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.waiting, state)
}

func (c *longCall) ask(ctx context.Context, text string) approval.Reply {
	p := prompt{text, make(chan approval.Reply, 1)} // a late answer stays in the buffer
	select {
	case c.prompts <- p:
	case <-ctx.Done():
	}
	select {
	case reply := <-p.reply:
		return reply
	case <-ctx.Done():
		return approval.Unanswered
	}
}

func (c *longCall) reportTo(progress func(string)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.progress = progress
}

func (c *longCall) tell(message string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.progress != nil {
		c.progress(message)
	}
}
