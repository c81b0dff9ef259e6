// Package review presents the audit trail: as lines, as a decision log, as statistics, and judged again under
// another policy.
package review

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"postern/engine/approval"
	"postern/engine/audit"
	"postern/engine/result"
)

// shortCall is enough of a call's id to pick it out with a filter.
const shortCall = 8

// Line shows a record on one line, with its time in the local zone.
func Line(r audit.Record) string { return describe(r, What(r)) }

// What says in a few words what a record tells.
func What(r audit.Record) (what string) {
	switch r.Kind() {
	case audit.KindDecision:
		what = decisionText(r.Decision)
	case audit.KindOutcome:
		what = grouped(r.Outcomes, func(o audit.Outcome) (string, string) {
			if o.ExitCode == result.NoExitCode {
				return o.Server, "status=" + o.Status + listed(o.Rules)
			}
			return o.Server, fmt.Sprint("exit=", o.ExitCode)
		})
	case audit.KindApproval:
		what = fmt.Sprintf("approval %s %s on %s", r.Approval.ID, r.Approval.Event, result.Ranges(r.Approval.Servers))
	case audit.KindLock:
		if what = LockText(*r.Lock); r.Lock.Lifted {
			what = "lifted " + what
		}
	case audit.KindCheckpoint:
		what = fmt.Sprintf("checkpoint: records up to %d were pruned", r.Checkpoint.Through)
	}
	return what
}

func describe(r audit.Record, what string) string {
	parts := []string{fmt.Sprint(r.Seq), r.Time.Local().Format(time.RFC3339)}
	for _, part := range []string{r.Call[:min(len(r.Call), shortCall)], approval.Visible(r.Caller), r.Tool, what} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	if r.Summary != "" {
		parts = append(parts, "| "+approval.Visible(r.Summary))
	}
	return strings.Join(parts, "  ")
}

func decisionText(d *audit.Decision) string {
	if d.Error != "" {
		return fmt.Sprintf("invalid (%.120s)", approval.Visible(d.Error))
	}
	if len(d.Verdicts) == 0 {
		return "answered without a server"
	}
	text := grouped(d.Verdicts, func(v audit.Verdict) (string, string) {
		if v.Approver != "" {
			return v.Server, fmt.Sprintf("%s %s, approved by %s,", v.Verdict, v.Effect, approval.Visible(v.Approver))
		}
		return v.Server, v.Verdict + " " + v.Effect + listed(v.Rules)
	})
	switch {
	case d.DryRun:
		return "dry run: " + text
	case d.Step:
		return fmt.Sprintf("step `%.100s`: %s", approval.Visible(d.Judged.Command), text)
	}
	return text
}

// LockText describes a lock.
func LockText(lock audit.Lock) string {
	text := fmt.Sprintf("lock %s on every server", lock.ID)
	if lock.Selector != "" {
		text = fmt.Sprintf("lock %s on %s", lock.ID, approval.Visible(lock.Selector))
	}
	if lock.User != "" {
		text = fmt.Sprintf("lock %s on user %s", lock.ID, approval.Visible(lock.User))
	}
	if len(lock.Subjects) > 0 && !slices.Equal(lock.Subjects, []string{lock.User}) {
		text += " (subject " + approval.Visible(strings.Join(lock.Subjects, ", ")) + ")"
	}
	if !lock.Until.IsZero() {
		text += " until " + lock.Until.Local().Format(time.RFC3339)
	}
	if lock.Reason != "" {
		text += ": " + approval.Visible(lock.Reason)
	}
	return text
}

// grouped says each distinct thing once, with the servers of which it is true.
func grouped[T any](items []T, say func(T) (server, text string)) string {
	var texts []string
	servers := map[string][]string{}
	for _, item := range items {
		server, text := say(item)
		if servers[text] == nil {
			texts = append(texts, text)
		}
		servers[text] = append(servers[text], server)
	}
	for i, text := range texts {
		texts[i] += " on " + result.Ranges(servers[text])
	}
	return strings.Join(texts, "; ")
}

func listed(rules []string) string {
	if len(rules) == 0 {
		return ""
	}
	return " (" + strings.Join(distinct(rules), ", ") + ")"
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
