package page

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"postern/engine"
	"postern/engine/identity"
	"postern/engine/result"
	"postern/engine/tools"
)

// arguments are those of a tool, as an MCP client would send them. An empty one counts as absent.
type arguments map[string]any

// report uses a tool as the visitor. If the policy wants another sign-in, it sets v.challenge.
func (v *visit) report(ctx context.Context, name string, args arguments) (*result.Report, error) {
	release, err := v.takeCall()
	if err != nil {
		return nil, err
	}
	defer release()
	tool := tools.Named(name)
	args["json"] = true
	values, err := tool.Parse(result.Encode(args))
	if err != nil {
		return nil, err
	}
	answer, err := tool.Call(ctx, v.engine, engine.Call{StepUp: func(c identity.Challenge) { v.challenge.Store(&c) }}, values)
	if err != nil {
		return nil, err
	}
	report, ok := answer.(*result.Report)
	if !ok {
		return nil, fmt.Errorf("%s gives no report", name)
	}
	return report, nil
}

func (v *visit) takeCall() (release func(), err error) {
	if release, err = v.page.TakeCall(v.session.User.Subject); err != nil {
		return nil, refusal{http.StatusTooManyRequests, err}
	}
	return release, nil
}

func (v *visit) has(tool string) bool { return v.grants.HasTool(tool) }

// outcome is what came of a call, bounded as it is for an agent.
type outcome struct {
	Answers []answer `json:"results"`
	Notices []string `json:"notices"`
}

func (v *visit) call(ctx context.Context, name string, args arguments) (o outcome, _ error) {
	report, err := v.report(ctx, name, args)
	if err != nil {
		return o, err
	}
	err = json.Unmarshal(report.JSON(), &o)
	for i := range o.Answers {
		a := &o.Answers[i]
		// These tell an agent what to call next, for which the page has links.
		a.Reasons = slices.DeleteFunc(a.Reasons, func(r result.Reason) bool {
			return r.Rule == "job" && a.Status == result.Running || strings.HasPrefix(r.Rule, "approval-") && a.Approval != ""
		})
	}
	return o, err
}

// answer is what one server said, or several that said the same.
type answer struct{ result.Entry }

type stream struct{ Name, Text, Stored string }

func (a answer) Streams() []stream {
	return []stream{{"Output", a.Stdout, a.StdoutID}, {"Error output", a.Stderr, a.StderrID}}
}

// Checked reports whether the policy was only asked.
func (a answer) Checked() bool {
	return a.Verdict != "" && slices.ContainsFunc(a.Reasons, func(r result.Reason) bool { return r.Rule == "dry-run" })
}

// Follow is the page of the job that the call became.
func (a answer) Follow() string {
	switch {
	case a.Job == "" || a.Status != result.Running:
		return ""
	case len(a.Servers) > 1:
		return "/jobs"
	}
	return jobPath(a.Servers[0], a.Job)
}

func jobPath(server, id string) string {
	return "/jobs/" + url.PathEscape(server) + "/" + url.PathEscape(id)
}

// showOutput pages through an output that did not fit in its result.
func showOutput(v *visit) error {
	id := v.r.PathValue("id")
	page, err := v.call(v.r.Context(), "logs", arguments{"kind": "output", "target": id, "cursor": v.r.FormValue("cursor")})
	if err != nil {
		return err
	}
	return v.show("output", "Stored output", struct{ ID, Text, Next string }{id, page.Answers[0].Stdout, page.Answers[0].Cursor})
}
