package engine

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"postern/engine/approval"
	"postern/engine/audit"
	"postern/engine/gate"
	"postern/engine/output"
	"postern/engine/registry"
)

// This file gathers what a gateway's page shows of a request.

const (
	mostPartsShown = 200
	// A write's diff is taken on this many servers, within this time and size.
	mostPreviews   = 8
	longestPreview = 10 * time.Second
	largestPreview = 256 << 10
)

func (f *fanOut) review(question approval.Question) *audit.Review {
	review := &audit.Review{Revision: f.config.gate.Revision(), Diffs: f.consent.diffs}
	for _, name := range slices.Sorted(maps.Keys(question.Arguments)) {
		text := fmt.Sprint(question.Arguments[name])
		if items, isList := question.Arguments[name].([]string); isList {
			text = strings.Join(items, "\n")
		}
		review.Arguments = append(review.Arguments, audit.ReviewArgument{Name: name, Text: text})
	}
	for _, step := range question.Steps {
		review.Steps = append(review.Steps, f.reviewStep(step))
	}
	return review
}

func (f *fanOut) reviewStep(step approval.Step) audit.ReviewStep {
	command := step.Call.Command
	shown := audit.ReviewStep{Command: command.Script, Container: command.Container, Sudo: command.Sudo}
	if typed := step.Call.Typed; typed != nil {
		shown.Command, shown.Otherwise, shown.Typed = typed.StandsFor, typed.Otherwise, true
	}
	for _, d := range step.Decisions {
		shown.Servers = append(shown.Servers, audit.ReviewServer{
			Name: d.Server.Name, Tier: d.Server.Tier, Dir: command.Dir(d.Server), Effect: d.Effect, Verdict: d.Verdict,
		})
		for _, reason := range d.Reasons {
			if reason := (audit.ReviewReason{Rule: reason.Rule, Message: reason.Message}); !slices.Contains(shown.Reasons, reason) {
				shown.Reasons = append(shown.Reasons, reason)
			}
		}
	}
	asking := max(0, slices.IndexFunc(step.Decisions, func(d gate.Decision) bool { return d.Verdict == gate.Ask }))
	if len(step.Decisions) == 0 {
		return shown
	}
	parts, _ := f.config.gate.Explain(f.engine.lifetime, step.Call, step.Decisions[asking].Server) // it has been judged; the list only helps
	for _, part := range parts[:min(len(parts), mostPartsShown)] {
		shown.Parts = append(shown.Parts, audit.ReviewPart{Text: part.Text, Depth: part.Depth, Effect: part.Effect})
	}
	if more := len(parts) - mostPartsShown; more > 0 {
		shown.Parts = append(shown.Parts, audit.ReviewPart{Text: fmt.Sprintf("and %d more", more), Effect: step.Decisions[asking].Effect})
	}
	return shown
}

// preview runs the request's Preview on the call's servers, and gathers equal diffs.
func (f *fanOut) preview(ctx context.Context) (diffs []audit.ReviewDiff) {
	ctx, cancel := context.WithTimeout(ctx, f.call.patience(time.Until(f.deadline), longestPreview))
	defer cancel()
	decisions := f.ruling.Decisions
	each := make([]audit.ReviewDiff, len(decisions))
	var running sync.WaitGroup
	for i, d := range decisions {
		if each[i].Note = fmt.Sprintf("only the first %d servers were looked at", mostPreviews); i < mostPreviews {
			running.Go(func() { each[i] = f.previewOn(ctx, d.Server.Name) })
		}
	}
	running.Wait()
	for i, diff := range each {
		same := slices.IndexFunc(diffs, func(d audit.ReviewDiff) bool { return d.Text == diff.Text && d.Note == diff.Note })
		if same < 0 {
			same, diffs = len(diffs), append(diffs, diff)
		}
		diffs[same].Servers = append(diffs[same].Servers, decisions[i].Server.Name)
	}
	return diffs
}

// previewOn is a call of the caller's own, judged, recorded and masked like any other, except that it seeks no approval.
// So it shows nothing that they could not have read.
func (f *fanOut) previewOn(ctx context.Context, server string) audit.ReviewDiff {
	request := *f.request.Preview
	request.Server, request.Tags = server, nil
	text := &output.Head{Limit: largestPreview}
	call := Call{Tool: f.call.Tool, Arguments: maps.Clone(f.call.Arguments), Unbounded: true, Stdout: text, Stderr: io.Discard, isPreview: true}
	call.Arguments["dry_run"] = true
	report, err := f.engine.Run(ctx, call, request)
	if err != nil {
		return audit.ReviewDiff{Note: err.Error()}
	}
	var notes []string
	for _, reason := range report.Answers[0].Reasons {
		said := slices.ContainsFunc(f.ruling.Decisions, func(d gate.Decision) bool {
			return slices.ContainsFunc(d.Reasons, func(r gate.Reason) bool { return r.Message == reason.Message })
		})
		if !said && reason.Rule != "dry-run" {
			notes = append(notes, reason.Message)
		}
	}
	if text.Overflowed() {
		notes = append(notes, fmt.Sprintf("the diff is over %d KiB, so it is not shown whole", largestPreview>>10))
	}
	return audit.ReviewDiff{Text: text.String(), Note: strings.Join(notes, "; ")}
}

// approvalPage is where a request can be answered, or "" if only a terminal serves.
func (f *fanOut) approvalPage(id string) string {
	if f.engine.user == nil {
		return ""
	}
	if url := f.engine.gatewayURL(f.config.registry); url != "" {
		return url + "/approvals/" + id
	}
	return ""
}

// gatewayURL is where callers reach the gateway, with no / at the end.
func (e *Engine) gatewayURL(reg *registry.Registry) string {
	listening := cmp.Or(e.servedAt.Load(), new(string))
	return strings.TrimSuffix(cmp.Or(reg.Gateway.URL, *listening), "/")
}
