package testagent

import (
	"encoding/json"
	"fmt"
	"testing"

	"postern/engine"
)

// The protocol revisions, which differ in how a server prompts.
const (
	OldRevision = "2025-11-25" // with a request of its own
	NewRevision = "2026-07-28" // by ending the call's request, which the client then makes again
)

// prompt is a request from a server of the old revision.
type prompt struct {
	id   int
	text string
}

// StartPrompting is StartWith for a client that shows prompts.
func StartPrompting(t testing.TB, options engine.Options, revision string) *Agent {
	t.Helper()
	return start(t, options, revision, Args{"elicitation": Args{}})
}

// Round is one request of a call under the new revision. It sends the state and the action unless they are empty.
// It returns the reply or, with its state, a prompt.
func (a *Agent) Round(tool string, args Args, state, action string) (reply Reply, prompt, nextState string) {
	a.t.Helper()
	params := Args{"name": tool, "arguments": args, "requestState": state}
	if action != "" {
		params["inputResponses"] = Args{"approval": Args{"action": action}}
	}
	response := a.Request("tools/call", params)
	var asked struct {
		RequestState  string
		InputRequests map[string]struct{ Params struct{ Message string } }
	}
	if json.Unmarshal(response.Result, &asked) == nil && asked.RequestState != "" {
		return Reply{}, asked.InputRequests["approval"].Params.Message, asked.RequestState
	}
	return a.reply(response), "", ""
}

// Converse calls a tool, and gives each prompt the action that answer returns: accept, decline or cancel.
func (a *Agent) Converse(tool string, args Args, answer func(prompt string) string) Reply {
	a.t.Helper()
	if a.meta != nil {
		reply, prompt, state := a.Round(tool, args, "", "")
		for state != "" {
			reply, prompt, state = a.Round(tool, args, state, answer(prompt))
		}
		return reply
	}
	_, wait := a.Begin(tool, args)
	replies := make(chan Reply, 1)
	go func() {
		defer close(replies)
		replies <- wait()
	}()
	for {
		select {
		case reply := <-replies:
			return reply
		case p := <-a.prompts:
			a.respond(p, answer(p.text))
		}
	}
}

// AwaitPrompt waits for a prompt under the old revision, and returns the function that answers it.
func (a *Agent) AwaitPrompt() (respond func(action string)) {
	a.t.Helper()
	Eventually(a.t, "a prompt comes", func() bool { return len(a.prompts) > 0 })
	p := <-a.prompts
	return func(action string) { a.respond(p, action) }
}

func (a *Agent) respond(p prompt, action string) {
	a.write(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{"action":%q,"content":{}}}`, p.id, action))
}
