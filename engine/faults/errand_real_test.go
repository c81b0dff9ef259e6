//go:build real

package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"postern/engine/result"
)

// unanswered is the status of a call that was cancelled, or whose postern was killed.
const unanswered result.Status = "unanswered"

// errand is one call of the run, with those that follow it up. Its nonce is in all that it prints or makes.
type errand struct {
	*run
	kind          kind
	nonce, server string
	random        *rand.Rand
	stormy        bool // else it must succeed
}

func (r *run) newErrand(random *rand.Rand, nonce string, k kind) *errand {
	return &errand{
		run: r, kind: k, nonce: nonce, server: accounts[random.IntN(len(accounts))],
		random: rand.New(rand.NewPCG(random.Uint64(), 0)),
	}
}

func (e *errand) failf(format string, values ...any) {
	e.t.Errorf("%s %s: %.3000s", e.kind.name, e.nonce, fmt.Sprintf(format, values...))
}

// call makes a call, which in a storm it may cancel, and follows it to its end on each server.
func (e *errand) call(tool string, arguments args) map[string]result.Entry {
	servers := accounts
	if arguments["server"] == nil {
		arguments["server"], servers = e.server, []string{e.server}
	}
	ctx, cancel := context.WithCancel(e.t.Context())
	defer cancel()
	if cancels, delay := e.random.IntN(15) == 0, e.random.ExpFloat64()*float64(40*time.Millisecond); cancels && e.stormy {
		defer time.AfterFunc(time.Duration(delay), cancel).Stop()
	}
	p := e.current()
	answers := map[string]result.Entry{}
	for _, answer := range e.sendTo(ctx, p, tool, arguments) {
		for _, server := range answer.Servers {
			if _, twice := answers[server]; twice || !slices.Contains(servers, server) {
				e.failf("an answer too many, from %s", server)
			}
			answers[server] = answer
		}
	}
	answered := len(answers) > 0
	for _, server := range servers {
		answer, found := answers[server]
		switch {
		case !found && answered:
			e.failf("no answer from %s", server)
		case !found:
			answer.Status = unanswered
		case answer.Job != "" && (answer.Status == result.Running || answer.Status == result.Lost):
			answer = e.follow(p, server, answer)
		}
		e.count(fmt.Sprintf("answer: %s", answer.Status))
		answers[server] = answer
	}
	return answers
}

// follow does as a result with a job says, and joins the pieces of output.
func (e *errand) follow(origin *postern, server string, answer result.Entry) result.Entry {
	for start := e.clock.now(); e.clock.now()-start < 2*hang; {
		replies := e.send("job", args{"action": e.kind.followUp(), "server": server, "id": answer.Job, "cursor": answer.Cursor})
		if len(replies) == 0 || says(replies[0], "only this request failed") {
			time.Sleep(100 * time.Millisecond)
			continue
		}
		next := replies[0]
		if hasRule(next, "no-such-job") {
			if !origin.ended() { // else it may have been that process's own
				e.failf("the job of %+v is unknown", answer)
			}
			answer.Status = unanswered
			return answer
		}
		next.Stdout, next.Stderr = answer.Stdout+next.Stdout, answer.Stderr+next.Stderr
		if answer = next; answer.Status != result.Running && !says(answer, "keeps the command as job "+answer.Job) {
			return answer
		}
		time.Sleep(10 * time.Millisecond)
	}
	e.failf("hang: the job never ends: %+v", answer)
	return answer
}

func says(answer result.Entry, text string) bool {
	return strings.Contains(fmt.Sprint(answer.Reasons), text)
}

func hasRule(answer result.Entry, rule string) bool {
	return slices.ContainsFunc(answer.Reasons, func(reason result.Reason) bool { return reason.Rule == rule })
}

func (e *errand) send(tool string, arguments args) []result.Entry {
	return e.sendTo(e.t.Context(), e.current(), tool, arguments)
}

// sendTo returns nothing if the call was cancelled or postern was killed.
func (e *errand) sendTo(ctx context.Context, p *postern, tool string, arguments args) []result.Entry {
	e.count("calls")
	e.count("call: " + tool)
	arguments["json"] = true
	start, returned := e.clock.now(), make(chan struct{})
	defer close(returned)
	go e.watch(p, start, returned)

	reply, err := p.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	e.mu.Lock()
	e.slowest = max(e.slowest, e.clock.now()-start)
	e.mu.Unlock()
	switch {
	case err != nil && p.ended():
		return nil
	case err != nil && ctx.Err() != nil:
		e.count("fault: call cancelled")
		return nil
	case err != nil:
		e.failf("%v\n%s", err, p.quit())
		return nil
	}
	var envelope result.Envelope
	text := reply.Content[0].(*mcp.TextContent).Text
	if err := json.Unmarshal([]byte(text), &envelope); err != nil || len(envelope.Results) == 0 {
		e.failf("no results in %s", text)
	}
	return envelope.Results
}

// watch ends postern if a call hangs, to show where.
func (e *errand) watch(p *postern, start time.Duration, returned <-chan struct{}) {
	for e.clock.now()-start < hang {
		select {
		case <-returned:
			return
		case <-time.After(time.Second):
		}
	}
	if !p.ended() {
		e.t.Errorf("%s %s: hang: no answer within %v\n%s", e.kind.name, e.nonce, hang, p.quit())
	}
}

// printed is what a command gives if it runs to its end.
type printed struct {
	stdout, stderr string
	exitCode       int
}

// expect holds an answer to what the command prints: all of it if it is said to have ended, and else a start of it.
func (e *errand) expect(answer result.Entry, want printed) {
	switch answer.Status {
	case result.OK, result.Failed:
		if (printed{answer.Stdout, answer.Stderr, answer.ExitCode}) != want || (answer.Status == result.OK) != (want.exitCode == 0) {
			e.failf("false result: want exit %d, %d bytes of stdout and %q, got %s", want.exitCode, len(want.stdout), want.stderr, brief(answer))
		}
	default:
		if !strings.HasPrefix(want.stdout, answer.Stdout) || !strings.HasPrefix(want.stderr, answer.Stderr) {
			e.failf("output that is not this call's: %s", brief(answer))
		}
		e.excuse(answer)
	}
}

// excuse accepts the statuses that a fault can explain.
func (e *errand) excuse(answer result.Entry) {
	if answer.Status == result.Skipped && hasRule(answer, "call-limit") {
		return // the machine was starved
	}
	if !e.stormy || !slices.Contains([]result.Status{unanswered, result.Lost, result.Unreachable, result.TimedOut}, answer.Status) {
		e.failf("no fault explains %s", brief(answer))
	}
}

// succeeded is for a typed tool, whose own text is not checked.
func (e *errand) succeeded(answer result.Entry) bool {
	if answer.Status != result.OK {
		e.excuse(answer)
	}
	return answer.Status == result.OK
}

func brief(answer result.Entry) string {
	return fmt.Sprintf("%s on %s, exit %d, %d bytes %.200q, stderr %.300q, %v",
		answer.Status, answer.Servers, answer.ExitCode, len(answer.Stdout), answer.Stdout, answer.Stderr, answer.Reasons)
}
