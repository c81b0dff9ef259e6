package engine

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"postern/engine/approval"
	"postern/engine/gate"
	"postern/engine/identity"
	"postern/engine/output"
	"postern/engine/registry"
	"postern/engine/remote"
	"postern/engine/result"
)

// Call is one use of a tool: who made it, and how they hear of it while it runs.
type Call struct {
	Caller    string
	Tool      string
	Arguments map[string]any // as the tool parsed them, for approvals and the audit trail

	// Unbounded callers, such as a person at a terminal, have no client that gives
	// up on a long call or cuts a long result.
	Unbounded bool
	// Stdout and Stderr, if set, take the output of a call to one server as it
	// arrives, in place of the report.
	Stdout, Stderr io.Writer
	// Progress, if set, is told of new output and finished servers a few times a second.
	Progress func(message string)
	// Ask, if set, prompts the caller's user. Without it, approval is left to the operator.
	Ask approval.Asker
	// StepUp, if set, is told before Run returns that nothing ran, and that a better sign-in would help.
	StepUp func(identity.Challenge)

	recorded  *atomic.Bool // set by Attend for a gateway's caller: whether the trail has the call yet
	isPreview bool         // see Request.Preview
}

// terminalResultBytes bounds even an Unbounded caller's result, for memory's sake.
const terminalResultBytes = 1 << 20

// ResultLimit is the size that the call's result stays under.
func (c Call) ResultLimit(limits registry.Limits) result.Limit {
	if c.Unbounded {
		return result.Limit(max(limits.OutputBytes, terminalResultBytes))
	}
	return result.Limit(limits.OutputBytes)
}

// Patience is how long a tool may wait for something, at most limit, if it starts now.
func (c Call) Patience(limits registry.Limits, limit time.Duration) time.Duration {
	return c.patience(callLimit(limits), limit)
}

// patience leaves some of the time that is left for getting the answer back.
func (c Call) patience(left, limit time.Duration) time.Duration {
	if c.Unbounded {
		return limit
	}
	return max(0, min(limit, left-min(left/3, 3*time.Second)))
}

func callLimit(limits registry.Limits) time.Duration {
	return time.Duration(limits.CallSeconds) * time.Second
}

// Request is what a tool wants done.
type Request struct {
	Server  string
	Tags    []string
	Command gate.Command
	Typed   *gate.Typed // for a tool that builds its own command

	// Perform, if set, is called for each allowed server in place of simply running
	// the command. If it outlasts the call, it goes on as a job of this process.
	Perform func(context.Context, *Visit) result.Answer

	// LocalBase is the folder on this machine from which the call's local path counts, if that is relative. It joins
	// the arguments, since the same ones mean another file to a postern that started elsewhere.
	LocalBase string

	// Foresee, if set, judges the further steps of a change that are known before any server is dialled. It is called
	// for every allowed server before the first is visited, and one refusal keeps the change from them all.
	Foresee func(context.Context, *Visit) (refusal result.Answer, refused bool)

	// Preview, if set, only reads, and prints what the request would change. A gateway shows that to an approver.
	Preview *Request

	// Follows is the job that the request only asks about. If the host is slow to
	// answer, the caller is sent back to that job rather than given a second one.
	Follows *remote.JobQuery

	Timeout     time.Duration // on each server; 0 for none
	DryRun      bool
	Batch       int // servers at a time; 0 leaves it to the policy
	MaxFailures int // 0: one when rolling, and otherwise no limit
}

// Select returns the servers that a request names, and the limits in force.
func (e *Engine) Select(request Request) ([]*registry.Server, registry.Limits, error) {
	reg, notices, err := e.Registry()
	if err != nil {
		return nil, registry.Limits{}, err
	}
	servers, err := reg.Select(request.Server, request.Tags)
	if err != nil {
		return nil, reg.Limits, withNotices(err, notices)
	}
	return servers, reg.Limits, nil
}

// Denials counts the servers whose policy would deny a request, for a tool that can put it in several ways. It
// permits nothing, so it is not recorded. Run reports whatever keeps a request from being judged.
func (e *Engine) Denials(ctx context.Context, call Call, request Request, servers []*registry.Server) int {
	config, _, err := e.configuration()
	if err != nil {
		return len(servers)
	}
	ruling, err := config.gate.Judge(ctx, gate.Call{Tool: call.Tool, Caller: call.Caller, User: e.user, Command: request.Command, Typed: request.Typed}, servers)
	if err != nil {
		return len(servers)
	}
	return len(slices.DeleteFunc(ruling.Decisions, func(d gate.Decision) bool { return d.Verdict != gate.Deny }))
}

// Run judges a request and carries it out wherever it is allowed. An error means
// that nothing ran.
func (e *Engine) Run(ctx context.Context, call Call, request Request) (*result.Report, error) {
	e.background.Add(1) // a call that waits for an answer can outlive its request
	defer e.background.Done()
	reserveStack[callStack](0)
	if e.user != nil {
		return e.runInSession(ctx, call, request)
	}
	config, notices, err := e.config.current()
	if err != nil {
		return nil, err
	}
	return e.run(ctx, e.local, config, notices, call, request)
}

func (e *Engine) newFanOut(config *config, call Call, request Request) *fanOut {
	return &fanOut{engine: e, config: config, call: call, request: request, id: rand.Text(), jobID: remote.NewJobID()}
}

func (e *Engine) run(ctx context.Context, seat *seat, config *config, notices []string, call Call, request Request) (*result.Report, error) {
	started := time.Now()
	if request.LocalBase != "" {
		call.Arguments = maps.Clone(call.Arguments)
		call.Arguments["local_base"] = request.LocalBase
	}
	limits := config.registry.Limits
	fan := e.newFanOut(config, call, request)
	fan.seat, fan.deadline = seat, started.Add(callLimit(limits))
	if err := fan.decide(ctx, started); err != nil {
		return nil, withNotices(err, notices)
	}

	answers := fan.run(ctx)
	if fan.synced != nil {
		if err := fan.synced(); err != nil {
			return nil, err
		}
	}
	fan.leaveRequest(ctx, answers)
	fan.shareHostJobs(answers)
	fan.recordOutcomes(answers)
	e.recent.note(fan.judged, answers, fan.ruling.Hints)
	for _, answer := range answers {
		if answer.Job != "" {
			e.jobs.note(e.jobKey(answer.Job), answer.Servers[0])
		}
	}

	report := &result.Report{
		Answers: result.Merge(answers), Notices: notices, DryRun: request.DryRun, Streamed: fan.streams(),
		Limit: call.ResultLimit(limits), Store: fan.reportStore(), LocalPaths: call.Unbounded,
	}
	for _, hint := range fan.ruling.Hints {
		report.Hints = append(report.Hints, result.Hint(hint))
	}
	return report, nil
}

// reportStore takes a report that is too long for its result.
func (f *fanOut) reportStore() *output.Store {
	if f.engine.user == nil {
		return f.engine.outputs
	}
	var servers []string
	for _, d := range f.ruling.Decisions {
		servers = append(servers, d.Server.Name)
	}
	return f.engine.outputs.From(servers...)
}

// decide selects the servers and gets the ruling on them.
func (f *fanOut) decide(ctx context.Context, now time.Time) error {
	request := f.request
	servers, err := f.config.registry.Select(request.Server, request.Tags)
	if err != nil {
		return err
	}
	f.judged = gate.Call{
		Tool: f.call.Tool, Caller: f.call.Caller, User: f.engine.user, Time: now, Selector: request.Server, Tags: request.Tags,
		Command: request.Command, Typed: request.Typed, Batch: request.Batch, Locks: f.engine.locks,
	}
	f.judged.Recent = f.engine.recent.before(f.judged, servers)
	f.ruling, err = f.judge(ctx, f.judged, servers)
	return err
}

// check refuses a call that cannot be carried out as ruled, before anyone is asked to approve it.
func (f *fanOut) check(ruling *gate.Ruling) error {
	if f.request.Command.Detach && ruling.Batch > 0 && ruling.Batch < len(ruling.Decisions) {
		return fmt.Errorf("detach would run this on all %d servers at once, but it must go %d at a time; "+
			"leave detach out, or set batch to %[1]d", len(ruling.Decisions), ruling.Batch)
	}
	if slices.ContainsFunc(ruling.Decisions, func(d gate.Decision) bool { return d.Effect != gate.EffectRead }) {
		return refuseMasks(f.call)
	}
	return nil
}
